//! `--last-failed` and `--repeat`.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Completed, Reply, Sandbox, Server};
use crate::{FAIL, PASS, results, suite};

#[test]
fn last_failed_runs_only_what_failed() {
    let server = Server::start(|request| Reply::new(if request.target == "/2" { 500 } else { 200 }, ""));
    let rows = "matrix: [{n: 1}, {n: 2}]\nsteps: [{get: '${{ api }}/${{ n }}'}]";
    let part = "steps: [{get: '${{ api }}/part'}, {report: inner, fail: on purpose}]";
    let sandbox = suite(&[("good", "steps: [{get: '${{ api }}/good'}]"), ("part", part), ("rows", rows)]);
    let run = |more: &[&str]| sandbox.jaunt(&[&["run", "suite", "-j", "1", "--var", &server.var()], more].concat());
    run(&["--last-failed"]).exits(2).says("cannot read results");
    run(&[]).exits(1);
    let all = results(&sandbox, "results");
    let calls = server.calls().len();
    run(&["--last-failed"]).exits(1);
    assert_eq!(server.calls()[calls..], ["GET /part", "GET /2"]);
    assert_eq!(results(&sandbox, "results"), all);
}

#[test]
fn a_slip_in_the_repair_does_not_lose_the_failure() {
    let sandbox = suite(&[("a", PASS), ("b", FAIL)]);
    sandbox.jaunt(&["run", "suite"]).exits(1);
    let again =
        |b: &str| sandbox.write("suite/b.yaml", format!("name: b\n{b}")).jaunt(&["run", "suite", "--last-failed"]);
    again("steps: [{slep: 1s}]").exits(2);
    again(PASS).exits(0).says("1 passed");
    again(PASS).exits(2).says("no selected scenario has a failed result");
}

#[test]
fn repeat_names_what_both_passes_and_fails() {
    let calls = AtomicUsize::new(0);
    let server =
        Server::start(move |_| Reply::new(if calls.fetch_add(1, Ordering::SeqCst) == 1 { 500 } else { 200 }, ""));
    let sandbox = suite(&[("bad", FAIL), ("good", PASS), ("shaky", "steps: [{get: '${{ api }}/'}]")]);
    let run = |more: &[&str]| sandbox.jaunt(&[&["run", "suite", "--var", &server.var()], more].concat());
    let ran = run(&["--repeat", "3"]);
    ran.exits(1).says("flaky: shaky failed 1 of 3 times").says("5 passed, 4 failed");
    assert_eq!(ran.stdout.matches("flaky:").count(), 1);
    assert_eq!(results(&sandbox, "results")[..4], ["bad#1", "bad#2", "bad#3", "good#1"]);
    run(&[]).exits(1).never_says("flaky:");
    assert_eq!(results(&sandbox, "results"), ["bad", "good", "shaky"]);
    run(&["--repeat", "0"]).exits(2);
}

fn mend(sandbox: &Sandbox, name: &str) {
    sandbox.write(&format!("suite/{name}.yaml"), format!("name: {name}\n{PASS}"));
}

#[test]
fn a_failure_stays_until_its_scenario_has_a_newer_result() {
    let sandbox = suite(&[("a", FAIL), ("b", FAIL), ("c", FAIL)]);
    let run = |more: &[&str]| sandbox.jaunt(&[&["run", "suite", "-j", "1"], more].concat());
    run(&[]).exits(1);
    run(&["--fail-fast"]).exits(1).says("2 not started");
    mend(&sandbox, "a");
    run(&["--last-failed", "--only", "a"]).exits(1).says("other failures stand: `b`").says("results/c.json");
    sandbox.write("suite/b.yaml", "name: b\nsteps: [{slep: 1s}]");
    run(&[]).exits(2);
    mend(&sandbox, "b");
    run(&["--last-failed"]).exits(1).says("1 passed, 1 failed");
    mend(&sandbox, "c");
    run(&["--last-failed"]).exits(0).says("1 passed");
}

#[test]
fn a_result_is_known_whatever_is_masked_in_its_name() {
    let sandbox = suite(&[("admin-login", FAIL), ("guest-login", PASS)]);
    sandbox.write("jaunt.toml", "[secrets.a]\nenv = 'A'\n[secrets.b]\nenv = 'B'\n[env.ci]");
    let run = |more: &[&str]| {
        Completed::of(sandbox.command(&[&["run", "suite"], more].concat()).envs([("A", "admin"), ("B", "guest")]))
    };
    run(&[]).exits(1);
    run(&["--only", "guest-login"]).exits(0);
    assert_eq!(results(&sandbox, "results"), ["***-login", "***-login"]);
    run(&["--last-failed"]).exits(1).says("0 passed, 1 failed");
    mend(&sandbox, "admin-login");
    run(&["--last-failed"]).exits(0);
    sandbox.jaunt(&["merge", "results", "--results", "all"]).exits(0).says("2 passed");
}

#[test]
fn a_failure_belongs_to_its_environment() {
    let sandbox = suite(&[("a", "steps: [{expect: {good: true}}]")]);
    let run = |env: &str, good: &str, more: &[&str]| {
        sandbox.write("jaunt.toml", format!("vars.good = {good}\n[env.eu]\n[env.us]"));
        sandbox.jaunt(&[&["run", "suite", "--env", env], more].concat())
    };
    run("eu", "false", &[]).exits(1);
    run("us", "true", &["--last-failed"]).exits(2).says("failed in the environment `eu`");
    run("us", "true", &[]).exits(0);
    assert_eq!((results(&sandbox, "results").len(), &sandbox.result("a")["env"]), (2, &"eu".into()));
    sandbox.jaunt(&["merge", "results", "--results", "all"]).exits(1).says("1 passed, 1 failed");
    run("us", "false", &[]).exits(1);
    run("us", "true", &["--last-failed"]).exits(1).says("other failures stand: `a` in `eu`");
    run("eu", "true", &["--last-failed"]).exits(0);
}

#[test]
fn failures_that_can_have_no_newer_result_go_after_a_whole_run() {
    let rows = |rows: &str| format!("name: rows\nmatrix: {rows}\nsteps: [{{expect: {{n: 1}}}}]");
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.ci]\nsetup = 'setup.yaml'");
    let run = |setup: &str| sandbox.write("setup.yaml", format!("flow: setup\n{setup}")).jaunt(&["run", "suite"]);
    sandbox.write("suite/rows.yaml", rows("[{n: 1}, {n: 2}]"));
    run(PASS).exits(1);
    sandbox.write("suite/rows.yaml", rows("[{n: 1}]"));
    run(FAIL).exits(1);
    assert_eq!(results(&sandbox, "results"), ["rows[2]", "setup"]);
    run(PASS).exits(0);
    assert_eq!(results(&sandbox, "results"), ["rows[1]"]);
}
