//! Reads the page for a step's result, as often as its `expect` needs.

use jaunt_eval::{Map, Value};
use jaunt_net::{Verdict, shown};
use serde_json::Value as Json;

use crate::locator::Locator;
use crate::seen::Seen;
use crate::visit::{Stop, Visit, World};

/// What a step reads besides the page's own facts.
#[derive(Debug, Clone, Default)]
pub enum Reading {
    #[default]
    Page,
    Element {
        locator: Box<Locator>,
        absent: bool,
        all: bool,
        html: bool,
    },
    Cookies,
    /// What a script or a screenshot gave. Reading again would not change it.
    Fixed(&'static str, Value),
}

const OF_AN_ELEMENT: [&str; 6] = ["text", "value", "attributes", "checked", "enabled", "html"];

impl Visit<'_> {
    pub async fn read(&self, label: &str, reading: &Reading) -> Result<Seen, Stop> {
        let mut seen = Seen { label: label.to_owned(), reading: reading.clone(), ..Seen::default() };
        let page = match reading {
            Reading::Element { locator, absent, all, html } => {
                let (page, fields, awaiting) =
                    self.retry(&locator.to_string(), || self.see(locator, *absent, *all, *html)).await?;
                seen.fields = fields;
                seen.awaiting = awaiting;
                page
            }
            _ => self.retry("the page", || async { self.call(&self.world(None).await?, "page", &[]).await }).await?,
        };
        match reading {
            Reading::Cookies => {
                let cookies = crate::cookies::list(&self.window, self.scope.secrets()).await?;
                seen.fields.extend(["cookies", "json"].map(|name| (name, cookies.clone())));
            }
            Reading::Fixed(name, value) => seen.fields.extend([*name, "json"].map(|name| (name, value.clone()))),
            _ => {}
        }
        seen.fields.set("title", page["title"].as_str());
        self.add_events(&mut seen, page["url"].as_str());
        Ok(seen)
    }

    /// What is known without asking the page, which may not be answering.
    pub fn add_events(&self, seen: &mut Seen, url: Option<&str>) {
        let state = self.window.state();
        if let Some(tab) = state.tabs.last() {
            seen.fields.set("url", url.filter(|url| !url.starts_with("chrome-error:")).unwrap_or(&tab.url));
            seen.fields.extend(tab.status.map(|status| ("status", status)));
            seen.fields.set("loaded", tab.stage == crate::tab::Stage::Loaded);
        }
        seen.fields.set("requests", state.traffic.to_value());
        seen.lacks_requests = state.traffic.is_incomplete;
        seen.fields.set("dialogs", state.dialogs.clone());
        seen.fields.set(
            "downloads",
            state.downloads.iter().filter(|(.., is_done)| *is_done).map(|(_, download, _)| download).collect::<Value>(),
        );
        let blocked = state
            .traffic
            .hops
            .iter()
            .filter(|hop| matches!(hop.verdict, Some(Verdict::Refused(_))) && !hop.is_navigation);
        seen.blocked = blocked.map(|hop| format!("{} {}", hop.method, shown(&hop.url))).collect();
        let navigations = || state.traffic.hops.iter().filter(|hop| hop.is_navigation);
        let refused = navigations().find(|hop| matches!(hop.verdict, Some(Verdict::Refused(_))));
        seen.navigation =
            refused.or(navigations().next_back()).and_then(|hop| Some((shown(&hop.url), hop.verdict.clone()?)));
    }

    /// Everything is absent from a place that is not there, so a slip in `within` could never fail.
    async fn lack_of_a_place(&self, locator: &Locator, world: &World, page: &Json) -> Result<Option<String>, Stop> {
        if locator.frame.is_none() && page["url"] == "about:blank" {
            return Ok(Some("no page has been opened".into()));
        }
        if page["url"].as_str().is_some_and(|url| url.starts_with("chrome-error:")) {
            return Ok(Some("the page did not load".into()));
        }
        if page["isLoading"] == true {
            return Ok(Some("the page is empty or still loading".into()));
        }
        let Some(within) = locator.within.as_ref().filter(|_| page["lacksContainer"] == true) else { return Ok(None) };
        let found = self.call(world, "see", &[self.for_page(within, world).await?, false.into(), false.into()]).await?;
        Ok(Some(format!("for its `within`, {}", self.shortfall(within, world, &found).await)))
    }

    /// `Error` is hardly absent beside "Error: card declined", so the author must say which is meant.
    fn longer_text(&self, found: &Json) -> Option<String> {
        let longer = &found["longer"];
        let property = longer["property"].as_str()?;
        let written = &longer["written"];
        Some(format!(
            "it is part of \"{}\"; write `{property}: {{equals: {written}}}` to mean only that whole text, \
             or `{property}: {{contains: {written}}}` to mean any text that holds it",
            self.brief(longer["text"].as_str()?, 160)
        ))
    }

    /// The page's facts, the element's fields, and what is still awaited of it.
    async fn see(
        &self,
        locator: &Locator,
        absent: bool,
        all: bool,
        html: bool,
    ) -> Result<(Json, Map, Option<String>), Stop> {
        let worlds = self.worlds(locator).await?;
        let world = &worlds[worlds.len() - 1];
        let function = if absent { "seeAbsence" } else { "see" };
        let found =
            self.call(world, function, &[self.for_page(locator, world).await?, all.into(), html.into()]).await?;
        if found["hasChanged"] == true {
            return Err(Stop::Unready("a text that matches keeps changing".into()));
        }
        let count = found["count"].as_u64().unwrap_or(0);
        let items = Value::from_serialize(&found["items"]);
        let items = items.as_list().unwrap_or_default();
        let mut fields = Map::from_iter([("count", count)]);
        for item in items.iter().filter(|item| {
            item.get("attributes").and_then(|it| it.get("type")).and_then(Value::as_str) == Some("password")
        }) {
            item.get("value").inspect(|value| value.notice_secrets("password", self.scope.secrets()));
        }
        for name in OF_AN_ELEMENT {
            let value = if all {
                Some(items.iter().map(|item| item.get(name)).collect())
            } else {
                items.first().and_then(|item| item.get(name)).cloned()
            };
            fields.extend(value.filter(|value| !value.is_null()).map(|value| (name, value)));
        }
        let awaiting = match (absent, count) {
            (true, 0) => {
                let lack = self.lack_of_a_place(locator, world, &found).await?;
                lack.or_else(|| self.longer_text(&found)).map(|why| format!("{locator} to be absent: {why}"))
            }
            (false, 1) => None,
            (false, 2..) if all => None,
            (true, _) => Some(format!("{locator} to go: {count} still match(es)")),
            (false, _) => Some(format!("{locator}: {}", self.shortfall(locator, world, &found).await)),
        };
        let page = if worlds.len() > 1 { self.call(&worlds[0], "page", &[]).await? } else { found };
        Ok((page, fields, awaiting))
    }
}
