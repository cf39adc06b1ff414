//! A DevTools protocol connection. Events are handed on in order as they are read, so none is ever dropped.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use jaunt_action::locked;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

pub const GONE: &str = "the browser has crashed or was closed";

type Reply = Result<Value, String>;

/// A command's session, and who waits for its reply.
type Waiter = (String, oneshot::Sender<Reply>);

pub struct Event {
    /// Empty for an event of the browser itself.
    pub session: String,
    pub method: String,
    pub params: Value,
}

pub struct DevTools {
    outgoing: mpsc::UnboundedSender<String>,
    next_id: AtomicU64,
    /// By the command's id. Nothing once the connection has ended.
    waiting: Mutex<Option<HashMap<u64, Waiter>>>,
}

impl DevTools {
    /// The transport writes what comes out of the receiver, and gives what it reads to [`DevTools::receive`].
    pub fn new() -> (Arc<Self>, mpsc::UnboundedReceiver<String>) {
        let (outgoing, to_write) = mpsc::unbounded_channel();
        (Arc::new(Self { outgoing, next_id: 1.into(), waiting: Mutex::new(Some(HashMap::new())) }), to_write)
    }

    /// Sends at once, so commands keep their order whether or not their replies are awaited.
    pub fn send(&self, session: &str, method: &str, params: Value) -> impl Future<Output = Reply> + use<> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (tell, told) = oneshot::channel();
        let mut command = json!({"id": id, "method": method, "params": params});
        if !session.is_empty() {
            command["sessionId"] = session.into();
        }
        if let Some(waiting) = locked(&self.waiting).as_mut() {
            waiting.insert(id, (session.to_owned(), tell));
            self.outgoing.send(command.to_string()).ok();
        }
        async { told.await.unwrap_or_else(|_| Err(GONE.into())) }
    }

    /// Sends a command whose reply does not matter.
    pub fn tell(&self, session: &str, method: &str, params: Value) {
        drop(self.send(session, method, params));
    }

    /// Settles the command that `message` answers, or gives the event that it is.
    pub fn receive(&self, message: &[u8]) -> Option<Event> {
        let mut message: Value = serde_json::from_slice(message).ok().or_else(|| {
            // A page's text may hold half of a surrogate pair, or bytes that are not UTF-8.
            let text = String::from_utf8_lossy(message);
            serde_json::from_str(jaunt_eval::without_lone_surrogates(&text).as_deref().unwrap_or(&text)).ok()
        })?;
        let Some(id) = message["id"].as_u64() else {
            let text = |key| message.get(key).and_then(Value::as_str).unwrap_or_default().to_owned();
            return Some(Event {
                session: text("sessionId"),
                method: text("method"),
                params: message["params"].take(),
            });
        };
        let (_, waiter) = locked(&self.waiting).as_mut()?.remove(&id)?;
        let failure = message["error"]["message"].as_str().map(str::to_owned);
        waiter.send(failure.map_or_else(|| Ok(message["result"].take()), Err)).ok();
        None
    }

    /// Fails the commands that a tab which has crashed or closed will never answer.
    pub fn abandon(&self, session: &str, why: &str) {
        let mut waiting = locked(&self.waiting);
        let lost = waiting.iter_mut().flat_map(|waiting| waiting.extract_if(|_, (of, _)| of == session));
        lost.for_each(|(_, (_, waiter))| _ = waiter.send(Err(why.into())));
    }

    pub fn end(&self) {
        locked(&self.waiting).take();
    }

    pub fn has_ended(&self) -> bool {
        locked(&self.waiting).is_none()
    }
}
