//! Expressions, types, and what reaches the wire.

use crate::api::{play, play_with};
use crate::table::{expressions, strings};

const VARS: &str = "{d: {n: 5, f: 1.5, s: text, t: true, z: null, l: [1, 2], m: {a: {b: 1}}, big: 9007199254740993}}";

#[test]
fn a_whole_expression_keeps_its_type_and_text_takes_only_scalars() {
    strings(
        VARS,
        r#"
        ${{ d.n }} => 5
        ${{ d.f }} => 1.5
        ${{ d.t }} => true
        ${{ d.z }} => null
        ${{ d.l }} => [1, 2]
        ${{ d.m }} => {"a": {"b": 1}}
        ${{ d.big }} => 9007199254740993
        ${{ d.big + 2 }} => 9007199254740995
        ${{ 18446744073709551615 }} => 18446744073709551615
        ${{ -9223372036854775807 - 1 }} => -9223372036854775808
        ${{ d.n }}${{ d.n }} => "55"
        n=${{ d.big }} ${{ d.t }} ${{ not d.t }} ${{ d.f }} => "n=9007199254740993 true false 1.5"
        ${{ d.t ~ '' }} => "true"
        ${{ [d.t, 1] | join(',') }} => "true,1"
        {{ d.n }} {% if %} $d $ ${d} {# #} => "{{ d.n }} {% if %} $d $ ${d} {# #}"
        $${{ d.n }} and ${{ d.n }} => "${{ d.n }} and 5"
        ${{ '}}' }} => "}}"
        ${{ {'a': {'b': 1}} }} => {"a": {"b": 1}}
        a ${{ d.z }} => fails: null
        a ${{ d.l }} => fails: list
        a ${{ d.m }} => fails: map
        ${{ 'a' ~ d.z }} => fails: null
        ${{ 'a' ~ d.l }} => fails: list
        ${{ [d.z] | join }} => fails: null
        ${{ d.z | upper }} => fails: null
        ${{ d.l | trim }} => fails: list
        ${{ d.m | replace('a', 'b') }} => fails: map
        ${{ 'a' | replace('a', d.z) }} => fails: null
        ${{ '%s' | format(d.z) }} => fails: null
        ${{ '%s' | format(d.t) }} => "true"
        ${{ 'a' | replace('a', d.t) }} => "true"
        "#,
    );
}

#[test]
fn anything_undefined_is_an_error_at_any_depth() {
    expressions(
        VARS,
        r#"
        d.nope => fails: nope
        d.m.a.nope => fails: nope
        d.nope.a.b => fails: nope
        d.l[2] => fails
        d.z.a => fails
        d.s.a => fails
        [d.nope] => fails: nope
        {'a': [d.nope]} => fails: nope
        d.nope == 1 => fails: nope
        d.nope != 1 => fails: nope
        not d.nope => fails: nope
        d.nope or 1 => fails: nope
        1 if d.nope else 2 => fails: nope
        1 if d.z => fails
        d.nope in d.l => fails: nope
        d.nope is none => fails: nope
        d.nope | length => fails: nope
        d.nope | upper => fails: nope
        [] | first => fails
        [] | max => fails
        d | attr('nope') => fails
        [d.m] | map(attribute='nope') => fails: nope
        [d.m] | selectattr('nope') | list => fails
        [d.m] | rejectattr('nope', 'eq', 1) | list => fails
        [d.m, d.m] | sort(attribute='nope') => fails
        [d.m] | groupby('nope') => fails
        env.JAUNT_NOT_SET => fails: JAUNT_NOT_SET
        d.nope.a.b is defined => false
        d.nope.a.b is not defined => true
        [d.m, d] | selectattr('a', 'defined') | length => 1
        d.z is defined => true
        d.l[9].a | default('x') => "x"
        d.nope.a.b | default(3) => 3
        d.z | default(3) => null
        '' | default('x', true) => "x"
        d.nope is defined and d.nope > 1 => false
        "#,
    );
}

#[test]
fn operators_never_mix_types() {
    expressions(
        VARS,
        r#"
        d.s > d.n => fails
        d.n <= '9' => fails
        d.z < 1 => fails
        d.t > 0 => fails
        [d.n, d.s] | sort => fails
        [{'k': d.n}, {'k': d.s}] | sort(attribute='k') => fails
        d.s > now() => fails: cannot be ordered
        [d.n, d.s] | max => fails
        [d.n, d.s] | min => fails
        [d.s] | select('gt', 1) | list => fails
        d.s is gt(1) => fails
        d.s + 1 => fails
        d.t + 1 => fails
        d.n / 0 => fails
        d.n % 0 => fails
        d.n == '5' => false
        d.n == 5.0 => true
        d.t == 1 => false
        d.t is eq(1) => false
        d.t in d.l => false
        [1, true] | select('eq', 1) | list => [1]
        d.big == 9007199254740992.0 => false
        d.big > 9007199254740992.0 => true
        10 > 9 => true
        'b' > 'a' => fails: cannot be ordered
        1 < d.n < 9 => true
        [7 // 2, 7 % 2, 7 / 2, 2 ** 3, -d.n] => [3, 1, 3.5, 8, -5]
        ['ex' in d.s, 2 in d.l, 'a' in d.m, 3 not in d.l] => [true, true, true, true]
        [d.l[-1], d.s[1:3], d.l[::-1], d['m'].a.b] => [2, "ex", [2, 1], 1]
        d.l + [3] => [1, 2, 3]
        "#,
    );
}

#[test]
fn words_and_padded_numbers_stay_text() {
    expressions(
        "{words: [no, on, off, YES, 007, 089, 1_000, 2024-01-02, 12:30], typed: [true, 7, 1.5, null, ~]}",
        r#"
        words => ["no", "on", "off", "YES", "007", "089", "1_000", "2024-01-02", "12:30"]
        typed => [true, 7, 1.5, null, null]
        "#,
    );
}

#[test]
fn values_reach_a_json_body_exactly() {
    let scenario = r#"
vars: {quoted: 'a"b', injected: 'x", "admin": true'}
steps:
  - post: {url: "${{ api }}/echo", body: '{"n":5,"t":false,"z":null,"l":[1],"m":{"a":1},"id":9007199254740993}'}
    capture: {n: $.n, t: $.t, z: $.z, l: $.l, m: $.m, id: $.id}
  - post:
      url: ${{ api }}/echo
      json:
        id: 9007199254740993
        zip: "089"
        captured: ["${{ n }}", "${{ t }}", "${{ z }}", "${{ l }}", "${{ m }}", "${{ id }}"]
        code: ${{ code }}
        inside: c${{ code }} ${{ quoted }}
        injected: ${{ injected }}
"#;
    let played = play_with(&[], scenario, &["--var", "code=007"]);
    assert_eq!(
        played.exits(0).server.requests()[1].text(),
        r#"{"id":9007199254740993,"zip":"089","captured":[5,false,null,[1],{"a":1},9007199254740993],"code":"007","inside":"c007 a\"b","injected":"x\", \"admin\": true"}"#
    );
}

#[test]
fn an_answer_is_never_evaluated() {
    let played = play(
        r#"
steps:
  - post: {url: "${{ api }}/echo", json: ["{{x}}", "$${{ 1 + 1 }} {{x}}", {greater_than: 1}]}
    capture: {a: "$[0]", b: "$[1]", c: "$[2]"}
  - set: {both: "${{ a }} ${{ b }}", two: 2}
    detail: ${{ both }}
  - expect: {two: "${{ c }}"}
"#,
    );
    played.exits(1).detail_has(1, "{{x}} ${{ 1 + 1 }} {{x}}").detail_has(2, "greater_than");
}

#[test]
fn a_boolean_option_takes_only_true_or_false() {
    let scenario = "steps:\n  - for_each: []\n    allow_empty: ${{ flag }}\n    get: ${{ api }}/a\n  - set: {x: 1}";
    let with = |flag: &str| play_with(&[], scenario, &["--var", &format!("flag={flag}")]);
    with("true").exits(0);
    with("false").exits(1).says("`for_each` is empty");
    with("yes").exits(1).says("allow_empty").says("true");
    play(&format!("vars: {{flag: false}}\n{scenario}")).exits(1).says("`for_each` is empty");
}

#[test]
fn an_interpolated_path_segment_is_never_empty_or_a_dot() {
    let played = play(
        r#"
steps:
  - for_each: ["", ".", "..", "%2e%2E", "a/../b", "a b", 7]
    keep_going: true
    name: "[${{ item }}]"
    delete: ${{ api }}/things/${{ item }}
"#,
    );
    played.exits(1).rows(&["![]", "![.]", "![..]", "![%2e%2E]", "![a/../b]", "[a b]", "[7]"]);
    played.called(&["DELETE /things/a%20b", "DELETE /things/7"]);
    play("vars: {id: ''}\nsteps:\n  - delete: ${{ api }}/things/${{ id }}/parts?all=1").exits(1).called(&[]);
    for id in ["7?", "7#a"] {
        let played =
            play(&format!("vars: {{id: '{id}'}}\nsteps:\n  - delete: ${{{{ api }}}}/things/${{{{ id }}}}/parts/1"));
        played.exits(1).says("inside the path").called(&[]);
    }
}

#[test]
fn a_url_is_held_to_that_however_it_is_built() {
    let ways = [
        r#"delete: "${{ api ~ '/things/' ~ id }}""#,
        r#"delete: {url: "${{ api + '/things/' + id }}"}"#,
        r#"delete: "${{ api }}${{ '/things/' ~ id }}""#,
        r#"delete: "${{ (api ~ '/' ~ ('things/' ~ id)) if api else 'none' }}""#,
        r#"delete: "${{ [api, 'things', id] | join('/') }}""#,
        r#"delete: "${{ '%s/things/%s' | format(api, id) }}""#,
        r#"delete: "${{ api ~ '/things/{id}' | replace('{id}', id) }}""#,
        r#"delete: "${{ nothing | default(api ~ '/things/' ~ id) }}""#,
        r#"delete: "${{ {'url': api ~ '/things/' ~ id} }}""#,
        r#"steps: [{set: {url: "${{ api ~ '/things/' ~ id }}"}}, {delete: "${{ url }}"}]"#,
        r#"steps: [{set: {urls: {one: "${{ api }}/things/${{ id }}"}}}, {delete: "${{ urls.one }}"}]"#,
        r#"steps: [{set: {path: "/things/${{ id }}"}}, {delete: "${{ api }}${{ path }}"}]"#,
        r#"steps: [{set: {path: "things/${{ id }}"}}, {delete: "${{ api }}/${{ path }}"}]"#,
        r#"steps: [{set: {all: things, path: "${{ all }}/${{ id }}"}}, {delete: "${{ api }}/${{ path }}"}]"#,
        r#"steps: [{set: {all: /things, path: "${{ all ~ '/' ~ id }}"}}, {delete: "${{ api ~ path }}"}]"#,
        r#"steps: [{for_each: ["${{ api }}/things/${{ id }}"], delete: "${{ item }}"}]"#,
        r#"steps: [{use: address.yaml, with: {id: "${{ id }}"}, capture: {url: url}}, {delete: "${{ url }}"}]"#,
    ];
    let flow = "flow: address\ninputs: [id]\nsteps: [{sleep: 1ms}]\noutputs: {url: '${{ api }}/things/${{ id }}'}";
    for way in ways {
        let scenario =
            format!("steps:\n  - for_each: ['', ' ', '.', '..', '7']\n    as: id\n    keep_going: true\n    {way}");
        let played = play_with(&[("address.yaml", flow)], &scenario, &[]);
        assert_eq!(played.server.calls(), ["DELETE /things/7"], "{way}\n{}", played.ran.output());
        played.exits(1).says("an empty path segment").says("the path segment `..`");
    }
    let project = "[vars]\nid = ''\nthing = '${{ api }}/things/${{ id }}'";
    let played = play_with(&[("jaunt.toml", project)], "steps: [{delete: '${{ thing }}'}]", &[]);
    played.exits(1).says("an empty path segment").called(&[]);
}

#[test]
fn a_slash_that_is_meant_is_kept() {
    let played = play(
        r#"
vars: {page: /docs/, empty: "", whole: "${{ api }}/a/"}
steps:
  - get: ${{ whole }}
  - get: ${{ api ~ page }}
  - get: ${{ api ~ '/things/' ~ 7 ~ '/' }}
  - get: ${{ [api, 'things', ''] | join('/') }}
  - get: ${{ api ~ '/things' ~ empty ~ '?q=/' ~ empty }}
  - set:
      next: ${{ api ~ page }}
      sentence: see /things/${{ empty }}
      pair: ${{ empty }}/x${{ empty }}
      folder: ${{ run.dir }}/${{ empty }}
      is_root: ${{ [whole == api ~ '/' ~ empty] }}
  - get: ${{ next }}
"#,
    );
    played.exits(0).called(&[
        "GET /a/",
        "GET /docs/",
        "GET /things/7/",
        "GET /things/",
        "GET /things?q=/",
        "GET /docs/",
    ]);
}

#[test]
fn values_after_a_written_question_mark_are_encoded() {
    let played = play(
        r#"
vars: {q: "a+b&c=d #é", none_given: "", whole: "${{ api }}/b?x=1&y=%20"}
steps:
  - get: ${{ api }}/a?q=${{ q }}&e=${{ none_given }}
  - get: ${{ whole }}
"#,
    );
    played.exits(0).called(&["GET /a?q=a%2Bb%26c%3Dd%20%23%C3%A9&e=", "GET /b?x=1&y=%20"]);
}

#[test]
fn a_failed_step_says_why_and_a_passed_one_does_not() {
    let played = play(
        r#"
steps:
  - {id: refused, steps: [{name: Inner, fail: not today}], on_fail: ignore}
  - {id: looped, for_each: [a, b], if: item == 'b', fail: "no ${{ item }}", on_fail: ignore}
  - {id: passed, get: "${{ api }}/a"}
  - expect:
      steps.refused.failure: "Inner: not today"
      steps.looped.failure: {ends_with: no b}
      steps.passed.failure: {exists: false}
"#,
    );
    played.exits(0);
}

#[test]
fn built_in_names_describe_the_run() {
    let played = play(
        r#"
vars: {status: mine}
steps:
  - {name: One, id: one, get: "${{ api }}/a", expect: {status: 200, vars.status: mine}, detail: "id ${{ result.json.id }}"}
  - {name: Two, if: "false", fail: never}
  - expect:
      steps.one.ok: true
      steps.one.json.id: 1
      status: mine
      run.ok: true
      run.id: {matches: '^\S+$'}
      run.started_at: {format: date-time}
      env.PATH: {type: string}
  - {name: Four, fail: stop here}
  - {name: Five, fail: never}
finally:
  - name: Summary
    expect:
      run.ok: false
      run.steps[0]: {includes: {name: One, id: one, detail: id 1}, has: {ms: {type: integer}}}
      run.steps | map(attribute='status'): [pass, skipped, pass, fail, not_reached]
"#,
    );
    assert_eq!(played.exits(1).row(3)["ok"], true, "{}", played.ran.output());
    assert_eq!(played.row(1)["ok"], true);
}
