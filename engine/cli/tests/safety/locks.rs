//! `lock`, across processes.

use rustix::process::Signal;

use crate::store::{Store, WAIT, scenario};
use crate::support::Running;

#[test]
fn a_waiter_says_who_holds_the_lock_and_gets_it_after_a_kill() {
    let (store, sandbox) = Store::with_project("");
    let holder = Running::scenario(&sandbox, &scenario(&[WAIT, "\nlock: [the/account]"]), &[]);
    store.wait_for("GET /waiting");
    sandbox.write("next.yaml", "name: next\nlock: [the/account]\nsteps:\n  - get: ${{ api }}/next");
    let [waiter, impatient] = [(); 2].map(|()| Running::start(&mut sandbox.command(&["run", "next.yaml"])));
    for running in [&waiter, &impatient] {
        running.wait_to_say(&format!("waiting for the lock `the/account`, held by s in process {}", holder.id()));
    }
    impatient.signal(Signal::INT);
    impatient.finish().exits(130).says("while waiting for the lock");
    assert_eq!(store.server.calls(), ["GET /waiting"]);
    holder.kill();
    waiter.finish().exits(0);
}

#[test]
fn another_environment_has_locks_of_its_own() {
    let (store, sandbox) = Store::with_project("[env.one]\n[env.two]");
    let _holder = Running::scenario(&sandbox, &scenario(&[WAIT, "\nlock: [a]"]), &["--env", "one"]);
    store.wait_for("GET /waiting");
    Running::scenario(&sandbox, &scenario(&["\n  - set: {a: 1}\nlock: [a]"]), &["--env", "two"]).finish().exits(0);
}

#[test]
fn holders_never_overlap_or_deadlock_whatever_order_they_name_locks_in() {
    let (store, sandbox) = Store::with_project("");
    let steps = "\n  - get: ${{ api }}/enter\n    cleanup: [{get: '${{ api }}/leave'}]\n  - sleep: 10ms\nmatrix: [{n: 1}, {n: 2}]\nlock: ";
    let start = |(at, locks): (usize, &str)| {
        let file = format!("{at}.yaml");
        Running::start(&mut sandbox.write(&file, scenario(&[steps, locks])).command(&["run", &file]))
    };
    let all: Vec<_> = ["[a, b]", "[b, a]", "[b, c, a, a]"].into_iter().enumerate().map(start).collect();
    all.into_iter().for_each(|running| _ = running.finish().exits(0));
    assert_eq!(store.server.calls(), ["GET /enter", "GET /leave"].repeat(6));
}

#[test]
fn a_lock_may_have_a_name_that_no_file_could() {
    let (store, sandbox) = Store::with_project("");
    let lock = format!("\nlock: [{}]", "é".repeat(100));
    let _holder = Running::scenario(&sandbox, &scenario(&[WAIT, &lock]), &[]);
    store.wait_for("GET /waiting");
    Running::start(&mut sandbox.command(&["run", "scenario.yaml"])).wait_to_say("waiting for the lock `é");
}
