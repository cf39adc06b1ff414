//! Why a request got no answer, and how the proxy tells a browser's driver that an answer is its own, and not the server's.

use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode, utf8_percent_encode};

use crate::failure::{NoAnswer, NoAnswerKind};
use crate::guard::Refusal;

pub(crate) const HEADER: HeaderName = HeaderName::from_static("jaunt-verdict");

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// Why a request did not get to where it was going.
#[derive(Debug, Clone)]
pub enum Verdict {
    Refused(Refusal),
    Unanswered(NoAnswer),
}

impl From<Refusal> for Verdict {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<NoAnswer> for Verdict {
    fn from(failure: NoAnswer) -> Self {
        match failure.kind {
            NoAnswerKind::Forbidden => Self::Refused(Refusal(failure.cause)),
            _ => Self::Unanswered(failure),
        }
    }
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(refusal) => refusal.fmt(f),
            Self::Unanswered(failure) => failure.fmt(f),
        }
    }
}

impl std::error::Error for Verdict {}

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
