//! `jaunt.toml`, environments, and which files of a folder run.

use crate::api::{play, play_with};
use crate::support::Sandbox;

fn passing(name: &str) -> String {
    format!("name: {name}\nsteps: [{{set: {{x: 1}}}}]\n")
}

#[test]
fn variables_win_in_the_documented_order() {
    let project =
        "[vars]\na = 'p'\nb = 'p'\nc = 'p'\nd = 'p'\ne = 'p'\n[env.one.vars]\nb = 'e'\nc = 'e'\nd = 'e'\ne = 'e'";
    let scenario = r#"
vars: {c: s, d: s, e: s, from_d: "${{ d }}"}
steps:
  - set: {e: set}
  - expect: {a: p, b: e, c: s, d: "1", from_d: "1", e: set, run.env: one}
"#;
    play_with(&[("jaunt.toml", project)], scenario, &["--var", "d=1", "--var", "e=1"]).exits(0);
}

#[test]
fn several_environments_need_a_default_or_a_choice() {
    let environments = "[env.one]\n[env.two]";
    let scenario = "steps: [{expect: {run.env: two}}]";
    let with =
        |head: &str, arguments| play_with(&[("jaunt.toml", &format!("{head}{environments}"))], scenario, arguments);
    with("", &[]).exits(2).says("--env");
    with("", &["--env", "two"]).exits(0);
    with("", &["--env", "tow"]).exits(2).says("two");
    with("default_env = 'two'\n", &[]).exits(0);
    with("default_env = 'two'\n", &["--env", "one"]).exits(1);
}

#[test]
fn the_nearest_project_applies() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "vars = {at = 'top', only_top = 1}").write("in/jaunt.toml", "vars.at = 'in'");
    sandbox.write("in/deep/a.yaml", "name: a\nsteps: [{expect: {at: in, only_top: {exists: false}}}]");
    sandbox.write("b.yaml", "name: b\nsteps: [{expect: {at: top}}]").jaunt(&["run", "."]).exits(0);
    assert_eq!(["a", "b"].map(|name| sandbox.steps(name).len()), [1, 1]);
}

#[test]
fn setup_runs_once_and_its_failure_stops_the_run() {
    let with = |path: &str| {
        let flow = format!("flow: setup\nsteps: [{{get: '${{{{ api }}}}{path}'}}]\noutputs: {{made: ready}}");
        let files = [("jaunt.toml", "[env.one]\nsetup = 'setup.yaml'"), ("setup.yaml", &flow)];
        play_with(&files, "matrix: [{n: 1}, {n: 2}]\nsteps: [{get: '${{ api }}/${{ made }}'}]", &[])
    };
    with("/setup").exits(0).called(&["GET /setup", "GET /ready", "GET /ready"]);
    with("/status/500").exits(1).called(&["GET /status/500"]);
}

#[test]
fn a_folder_runs_its_scenarios_in_path_order_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("b/z.yml", passing("second")).write("a.toml", "name = 'first'\nsteps = [{set = {x = 1}}]");
    sandbox.write(".hidden/h.yaml", passing("hidden")).write("ignored/i.yaml", passing("ignored"));
    sandbox.write(".git/HEAD", "").write(".gitignore", "ignored/\n").write("data.yaml", "users: [ada]");
    sandbox
        .write("flow.yaml", "flow: f\nsteps: [{fail: x}]")
        .write("jaunt.toml", "default_env = 'one'\n[env.one]\n[env.two]");
    sandbox.write("c.yaml", passing("elsewhere") + "envs: [two]");
    sandbox.write("d.yaml", "name: parked\nskip: broken for now\nsteps: [{fail: x}]");
    let ran = sandbox.jaunt(&["run", ".", "--jobs", "1"]);
    ran.exits(0).says("broken for now").never_says("hidden").never_says("ignored");
    assert!(ran.stdout.find("first").unwrap() < ran.stdout.find("second").unwrap());
    assert!(!sandbox.path("results/elsewhere.json").exists());
}

#[test]
fn a_run_of_nothing_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.jaunt(&["run", "."]).exits(2).says("nothing to run");
    sandbox.jaunt(&["run", "gone.yaml"]).exits(2).says("gone.yaml");
    play("skip: later\nsteps: [{fail: x}]").exits(2).says("nothing to run");
    let steps = "steps: [{if: run.env == 'default', skip: not here}, {fail: x}]";
    let skipped = play(steps);
    skipped.exits(2).says("nothing to run");
    assert_eq!(skipped.sandbox.result("s")["skipped"], "not here");
    play_with(&[("other.yaml", "name: other\nsteps: [{sleep: 1ms}]")], steps, &["other.yaml"]).exits(0);
}

#[test]
fn holders_of_a_lock_never_overlap() {
    let steps = "steps: [{get: '${{ api }}/in'}, {sleep: 30ms}, {get: '${{ api }}/out'}]";
    let played = play_with(&[], &format!("lock: [db]\nmatrix: [{{n: 1}}, {{n: 2}}]\n{steps}"), &["--jobs", "2"]);
    played.exits(0).called(&["GET /in", "GET /out", "GET /in", "GET /out"]);
}
