//! Each kind of fault, as a scenario meets it.

use serde_json::json;

use crate::{COUNTER, project, run, serve};

/// The fault spoils the second and third of four requests, each as `spoilt` expects. `count` is what the fourth gets.
#[track_caller]
fn strikes(fault: &str, spoilt: &str, count: u32) {
    let steps = r#"
- post: {url: "${{ api }}/__mock/fault", json: {route: POST /count, after: 1, times: 2, FAULT}}
- {post: "${{ api }}/count", expect: {$.count: 1}}
- {get: "${{ api }}/count", expect: {$.count: 1}}
- {repeat: 2, post: "${{ api }}/count", SPOILT}
- {post: "${{ api }}/count", expect: {$.count: COUNT}}"#;
    let steps = steps.replace("FAULT", fault).replace("SPOILT", spoilt).replace("COUNT", &count.to_string());
    run(&project(COUNTER), &steps).exits(0);
}

#[test]
fn respond_takes_the_routes_place() {
    strikes("respond: 503", "expect: {status: 503}", 2);
    let fault = "respond: {status: 429, headers: {retry-after: 1}, json: {a: b}}";
    strikes(fault, "expect: {status: 429, headers.retry-after: '1', $.a: b}", 2);
}

#[test]
fn delay_holds_the_route_back() {
    strikes("delay: 1h", "timeout: 500ms, expect: {error.kind: timeout}", 2);
    strikes("delay: 1ms", "expect: {status: 200}", 4);
}

#[test]
fn drop_loses_the_request_or_its_answer() {
    strikes("drop: true", "expect: {error.kind: reset}", 2);
    strikes("drop: after", "expect: {error.kind: reset}", 4);
}

#[test]
fn stall_sends_the_status_and_never_the_whole_body() {
    strikes("stall: true", "timeout: 2s, expect: {status: 200, error.kind: timeout}", 4);
}

#[test]
fn replace_edits_the_status_the_headers_and_the_body() {
    strikes("replace: {pattern: 200 OK, with: '202'}", "expect: {status: 202, $.count: {at_least: 2}}", 4);
    strikes("replace: {pattern: application/json, with: a/b}", "expect: {headers.content-type: a/b}", 4);
    strikes(r"replace: {pattern: ':(\d)', with: ':-${1}000'}", "expect: {$.count: {one_of: [-2000, -3000]}}", 4);
}

#[test]
fn faults_queue_up_and_one_without_times_stays() {
    let served = serve(&project(COUNTER));
    for fault in [
        json!({"route": "GET /count", "if": "request.query.big is defined", "respond": 413}),
        json!({"route": "GET /count", "times": 1, "respond": 502}),
        json!({"route": "ANY /{any}", "times": 2, "respond": 503}),
    ] {
        assert_eq!(served.post_json("/__mock/fault", fault).0, 200);
    }
    let statuses = ["?big", "", "", "", "", "?big", "?big"].map(|query| served.get(&format!("/count{query}")).0);
    assert_eq!(statuses, [413, 502, 503, 503, 200, 413, 413]);
}

#[test]
fn a_wrong_fault_is_refused_with_the_reason() {
    let served = serve(&project(COUNTER));
    let when = |condition: &str| json!({"route": "GET /count", "drop": true, "if": condition});
    for (fault, reason) in [
        (json!({"route": "GET /count"}), "exactly one of"),
        (json!({"route": "GET /count", "drop": true, "stall": true}), "exactly one of"),
        (json!({"route": "/count", "drop": true}), "is not a route"),
        (json!({"route": "GET /count", "drop": true, "time": 1}), "time"),
        (json!({"route": "GET /count", "delay": 5}), "unit"),
        (json!({"route": "GET /count", "drop": true, "mock": "other"}), "no mock `other`"),
        (json!({"route": "GET /count", "replace": {"pattern": "(", "with": ""}}), "regex"),
        (when("env.HOME is defined"), "not `env`"),
        (when("load('none.toml') is defined"), "cannot `load`"),
        (when("(load)('jaunt.toml') is defined"), "cannot `load`"),
    ] {
        let (status, body) = served.post_json("/__mock/fault", &fault);
        assert!(status == 400 && body.contains(reason), "{fault}: {status} {body}");
    }
    assert_eq!(served.get("/count").0, 200);
}

#[test]
fn an_error_in_a_faults_if_fails_the_mock() {
    for condition in ["request.jsno.kind == 1", "state.count", "request.method > 3"] {
        let fault = json!({"route": "GET /count", "if": condition, "respond": 503});
        let steps = format!(
            "- post: {{url: 'https://api.invalid/__mock/fault', json: {fault}}}\n\
             - {{get: 'https://api.invalid/count', on_fail: ignore}}"
        );
        run(&project(COUNTER), &steps).exits(1).says("the `if` of the fault on `GET /count`");
    }
}
