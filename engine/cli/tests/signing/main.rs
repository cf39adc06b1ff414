//! Hashes, one-time codes and JSON Web Tokens. The RFCs' vectors are in `scenarios/examples`.

#[path = "../support/mod.rs"]
mod support;

mod jwt;
mod secrets;

use support::Sandbox;

/// Evaluates each expression in a step of its own, and wants each to fail with its words.
#[track_caller]
fn all_fail(sandbox: &Sandbox, cases: &[(&str, &str)]) -> support::Completed {
    let step = |(expression, _): &(&str, &str)| format!("- set:\n    value: >-\n      ${{{{ {expression} }}}}\n");
    let ran =
        sandbox.run(&format!("name: s\nkeep_going: true\nsteps:\n{}", cases.iter().map(step).collect::<String>()), &[]);
    ran.exits(1).says("scenario.yaml:");
    let result = sandbox.result("s");
    for (at, (expression, words)) in cases.iter().enumerate() {
        let row = &result["steps"][at];
        assert!(row["ok"] == false && row["detail"].as_str().unwrap().contains(words), "{expression}: {row}");
    }
    ran
}
