//! Cookie jars, and the rules for which cookies an answer may set.

use std::sync::Mutex;

use cookie::Cookie;
use cookie_store::CookieStore;
use http::HeaderValue;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use url::Url;

use crate::header_text::header_text;
use crate::lock::locked;
use crate::proxy::is_loopback;
use crate::{BoxFuture, cookie_date};

pub trait Jar: Send + Sync {
    /// Each `name=value` to send to `url`.
    fn cookies_for<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Result<Vec<Vec<u8>>, String>>;

    /// Takes the cookies that an answer from `url` set.
    fn store<'a>(&'a self, url: &'a Url, cookies: &'a [SetCookie]) -> BoxFuture<'a, Result<(), String>>;
}

/// A `Set-Cookie` header.
pub struct SetCookie {
    pub cookie: Cookie<'static>,
    is_latin1: bool,
}

impl SetCookie {
    pub fn parse(header: &HeaderValue) -> Option<Self> {
        let text = header_text(header);
        let mut cookie = Cookie::parse(text.to_string()).ok()?;
        let attributes = text.split(';').skip(1).filter_map(|attribute| attribute.split_once('='));
        let dates = attributes.filter(|(name, _)| name.trim().eq_ignore_ascii_case("expires"));
        match dates.filter_map(|(_, date)| cookie_date::parse(date)).last() {
            Some(expiry) => cookie.set_expires(expiry),
            None => cookie.unset_expires(),
        }
        Some(Self { cookie, is_latin1: text.as_bytes() != header.as_bytes() })
    }

    /// The cookie as a browser would keep it from `url`, by the rules for prefixes and public suffixes.
    pub fn accepted_from(&self, url: &Url) -> Option<Cookie<'static>> {
        let mut cookie = self.cookie.clone();
        let name = cookie.name().to_ascii_lowercase();
        let is_secure = cookie.secure() == Some(true) && (url.scheme() == "https" || is_loopback(url));
        let is_for_the_host_alone = cookie.domain().is_none() && cookie.path() == Some("/");
        if name.starts_with("__secure-") && !is_secure {
            return None;
        }
        if name.starts_with("__host-") && !(is_secure && is_for_the_host_alone) {
            return None;
        }
        let domain = cookie.domain().map(str::to_ascii_lowercase);
        if let Some(suffix) = domain.filter(|domain| psl::suffix_str(domain) == Some(domain)) {
            // A host such as `localhost` is a suffix itself, and may still set a cookie for itself.
            if url.host_str() != Some(&suffix) {
                return None;
            }
            cookie.unset_domain();
        }
        Some(cookie)
    }

    /// The store holds only text, and a cookie must go back in the bytes that it came in.
    fn escaped(&self, text: &str) -> String {
        const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');
        let bytes: Vec<u8> = if self.is_latin1 { text.chars().map(|c| c as u8).collect() } else { text.into() };
        percent_encode(&bytes, ESCAPED).to_string()
    }
}

#[derive(Default)]
pub struct MemoryJar(Mutex<CookieStore>);

impl Jar for MemoryJar {
    fn cookies_for<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Result<Vec<Vec<u8>>, String>> {
        let store = locked(&self.0);
        let mut cookies = store.matches(url);
        // RFC 6265, section 5.4: longer paths first.
        cookies.sort_by(|a, b| b.path.len().cmp(&a.path.len()).then_with(|| a.name().cmp(b.name())));
        let pair = |cookie: &Cookie| percent_decode_str(&format!("{}={}", cookie.name(), cookie.value())).collect();
        Box::pin(std::future::ready(Ok(cookies.into_iter().map(|cookie| pair(cookie)).collect())))
    }

    fn store<'a>(&'a self, url: &'a Url, cookies: &'a [SetCookie]) -> BoxFuture<'a, Result<(), String>> {
        let to_store = |set: &SetCookie| {
            let mut cookie = set.accepted_from(url)?;
            cookie.set_name(set.escaped(cookie.name()));
            cookie.set_value(set.escaped(cookie.value()));
            Some(cookie)
        };
        locked(&self.0).store_response_cookies(cookies.iter().filter_map(to_store), url);
        Box::pin(std::future::ready(Ok(())))
    }
}
