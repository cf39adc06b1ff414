//! Reaching the operator's own services, such as a webhook or a WebDriver. They are no part of the system under test,
//! so no guard or mock stands before them.

use url::Url;

use crate::{NoAnswer, TlsOptions, proxy, tls};

/// It takes the proxy that the environment names for `url`, follows no redirect and repeats nothing.
pub fn operator_client(url: &Url) -> Result<reqwest::Client, String> {
    let mut builder = reqwest::Client::builder()
        .no_proxy()
        .redirect(reqwest::redirect::Policy::none())
        .retry(reqwest::retry::never())
        .tls_backend_preconfigured(tls::config(&TlsOptions::default(), false, &["h2", "http/1.1"])?);
    if let Some(proxy) = proxy::for_url(url)? {
        builder = builder.proxy(reqwest::Proxy::all(proxy).map_err(|error| error.without_url().to_string())?);
    }
    builder.build().map_err(|error| error.to_string())
}

impl NoAnswer {
    pub fn of_operator(error: reqwest::Error) -> Self {
        let dns = error.is_dns();
        let connecting = error.is_connect();
        let failure = Self::of(&error.without_url(), connecting);
        if dns { Self::dns(&failure.cause) } else { failure }
    }
}
