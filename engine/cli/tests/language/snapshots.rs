//! `snapshot`, `--update`, and the differences that a failure lists.

use crate::support::{Completed, Sandbox};
use crate::table::expectations;

const ORDER: &str = r#"{"id": 1, "total": 12.50, "items": [{"sku": "a", "created": 1}, {"sku": "b", "created": 2}]}"#;

const CHECK: &str = "{read: answer.json, expect: {$: {snapshot: {name: order, ignore: [$.id, $..created]}}}}";

const FILE: &str = "snapshots/s/order.json";

fn run(sandbox: &Sandbox, steps: &str, arguments: &[&str]) -> Completed {
    sandbox.run(&format!("name: s\nsteps: [{steps}]"), arguments)
}

fn with_snapshot() -> Sandbox {
    let sandbox = Sandbox::new();
    run(sandbox.write("answer.json", ORDER), CHECK, &["--update"]).exits(0).says("wrote snapshots/s/order.json");
    sandbox
}

#[test]
fn only_update_writes_a_snapshot_and_it_is_sorted() {
    let sandbox = Sandbox::new();
    run(sandbox.write("answer.json", ORDER), CHECK, &[]).exits(1).says("there is no snapshot").says("--update");
    assert!(!sandbox.path("snapshots").exists());
    let stored: String = with_snapshot().read(FILE).split_whitespace().collect();
    let item = |sku| format!(r#"{{"created":"<ignored>","sku":"{sku}"}}"#);
    assert_eq!(stored, format!(r#"{{"id":"<ignored>","items":[{},{}],"total":12.50}}"#, item("a"), item("b")));
}

#[test]
fn an_ignored_part_may_hold_anything_but_must_be_there() {
    let sandbox = with_snapshot();
    let with = |from, to| run(sandbox.write("answer.json", ORDER.replace(from, to)), CHECK, &[]);
    with(r#""id": 1"#, r#""id": [null]"#).exits(0);
    with(r#""id": 1,"#, "").exits(1).says("`$.id` is not there");
    with(r#", "created": 2"#, "").exits(1).says("$.items[1].created is missing");
    with(r#""a""#, r#""z", "more": 1"#)
        .exits(1)
        .says("$ differs from snapshots/s/order.json")
        .says(r#"$.items[0].sku is "z", expected "a""#)
        .says("$.items[0].more is 1, and is not expected");
}

#[test]
fn to_ignore_one_of_two_equal_parts_leaves_the_other_compared() {
    let sandbox = Sandbox::new();
    let steps = "{set: {one: ['${{ n }}'], two: '${{ [one, one] }}'}, expect: {two: {snapshot: {name: t, ignore: ['$[0][0]']}}}}";
    run(&sandbox, steps, &["--update", "--var", "n=1"]).exits(0);
    run(&sandbox, steps, &["--var", "n=2"]).exits(1).says("two[1][0] is");
}

#[test]
fn a_scenario_that_fails_leaves_the_old_snapshot_whole() {
    let sandbox = with_snapshot();
    let before = sandbox.read(FILE);
    sandbox.write("answer.json", ORDER.replace("12.50", "0"));
    run(&sandbox, &format!("{CHECK}, {{fail: later}}"), &["--update"]).exits(1);
    assert_eq!(sandbox.read(FILE), before);
    run(&sandbox, CHECK, &["--update"]).exits(0);
    run(&sandbox, CHECK, &["--update"]).exits(0).never_says("wrote");
}

#[test]
fn a_snapshot_that_cannot_be_read_or_written_fails_and_is_named() {
    let sandbox = with_snapshot();
    run(sandbox.write(FILE, "<<<<<<< ours\n"), CHECK, &[]).exits(1).says("snapshots/s/order.json: not JSON");
    let blocked = Sandbox::new();
    blocked.write("answer.json", ORDER).write("snapshots", "a file");
    run(&blocked, CHECK, &["--update"]).exits(1).says("cannot write snapshots/s/order.json");
}

#[test]
fn a_snapshot_holds_no_secret_and_still_matches() {
    let sandbox = Sandbox::new();
    let steps = "{read: answer.json, expect: {$: {snapshot: all}, body: {snapshot: all}}}";
    for (token, arguments) in [("Qw7eRt5yUi9o", &["--update"][..]), ("Zx3cVb8nMk2l", &[])] {
        let answer = format!(r#"{{"token": "{token}", "link": "/a/{token}", "{token}": 1}}"#);
        run(sandbox.write("answer.json", answer), steps, arguments).exits(0);
    }
    assert!(sandbox.texts_in("snapshots/s").iter().all(|text| text.contains("/a/***") && !text.contains("Qw7e")));
}

#[test]
fn a_text_snapshot_matches_however_an_editor_saves_it() {
    let sandbox = Sandbox::new();
    let steps = "{read: page.txt, expect: {body: {snapshot: page}}}";
    run(sandbox.write("page.txt", "one\ntwo"), steps, &["--update"]).exits(0);
    for saved in ["one\ntwo", "\u{feff}one\r\ntwo\r\n"] {
        run(sandbox.write("snapshots/s/page.txt", saved), steps, &[]).exits(0);
    }
    run(sandbox.write("page.txt", "one\nnew\ntwo"), steps, &[]).exits(1).says(r#"body, line 2 is "new", and is not"#);
}

#[test]
fn one_name_takes_one_value_except_from_the_tries_of_a_poll() {
    let sandbox = Sandbox::new();
    run(&sandbox, "{repeat: 2, expect: {item: {snapshot: n}}}", &["--update"]).exits(1).says("two different values");
    let count = "{set: {n: '${{ n + 1 }}'}, expect: {n: {snapshot: n}}}";
    let polled =
        format!("{{set: {{n: 0}}}}, {{steps: [{count}, {{expect: {{n: 3}}}}], poll: {{every: 1ms, tries: 5}}}}");
    run(&sandbox, &polled, &["--update"]).exits(0);
    assert_eq!(sandbox.read("snapshots/s/n.json"), "3\n");
}

#[test]
fn a_snapshot_is_no_condition() {
    for step in [
        "expect: {a: {not: {snapshot: x}}}",
        "expect: {any_of: [{a: {snapshot: x}}]}",
        "if: {a: {snapshot: x}}, fail: x",
    ] {
        run(&Sandbox::new(), &format!("{{set: {{a: 1}}}}, {{{step}}}"), &[]).exits(2).says("cannot be a condition");
    }
}

#[test]
fn a_run_of_the_whole_project_names_the_snapshots_that_nothing_uses() {
    let sandbox = with_snapshot();
    let skipped = "{if: 'false', expect: {run.ok: {snapshot: sometimes}}}";
    for file in ["snapshots/s/old.json", "snapshots/s/sometimes.json", "snapshots/gone/order.json"] {
        sandbox.write(file, "1");
    }
    run(&sandbox, &format!("{CHECK}, {skipped}"), &[]).exits(0).never_says("nothing uses");
    let whole = sandbox.jaunt(&["run", "."]);
    let named: Vec<_> =
        whole.exits(0).stderr.lines().filter_map(|line| line.split("nothing uses the snapshot ").nth(1)).collect();
    assert_eq!(named, ["snapshots/gone/order.json", "snapshots/s/old.json"]);
}

#[test]
fn a_failure_lists_each_difference_by_its_path() {
    let long = "word ".repeat(40);
    let body = format!(
        r#"{{"l": [1, 2, 9, 3, 4], "m": {{"a b": 1, "c": "1", "d": 2}}, "price": "5\u00a0kr", "long": "{long}x", "end": "a "}}"#
    );
    expectations(
        &format!(r#"{{long: "{long}y", many: "${{{{ range(100) }}}}", others: "${{{{ range(100, 200) }}}}"}}"#),
        &body,
        r#"
        $.l: [1, 2, 3, 4] => fails: $.l[2] is 9, and is not expected
        $.l: [1, 2, 9, 3, 4, 5] => fails: $.l[5] is missing, expected 5
        $.m: {equals: {a b: 2, c: 1, d: 2}} => fails: $.m["a b"] is 1, expected 2
        $.m: {equals: {a b: 2, c: 1, d: 2}} => fails: $.m.c is "1", expected 1 (one is text and the other is not)
        $.m: {includes: {d: 3, e: 4}} => fails: $.m.e is missing, expected 4
        $.price: 5 kr => fails: is "5\u00a0kr", expected "5 kr" (character 2 is a no-break space U+00A0, not a space U+0020)
        $.price: {contains: 5 kr} => fails: is "5\u00a0kr"
        $.end: a => fails: character 2 is a space U+0020, not the end of the text
        $.long: ${{ long }} => fails: word x", expected …"word word word word word word y" (from character 201)
        many: ${{ others }} => fails: and 70 more
        "#,
    );
}

#[test]
fn sorted_orders_as_sort_does() {
    expectations(
        "{}",
        r#"{"n": [1, 2, 2, 10], "w": ["b", "A"], "t": ["2027-01-01T10:00:00+02:00", "2027-01-01T09:00:00Z"], "s": ["10", "9"], "e": []}"#,
        r#"
        $.n: {sorted: ascending} => passes
        $.n: {sorted: descending} => fails: item [1], 2, follows 1
        $.w: {sorted: descending} => passes
        $.t: {sorted: ascending} => passes
        $.s: {sorted: ascending} => fails: would order these numbers as text
        $.e: {not: {sorted: ascending}} => fails: would check nothing
        $.n[0]: {sorted: ascending} => fails: needs a list
        "#,
    );
}
