//! Opens the connections that hyper-util's pool asks for.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use http::Uri;
use hyper_util::rt::TokioIo;
use tower_service::Service;

use crate::BoxFuture;
use crate::connection::{Connection, ConnectionState};
use crate::lock::locked;
use crate::route::{Handshake, Route};

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// Together these make the 500 ms of idleness after which no write takes a connection.
const LONGEST_QUIET: Duration = Duration::from_millis(450);
const BETWEEN_RETIREMENTS: Duration = Duration::from_millis(50);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    /// HTTP/2 where TLS offers it, else HTTP/1.1.
    #[default]
    Negotiated,
    Http1,
    Http2,
}

impl Version {
    /// The protocols to offer in a TLS handshake.
    pub(crate) fn alpn(self) -> &'static [&'static str] {
        match self {
            Self::Negotiated => &["h2", "http/1.1"],
            Self::Http1 => &["http/1.1"],
            Self::Http2 => &["h2"],
        }
    }
}

/// It connects only along its route, to the origin that the guard admitted, whatever authority a request names.
#[derive(Clone)]
pub struct Connector(Arc<Shared>);

struct Shared {
    route: Route,
    version: Version,
    opened: Mutex<Opened>,
}

#[derive(Default)]
struct Opened {
    connections: Vec<Arc<ConnectionState>>,
    last_retirement: Option<Instant>,
}

impl Connector {
    pub fn new(route: Route, version: Version) -> Self {
        Self(Arc::new(Shared { route, version, opened: Mutex::default() }))
    }

    pub fn route(&self) -> &Route {
        &self.0.route
    }

    /// An HTTP proxy reads plain HTTP/1.1 itself, and tunnels anything else.
    pub fn is_relayed(&self) -> bool {
        self.0.route.can_relay() && self.0.version != Version::Http2
    }

    /// Retires the connections that a server may be about to close for idleness.
    pub fn retire_quiet_connections(&self) {
        let mut opened = locked(&self.0.opened);
        if opened.last_retirement.is_none_or(|last| last.elapsed() >= BETWEEN_RETIREMENTS) {
            opened.last_retirement = Some(Instant::now());
            opened.connections.retain(|connection| !connection.retire_if_quiet_for(LONGEST_QUIET));
        }
    }

    async fn connect(self) -> Result<TokioIo<Connection>, BoxError> {
        // A step that follows at once on an answer often asks a moment before that answer's connection is back in the
        // pool. The pool would give it that one, and finish this one on another task as a spare, which a server that
        // takes one connection at a time would never answer.
        let asker = tokio::task::try_id();
        tokio::task::yield_now().await;
        if tokio::task::try_id() != asker {
            return Err("the connection is no longer needed".into());
        }
        let Shared { route, version, opened } = &*self.0;
        let (stream, handshake) =
            if self.is_relayed() { (route.first_hop().await?, Handshake::default()) } else { route.open().await? };
        let is_http2 = handshake.chose_http2 || *version == Version::Http2;
        let connection = Connection::new(stream, is_http2, handshake.certificate, self.is_relayed());
        let connections = &mut locked(opened).connections;
        if connections.len() == connections.capacity() {
            connections.retain(|connection| !connection.is_closed());
        }
        connections.push(connection.state().clone());
        Ok(TokioIo::new(connection))
    }
}

impl Service<Uri> for Connector {
    type Response = TokioIo<Connection>;
    type Error = BoxError;
    type Future = BoxFuture<'static, Result<Self::Response, BoxError>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        Box::pin(self.clone().connect())
    }
}
