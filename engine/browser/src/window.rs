//! One scenario's browser context: its tabs, and what has happened in them.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use jaunt_action::{BoxFuture, Closed, Resource, Session, locked};
use jaunt_eval::{Value, map};
use jaunt_net::{GuardProxy, Net, Refusal};
use jaunt_redact::Secrets;
use serde_json::{Value as Json, json};
use tokio::sync::{Notify, OnceCell};
use tokio::time::Instant;
use tokio_util::sync::{CancellationToken, DropGuard};
use url::Url;

use crate::Options;
use crate::arguments::Viewport;
use crate::chromium::Chromium;
use crate::devtools::{DevTools, Event, GONE};
use crate::tab::{Stage, Tab};
use crate::traffic::Traffic;

pub const CRASHED: &str = "the page has crashed";

pub struct Window {
    pub devtools: Arc<DevTools>,
    pub net: Arc<Net>,
    pub options: Arc<Options>,
    pub context: String,
    secrets: Arc<Secrets>,
    downloads: PathBuf,
    state: Mutex<State>,
    changed: Notify,
    /// The proxy that guards it, where the environment has guards and no mocks with a proxy of their own.
    _door: Option<DropGuard>,
}

#[derive(Default)]
pub struct State {
    /// The last is in front, as a new tab is for a person.
    pub tabs: Vec<Tab>,
    pub traffic: Traffic,
    pub dialogs: Vec<Value>,
    /// Each download's id and how it is described, and whether it has finished.
    pub downloads: Vec<(String, Value, bool)>,
    /// What a dialog is answered with. Nothing dismisses it.
    pub dialog_answer: Option<String>,
    /// Why a prompt was dismissed instead.
    pub answer_refused: Option<Refusal>,
    /// When the page last asked for a tab that has not appeared yet.
    pub tab_asked: Option<Instant>,
    pub viewport: Viewport,
    /// The locators that pictures paint over, as the last action had them.
    pub masks: Vec<Value>,
}

#[derive(Default)]
struct Opened(Mutex<Arc<OnceCell<Arc<Window>>>>);

impl Window {
    pub fn if_open(session: &Session) -> Option<Arc<Self>> {
        locked(&session.resources.get::<Opened>()?.0).get().cloned()
    }

    pub async fn of(session: &Session) -> Result<Arc<Self>, String> {
        let opened = locked(&session.resources.get_or_insert(Arc::<Opened>::default).0).clone();
        opened.get_or_try_init(|| Self::open(session)).await.cloned()
    }

    /// Lets go of a tab or a browser that has crashed, so that a clean-up can open its page again.
    pub fn recover(session: &Session) {
        let (Some(opened), Some(window)) = (session.resources.get::<Opened>(), Self::if_open(session)) else { return };
        window.close_tabs(&mut window.state(), |tab| tab.has_crashed);
        if window.devtools.has_ended() {
            *locked(&opened.0) = Arc::default();
        }
    }

    async fn open(session: &Session) -> Result<Arc<Self>, String> {
        let options = session.run.resources.get::<Options>().unwrap_or_default();
        let net = session.resources.get::<Net>().ok_or("this scenario has no network")?;
        let is_guarded = net.guard_proxy().is_some() || !net.guard().is_open();
        if is_guarded && options.webdriver.is_some() {
            return Err(
                "mocks, `allow`, `deny` and `only_to` need a local browser: one from --webdriver would run unguarded"
                    .into(),
            );
        }
        let mut proxy = net.guard_proxy();
        let mut guard_proxy = None;
        if is_guarded && proxy.is_none() {
            let cannot = |error: std::io::Error| format!("cannot start the browser's proxy: {error}");
            let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot)?;
            let stop = CancellationToken::new();
            proxy = Some(listener.local_addr().map_err(cannot)?);
            guard_proxy = Some(stop.clone().drop_guard());
            GuardProxy { net: net.clone(), stand_ins: None, stop }.open(listener);
        }
        let chromium = Chromium::of(session, &options).await?;
        // By default Chromium goes around a proxy for loopback.
        let settings = proxy.map_or_else(
            || json!({}),
            |proxy| json!({"proxyServer": format!("http://{proxy}"), "proxyBypassList": "<-loopback>"}),
        );
        let made = chromium.devtools.send("", "Target.createBrowserContext", settings).await?;
        let window = Arc::new(Self {
            devtools: chromium.devtools.clone(),
            context: made["browserContextId"].as_str().unwrap_or_default().to_owned(),
            secrets: session.run.secrets.clone(),
            downloads: session.dir()?.join("downloads"),
            state: Mutex::default(),
            changed: Notify::new(),
            _door: guard_proxy,
            options,
            net,
        });
        chromium.adopt(&window.context, &window);
        session.resources.close_at_end(window.clone());
        let behavior = if window.options.webdriver.is_some() { "deny" } else { "allowAndName" };
        let downloads = json!({"browserContextId": window.context, "behavior": behavior, "downloadPath": window.downloads, "eventsEnabled": true});
        window.devtools.tell("", "Browser.setDownloadBehavior", downloads);
        window.front().await.map(|_| window)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        locked(&self.state)
    }

    pub fn wake(&self) {
        self.changed.notify_waiters();
    }

    /// Waits until `look` finds what it is after. It looks again at each event, and now and then for time's sake.
    pub async fn until<T>(&self, mut look: impl FnMut(&mut State) -> Option<T>) -> Result<T, String> {
        loop {
            let changed = self.changed.notified();
            let found = look(&mut self.state());
            match found {
                Some(found) => return Ok(found),
                None if self.devtools.has_ended() => return Err(GONE.into()),
                None => _ = tokio::time::timeout(Duration::from_millis(100), changed).await,
            }
        }
    }

    /// The session of the tab in front, which is opened if there is none.
    pub async fn front(&self) -> Result<String, String> {
        let is_new = self.state().tabs.is_empty();
        if is_new {
            self.devtools
                .send("", "Target.createTarget", json!({"url": "about:blank", "browserContextId": self.context}))
                .await?;
        }
        let session = self.until(|state| state.tabs.last().map(|tab| tab.session.clone())).await?;
        if is_new {
            // Until the page has answered something it may not be set up, and would not tell of its first navigation.
            self.devtools.send(&session, "Page.getFrameTree", json!({})).await?;
        }
        Ok(session)
    }

    fn close_tabs(&self, state: &mut State, is_chosen: impl Fn(&Tab) -> bool) {
        for tab in state.tabs.extract_if(.., |tab| is_chosen(tab)) {
            self.devtools.tell("", "Target.closeTarget", json!({"targetId": tab.target}));
        }
    }

    /// Refuses to hand a page a secret whose `only_to` does not list its origin.
    pub fn admit(&self, what: &str, origin: &str, content: &[u8]) -> Result<(), Refusal> {
        let origin = Url::parse(origin).or_else(|_| Url::parse("about:blank"));
        origin.map_or(Ok(()), |origin| self.net.guard().check_secrets(what, &origin, [content].into_iter()))
    }

    /// Sends a command to the tab in front.
    pub async fn send(&self, method: &str, params: Json) -> Result<Json, String> {
        self.devtools.send(&self.front().await?, method, params).await
    }

    pub fn add_tab(&self, session: &str, target: &str) {
        let mut state = self.state();
        let stage = state.tab_asked.take().map_or(Stage::Loaded, |_| Stage::Asked(Instant::now()));
        state.tabs.push(Tab::new(&self.devtools, session, target, stage));
        state.viewport.apply(&self.devtools, session);
        self.wake();
    }

    pub fn remove_tab(&self, session: &str) {
        self.state().tabs.retain(|tab| tab.session != session);
        self.wake();
    }

    pub fn hear(&self, Event { session, method, params }: &Event) {
        let state = &mut *self.state();
        let text = |key: &str| params[key].as_str().unwrap_or_default();
        match method.as_str() {
            "Page.javascriptDialogOpening" => {
                let answer = state.dialog_answer.as_deref().filter(|_| text("type") == "prompt").unwrap_or_default();
                if let Err(refusal) = self.admit("answering a prompt of", text("url"), answer.as_bytes()) {
                    state.dialog_answer = None;
                    state.answer_refused = Some(refusal);
                }
                // Leaving a page is always agreed to, or no navigation would end.
                let (accept, prompt) = (
                    state.dialog_answer.is_some() || text("type") == "beforeunload",
                    state.dialog_answer.as_deref().filter(|answer| *answer != "accept"),
                );
                self.devtools.tell(
                    session,
                    "Page.handleJavaScriptDialog",
                    json!({"accept": accept, "promptText": prompt.unwrap_or(text("defaultPrompt"))}),
                );
                state.dialogs.extend(
                    (state.dialogs.len() < 100).then(|| map! {"type" => text("type"), "message" => text("message")}),
                );
            }
            "Page.windowOpen" => state.tab_asked = Some(Instant::now()),
            "Browser.downloadWillBegin"
                if state
                    .tabs
                    .iter()
                    .any(|tab| tab.worlds.contains_key(text("frameId")) || tab.target == text("frameId")) =>
            {
                let path = self.downloads.join(text("guid"));
                let described =
                    map! {"name" => text("suggestedFilename"), "url" => text("url"), "path" => path.to_string_lossy()};
                state.downloads.push((text("guid").into(), described, false));
                // A tab that was opened only for a download closes, as it does for a person.
                if state.tabs.len() > 1 {
                    self.close_tabs(state, |tab| tab.target == text("frameId") && tab.url == "about:blank");
                }
                state
                    .tabs
                    .iter_mut()
                    .filter(|tab| matches!(tab.stage, Stage::Asked(_)))
                    .for_each(|tab| tab.stage = Stage::Loaded);
            }
            "Browser.downloadProgress" if text("state") == "completed" => {
                state.downloads.iter_mut().filter(|(id, ..)| id == text("guid")).for_each(|download| download.2 = true);
            }
            "Inspector.targetCrashed" => self.devtools.abandon(session, CRASHED),
            _ => {}
        }
        if let Some(tab) = state.tabs.iter_mut().find(|tab| tab.session == *session) {
            state.traffic.hear(method, params, &tab.target, &self.net, &self.secrets);
            tab.hear(method, params);
            if method == "Page.frameNavigated" {
                tab.status =
                    state.traffic.status_of(&tab.loader).unwrap_or(tab.status.filter(|_| tab.url.starts_with("http")));
            }
        }
        self.wake();
    }
}

impl Resource for Window {
    fn close(&self) -> BoxFuture<'_, Closed> {
        // Nothing waits for it: the context goes while other scenarios run, or with the browser.
        self.devtools.tell("", "Target.disposeBrowserContext", json!({"browserContextId": self.context}));
        Box::pin(std::future::ready(Closed::default()))
    }
}
