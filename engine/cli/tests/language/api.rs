//! A server whose answers the request's path chooses, and one run of a scenario against it.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::{Completed, Reply, Request, Sandbox, Server};

/// - `/echo` answers with the request's body, and `/status/N` with that status.
/// - `/hang` never answers and `/drop` closes the connection.
/// - `/states/a,b,c` gives those states in turn and then stays at the last. `hang`, `drop` and numbers act as above.
/// - Anything else gives `{"id": N}`, counting the calls to that path.
pub fn api() -> Server {
    let counts = Mutex::<HashMap<String, usize>>::default();
    Server::start(move |request: &Request| {
        let count = *counts.lock().unwrap().entry(request.path().into()).and_modify(|count| *count += 1).or_insert(1);
        let answer = |state: &str| match (state, state.parse()) {
            ("hang", _) => Reply::raw(|stream| stream.read(&mut [0]).map(drop)),
            ("drop", _) => Reply::raw(|_| Ok(())),
            (_, Ok(status)) => Reply::json(status, json!({"error": "as asked"})),
            _ => Reply::json(200, json!({"state": state, "id": count})),
        };
        match request.path().split('/').skip(1).collect::<Vec<_>>()[..] {
            ["echo"] => Reply::json(200, request.text()).header("x-kind", "Echo").header("location", "/b/a/c"),
            [state @ ("hang" | "drop")] | ["status", state] => answer(state),
            ["states", states] => answer(states.split(',').take(count).last().unwrap()),
            _ => Reply::json(200, json!({"id": count})),
        }
    })
}

pub struct ScenarioRun {
    pub sandbox: Sandbox,
    pub server: Server,
    pub ran: Completed,
}

/// Runs a scenario named `s`, given without its name, with the variable `api`.
pub fn play(scenario: &str) -> ScenarioRun {
    play_with(&[], scenario, &[])
}

pub fn play_with(files: &[(&str, &str)], scenario: &str, arguments: &[&str]) -> ScenarioRun {
    let sandbox = Sandbox::new();
    let server = api();
    files.iter().for_each(|(path, content)| _ = sandbox.write(path, content));
    let ran = sandbox.run(&format!("name: s\n{scenario}"), &[&["--var", &server.var()], arguments].concat());
    ScenarioRun { sandbox, server, ran }
}

impl ScenarioRun {
    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        self.ran.exits(code);
        self
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        self.ran.says(text);
        self
    }

    #[track_caller]
    pub fn called(&self, calls: &[&str]) -> &Self {
        assert_eq!(self.server.calls(), calls, "\n{}", self.ran.output());
        self
    }

    /// The names of the scenario's rows, with `!` before each that failed.
    #[track_caller]
    pub fn rows(&self, rows: &[&str]) -> &Self {
        self.rows_of("s", rows)
    }

    #[track_caller]
    pub fn rows_of(&self, result: &str, rows: &[&str]) -> &Self {
        let marked = |(name, ok): (String, bool)| if ok { name } else { format!("!{name}") };
        let found: Vec<_> = self.sandbox.steps(result).into_iter().map(marked).collect();
        assert_eq!(found, rows, "\n{}", self.ran.output());
        self
    }

    #[track_caller]
    pub fn row(&self, at: usize) -> Value {
        self.sandbox.result("s")["steps"][at].clone()
    }

    #[track_caller]
    pub fn detail_has(&self, at: usize, text: &str) -> &Self {
        let row = self.row(at);
        assert!(row["detail"].as_str().unwrap().contains(text), "expected {text:?} in {}", row["detail"]);
        self
    }
}
