//! The two ways in to a mock: by a production host through the proxy, and by a listener of its own.

use std::sync::Arc;

use http::header::HOST;
use http::{Response, StatusCode};
use jaunt_message::Payload;
use jaunt_net::content::{Undecodable, decompress};
use jaunt_net::{Body, BoxFuture, Dropped, Handler, ReadError, StandIns, Stream};
use url::Url;

use crate::instance::Instance;
use crate::reply::Reply;
use crate::request::Request;
use crate::{Routes, control, grpc};

impl StandIns for Instance {
    fn converse(
        self: Arc<Self>,
        origin: &Url,
        stream: Box<dyn Stream>,
    ) -> Result<BoxFuture<'static, ()>, Box<dyn Stream>> {
        let precision = |at: &usize| {
            self.mocks[*at].hosts.iter().filter(|host| host.matches(origin)).map(|host| host.precision()).max()
        };
        let closest = (0..self.mocks.len()).filter(|at| precision(at).is_some()).max_by_key(precision);
        match closest.and_then(|mock| Some((mock, self.mocks[mock].protocol.clone()?))) {
            Some((mock, protocol)) => {
                Ok(protocol.serve(stream, Routes { instance: self, mock, origin: origin.clone() }))
            }
            None => Err(stream),
        }
    }

    fn answer(
        self: Arc<Self>,
        url: Url,
        request: http::Request<Body>,
    ) -> BoxFuture<'static, Result<Response<Body>, Dropped>> {
        let mocks =
            (0..self.mocks.len()).filter(|at| self.mocks[*at].hosts.iter().any(|host| host.matches(&url))).collect();
        Box::pin(self.receive(url, request, mocks, true))
    }
}

/// A listener's own names.
#[derive(Debug, Clone)]
pub struct Address {
    pub listening: Url,
    /// What `request.origin` is, whatever the request's Host says.
    pub base: Option<Url>,
}

impl Instance {
    /// Serves `mocks` on a listener. Among them, those whose `hosts` have the request's Host come first.
    pub(crate) fn handler(self: Arc<Self>, mocks: Vec<usize>, address: Address) -> Handler {
        Arc::new(move |request| {
            let host = request
                .uri()
                .authority()
                .map(http::uri::Authority::as_str)
                .or_else(|| request.headers().get(HOST)?.to_str().ok());
            let path = request.uri().path_and_query().map_or("/", http::uri::PathAndQuery::as_str);
            let at = |origin: &Url| {
                Url::parse(&format!("{}{path}", &origin[..url::Position::BeforePath]))
                    .unwrap_or_else(|_| origin.clone())
            };
            let asked = host
                .filter(|host| !host.is_empty() && !host.contains(['/', '\\', '?', '#', '@']))
                .and_then(|host| Url::parse(&format!("http://{host}{path}")).ok());
            let is_ours = |url: &Url| {
                jaunt_net::is_loopback(url)
                    || [Some(&address.listening), address.base.as_ref()]
                        .into_iter()
                        .flatten()
                        .any(|own| own.host() == url.host())
                    || mocks.iter().flat_map(|at| &self.mocks[*at].hosts).any(|host| host.matches(url))
            };
            let has_own_host = asked.as_ref().is_some_and(|url| !control::is_control(url) || is_ours(url));
            let url = address.base.as_ref().map(at).or(asked).unwrap_or_else(|| at(&address.listening));
            Box::pin(self.clone().receive(url, request, mocks.clone(), has_own_host))
        })
    }

    async fn receive(
        self: Arc<Self>,
        url: Url,
        request: http::Request<Body>,
        mocks: Vec<usize>,
        has_own_host: bool,
    ) -> Result<Response<Body>, Dropped> {
        let reached: Vec<_> = mocks.iter().map(|at| &*self.mocks[*at]).collect();
        if request.version() < http::Version::HTTP_2
            && reached.iter().all(|mock| mock.is_http2_only)
            && !control::is_control(&url)
        {
            return Err(Dropped);
        }
        let request = match grpc::reflect(&reached, request).await {
            Ok(reflection) => return Ok(reflection),
            Err(request) => request,
        };
        let (mut head, body) = request.into_parts();
        let limit = self.session.limits.body_size;
        // These are slices of the connection's buffer. Copies let it be reused while the call log keeps them.
        for value in head.headers.values_mut() {
            *value = http::HeaderValue::from_bytes(value.as_bytes()).map_err(|_| Dropped)?;
        }
        let call = grpc::Call::of(&head.headers, url.path(), &reached);
        // A client that tries a version of reflection keeps its stream open until it hears that there is none.
        if call.as_ref().is_some_and(grpc::Call::is_unreadable_stream) {
            let request = Request::new(head.method, url, Payload::new("", head.headers), call);
            return Instance::answer(self, request, mocks, has_own_host).await;
        }
        let body = match body.read(limit.bytes()).await {
            Ok(body) => decompress(body, &head.headers, limit.bytes()),
            Err(ReadError::TooLarge) => Err(Undecodable::TooLarge),
            Err(ReadError::Cut(_)) => return Err(Dropped),
        };
        let refusal = match body {
            Ok(body) => match call
                .as_ref()
                .map_or_else(|| Ok(body.clone()), |call| call.decode(&body, &head.headers, limit.bytes()))
            {
                Ok(body) => {
                    let request = Request::new(head.method, url, Payload::new(body, head.headers), call);
                    return Instance::answer(self, request, mocks, has_own_host).await;
                }
                Err(refusal) => *refusal,
            },
            Err(Undecodable::TooLarge) => Reply::error(
                StatusCode::PAYLOAD_TOO_LARGE,
                "too_large",
                format!("the body is larger than {limit} (limits.body_size)"),
            ),
            Err(Undecodable::Cut(why) | Undecodable::Broken(why)) => {
                Reply::error(StatusCode::BAD_REQUEST, "undecodable", format!("the body cannot be decoded: {why}"))
            }
        };
        Ok(refusal.into_response(false))
    }
}
