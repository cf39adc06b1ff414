//! Sends HTTP requests to one origin over hyper-util's pool, and decides which may be sent again.

use std::error::Error;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use http::request::Parts;
use http::uri::{Authority, PathAndQuery, Scheme};
use http::{Extensions, HeaderMap, Method, Request, Response, Uri, header};
use hyper::body::Incoming;
use hyper_util::client::legacy::connect::{CaptureConnection, capture_connection};
use hyper_util::client::legacy::{self, Builder};
use hyper_util::rt::TokioExecutor;
use url::{Position, Url};

use crate::body::{Body, BodyEvent};
use crate::body_source::BodySource;
use crate::connection::ConnectionState;
use crate::connector::{Connector, Version};
use crate::delivery::{Progress, Resend};
use crate::failure::{NoAnswer, NoAnswerKind, causes};
use crate::lock::locked;
use crate::mock_mark;
use crate::pool_clock::{LONGEST_IDLE, PoolClock};
use crate::route::{Route, Way};
use crate::tls::TlsOptions;

/// A request that the server did not process has this many tries on shared connections. Under load it can be too late
/// for one retiring connection after another, so its last try has a connection of its own.
const POOLED_TRIES: usize = 3;

/// A pool has one HTTP/2 connection, on which most servers allow 100 streams or more. A request beyond the server's
/// limit would spend its timeout in a queue, so past this many that await answers another pool is used.
const MOST_REQUESTS_IN_A_POOL: usize = 64;

const MOST_HEADERS: usize = 1_024;
const LARGEST_HTTP2_HEAD: u32 = 256 << 10;
const HTTP2_WINDOW: u32 = 4 << 20;

/// Many streams share a connection, and one whose reader is slow must leave room for the others.
const HTTP2_CONNECTION_WINDOW: u32 = 1 << 30;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ClientOptions {
    pub version: Version,
    /// A connection of its own for each request.
    pub fresh: bool,
    pub tls: TlsOptions,
}

type Pool = legacy::Client<Connector, Body>;

pub struct Client {
    scheme: Scheme,
    authority: Authority,
    options: ClientOptions,
    connector: Connector,
    is_mock: AtomicBool,
    /// Each request holds its pool until its answer begins, so the count of references is the load.
    pools: Mutex<Vec<Arc<Pool>>>,
    /// Opens a connection for each request.
    unpooled: OnceLock<Arc<Pool>>,
}

fn authority(url: &Url) -> &str {
    &url[Position::BeforeHost..Position::AfterPort]
}

fn builder(version: Version) -> Builder {
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .retry_canceled_requests(false)
        .pool_idle_timeout(LONGEST_IDLE)
        .pool_timer(PoolClock)
        .http1_allow_obsolete_multiline_headers_in_responses(true)
        .http1_allow_spaces_after_header_name_in_responses(true)
        .http1_ignore_invalid_headers_in_responses(true)
        .http1_max_headers(MOST_HEADERS)
        .http2_only(version == Version::Http2)
        .http2_max_header_list_size(LARGEST_HTTP2_HEAD)
        .http2_initial_stream_window_size(HTTP2_WINDOW)
        .http2_initial_connection_window_size(HTTP2_CONNECTION_WINDOW);
    builder
}

impl Client {
    pub fn new(url: &Url, way: Way, options: &ClientOptions) -> Result<Self, String> {
        let route = Route::new(url, way, &options.tls, options.version.alpn())?;
        let is_mock = route.is_mocked().into();
        let connector = Connector::new(route, options.version);
        Ok(Self {
            scheme: if url.scheme() == "https" { Scheme::HTTPS } else { Scheme::HTTP },
            authority: authority(url)
                .parse()
                .map_err(|_| format!("`{}` cannot be a request's host", authority(url)))?,
            options: options.clone(),
            pools: Mutex::default(),
            unpooled: OnceLock::new(),
            connector,
            is_mock,
        })
    }

    pub fn serves(&self, url: &Url, options: &ClientOptions) -> bool {
        self.authority == authority(url) && self.scheme.as_str() == url.scheme() && self.options == *options
    }

    /// The head of a request as hyper wants it.
    pub fn head(&self, method: Method, url: &Url, mut headers: HeaderMap) -> Result<Parts, String> {
        let unfit = |error: &dyn Error| format!("the URL cannot be sent: {error}");
        let target: PathAndQuery =
            url[Position::BeforePath..Position::AfterQuery].parse().map_err(|error| unfit(&error))?;
        let authority = self.take_written_host(&mut headers).unwrap_or_else(|| self.authority.clone());
        let uri = Uri::builder().scheme(self.scheme.clone()).authority(authority).path_and_query(target).build();
        if self.connector.is_relayed()
            && let Some(credentials) = self.connector.route().proxy_authorization()
        {
            headers.entry(header::PROXY_AUTHORIZATION).or_insert(credentials);
        }
        let mut head = Request::new(()).into_parts().0;
        head.uri = uri.map_err(|error| unfit(&error))?;
        head.method = method;
        head.headers = headers;
        Ok(head)
    }

    /// HTTP/2 names the host in the URI's authority. If the server turns out to speak HTTP/1.1, hyper makes the
    /// `Host` header from that again.
    fn take_written_host(&self, headers: &mut HeaderMap) -> Option<Authority> {
        let may_be_http2 = match self.options.version {
            Version::Negotiated => self.scheme == Scheme::HTTPS,
            Version::Http1 => false,
            Version::Http2 => true,
        };
        let written = headers.get(header::HOST).filter(|_| may_be_http2)?;
        let authority = Authority::try_from(written.as_bytes()).ok()?;
        headers.remove(header::HOST);
        Some(authority)
    }

    /// Gives the answer as soon as its head has come.
    pub async fn send(&self, head: Parts, body: &BodySource, progress: &Progress) -> Result<Response<Body>, NoAnswer> {
        let is_idempotent = head.method.is_idempotent();
        let mut is_pooled = !self.options.fresh;
        let mut pooled_tries = 0;
        loop {
            if is_pooled && !is_idempotent {
                self.connector.retire_quiet_connections();
            }
            let request = Request::from_parts(head.clone(), open(body, progress));
            let failure = match self.try_once(request, is_pooled, progress).await {
                Ok(mut answer) => {
                    if mock_mark::take(answer.headers_mut()) {
                        self.is_mock.store(true, Ordering::Relaxed);
                    }
                    return Ok(answer.map(Body::from));
                }
                Err(failure) => failure,
            };
            if let Some(failure) = progress.body_failure() {
                return Err(failure);
            }
            let may_try_again = match failure.fate {
                Fate::NoConnectionYet => continue,
                Fate::NeverLeft | Fate::NotProcessed => is_pooled,
                // A mock closes no connection but by a `drop`, which a second try would hide.
                Fate::ReusedConnectionClosed => is_pooled && is_idempotent && !self.is_mock.load(Ordering::Relaxed),
                Fate::Other => false,
            };
            if !may_try_again || !body.can_start_again() {
                let was_sent_before = progress.get().resent == Some(Resend::ConnectionClosed);
                let maybe_sent = failure.why.maybe_sent || was_sent_before;
                return Err(NoAnswer { maybe_sent, ..failure.why });
            }
            pooled_tries += 1;
            // The pool's other connections are as old as one that has closed.
            is_pooled = pooled_tries < POOLED_TRIES && failure.fate != Fate::ReusedConnectionClosed;
            match failure.fate {
                Fate::NotProcessed => progress.note_resend(Resend::NotProcessed),
                Fate::ReusedConnectionClosed => progress.note_resend(Resend::ConnectionClosed),
                _ => {}
            }
        }
    }

    async fn try_once(
        &self,
        mut request: Request<Body>,
        is_pooled: bool,
        progress: &Progress,
    ) -> Result<Response<Incoming>, FailedTry> {
        let started = Instant::now();
        let pool = if is_pooled { self.pool_with_room() } else { self.unpooled() };
        let handle = capture_connection(&mut request);
        let mut answering = pool.request(request);
        let mut wait = Wait { connection: None, started };
        let answered = poll_fn(|cx| {
            let polled = Pin::new(&mut answering).poll(cx);
            if wait.connection.is_none()
                && let Some(given) = given_connection(&handle)
            {
                given.note_request(&handle);
                progress.follow(given.clone());
                progress.note_connection(given.is_reused(started));
                wait.connection = Some(given);
            }
            polled
        });
        let answered = answered.await;
        let connection = wait.connection.take();
        let answer = answered.map_err(|error| FailedTry::new(&error, connection.as_deref(), started))?;
        connection.inspect(|connection| connection.note_answer());
        Ok(answer)
    }

    fn pool_with_room(&self) -> Arc<Pool> {
        let mut pools = locked(&self.pools);
        if let Some(pool) = pools.iter().find(|pool| Arc::strong_count(pool) <= MOST_REQUESTS_IN_A_POOL) {
            return pool.clone();
        }
        pools.push_mut(Arc::new(builder(self.options.version).build(self.connector.clone()))).clone()
    }

    fn unpooled(&self) -> Arc<Pool> {
        let build = || builder(self.options.version).pool_max_idle_per_host(0).build(self.connector.clone());
        self.unpooled.get_or_init(|| Arc::new(build())).clone()
    }
}

/// Opens a request's body so that a failure of jaunt's own, in a file or a guard, is not taken for the server's.
fn open(body: &BodySource, progress: &Progress) -> Body {
    if body.as_bytes().is_some() {
        return body.open();
    }
    let progress = progress.clone();
    body.open().watched(move |event| {
        if let BodyEvent::Cut(failure @ NoAnswer { kind: NoAnswerKind::Local | NoAnswerKind::Forbidden, .. }) = event {
            progress.note_body_failure(failure);
        }
    })
}

/// A wait for an answer. If it is given up, and the connection has lately answered nobody, that may be dead. An
/// HTTP/2 one would stay in the pool, and every later request would time out on it too.
struct Wait {
    connection: Option<Arc<ConnectionState>>,
    started: Instant,
}

impl Drop for Wait {
    fn drop(&mut self) {
        if let Some(connection) = &self.connection {
            connection.retire_if_quiet_for(self.started.elapsed() / 2);
        }
    }
}

fn given_connection(handle: &CaptureConnection) -> Option<Arc<ConnectionState>> {
    let mut extras = Extensions::new();
    handle.connection_metadata().as_ref()?.get_extras(&mut extras);
    extras.remove()
}

struct FailedTry {
    why: NoAnswer,
    fate: Fate,
}

/// What became of a request that got no answer.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// It waited for a connection that another request was opening or returning, and that fell through.
    NoConnectionYet,
    /// Its connection closed before any of it was written.
    NeverLeft,
    /// An HTTP/2 server refused its stream, or went away before it (RFC 9113, section 8.7).
    NotProcessed,
    /// Before any byte of an answer.
    ReusedConnectionClosed,
    Other,
}

impl FailedTry {
    fn new(error: &legacy::Error, connection: Option<&ConnectionState>, started: Instant) -> Self {
        let fate = Fate::of(error, connection, started);
        let mut why = NoAnswer::of(error, error.is_connect());
        why.maybe_sent &= connection.is_some() && !matches!(fate, Fate::NeverLeft | Fate::NotProcessed);
        Self { why, fate }
    }
}

impl Fate {
    fn of(error: &legacy::Error, connection: Option<&ConnectionState>, started: Instant) -> Self {
        let hyper = causes(error).find_map(|cause| cause.downcast_ref::<hyper::Error>());
        let h2 = causes(error).find_map(|cause| cause.downcast_ref::<h2::Error>());
        let Some(connection) = connection else {
            let is_the_pools = error.is_connect() && !causes(error).any(|cause| cause.is::<NoAnswer>());
            return if is_the_pools { Self::NoConnectionYet } else { Self::Other };
        };
        let is_canceled = hyper.is_some_and(hyper::Error::is_canceled);
        // Only in its message does hyper-util say that hyper handed the request back unsent.
        if connection.is_discarded() || (is_canceled && error.to_string().contains("Canceled")) {
            return Self::NeverLeft;
        }
        if let Some(h2) = h2.filter(|h2| h2.is_remote()) {
            // h2 gives a GOAWAY as the error of only those streams that come after the server's last.
            let is_refused = h2.is_go_away() || h2.reason() == Some(h2::Reason::REFUSED_STREAM);
            return if is_refused { Self::NotProcessed } else { Self::Other };
        }
        let is_closed = is_canceled || connection.is_closed();
        if is_closed && connection.is_reused(started) && !connection.has_begun_to_answer() {
            return Self::ReusedConnectionClosed;
        }
        Self::Other
    }
}
