//! `jaunt run`, `list`, `init` and `completions`.

#[path = "../support/mod.rs"]
mod support;

mod completions;
mod env_file;
mod init;
mod misplaced;
mod output;
mod results;
mod scheduling;
mod selection;
mod watch;

use support::{Reply, Server};

/// A scenario that asks `api` for `/NAME`. `more` is further top-level keys.
fn calling(name: &str, more: &str) -> String {
    format!("name: {name}\n{more}\nsteps:\n  - get: ${{{{ api }}}}/{name}\n")
}

/// Answers 500 to paths that start with `/bad`, and else 200.
fn server() -> Server {
    Server::start(|request| Reply::new(if request.path().starts_with("/bad") { 500 } else { 200 }, "hello"))
}
