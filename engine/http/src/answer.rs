//! What an HTTP step saw, as its result.

use std::sync::OnceLock;

use http::{HeaderMap, StatusCode};
use jaunt_action::Observation;
use jaunt_eval::{Binding, Error, Map, Record, Result, Text, Value, map};
use jaunt_events::exchange as recorded;
use jaunt_message::{Payload, headers_value, recorded_headers};
use jaunt_net::{NoAnswer, shown};
use tokio::time::Instant;
use url::Url;

use crate::request::Request;

pub const FIELDS: &[(&str, &str)] = &[
    ("status", "The status code. A matcher may give a class, such as `2xx`."),
    ("headers", "By name, in any case. `set-cookie` is a list; other repeats are joined by commas."),
    ("cookies", "The cookies that the answer and its redirects set, by name."),
    ("body", "The body as text, decompressed and in its charset."),
    ("json", "The body parsed as JSON. `$` reads it."),
    ("bytes", "The body as bytes, decompressed."),
    ("location.url", "The Location header, resolved against the request."),
    ("location.origin", "Its scheme, host and port."),
    ("location.scheme", "Its scheme."),
    ("location.host", "Its host."),
    ("location.port", "Its port."),
    ("location.path", "Its path."),
    ("location.query", "Its query, by name."),
    ("location.fragment", "What follows its `#`."),
    ("url", "The URL that answered, after any redirects."),
    ("version", "`1.1` or `2`, as text."),
    ("ms", "How long it took, body included."),
    ("error.kind", "Why no answer, or no whole body, came: `dns`, `refused`, `tls`, `timeout` or `reset`."),
    ("error.message", "The same in words."),
];

pub struct Exchange {
    /// Each request as it was sent, with its status if it got one. There is at least one once it has ended.
    pub hops: Vec<(Request, Option<StatusCode>)>,
    /// Every `Set-Cookie` on the way.
    pub cookies: Vec<String>,
    answer: Option<Answer>,
    failure: Option<NoAnswer>,
    ms: u64,
    show_body: bool,
    headers: OnceLock<Value>,
}

pub struct Answer {
    pub status: StatusCode,
    pub version: http::Version,
    pub location: Option<Result<Url, url::ParseError>>,
    pub payload: Payload,
    /// Why the body is not there.
    pub unread: Option<String>,
}

impl Exchange {
    pub fn new(show_body: bool) -> Self {
        Self {
            hops: Vec::with_capacity(1),
            cookies: Vec::new(),
            answer: None,
            failure: None,
            ms: 0,
            show_body,
            headers: OnceLock::new(),
        }
    }

    pub fn end(&mut self, answer: Option<Answer>, failure: Option<NoAnswer>, started: Instant) {
        self.answer = answer;
        self.failure = failure;
        self.ms = started.elapsed().as_millis() as u64;
    }
}

impl Record for Exchange {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        let value = match (name, &self.answer) {
            ("ms", _) => Some(self.ms.into()),
            ("url", _) => self.hops.last().map(|(request, _)| request.url.as_str().into()),
            ("error", _) => {
                self.failure.as_ref().map(|failure| map! {"kind" => failure.kind.name(), "message" => &failure.cause})
            }
            (_, None) => {
                return self
                    .failure
                    .as_ref()
                    .map_or(Ok(None), |failure| Err(Error::missing(format!("no answer came ({failure})"))));
            }
            ("status", Some(answer)) => Some(answer.status.as_u16().into()),
            ("headers", Some(answer)) => {
                Some(self.headers.get_or_init(|| headers_value(&answer.payload.headers)).clone())
            }
            ("cookies", _) => {
                let cookies = self.cookies.iter().filter_map(|header| cookie::Cookie::parse(header).ok());
                Some(
                    cookies
                        .map(|cookie| (Text::from(cookie.name()), Value::from(cookie.value_trimmed())))
                        .collect::<Map>()
                        .into(),
                )
            }
            ("location", Some(answer)) => {
                let location = answer
                    .location
                    .clone()
                    .transpose()
                    .map_err(|error| format!("the Location header is not a URL: {error}"))?;
                location.as_ref().map(Value::of_url)
            }
            ("version", Some(answer)) => {
                Some(format!("{:?}", answer.version).trim_start_matches("HTTP/").replace("2.0", "2").into())
            }
            ("body" | "json" | "bytes", Some(Answer { unread: Some(why), .. })) => return Err(Error::wrong(why)),
            (_, Some(answer)) => return answer.payload.field(name, "the body"),
        };
        Ok(value.map(Binding::Value))
    }

    fn names(&self) -> Vec<Text> {
        ["status", "headers", "cookies", "body", "json", "location", "url", "version", "ms", "error"]
            .map(Text::from)
            .into()
    }
}

impl Observation for Exchange {
    fn label(&self) -> Option<String> {
        self.hops.first().map(|(request, _)| [request.method.as_str(), " ", &shown(&request.url)].concat())
    }

    fn summary(&self) -> String {
        match (&self.answer, &self.failure) {
            (Some(Answer { status, unread: Some(why), .. }), _) => format!("{}; {why}", status.as_str()),
            (Some(Answer { status, location: Some(Ok(to)), .. }), _) if status.is_redirection() => {
                format!("{} to {}", status.as_str(), shown(to))
            }
            (Some(answer), _) => answer.status.as_str().to_owned(),
            (None, failure) => failure.as_ref().map(|failure| format!("no answer ({failure})")).unwrap_or_default(),
        }
    }

    fn exchanges(&self) -> Vec<jaunt_events::Exchange<String>> {
        let hop = |(request, status): &(Request, Option<StatusCode>)| jaunt_events::Exchange {
            request: recorded::Request {
                method: request.method.to_string(),
                url: shown(&request.url),
                headers: recorded_headers(&request.headers),
                body: Payload::new(request.body.clone().unwrap_or_default(), HeaderMap::new()).recorded(self.show_body),
            },
            response: status.map(|status| recorded::Response {
                code: status.as_u16(),
                status: status.to_string().replace(" <unknown status code>", ""),
                ..Default::default()
            }),
            ..Default::default()
        };
        let mut exchanges: Vec<_> = self.hops.iter().map(hop).collect();
        if let Some(last) = exchanges.last_mut() {
            last.timings.total = std::time::Duration::from_millis(self.ms);
            if let (Some(response), Some(answer)) = (&mut last.response, &self.answer) {
                let location = answer.location.iter().flatten().find(|_| answer.status.is_redirection());
                response.location = location.map(shown);
                response.headers = recorded_headers(&answer.payload.headers);
                response.body = answer
                    .unread
                    .clone()
                    .map_or_else(|| answer.payload.recorded(self.show_body), recorded::Body::Unread);
            }
        }
        exchanges
    }
}
