//! The browser's cookies: as a step's result, and as the jar of `session: browser`.

use std::sync::Arc;

use jaunt_action::{Context, Session};
use jaunt_eval::{Value, map};
use jaunt_net::{BoxFuture, Jar, SetCookie};
use jaunt_redact::Secrets;
use serde_json::{Value as Json, json};
use url::Url;

use crate::window::Window;

async fn all(window: &Window) -> Result<Vec<Json>, String> {
    let mut found = window.devtools.send("", "Storage.getCookies", json!({"browserContextId": window.context})).await?;
    Ok(serde_json::from_value(found["cookies"].take()).unwrap_or_default())
}

fn text<'c>(cookie: &'c Json, key: &str) -> &'c str {
    cookie[key].as_str().unwrap_or_default()
}

fn notice(cookie: &Json, secrets: &Secrets) {
    secrets.notice_cookie(text(cookie, "name"), text(cookie, "value"), cookie["httpOnly"] == true);
}

pub async fn list(window: &Window, secrets: &Secrets) -> Result<Value, String> {
    let mut cookies = all(window).await?;
    cookies.sort_by_key(|cookie| ["name", "domain", "path"].map(|key| text(cookie, key).to_owned()));
    let describe = |cookie: &Json| {
        notice(cookie, secrets);
        map! {
            "name" => text(cookie, "name"),
            "value" => text(cookie, "value"),
            "domain" => text(cookie, "domain"),
            "path" => text(cookie, "path"),
            "secure" => cookie["secure"] == true,
            "http_only" => cookie["httpOnly"] == true,
            "same_site" => cookie["sameSite"].as_str(),
            "expires" => cookie["expires"].as_f64().filter(|seconds| *seconds > 0.0).map(|seconds| seconds as i64),
        }
    };
    Ok(cookies.iter().map(describe).collect())
}

/// Removes the cookies of these names, or with nothing all of them.
pub async fn clear(window: &Window, names: Option<&[String]>) -> Result<(), String> {
    for cookie in all(window)
        .await?
        .iter()
        .filter(|cookie| names.is_none_or(|names| names.iter().any(|name| name == text(cookie, "name"))))
    {
        window
            .send(
                "Network.deleteCookies",
                json!({"name": cookie["name"], "domain": cookie["domain"], "path": cookie["path"]}),
            )
            .await?;
    }
    Ok(())
}

/// The jar of `session: browser`. Using it opens the scenario's browser context.
pub fn jar(context: &Context) -> Arc<dyn Jar> {
    Arc::new(BrowserJar(context.session.clone()))
}

struct BrowserJar(Arc<Session>);

impl Jar for BrowserJar {
    fn cookies_for<'a>(&'a self, url: &'a Url) -> BoxFuture<'a, Result<Vec<Vec<u8>>, String>> {
        Box::pin(async {
            let found = Window::of(&self.0).await?.send("Network.getCookies", json!({"urls": [url.as_str()]})).await?;
            let pairs = found["cookies"]
                .as_array()
                .into_iter()
                .flatten()
                .inspect(|cookie| notice(cookie, &self.0.run.secrets))
                .map(|cookie| format!("{}={}", text(cookie, "name"), text(cookie, "value")).into_bytes());
            Ok(pairs.collect())
        })
    }

    fn store<'a>(&'a self, url: &'a Url, cookies: &'a [SetCookie]) -> BoxFuture<'a, Result<(), String>> {
        Box::pin(async move {
            let window = Window::of(&self.0).await?;
            // RFC 6265, section 5.1.4.
            let folder = url
                .path()
                .rsplit_once('/')
                .map(|(folder, _)| folder)
                .filter(|folder| !folder.is_empty())
                .unwrap_or("/");
            let host = url.host_str().unwrap_or_default();
            let is_ours = |cookie: &cookie::Cookie| {
                cookie
                    .domain()
                    .is_none_or(|domain| format!(".{host}").ends_with(&format!(".{}", domain.to_lowercase())))
            };
            for cookie in cookies.iter().filter_map(|set| set.accepted_from(url)).filter(is_ours) {
                let expires = cookie
                    .max_age()
                    .map(|age| cookie::time::OffsetDateTime::now_utc().saturating_add(age))
                    .or(cookie.expires_datetime());
                let mut params = json!({
                    "url": url.as_str(),
                    "name": cookie.name(),
                    "value": cookie.value(),
                    "domain": cookie.domain().map(|domain| format!(".{domain}")),
                    "path": cookie.path().unwrap_or(folder),
                    "secure": cookie.secure(),
                    "httpOnly": cookie.http_only(),
                    "sameSite": cookie.same_site().map(|rule| rule.to_string()),
                    "expires": expires.map(|time| time.unix_timestamp().max(1)),
                });
                params.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
                // A cookie that the browser would refuse from the server is refused here too.
                window.send("Network.setCookie", params).await.ok();
            }
            Ok(())
        })
    }
}
