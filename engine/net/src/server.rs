//! Serves HTTP/1.1 and HTTP/2 on a listener or a single connection, until told to stop.

use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_LENGTH;
use http::{Method, Request, Response};
use hyper::body::{Body as _, Incoming};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::BoxFuture;
use crate::body::Body;
use crate::route::Stream;

/// Ends the connection, or the HTTP/2 stream, without an answer.
#[derive(Debug)]
pub struct Dropped;

impl std::fmt::Display for Dropped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("the connection was dropped")
    }
}

impl std::error::Error for Dropped {}

pub type Handler = Arc<dyn Fn(Request<Body>) -> BoxFuture<'static, Result<Response<Body>, Dropped>> + Send + Sync>;

pub fn serve(listener: TcpListener, handler: Handler, stop: &CancellationToken) {
    let each = stop.clone();
    tokio::spawn(stop.clone().run_until_cancelled_owned(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                // Out of file descriptors, most likely: wait for some to be closed.
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            };
            stream.set_nodelay(true).ok();
            tokio::spawn(each.child_token().run_until_cancelled_owned(serve_connection(stream, handler.clone())));
        }
    }));
}

pub(crate) async fn serve_connection(stream: impl Stream + 'static, handler: Handler) {
    let service = hyper::service::service_fn(move |request: Request<Incoming>| {
        let is_head = request.method() == Method::HEAD;
        let answering = handler(request.map(Body::from));
        async move { answering.await.map(|response| if is_head { without_body(response) } else { response }) }
    });
    // A client that goes away is not the server's failure.
    auto::Builder::new(TokioExecutor::new()).serve_connection_with_upgrades(TokioIo::new(stream), service).await.ok();
}

/// Over HTTP/2, hyper would send the body of an answer to HEAD, which clients take for a broken stream.
fn without_body(mut response: Response<Body>) -> Response<Body> {
    let body = std::mem::take(response.body_mut());
    if let Some(length) = body.size_hint().exact().filter(|length| *length > 0) {
        response.headers_mut().entry(CONTENT_LENGTH).or_insert(length.into());
    }
    response
}
