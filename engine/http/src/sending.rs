//! Sends a request, follows its redirects if asked to, and reads the answer, all by the deadline.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{COOKIE, LOCATION, SET_COOKIE};
use http::{HeaderMap, HeaderValue, Response};
use jaunt_action::{ActionError, Context, Outcome};
use jaunt_message::network::refuse_local;
use jaunt_message::{Payload, notice_headers};
use jaunt_net::{Body, ClientOptions, Jar, Net, NoAnswer, Resend, SetCookie, shown};
use percent_encoding::{CONTROLS, percent_encode};
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::arguments::Arguments;
use crate::jars;
use crate::reading::{self, Unread};
use crate::request::Request;
use crate::result::{Answer, Hop, HttpResult};

/// What stays the same from one redirect to the next.
struct Sender<'a> {
    net: Arc<Net>,
    options: ClientOptions,
    jar: &'a dyn Jar,
    sends_cookies: bool,
    context: &'a Context<'a>,
}

pub async fn run(
    mut request: Request,
    arguments: &Arguments,
    jar: &dyn Jar,
    context: &Context<'_>,
) -> Result<Outcome, ActionError> {
    let names_cookies = arguments.headers.as_ref().is_some_and(|given| given.mentions(COOKIE.as_str()));
    let sender = Sender {
        net: jaunt_message::network::of(context)?,
        options: ClientOptions {
            version: arguments.version.map(Into::into).unwrap_or_default(),
            fresh: arguments.fresh == Some(true),
            tls: arguments.tls.as_ref().map(|tls| tls.options(context.secrets())).unwrap_or_default(),
        },
        jar,
        sends_cookies: request.headers.contains_key(COOKIE) || !names_cookies,
        context,
    };
    let follows = arguments.follow == Some(true);
    let mut result = HttpResult::new(arguments.show_body != Some(false));
    loop {
        let is_first = result.hops.is_empty();
        let next = sender.hop(request, follows, &mut result).await;
        match next.map_err(|error| ActionError { after_sending: error.after_sending || !is_first, ..error })? {
            Some(next) => request = next,
            None => return Ok(conclude(result)),
        }
    }
}

impl Sender<'_> {
    /// Adds one request and its answer to `result`, and gives the request that a followed redirect asks for.
    async fn hop(
        &self,
        mut request: Request,
        follows: bool,
        result: &mut HttpResult,
    ) -> Result<Option<Request>, ActionError> {
        let context = self.context;
        let started = Instant::now();
        let without_stored_cookies = follows.then(|| Box::new(request.clone()));
        if self.sends_cookies {
            jars::add_cookies(&mut request.headers, self.jar, &request.url).await?;
        }
        let Request { method, url, headers, body } = &request;
        let body = body.clone().unwrap_or_default();
        let outgoing = self.net.request(method.clone(), url, headers.clone(), body, &self.options).await?;
        let progress = outgoing.progress();
        let response = match timeout_at(context.deadline, outgoing.send()).await {
            Ok(response) => response,
            Err(_) => {
                Err(NoAnswer { maybe_sent: progress.get().connect.is_some(), ..NoAnswer::timeout(context.timeout) })
            }
        };
        let (answer, redirect) = match response {
            Ok(response) => {
                let (answer, redirect) = self.receive(response, url, follows, result).await?;
                (Ok(answer), redirect)
            }
            Err(failure) => {
                refuse_local(&failure, context)?;
                (Err(self.net.explain(url, failure)), None)
            }
        };
        let hop = result.hops.push_mut(Hop { request, answer, delivery: progress.get(), took: started.elapsed() });
        let (Some(to), Some(earlier), Ok(answer)) = (redirect, without_stored_cookies, &hop.answer) else {
            return Ok(None);
        };
        let status = answer.status;
        let limit = context.limits().redirects;
        if result.hops.len() > limit as usize {
            let last = shown(&to);
            return Err(after_sending(format!(
                "gave up after {limit} redirects (limits.redirects); the last was to {last}"
            )));
        }
        Box::pin(earlier.redirected(status, to, context.secrets())).await.map(Some).map_err(after_sending)
    }

    /// Gives the answer, and where to go next if it is a redirect to follow.
    async fn receive(
        &self,
        response: Response<Body>,
        url: &Url,
        follows: bool,
        result: &mut HttpResult,
    ) -> Result<(Answer, Option<Url>), ActionError> {
        let context = self.context;
        let (head, body) = response.into_parts();
        notice_headers(&head.headers, context.secrets());
        self.store_cookies(&head.headers, url, result).await.map_err(after_sending)?;
        let location = head.headers.get(LOCATION).map(|location| resolve(location, url));
        for (name, value) in location.iter().flatten().flat_map(Url::query_pairs) {
            context.secrets().notice(&name, &value);
        }
        let is_followed = follows && matches!(head.status.as_u16(), 301..=303 | 307 | 308);
        let redirect = location.iter().flatten().find(|_| is_followed).cloned();
        let read = match redirect {
            Some(_) => reading::skip(body, context).await.map(|()| Bytes::new()),
            None => reading::read(&head, body, context).await,
        };
        let (bytes, unread) = match read {
            Ok(bytes) => (bytes, None),
            Err(unread) => (Bytes::new(), Some(unread)),
        };
        if let Some(failure) = unread.as_ref().and_then(Unread::failure) {
            refuse_local(failure, context)?;
        }
        let payload = Payload::new(bytes, head.headers);
        payload.notice_secrets(context.secrets());
        let is_cut_redirect = redirect.is_some() && unread.is_some();
        let answer = Answer { status: head.status, version: head.version, location, payload, unread, is_cut_redirect };
        Ok((answer, redirect.filter(|_| !is_cut_redirect)))
    }

    async fn store_cookies(&self, headers: &HeaderMap, url: &Url, result: &mut HttpResult) -> Result<(), String> {
        let cookies: Vec<_> = headers.get_all(SET_COOKIE).iter().filter_map(SetCookie::parse).collect();
        if !cookies.is_empty() {
            self.jar.store(url, &cookies).await?;
        }
        result.cookies.extend(cookies);
        Ok(())
    }
}

fn after_sending(message: String) -> ActionError {
    ActionError { message, after_sending: true }
}

/// Bytes that are not UTF-8 go back to the server as they came, percent-encoded.
fn resolve(location: &HeaderValue, base: &Url) -> Result<Url, url::ParseError> {
    match std::str::from_utf8(location.as_bytes()) {
        Ok(text) => base.join(text),
        Err(_) => base.join(&percent_encode(location.as_bytes(), CONTROLS).to_string()),
    }
}

/// Adds the failures that a step has unless it expects them.
fn conclude(result: HttpResult) -> Outcome {
    let last = result.last();
    let mut failures = Vec::new();
    match &last.answer {
        Err(failure) => {
            failures.push(("error.kind", format!("no answer from {} ({failure})", shown(&last.request.url))))
        }
        Ok(answer) => {
            if !answer.status.is_success() && !answer.is_cut_redirect {
                failures.push(("status", format!("status is {}, expected 2xx", answer.status.as_u16())));
            }
            if let Some(Err(error)) = &answer.location {
                failures.push(("headers.location", format!("the Location header is not a URL: {error}")));
            }
            // A body that stalls fails only what reads it. One that is cut short, too large or corrupt is a wrong answer.
            if let Some(unread) = answer.unread.as_ref().filter(|unread| !unread.is_stall()) {
                failures.push(("error.kind", unread.to_string()));
            }
        }
    }
    let lost = last.answer.is_err();
    let had_no_effect = had_no_effect(&result.hops[0]);
    let outcome = Outcome { lost, had_no_effect, ..Outcome::of(result) };
    failures.into_iter().fold(outcome, |outcome, (field, message)| outcome.with_failure(field, message))
}

fn had_no_effect(first: &Hop) -> bool {
    // A server may refuse the second sending because it acted on the first.
    if first.delivery.resent == Some(Resend::ConnectionClosed) {
        return false;
    }
    match &first.answer {
        Ok(answer) => answer.status.is_client_error() && answer.status.as_u16() != 408,
        Err(failure) => !failure.maybe_sent,
    }
}
