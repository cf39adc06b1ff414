//! What is known of one tab from its events.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::time::Instant;

use crate::devtools::DevTools;

/// The world that our scripts run in, apart from the page's.
const WORLD: &str = "jaunt";

const SCRIPT: &str = concat!(
    "(() => {\n",
    include_str!("../page/accessibility.js"),
    include_str!("../page/listbox.js"),
    include_str!("../page/locator.js"),
    include_str!("../page/actions.js"),
    "})()"
);

/// How far the main frame has got with its latest navigation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The page asked for one at this moment. Some, such as `mailto:`, never start.
    Asked(Instant),
    Started,
    Committed,
    Parsed,
    Loaded,
}

pub struct Tab {
    pub session: String,
    /// Also the id of its main frame.
    pub target: String,
    /// The context of our world, by frame.
    pub worlds: HashMap<String, u64>,
    pub stage: Stage,
    /// What loaded the current document, which is also the id of its request.
    pub loader: String,
    pub url: String,
    pub status: Option<u16>,
    pub has_crashed: bool,
}

impl Tab {
    pub fn new(devtools: &DevTools, session: &str, target: &str, stage: Stage) -> Self {
        let script = json!({"source": SCRIPT, "worldName": WORLD, "runImmediately": true});
        for (method, params) in [
            ("Page.enable", json!({})),
            ("Runtime.enable", json!({})),
            ("Inspector.enable", json!({})),
            ("Network.enable", json!({"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1})),
            ("Page.addScriptToEvaluateOnNewDocument", script),
            ("Page.setInterceptFileChooserDialog", json!({"enabled": true})),
            ("Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
        ] {
            devtools.tell(session, method, params);
        }
        let session = session.into();
        let target = target.into();
        let url = "about:blank".into();
        Self {
            session,
            target,
            worlds: HashMap::new(),
            stage,
            loader: String::new(),
            url,
            status: None,
            has_crashed: false,
        }
    }

    pub fn hear(&mut self, method: &str, params: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let is_main = params["frameId"] == *self.target || params["frame"]["id"] == *self.target;
        match method {
            "Runtime.executionContextCreated" if params["context"]["name"] == WORLD => {
                self.worlds.extend(
                    params["context"]["id"].as_u64().map(|id| (text(&params["context"]["auxData"]["frameId"]), id)),
                );
            }
            "Runtime.executionContextDestroyed" => self.worlds.retain(|_, id| params["executionContextId"] != *id),
            "Runtime.executionContextsCleared" => self.worlds.clear(),
            "Page.frameRequestedNavigation" if is_main && params["disposition"] == "currentTab" => {
                self.stage = Stage::Asked(Instant::now())
            }
            "Page.frameStartedLoading" if is_main => self.stage = Stage::Started,
            "Page.frameNavigated" if is_main => {
                let frame = &params["frame"];
                self.stage = Stage::Committed;
                self.loader = text(&frame["loaderId"]);
                self.has_crashed = false;
                self.url = text(frame.get("unreachableUrl").unwrap_or(&frame["url"]));
            }
            "Page.navigatedWithinDocument" if is_main => self.url = text(&params["url"]),
            "Page.domContentEventFired" if self.stage == Stage::Committed => self.stage = Stage::Parsed,
            "Page.loadEventFired" if matches!(self.stage, Stage::Committed | Stage::Parsed) => {
                self.stage = Stage::Loaded
            }
            "Page.frameStoppedLoading" if is_main && !matches!(self.stage, Stage::Asked(_)) => {
                self.stage = Stage::Loaded
            }
            "Inspector.targetCrashed" => self.has_crashed = true,
            _ => {}
        }
    }
}
