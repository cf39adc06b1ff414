//! Runs that are stopped at a random moment and then swept.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use crate::dice::SeededRandom;
use crate::support::{Reply, Running, Sandbox, Server, wait_until};

const SCENARIO: &str = "
name: s
steps:
  - repeat: 3
    steps:
      - name: Make number ${{ item }}
        post: ${{ api }}/things/n${{ item }}
        capture: {id: $.id}
        cleanup:
          - delete: ${{ api }}/things/${{ id }}
            expect: {status: {one_of: [200, 404]}}
      - get: ${{ api }}/things/${{ id }}
";

const REQUESTS: usize = 9;

/// Gives how many things were made, and how many stayed because their id never arrived.
fn stop_and_sweep(seed: u64, signal: Signal) -> (usize, usize) {
    let mut dice = SeededRandom(seed);
    let things = Arc::new(Mutex::new(BTreeSet::from(["foreign".to_owned()])));
    let shared = things.clone();
    let answered = Arc::new(AtomicUsize::new(0));
    let counted = answered.clone();
    let server = Server::start(move |request| {
        let id = request.path().rsplit('/').next().unwrap();
        let found = match request.method.as_str() {
            "POST" => shared.lock().unwrap().insert(id.into()),
            "DELETE" => shared.lock().unwrap().remove(id),
            _ => true,
        };
        counted.fetch_add(1, Ordering::SeqCst);
        std::thread::sleep(Duration::from_millis(4));
        Reply::json(if found { 200 } else { 404 }, json!({"id": id}))
    });
    let sandbox = Sandbox::new();
    let running = Running::scenario(&sandbox, SCENARIO, &["--var", &server.var()]);
    let after = dice.below(REQUESTS + 1);
    wait_until("the moment comes", || answered.load(Ordering::SeqCst) >= after);
    std::thread::sleep(Duration::from_micros(dice.below(6_000) as u64));
    running.signal(signal);
    let ran = running.finish();
    let stayed_before_sweep = things.lock().unwrap().len() - 1;
    let swept = sandbox.jaunt(&["sweep"]);

    let calls = server.calls();
    let mut left = things.lock().unwrap().clone();
    let story = format!("seed {seed}, {signal:?}: {calls:?}\n{}{}", ran.output(), swept.output());
    assert!(left.remove("foreign"), "{story}");
    for deleted in calls.iter().filter_map(|call| call.strip_prefix("DELETE ")) {
        assert!(calls.contains(&format!("POST {deleted}")), "{story}");
    }
    if signal != Signal::KILL {
        assert!(stayed_before_sweep == 0 && swept.stdout.contains("nothing to sweep"), "{story}");
    }
    for id in &left {
        let is_last_word =
            calls.iter().rfind(|call| !call.starts_with("DELETE")) == Some(&format!("POST /things/{id}"));
        let is_named = swept.output().contains(&format!("what `Make number {}` made may be left behind", &id[1..]));
        assert!(is_last_word && is_named && swept.code == Some(1), "{story}");
    }
    assert!(swept.code == Some(0) || swept.output().contains("never arrived"), "{story}");
    assert_eq!(swept.code == Some(0), !sandbox.journals().concat().contains("owed"), "{story}");
    (calls.iter().filter(|call| call.starts_with("POST")).count(), left.len())
}

fn stop_many(runs: u64) {
    for (first, signal) in [Signal::INT, Signal::TERM, Signal::KILL].into_iter().enumerate() {
        let counts: Vec<_> = (first as u64..runs).step_by(3).map(|seed| stop_and_sweep(seed, signal)).collect();
        let (made, named) = counts.iter().fold((0, 0), |sum, count| (sum.0 + count.0, sum.1 + count.1));
        println!("{signal:?}: {} runs made {made} things; {named} stayed, each named", counts.len());
        assert!(made > 0);
    }
}

#[test]
fn stopped_runs_leave_nothing_unnamed() {
    stop_many(18);
}

#[test]
#[ignore = "200 runs"]
fn two_hundred_stopped_runs_leave_nothing_unnamed() {
    stop_many(200);
}
