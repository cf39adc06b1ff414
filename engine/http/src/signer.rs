//! The arguments `oauth2`, `aws` and `digest`: credentials whose header is worked out for each request.

use jaunt_redact::Secrets;
use jaunt_spec::model::OneOrMany;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Clone)]
pub enum Signer {
    OAuth2(OAuth2),
    Aws(Aws),
    Digest(Digest),
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OAuth2 {
    /// Where tokens are asked for.
    #[schemars(extend("x-format" = "url"), example = &"https://login.example.com/oauth/token")]
    pub token_url: String,
    /// The client's id.
    pub client_id: String,
    /// The client's secret. A public client has none.
    pub client_secret: Option<String>,
    /// What the token is to allow: a list, or names with spaces between them.
    pub scope: Option<OneOrMany<String>>,
    /// The user to sign in as, by the password grant.
    pub user: Option<String>,
    /// That user's password.
    pub password: Option<String>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Aws {
    /// The access key's id.
    pub key: String,
    /// The secret access key.
    pub secret: String,
    /// The session token of temporary credentials.
    pub token: Option<String>,
    /// The region, such as `us-east-1`.
    pub region: String,
    /// The name that the service signs with, such as `s3`, `sqs` or `execute-api`.
    pub service: String,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Digest {
    /// The user's name.
    pub user: String,
    /// The password. Default empty.
    pub password: Option<String>,
}

impl Signer {
    /// Makes secrets of its passwords and keys.
    pub fn declare_secrets(&self, secrets: &Secrets) {
        let named: &[(&str, Option<&String>)] = match self {
            Self::OAuth2(oauth2) => &[
                ("oauth2.client_secret", oauth2.client_secret.as_ref()),
                ("oauth2.password", oauth2.password.as_ref()),
            ],
            Self::Aws(aws) => &[("aws.secret", Some(&aws.secret)), ("aws.token", aws.token.as_ref())],
            Self::Digest(digest) => &[("digest.password", digest.password.as_ref())],
        };
        for (name, value) in named {
            if let Some(value) = value {
                secrets.declare_credential(name, value);
            }
        }
    }
}
