//! Reads a token endpoint's answer, in the forms that real servers give it.

use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::{HeaderValue, StatusCode};
use jaunt_eval::{Map, Text, Value};
use jaunt_net::shown;
use jaunt_redact::Secrets;
use jiff::Timestamp;
use url::form_urlencoded;

use crate::result::Answer;

/// These errors are about the grant, so the server has accepted the client.
const ERRORS_OF_GRANT: [&str; 3] = ["invalid_grant", "invalid_scope", "unsupported_grant_type"];

/// How much of an answer is quoted when it has no `error`.
const LONGEST_QUOTE: usize = 300;

pub struct Token {
    pub authorization: HeaderValue,
    /// Nothing when the server does not say.
    pub lifetime: Option<Duration>,
}

pub struct NoToken {
    pub kind: NoTokenKind,
    pub cause: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NoTokenKind {
    /// The server may want the client to prove itself in another way.
    ClientRefused,
    /// The server is down or busy, so a later try may work.
    Unavailable,
    Unusable,
}

pub fn read(answer: &Answer, secrets: &Secrets) -> Result<Token, NoToken> {
    let unusable = |cause| NoToken { kind: NoTokenKind::Unusable, cause };
    if let Some(unread) = &answer.unread {
        let kind = if unread.failure().is_some() { NoTokenKind::Unavailable } else { NoTokenKind::Unusable };
        return Err(NoToken { kind, cause: unread.to_string() });
    }
    let fields = fields(answer);
    for name in ["access_token", "refresh_token", "id_token"] {
        if let Some(token) = text(&fields, name) {
            secrets.declare_credential(name, &token);
        }
    }
    let Some(access_token) = text(&fields, "access_token").filter(|_| answer.status.is_success()) else {
        return Err(refusal(answer, &fields, secrets));
    };
    // Servers give bearer tokens many names. These two are the kinds that need more than the token itself.
    let needs_proof = |kind: &String| ["mac", "dpop"].iter().any(|known| kind.eq_ignore_ascii_case(known));
    if let Some(kind) = text(&fields, "token_type").filter(needs_proof) {
        return Err(unusable(format!("its `token_type` is `{kind}`, and jaunt sends only bearer tokens")));
    }
    let authorization = HeaderValue::from_str(&format!("Bearer {access_token}"))
        .map_err(|_| unusable("its `access_token` holds a line break or a control character".into()))?;
    let seconds = match text(&fields, "expires_in") {
        Some(written) => {
            let seconds = written.trim().parse::<f64>().ok().filter(|seconds| seconds.is_finite());
            Some(seconds.ok_or_else(|| unusable(format!("its `expires_in` is `{written}`, not a number of seconds")))?)
        }
        None => lifetime_of_jwt(&access_token),
    };
    // Some servers write 0 or -1 for a token that does not expire.
    let lifetime =
        seconds.filter(|seconds| *seconds > 0.0).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Ok(Token { authorization, lifetime })
}

/// The content type is not asked, as servers label both JSON and forms `text/plain`.
fn fields(answer: &Answer) -> Value {
    answer.payload.json("").unwrap_or_else(|_| {
        let pairs = form_urlencoded::parse(answer.payload.bytes.trim_ascii());
        pairs.map(|(name, value)| (Text::from(&*name), Value::from(&*value))).collect::<Map>().into()
    })
}

/// A field that is text or a number, unless it is empty.
fn text(fields: &Value, name: &str) -> Option<String> {
    match fields.get(name)? {
        Value::Text(text) if !text.is_empty() => Some(text.to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn refusal(answer: &Answer, fields: &Value, secrets: &Secrets) -> NoToken {
    let status = answer.status;
    let error = text(fields, "error");
    let said: Vec<_> = [error.clone(), text(fields, "error_description")].into_iter().flatten().collect();
    let mut cause = format!("it answered {}", status.as_u16());
    if !said.is_empty() {
        cause.push_str(&format!(", {}", said.join(": ")));
    } else if let Some(Ok(to)) = answer.location.as_ref().filter(|_| status.is_redirection()) {
        cause.push_str(&format!(", to {}, and a token request follows no redirect", shown(to)));
    } else {
        if status.is_success() {
            cause.push_str(" without an `access_token`");
        }
        // It is masked before it is cut, so that the cut leaves no piece of a secret.
        let body = secrets.redact_within(&answer.payload.excerpt(), LONGEST_QUOTE);
        if !body.is_empty() {
            cause.push_str(&format!(": {body}"));
        }
    }
    let kind = if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
        NoTokenKind::Unavailable
    } else if error.as_deref().is_some_and(|error| ERRORS_OF_GRANT.contains(&error)) {
        NoTokenKind::Unusable
    } else if matches!(status.as_u16(), 400 | 401 | 403 | 422) || error.is_some() {
        NoTokenKind::ClientRefused
    } else {
        NoTokenKind::Unusable
    };
    NoToken { kind, cause }
}

/// In seconds. It is counted from the token's own `iat` where it has one, since the server's clock may differ from ours.
fn lifetime_of_jwt(token: &str) -> Option<f64> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let claims = Value::from_json(str::from_utf8(&claims).ok()?).ok()?;
    let time = |name| text(&claims, name)?.parse::<f64>().ok();
    Some(time("exp")? - time("iat").unwrap_or_else(|| Timestamp::now().as_second() as f64))
}
