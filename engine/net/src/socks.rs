//! Asks a SOCKS proxy for a connection.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::net::SocketAddr;
use std::task::{Context, Poll};

use http::Uri;
use hyper_util::client::legacy::connect::proxy::{SocksV4, SocksV5};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::io::{AsyncRead, AsyncWrite};
use tower_service::Service;
use url::Url;

use crate::failure::NoAnswer;

pub const SCHEMES: [&str; 4] = ["socks4", "socks4a", "socks5", "socks5h"];
pub const DEFAULT_PORT: u16 = 1080;

/// `stream` is a connection to `proxy`, and `target` a host with its port.
pub async fn tunnel<S>(stream: S, proxy: &Url, target: &str) -> Result<S, NoAnswer>
where
    S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
{
    // As in curl, only `socks4a` and `socks5h` leave the name to the proxy.
    let target = match proxy.scheme() {
        "socks4" | "socks5" => resolve(target).await?.to_string(),
        _ => target.to_owned(),
    };
    let target: Uri = format!("http://{target}").parse().map_err(|error| NoAnswer::dns(&error))?;
    let connected = Connected(Some(TokioIo::new(stream)));
    let tunnelled = if proxy.scheme().starts_with("socks4") {
        SocksV4::new(Uri::default(), connected).call(target).await
    } else {
        let mut socks = SocksV5::new(Uri::default(), connected);
        if !proxy.username().is_empty() {
            let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
            socks = socks.with_auth(decode(proxy.username()), decode(proxy.password().unwrap_or_default()));
        }
        socks.call(target).await
    };
    tunnelled.map(TokioIo::into_inner).map_err(|error| NoAnswer::of(&error, true))
}

/// IPv4 comes first, since SOCKS 4 has nothing else.
async fn resolve(target: &str) -> Result<SocketAddr, NoAnswer> {
    let addresses = tokio::net::lookup_host(target).await.map_err(|error| NoAnswer::dns(&error))?;
    addresses.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| NoAnswer::dns(&"it has no address"))
}

/// Hands hyper-util's handshake the connection that is already open.
struct Connected<S>(Option<S>);

impl<S> Service<Uri> for Connected<S> {
    type Response = S;
    type Error = Infallible;
    type Future = Ready<Result<S, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, _: Uri) -> Self::Future {
        ready(Ok(self.0.take().expect("a handshake connects once")))
    }
}
