//! `poll` in each of its forms.

use crate::api::{ScenarioRun, play, play_with};

fn polling(states: &str, poll: &str) -> ScenarioRun {
    let get = format!("get: ${{{{ api }}}}/states/{states}");
    play(&format!("steps:\n  - {get}\n    poll: {{every: 1ms, {poll}}}\n    expect: {{$.state: ok}}"))
}

#[test]
fn each_form_ends_on_the_right_try() {
    for (states, poll, code, tries, words) in [
        ("no,500,drop,ok", "for: 1m", 0, 4, ""),
        ("no,no,last,ok", "tries: 3", 1, 3, "3 tries"),
        ("no,no,last,ok", "tries: 3, for: 1m", 1, 3, "\"last\""),
        ("no,failed,ok", "tries: 9, abort_on: {$.state: failed}", 1, 2, "abort_on"),
        ("ok", "tries: 9, abort_on: {$.id: 1}", 1, 1, "abort_on"),
        ("500,no,ok", "tries: 9, abort_on: {$.state: failed}", 0, 3, ""),
        ("no,404,ok", "tries: 9, abort_on: result.status == 404", 1, 2, "abort_on"),
        ("drop,ok", "tries: 9, abort_on: result.status == 404", 0, 2, ""),
        ("ok", "tries: 9, abort_on: {$.state: {greater_than: 1}}", 1, 1, "number"),
        ("ok", "tries: 9, abort_on: result.json.state > 1", 1, 1, "number"),
        ("no,no,ok", "tries: 9, until: {$.state: {not: 'no'}}", 0, 3, ""),
        ("no,bad,ok", "tries: 9, until: {$.state: {not: 'no'}}", 1, 2, "\"bad\""),
        ("ok", "tries: 2, until: {$.id: 9}", 1, 2, "2 tries"),
        ("ok,no,ok,ok,ok", "tries: 9, stable: 3", 0, 5, ""),
        // A GET that is dropped on a reused connection is sent once more, so it takes two drops to fail a try.
        ("ok,drop,drop,ok", "tries: 9, stable: 2", 0, 4, ""),
        ("no,ok", "tries: 2, stable: 2", 1, 2, "in a row"),
        ("ok,ok,no,ok", "hold: 1m", 1, 3, "try 3"),
        ("ok,drop,drop,ok", "hold: 1m", 1, 3, "try 2"),
    ] {
        let played = polling(states, poll);
        assert_eq!(played.exits(code).detail_has(0, words).server.calls().len(), tries, "{states} with {poll}");
    }
}

#[test]
fn an_answer_that_is_no_json_does_not_abort() {
    let poll = "{tries: 1, abort_on: {$.state: failed}}";
    play(&format!("steps: [{{post: {{url: '${{{{ api }}}}/echo', body: plain}}, poll: {poll}}}]")).exits(0);
}

#[test]
fn waits_last_at_least_as_long_as_they_say() {
    for (states, poll, code) in [
        ("ok", "hold: 100ms", 0),
        ("no", "for: 100ms", 1),
        ("ok", "tries: 1, delay: 100ms", 0),
        ("no", "tries: 4, backoff: 10", 1),
    ] {
        assert!(polling(states, poll).exits(code).row(0)["ms"].as_u64().unwrap() >= 100, "{poll}");
    }
}

#[test]
fn each_try_is_rendered_afresh() {
    let played = play(
        r#"
steps:
  - set: {fixed: "${{ uuid() }}"}
  - get: {url: "${{ api }}/a", headers: {fresh: "${{ uuid() }}", fixed: "${{ fixed }}"}}
    poll: {every: 1ms, tries: 2}
    expect: {$.id: 2}
"#,
    );
    let requests = played.exits(0).server.requests();
    assert_ne!(requests[0].header("fresh").unwrap(), requests[1].header("fresh").unwrap());
    assert_eq!(requests[0].header("fixed").unwrap(), requests[1].header("fixed").unwrap());
}

#[test]
fn a_timeout_is_for_one_try() {
    let step = "{get: '${{ api }}/states/hang,ok', timeout: 300ms, poll: {every: 1ms, for: 1m}}";
    let played = play(&format!("steps: [{step}]"));
    assert!(played.exits(0).row(0)["tries"].as_array().unwrap().len() >= 2);
}

#[test]
fn a_polled_group_lists_only_its_last_try() {
    let played = play(
        r#"
steps:
  - poll: {every: 1ms, tries: 5}
    steps:
      - {name: Read, get: "${{ api }}/a", capture: {id: $.id}}
      - {name: Judge, expect: {id: 3}}
  - {name: After, expect: {run.ok: true}}
"#,
    );
    played.exits(0).rows(&["Read", "Judge", "After"]);
}

#[test]
fn a_refusal_or_a_mistake_is_not_retried() {
    let step = |action: &str| format!("vars: {{d: {{s: a}}}}\nsteps: [{{{action}, poll: {{every: 1ms, tries: 3}}}}]");
    let project = [("jaunt.toml", "[env.local]\nallow = ['https://only.invalid']")];
    for played in [
        play_with(&project, &step("get: '${{ api }}/a'"), &[]),
        play(&step("get: '${{ api }}/${{ d.nope }}'")),
        play(&step("get: '${{ api }}/${{ d.s + 1 }}'")),
    ] {
        assert_eq!(played.exits(1).called(&[]).row(0)["tries"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_poll_waits_for_a_report_inside_it_and_keeps_its_last_try() {
    let inner = "{report: ready, name: Read, get: '${{ api }}/states/no,no,ok', expect: {$.state: ok}}";
    let with = |tries: u8| {
        play(&format!(
            "steps: [{{poll: {{every: 1ms, tries: {tries}}}, steps: [{inner}]}}, {{name: Next, set: {{x: 1}}}}]"
        ))
    };
    with(5).exits(0).rows_of("ready", &["Read"]).says("2 passed");
    with(2).exits(1).rows_of("ready", &["!Read"]).rows(&["Next"]).says("gave up after 2 tries");
}
