//! The requests that a scenario's pages have made since its last action began.

use std::collections::{HashMap, VecDeque};

use http::HeaderMap;
use jaunt_eval::{Value, map};
use jaunt_message::{headers_value, notice_headers};
use jaunt_net::{Net, NoAnswer, NoAnswerKind, Verdict};
use jaunt_redact::Secrets;
use serde_json::Value as Json;
use url::Url;

/// A page that polls is left open for an hour; only the newest requests are kept.
pub const MOST_KEPT: usize = 5_000;

/// Chromium's errors for a body that ends before its declared length.
const CUT_SHORT: [&str; 5] =
    ["CONTENT_LENGTH_MISMATCH", "INCOMPLETE_CHUNKED", "CONNECTION_RESET", "CONNECTION_CLOSED", "HTTP2_PROTOCOL_ERROR"];

pub struct Hop {
    id: String,
    pub method: String,
    pub url: Url,
    pub status: Option<u16>,
    headers: HeaderMap,
    /// It loads a tab's own document.
    pub is_navigation: bool,
    /// Why it got no answer from where it was going.
    pub verdict: Option<Verdict>,
}

#[derive(Default)]
pub struct Traffic {
    pub hops: VecDeque<Hop>,
    /// Whether older requests have been dropped.
    pub is_incomplete: bool,
    /// The headers as they came, with cookies, which Chromium tells apart from the answers and in any order.
    raw: HashMap<String, Vec<(u16, HeaderMap)>>,
}

fn header_map(headers: &Json) -> HeaderMap {
    let lines = headers
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(name, values)| values.as_str().unwrap_or_default().lines().map(move |value| (name, value)));
    lines
        .filter_map(|(name, value)| Some((name.parse().ok()?, http::HeaderValue::from_bytes(value.as_bytes()).ok()?)))
        .collect()
}

impl Traffic {
    /// `main_frame` is the id of the tab's own frame.
    pub fn hear(&mut self, method: &str, params: &Json, main_frame: &str, net: &Net, secrets: &Secrets) {
        let id = params["requestId"].as_str().unwrap_or_default();
        match method {
            "Network.requestWillBeSent" => {
                params.get("redirectResponse").inspect(|response| self.answer(id, response));
                let request = &params["request"];
                let is_navigation = params["type"] == "Document" && params["frameId"] == main_frame;
                let Some(url) =
                    request["url"].as_str().filter(|url| url.starts_with("http")).and_then(|url| Url::parse(url).ok())
                else {
                    return;
                };
                url.query_pairs().for_each(|(name, value)| secrets.notice(&name, &value));
                notice_headers(&header_map(&request["headers"]), secrets);
                if self.hops.len() == MOST_KEPT {
                    self.is_incomplete = true;
                    self.hops.pop_front().map(|oldest| self.raw.remove(&oldest.id));
                }
                let method = request["method"].as_str().unwrap_or_default().into();
                self.hops.push_back(Hop {
                    id: id.into(),
                    method,
                    url,
                    status: None,
                    headers: HeaderMap::new(),
                    is_navigation,
                    verdict: None,
                });
            }
            "Network.responseReceived" => self.answer(id, &params["response"]),
            "Network.requestWillBeSentExtraInfo" => notice_headers(&header_map(&params["headers"]), secrets),
            "Network.responseReceivedExtraInfo" => {
                let headers = header_map(&params["headers"]);
                notice_headers(&headers, secrets);
                if let Some(hop) = self.latest(id).filter(|hop| hop.verdict.is_none()) {
                    hop.verdict = Verdict::of(&headers);
                }
                self.raw
                    .entry(id.into())
                    .or_default()
                    .push((params["statusCode"].as_u64().unwrap_or(0) as u16, headers));
            }
            "Network.loadingFailed" => {
                let error = params["errorText"].as_str().unwrap_or_default();
                let is_cut = |hop: &Hop| hop.is_navigation && CUT_SHORT.iter().any(|name| error.contains(name));
                let Some(hop) =
                    self.latest(id).filter(|hop| hop.verdict.is_none() && (hop.status.is_none() || is_cut(hop)))
                else {
                    return;
                };
                // A refused tunnel reaches the page as a bare error, so the guard is asked for its reason.
                hop.verdict = match net.admit(&hop.method, &hop.url, &HeaderMap::new(), &[]) {
                    Err(refusal) => Some(Verdict::Refused(refusal)),
                    Ok(()) => no_answer(error).map(Verdict::Unanswered),
                };
            }
            _ => {}
        }
    }

    fn latest(&mut self, id: &str) -> Option<&mut Hop> {
        self.hops.iter_mut().rfind(|hop| hop.id == id)
    }

    fn answer(&mut self, id: &str, response: &Json) {
        if let Some(hop) = self.latest(id) {
            hop.headers = header_map(&response["headers"]);
            hop.verdict = Verdict::of(&hop.headers);
            hop.status = response["status"].as_u64().filter(|_| hop.verdict.is_none()).map(|status| status as u16);
        }
    }

    /// The status of the document that `loader` loaded, if that was since the last action began.
    pub fn status_of(&self, loader: &str) -> Option<Option<u16>> {
        self.hops.iter().rfind(|hop| hop.id == loader).map(|hop| hop.status)
    }

    pub fn to_value(&self) -> Value {
        let mut taken: HashMap<&str, usize> = HashMap::new();
        let describe = |hop: &Hop, raw: Option<&HeaderMap>| {
            let error = hop.verdict.as_ref().map(|verdict| {
                if let Verdict::Unanswered(failure) = verdict { failure.kind.name() } else { "blocked" }
            });
            map! {"method" => &hop.method, "url" => hop.url.as_str(), "status" => hop.status, "headers" => headers_value(raw.unwrap_or(&hop.headers)), "error" => error}
        };
        let mut all = Vec::new();
        for hop in &self.hops {
            let next = taken.entry(&hop.id).or_default();
            let raw =
                self.raw.get(&hop.id).and_then(|raw| raw.get(*next)).filter(|(status, _)| Some(*status) == hop.status);
            *next += usize::from(raw.is_some());
            all.push(describe(hop, raw.map(|(_, headers)| headers)));
        }
        all.into()
    }
}

/// Chromium's name for a failure, as one of ours. Nothing for a request that the page itself gave up.
pub fn no_answer(error: &str) -> Option<NoAnswer> {
    let has = |words: &[&str]| words.iter().any(|word| error.contains(word));
    let kind = match () {
        () if has(&["ERR_ABORTED", "ERR_HTTP_RESPONSE_CODE_FAILURE"]) => return None,
        () if has(&["INSUFFICIENT_RESOURCES", "OUT_OF_MEMORY", "NO_BUFFER_SPACE", "NO_SPACE", "ACCESS_DENIED"]) => {
            NoAnswerKind::Local
        }
        () if has(&["NAME_"]) => NoAnswerKind::Dns,
        () if has(&["REFUSED", "UNREACHABLE", "TUNNEL", "PROXY", "UNSAFE_PORT", "DISCONNECTED"]) => {
            NoAnswerKind::Refused
        }
        () if has(&["CERT", "SSL"]) => NoAnswerKind::Tls,
        () if has(&["TIMED_OUT"]) => NoAnswerKind::Timeout,
        () => NoAnswerKind::Reset,
    };
    Some(NoAnswer {
        kind,
        cause: error.to_owned(),
        maybe_sent: matches!(kind, NoAnswerKind::Reset | NoAnswerKind::Timeout),
    })
}
