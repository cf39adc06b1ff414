//! Stand-ins that speak something other than HTTP. A plugin speaks the protocol and asks the mock's ordinary
//! routes what to say, so that state, faults and the call log work as for any mock.

use http::Response;
use jaunt_eval::{About, Value};
use jaunt_net::{Body, BoxFuture, Dropped, Stream};
use url::Url;

pub trait Protocol: Send + Sync {
    /// Its name is what a mock's `speaks` says; its doc says which routes it asks.
    fn about(&self) -> About;

    /// Serves one connection, inside TLS if the client used it.
    fn serve(&self, stream: Box<dyn Stream>, routes: Routes) -> BoxFuture<'static, ()>;
}

impl std::fmt::Debug for dyn Protocol {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.about().name)
    }
}

type AnswerGet = dyn Fn(Url) -> BoxFuture<'static, Result<Response<Body>, Dropped>> + Send + Sync;

/// The routes of the mock that a connection reached.
pub struct Routes {
    pub(crate) origin: Url,
    pub(crate) answer_get: Box<AnswerGet>,
}

impl Routes {
    /// The status and JSON of `GET path`, with the connection's host as `request.host`. Nothing when a fault
    /// drops it; it never returns when one stalls it.
    pub async fn get(&self, path: &str) -> Option<(u16, Value)> {
        let answer = (self.answer_get)(self.origin.join(path).ok()?).await.ok()?;
        let status = answer.status().as_u16();
        let bytes = answer.into_body().read(usize::MAX).await.ok()?;
        Some((status, Value::from_json_bytes(&bytes).unwrap_or_default()))
    }
}
