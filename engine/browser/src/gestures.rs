//! What a person does to a page. Each gesture waits for its element, and then acts once.

use std::path::PathBuf;
use std::sync::Mutex;

use futures_util::future::join_all;
use jaunt_action::locked;
use jaunt_eval::Value;
use jaunt_spec::Source;
use serde_json::{Value as Json, json};
use url::Url;

use crate::elements::Ready;
use crate::keys;
use crate::locator::{Locator, Wanted, collapse};
use crate::visit::{Stop, Visit, World, thrown};

/// Inputs that take a value but not typing.
const PICKERS: [&str; 7] = ["color", "date", "datetime-local", "month", "range", "time", "week"];

impl Visit<'_> {
    pub async fn open(&self, url: &Url) -> Result<(), Stop> {
        self.window.net.admit("GET", url, &http::HeaderMap::new(), &[]).map_err(|refusal| Stop::Refused(refusal.0))?;
        self.awaits(format!("an answer from {}", jaunt_net::shown(url)));
        let navigated = self.window.send("Page.navigate", json!({"url": url.as_str()})).await.map_err(Stop::Failed)?;
        // The reply may overtake the events that say a new document is on its way.
        if let Some(loader) = navigated["loaderId"].as_str().filter(|_| navigated["errorText"] != "net::ERR_ABORTED") {
            let is_over = |tab: &crate::tab::Tab| tab.loader == loader || tab.has_crashed;
            let seen = self.window.until(|state| state.tabs.iter().any(is_over).then_some(()));
            tokio::time::timeout(std::time::Duration::from_secs(1), seen).await.ok();
        }
        Ok(())
    }

    /// Input events fail when they make the tab go away, which is no failure of theirs.
    async fn input(&self, world: &World, method: &str, events: impl IntoIterator<Item = Json>) {
        self.awaits("the page to take the input".into());
        join_all(events.into_iter().map(|event| self.window.devtools.send(&world.session, method, event))).await;
    }

    async fn mouse(&self, ready: &Ready, kinds: &[&str]) {
        let event = |kind: &&str| {
            let (button, count) = if *kind == "mouseMoved" { ("none", 0) } else { ("left", 1) };
            json!({"type": kind, "x": ready.facts["x"], "y": ready.facts["y"], "button": button, "clickCount": count})
        };
        self.input(&ready.world, "Input.dispatchMouseEvent", kinds.iter().map(event)).await;
    }

    /// What `settle` says, or null when the action has replaced the document.
    async fn settle(&self, world: &World) -> Json {
        self.call(world, "settle", &[]).await.unwrap_or_default()
    }

    pub async fn hover(&self, locator: &Locator) -> Result<(), Stop> {
        self.mouse(&self.ready(locator, "hover").await?, &["mouseMoved"]).await;
        Ok(())
    }

    /// With `ticked`, clicks only if the box is not so already, and makes sure that it then is.
    pub async fn click(&self, locator: &Locator, ticked: Option<bool>) -> Result<(), Stop> {
        loop {
            let ready = self.ready(locator, "click").await?;
            let described = || self.brief(ready.facts["described"].as_str().unwrap_or_default(), 160);
            match (ticked, ready.facts["checked"].as_bool()) {
                (Some(_), None) => {
                    return Err(Stop::Failed(format!("{} is not a checkbox, a radio button or a switch", described())));
                }
                (Some(wanted), Some(is)) if wanted == is => return Ok(()),
                _ => self.mouse(&ready, &["mouseMoved", "mousePressed", "mouseReleased"]).await,
            }
            // A click that landed on something else was swallowed, so nothing has been done yet.
            let mut settled = self.settle(&ready.world).await;
            if settled["missed"] == true {
                self.awaits(format!("{locator}: something else took its place as it was clicked"));
                continue;
            }
            while ticked.is_some_and(|wanted| settled["checked"] == !wanted) {
                self.awaits(format!("{} to change after it was clicked", described()));
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
                settled = self.settle(&ready.world).await;
            }
            return Ok(());
        }
    }

    fn admit(&self, what: &str, origin: &Json, content: &[u8]) -> Result<(), Stop> {
        let admitted = self.window.admit(what, origin.as_str().unwrap_or_default(), content);
        admitted.map_err(|refusal| Stop::Refused(refusal.0))
    }

    pub async fn fill(&self, locator: &Locator, value: &str) -> Result<(), Stop> {
        let secrets = self.scope.secrets();
        locator.texts.iter().for_each(|wanted| secrets.notice(wanted.written.as_str().unwrap_or_default(), value));
        loop {
            let Ready { world, facts } = self.ready(locator, "edit").await?;
            let kind = facts["kind"].as_str().unwrap_or_default();
            let described = || self.brief(facts["described"].as_str().unwrap_or_default(), 160);
            secrets.notice(kind, value);
            self.admit("typing into", &facts["origin"], value.as_bytes())?;
            // A number field would silently drop what is not a number.
            let is_unfit = kind == "input number" && !value.is_empty() && value.trim().parse::<f64>().is_err();
            if is_unfit || PICKERS.contains(&kind.trim_start_matches("input ")) {
                let is_taken = !is_unfit && self.call(&world, "assign", &[value.into()]).await? == true;
                return if is_taken {
                    Ok(())
                } else {
                    Err(Stop::Failed(format!("{} does not take that value", described())))
                };
            }
            // The browser types where the focus is, which a page can move to another origin's frame meanwhile.
            let is_restricted = self.admit("typing into", &Json::Null, value.as_bytes()).is_err();
            match self.call(&world, "select", &[json!(is_restricted.then_some(value))]).await.as_ref().map(Json::as_str)
            {
                Ok(Some("unfit")) => {
                    return Err(Stop::Failed(format!("{} is not a field that can be filled", described())));
                }
                Ok(Some("done")) if is_restricted => {}
                Ok(Some("done")) if value.is_empty() => {
                    self.input(&world, "Input.dispatchKeyEvent", keys::events("Delete").map_err(Stop::Refused)?).await
                }
                Ok(Some("done")) => self.input(&world, "Input.insertText", [json!({"text": value})]).await,
                _ => continue,
            }
            self.settle(&world).await;
            return Ok(());
        }
    }

    /// Picks from a `<select>`. Anything else is clicked open, and then its own option of that name is.
    pub async fn select(&self, locator: &Locator, values: &[String]) -> Result<(), Stop> {
        let first = self.ready(locator, "focus").await?;
        if first.facts["kind"] != "select" {
            let is_open = self.call(&first.world, "beginChoice", &[]).await? == true;
            if !is_open {
                self.click(locator, None).await?;
            }
            for value in values {
                let name = Wanted { property: "name", written: collapse(value).into(), matcher: None };
                self.click(
                    &Locator {
                        role: Some("option".into()),
                        texts: vec![name],
                        frame: locator.frame.clone(),
                        of_control: true,
                        ..Locator::default()
                    },
                    None,
                )
                .await?;
            }
            return Ok(());
        }
        let unused = Mutex::new(Some(first));
        let choose = || async {
            let first = locked(&unused).take();
            let Ready { world, .. } =
                if let Some(first) = first { first } else { self.ready(locator, "focus").await? };
            match self.call(&world, "choose", &[json!(values)]).await? {
                Json::Null => Ok(world),
                labels => Err(Stop::Unready(format!("its options are {}", self.brief(&labels.to_string(), 500)))),
            }
        };
        self.settle(&self.retry(&format!("{} in {locator}", json!(values)), choose).await?).await;
        Ok(())
    }

    pub async fn press(&self, locator: Option<&Locator>, key: &str) -> Result<(), Stop> {
        let events = keys::events(key).map_err(Stop::Refused)?;
        let world = match locator {
            Some(locator) => {
                let Ready { world, .. } = self.ready(locator, "focus").await?;
                self.call(&world, "focus", &[])
                    .await?
                    .as_bool()
                    .filter(|has_it| *has_it)
                    .ok_or_else(|| Stop::Failed(format!("{locator} cannot take the focus")))?;
                world
            }
            None => self.retry("the page", || self.world(None)).await?,
        };
        self.input(&world, "Input.dispatchKeyEvent", events).await;
        self.settle(&world).await;
        Ok(())
    }

    pub async fn upload(&self, locator: &Locator, files: &[PathBuf]) -> Result<(), Stop> {
        if self.window.options.webdriver.is_some() {
            return Err(Stop::Refused(
                "`upload` needs a local browser, as one from --webdriver cannot read this machine's files".into(),
            ));
        }
        let Ready { world, facts } = self.ready(locator, "upload").await?;
        if facts["kind"] != "input file" {
            return Err(Stop::Failed(format!(
                "{} is not a file input",
                self.brief(facts["described"].as_str().unwrap_or_default(), 160)
            )));
        }
        for file in files {
            self.admit(
                "uploading to",
                &facts["origin"],
                &Source::read_bytes(file, self.scope.limits().file_size).map_err(Stop::Refused)?,
            )?;
        }
        self.window
            .devtools
            .send(
                &world.session,
                "DOM.setFileInputFiles",
                json!({"objectId": self.chosen(&world).await?, "files": files}),
            )
            .await?;
        self.settle(&world).await;
        Ok(())
    }

    /// Runs the author's script in the page's own world, once, and gives its value.
    pub async fn script(&self, source: &str, arguments: &Value) -> Result<Value, Stop> {
        let (world, origin) = self
            .retry("the page", || async {
                let world = self.world(None).await?;
                Ok((self.call(&world, "origin", &[]).await?, world))
            })
            .await
            .map(|(origin, world)| (world, origin))?;
        let arguments = arguments.to_json();
        self.admit("a script in", &origin, [source, &arguments].concat().as_bytes())?;
        self.awaits("the script to finish".into());
        let wrap = |body: String| {
            format!(
                "(async (args) => {body})(JSON.parse({})).then((it) => typeof it === 'function' ? it() : it)",
                json!(arguments)
            )
        };
        let as_expression = wrap(format!("({}\n)", source.trim().trim_end_matches(';')));
        let send = |method, params| self.window.devtools.send(&world.session, method, params);
        let compiled = send(
            "Runtime.compileScript",
            json!({"expression": as_expression, "sourceURL": "", "persistScript": false}),
        )
        .await?;
        let expression = if thrown(&compiled).is_none() { as_expression } else { wrap(format!("{{{source}\n}}")) };
        let reply = send(
            "Runtime.evaluate",
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true, "userGesture": true}),
        )
        .await;
        let reply = reply.map_err(|why| Stop::Failed(format!("the script gave no value: {why}")))?;
        match thrown(&reply) {
            Some(error) => Err(Stop::Failed(format!("the script threw {error}"))),
            None => Ok(Value::from_serialize(&reply["result"]["value"])),
        }
    }
}
