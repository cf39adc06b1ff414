//! How the proxy tells a browser's driver that an answer is its own, and not the server's.

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};

use crate::{NoAnswer, NoAnswerKind, Refusal};

pub(crate) const HEADER: HeaderName = HeaderName::from_static("jaunt-verdict");

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// Why a request did not get to where it was going.
#[derive(Debug, Clone)]
pub enum Verdict {
    Refused(Refusal),
    Unanswered(NoAnswer),
}

impl Verdict {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        use NoAnswerKind::{Dns, Local, Refused, Reset, Timeout, Tls};
        let text = percent_decode(headers.get(HEADER)?.as_bytes()).decode_utf8_lossy();
        let (word, cause) = text.split_once(' ')?;
        Some(match [Dns, Refused, Tls, Timeout, Reset, Local].into_iter().find(|kind| kind.name() == word) {
            Some(kind) => Self::Unanswered(NoAnswer { kind, cause: cause.into(), maybe_sent: true }),
            None => Self::Refused(Refusal(cause.into())),
        })
    }

    pub(crate) fn to_header(&self) -> Option<HeaderValue> {
        let text = match self {
            Self::Refused(refusal) => format!("guard {refusal}"),
            Self::Unanswered(why) => format!("{} {}", why.kind.name(), why.cause),
        };
        utf8_percent_encode(&text, ESCAPED).to_string().parse().ok()
    }
}
