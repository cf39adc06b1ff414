//! The network as a tower service, for libraries such as tonic that bring a protocol and want a transport.

use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::Bytes;
use http::{Request, Response};
use tower_service::Service;
use url::Url;

use crate::BoxFuture;
use crate::body::Body;
use crate::body_source::BodySource;
use crate::client::ClientOptions;
use crate::delivery::{Delivery, Progress};
use crate::guard::Refusal;
use crate::lock::locked;
use crate::network::Net;
use crate::verdict::Verdict;

/// Sends requests whose URI is a whole URL. They are guarded, mocked, proxied and intercepted like any other, and both
/// bodies stream at once. `Version::Http2` speaks HTTP/2 with TLS or without.
#[derive(Clone)]
pub struct GuardedService {
    net: Arc<Net>,
    options: Arc<ClientOptions>,
    latest: Arc<Mutex<Option<Progress>>>,
}

impl GuardedService {
    pub fn new(net: Arc<Net>, options: ClientOptions) -> Self {
        Self { net, options: Arc::new(options), latest: Arc::default() }
    }

    /// How far the latest request of this service or its clones has come.
    pub fn delivery(&self) -> Delivery {
        locked(&self.latest).as_ref().map(Progress::get).unwrap_or_default()
    }

    pub fn has_reached_server(&self) -> bool {
        locked(&self.latest).as_ref().is_some_and(Progress::has_reached_server)
    }

    /// Why the guard stopped that request's body midway. An answer that had begun then shows only a reset.
    pub fn late_refusal(&self) -> Option<Refusal> {
        match locked(&self.latest).as_ref()?.body_failure()?.into() {
            Verdict::Refused(refusal) => Some(refusal),
            Verdict::Unanswered(_) => None,
        }
    }

    /// As the service does, but the body may also be one that is in memory, which is cheaper to send.
    pub async fn send(self, request: Request<BodySource>) -> Result<Response<Body>, Verdict> {
        let (head, body) = request.into_parts();
        let url = Url::parse(&head.uri.to_string());
        let url = url.map_err(|error| Refusal(format!("the URL cannot be sent: {error}")))?;
        let outgoing = self.net.request(head.method, &url, head.headers, body, &self.options).await?;
        *locked(&self.latest) = Some(outgoing.progress());
        Ok(outgoing.send().await?)
    }
}

impl<B> Service<Request<B>> for GuardedService
where
    B: hyper::body::Body<Data = Bytes> + Send + 'static,
    B::Error: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    /// Its body fails with a [`crate::NoAnswer`].
    type Response = Response<Body>;
    type Error = Verdict;
    type Future = BoxFuture<'static, Result<Response<Body>, Verdict>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Verdict>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        Box::pin(self.clone().send(request.map(|body| Body::stream(body).into())))
    }
}
