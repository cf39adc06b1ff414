//! `state` and `store`.

use std::io::Read;

use crate::{COUNTER, project, run, serve};

#[test]
fn two_hundred_concurrent_increments_lose_none() {
    // The loop is long enough that an interpreter which took turns inside it would be caught.
    let sandbox = project(
        r#"
- route: POST /count
  steps:
    - sleep: 1ms
    - set: {before: "${{ state.count }}"}
    - {repeat: 300, set: {after: "${{ before + 1 }}"}}
    - store: {at: count, value: "${{ after }}"}
    - respond: {body: "${{ after }}"}"#,
    );
    let served = serve(&sandbox);
    let asked: Vec<_> = (0..200).map(|_| served.begin("POST /count", &[], "")).collect();
    let count = |mut stream: std::net::TcpStream| {
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer.lines().last().unwrap().parse::<u32>().unwrap()
    };
    let mut counts: Vec<_> = asked.into_iter().map(count).collect();
    counts.sort_unstable();
    assert_eq!(counts, Vec::from_iter(1..=200));
}

#[test]
fn a_route_that_waits_lets_others_run() {
    let waiting =
        "- {route: GET /wait, steps: [{expect: {state.count: 1}, poll: {every: 5ms, for: 1m}}, {respond: 204}]}";
    let served = serve(&project(&format!("{COUNTER}{waiting}")));
    let mut waiting = served.begin("GET /wait", &[], "");
    let mut answer = String::new();
    assert_eq!(served.post_json("/count", "").0, 200);
    waiting.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 204"), "{answer}");
}

#[test]
fn a_route_still_waiting_at_the_end_does_not_fail_the_scenario() {
    let sandbox = project("- {route: GET /slow, steps: [{start: [sleep, '600']}, {sleep: 1h}, {respond: 200}]}");
    run(&sandbox, "- {get: '${{ api }}/slow', timeout: 500ms, expect: {error.kind: timeout}}").exits(0);
}

#[test]
fn each_scenario_has_its_own_state_faults_and_calls() {
    let scenario = r#"
name: test
matrix: [{n: 1}, {n: 2}, {n: 3}, {n: 4}]
steps:
- {repeat: "${{ n }}", parallel: 4, post: "${{ api }}/count"}
- {get: "${{ api }}/count", expect: {$.count: "${{ n }}"}}
- {get: "${{ api }}/__mock/calls", expect: {$: {length: "${{ n + 1 }}"}}}
- post: {url: "${{ api }}/__mock/fault", json: {route: ANY /count, respond: 503}}"#;
    for jobs in ["1", "4"] {
        project(COUNTER).run(scenario, &["--jobs", jobs]).exits(0).says("4 passed");
    }
}

#[test]
fn store_sets_appends_and_removes() {
    let sandbox = project(
        r#"
- route: GET /
  steps:
    - store: {at: [a, b.c], value: null}
    - store: {at: [a, gone], value: 1}
    - {for_each: [1, 2, 3], store: {at: list, append: "${{ item }}"}}
    - store: {at: [a, gone], remove: true}
    - store: {remove: [list, 0]}
    - store: {remove: [never, there]}
    - respond: {json: "${{ state }}"}"#,
    );
    run(&sandbox, "- get: ${{ api }}/\n  expect: {$: {equals: {count: 0, a: {b.c: null}, list: [2, 3]}}}").exits(0);
}
