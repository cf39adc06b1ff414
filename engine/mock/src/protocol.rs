//! Stand-ins that speak something other than HTTP. A plugin speaks the protocol and asks the mock's ordinary
//! routes what to say, so that state, faults and the call log work as for any mock.

use std::sync::Arc;

use http::{HeaderMap, Method};
use http_body_util::BodyExt;
use jaunt_eval::{About, Value};
use jaunt_message::Payload;
use jaunt_net::{BoxFuture, Stream};
use url::Url;

use crate::instance::Instance;
use crate::request::Request;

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

/// The routes of the mock that a connection reached.
pub struct Routes {
    pub(crate) instance: Arc<Instance>,
    pub(crate) mock: usize,
    pub(crate) origin: Url,
}

impl Routes {
    /// The status and JSON of `GET path`, with the connection's host as `request.host`. Nothing when a fault
    /// drops it; it never returns when one stalls it.
    pub async fn get(&self, path: &str) -> Option<(u16, Value)> {
        let request = Request::new(Method::GET, self.origin.join(path).ok()?, Payload::new("", HeaderMap::new()), None);
        let (head, body) = self.instance.clone().answer(request, vec![self.mock], true).await.ok()?.into_parts();
        let json = Value::from_json_bytes(&body.collect().await.ok()?.to_bytes()).unwrap_or_default();
        Some((head.status.as_u16(), json))
    }
}
