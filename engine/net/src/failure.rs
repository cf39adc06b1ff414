//! Names why no answer came.

use std::error::Error;
use std::{fmt, io};

use rustls::pki_types::InvalidDnsNameError;

use crate::tls::with_advice;

/// What scenarios read as `error.kind`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoAnswerKind {
    Dns,
    Refused,
    Tls,
    Timeout,
    Reset,
    /// This machine is at fault, which says nothing of the server. No scenario can expect it.
    Local,
}

impl NoAnswerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dns => "dns",
            Self::Refused => "refused",
            Self::Tls => "tls",
            Self::Timeout => "timeout",
            Self::Reset => "reset",
            Self::Local => "local",
        }
    }
}

#[derive(Debug, Clone)]
pub struct NoAnswer {
    pub kind: NoAnswerKind,
    pub cause: String,
    /// False when no connection was made, so that the other side cannot have acted.
    pub maybe_sent: bool,
}

impl fmt::Display for NoAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind.name(), self.cause)
    }
}

impl NoAnswer {
    pub fn timeout(after: impl fmt::Display) -> Self {
        Self { kind: NoAnswerKind::Timeout, cause: format!("timed out after {after}"), maybe_sent: true }
    }

    pub(crate) fn dns(why: &dyn fmt::Display) -> Self {
        Self { kind: NoAnswerKind::Dns, cause: format!("the host's name did not resolve ({why})"), maybe_sent: false }
    }

    /// Reads the chain of causes. `connecting` is whether it happened before there was a connection.
    pub fn of(error: &(dyn Error + 'static), connecting: bool) -> Self {
        // An io::Error's `source` skips the error that it wraps.
        let causes = std::iter::successors(Some(error), |error| {
            match error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
                Some(wrapped) => Some(wrapped as &(dyn Error + 'static)),
                None => (*error).source(),
            }
        });
        let mut kind = None;
        let mut innermost = error;
        for cause in causes {
            innermost = cause;
            kind = match cause.downcast_ref::<io::Error>().map(io::Error::kind) {
                _ if cause.downcast_ref().is_some_and(jaunt_os::is_local_fault) => Some(NoAnswerKind::Local),
                _ if cause.is::<rustls::Error>() => Some(NoAnswerKind::Tls),
                _ if cause.is::<InvalidDnsNameError>() => Some(NoAnswerKind::Dns),
                // TLS 1.3 turns a client's certificate away after the handshake, and HTTP/2 keeps only the words.
                Some(io::ErrorKind::InvalidData) if cause.to_string().contains("fatal alert") => {
                    Some(NoAnswerKind::Tls)
                }
                Some(io::ErrorKind::TimedOut) => Some(NoAnswerKind::Timeout),
                Some(io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe) => Some(NoAnswerKind::Reset),
                Some(io::ErrorKind::UnexpectedEof) if cause.to_string().contains("tls handshake") => {
                    Some(NoAnswerKind::Tls)
                }
                _ => kind,
            };
        }
        let kind = kind.unwrap_or(if connecting { NoAnswerKind::Refused } else { NoAnswerKind::Reset });
        Self { kind, cause: with_advice(innermost.to_string()), maybe_sent: !connecting }
    }
}
