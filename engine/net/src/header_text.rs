//! A header's bytes as text.

use std::borrow::Cow;

use http::HeaderValue;

/// UTF-8 where it is valid, and else Latin-1, which was HTTP's own charset.
pub fn header_text(value: &HeaderValue) -> Cow<'_, str> {
    match std::str::from_utf8(value.as_bytes()) {
        Ok(text) => text.into(),
        Err(_) => value.as_bytes().iter().copied().map(char::from).collect(),
    }
}
