//! Finds a locator's element in the page, and says what is there instead when it does not.

use std::time::Duration;

use futures_util::FutureExt;
use jaunt_action::{BoxFuture, locked};
use jaunt_eval::Value;
use serde_json::{Value as Json, json};
use tokio::time::Instant;

use crate::locator::{Locator, Wanted};
use crate::visit::{Stop, Visit, World};

/// While a page redraws, the old and the new element may both be there for a moment.
const AMBIGUITY_GRACE: Duration = Duration::from_secs(1);

/// An element that is ready, which our script in `world` holds as its target.
pub struct Ready {
    pub world: World,
    /// What `ready` said of it, with its point in the tab's own window.
    pub facts: Json,
}

impl Visit<'_> {
    /// The worlds from the main frame down to the one that the locator's element is in.
    pub fn worlds<'v>(&'v self, locator: &'v Locator) -> BoxFuture<'v, Result<Vec<World>, Stop>> {
        async move {
            let Some(frame) = &locator.frame else { return Ok(vec![self.world(None).await?]) };
            let mut worlds = self.worlds(frame).await?;
            let outer = &worlds[worlds.len() - 1];
            let found = self.call(outer, "ready", &[self.for_page(frame, outer).await?, "frame".into()]).await?;
            if found["count"] != 1 {
                return Err(Stop::Unready(format!("for its frame, {}", self.shortfall(frame, outer, &found).await)));
            }
            let node = self
                .window
                .devtools
                .send(&outer.session, "DOM.describeNode", json!({"objectId": self.chosen(outer).await?}))
                .await?;
            let id =
                node["node"]["frameId"].as_str().ok_or_else(|| Stop::Refused(format!("{frame} is not an iframe")))?;
            worlds.push(self.world(Some(id)).await?);
            Ok(worlds)
        }
        .boxed()
    }

    /// The locator as our script takes it. Matchers are judged here, on the texts that the page has.
    pub fn for_page<'v>(&'v self, locator: &'v Locator, world: &'v World) -> BoxFuture<'v, Result<Json, Stop>> {
        async move {
            let mut plain = json!({"role": locator.role, "css": locator.css, "xpath": locator.xpath, "nth": locator.nth, "hidden": locator.hidden, "ofControl": locator.of_control});
            plain.as_object_mut().into_iter().for_each(|keys| keys.retain(|_, value| !value.is_null()));
            if let Some(within) = &locator.within {
                plain["within"] = self.for_page(within, world).await?;
            }
            for wanted in &locator.texts {
                plain[wanted.property] = if wanted.matcher.is_some() { json!([]) } else { json!([wanted.written]) };
            }
            let mut by_matcher = Vec::new();
            for wanted in &locator.texts {
                let Some(matcher) = &wanted.matcher else { continue };
                let texts = self.texts(wanted, plain.clone(), None, world).await?.into_iter();
                let admitted = texts.filter_map(|text| matcher.admits(&Value::from(&text), self.scope).map(|fits| fits.then_some(text)).transpose());
                plain[wanted.property] = admitted.collect::<Result<Json, _>>()?;
                by_matcher.push(wanted.property);
            }
            plain["byMatcher"] = by_matcher.into();
            Ok(plain)
        }
        .boxed()
    }

    /// The texts of the elements that fit all of `among`, a locator for the page, but its own texts.
    async fn texts(
        &self,
        wanted: &Wanted,
        among: Json,
        longest: Option<usize>,
        world: &World,
    ) -> Result<Vec<String>, Stop> {
        let texts = self.call(world, "textsFor", &[wanted.property.into(), among, json!(longest)]).await?;
        serde_json::from_value(texts).map_err(|_| Stop::Unready("the page's texts could not be read".into()))
    }

    /// Waits until exactly one element matches and is ready for `purpose`.
    pub async fn ready(&self, locator: &Locator, purpose: &str) -> Result<Ready, Stop> {
        let ambiguous_since = std::sync::Mutex::new(None);
        let attempt = || async {
            let mut worlds = self.worlds(locator).await?;
            let world = worlds.pop().ok_or_else(|| Stop::Unready("the page is loading".into()))?;
            let mut facts =
                self.call(&world, "ready", &[self.for_page(locator, &world).await?, purpose.into()]).await?;
            let count = facts["count"].as_u64().unwrap_or(0);
            let since = locked(&ambiguous_since).take().unwrap_or_else(Instant::now);
            if count != 1 {
                let why = self.shortfall(locator, &world, &facts).await;
                *locked(&ambiguous_since) = (count > 1).then_some(since);
                return Err(if count > 1 && since.elapsed() > AMBIGUITY_GRACE {
                    Stop::Failed(format!("{locator}: {why}"))
                } else {
                    Stop::Unready(why)
                });
            }
            for outer in worlds.iter().rev().filter(|_| purpose != "upload") {
                if facts.get("unready").is_none() {
                    let moved = self.call(outer, "through", &[json!({"x": facts["x"], "y": facts["y"]})]).await?;
                    moved.as_object().into_iter().flatten().for_each(|(key, value)| facts[key] = value.clone());
                }
            }
            match facts["unready"].as_str() {
                Some(why) => Err(Stop::Unready(
                    why.split(": it ").map(|part| self.brief(part, 160)).collect::<Vec<_>>().join(": it "),
                )),
                None => Ok(Ready { world, facts }),
            }
        };
        self.retry(&locator.to_string(), attempt).await
    }

    /// Why a count of none, or of several, is not what the locator needs.
    pub async fn shortfall(&self, locator: &Locator, world: &World, found: &Json) -> String {
        let count = found["count"].as_u64().unwrap_or(0);
        let unseen = found["unseen"].as_u64().unwrap_or(0);
        if count > 0 {
            let shown = found["shown"].as_array().into_iter().flatten().filter_map(Json::as_str).enumerate();
            let lines: String = shown.map(|(at, element)| format!("\n  [{at}] {}", self.brief(element, 160))).collect();
            return format!("{count} elements match; narrow it with `within` or `nth`{lines}");
        }
        if unseen > 0 {
            return format!("nothing visible matches; {unseen} hidden element(s) do");
        }
        let Some(wanted) = locator.texts.first() else { return "nothing matches".into() };
        let mut literal = String::new();
        wanted.written.each_text("", &mut |_, text| literal.push_str(&text.to_lowercase()));
        let likeness = |text: &String| {
            let text = text.to_lowercase();
            (1e3 * (strsim::sorensen_dice(&text, &literal) + f64::from(u8::from(text.contains(&literal))) / 2.0)) as i64
        };
        let among = json!({"role": locator.role, "ofControl": locator.of_control});
        let mut texts = self.texts(wanted, among, Some(300), world).await.unwrap_or_default();
        texts.retain(|text| !text.is_empty());
        texts.sort_by_cached_key(|text| -likeness(text));
        let nearest: Vec<_> = texts.iter().take(3).map(|text| format!("\"{}\"", self.brief(text, 80))).collect();
        match (&locator.role, nearest.is_empty()) {
            (_, true) if locator.of_control => "its list has no options, or has not opened".into(),
            (Some(role), true) => format!("the page has no {role} with a {}", wanted.property),
            (None, true) => "nothing matches".into(),
            _ => format!("nothing matches; the nearest: {}", nearest.join(", ")),
        }
    }

    pub fn brief(&self, text: &str, longest: usize) -> String {
        self.scope.secrets().redact_within(text, longest).to_string()
    }
}
