//! The limit on open files.

use std::process::Command;
use std::sync::Barrier;
use std::time::Duration;

use crate::scenario;
use crate::support::{Completed, Reply, Sandbox, Server};

/// Runs the sandbox's `suite` after the shell command `limit`.
fn run_under(limit: &str, sandbox: &Sandbox, server: &Server) -> Completed {
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("{limit}; exec \"$@\""), "-", env!("CARGO_BIN_EXE_jaunt"), "run", "suite"]);
    Completed::of(bash.args(["--var", &server.var()]).current_dir(sandbox.path("")).env_clear())
}

fn with_steps(steps: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("suite/test.yaml", scenario(steps));
    sandbox
}

fn slow_server() -> Server {
    Server::start(|_| {
        std::thread::sleep(Duration::from_millis(20));
        Reply::new(200, "")
    })
}

#[test]
fn the_soft_limit_is_raised() {
    let all_have_come = Barrier::new(100);
    let server = Server::start(move |_| {
        all_have_come.wait();
        Reply::new(200, "")
    });
    run_under("ulimit -Sn 64", &with_steps("- {repeat: 100, parallel: 100, get: '${{ api }}'}"), &server).exits(0);
}

#[test]
fn requests_and_programs_wait_at_the_hard_limit() {
    let server = slow_server();
    let steps = r#"
- {repeat: 150, parallel: 150, get: "${{ api }}"}
- {repeat: 40, parallel: 40, exec: [/bin/sleep, "0.02"]}
- name: The server is down
  get: {url: "${{ api }}", fresh: true}
  expect: {error.kind: refused}"#;
    let sandbox = with_steps(steps);
    run_under("ulimit -n 64", &sandbox, &server).exits(1).never_says("Too many");
    let failed: Vec<_> = sandbox.steps("test").into_iter().filter(|(_, ok)| !ok).collect();
    assert_eq!((failed, server.calls().len()), (vec![("The server is down".into(), false)], 151));
}

#[test]
fn so_do_requests_to_mocks() {
    let sandbox = with_steps("- {repeat: 150, parallel: 150, get: 'https://api.invalid/'}");
    sandbox.write("jaunt.toml", "[env.standin]\nmocks = ['api.yaml']");
    let routes = "routes: [{route: GET /, steps: [{sleep: 20ms}, {respond: {status: 200}}]}]";
    sandbox.write("api.yaml", format!("mock: api\nhosts: [api.invalid]\n{routes}"));
    run_under("ulimit -n 64", &sandbox, &slow_server()).exits(0);
}

#[test]
fn journals_and_results_are_still_written() {
    let sandbox = Sandbox::new();
    let server = slow_server();
    let steps = "[{repeat: 10, parallel: 10, post: '${{ api }}', cleanup: [{delete: '${{ api }}'}]}]";
    (0..40).for_each(|at| _ = sandbox.write(&format!("suite/{at}.yaml"), format!("name: s{at}\nsteps: {steps}")));
    run_under("ulimit -n 64", &sandbox, &server).exits(0).says("40 passed");
    assert!((0..40).all(|at| sandbox.result(&format!("s{at}"))["ok"] == true));
}

#[test]
fn a_wait_for_files_is_no_timeout_of_the_server() {
    let server = Server::start(|_| Reply::stalled(""));
    let steps = "- {repeat: 60, parallel: 60, get: '${{ api }}', timeout: 1s, expect: {error.kind: timeout}}";
    run_under("ulimit -n 64", &with_steps(steps), &server).exits(1).says("waiting to open more files");
}
