//! Chooses the `Authorization` header among a step's credentials and its defaults, for every protocol.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use jaunt_action::Context;

use crate::arguments::Pairs;
use crate::headers::header_value;

/// The arguments that are credentials. A request takes only one.
pub const CREDENTIAL_ARGUMENTS: &[&str] = &["bearer", "basic", "oauth2", "aws", "digest"];

pub const ONE_CREDENTIAL: &str = "a request takes only one of `bearer`, `basic`, `oauth2`, `aws` and `digest`";

/// What has become of the `Authorization` header.
#[derive(PartialEq, Eq)]
pub enum Authorization {
    /// It is there, or it is to be left out.
    Settled,
    LeftToSigner,
}

/// A step's arguments, with its defaults merged in.
pub struct Credentials<'a> {
    /// What the action calls its headers: `headers`, or `metadata`.
    pub headers_argument: &'static str,
    pub headers: Option<&'a Pairs>,
    pub bearer: Option<&'a str>,
    /// A user and a password.
    pub basic: Option<(String, String)>,
    pub in_url: Option<(String, String)>,
    /// There is an argument, such as `aws`, from which the action works the header out for each request.
    pub has_signer: bool,
}

impl Credentials<'_> {
    /// A step's own credential wins over a default of any kind, so that a step that tries a wrong one does not send the
    /// right one. Among its own, an argument such as `bearer` comes first, then the header, even an empty one, and then the URL.
    pub fn authorize(self, headers: &mut HeaderMap, context: &Context) -> Result<Authorization, String> {
        let has_header = self.headers.is_some_and(|given| given.mentions("authorization"));
        let has_own_header = context.own_mentions(self.headers_argument, "authorization");
        let url_beats_header = context.own("url").is_some() && !has_own_header;
        let in_url = self.in_url.filter(|_| !has_header || url_beats_header);
        let has_own_argument = CREDENTIAL_ARGUMENTS.iter().any(|name| context.own(name).is_some());
        let arguments_count = has_own_argument || (!has_header && in_url.is_none());
        let bearer = self.bearer.filter(|_| arguments_count);
        let basic = self.basic.filter(|_| arguments_count);
        let has_signer = self.has_signer && arguments_count;
        if [bearer.is_some(), basic.is_some(), has_signer].into_iter().filter(|is_given| *is_given).count() > 1 {
            return Err(ONE_CREDENTIAL.into());
        }
        if has_signer {
            headers.remove(AUTHORIZATION);
            return Ok(Authorization::LeftToSigner);
        }
        let value = match (bearer, basic.or(in_url)) {
            (Some(token), _) => format!("Bearer {token}"),
            (None, Some((user, password))) => format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
            (None, None) => return Ok(Authorization::Settled),
        };
        headers.insert(AUTHORIZATION, header_value("authorization", &value)?);
        Ok(Authorization::Settled)
    }
}
