//! Subjects, matchers and conditions.

use crate::api::{play, play_with};
use crate::table::expectations;

const BODY: &str = r#"{"n": 10, "f": 1.0, "s": "hello", "digits": "10", "t": true, "z": null, "l": [1, 2, 3],
    "empty": [], "one": ["x"], "m": {"b": 2, "a": 1}, "at": "2024-01-02T03:04:05Z", "env": "KEY=v",
    "rows": [{"id": 1, "m": {"k": "a", "extra": 0}}, {"id": 2, "m": {"k": "b"}}], "big": 9007199254740993}"#;

/// A subject, a matcher that it satisfies, one that it does not, and a subject of a type that they cannot judge.
const OPERATORS: [(&str, &str, &str, Option<&str>); 30] = [
    ("$.n", "10", "11", None),
    ("$.l", "[1, 2, 3]", "[3, 2, 1]", None),
    ("$.m", "{equals: {a: 1, b: 2}}", "{equals: {a: 1}}", None),
    ("$.n", "{one_of: [9, 10]}", "{one_of: ['10', 11]}", None),
    ("$.n", "{any_of: [1, {at_least: 5}]}", "{any_of: [1, {at_least: 50}]}", Some("$.s")),
    ("$.n", "{all_of: [{at_least: 5}, {at_most: 10}]}", "{all_of: [{at_least: 5}, {at_most: 9}]}", Some("$.s")),
    ("$.s", "{contains: ell}", "{contains: Ell}", Some("$.n")),
    ("$.l", "{contains: 2}", "{contains: '2'}", Some("$.z")),
    ("$.m", "{contains: a}", "{contains: c}", Some("$.t")),
    ("$.rows[0]", "{includes: {m: {k: a}}}", "{includes: {m: {k: b}}}", Some("$.n")),
    ("$.l", "{same_items: [3, 1, 2]}", "{same_items: [1, 2, 2]}", Some("$.s")),
    ("$.l", "{in_order: [1, 3]}", "{in_order: [3, 1]}", Some("$.n")),
    ("$.s", "{in_order: [he, lo]}", "{in_order: [lo, he]}", Some("$.m")),
    ("$.s", "{starts_with: he}", "{starts_with: lo}", Some("$.n")),
    ("$.s", "{ends_with: lo}", "{ends_with: he}", Some("$.n")),
    ("$.s", "{matches: 'l+o$'}", "{matches: '^l'}", Some("$.n")),
    ("$.n", "{greater_than: 9}", "{greater_than: 10}", Some("$.digits")),
    ("$.n", "{at_least: 10}", "{at_least: 10.5}", Some("$.t")),
    ("$.n", "{less_than: 11}", "{less_than: 10}", Some("$.z")),
    ("$.n", "{at_most: 10}", "{at_most: 9}", Some("$.l")),
    ("$.at", "{greater_than: '2024-01-02T04:00:00+02:00'}", "{greater_than: '2025-01-01T00:00:00Z'}", Some("$.s")),
    ("$.n", "{close_to: {value: 10.4, within: 0.5}}", "{close_to: {value: 11, within: 1%}}", Some("$.digits")),
    ("$.l", "{length: {at_least: 3}}", "{length: 2}", Some("$.n")),
    ("$.n", "{type: integer}", "{type: string}", None),
    ("$.at", "{format: date-time}", "{format: uuid}", Some("$.n")),
    ("$.l", "{each: {at_least: 1}}", "{each: {at_least: 2}}", Some("$.s")),
    ("$.l", "{some: 2}", "{some: 4}", Some("$.s")),
    ("$.l", "{none: 4}", "{none: 2}", Some("$.s")),
    ("$.rows[0]", "{has: {id: 1, m.k: a}}", "{has: {id: 1, m.k: b}}", Some("$.n")),
    ("$.m", "{schema: {required: [a]}}", "{schema: {required: [c]}}", None),
];

#[test]
fn every_operator_passes_misses_and_never_passes_by_accident() {
    let mut table = String::new();
    for (subject, holds, misses, unfit) in OPERATORS {
        table += &format!("{subject}: {holds} => passes\n{subject}: {{not: {holds}}} => fails: {subject}\n");
        table += &format!("{subject}: {misses} => fails: {subject}\n{subject}: {{not: {misses}}} => passes\n");
        for subject in ["$.nope", "$.s | json"].into_iter().chain(unfit) {
            table += &format!("{subject}: {holds} => fails\n{subject}: {{not: {holds}}} => fails\n");
        }
    }
    expectations("{}", BODY, &table);
}

#[test]
fn equality_and_the_finer_points() {
    expectations(
        "{want: {a: 1, b: 2}, operators: {greater_than: 1}, hidden: \"${{ 'a-long-hidden-value' | secret }}\"}",
        BODY,
        r#"
        $.f: 1 => passes
        $.f: "1" => fails
        $.f: true => fails
        $.t: 1 => fails
        $.digits: 10 => fails
        $.digits: {not: 10} => passes
        $.z: null => passes
        $.nope: null => fails: nope
        $.big: 9007199254740993 => passes
        $.big: 9007199254740992 => fails
        $.big: {greater_than: 9007199254740992} => passes
        $.m: ${{ want }} => passes
        $.n: ${{ operators }} => fails
        $.n: {at_least: 1, at_most: 5} => fails
        $.n: ${{ want.nope }} => fails: nope
        $.n: {not: "${{ want.nope }}"} => fails: nope
        $.z: {exists: true} => passes
        $.z: {exists: false} => fails
        $.nope.deeper: {exists: false} => passes
        $.nope: {exists: true} => fails
        $.nope: {not: {exists: true}} => fails: $.nope is missing
        $.at: {greater_than: "2024-01-02", less_than: "Wed, 03 Jan 2024 00:00:00 GMT"} => passes
        $.at: {at_least: "2024-01-03"} => fails
        $.s | json: {exists: false} => fails
        $.empty: {each: ok} => fails: empty
        $.empty: {some: ok} => fails
        $.empty: {none: ok} => passes
        $.empty[*].state: {each: ok} => fails
        $.rows: {none: {has: {nope: 1}}} => fails: nope
        $.rows: {each: {has: {m.k: {one_of: [a, b]}}}} => passes
        $.l: {none: {matches: x}} => fails
        $.l: {same_items: [1, 2, 3, 3]} => fails
        $.l: {starts_with: [1, 2], ends_with: [3]} => passes
        $.rows: {includes: [{id: 2}]} => passes
        $.rows: {same_items: [{id: 2, m: {k: b}}, {id: 1, m: {k: a}}]} => fails: extra
        $.at: {close_to: {value: "2024-01-02T03:00:00Z", within: 5m}} => passes
        $.z: {type: "null"} => passes
        body: {leaks: false} => passes
        hidden | base64: {leaks: false} => fails
        hidden | base64: {leaks: true} => passes
        any_of: [{$.n: 1}, {$.n: 10, $.s: hello}] => passes
        any_of: [{$.n: 1}, {$.n: 10, $.s: bye}] => fails
        status: 2xx => passes
        status: 4xx => fails
        status: {one_of: [2xx, 404]} => passes
        status: {not: 2xx} => fails
        status: "200" => fails
        headers.location: /a/ => fails
        "#,
    );
}

#[test]
fn subjects() {
    expectations(
        "{body: mine, list: [{id: 7}]}",
        BODY,
        r#"
        headers.X-Kind: Echo => passes
        json.rows[1].m.k: b => passes
        json.rows[-1].id: 2 => passes
        list[0].id: 7 => passes
        body: mine => fails
        vars.body: mine => passes
        $.env | dotenv | .KEY | upper: V => passes
        $.env | dotenv | .NOPE: {exists: false} => passes
        $.rows[*].id: [1, 2] => passes
        $..k: [a, b] => passes
        $.rows[?@.id == 2].id: [2] => passes
        $.rows[?@.id == 2].id: 2 => fails
        $.rows[?@.id == 1 || @.id == 2].id | length: 2 => passes
        $.one[*]: {length: 1} => passes
        $.empty[*]: {length: 0} => passes
        $.empty[*] | length: 0 => passes
        $.empty[*]: [] => passes
        $.empty[*]: {none: 1} => passes
        $.empty[*]: {exists: false} => passes
        $.empty[*]: {exists: true} => fails
        $.empty[*]: {not: {contains: 1}} => fails
        $.empty[*]: {type: list} => fails
        $.nope[*]: {length: 0} => fails: nope
        $.nope[*] | length: 0 => fails: nope
        $.nope[*]: [] => fails: nope
        $.nope[*]: {none: 1} => fails: nope
        $.rows | where(list[0]): {length: 0} => passes
        $.rows | where(list[0]): {not: {contains: 1}} => fails
        body | html('blink'): {length: 0} => passes
        body | html('blink'): {exists: true} => fails
        "#,
    );
}

#[test]
fn every_miss_is_reported_and_what_holds_is_not() {
    let played = play("steps:\n  - get: ${{ api }}/a\n    expect: {status: 200, $.id: 2, $.gone.deep: 1}");
    played.exits(1).detail_has(0, "$.id").detail_has(0, "$.gone.deep");
    assert_eq!(played.row(0)["failures"].as_array().unwrap().len(), 2);
}

#[test]
fn a_condition_is_expectations_or_a_boolean_expression() {
    let played = play(
        r#"
keep_going: true
vars: {d: {n: 5, s: text}}
steps:
  - {name: bare, if: d.n > 1, set: {x: 1}}
  - {name: wrapped, if: "${{ d.n > 1 }}", set: {x: 1}}
  - {name: expectations, if: {d.n: {at_least: 5}}, set: {x: 1}}
  - {name: either, if: {any_of: [{d.n: 1}, {d.s: text}]}, set: {x: 1}}
  - {name: is false, if: d.n > 9, fail: ran}
  - {name: misses, if: {d.n: 6}, fail: ran}
  - {name: missing subject, if: {d.nope: 6}, fail: ran}
  - {name: no boolean, if: d.n, set: {x: 1}}
  - {name: undefined, if: d.nope == 1, set: {x: 1}}
  - {name: wrong type, if: {d.s: {greater_than: 1}}, set: {x: 1}}
"#,
    );
    played.exits(1).rows(&["bare", "wrapped", "expectations", "either", "!no boolean", "!undefined", "!wrong type"]);
}

#[test]
fn what_has_no_items_is_not_an_empty_list() {
    expectations(
        "{}",
        BODY,
        r#"
        $.z[*]: [] => fails: `$.z` is null, not a list or a map
        $.n[*]: {length: 0} => fails: not a list or a map
        $.s[?@.bad]: {none: 1} => fails: not a list or a map
        $.z..id | length: 0 => fails: not a list or a map
        $.z[*]: {not: {length: 1}} => fails: not a list or a map
        $.m[0:2]: [] => fails: not a list
        $.z[*]: {exists: false} => passes
        $.z[*] | default([]): [] => passes
        $.empty[*]: [] => passes
        $.m[?@ > 5]: [] => passes
        json | jsonpath('$.z[*]'): [] => passes
        "#,
    );
}

#[test]
fn a_misspelt_schema_keyword_is_found_before_the_run() {
    let file = [("shape.json", r#"{"properties": {"schema": {"minLenght": 1}}, "enumNames": []}"#)];
    let with = |schema: &str| {
        play_with(
            &file,
            &format!("steps:\n  - get: ${{{{ api }}}}/a\n    expect:\n      json: {{schema: {schema}}}"),
            &[],
        )
    };
    for (schema, meant) in [
        ("{requried: [name]}", "required"),
        ("{properties: {id: {min_length: 1}}}", "minLength"),
        ("{anyOf: [{items: {Type: string}}]}", "type"),
        ("{$defs: {a: {const: '${{ api }}', patern: x}}}", "pattern"),
    ] {
        with(schema).exits(2).says(&format!("did you mean `{meant}`?")).called(&[]);
    }
    with("{}").exits(2).says("would check nothing");
    with("{type: object, id: {type: string}}").exits(0).says("fields go under `properties`");
    with("shape.json").exits(0).says("`minLenght` in shape.json").ran.never_says("enumNames");
    let sound = "{properties: {requried: {const: {tpye: 1}, example: 2}}, x-tpye: 1, nullable: true}";
    with(sound).exits(0).ran.never_says("keyword");
}
