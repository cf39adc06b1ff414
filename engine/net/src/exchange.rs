//! The one place through which every request and its answer pass, and where a scenario's interceptors see them.

use std::any::Any;
use std::sync::Arc;

use bytes::Bytes;
use http::request::Parts;
use http::{HeaderMap, Method, Request, Response};
use url::Url;

use crate::BoxFuture;
use crate::body::{Body, BodyEvent, ReadError};
use crate::body_source::BodySource;
use crate::client::Client;
use crate::delivery::Progress;
use crate::failure::NoAnswer;

pub type Answering<'a> = BoxFuture<'a, Result<Response<Body>, NoAnswer>>;

/// Watches a scenario's traffic, and may change or replace answers.
pub trait Interceptor: Send + Sync {
    /// Gives the answer: that of [`Exchange::send`], changed or not, or one of its own without sending anything.
    /// Bodies are as on the wire, so they may be compressed and may hold secrets.
    fn intercept(&self, exchange: Exchange) -> Answering<'_>;
}

/// Whatever identifies a step to the interceptors. This crate only passes it on.
pub type Sender = Arc<dyn Any + Send + Sync>;

pub(crate) enum Destination {
    Server(Arc<Client>),
    /// A stand-in in this process.
    StandIn(Box<dyn FnOnce(Request<Body>) -> Answering<'static> + Send + Sync>),
}

/// What only interceptors need, so that an exchange without any does not pay for it.
pub(crate) struct Interception {
    pub url: Url,
    /// As the sender gave them, before the client fitted them to a proxy or to HTTP/2.
    pub headers: HeaderMap,
    pub sender: Option<Sender>,
    /// Those that have yet to see it.
    pub interceptors: std::vec::IntoIter<Arc<dyn Interceptor>>,
}

/// A request that the guard has admitted.
pub struct Outgoing {
    pub(crate) head: Parts,
    pub(crate) body: BodySource,
    pub(crate) destination: Destination,
    pub(crate) progress: Progress,
    pub(crate) interception: Option<Box<Interception>>,
}

impl Outgoing {
    pub fn progress(&self) -> Progress {
        self.progress.clone()
    }

    /// Gives the answer as soon as its head has come.
    pub async fn send(mut self) -> Result<Response<Body>, NoAnswer> {
        let Some(interception) = self.interception.take() else { return self.deliver().await };
        let progress = self.progress();
        let answer = Exchange { outgoing: self, interception }.send().await?;
        if progress.get().first_byte.is_none() {
            // An interceptor has answered in the server's place.
            progress.note_connection(true);
            progress.note_answer();
        }
        Ok(answer)
    }

    async fn deliver(self) -> Result<Response<Body>, NoAnswer> {
        let Self { head, body, destination, progress, .. } = self;
        let answer = match destination {
            Destination::Server(client) => client.send(head, &body, &progress).await?,
            Destination::StandIn(answer) => {
                progress.note_connection(true);
                answer(Request::from_parts(head, body.open())).await?
            }
        };
        progress.note_answer();
        Ok(answer)
    }
}

/// A request on its way, as an interceptor has it. It cannot be changed, since the guard has already judged it.
pub struct Exchange {
    outgoing: Outgoing,
    interception: Box<Interception>,
}

impl Exchange {
    pub fn method(&self) -> &Method {
        &self.outgoing.head.method
    }

    pub fn url(&self) -> &Url {
        &self.interception.url
    }

    pub fn headers(&self) -> &HeaderMap {
        &self.interception.headers
    }

    /// The step that sent it. Nothing for what a program or the browser sent through the proxy.
    pub fn sender<T: Any>(&self) -> Option<&T> {
        self.interception.sender.as_ref()?.downcast_ref()
    }

    /// Its timings, and whether it was sent again, once it has been sent.
    pub fn progress(&self) -> Progress {
        self.outgoing.progress()
    }

    /// Tells `watcher` of the request's body as it leaves, and only once even if it is sent again. A watched file
    /// becomes a stream, so it can be sent again only while its start is still kept.
    pub fn watch_request_body(&mut self, mut watcher: impl FnMut(BodyEvent) + Send + Unpin + 'static) {
        let body = &mut self.outgoing.body;
        match body.as_bytes() {
            Some(bytes) if bytes.is_empty() => watcher(BodyEvent::End),
            Some(bytes) => [BodyEvent::Data(bytes), BodyEvent::End].into_iter().for_each(watcher),
            None => *body = body.open().watched(watcher).into(),
        }
    }

    /// Waits for the request's whole body, which can still be sent afterwards.
    pub async fn read_request_body(&mut self, limit: usize) -> Result<Bytes, ReadError> {
        let bytes = self.outgoing.body.read(limit).await?;
        self.outgoing.body = bytes.clone().into();
        Ok(bytes)
    }

    /// Passes it to the next interceptor, or after the last one to its destination.
    pub fn send(mut self) -> Answering<'static> {
        match self.interception.interceptors.next() {
            Some(next) => Box::pin(async move { next.intercept(self).await }),
            None => Box::pin(self.outgoing.deliver()),
        }
    }
}
