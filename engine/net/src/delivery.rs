//! How a request travelled: how long its stages took, and whether it was sent again.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::connection::ConnectionState;
use crate::failure::NoAnswer;
use crate::lock::locked;
use crate::tls::ServerCertificate;

#[derive(Debug, Clone, Copy, Default)]
pub struct Delivery {
    /// From the start until there was a connection to send it on. Nothing while there has been none.
    pub connect: Option<Duration>,
    /// That connection was open already.
    pub is_connection_reused: bool,
    /// From the start until the answer's head had come.
    pub first_byte: Option<Duration>,
    pub resent: Option<Resend>,
}

/// Why a request was sent again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resend {
    /// The server said that it had not processed it.
    NotProcessed,
    /// A reused connection closed before any byte of an answer, so the server may have processed it.
    ConnectionClosed,
}

impl fmt::Display for Resend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotProcessed => "the server had not processed it",
            Self::ConnectionClosed => "a reused connection had closed",
        })
    }
}

/// A request's [`Delivery`] so far. It can be read while the request is on its way, and after a timeout.
#[derive(Clone)]
pub struct Progress(Arc<Mutex<State>>);

struct State {
    started: Instant,
    delivery: Delivery,
    /// That of the latest try. An answer from within this process has none.
    connection: Option<Arc<ConnectionState>>,
    /// Why the request's own body stopped. HTTP/2 reports only that the stream was reset.
    body_failure: Option<NoAnswer>,
}

impl Progress {
    pub(crate) fn start() -> Self {
        let state =
            State { started: Instant::now(), delivery: Delivery::default(), connection: None, body_failure: None };
        Self(Arc::new(Mutex::new(state)))
    }

    pub fn get(&self) -> Delivery {
        locked(&self.0).delivery
    }

    /// The one that the server presented when the request's connection was opened.
    pub fn certificate(&self) -> Option<ServerCertificate> {
        locked(&self.0).connection.as_ref()?.certificate.clone()
    }

    /// Whether it was given a connection whose other end has completed every handshake.
    pub fn has_reached_server(&self) -> bool {
        let state = locked(&self.0);
        let is_silent = state.connection.as_ref().is_some_and(|connection| connection.awaits_http2_settings());
        state.delivery.connect.is_some() && !is_silent
    }

    pub(crate) fn follow(&self, connection: Arc<ConnectionState>) {
        locked(&self.0).connection = Some(connection);
    }

    pub(crate) fn note_connection(&self, is_reused: bool) {
        let mut state = locked(&self.0);
        state.delivery.connect = Some(state.started.elapsed());
        state.delivery.is_connection_reused = is_reused;
    }

    pub(crate) fn note_answer(&self) {
        let mut state = locked(&self.0);
        state.delivery.first_byte = Some(state.started.elapsed());
    }

    pub(crate) fn note_resend(&self, why: Resend) {
        let mut state = locked(&self.0);
        state.delivery.resent = state.delivery.resent.max(Some(why));
    }

    pub(crate) fn note_body_failure(&self, failure: &NoAnswer) {
        locked(&self.0).body_failure.get_or_insert_with(|| failure.clone());
    }

    pub(crate) fn body_failure(&self) -> Option<NoAnswer> {
        locked(&self.0).body_failure.clone()
    }
}
