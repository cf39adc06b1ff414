//! A scenario's cookie jars, by the name that `session` gives.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use http::HeaderMap;
use http::header::{COOKIE, HeaderValue};
use jaunt_action::{Context, locked};
use jaunt_net::{Jar, MemoryJar};
use url::Url;

#[derive(Default)]
struct Jars(Mutex<HashMap<String, Arc<dyn Jar>>>);

/// Gives the jar of `session: browser`.
pub type BrowserJar = fn(&Context) -> Arc<dyn Jar>;

pub fn jar(name: Option<&str>, browser: BrowserJar, context: &Context) -> Arc<dyn Jar> {
    if name == Some("browser") {
        return browser(context);
    }
    let jars = context.session.resources.get_or_insert(Arc::<Jars>::default);
    locked(&jars.0).entry(name.unwrap_or_default().to_owned()).or_insert_with(|| Arc::new(MemoryJar::default())).clone()
}

/// Puts the step's own cookies and the jar's into one header. The step's win by name.
pub async fn add_cookies(headers: &mut HeaderMap, jar: &dyn Jar, url: &Url) -> Result<(), String> {
    let stored = jar.cookies_for(url).await?;
    let written = headers.get_all(COOKIE).iter().map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned());
    let mut all: Vec<String> = written.collect();
    let own: Vec<_> = all
        .iter()
        .flat_map(|header| header.split(';'))
        .filter_map(|pair| Some(pair.split_once('=')?.0.trim().to_owned()))
        .collect();
    all.extend(stored.iter().filter(|(name, _)| !own.contains(name)).map(|(name, value)| format!("{name}={value}")));
    if !all.is_empty() {
        headers.insert(
            COOKIE,
            HeaderValue::from_bytes(all.join("; ").as_bytes()).map_err(|_| "a cookie holds a control character")?,
        );
    }
    Ok(())
}
