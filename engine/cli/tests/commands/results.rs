//! Result files.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::{calling, server};

#[test]
fn a_result_has_the_steps_that_ran() {
    let server = server();
    let sandbox = Sandbox::new();
    let scenario = r#"
name: shop
steps:
  - name: Open
    get: ${{ api }}/?page=2
    stopwatch: start
    cleanup: [{name: Close, delete: "${{ api }}/"}]
  - {name: Wait, sleep: 1ms, detail: rested, stopwatch: stop}
  - {name: Pay, get: "${{ api }}/bad"}
  - {name: Never, sleep: 1ms}
finally: [{name: Last, sleep: 1ms}]"#;
    sandbox
        .write("jaunt.toml", "[env.staging]")
        .run(scenario, &["--var", &server.var(), "--results", "out/put"])
        .exits(1);
    let result = sandbox.json("out/put/shop.json");
    assert_eq!(json!([result["name"], result["env"], result["ok"]]), json!(["shop", "staging", false]));
    let [started, finished] = ["started_at", "finished_at"].map(|field| result[field].as_str().unwrap());
    assert!(started.len() == "2026-10-19T16:05:53.871Z".len() && started < finished, "{started} {finished}");
    assert!(result["elapsed_seconds"].is_number());
    let steps = result["steps"].as_array().unwrap();
    let rows: Value = steps.iter().map(|step| json!([step["name"], step["ok"]])).collect();
    assert_eq!(rows, json!([["Open", true], ["Wait", true], ["Pay", false], ["Close", true], ["Last", true]]));
    assert!(steps.iter().all(|step| step["ms"].is_u64() && step["detail"].is_string()));
    assert_eq!([0, 1, 2].map(|at| &steps[at]["detail"]), ["200", "rested", "status is 500, expected 2xx"]);
}

#[test]
fn every_name_gets_a_file_of_its_own_inside_the_folder() {
    let sandbox = Sandbox::new();
    let long = "é".repeat(200);
    let names = ["../up", "a/b", "a:b", "a-b", "A-B", "..", "con", "শুভ", &long];
    for (at, name) in names.iter().enumerate() {
        sandbox.write(&format!("s/{at}.yaml"), format!("name: '{name}'\nsteps: [{{sleep: 1ms}}]"));
    }
    // The second run replaces the first one's files.
    for _ in 0..2 {
        sandbox.jaunt(&["run", "s"]).exits(0);
    }
    let files: Vec<_> = sandbox
        .path("results")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .filter(|file| !file.ends_with(".manifest"))
        .collect();
    let name_in =
        |file: &String| sandbox.result(file.strip_suffix(".json").unwrap())["name"].as_str().unwrap().to_owned();
    assert_eq!(files.iter().map(name_in).collect::<BTreeSet<_>>(), names.map(str::to_owned).into());
    assert_eq!(files.iter().map(|file| file.to_lowercase()).collect::<BTreeSet<_>>().len(), names.len());
}

#[test]
fn an_earlier_pass_does_not_outlive_a_file_that_became_invalid() {
    let sandbox = Sandbox::new();
    sandbox.write("results/notes.json", "{}").run("name: a\nsteps: [{sleep: 1ms}]", &[]).exits(0);
    assert!(sandbox.result("a").get("elapsed_seconds").is_none());
    sandbox.run("name: a\nsteps: [{sleep: soon}]", &[]).exits(2);
    assert_eq!(["a", "notes"].map(|name| sandbox.path(&format!("results/{name}.json")).exists()), [false, true]);
}

#[test]
fn results_that_cannot_be_written_exit_3_before_anything_is_sent() {
    let server = server();
    let sandbox = Sandbox::new();
    sandbox
        .write("results", "a file")
        .run(&calling("a", ""), &["--var", &server.var()])
        .exits(3)
        .says("cannot write results");
    assert_eq!(server.calls(), [""; 0]);
}
