//! A mock's answer, whole, so that a fault can edit it.

use bytes::Bytes;
use futures_util::StreamExt;
use http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use http_body_util::{BodyExt, StreamBody};
use jaunt_eval::{Value, map};
use jaunt_net::{Body, NoAnswer};
use regex::bytes::Regex;

#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub trailers: HeaderMap,
    /// Once it has been framed as gRPC.
    pub grpc_status: Option<tonic::Code>,
}

impl Reply {
    pub fn json(status: StatusCode, value: &Value) -> Self {
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        Self { status, headers, body: value.to_json().into(), ..Self::default() }
    }

    /// One of jaunt's own refusals, as opposed to what a route answers.
    pub fn error(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        Self::json(status, &map! {"error" => code, "message" => message.into()})
    }

    /// Replaces every match in the answer as it reads in HTTP/1.1: the status line, headers, a blank line, the body.
    pub fn replace(&self, pattern: &Regex, with: &str) -> Result<Self, String> {
        let mut text = format!("HTTP/1.1 {}\n", self.status).into_bytes();
        self.headers
            .iter()
            .for_each(|(name, value)| text.extend([name.as_str().as_bytes(), b": ", value.as_bytes(), b"\n"].concat()));
        text.extend([b"\n", &self.body[..]].concat());
        let edited = pattern.replace_all(&text, with.as_bytes());
        let end = edited
            .windows(2)
            .position(|pair| pair == b"\n\n")
            .ok_or("`replace` left no blank line after the headers")?;
        let head = String::from_utf8_lossy(&edited[..end]);
        let mut lines = head.lines();
        let status = lines
            .next()
            .and_then(|line| line.split(' ').nth(1)?.parse().ok())
            .ok_or("`replace` left no valid status line")?;
        let header = |line: &str| {
            let (name, value) = line.split_once(':')?;
            Some((name.parse().ok()?, value.trim().parse().ok()?))
        };
        let mut headers: HeaderMap =
            lines.map(header).collect::<Option<_>>().ok_or("`replace` left a header that is not valid")?;
        headers.remove(CONTENT_LENGTH);
        Ok(Self { status, headers, body: Bytes::copy_from_slice(&edited[end + 2..]), ..Self::default() })
    }

    /// A `stalled` answer sends its head and half of its body, and never the rest.
    pub fn into_response(self, stalled: bool) -> Response<Body> {
        let body = match stalled {
            true => {
                let half = hyper::body::Frame::data(self.body.slice(..self.body.len() / 2));
                let frames = futures_util::stream::iter([Ok::<_, NoAnswer>(half)]);
                Body::stream(StreamBody::new(frames.chain(futures_util::stream::pending())))
            }
            false if self.trailers.is_empty() => Body::whole(self.body),
            false => Body::stream(Body::whole(self.body).with_trailers(std::future::ready(Some(Ok(self.trailers))))),
        };
        let mut response = Response::new(body);
        *response.status_mut() = self.status;
        *response.headers_mut() = self.headers;
        response
    }
}
