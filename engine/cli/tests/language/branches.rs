//! `if` with `else`.

use crate::api::{play, play_with};

#[test]
fn one_branch_runs_and_later_steps_see_what_it_set() {
    let with = |plan: &str| {
        play(&format!(
            r#"
vars: {{plan: {plan}}}
steps:
  - name: Free
    if: plan == 'free'
    set: {{price: 0}}
    else:
      - {{name: Ask, get: "${{{{ api }}}}/price", capture: {{price: $.id}}}}
  - {{name: Pay, get: "${{{{ api }}}}/pay/${{{{ price }}}}"}}
"#
        ))
    };
    with("free").exits(0).rows(&["Free", "Pay"]).called(&["GET /pay/0"]);
    with("pro").exits(0).rows(&["Ask", "Pay"]).called(&["GET /price", "GET /pay/1"]);
}

#[test]
fn else_works_in_toml() {
    let flow = "flow = 'f'\n[[steps]]\nif = 'false'\nfail = 'no'\n[[steps.else]]\nget = '${{ api }}/other'";
    play_with(&[("f.toml", flow)], "steps: [{use: f.toml}]", &[]).exits(0).called(&["GET /other"]);
}

#[test]
fn the_condition_is_judged_once_and_a_broken_one_runs_neither_branch() {
    let changed = "vars: {n: 1}\nsteps: [{name: A, if: n == 1, set: {n: 2}, else: [{fail: both ran}]}]";
    play(changed).exits(0).rows(&["A"]);
    let broken = "vars: {n: {}}\nsteps: [{name: A, if: n.a == 1, fail: x, else: [{report: r, get: '${{ api }}'}]}]";
    play(broken).exits(1).rows(&["!A"]).rows_of("r", &["!r"]).called(&[]);
}

#[test]
fn each_pass_of_a_loop_chooses_and_only_the_step_itself_is_collected() {
    let played = play(
        r#"
steps:
  - for_each: [1, 2, 3]
    if: item != 2
    get: ${{ api }}/odd
    collect: {ids: $.id}
    else:
      - get: ${{ api }}/even/${{ item }}
  - expect: {ids: [1, 2]}
"#,
    );
    played.exits(0).called(&["GET /odd", "GET /even/2", "GET /odd"]);
}

#[test]
fn on_fail_and_needs_cover_the_else_and_the_step_itself_counts_as_skipped() {
    let played = play(
        r#"
steps:
  - {id: own, if: "false", fail: x, on_fail: continue, else: [{id: other, name: A, set: {x: 1}}, {name: B, fail: x}]}
  - {name: C, needs: other, set: {x: 2}}
  - {name: D, needs: own, if: "false", fail: x, else: [{get: "${{ api }}/never"}]}
"#,
    );
    played.exits(1).rows(&["A", "!B", "C", "!D"]).called(&[]);
}

#[test]
fn the_reports_of_the_other_branch_are_skipped() {
    for (condition, taken, other) in [("true", "yes", "no"), ("false", "no", "yes")] {
        let step = format!("{{if: '{condition}', report: yes, set: {{x: 1}}, else: [{{report: no, set: {{x: 2}}}}]}}");
        let played = play(&format!("steps: [{step}]"));
        played.exits(0);
        assert!(played.sandbox.result(taken)["skipped"].is_null());
        assert!(played.sandbox.result(other)["skipped"].is_string());
    }
}

#[test]
fn a_groups_cleanup_undoes_either_branch_and_the_steps_own_is_not_owed() {
    let played = play(
        r#"
steps:
  - steps:
      - if: "false"
        post: ${{ api }}/a
        capture: [id]
        cleanup: [{delete: "${{ api }}/a"}]
        else:
          - {post: "${{ api }}/b", capture: [id]}
    cleanup:
      - delete: ${{ api }}/things/${{ id }}
"#,
    );
    played.exits(0).called(&["POST /b", "DELETE /things/1"]);
}

#[test]
fn mistakes_are_found_before_the_run() {
    play("steps: [{set: {a: 1}, else: [{fail: x}]}]").exits(2).says("`else` means nothing without `if`");
    play("steps: [{if: 'true', set: {a: 1}}, {else: [{fail: x}]}]").exits(2).says("`else` means nothing without `if`");
    play("steps: [{if: 'true', set: {a: 1}, else: []}]").exits(2).says("`else` is empty");
    play("steps: [{if: 'true', set: {a: 1}, else: [{expect: {a: 1}}]}]").exits(2).says("`a` is used before");
}
