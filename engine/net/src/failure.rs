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
    /// The guard stopped a stream that was already being sent. No scenario can expect it either.
    Forbidden,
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
            Self::Forbidden => "forbidden",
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

impl Error for NoAnswer {}

/// The error, and each of its causes in turn.
pub(crate) fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    // Neither of these two gives the error that it wraps as its `source`.
    std::iter::successors(Some(error), |&error| {
        if let Some(wrapped) = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
            return Some(wrapped);
        }
        if let Some(wrapped) = error.downcast_ref::<h2::Error>().and_then(h2::Error::get_io) {
            return Some(wrapped);
        }
        error.source()
    })
}

impl NoAnswer {
    /// A failure after which the server may have acted.
    pub fn new(kind: NoAnswerKind, cause: impl Into<String>) -> Self {
        Self { kind, cause: cause.into(), maybe_sent: true }
    }

    pub fn timeout(after: impl fmt::Display) -> Self {
        Self { kind: NoAnswerKind::Timeout, cause: format!("timed out after {after}"), maybe_sent: true }
    }

    pub(crate) fn dns(why: &dyn fmt::Display) -> Self {
        Self { kind: NoAnswerKind::Dns, cause: format!("the host's name did not resolve ({why})"), maybe_sent: false }
    }

    /// Reads the chain of causes. `connecting` is whether it happened before there was a connection.
    pub fn of(error: &(dyn Error + 'static), connecting: bool) -> Self {
        if let Some(known) = causes(error).find_map(|cause| cause.downcast_ref::<Self>()) {
            return known.clone();
        }
        let mut kind = None;
        let mut innermost = error;
        for cause in causes(error) {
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
