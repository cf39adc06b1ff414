//! Sends HTTP requests to one origin, each exactly as it is given and once, and keeps the connections.
//!
//! A connection carries one request at a time, in HTTP/2 too. Servers retire a connection after so many requests and
//! drop those that overlap the last, which would then have to fail or be sent again.

mod http1;
mod http2;

use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::uri::PathAndQuery;
use http::{HeaderValue, Request, Response, Uri, header};
use hyper::body::{Frame, Incoming, SizeHint};
use url::{Position, Url};

use crate::open_files::Pool;
use crate::route::{Route, Way};
use crate::{NoAnswer, TlsOptions};

/// By then a router may have forgotten a connection without telling either end.
const LONGEST_IDLE: Duration = Duration::from_secs(90);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    /// HTTP/2 where TLS offers it, else HTTP/1.1.
    #[default]
    Negotiated,
    Http1,
    Http2,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClientOptions {
    pub version: Version,
    /// A connection of its own for each request.
    pub fresh: bool,
    pub tls: TlsOptions,
}

pub(crate) struct Client {
    origin: Uri,
    host: HeaderValue,
    options: ClientOptions,
    route: Route,
    /// Each with the time of its last use, the latest last.
    idle: Mutex<Vec<(Instant, Connection)>>,
}

enum Connection {
    Http1(http1::Connection),
    Http2(http2::Connection),
}

impl Connection {
    fn is_ready(&mut self) -> bool {
        match self {
            Self::Http1(connection) => connection.is_ready(),
            Self::Http2(connection) => connection.is_ready(),
        }
    }
}

fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

impl Client {
    pub fn new(url: &Url, way: Way, options: &ClientOptions) -> Result<Self, String> {
        let alpn: &[&str] = match options.version {
            Version::Negotiated => &["h2", "http/1.1"],
            Version::Http1 => &["http/1.1"],
            Version::Http2 => &["h2"],
        };
        let unfit = || format!("`{}` cannot be a request's host", authority(url));
        Ok(Self {
            origin: format!("{}://{}", url.scheme(), authority(url)).parse().map_err(|_| unfit())?,
            host: authority(url).parse().map_err(|_| unfit())?,
            options: options.clone(),
            route: Route::new(url, way, &options.tls, alpn)?,
            idle: Mutex::default(),
        })
    }

    pub fn serves(&self, url: &Url, options: &ClientOptions) -> bool {
        self.host == authority(url) && self.origin.scheme_str() == Some(url.scheme()) && self.options == *options
    }

    /// A proxy reads plain HTTP/1.1 itself, and tunnels anything else.
    fn is_relayed(&self) -> bool {
        self.route.proxy.is_some() && self.origin.scheme_str() == Some("http") && self.options.version != Version::Http2
    }

    fn idle(&self) -> MutexGuard<'_, Vec<(Instant, Connection)>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep(&self, mut connection: Connection) {
        if !self.options.fresh && connection.is_ready() {
            self.idle().push((Instant::now(), connection));
        }
    }

    /// A connection that is open as far as can be told.
    fn reuse(&self) -> Option<Connection> {
        let latest = || self.idle().pop().filter(|(used, _)| used.elapsed() < LONGEST_IDLE);
        std::iter::from_fn(latest).find_map(|(_, mut connection)| connection.is_ready().then_some(connection))
    }

    async fn connect(&self) -> Result<Connection, NoAnswer> {
        let (stream, chose_http2) = match self.is_relayed() {
            true => (self.route.first_hop().await?, false),
            false => self.route.open().await?,
        };
        match chose_http2 || self.options.version == Version::Http2 {
            true => http2::Connection::over(stream).await.map(Connection::Http2),
            false => http1::Connection::over(stream).await.map(Connection::Http1),
        }
    }

    fn put_origin_in(&self, uri: &mut Uri) {
        let mut parts = self.origin.clone().into_parts();
        parts.path_and_query = uri.path_and_query().cloned();
        *uri = Uri::from_parts(parts).unwrap_or_else(|_| self.origin.clone());
    }
}

impl Pool for Client {
    fn close_idle(&self) {
        self.idle().clear();
    }
}

/// A request that the guard has let through.
pub struct Outgoing {
    client: Arc<Client>,
    request: Request<Bytes>,
}

impl Outgoing {
    pub(crate) fn new(client: Arc<Client>, url: &Url, mut request: Request<Bytes>) -> Result<Self, String> {
        let target = url[Position::BeforePath..Position::AfterQuery].parse::<PathAndQuery>();
        *request.uri_mut() = target.map_err(|error| format!("the URL cannot be sent: {error}"))?.into();
        Ok(Self { client, request })
    }

    pub async fn send(self) -> Result<Response<Received>, NoAnswer> {
        self.send_noting(|| ()).await
    }

    /// Calls `on_connected` once there is a connection to send it on.
    pub async fn send_noting(self, on_connected: impl FnOnce()) -> Result<Response<Received>, NoAnswer> {
        let Self { client, mut request } = self;
        let mut connection = match client.reuse() {
            Some(connection) => connection,
            None => Box::pin(client.connect()).await?,
        };
        on_connected();
        let answer = match &mut connection {
            Connection::Http1(connection) => {
                request.headers_mut().entry(header::HOST).or_insert_with(|| client.host.clone());
                if client.is_relayed() {
                    client.put_origin_in(request.uri_mut());
                    if let Some(credentials) = client.route.proxy_authorization() {
                        request.headers_mut().entry(header::PROXY_AUTHORIZATION).or_insert(credentials);
                    }
                }
                connection.send(request).await?.map(Source::Http1)
            }
            Connection::Http2(connection) => {
                client.put_origin_in(request.uri_mut());
                connection.send(request).await?.map(Source::Http2)
            }
        };
        Ok(answer.map(|source| Received { source, lease: Lease { connection: Some(connection), client } }))
    }
}

/// An answer's body, as it arrives.
pub struct Received {
    /// Dropped before the lease, so that hyper skips a short rest and closes on a long one.
    source: Source,
    lease: Lease,
}

struct Lease {
    connection: Option<Connection>,
    client: Arc<Client>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.connection.take().into_iter().for_each(|connection| self.client.keep(connection));
    }
}

enum Source {
    Http1(Incoming),
    Http2(http2::Body),
}

impl hyper::body::Body for Received {
    type Data = Bytes;
    type Error = NoAnswer;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, NoAnswer>>> {
        let Self { source, lease } = &mut *self;
        match (source, &mut lease.connection) {
            (Source::Http1(body), Some(Connection::Http1(connection))) => connection.poll_frame(body, cx),
            (Source::Http2(body), _) => body.poll_frame(cx),
            (Source::Http1(_), _) => unreachable!("a body keeps the connection that it came on"),
        }
    }

    fn is_end_stream(&self) -> bool {
        match &self.source {
            Source::Http1(body) => body.is_end_stream(),
            Source::Http2(body) => body.is_end_stream(),
        }
    }

    fn size_hint(&self) -> SizeHint {
        match &self.source {
            Source::Http1(body) => body.size_hint(),
            Source::Http2(body) => body.size_hint(),
        }
    }
}
