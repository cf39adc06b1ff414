//! Chooses the `Authorization` header among a step's credentials and its defaults, for every protocol.

use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use jaunt_action::Context;

use crate::arguments::Pairs;
use crate::headers::header_value;

/// A step's arguments, with its defaults merged in.
pub struct Credentials<'a> {
    /// What the action calls its headers: `headers`, or `metadata`.
    pub headers_argument: &'static str,
    pub headers: Option<&'a Pairs>,
    pub bearer: Option<&'a str>,
    /// A user and a password.
    pub basic: Option<(String, String)>,
    pub in_url: Option<(String, String)>,
}

impl Credentials<'_> {
    /// A step's own credential wins over a default of any kind, so that a step that tries a wrong one does not send the
    /// right one. Among its own, `bearer` or `basic` comes first, then the header, even an empty one, and then the URL.
    pub fn authorize(self, headers: &mut HeaderMap, context: &Context) -> Result<(), String> {
        let has_header = self.headers.is_some_and(|given| given.mentions("authorization"));
        let has_own_header = context.own_mentions(self.headers_argument, "authorization");
        let url_beats_header = context.own("url").is_some() && !has_own_header;
        let in_url = self.in_url.filter(|_| !has_header || url_beats_header);
        let has_own_argument = context.own("bearer").or(context.own("basic")).is_some();
        let arguments_count = has_own_argument || (!has_header && in_url.is_none());
        let bearer = self.bearer.filter(|_| arguments_count);
        let basic = self.basic.filter(|_| arguments_count);
        if bearer.is_some() && basic.is_some() {
            return Err("a request takes only one of `bearer` and `basic`".into());
        }
        let value = match (bearer, basic.or(in_url)) {
            (Some(token), _) => format!("Bearer {token}"),
            (None, Some((user, password))) => format!("Basic {}", BASE64_STANDARD.encode(format!("{user}:{password}"))),
            (None, None) => return Ok(()),
        };
        headers.insert(AUTHORIZATION, header_value("authorization", &value)?);
        Ok(())
    }
}
