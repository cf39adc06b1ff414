//! The run's one browser: started when a scenario first needs it, and again if it has died.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use jaunt_action::{BoxFuture, Closed, Resource, Session, locked};
use serde_json::json;

use crate::Options;
use crate::devtools::{DevTools, Event};
use crate::launch::{self, Lease};
use crate::window::Window;

pub struct Chromium {
    pub devtools: Arc<DevTools>,
    /// By the id of their browser context, and by the session of each of their tabs.
    windows: Mutex<HashMap<String, Weak<Window>>>,
    lease: Mutex<Option<Lease>>,
}

#[derive(Default)]
struct Current(tokio::sync::Mutex<Option<Arc<Chromium>>>);

impl Chromium {
    pub async fn of(session: &Session, options: &Options) -> Result<Arc<Self>, String> {
        let current = session.run.resources.get_or_insert(Arc::<Current>::default);
        let mut current = current.0.lock().await;
        if let Some(running) = current.as_ref().filter(|running| !running.devtools.has_ended()) {
            return Ok(running.clone());
        }
        let (devtools, to_write) = DevTools::new();
        let chromium = Arc::new(Self { devtools, windows: Mutex::default(), lease: Mutex::default() });
        let reader = chromium.clone();
        let lease = launch::connect(options, session, to_write, move |message| reader.read(message)).await?;
        *locked(&chromium.lease) = Some(lease);
        session.run.resources.close_at_end(chromium.clone());
        // A new tab waits until it has been set up, so that its first request is seen too.
        let attach =
            json!({"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": [{"type": "page"}]});
        match chromium.devtools.send("", "Target.setAutoAttach", attach).await {
            Ok(_) => Ok(current.insert(chromium).clone()),
            Err(_) => Err(format!("the browser did not start: {}", chromium.end().await)),
        }
    }

    pub fn adopt(&self, context: &str, window: &Arc<Window>) {
        let mut windows = locked(&self.windows);
        windows.retain(|_, window| window.strong_count() > 0);
        windows.insert(context.to_owned(), Arc::downgrade(window));
    }

    fn read(&self, message: Option<&[u8]>) {
        match message.map(|message| self.devtools.receive(message)) {
            Some(Some(event)) => self.route(&event),
            Some(None) => {}
            None => {
                self.devtools.end();
                self.every_window().iter().for_each(|window| window.wake());
            }
        }
    }

    fn every_window(&self) -> Vec<Arc<Window>> {
        let mut all: Vec<_> = locked(&self.windows).values().filter_map(Weak::upgrade).collect();
        all.sort_by_key(Arc::as_ptr);
        all.dedup_by_key(|window| Arc::as_ptr(window));
        all
    }

    fn route(&self, event: &Event) {
        let owner = |key: &str| locked(&self.windows).get(key).and_then(Weak::upgrade);
        let tab = event.params["sessionId"].as_str().unwrap_or_default();
        match (event.session.as_str(), event.method.as_str()) {
            ("", "Target.attachedToTarget") => {
                let target = &event.params["targetInfo"];
                if let Some(window) = target["browserContextId"].as_str().and_then(owner) {
                    locked(&self.windows).insert(tab.to_owned(), Arc::downgrade(&window));
                    window.add_tab(tab, target["targetId"].as_str().unwrap_or_default());
                }
                self.devtools.tell(tab, "Runtime.runIfWaitingForDebugger", json!({}));
            }
            ("", "Target.detachedFromTarget") => {
                self.devtools.abandon(tab, "the tab was closed");
                owner(tab).inspect(|window| window.remove_tab(tab));
            }
            ("", _) => self.every_window().iter().for_each(|window| window.hear(event)),
            (session, _) => _ = owner(session).inspect(|window| window.hear(event)),
        }
    }

    async fn end(&self) -> String {
        let lease = locked(&self.lease).take();
        match lease {
            Some(lease) => lease.end().await,
            None => String::new(),
        }
    }
}

impl Resource for Chromium {
    fn close(&self) -> BoxFuture<'_, Closed> {
        Box::pin(async {
            tokio::time::timeout(std::time::Duration::from_secs(10), self.end()).await.ok();
            Closed::default()
        })
    }
}
