//! How a mock that `jaunt serve` runs makes itself known to another jaunt, which must not hide its `drop` by sending
//! the request again. Other clients see no mark, and a scenario does not either.

use std::sync::Arc;

use http::header::USER_AGENT;
use http::{HeaderMap, HeaderName, HeaderValue};

use crate::server::Handler;

const MARK: HeaderName = HeaderName::from_static("jaunt-mock");

pub fn marking_as_mock(handler: Handler) -> Handler {
    Arc::new(move |request| {
        let is_from_jaunt =
            request.headers().get(USER_AGENT).is_some_and(|agent| agent.as_bytes().starts_with(b"jaunt/"));
        let answering = handler(request);
        if !is_from_jaunt {
            return answering;
        }
        Box::pin(async {
            let mut answer = answering.await?;
            answer.headers_mut().insert(MARK, HeaderValue::from_static("1"));
            Ok(answer)
        })
    })
}

/// Removes the mark, and says whether it was there.
pub(crate) fn take(headers: &mut HeaderMap) -> bool {
    headers.remove(MARK).is_some()
}
