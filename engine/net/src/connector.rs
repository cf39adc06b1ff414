//! Checks each request with the guard, and connects it: to a stand-in, through a proxy, or directly.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use http::{HeaderMap, Method, Request};
use url::Url;

use crate::client::Client;
use crate::guard::{Guard, Refusal};
use crate::route::{Route, Way};
use crate::{ClientOptions, HostPattern, NoAnswer, Outgoing, Stream, TlsOptions, open_files, proxy};

/// Past this many origins the earliest loses its idle connections, so that a loop over hosts runs out of no sockets.
const MOST_CLIENTS: usize = 64;

struct Mocks {
    hosts: Vec<HostPattern>,
    /// The mocks' own listeners.
    addresses: Vec<SocketAddr>,
    guard_proxy: SocketAddr,
}

/// The network as one environment may use it.
pub struct Net {
    guard: Arc<Guard>,
    mocks: Option<Mocks>,
    clients: Mutex<Vec<Arc<Client>>>,
}

impl Net {
    pub fn new(guard: Arc<Guard>) -> Self {
        Self { guard, mocks: None, clients: Mutex::default() }
    }

    /// `hosts` are reached through the proxy at `door`, `addresses` directly, and nothing else unless it is allowed.
    pub fn beside_mocks(
        guard: Arc<Guard>,
        hosts: Vec<HostPattern>,
        addresses: Vec<SocketAddr>,
        guard_proxy: SocketAddr,
    ) -> Self {
        Self { mocks: Some(Mocks { hosts, addresses, guard_proxy }), ..Self::new(guard) }
    }

    pub fn guard(&self) -> &Guard {
        &self.guard
    }

    /// The proxy through which other programs reach the mocks.
    pub fn guard_proxy(&self) -> Option<SocketAddr> {
        self.mocks.as_ref().map(|mocks| mocks.guard_proxy)
    }

    pub(crate) fn is_mocked_host(&self, url: &Url) -> bool {
        self.mocks.iter().flat_map(|mocks| &mocks.hosts).any(|host| host.matches(url))
    }

    fn is_mock_address(&self, url: &Url) -> bool {
        let is_it = |address: &SocketAddr| {
            url.port() == Some(address.port()) && url.host_str() == Some(&address.ip().to_string())
        };
        self.mocks.iter().flat_map(|mocks| &mocks.addresses).any(is_it)
    }

    fn mocked(&self, url: &Url) -> Option<bool> {
        self.mocks.as_ref().map(|_| self.is_mocked_host(url) || self.is_mock_address(url))
    }

    /// Every request of every protocol, and every redirect hop, passes here before it is sent.
    pub fn admit(&self, method: &str, url: &Url, headers: &HeaderMap, body: &[u8]) -> Result<(), Refusal> {
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Refusal(format!("refused a `{}:` URL: only http and https are sent", url.scheme())));
        }
        if self.mocks.is_none() && self.guard.is_open() {
            return Ok(());
        }
        let overrides = ["x-http-method-override", "x-http-method", "x-method-override"].into_iter();
        let overrides = overrides.filter_map(|name| headers.get(name)?.to_str().ok());
        overrides.chain([method]).try_for_each(|method| self.guard.check(method, url, self.mocked(url)))?;
        let headers: Vec<_> = headers.iter().flat_map(|(name, value)| [name.as_ref(), value.as_bytes()]).collect();
        self.guard.check_secrets(method, url, headers.iter().copied().chain([body]))
    }

    pub(crate) fn admit_origin(&self, url: &Url) -> Result<(), Refusal> {
        self.guard.check_origin(url, self.mocked(url))
    }

    fn way(&self, url: &Url) -> Result<Way, String> {
        match &self.mocks {
            Some(mocks) if self.is_mocked_host(url) && !self.is_mock_address(url) => {
                Url::parse(&format!("http://{}", mocks.guard_proxy))
                    .map(Way::StandIn)
                    .map_err(|error| error.to_string())
            }
            Some(_) if self.is_mock_address(url) => Ok(Way::Mock),
            Some(_) => Ok(Way::Direct),
            None => Ok(proxy::for_url(url)?.map_or(Way::Direct, Way::Proxy)),
        }
    }

    /// Readies a request, if the guard admits it.
    pub fn request(
        &self,
        method: Method,
        url: &Url,
        headers: HeaderMap,
        body: Bytes,
        options: &ClientOptions,
    ) -> Result<Outgoing, Refusal> {
        self.admit(method.as_str(), url, &headers, &body)?;
        let mut request = Request::new(body);
        *request.method_mut() = method;
        *request.headers_mut() = headers;
        self.client(url, options).and_then(|client| Outgoing::new(client, url, request)).map_err(Refusal)
    }

    fn client(&self, url: &Url, options: &ClientOptions) -> Result<Arc<Client>, String> {
        let mut clients = self.clients.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(client) = clients.iter().rfind(|client| client.serves(url, options)) {
            return Ok(client.clone());
        }
        if clients.len() == MOST_CLIENTS {
            clients.remove(0);
        }
        let client = Arc::new(Client::new(url, self.way(url)?, options)?);
        open_files::watch(Arc::<Client>::downgrade(&client));
        Ok(clients.push_mut(client).clone())
    }

    /// A plain connection to the URL's host and port, inside TLS if its scheme is `https`. It is guarded, proxied and
    /// mocked like a request. The outer error is a refusal; the inner one is the lack of a connection.
    pub async fn connect(&self, url: &Url, options: &TlsOptions) -> Result<Result<Box<dyn Stream>, NoAnswer>, Refusal> {
        self.admit("CONNECT", url, &HeaderMap::new(), &[])?;
        let route = self.way(url).and_then(|way| Route::new(url, way, options, &[])).map_err(Refusal)?;
        Ok(route.open().await.map(|(stream, _)| stream).map_err(|failure| self.explain(url, failure)))
    }

    /// Names the proxy in a failure that may be its doing.
    pub fn explain(&self, url: &Url, mut failure: NoAnswer) -> NoAnswer {
        if let Ok(Way::Proxy(proxy)) = self.way(url) {
            failure.cause = format!("{}, through the proxy {}", failure.cause, proxy.origin().ascii_serialization());
        }
        failure
    }
}
