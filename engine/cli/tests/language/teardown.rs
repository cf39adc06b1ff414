//! An environment's `teardown`, and what `run.scenarios` tells it.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::api::api;
use crate::support::{Completed, Running, Sandbox, Server, wait_until};

const SETUP: &str = r#"flow: up
steps: [{post: "${{ api }}/up", capture: [id], cleanup: [{delete: "${{ api }}/up"}]}]
outputs: [id]
"#;

const TEARDOWN: &str = r#"flow: down
steps:
  - post: {url: "${{ api }}/down/${{ id }}", json: "${{ run.scenarios }}"}
    cleanup: [{delete: "${{ api }}/down"}]
"#;

const JUDGING: &str = "flow: down\nsteps: [{name: Judge, expect: {run.scenarios: {each: {has: {status: pass}}}}}]";

struct Project {
    sandbox: Sandbox,
    server: Server,
}

impl Project {
    fn new() -> Self {
        let project = Self { sandbox: Sandbox::new(), server: api() };
        project.add(".");
        project
    }

    fn add(&self, folder: &str) {
        let settings = "[env.e]\nsetup = 'up.yaml'\nteardown = 'down.yaml'";
        self.sandbox.write(&format!("{folder}/jaunt.toml"), format!("vars.api = '{}'\n{settings}", self.server.url));
        self.sandbox.write(&format!("{folder}/up.yaml"), SETUP).write(&format!("{folder}/down.yaml"), TEARDOWN);
    }

    fn scenario(&self, name: &str, text: &str) -> &Self {
        self.sandbox.write(&format!("{name}.yaml"), format!("name: {}\n{text}", name.replace('/', "-")));
        self
    }

    fn run(&self, arguments: &[&str]) -> Completed {
        self.sandbox.jaunt(&[&["run", ".", "--jobs", "1"], arguments].concat())
    }

    /// `run.scenarios`, for each time that a teardown ran.
    fn told(&self) -> Vec<Value> {
        let requests = self.server.requests();
        let posts = requests.iter().filter(|request| request.path().starts_with("/down/"));
        posts.map(|request| serde_json::from_str(&request.text()).unwrap()).collect()
    }

    fn statuses(&self) -> Vec<String> {
        let status = |one: &Value| format!("{} {}", one["name"].as_str().unwrap(), one["status"].as_str().unwrap());
        let line = |all: &Value| all.as_array().unwrap().iter().map(status).collect::<Vec<_>>().join(", ");
        self.told().iter().map(line).collect()
    }
}

const PASSES: &str = "steps: [{set: {a: 1}}]";
const FAILS: &str = "steps: [{name: Break, fail: broken}]";

#[test]
fn it_runs_between_the_scenarios_and_the_cleanups_of_setup_and_is_told_of_each() {
    let project = Project::new();
    let steps = "steps: [{name: Make, post: '${{ api }}/a', capture: {n: $.id}}, {report: part, set: {m: 2}}]";
    project.scenario("a", &format!("{steps}\noutputs: [n, {{twice: '${{{{ m * 2 }}}}'}}]"));
    project.scenario("b", "steps: [{set: {early: 1}}, {fail: broken}, {set: {late: 1}}]\noutputs: [early, late]");
    project.scenario("c", &format!("skip: not today\n{PASSES}"));
    project.run(&[]).exits(1);
    assert_eq!(project.server.calls(), ["POST /up", "POST /a", "POST /down/1", "DELETE /down", "DELETE /up"]);
    assert_eq!(project.statuses(), ["a pass, b fail, c skipped"]);
    let told = &project.told()[0];
    assert_eq!(told[0]["outputs"], json!({"n": 1, "twice": 4}));
    assert_eq!([&told[0]["steps"][0]["name"], &told[0]["reports"][0]["name"]], ["Make", "part"]);
    assert!(told[0]["ms"].is_u64());
    assert_eq!(told[1]["outputs"], json!({"early": 1}));
    assert_eq!([&told[1]["detail"], &told[2]["detail"]], ["broken", "not today"]);
    assert!(!project.sandbox.path("results/teardown.json").exists());
}

#[test]
fn an_output_without_a_value_fails_a_scenario_that_would_pass() {
    let project = Project::new();
    project.scenario("a", "steps: [{set: {a: 1}}, {if: 'false', set: {b: 1}}]\noutputs: [b]");
    project.run(&[]).exits(1).says("the output `b`");
    assert_eq!(project.statuses(), ["a fail"]);
}

#[test]
fn it_runs_after_fail_fast_but_not_after_a_failed_setup() {
    let project = Project::new();
    project.scenario("a", FAILS).scenario("b", PASSES).run(&["--fail-fast"]).exits(1);
    project.sandbox.edit("up.yaml", "/up\", capture", "/status/500\", capture");
    project.run(&[]).exits(1);
    assert_eq!(project.statuses(), ["a fail, b not_reached"]);
}

#[test]
fn it_runs_after_an_interrupt() {
    let project = Project::new();
    let waits = "name: a\nsteps: [{get: '${{ api }}/waiting'}, {sleep: 10m}]";
    let running = Running::scenario(&project.sandbox, waits, &[]);
    wait_until("the scenario waits", || project.server.calls().contains(&"GET /waiting".into()));
    running.signal(Signal::INT);
    running.finish().exits(130);
    assert_eq!(project.server.calls()[2..], ["POST /down/1", "DELETE /down", "DELETE /up"]);
    assert_eq!(project.statuses(), ["a fail"]);
}

#[test]
fn each_project_and_each_shard_tells_of_its_own_scenarios() {
    let project = Project::new();
    project.add("other");
    project.scenario("a", PASSES).scenario("other/b", PASSES).run(&[]).exits(0);
    assert_eq!(project.statuses(), ["other-b pass", "a pass"]);

    let project = Project::new();
    project.scenario("a", PASSES).scenario("b", PASSES);
    project.run(&["--shard", "1/2"]).exits(0);
    project.run(&["--shard", "2/2"]).exits(0);
    let mut statuses = project.statuses();
    statuses.sort();
    assert_eq!(statuses, ["a pass", "b pass"]);
}

#[test]
fn its_failure_is_a_result_that_last_failed_runs_again() {
    let project = Project::new();
    project.sandbox.write("down.yaml", "flow: down\nsteps: [{name: Down, get: '${{ api }}/states/500,200'}]");
    project.scenario("a", "steps: [{get: '${{ api }}/a'}]").run(&[]).exits(1).says("jaunt run a.yaml");
    assert_eq!(project.sandbox.steps("teardown"), [("Down".to_owned(), false)]);
    assert_eq!(project.server.calls().last().unwrap(), "DELETE /up");
    project.run(&["--last-failed"]).exits(0);
    assert_eq!(project.server.calls().iter().filter(|call| *call == "GET /a").count(), 2);
    assert!(!project.sandbox.path("results/teardown.json").exists());
}

#[test]
fn a_later_shard_cannot_hide_its_failure_from_merge() {
    let project = Project::new();
    project.sandbox.write("down.yaml", "flow: down\nsteps: [{get: '${{ api }}/states/500,200'}]");
    project.scenario("a", PASSES).scenario("b", PASSES);
    project.run(&["--shard", "1/2"]).exits(1);
    project.run(&["--shard", "2/2"]).exits(0);
    project.sandbox.jaunt(&["merge", "results", "--results", "merged"]).exits(1).says("teardown");
}

#[test]
fn it_may_find_nothing_to_do() {
    let project = Project::new();
    project.sandbox.write("down.yaml", "flow: down\nsteps: [{if: run.scenarios | length > 1, fail: too many}]");
    project.scenario("a", PASSES).run(&[]).exits(0);
}

#[test]
fn it_does_not_judge_a_drill() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.e]\nmocks = ['m.yaml']\nteardown = 'down.yaml'").write("down.yaml", JUDGING);
    sandbox.write("m.yaml", "mock: m\nhosts: [m.test]\nroutes: [{route: GET /, respond: 200}]");
    sandbox.write("a.yaml", "name: a\nsteps: [{name: Ask, get: 'http://m.test/'}]");
    let drill = "{name: down, scenario: a, fails_at: Ask, faults: [{mock: m, route: GET /, respond: 500}]}";
    sandbox.write("drills.yaml", format!("drills: [{drill}]"));
    sandbox.jaunt(&["drill", "."]).exits(0);
    sandbox.jaunt(&["check", "."]).exits(0).never_says("nothing here uses");
    sandbox.jaunt(&["explain", "."]).exits(0).says("teardown of e");
}

#[test]
fn a_sweep_finishes_its_cleanup_and_does_not_run_it_again() {
    let project = Project::new();
    let cleanup = "[{delete: '${{ api }}/states/500,200?${{ run.scenarios[0].name }}'}]";
    let flow = format!("flow: down\nsteps: [{{post: '${{{{ api }}}}/once', cleanup: {cleanup}}}]");
    project.sandbox.write("down.yaml", flow);
    project.scenario("a", PASSES).run(&[]).exits(1);
    project.sandbox.jaunt(&["sweep"]).exits(0);
    assert_eq!(project.server.calls()[4..], ["POST /up", "DELETE /states/500,200?a", "DELETE /up"]);
}

#[test]
fn mistakes_are_found_before_the_run() {
    let project = Project::new();
    project.scenario("a", "steps: [{expect: {run.scenarios: []}}]");
    project.run(&[]).exits(2).says("`run.scenarios` has a value only in an environment's `teardown`");
    project.sandbox.write("down.yaml", "flow: down\ninputs: [x]\nsteps: [{get: '${{ nowhere }}'}]");
    let ran = project.scenario("a", PASSES).run(&[]);
    ran.exits(2).says("a `teardown` flow is given no inputs").says("`nowhere` is used before");
    assert!(project.server.calls().is_empty());
}
