//! One call on the wire: messages out, messages and a status back.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http::header::{CONTENT_TYPE, HeaderValue, TE};
use http::{HeaderMap, Method, Response};
use http_body_util::BodyExt;
use jaunt_action::{ActionError, Context};
use jaunt_net::{Body, ClientOptions, Net, NoAnswer, TlsOptions, Version};
use jaunt_spec::Period;
use tokio::time::{Instant, timeout_at};
use tonic::{Code, Status};
use url::Url;

use crate::status;
use crate::wire::{self, Dialect, Frame};

/// Where a step's calls go, and how.
#[derive(Clone)]
pub struct Channel {
    pub net: Arc<Net>,
    pub url: Url,
    pub dialect: Dialect,
    pub version: Version,
    pub tls: TlsOptions,
    pub metadata: HeaderMap,
}

/// When to stop reading a stream that has not ended.
#[derive(Debug, Clone, Copy, Default)]
pub struct Bound {
    pub messages: Option<usize>,
    pub time: Option<Duration>,
}

pub struct Answer {
    pub messages: Vec<Bytes>,
    /// Headers and trailers together.
    pub metadata: HeaderMap,
    pub ending: Result<Status, NoAnswer>,
}

impl Channel {
    pub fn url_of(&self, method: &str) -> Url {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{}", self.url.path().trim_end_matches('/'), method.trim_start_matches('/')));
        url
    }

    /// Sends every message to the method at `url`, closes its side, and reads what comes.
    pub async fn call(
        &self,
        url: &Url,
        messages: &[Vec<u8>],
        bound: Bound,
        context: &Context<'_>,
    ) -> Result<Answer, ActionError> {
        let mut body = BytesMut::new();
        let mut headers = self.metadata.clone();
        messages.iter().for_each(|message| wire::put_message(&mut body, message));
        headers.insert(CONTENT_TYPE, self.dialect.content_type());
        let left = context.deadline.saturating_duration_since(Instant::now());
        // The header holds at most eight digits.
        let timeout = if left.as_millis() < 100_000_000 {
            format!("{}m", left.as_millis().max(1))
        } else {
            format!("{}M", left.as_secs() / 60)
        };
        headers.insert("grpc-timeout", timeout.parse()?);
        let version = match self.dialect {
            Dialect::Native => (headers.insert(TE, HeaderValue::from_static("trailers")), Version::Http2).1,
            Dialect::Web => (headers.insert("x-grpc-web", HeaderValue::from_static("1")), self.version).1,
        };
        let options = ClientOptions { version, fresh: false, tls: self.tls.clone() };
        let outgoing = self.net.request(Method::POST, url, headers, body.freeze().into(), &options).await?;

        // Silence is an empty stream only from a server that was reached.
        let progress = outgoing.progress();
        let mut answer = Answer { messages: Vec::new(), metadata: HeaderMap::new(), ending: Ok(Status::ok("")) };
        let listens_until = bound.time.map(|time| Instant::now() + time).filter(|until| *until < context.deadline);
        let reading = async {
            let response = outgoing.send().await.map_err(Stop::Lost)?;
            answer.read(response, bound, context).await
        };
        answer.ending = match timeout_at(listens_until.unwrap_or(context.deadline), reading).await {
            Ok(Ok(status)) => Ok(status),
            Ok(Err(Stop::Lost(failure))) => Err(self.net.explain(&self.url, failure)),
            Ok(Err(Stop::Unreadable(message))) => return Err(ActionError { message, after_sending: true }),
            Err(_) if listens_until.is_some() && progress.get().connect.is_some() => Ok(Status::ok("")),
            Err(_) if listens_until.is_some() => Err(NoAnswer::timeout(Period(bound.time.unwrap_or_default()))),
            Err(_) => Err(NoAnswer::timeout(context.timeout)),
        };
        // The server is told the deadline too, and may be the first to notice it.
        let is_late = Instant::now() + Duration::from_millis(50) >= context.deadline;
        if is_late
            && answer
                .ending
                .as_ref()
                .map_or(true, |status| matches!(status.code(), Code::DeadlineExceeded | Code::Cancelled))
        {
            answer.ending = Err(NoAnswer::timeout(context.timeout));
        }
        if let Err(failure) = &answer.ending {
            jaunt_message::network::refuse_local(failure, context)?;
        }
        Ok(answer)
    }
}

enum Stop {
    Lost(NoAnswer),
    Unreadable(String),
}

impl Answer {
    async fn read(&mut self, response: Response<Body>, bound: Bound, context: &Context<'_>) -> Result<Status, Stop> {
        let (head, mut body) = response.into_parts();
        self.metadata = head.headers;
        if self.status().is_none() && (!head.status.is_success() || Dialect::of(&self.metadata).is_none()) {
            return Ok(Status::new(
                status::of_http(head.status),
                format!("the answer is not gRPC: HTTP {}", head.status),
            ));
        }
        let mut buffer = BytesMut::new();
        let mut received = 0;
        let limit = context.limits().body_size;
        while let Some(frame) = body.frame().await {
            match frame.map_err(Stop::Lost)?.into_data() {
                Ok(data) => (received += data.len(), buffer.extend_from_slice(&data)).1,
                Err(other) => self.metadata.extend(other.into_trailers().unwrap_or_default()),
            }
            // A message costs memory even when it is empty.
            if received + self.messages.len() * size_of::<Bytes>() > limit.bytes() {
                return Err(Stop::Unreadable(format!(
                    "the answer is larger than {limit} (limits.body_size); `take` or `listen` bounds a stream"
                )));
            }
            while let Some(frame) = wire::next_frame(&mut buffer).map_err(|why| Stop::Unreadable(why.into()))? {
                match frame {
                    Frame::Message(message) => self.messages.push(message),
                    Frame::Trailers(trailers) => self.metadata.extend(trailers),
                }
                if bound.messages == Some(self.messages.len()) {
                    return Ok(Status::ok(""));
                }
            }
        }
        let cause =
            if buffer.is_empty() { "the answer ended without a status" } else { "the answer ended inside a message" };
        let cut_short =
            || Stop::Lost(NoAnswer { kind: jaunt_net::NoAnswerKind::Reset, cause: cause.into(), maybe_sent: true });
        self.status().filter(|status| buffer.is_empty() || status.code() != Code::Ok).ok_or_else(cut_short)
    }

    fn status(&mut self) -> Option<Status> {
        // tonic panics on details that are not base64.
        let is_base64 = |value: &HeaderValue| {
            base64::Engine::decode(&base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT, value).is_ok()
        };
        if self.metadata.get("grpc-status-details-bin").is_some_and(|details| !is_base64(details)) {
            self.metadata.remove("grpc-status-details-bin");
        }
        Status::from_header_map(&self.metadata)
    }
}
