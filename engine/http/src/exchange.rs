//! Sends a request, follows its redirects if asked to, and reads the answer, all by the deadline.

use bytes::{Bytes, BytesMut};
use http::Response;
use http::header::{COOKIE, LOCATION, SET_COOKIE};
use http_body::Body;
use http_body_util::BodyExt;
use jaunt_action::{ActionError, Context, Outcome};
use jaunt_message::network::refuse_local;
use jaunt_message::{Payload, notice_headers};
use jaunt_net::content::{self, Undecodable};
use jaunt_net::{ClientOptions, Jar, Net, NoAnswer, NoAnswerKind, Received, shown};
use tokio::time::{Instant, timeout_at};

use crate::answer::{Answer, Exchange};
use crate::arguments::Arguments;
use crate::jars;
use crate::request::Request;

pub async fn run(
    mut request: Request,
    arguments: &Arguments,
    jar: &dyn Jar,
    context: &Context<'_>,
) -> Result<Outcome, ActionError> {
    let net = jaunt_message::network::of(context)?;
    let started = Instant::now();
    let options = ClientOptions {
        version: arguments.version.map(Into::into).unwrap_or_default(),
        fresh: arguments.fresh == Some(true),
        tls: arguments.tls.as_ref().map(|tls| tls.options(context.secrets())).unwrap_or_default(),
    };
    let sends_cookies = request.headers.contains_key(COOKIE)
        || !arguments.headers.as_ref().is_some_and(|given| given.mentions(COOKIE.as_str()));
    let mut exchange = Exchange::new(arguments.show_body != Some(false));
    loop {
        let after_sending = !exchange.hops.is_empty();
        let refused = |message: String| ActionError { message, after_sending };
        let to_redirect = (arguments.follow == Some(true)).then(|| Box::new(request.clone()));
        let mut sent = request;
        if sends_cookies {
            jars::add_cookies(&mut sent.headers, jar, &sent.url).await.map_err(refused)?;
        }
        let response = send(&sent, &net, &options, context).await.map_err(refused)?;
        let (url, mut response) = match response {
            Ok(response) => (&exchange.hops.push_mut((sent, Some(response.status()))).0.url, response),
            Err(failure) => {
                refuse_local(&failure, context)
                    .map_err(|local| ActionError { after_sending: after_sending || local.after_sending, ..local })?;
                let message = format!("no answer from {} ({failure})", shown(&sent.url));
                let had_no_effect = !failure.maybe_sent && !after_sending;
                exchange.hops.push((sent, None));
                exchange.end(None, Some(failure), started);
                return Ok(Outcome {
                    lost: true,
                    had_no_effect,
                    ..Outcome::of(exchange).with_failure("error.kind", message)
                });
            }
        };
        let status = response.status();
        let headers = std::mem::take(response.headers_mut());
        notice_headers(&headers, context.secrets());
        let cookies: Vec<_> = headers
            .get_all(SET_COOKIE)
            .iter()
            .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
            .collect();
        if !cookies.is_empty() {
            jar.store(url, &cookies).await.map_err(|message| ActionError { message, after_sending: true })?;
        }
        let location = headers.get(LOCATION).map(|location| url.join(&String::from_utf8_lossy(location.as_bytes())));
        location
            .iter()
            .flatten()
            .flat_map(url::Url::query_pairs)
            .for_each(|(name, value)| context.secrets().notice(&name, &value));
        exchange.cookies.extend(cookies);
        if let (Some(Ok(to)), Some(earlier), 301..=303 | 307 | 308) = (&location, to_redirect, status.as_u16()) {
            let limit = context.limits().redirects;
            let next = match exchange.hops.len() > limit as usize {
                true => {
                    Err(format!("gave up after {limit} redirects (limits.redirects); the last was to {}", shown(to)))
                }
                false => earlier.redirected(status, to.clone(), context.secrets()),
            };
            request = next.map_err(|message| ActionError { message, after_sending: true })?;
            continue;
        }
        let version = response.version();
        let body = read_body(response.into_body(), &headers, context).await;
        let (bytes, unread) = body.map_or_else(|unread| (Bytes::new(), Some(unread)), |bytes| (bytes, None));
        if let Some(failure) = unread.as_ref().and_then(|unread| unread.failure.as_ref()) {
            refuse_local(failure, context)?;
        }
        let answer = Answer {
            status,
            version,
            location,
            payload: Payload::new(bytes, headers),
            unread: unread.as_ref().map(|unread| unread.message.clone()),
        };
        answer.payload.notice_secrets(context.secrets());
        return Ok(conclude(exchange, answer, unread, started));
    }
}

/// The outer error is a refusal; the inner one is the lack of an answer.
async fn send(
    request: &Request,
    net: &Net,
    options: &ClientOptions,
    context: &Context<'_>,
) -> Result<Result<Response<Received>, NoAnswer>, String> {
    let Request { method, url, headers, body } = request;
    let outgoing = net.request(method.clone(), url, headers.clone(), body.clone().unwrap_or_default(), options);
    let answered = timeout_at(context.deadline, outgoing.map_err(|refusal| refusal.0)?.send()).await;
    let answered = answered.unwrap_or_else(|_| Err(NoAnswer::timeout(context.timeout)));
    Ok(answered.map_err(|failure| net.explain(url, failure)))
}

/// Why there is no body to read.
struct Unread {
    message: String,
    /// The connection's failure. Without one, the body itself is at fault.
    failure: Option<NoAnswer>,
}

async fn read_body(mut received: Received, headers: &http::HeaderMap, context: &Context<'_>) -> Result<Bytes, Unread> {
    let limit = context.limits().body_size;
    let too_large = || Unread { message: format!("the body is larger than {limit} (limits.body_size)"), failure: None };
    let announced = received.size_hint().lower();
    if announced > limit.0 {
        return Err(too_large());
    }
    let mut body = BytesMut::with_capacity(announced as usize);
    let reading = async {
        while let Some(frame) = received.frame().await {
            let chunk = frame?.into_data().unwrap_or_default();
            if body.len() + chunk.len() > limit.bytes() {
                return Ok(false);
            }
            body.extend_from_slice(&chunk);
        }
        Ok(true)
    };
    let read = timeout_at(context.deadline, reading).await.unwrap_or_else(|_| Err(NoAnswer::timeout(context.timeout)));
    let length = body.len();
    let cut_short = |failure: NoAnswer| {
        let verb = if failure.kind == NoAnswerKind::Timeout { "stalled" } else { "was cut short" };
        Unread {
            message: format!("the body did not finish: it {verb} after {length} bytes ({failure})"),
            failure: Some(failure),
        }
    };
    if !read.map_err(cut_short)? {
        return Err(too_large());
    }
    content::decompress(body.freeze(), headers, limit.bytes()).map_err(|problem| match problem {
        Undecodable::TooLarge => too_large(),
        Undecodable::Cut(cause) => cut_short(NoAnswer { kind: NoAnswerKind::Reset, cause, maybe_sent: true }),
        Undecodable::Broken(why) => Unread { message: format!("the body cannot be decoded: {why}"), failure: None },
    })
}

fn conclude(mut exchange: Exchange, answer: Answer, unread: Option<Unread>, started: Instant) -> Outcome {
    let mut failures = Vec::new();
    if !answer.status.is_success() {
        failures.push(("status", format!("status is {}, expected 2xx", answer.status.as_u16())));
    }
    if let Some(Err(error)) = &answer.location {
        failures.push(("headers.location", format!("the Location header is not a URL: {error}")));
    }
    // A body that stalls fails only what reads it. One that is cut short, too large or corrupt is a wrong answer.
    let failure = unread.and_then(|Unread { message, failure }| {
        if !failure.as_ref().is_some_and(|failure| failure.kind == NoAnswerKind::Timeout) {
            failures.push(("error.kind", message));
        }
        failure
    });
    let had_no_effect = exchange.hops[0].1.is_some_and(|status| status.is_client_error() && status.as_u16() != 408);
    exchange.end(Some(answer), failure, started);
    let outcome = Outcome { had_no_effect, ..Outcome::of(exchange) };
    failures.into_iter().fold(outcome, |outcome, (field, message)| outcome.with_failure(field, message))
}
