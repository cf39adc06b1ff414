//! `jaunt drill`.

use crate::support::{Completed, Reply, Sandbox, Server};
use crate::{COUNTER, project};

const SCENARIO: &str = r#"
name: counting
keep_going: true
steps:
- {id: add, name: Add one, post: "${{ api }}/count"}
- {name: It is one, get: "${{ api }}/count", expect: {$.count: 1}}
- {name: After adding, needs: add, set: {a: 1}}
- report: kind
  steps:
    - {name: It is a counter, get: "${{ api }}/count?kind", expect: {headers.x-kind: counter}}"#;

const REFUSED: &str = "faults: [{mock: api, route: POST /count, respond: 503}]";

fn counting() -> Sandbox {
    let sandbox = project(COUNTER);
    sandbox.write("counting.yaml", SCENARIO);
    sandbox
}

fn drill(sandbox: &Sandbox, keys: &str) -> Completed {
    sandbox.write("drills.yaml", format!("drills:\n- {{name: broken, scenario: counting, {keys}}}"));
    sandbox.jaunt(&["drill", "drills.yaml"])
}

#[test]
fn drills_hold_and_the_steps_without_one_are_listed() {
    let sandbox = counting();
    sandbox.write("other.yaml", "name: other\nsteps: [{name: Rest, sleep: 1ms}]").write(
        "drills.yaml",
        r#"
drills:
- {name: by state, scenario: counting, state: {count: 5}, fails_at: It is one, alone: true, detail: {contains: "6"}}
- name: by a fault
  scenario: counting
  report: kind
  faults: [{mock: api, route: GET /count, replace: {pattern: counter, with: clock}}]
  fails_at: It is a counter"#,
    );
    let ran = sandbox.jaunt(&["drill", "."]);
    let (_, unproven) = ran.exits(0).says("2 passed").stdout.split_once("Steps that no drill makes fail:\n").unwrap();
    assert_eq!(unproven, "  counting › Add one\n  counting › After adding\n  other › Rest\n");
    assert!(!sandbox.path("results").exists());
    sandbox.jaunt(&["drill", ".", "--only", "by state"]).exits(0).says("1 passed");
    sandbox.jaunt(&["drill", ".", "--only", "by stat"]).exits(2).says("by state");
    sandbox.jaunt(&["drill", "other.yaml"]).exits(2).says("nothing to run");
}

#[test]
fn only_takes_a_list_and_a_name_that_holds_a_comma() {
    let sandbox = counting();
    let drill = |name| format!("\n- {{name: '{name}', scenario: counting, state: {{count: 5}}, fails_at: It is one}}");
    sandbox.write("drills.yaml", format!("drills:{}", ["a", "b", "a, then c"].map(drill).concat()));
    sandbox.jaunt(&["drill", ".", "--only", "a, b"]).exits(0).says("2 passed").never_says("then c");
    sandbox.jaunt(&["drill", ".", "--only", "a, then c"]).exits(0).says("1 passed").says("then c");
    sandbox.jaunt(&["drill", ".", "--only", "a,z"]).exits(2).says("`z`");
}

#[test]
fn variables_are_the_fault_only_when_there_is_no_other() {
    let sandbox = counting();
    let keys = "vars: {wanted: 2}, fails_at: It is one";
    sandbox.write("counting.yaml", SCENARIO.replace("$.count: 1", "$.count: '${{ wanted }}'") + "\nvars: {wanted: 1}");
    drill(&sandbox, keys).exits(0);
    drill(&sandbox, &format!("state: {{count: 5}}, {keys}")).exits(1).says("fails without the drill too");
}

#[test]
fn a_drill_that_shows_something_else_exits_1() {
    let both = "faults: [{mock: api, route: GET /count, respond: 503}], fails_at: It is one";
    for (keys, reason) in [
        ("state: {unused: 1}, fails_at: Add one".into(), "`counting` passed"),
        (format!("{REFUSED}, fails_at: It is one"), "failed at `Add one`, not at `It is one`"),
        (format!("{REFUSED}, fails_at: Add one, detail: {{contains: '404'}}"), "its detail"),
        (format!("{REFUSED}, fails_at: Add one, alone: true"), "did not fail alone"),
        (format!("{REFUSED}, fails_at: After adding, also_fails: [Add one, It is one]"), "was not reached"),
        (both.into(), "the result `kind` changed too"),
        ("state: {count: text}, fails_at: Add one".into(), "The mock `api` failed on POST /count, so"),
    ] {
        drill(&counting(), &keys).exits(1).says(reason).says("drills.yaml:2");
    }
    drill(&counting(), &format!("{both}, also_fails: kind")).exits(0);
    drill(&counting(), &format!("{REFUSED}, fails_at: Add one, detail: {{contains: '503'}}")).exits(0);
}

#[test]
fn a_step_that_fails_anyway_or_is_skipped_proves_nothing() {
    let sandbox = counting();
    let keys = "state: {count: 5}, fails_at: It is one";
    sandbox.write("counting.yaml", SCENARIO.replace("$.count: 1", "$.count: 2"));
    drill(&sandbox, keys).exits(1).says("fails without the drill too");
    sandbox.write("counting.yaml", format!("skip: later{SCENARIO}"));
    drill(&sandbox, keys).exits(1);
}

#[test]
fn a_scenario_that_resets_its_mock_is_drilled_all_the_same() {
    let sandbox = counting();
    let reset = "steps:\n- post: {url: '${{ api }}/__mock/reset', json: {}}";
    sandbox.write("counting.yaml", SCENARIO.replacen("steps:", reset, 1));
    drill(&sandbox, &format!("{REFUSED}, fails_at: Add one")).exits(0);
}

#[test]
fn drills_overlap() {
    let sandbox = project(COUNTER);
    // Each drill leaves a file and waits for the other's. The run without a drill finds both there.
    let scenario = r#"
name: meeting
steps:
- {get: "${{ api }}/count", capture: {me: $.count}}
- write: {path: "${{ me }}.txt", text: here}
- {for_each: [1, 2], read: "${{ item }}.txt", poll: {every: 5ms, for: 1m}}
- {name: Zero, expect: {me: 0}}"#;
    let one = |count| format!("- {{name: at {count}, scenario: meeting, state: {{count: {count}}}, fails_at: Zero}}\n");
    sandbox.write("meeting.yaml", scenario).write("drills.yaml", format!("drills:\n{}{}", one(1), one(2)));
    sandbox.jaunt(&["drill", "drills.yaml"]).exits(0).says("2 passed");
}

#[test]
fn a_drill_never_runs_in_an_environment_without_mocks() {
    let sandbox = counting();
    let server = Server::start(|_| Reply::new(200, ""));
    let live = format!("[env.live]\nvars.api = '{}'", server.url);
    sandbox.write("jaunt.toml", format!("default_env = 'live'\n{}{live}", sandbox.read("jaunt.toml")));
    drill(&sandbox, &format!("{REFUSED}, fails_at: Add one")).exits(0);
    sandbox.jaunt(&["drill", ".", "--env", "live"]).exits(2).says("needs an environment with mocks");
    assert_eq!(server.calls(), [""; 0]);
}
