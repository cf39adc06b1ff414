//! A service in which things are made and deleted.
//!
//! `POST /login` gives a token, and revokes the one before. `POST /things` makes a thing and `DELETE /things/ID` removes
//! it; under `/private` they need the token. `/held/…` is answered only after `release`. Anything else is a 200.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::json;

use crate::support::{Reply, Request, Server, wait_until};

pub const PASSWORD: &str = "q7Vw-zebra-Kx91";

#[derive(Default)]
pub struct State {
    pub things: BTreeSet<String>,
    pub refuses_deletes: bool,
    made: usize,
    logins: usize,
    is_released: bool,
}

pub struct Store {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl Store {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let server = Server::start(move |request| {
            if request.path().starts_with("/held") {
                wait_until("the answer is released", || shared.lock().unwrap().is_released);
            }
            answer(request, &mut shared.lock().unwrap())
        });
        Self { server, state }
    }

    /// With a project whose `api` is this service, and `more` after its variables.
    pub fn with_project(more: &str) -> (Self, crate::support::Sandbox) {
        let store = Self::start();
        let sandbox = crate::support::Sandbox::new();
        sandbox.write("jaunt.toml", format!("[vars]\napi = \"{}\"\n{more}", store.server.url));
        (store, sandbox)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn things(&self) -> Vec<String> {
        self.state().things.iter().cloned().collect()
    }

    pub fn release(&self) {
        self.state().is_released = true;
    }

    #[track_caller]
    pub fn wait_for(&self, call: &str) {
        wait_until(&format!("the server sees {call}"), || self.server.calls().iter().any(|seen| seen == call));
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.release();
    }
}

pub fn token(login: usize) -> String {
    format!("Zk{login}x8Rw2LmQ{login}vTy")
}

fn answer(request: &Request, state: &mut State) -> Reply {
    let path = request.path().trim_start_matches("/held");
    if path.starts_with("/private")
        && request.header("authorization") != Some(&format!("Bearer {}", token(state.logins)))
    {
        return Reply::new(401, "who are you?");
    }
    match (request.method.as_str(), path.trim_start_matches("/private")) {
        ("POST", "/login") if request.text().contains(PASSWORD) => {
            state.logins += 1;
            Reply::json(200, json!({"access_token": token(state.logins)}))
        }
        ("POST", "/login") => Reply::new(403, "wrong"),
        ("POST", "/things") => {
            state.made += 1;
            state.things.insert(format!("t{}", state.made));
            Reply::json(201, json!({"id": format!("t{}", state.made)}))
        }
        ("DELETE", _) if state.refuses_deletes => Reply::new(503, "not now"),
        ("DELETE", path) => {
            Reply::new(if state.things.remove(path.trim_start_matches("/things/")) { 200 } else { 404 }, "")
        }
        (_, path) => Reply::new(path.strip_prefix("/status/").map_or(200, |status| status.parse().unwrap()), "{}"),
    }
}

/// A step that makes a thing and owes its removal.
pub const MAKE: &str = "
  - name: Make
    post: ${{ api }}/things
    capture: {id: $.id}
    cleanup:
      - delete: ${{ api }}/things/${{ id }}";

/// Steps that tell the server `GET /waiting`, and then wait to be stopped.
pub const WAIT: &str = "
  - get: ${{ api }}/waiting
  - sleep: 10m";

pub fn scenario(steps: &[&str]) -> String {
    format!("name: s\nsteps:{}\n", steps.concat())
}
