//! `--jobs`, `--fail-fast` and signals.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Completed, Reply, Sandbox, Server, wait_until};
use crate::{calling, server};

const ENDLESS: &str = r#"
name: endless
steps:
  - post: ${{ api }}/made
    cleanup: [{delete: "${{ api }}/made"}]
  - get: ${{ api }}/poll
    poll: {every: 20ms, for: 2m}
    expect: {status: 404}
"#;

#[test]
fn as_many_scenarios_overlap_as_jobs_says() {
    // No request is answered until three are waiting.
    let barrier = Barrier::new(3);
    let inside = AtomicUsize::new(0);
    let most = Arc::new(AtomicUsize::new(0));
    let seen = most.clone();
    let server = Server::start(move |_| {
        seen.fetch_max(inside.fetch_add(1, SeqCst) + 1, SeqCst);
        barrier.wait();
        inside.fetch_sub(1, SeqCst);
        Reply::new(200, "")
    });
    let rows: Vec<_> = (0..12).map(|n| format!("{{n: {n}}}")).collect();
    let scenario = calling("row", &format!("matrix: [{}]", rows.join(", ")));
    Sandbox::new().run(&scenario, &["--var", &server.var(), "--jobs", "3"]).exits(0).says("12 passed");
    assert_eq!(most.load(SeqCst), 3);
}

#[test]
fn a_failure_stops_later_scenarios_only_with_fail_fast() {
    let server = server();
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", calling("bad", "")).write("b.yaml", calling("good", ""));
    let arguments = ["run", ".", "--var", &server.var(), "--jobs", "1", "--fail-fast"];
    sandbox.jaunt(&arguments[..6]).exits(1).says("1 passed, 1 failed");
    sandbox.jaunt(&arguments).exits(1).says("0 passed, 1 failed, 1 not started");
    assert_eq!(server.calls(), ["GET /bad", "GET /good", "GET /bad"]);
    assert!(!sandbox.path("results/good.json").exists(), "the earlier pass does not speak for this run");
}

#[test]
fn fail_fast_interrupts_what_is_running_and_cleans_up() {
    let made = Barrier::new(2);
    let sandbox = Sandbox::new();
    let server = Server::start(move |request| {
        if request.method == "POST" || request.path() == "/bad" {
            made.wait();
        }
        Reply::new(if request.path() == "/bad" { 500 } else { 200 }, "")
    });
    sandbox.write("a.yaml", ENDLESS).write("b.yaml", calling("bad", ""));
    sandbox.jaunt(&["run", ".", "--var", &server.var(), "--fail-fast"]).exits(1).says("stopped by --fail-fast");
    assert!(server.calls().contains(&"DELETE /made".to_owned()));
    assert_eq!(sandbox.result("endless")["ok"], false);
}

#[test]
fn a_signal_gives_its_exit_code_after_the_results_are_written() {
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143)] {
        let server = server();
        let sandbox = Sandbox::new();
        let jaunt = sandbox.write("a.yaml", ENDLESS).command(&["run", ".", "--var", &server.var()]).spawn().unwrap();
        wait_until("it polls", || server.calls().len() > 1);
        kill_process(Pid::from_child(&jaunt), signal).unwrap();
        Completed::from(jaunt.wait_with_output().unwrap()).exits(code);
        assert!(server.calls().contains(&"DELETE /made".to_owned()));
        assert_eq!(sandbox.result("endless")["ok"], false);
    }
}
