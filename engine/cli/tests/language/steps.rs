//! Modifiers of single steps, and the rows that they leave.

use serde_json::json;

use crate::api::{play, play_with};

#[test]
fn on_fail_decides_what_follows_a_failure() {
    let with = |on_fail: &str| {
        play(&format!("steps:\n  - {{name: A, fail: why, on_fail: {on_fail}}}\n  - {{name: B, set: {{x: 1}}}}"))
    };
    with("stop").exits(1).rows(&["!A"]).detail_has(0, "why");
    with("continue").exits(1).rows(&["!A", "B"]);
    with("ignore").exits(0).rows(&["A", "B"]).detail_has(0, "why");
}

#[test]
fn stop_ends_the_block_and_keep_going_reaches_only_direct_children() {
    let played = play(
        r#"
keep_going: true
steps:
  - steps: [{name: A, fail: x}, {name: never, fail: x}]
  - {keep_going: true, steps: [{name: B, fail: x}, {name: C, set: {x: 1}}]}
  - {name: D, fail: x, on_fail: stop}
  - {name: never, fail: x}
"#,
    );
    played.exits(1).rows(&["!A", "!B", "C", "!D"]);
}

#[test]
fn a_named_group_is_one_row_and_an_unnamed_one_its_children() {
    let played = play(
        r#"
steps:
  - {name: Named, steps: [{name: A, set: {x: 1}}]}
  - steps: [{name: B, set: {x: 1}}, {get: "${{ api }}/a?q=1"}]
  - {name: Outer, steps: [{name: Inner, fail: why}], finally: [{get: "${{ api }}/finally"}]}
"#,
    );
    played.exits(1).rows(&["Named", "B", &format!("GET {}/a", played.server.url), "!Outer"]);
    played.detail_has(3, "Inner: why").called(&["GET /a?q=1", "GET /finally"]);
}

#[test]
fn needs_runs_a_step_only_if_those_passed() {
    let played = play(
        r#"
steps:
  - {name: A, id: a, set: {x: 1}}
  - {name: B, id: b, fail: x}
  - {name: never, set: {x: 1}}
  - {name: C, needs: [a], set: {x: 1}}
  - {name: D, needs: [a, b], get: "${{ api }}/a"}
"#,
    );
    played.exits(1).rows(&["A", "!B", "C", "!D"]).detail_has(3, "not reached").called(&[]);
}

#[test]
fn captures_are_unset_first_and_filled_as_far_as_possible() {
    let played = play(
        r#"
keep_going: true
vars: {old: stale, id: stale}
steps:
  - {name: Miss, get: "${{ api }}/a", expect: {status: 201}, capture: {old: $.nope, id: $.id}}
  - {name: After, expect: {id: 1, old: {exists: false}}}
  - {name: Missing, get: "${{ api }}/a", capture: {gone: $.nope}}
  - {name: Use, get: "${{ api }}/b/${{ old }}"}
"#,
    );
    played.exits(1).rows(&["!Miss", "After", "!Missing", "!Use"]).detail_has(2, "gone");
    played.called(&["GET /a", "GET /a"]);
}

#[test]
fn an_action_that_went_wrong_fails_unless_that_is_expected() {
    let played = play(
        r#"
keep_going: true
steps:
  - {name: A, get: "${{ api }}/status/404", expect: {$.error: as asked}}
  - {name: B, get: "${{ api }}/status/404", expect: {status: 404}}
  - {name: C, get: "${{ api }}/hang", timeout: 50ms}
  - {name: D, get: "${{ api }}/hang", timeout: 50ms, expect: {error.kind: timeout}}
  - {name: E, get: "${{ api }}/a", expect: {error.kind: timeout}}
  - {name: F, get: "${{ api }}/status/500", expect: {any_of: [{status: 404}, {$.error: as asked}]}}
"#,
    );
    played.exits(1).rows(&["!A", "B", "!C", "D", "!E", "!F"]).detail_has(0, "404").detail_has(2, "50ms");
}

#[test]
fn timeouts_end_groups_sleeps_and_scenarios() {
    let played = play(
        r#"
keep_going: true
steps:
  - {name: Group, timeout: 50ms, steps: [{sleep: 1h}, {get: "${{ api }}/never"}]}
  - {name: Sleep, timeout: 50ms, sleep: 1h}
  - {name: Short, sleep: 1ms}
"#,
    );
    played.exits(1).rows(&["!Group", "!Sleep", "Short"]).called(&[]);
    let whole = "timeout: 50ms\nsteps:\n  - {name: A, sleep: 1h, on_fail: ignore}\n  - get: ${{ api }}/never";
    play(whole).exits(1).says("50ms").called(&[]);
}

#[test]
fn a_report_is_a_result_of_its_own() {
    let played = play(
        r#"
steps:
  - {report: first, steps: [{name: A, set: {x: 1}}, {name: B, fail: x}]}
  - {report: second, name: C, set: {x: 1}}
  - {name: D, set: {x: 1}}
"#,
    );
    played.exits(1).rows(&["D"]).rows_of("first", &["A", "!B"]).rows_of("second", &["C"]);
    assert_eq!(["s", "first", "second"].map(|name| played.sandbox.result(name)["ok"] == true), [true, false, true]);
}

#[test]
fn a_report_that_is_never_reached_is_written_as_failed() {
    let played = play("steps:\n  - fail: x\n  - {report: later, steps: [{set: {x: 1}}]}");
    assert_eq!(played.exits(1).sandbox.result("later")["ok"], false);
}

#[test]
fn a_stopwatch_gives_elapsed_seconds_once_stopped() {
    let timed = play("steps:\n  - {sleep: 200ms, stopwatch: start}\n  - {set: {x: 1}, stopwatch: stop}");
    assert!(timed.exits(0).sandbox.result("s")["elapsed_seconds"].as_f64().unwrap() >= 0.2);
    let failed = play("steps:\n  - {set: {x: 1}, stopwatch: start}\n  - {fail: x, stopwatch: stop}");
    assert_eq!(failed.exits(1).sandbox.result("s")["elapsed_seconds"], json!(null));
}

#[test]
fn after_each_follows_every_top_level_step_that_ran() {
    let played = play(
        r#"
after_each: [{get: "${{ api }}/after"}]
steps:
  - steps: [{get: "${{ api }}/a"}, {get: "${{ api }}/b"}]
  - {if: "false", get: "${{ api }}/never"}
  - get: ${{ api }}/status/500
  - get: ${{ api }}/never
"#,
    );
    played.exits(1).called(&["GET /a", "GET /b", "GET /after", "GET /status/500", "GET /after"]);
    play("after_each: [{name: Z, fail: x}]\nsteps: [{name: A, set: {x: 1}}]").exits(1).rows(&["A", "!Z"]);
}

#[test]
fn skip_never_erases_a_failure_or_a_clean_up() {
    let rest = "  - skip: not today\n  - get: ${{ api }}/never";
    let made = r#"{post: "${{ api }}/a", cleanup: [{delete: "${{ api }}/a"}]}"#;
    let skipped = play(&format!("steps:\n  - {made}\n{rest}"));
    skipped.exits(0).called(&["POST /a", "DELETE /a"]);
    assert_eq!(skipped.sandbox.result("s")["skipped"], "not today");
    play(&format!("steps:\n  - {{fail: x, on_fail: continue}}\n{rest}")).exits(1).called(&[]);
}

#[test]
fn set_assigns_in_order() {
    let played =
        play("steps:\n  - set: {a: 1, b: '${{ a + 1 }}'}\n  - set: {a: '${{ a + b }}'}\n    detail: a=${{ a }}");
    played.exits(0).detail_has(1, "a=3");
}

#[test]
fn text_in_any_script_stays_readable() {
    let played = play("steps:\n  - post: {url: '${{ api }}/echo', json: {s: বাংলা 🎉}}\n    expect: {$.s: other}");
    played.exits(1).says("বাংলা 🎉").detail_has(0, "বাংলা 🎉");
}

#[test]
fn needs_wants_every_overlapping_pass_of_a_step_inside_a_loop() {
    for (statuses, code) in [("[200, 200]", 0), ("[500, 200]", 1)] {
        let inner = "{id: one, get: '${{ api }}/status/${{ item }}', on_fail: ignore}";
        let steps = format!("[{{for_each: {statuses}, parallel: 2, steps: [{inner}]}}, {{needs: one, set: {{x: 1}}}}]");
        play(&format!("steps: {steps}")).exits(code);
    }
}

#[test]
fn a_skip_or_no_step_at_all_in_setup_stops_the_run() {
    for (steps, words) in
        [("[{skip: wrong account}, {fail: x}]", "wrong account"), ("[{if: 'false', fail: x}]", "no step ran")]
    {
        let setup = format!("flow: guard\nsteps: {steps}");
        let files = [("jaunt.toml", "[env.live]\nsetup = 'setup.yaml'"), ("setup.yaml", &setup)];
        play_with(&files, "steps: [{get: '${{ api }}/a'}]", &[]).exits(1).says(words).called(&[]);
    }
}

#[test]
fn later_steps_read_the_same_from_a_result_that_is_kept_only_in_part() {
    let played = play(
        r#"
keep_going: true
steps:
  - {id: a, post: {url: "${{ api }}/echo", json: {list: [{n: 1}, {n: 2, m: 3}], all: [4, 5], map: {key: 6}}}}
  - expect:
      steps.a.json.list[1].n: 2
      steps.a.json.all[0]: 4
      steps.a.json.all[-1]: 5
      steps.a.headers.X-Kind: Echo
      steps.a.error: {exists: false}
  - expect: {steps.a.json.map.kye: 6}
"#,
    );
    played.exits(1).says("did you mean `key`?");
    assert_eq!(played.sandbox.steps("s").iter().map(|(_, ok)| *ok).collect::<Vec<_>>(), [true, true, false]);
}
