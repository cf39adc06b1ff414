//! The loopback proxy. It opens each tunnel with the run's own certificates, so every request in it is
//! guarded like any other, and then goes to a stand-in or on to an allowed host.

use std::sync::Arc;

use http::{Method, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::server::{self, Body, Dropped, Handler, full};
use crate::{Authority, BoxFuture, ClientOptions, Net, Received, Refusal, Stream, Verdict, Version, verdict};

/// The first byte of a TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;

/// A forwarded request is held whole, to be searched for secrets.
const LARGEST_FORWARDED: usize = 256 << 20;

/// What answers for the mocked hosts.
pub trait StandIns: Send + Sync {
    /// Serves a connection whose host speaks another protocol than HTTP, and else gives it back.
    fn converse(
        self: Arc<Self>,
        origin: &Url,
        stream: Box<dyn Stream>,
    ) -> Result<BoxFuture<'static, ()>, Box<dyn Stream>>;

    fn answer(
        self: Arc<Self>,
        url: Url,
        request: Request<Incoming>,
    ) -> BoxFuture<'static, Result<Response<Body>, Dropped>>;
}

pub struct GuardProxy {
    pub net: Arc<Net>,
    /// Nothing where it only guards a browser.
    pub stand_ins: Option<Arc<dyn StandIns>>,
    pub stop: CancellationToken,
}

impl GuardProxy {
    pub fn open(self, listener: TcpListener) {
        let guard_proxy = Arc::new(self);
        server::serve(listener, guard_proxy.handler(None), &guard_proxy.stop);
    }

    /// Inside a tunnel, requests go to its `origin` whatever they claim.
    fn handler(self: &Arc<Self>, origin: Option<Url>) -> Handler {
        let guard_proxy = self.clone();
        Arc::new(move |request| {
            let target = match (&origin, request.uri().path_and_query()) {
                (Some(origin), Some(path)) => format!("{}{path}", origin.origin().ascii_serialization()),
                _ if request.method() == Method::CONNECT => format!("https://{}", request.uri()),
                _ => request.uri().to_string(),
            };
            Box::pin(guard_proxy.clone().take(Url::parse(&target).ok(), request))
        })
    }

    async fn take(self: Arc<Self>, url: Option<Url>, request: Request<Incoming>) -> Result<Response<Body>, Dropped> {
        let Some(url) = url else {
            return Ok(plain(StatusCode::BAD_REQUEST, "this is a proxy: ask it for a whole URL"));
        };
        if request.method() == Method::CONNECT {
            return Ok(self.tunnel(url, request));
        }
        let Some(stand_ins) = self.stand_ins.clone().filter(|_| self.net.is_mocked_host(&url)) else {
            return self.forward(url, request).await;
        };
        match self.net.admit(request.method().as_str(), &url, request.headers(), &[]) {
            Ok(()) => stand_ins.answer(url, request).await,
            Err(refusal) => Ok(refused(refusal)),
        }
    }

    fn tunnel(self: Arc<Self>, secure: Url, request: Request<Incoming>) -> Response<Body> {
        // Whether it will carry TLS shows only once it is open.
        let cleartext = Url::parse(&format!("http://{}", request.uri())).unwrap_or_else(|_| secure.clone());
        if let (Err(refusal), Err(_)) = (self.net.admit_origin(&secure), self.net.admit_origin(&cleartext)) {
            return refused(refusal);
        }
        tokio::spawn(self.stop.child_token().run_until_cancelled_owned(async move {
            let mut stream = BufReader::new(TokioIo::new(hyper::upgrade::on(request).await.ok()?));
            if stream.fill_buf().await.ok()?.first() != Some(&TLS_HANDSHAKE) {
                self.serve(cleartext, Box::new(stream)).await;
                return Some(());
            }
            let acceptor = tokio_rustls::TlsAcceptor::from(Authority::get().server_for(secure.host_str()?)?);
            self.serve(secure, Box::new(acceptor.accept(stream).await.ok()?)).await;
            Some(())
        }));
        Response::new(full(""))
    }

    async fn serve(self: &Arc<Self>, origin: Url, stream: Box<dyn Stream>) {
        let conversation = match self.stand_ins.clone() {
            Some(stand_ins) => stand_ins.converse(&origin, stream),
            None => Err(stream),
        };
        match conversation {
            Ok(conversation) => conversation.await,
            Err(stream) => server::serve_connection(stream, self.handler(Some(origin))).await,
        }
    }

    async fn forward(&self, url: Url, request: Request<Incoming>) -> Result<Response<Body>, Dropped> {
        let (mut head, body) = request.into_parts();
        let body = Limited::new(body, LARGEST_FORWARDED).collect().await.map_err(|_| Dropped)?.to_bytes();
        for hop_by_hop in
            ["host", "connection", "proxy-connection", "proxy-authorization", "transfer-encoding", "keep-alive"]
        {
            head.headers.remove(hop_by_hop);
        }
        let is_upgrade =
            head.headers.get(header::UPGRADE).is_some_and(|to| to.as_bytes().eq_ignore_ascii_case(b"websocket"));
        let upgrade = head.extensions.remove::<hyper::upgrade::OnUpgrade>().filter(|_| is_upgrade);
        let mut options = ClientOptions::default();
        if upgrade.is_some() {
            head.headers.insert(header::CONNECTION, header::HeaderValue::from_static("upgrade"));
            options.version = Version::Http1;
        }
        let outgoing = match self.net.request(head.method, &url, head.headers, body, &options) {
            Ok(outgoing) => outgoing,
            Err(refusal) => return Ok(refused(refusal)),
        };
        let answer = match outgoing.send().await {
            Ok(answer) => answer,
            Err(failure) => {
                let why = self.net.explain(&url, failure);
                return Ok(with_verdict(plain(StatusCode::BAD_GATEWAY, why.to_string()), &Verdict::Unanswered(why)));
            }
        };
        let mut answer = match upgrade.filter(|_| answer.status() == StatusCode::SWITCHING_PROTOCOLS) {
            Some(client) => self.splice(client, answer),
            None => answer.map(|body| body.map_err(|_| Dropped).boxed_unsync()),
        };
        answer.headers_mut().remove(header::TRANSFER_ENCODING);
        answer.headers_mut().remove(verdict::HEADER);
        Ok(answer)
    }

    /// Joins the two ends of a WebSocket, whose handshake has passed the guard.
    fn splice(&self, client: hyper::upgrade::OnUpgrade, mut answer: Response<Received>) -> Response<Body> {
        let mut switching = Response::new(full(""));
        *switching.status_mut() = answer.status();
        *switching.headers_mut() = answer.headers().clone();
        let server = hyper::upgrade::on(&mut answer);
        tokio::spawn(self.stop.child_token().run_until_cancelled_owned(async move {
            let mut client = TokioIo::new(client.await.ok()?);
            let mut server = TokioIo::new(server.await.ok()?);
            tokio::io::copy_bidirectional(&mut client, &mut server).await.ok()
        }));
        switching
    }
}

fn refused(refusal: Refusal) -> Response<Body> {
    with_verdict(plain(StatusCode::FORBIDDEN, format!("jaunt {refusal}")), &Verdict::Refused(refusal))
}

fn with_verdict(mut response: Response<Body>, verdict: &Verdict) -> Response<Body> {
    response.headers_mut().extend(verdict.to_header().map(|value| (verdict::HEADER, value)));
    response
}

fn plain(status: StatusCode, text: impl Into<bytes::Bytes>) -> Response<Body> {
    let mut response = Response::new(full(text));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, header::HeaderValue::from_static("text/plain; charset=utf-8"));
    response
}
