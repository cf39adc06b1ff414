//! The scenarios under `scenarios/httpbin/`, against httpbin.

mod support;

use support::{Httpbin, Sandbox, repository};

#[test]
fn every_scenario_passes_against_httpbin() {
    let httpbin = Httpbin::start();
    let sandbox = Sandbox::new();
    let folder = repository().join("engine/cli/tests/scenarios/httpbin");
    let scenarios = folder.read_dir().unwrap().filter(|entry| entry.as_ref().unwrap().path().is_file()).count();
    sandbox
        .jaunt(&["run", folder.to_str().unwrap(), "--var", &httpbin.var(), "--jobs", "4"])
        .exits(0)
        .says(&format!("{scenarios} passed, 0 failed in"));
}
