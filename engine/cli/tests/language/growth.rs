//! A variable that `set` adds to is changed in place, which nothing else may notice.

use crate::api::{play, play_with};

#[test]
fn adding_in_place_gives_what_copying_would() {
    let played = play(
        r#"
steps:
  - set: {list: [], odd: [], map: {kept: {a: 0}}, text: "${{ 'x' * 70000 }}"}
  - set: {old_list: "${{ list }}", old_map: "${{ map }}", old_text: "${{ text }}"}
  - repeat: 3
    set:
      list: ${{ list + [item] + [list | length] }}
      odd: ${{ odd | default([]) + [item] if item is odd else odd }}
      map: "${{ map | merge({'kept': {'b': item}, 'k' ~ item: item}) }}"
      text: ${{ text ~ item }},${{ text | length }};
  - expect:
      list: [1, 0, 2, 2, 3, 4]
      odd: [1, 3]
      map: {equals: {kept: {a: 0, b: 3}, k1: 1, k2: 2, k3: 3}}
      text: {ends_with: "x1,70000;2,70008;3,70016;", length: 70024}
      old_list: []
      old_map: {equals: {kept: {a: 0}}}
      old_text: {length: 70000}
"#,
    );
    played.exits(0);
}

#[test]
fn a_clean_up_sees_the_list_as_it_was() {
    let played = play(
        r#"
steps:
  - set: {ids: [1]}
  - get: ${{ api }}/make
    cleanup: [{delete: "${{ api }}/${{ ids | join('-') }}"}]
  - set: {ids: "${{ ids + [2] }}"}
  - get: ${{ api }}/${{ ids | join('-') }}
"#,
    );
    played.exits(0).called(&["GET /make", "GET /1-2", "DELETE /1"]);
}

#[test]
fn a_failed_addition_leaves_the_variable_whole_and_the_limits_hold() {
    let played = play_with(
        &[("jaunt.toml", "[limits]\nexpression_work = 100000\n")],
        r#"
keep_going: true
steps:
  - {name: start, set: {list: [1], empty: "", text: "${{ 'x' * 70000 }}"}}
  - {name: type, set: {list: "${{ list + [2] + 3 }}"}}
  - {name: url, set: {list: "${{ list + [api ~ '/a/' ~ empty] }}"}}
  - {name: whole, expect: {list: [1]}}
  - {name: list, repeat: 17, set: {list: "${{ list + list }}"}}
  - {name: text, repeat: 5, set: {text: "${{ text ~ text }}"}}
"#,
        &[],
    );
    played.exits(1).says("empty path segment").says("limits.expression_work");
    let failed: Vec<_> = played.sandbox.steps("s").into_iter().filter(|(_, ok)| !ok).map(|(name, _)| name).collect();
    assert_eq!(failed, ["type", "url", "list", "text"]);
}
