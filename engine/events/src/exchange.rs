//! One request and its answer, in any protocol.

use std::ops::Deref;
use std::time::Duration;

use jaunt_redact::Redacted;
use serde::{Deserialize, Serialize};

/// An action gives this with `String` for `T`. The runner redacts it before it becomes part of an event.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exchange<T = Redacted> {
    pub request: Request<T>,
    /// Nothing when no answer came.
    pub response: Option<Response<T>>,
    pub timings: Timings,
    /// The connection closed before the server could have processed the request, so it was sent a second time.
    pub was_sent_again: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Request<T> {
    /// An HTTP method, or `GRPC`.
    pub method: T,
    /// Without its query.
    pub url: T,
    pub headers: Vec<(T, T)>,
    pub body: Body<T>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Response<T> {
    /// HTTP's status code, or gRPC's.
    pub code: u16,
    /// The status as a person reads it: `200 OK`, `NOT_FOUND (no such book)`.
    pub status: T,
    /// Where a redirect leads, without its query.
    pub location: Option<T>,
    pub headers: Vec<(T, T)>,
    pub body: Body<T>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub enum Body<T> {
    #[default]
    Empty,
    /// Its start, if it is long.
    Text(T),
    Binary {
        bytes: usize,
    },
    /// The step says `show_body: false`.
    Hidden {
        bytes: usize,
    },
    /// It did not arrive whole, or could not be decoded, for this reason.
    Unread(T),
}

/// Each is counted from the start of the exchange.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Timings {
    /// Nothing when an open connection was used.
    pub connect: Option<Duration>,
    pub first_byte: Option<Duration>,
    pub total: Duration,
}

impl<T> Exchange<T> {
    /// The same exchange with other texts. `header` is given a header's name and value, and gives the new value.
    pub fn map<U>(&self, text: impl Fn(&T) -> U, header: impl Fn(&T, &T) -> U) -> Exchange<U> {
        let headers = |all: &[(T, T)]| all.iter().map(|(name, value)| (text(name), header(name, value))).collect();
        let body = |body: &Body<T>| match body {
            Body::Empty => Body::Empty,
            Body::Text(content) => Body::Text(text(content)),
            Body::Binary { bytes } => Body::Binary { bytes: *bytes },
            Body::Hidden { bytes } => Body::Hidden { bytes: *bytes },
            Body::Unread(why) => Body::Unread(text(why)),
        };
        let request = Request {
            method: text(&self.request.method),
            url: text(&self.request.url),
            headers: headers(&self.request.headers),
            body: body(&self.request.body),
        };
        let response = self.response.as_ref().map(|response| Response {
            code: response.code,
            status: text(&response.status),
            location: response.location.as_ref().map(&text),
            headers: headers(&response.headers),
            body: body(&response.body),
        });
        Exchange { request, response, timings: self.timings, was_sent_again: self.was_sent_again }
    }
}

impl<T: Deref<Target = str>> Request<T> {
    /// `GET https://example.com/books`.
    pub fn line(&self) -> String {
        format!("{} {}", &*self.method, &*self.url)
    }
}

impl<T: Deref<Target = str>> Response<T> {
    /// The status, and where it redirects to.
    pub fn line(&self) -> String {
        match &self.location {
            Some(location) => format!("{} to {}", &*self.status, &**location),
            None => self.status.to_string(),
        }
    }
}

impl<T: Deref<Target = str>> Body<T> {
    /// Its text, or in brackets why there is none.
    pub fn shown(&self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Text(text) => text.to_string(),
            Self::Binary { bytes } => format!("({bytes} bytes that are not text)"),
            Self::Hidden { bytes } => format!("({bytes} bytes, not shown)"),
            Self::Unread(why) => format!("({})", &**why),
        }
    }
}
