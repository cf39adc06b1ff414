//! Clean-up happens however a scenario ends.

use std::process::Stdio;
use std::time::Duration;

use rustix::process::Signal;

use crate::store::{MAKE, Store, WAIT, scenario};
use crate::support::{ClosedPort, Running, wait_until};

const FINALLY: &str = "\nfinally:\n  - get: ${{ api }}/finally";

#[test]
fn a_signal_to_the_process_or_its_group_cleans_up_and_writes_the_result() {
    let poll = "\n  - get: ${{ api }}/waiting\n    expect: {status: 204}\n    poll: {every: 5m, for: 10m}";
    for (signal, code) in [(Signal::INT, 130), (Signal::TERM, 143), (Signal::HUP, 129)] {
        for send in [Running::signal, Running::signal_group] {
            let (store, sandbox) = Store::with_project("");
            let running = Running::scenario(&sandbox, &scenario(&[MAKE, MAKE, poll, MAKE, FINALLY]), &[]);
            store.wait_for("GET /waiting");
            send(&running, signal);
            running.finish().exits(code).says("interrupted by SIG");
            assert_eq!(store.server.calls()[3..], ["DELETE /things/t2", "DELETE /things/t1", "GET /finally"]);
            assert_eq!(sandbox.result("s")["ok"], false);
            assert!(sandbox.journals().is_empty());
        }
    }
}

#[test]
fn a_signal_is_heard_in_a_loop_that_never_waits() {
    let (store, sandbox) = Store::with_project("");
    let busy = "\n  - write: {path: busy, text: now}\n  - name: Busy\n    steps:\n      - {while: 'true', limit: 4000000000, set: {a: 1}}";
    let running = Running::scenario(&sandbox, &scenario(&[MAKE, busy]), &[]);
    wait_until("the loop starts", || sandbox.path("busy").exists());
    running.signal(Signal::INT);
    running.finish().exits(130);
    assert!(store.things().is_empty());
}

#[test]
fn a_request_that_owes_a_clean_up_may_finish_first() {
    let (store, sandbox) = Store::with_project("");
    let running = Running::scenario(&sandbox, &scenario(&[&MAKE.replacen("/things", "/held/things", 1), MAKE]), &[]);
    store.wait_for("POST /held/things");
    running.signal(Signal::INT);
    running.wait_to_say("stopping and cleaning up");
    store.release();
    running.finish().exits(130);
    assert_eq!(store.server.calls(), ["POST /held/things", "DELETE /things/t1"]);
}

#[test]
fn a_second_ctrl_c_gives_up_and_leaves_the_rest_to_sweep() {
    let (store, sandbox) = Store::with_project("");
    let stuck = "\n  - set: {a: 1}\n    cleanup:\n      - get: ${{ api }}/held\n        timeout: 10m";
    let running = Running::scenario(&sandbox, &scenario(&[MAKE, stuck, WAIT]), &[]);
    store.wait_for("GET /waiting");
    running.signal(Signal::INT);
    store.wait_for("GET /held");
    // One that follows the first at once is taken for its echo.
    std::thread::sleep(Duration::from_millis(150));
    running.signal(Signal::INT);
    running.finish().exits(130).says("giving up").says("2 clean-ups pending");
    assert!(sandbox.result("s")["left_behind"].to_string().contains("id t1"));
    assert_eq!(store.things(), ["t1"]);
    store.release();
    sandbox.jaunt(&["sweep"]).exits(0);
    assert!(store.things().is_empty());
}

#[test]
fn clean_up_outlasts_the_scenarios_timeout() {
    let (store, sandbox) = Store::with_project("");
    let running = Running::scenario(&sandbox, &scenario(&[MAKE, WAIT, FINALLY, "\ntimeout: 1s"]), &[]);
    running.finish().exits(1).says("timeout of 1s ran out");
    assert!(store.server.calls().ends_with(&["DELETE /things/t1".into(), "GET /finally".into()]));
}

#[test]
fn fail_fast_cleans_up_the_others_and_leaves_no_stale_result() {
    let (store, sandbox) = Store::with_project("");
    sandbox.write("a.yaml", scenario(&[MAKE, WAIT]));
    sandbox.write("b.yaml", "name: b\nsteps:\n  - get: ${{ api }}/held/status/500");
    sandbox.write("c.yaml", "name: c\nsteps:\n  - get: ${{ api }}/c").jaunt(&["run", "c.yaml"]).exits(0);
    let running = Running::start(&mut sandbox.command(&["run", ".", "-j", "2", "--fail-fast"]));
    store.wait_for("GET /waiting");
    store.release();
    running.finish().exits(1).says("stopped by --fail-fast");
    assert!(store.things().is_empty() && sandbox.result("s")["ok"] == false);
    assert!(!sandbox.path("results/c.json").exists() || sandbox.result("c")["steps"] == serde_json::json!([]));
}

#[test]
fn an_earlier_pass_does_not_survive_a_kill_or_an_invalid_file() {
    let (store, sandbox) = Store::with_project("");
    sandbox.run(&scenario(&[MAKE]), &[]).exits(0);
    sandbox.run(&scenario(&[MAKE, "\n  - gte: nothing"]), &[]).exits(2);
    assert!(!sandbox.path("results/s.json").exists());
    sandbox.run(&scenario(&[MAKE]), &[]).exits(0);
    let running = Running::scenario(&sandbox, &scenario(&[WAIT]), &[]);
    store.wait_for("GET /waiting");
    running.kill();
    assert!(!sandbox.path("results/s.json").exists());
}

#[test]
fn closed_output_changes_nothing() {
    let (store, sandbox) = Store::with_project("");
    sandbox.write("s.yaml", scenario(&[MAKE, "\n  - get: ${{ api }}/held/status/500"]));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    store.release();
    let mut command = sandbox.command(&["run", "s.yaml", "-v"]);
    let status = command.stdout(writer.try_clone().unwrap()).stderr(Stdio::from(writer)).status().unwrap();
    assert_eq!(status.code(), Some(1));
    assert!(store.things().is_empty() && sandbox.result("s")["ok"] == false);
}

#[test]
fn a_failed_clean_up_names_what_is_left_and_stops_no_other() {
    let (store, sandbox) = Store::with_project("");
    let failing = MAKE.replace("delete: ${{ api }}/things/", "get: ${{ api }}/status/500?");
    let ran = sandbox.run(&scenario(&[MAKE, "\n    expect: {status: 201}", &failing, FINALLY]), &[]);
    ran.exits(1).says("may be left behind (id t2)").says("1 clean-up pending");
    assert_eq!(store.server.calls()[3..], ["DELETE /things/t1", "GET /finally"]);
}

#[test]
fn a_clean_up_without_its_capture_sends_nothing() {
    let closed = ClosedPort::hold();
    for (url, may_be_left) in [("${{ api }}/status/409", false), (&closed.url, false), ("${{ api }}/status/502", true)]
    {
        let (store, sandbox) = Store::with_project("");
        let ran = sandbox.run(&scenario(&[MAKE, &MAKE.replacen("${{ api }}/things", url, 1)]), &[]);
        assert_eq!(ran.exits(1).output().contains("may be left behind"), may_be_left, "{}", ran.output());
        assert_eq!(sandbox.journals().len(), usize::from(may_be_left));
        let deletes: Vec<_> = store.server.calls().into_iter().filter(|call| call.starts_with("DELETE")).collect();
        assert_eq!(deletes, ["DELETE /things/t1"]);
    }
}

#[test]
fn each_pass_try_and_flow_owes_its_own_clean_up() {
    let (store, sandbox) = Store::with_project("");
    sandbox.write("f.yaml", format!("flow: f\nsteps:{MAKE}"));
    let steps = [
        "\n  - use: f.yaml",
        MAKE,
        "\n    repeat: 2",
        MAKE,
        "\n    expect: {$.id: never}\n    poll: {every: 0s, tries: 2}",
    ];
    sandbox.run(&scenario(&steps), &[]).exits(1);
    assert_eq!(store.server.calls()[5..], [5, 4, 3, 2, 1].map(|number| format!("DELETE /things/t{number}")));
}

#[test]
fn a_hang_up_is_ignored_under_nohup() {
    for more in [&[][..], &["--watch"]] {
        let (store, sandbox) = Store::with_project("");
        sandbox.write("scenario.yaml", scenario(&[MAKE, WAIT]));
        let mut nohup = std::process::Command::new("nohup");
        nohup.args([env!("CARGO_BIN_EXE_jaunt"), "run", "scenario.yaml"]).args(more);
        let running = Running::start(nohup.current_dir(sandbox.path("")).env_clear().stdin(Stdio::null()));
        store.wait_for("GET /waiting");
        running.signal(Signal::HUP);
        // Linux shows that the hang-up was dropped, and not merely heard after the signal that follows.
        if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", running.id())) {
            let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:")).unwrap();
            assert_eq!(u64::from_str_radix(ignored.trim(), 16).unwrap() & 1, 1);
        }
        running.signal(Signal::TERM);
        running.finish().exits(143).never_says("SIGHUP");
    }
}
