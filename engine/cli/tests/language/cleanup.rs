//! What is created is removed, however the scenario ends.

use crate::api::{ScenarioRun, play, play_with};

const UNDO: &str = r#"capture: {id: $.id}, cleanup: [{name: "Delete", delete: "${{ api }}/things/${{ id }}"}]"#;

fn creating(path: &str, modifiers: &str, rest: &str) -> ScenarioRun {
    play(&format!("steps:\n  - {{name: Create, post: '${{{{ api }}}}{path}', {UNDO}, {modifiers}}}\n{rest}"))
}

#[test]
fn clean_ups_run_last_in_first_out_and_then_all_of_finally() {
    let finally = "finally: [{name: F1, fail: x}, {name: F2, get: '${{ api }}/finally'}]";
    let played = creating("/things", "repeat: 2", finally);
    played.exits(1).rows(&["Create", "Create", "Delete", "Delete", "!F1", "F2"]);
    played.called(&["POST /things", "POST /things", "DELETE /things/2", "DELETE /things/1", "GET /finally"]);
}

#[test]
fn a_skip_in_finally_keeps_no_later_step_of_it_from_running() {
    let finally = "finally: [{skip: why}, {get: '${{ api }}/last'}]";
    play(&format!("steps: [{{set: {{x: 1}}}}]\n{finally}")).exits(0).called(&["GET /last"]);
    play(&format!("steps: [{{steps: [{{set: {{x: 1}}}}], {finally}}}]")).exits(0).called(&["GET /last"]);
}

#[test]
fn a_skip_in_a_clean_up_keeps_no_later_step_of_it_from_running() {
    let cleanup = "cleanup: [{skip: why}, {delete: '${{ api }}/last'}]";
    play(&format!("steps: [{{set: {{x: 1}}, {cleanup}}}]")).exits(0).called(&["DELETE /last"]);
}

#[test]
fn a_groups_clean_up_never_takes_an_earlier_steps_capture_for_its_own() {
    let create = "{post: '${{ api }}/things', capture: {id: $.id}}";
    let after = |first: &str| {
        let cleanup = "cleanup: [{delete: '${{ api }}/things/${{ id }}'}]";
        play(&format!("steps: [{create}, {{steps: [{first}, {create}], {cleanup}}}]"))
    };
    after("{fail: early}").exits(1).called(&["POST /things"]);
    let read = after("{get: '${{ api }}/read/${{ id }}'}");
    read.exits(0).called(&["POST /things", "GET /read/1", "POST /things", "DELETE /things/2"]);
}

#[test]
fn a_url_that_is_built_in_a_variable_cannot_lose_its_last_segment() {
    let steps = "steps: [{set: {id: ''}}, {set: {thing: '${{ api }}/things/${{ id }}'}}, {delete: '${{ thing }}'}]";
    play(steps).exits(1).called(&[]).detail_has(1, "`id` gives an empty path segment");
}

#[test]
fn a_started_program_that_crashes_fails_the_scenario_unless_its_code_is_read() {
    let start = "{id: app, start: {command: [sh, -c, 'echo last; exit 3']}}";
    let wait = "{expect: {steps.app.stdout: {contains: last}}, poll: {every: 10ms, for: 20s}}, {sleep: 1s}";
    play(&format!("steps: [{start}, {wait}]")).exits(1).detail_has(3, "ended by itself with exit code 3");
    play(&format!("steps: [{start}, {{expect: {{steps.app.code: 3}}, poll: {{every: 10ms, for: 20s}}}}]")).exits(0);
}

#[test]
fn the_first_failure_stays_the_cause() {
    let played = creating("/things", "expect: {status: 201}", "  - set: {id: other}");
    played.exits(1).rows(&["!Create", "Delete"]).called(&["POST /things", "DELETE /things/1"]);
}

#[test]
fn a_clean_up_sees_the_variables_as_its_pass_left_them() {
    creating("/things", "", "  - set: {id: other}").exits(0).called(&["POST /things", "DELETE /things/1"]);
    let polled = creating("/things", "poll: {every: 1ms, tries: 2}, expect: {$.id: 2}", "");
    polled.exits(0).called(&["POST /things", "POST /things", "DELETE /things/2", "DELETE /things/1"]);
    let mut calls = creating("/things", "repeat: 2, parallel: 2", "").exits(0).server.calls();
    calls.sort();
    assert_eq!(calls[..2], ["DELETE /things/1", "DELETE /things/2"]);
}

#[test]
fn a_scenario_that_times_out_cleans_up_on_a_fresh_deadline() {
    let rest = "  - {name: Wait, sleep: 1h}\ntimeout: 1s\nfinally: [{name: F, sleep: 10ms}]";
    let played = creating("/things", "", rest);
    played.exits(1).rows(&["Create", "!Wait", "Delete", "F"]).called(&["POST /things", "DELETE /things/1"]);
}

#[test]
fn a_clean_up_without_its_capture_sends_nothing() {
    creating("/status/403", "", "").exits(1).rows(&["!Create", "Delete"]).called(&["POST /status/403"]);
    for (path, modifiers) in [("/status/200", ""), ("/status/504", ""), ("/drop", ""), ("/hang", "timeout: 1s")] {
        let played = creating(path, modifiers, "");
        played.exits(1).rows(&["!Create", "!Delete"]).detail_has(1, "may be left behind");
        assert!(played.server.calls().iter().all(|call| call.starts_with("POST")));
    }
}

#[test]
fn a_step_that_never_started_owes_nothing() {
    creating("/things", "if: 'false'", "  - {name: A, set: {x: 1}}").exits(0).rows(&["A"]).called(&[]);
}

#[test]
fn a_failed_clean_up_fails_the_result_and_stops_no_other() {
    let failing = r#"[{name: Bad, delete: "${{ api }}/status/500"}, {name: Next, delete: "${{ api }}/next"}]"#;
    let played = creating("/things", "", &format!("  - {{name: Second, set: {{x: 1}}, cleanup: {failing}}}"));
    played.exits(1).rows(&["Create", "Second", "!Bad", "Next", "Delete"]).detail_has(2, "`Second`");
}

#[test]
fn a_flows_clean_up_waits_for_the_scenarios_end() {
    let flow = format!("flow: make\nsteps: [{{post: '${{{{ api }}}}/things', {UNDO}}}]");
    let played = play_with(&[("make.yaml", &flow)], "steps: [{use: make.yaml}, {get: '${{ api }}/status/500'}]", &[]);
    played.exits(1).called(&["POST /things", "GET /status/500", "DELETE /things/1"]);
}

#[test]
fn an_ignored_step_still_answers_for_its_clean_up() {
    creating("/status/200", "on_fail: ignore", "").exits(1).rows(&["Create", "!Delete"]);
}

#[test]
fn what_an_earlier_request_of_its_step_made_is_named_when_a_later_one_is_refused() {
    let steps = "[{post: '${{ api }}/things'}, {get: '${{ api }}/status/404', capture: {id: $.id}}]";
    let flow = format!("flow: make\nsteps: {steps}\noutputs: {{id: '${{{{ id }}}}'}}");
    for step in [
        format!("steps: {steps}"),
        "use: make.yaml, capture: {id: id}".into(),
        "steps: [{post: '${{ api }}/states/500,403', capture: {id: $.id}, poll: {every: 1ms, tries: 2}}]".into(),
    ] {
        let scenario = format!("steps: [{{{step}, cleanup: [{{delete: '${{{{ api }}}}/things/${{{{ id }}}}'}}]}}]");
        let played = play_with(&[("make.yaml", &flow)], &scenario, &[]);
        assert_eq!(played.exits(1).sandbox.result("s")["left_behind"].as_array().map(Vec::len), Some(1), "{step}");
        assert_eq!(played.sandbox.journals().len(), 1);
    }
}

#[test]
fn a_thing_is_named_by_its_id_when_its_clean_up_lacks_another_steps_capture() {
    let played = play(
        r#"
steps:
  - {get: "${{ api }}/status/401", capture: {admin: $.token}, on_fail: ignore}
  - post: ${{ api }}/things
    capture: {id: $.id}
    cleanup: [{delete: {url: "${{ api }}/things/${{ id }}", bearer: "${{ admin }}"}}]
"#,
    );
    played.exits(1).detail_has(2, "may be left behind (id 1): `admin` never arrived");
}

#[test]
fn a_group_that_only_read_has_nothing_to_clean_up_whatever_the_project_calls_its_variables() {
    let steps = "[{get: '${{ api }}/a'}, {if: 'false', post: '${{ api }}/things', capture: {id: $.id}}]";
    let scenario = format!("steps: [{{steps: {steps}, cleanup: [{{delete: '${{{{ api }}}}/things/${{{{ id }}}}'}}]}}]");
    let played = play_with(&[("jaunt.toml", "vars.id = 'foreign'")], &scenario, &[]);
    assert!(played.exits(0).called(&["GET /a"]).sandbox.journals().is_empty());
}
