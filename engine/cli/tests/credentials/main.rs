//! The HTTP arguments `oauth2`, `aws` and `digest`.

#[path = "../support/mod.rs"]
mod support;

mod aws;
mod digest;
mod every_kind;
mod oauth2;
mod recipes;

use support::{Completed, Sandbox, Server};

/// A scenario named `signing` that goes on after a failure.
fn scenario(steps: &str) -> String {
    format!("name: signing\nkeep_going: true\nsteps:\n{steps}\n")
}

/// Runs these steps with `api` at the server, showing every exchange.
fn run(server: &Server, steps: &str) -> Completed {
    Sandbox::new().run(&scenario(steps), &["-v", "--var", &server.var()])
}

/// The `Authorization` header of each request, or an empty text.
fn authorizations(server: &Server) -> Vec<String> {
    server.requests().iter().map(|request| request.header("authorization").unwrap_or_default().to_owned()).collect()
}
