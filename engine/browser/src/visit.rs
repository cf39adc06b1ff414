//! One step's dealings with the page: calling our scripts in it, and waiting for it to load.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jaunt_action::locked;
use jaunt_eval::Scope;
use serde_json::{Value as Json, json};

use crate::devtools::GONE;
use crate::tab::Stage;
use crate::window::{CRASHED, Window};

/// How long a navigation or a tab that the page asked for may take to begin.
const TO_BEGIN: Duration = Duration::from_millis(1_500);

/// Why a step's work stopped.
#[derive(Debug, Clone)]
pub enum Stop {
    /// Not yet: the page is between documents, or the element is not ready. Worth trying again.
    Unready(String),
    /// The page or the browser did not do it.
    Failed(String),
    /// A guard's refusal or a mistake in the step.
    Refused(String),
}

impl From<jaunt_eval::Error> for Stop {
    fn from(error: jaunt_eval::Error) -> Self {
        Self::Refused(error.hint().map_or_else(|| error.to_string(), |hint| format!("{error}; {hint}")))
    }
}

/// An error of the connection. Most mean only that the document was replaced meanwhile.
impl From<String> for Stop {
    fn from(error: String) -> Self {
        if error == GONE || error == CRASHED {
            Self::Failed(error)
        } else {
            Self::Unready(format!("the page is loading ({error})"))
        }
    }
}

pub struct Visit<'a> {
    pub window: Arc<Window>,
    pub scope: &'a (dyn Scope + Sync),
    /// What it is waiting for and what it last found instead, for the message if time runs out.
    awaiting: Mutex<String>,
}

/// Our world in one frame.
#[derive(Debug, Clone)]
pub struct World {
    pub session: String,
    context: u64,
}

impl<'a> Visit<'a> {
    pub fn new(window: Arc<Window>, scope: &'a (dyn Scope + Sync)) -> Self {
        Self { window, scope, awaiting: Mutex::new("the page to answer".into()) }
    }

    pub fn awaits(&self, what: String) {
        *locked(&self.awaiting) = what;
    }

    pub fn awaited(&self) -> String {
        locked(&self.awaiting).clone()
    }

    /// In the tab in front; without a frame's id, in its main frame.
    pub async fn world(&self, frame: Option<&str>) -> Result<World, Stop> {
        self.window.front().await?;
        let state = self.window.state();
        let tab = state.tabs.last().ok_or_else(|| Stop::Unready("the tab was closed".into()))?;
        match tab.worlds.get(frame.unwrap_or(&tab.target)) {
            _ if tab.has_crashed => Err(Stop::Failed(CRASHED.into())),
            _ if self.window.devtools.has_ended() => Err(Stop::Failed(GONE.into())),
            Some(context) => Ok(World { session: tab.session.clone(), context: *context }),
            None => Err(Stop::Unready("the page is loading".into())),
        }
    }

    /// Calls a function of `page/actions.js`. The arguments travel as data.
    pub async fn call(&self, world: &World, function: &str, arguments: &[Json]) -> Result<Json, Stop> {
        Ok(self.invoke(world, function, arguments, true).await?["value"].take())
    }

    /// The DevTools handle of the element that `ready` chose.
    pub async fn chosen(&self, world: &World) -> Result<Json, Stop> {
        Ok(self.invoke(world, "target", &[], false).await?["objectId"].take())
    }

    async fn invoke(&self, world: &World, function: &str, arguments: &[Json], by_value: bool) -> Result<Json, Stop> {
        let params = json!({
            "functionDeclaration": format!("(...given) => engine.{function}(...given)"),
            "arguments": arguments.iter().map(|value| json!({"value": value})).collect::<Vec<_>>(),
            "executionContextId": world.context,
            "returnByValue": by_value,
            "awaitPromise": true,
        });
        let mut reply = self.window.devtools.send(&world.session, "Runtime.callFunctionOn", params).await?;
        match thrown(&reply) {
            None => Ok(reply["result"].take()),
            Some(error) if error.contains("not a valid") => {
                Err(Stop::Refused(error.rsplit("': ").next().unwrap_or_default().to_owned()))
            }
            Some(error) => Err(Stop::Unready(error)),
        }
    }

    /// Tries until it is ready, noting each reason why it is not.
    pub async fn retry<T, F: Future<Output = Result<T, Stop>>>(
        &self,
        awaited: &str,
        mut attempt: impl FnMut() -> F,
    ) -> Result<T, Stop> {
        // What an earlier try found out about the same thing says more.
        if !self.awaited().contains(&format!("{awaited}: ")) {
            self.awaits(format!("{awaited}: the page did not answer"));
        }
        for pause in [2, 10, 20, 50].into_iter().chain(std::iter::repeat(100)) {
            match attempt().await {
                Err(Stop::Unready(why)) => self.awaits(format!("{awaited}: {why}")),
                done => return done,
            }
            tokio::time::sleep(Duration::from_millis(pause)).await;
        }
        unreachable!("the pauses never end")
    }

    /// Waits for a navigation or a new tab that an action has set off, until its document is parsed or `loaded`.
    pub async fn arrive(&self, loaded: bool) -> Result<(), Stop> {
        let mut is_first_look = true;
        let arrived = self.window.until(|state| {
            let Some(tab) = state.tabs.last() else { return Some(()) };
            let is_there = match tab.stage {
                _ if state.tab_asked.is_some_and(|asked| asked.elapsed() < TO_BEGIN) => false,
                Stage::Asked(at) => at.elapsed() > TO_BEGIN,
                Stage::Started | Stage::Committed => false,
                Stage::Parsed => !loaded,
                Stage::Loaded => true,
            };
            if !is_there && (std::mem::take(&mut is_first_look) || !state.traffic.hops.is_empty()) {
                let unanswered =
                    state.traffic.hops.iter().filter(|hop| hop.status.is_none() && hop.verdict.is_none()).take(3);
                let unanswered: Vec<_> = unanswered.map(|hop| jaunt_net::shown(&hop.url)).collect();
                self.awaits(if unanswered.is_empty() {
                    "the page to load".into()
                } else {
                    format!("the page to load: no answer yet from {}", unanswered.join(", "))
                });
            }
            (is_there || tab.has_crashed).then_some(())
        });
        Ok(arrived.await?)
    }
}

/// The first line of what a script threw.
pub fn thrown(reply: &Json) -> Option<String> {
    let details = reply.get("exceptionDetails")?;
    let said = details["exception"]["description"]
        .as_str()
        .or(details["exception"]["value"].as_str())
        .or(details["text"].as_str());
    Some(said.unwrap_or_default().lines().next().unwrap_or_default().to_owned())
}
