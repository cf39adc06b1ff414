//! A number keeps its value and its spelling wherever it goes.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::api::{play, play_with};
use crate::support::Sandbox;
use crate::table::{expectations, expressions};

const SPELLINGS: &str = "[100000000000000000001,123.00,0.00000001,-0.0,1E+3,1e999,0.12345678901234567891,-7]";

#[test]
fn numbers_are_sent_on_as_they_came() {
    let played = play(&format!(
        r#"
steps:
  - post: {{url: "${{{{ api }}}}/echo", json: {SPELLINGS}}}
    capture: {{all: $, id: "$[0]", price: "$[1]"}}
  - post: {{url: "${{{{ api }}}}/echo", json: "${{{{ all | reverse | reverse | select('number') }}}}"}}
  - post:
      url: ${{{{ api }}}}/ids/${{{{ id }}}}?a=${{{{ price }}}}
      query: {{b: "${{{{ price }}}}"}}
      headers: {{x-id: "${{{{ id }}}}"}}
      form: {{price: "${{{{ price }}}}"}}
"#
    ));
    played.exits(0);
    let requests = played.server.requests();
    assert_eq!(requests[0].text(), SPELLINGS);
    assert_eq!(requests[1].text(), SPELLINGS);
    assert_eq!(requests[2].target, "/ids/100000000000000000001?a=123.00&b=123.00");
    assert_eq!(requests[2].header("x-id"), Some("100000000000000000001"));
    assert_eq!(requests[2].text(), "price=123.00");
}

#[test]
fn a_written_file_keeps_them_too() {
    let played =
        play("steps:\n  - write: {path: out.json, json: {id: 100000000000000000001, prices: [1.50], none: []}}");
    let written = std::fs::read_to_string(played.exits(0).sandbox.path("out.json")).unwrap();
    assert_eq!(written, "{\n  \"id\": 100000000000000000001,\n  \"prices\": [\n    1.50\n  ],\n  \"none\": []\n}\n");
}

#[test]
fn files_readers_and_literals_keep_the_spelling_where_json_allows_it() {
    expressions(
        "{y: [+1, .50, 5., 0x1F, 007, 340282366920938463463374607431768211457]}",
        r#"
        y | tojson => "[1,0.50,5.0,31,\"007\",340282366920938463463374607431768211457]"
        'a = [1_000.50, +2, 100000000000000000001, 1e-8]' | toml | tojson => "{\"a\":[1000.50,2,100000000000000000001,1e-8]}"
        'a: 1.10' | yaml | tojson => "{\"a\":1.10}"
        ('e30.' ~ ('{"n":100000000000000000001}' | base64(url=true)) ~ '.x') | jwt | tojson => "{\"header\":{},\"claims\":{\"n\":100000000000000000001}}"
        [1.10, -2.50, 1_000.0, 0x10, 1e3] | tojson => "[1.10,-2.50,1000.0,16,1e3]"
        y[5] == 340282366920938463463374607431768211457 => true
        y[5] == 340282366920938463463374607431768211456 => false
        '340282366920938463463374607431768211457' == y[5] | string => true
        [[1.50] | first, [2.50, 1.5] | max, ([2.50, 3] | sort)[0], ([1.50] | batch(2))[0][0]] | join(' ') => "1.50 2.50 2.50 1.50"
        '%s %.1f %d' | format(1.50, 1.26, 100000000000000000001) => "1.50 1.3 100000000000000000001"
        'n' | replace('n', 1.50) => "1.50"
        [1.0, 1, 1.00, 100000000000000000001, 100000000000000000002, 1e0] | unique | length => 3
        [100000000000000000001 is odd, 1.5 is float, 1.5 is number, 1.5 is integer, 0.3 is divisibleby(0.1)] => [true, true, true, false, true]
        [1.5, 2, 1.50] | map('abs') | zip([1, 2, 3]) | groupby('0') | map('first') => [1.5, 2]
        "#,
    );
}

#[test]
fn arithmetic_is_exact_and_is_written_without_an_exponent() {
    expressions(
        "{}",
        r#"
        0.1 + 0.2 == 0.3 => true
        [1.10 + 2, 19.99 * 3, 0.10 - 0.1, 1e3 + 1, 1e-7 * 1, 2 ** 70, 1.5 ** 2] | join(' ') => "3.10 59.97 0.00 1001 0.0000001 1180591620717411303424 2.25"
        [6 / 2, 1 / 3, 0.3 / 0.1, 1 / 10000000, 1e22 / 1, 2 ** -1] | join(' ') => "3.0 0.3333333333333333 3.0 0.0000001 10000000000000000000000.0 0.5"
        [-7 // 2, -7 % 2, 7.5 // 2, 7.5 % -2, 1e30 // 7, -1e30 % 7] | join(' ') => "-4 1 3 -0.5 142857142857142857142857142857 6"
        (9223372036854775807 + 1) | string => "9223372036854775808"
        [[0.1, 0.2] | sum, [100000000000000000001, 1] | sum, [] | sum] | join(' ') => "0.3 100000000000000000002 0"
        [{'n': 1}, {}] | sum(attribute='n') => fails: item [1] has no `n`
        [2.675 | round(2), 2.5 | round, 1.21 | round(1, 'ceil'), 1250 | round(-2), 1.5 | round(3), -1.50 | abs] | join(' ') => "2.68 2.0 1.3 1200 1.5 1.50"
        ['100000000000000000001.9' | int, -1.9 | int, ' 007' | int, '1.10' | float, 5 | float] | join(' ') => "100000000000000000001 -1 7 1.10 5.0"
        'NaN' | float => fails: needs a number
        1 / 0.0 => fails: division by zero
        1e999 / 1 => fails: does not fit in a float
        1e999999999 > 1e999999998 => true
        1e999999999 + 1 => fails: expression_work
        1e-999999999 * 1 => fails: expression_work
        1e999999999 | int => fails: expression_work
        [1e999999999] | sum => fails: expression_work
        9 ** 999999999 => fails: expression_work
        1.5 | round(-999999999) => fails: expression_work
        "#,
    );
}

/// The model keeps thousandths in an `i128`. The operands lie on both sides of the 64 bits that the engine's fast path has.
#[test]
fn decimals_agree_with_integer_arithmetic() {
    let spell = |value: i128, decimals: u32| {
        let size = value.unsigned_abs();
        let unit = 10_u128.pow(decimals);
        let sign = if value < 0 { "-" } else { "" };
        format!("{sign}{}.{:0width$}", size / unit, size % unit, width = decimals as usize)
    };
    let operand = (any::<i64>(), 0..64_u32).prop_map(|(bits, shift)| i128::from(bits >> shift) * 3 / 2);
    let mut runner = TestRunner::deterministic();
    let mut table = String::new();
    for _ in 0..200 {
        let (a, b) = (&operand, &operand).new_tree(&mut runner).unwrap().current();
        let b = b.abs() / 2 + 1;
        let left = spell(a, 3);
        let right = spell(b, 3);
        let operations = ["+", "-", "*", "//", "%", "<"].map(|operator| format!("{left} {operator} {right}"));
        let results = [
            spell(a + b, 3),
            spell(a - b, 3),
            spell(a * b, 6),
            a.div_euclid(b).to_string(),
            spell(a.rem_euclid(b), 3),
            (a < b).to_string(),
        ];
        table += &format!("[{}] | join(' ') => \"{}\"\n", operations.join(", "), results.join(" "));
    }
    expressions("{}", &table);
}

const BODY: &str = r#"{"id": 100000000000000000001, "price": 19.990, "edge": 9007199254740993, "huge": 1e400,
    "near": 1.00000000000000000001, "ids": [100000000000000000001, 100000000000000000002]}"#;

#[test]
fn matchers_and_queries_tell_neighbours_apart() {
    expectations(
        "{next: 100000000000000000002}",
        BODY,
        r#"
        $.id: 100000000000000000001 => passes
        $.id: 100000000000000000002 => fails: is 100000000000000000001, expected 100000000000000000002
        $.id: 1e20 => fails
        $.price: 19.99 => passes
        $.near: 1 => fails
        $.near: {type: integer} => fails
        $.huge: {type: integer, greater_than: 1e399} => passes
        $.id: {at_least: 100000000000000000002} => fails
        $.id: {one_of: [100000000000000000000, 100000000000000000002]} => fails
        $.ids: {includes: [100000000000000000001, 100000000000000000001]} => fails
        $.ids: {same_items: [100000000000000000002, 1.00000000000000000001e20]} => passes
        $.id: {close_to: {value: 100000000000000000003, within: 1}} => fails
        $.price: {close_to: {value: 20.09, within: 0.1}} => passes
        "$.ids[?@ == 100000000000000000002]": [100000000000000000002] => passes
        "$.ids[?100000000000000000001.5>@]": [100000000000000000001] => passes
        "$.ids[?@ < ${{ next }} && @ != -1]": [100000000000000000001] => passes
        "$[?@ == 1.0]": [] => passes
        "#,
    );
}

#[test]
fn schemas_judge_exact_numbers() {
    expectations(
        "{}",
        BODY,
        r#"
        $.id: {schema: {const: 100000000000000000001, type: integer}} => passes
        $.id: {schema: {const: 100000000000000000002}} => fails: must be 100000000000000000002
        $.id: {schema: {enum: [100000000000000000000, a]}} => fails: one of 100000000000000000000
        $.edge: {schema: {maximum: 9007199254740992}} => fails: <=9007199254740992, but got 9007199254740993
        $.id: {schema: {maximum: 5}} => fails: but got 100000000000000000001
        $.near: {schema: {exclusiveMinimum: 1}} => passes
        $.near: {schema: {minimum: 1, exclusiveMinimum: true}} => passes
        $.near: {schema: {type: integer}} => fails: want integer
        $.huge: {schema: {type: integer, exclusiveMaximum: 1e401}} => passes
        $.price: {schema: {multipleOf: 0.01}} => passes
        $.price: {schema: {allOf: [{multipleOf: 0.01}, {multipleOf: 0.02}]}} => fails: 19.990 is not multipleOf 0.02
        $.id: {schema: {multipleOf: 2}} => fails
        $.id: {schema: {not: {multipleOf: 2}}} => passes
        $.ids: {schema: {uniqueItems: true, minItems: 2, maxItems: 2}} => passes
        $: {schema: {properties: {enum: {minLength: 1}, ids: {const: [100000000000000000001, 100000000000000000001]}}}} => fails: /ids
        "#,
    );
    let files = [("id.yaml", "{$ref: 'least.json'}"), ("least.json", r#"{"minimum": 100000000000000000002}"#)];
    let steps = "vars: {a: 100000000000000000002, b: 100000000000000000001}\nsteps:
  - {name: a, expect: {a: {schema: id.yaml}}}
  - {name: b, expect: {b: {schema: id.yaml}}}";
    play_with(&files, steps, &[]).rows(&["a", "!b"]);
}

#[test]
fn a_mock_keeps_numbers_in_its_state_and_its_pages() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "default_env = 'mocked'\n[env.mocked]\nmocks = ['shop.yaml']\n");
    sandbox.write(
        "shop.yaml",
        r#"
mock: shop
hosts: [shop.test]
routes:
  - route: POST /order
    steps:
      - store: {at: [order], value: "${{ request.json }}"}
      - respond: {json: "${{ state.order }}"}
  - {route: GET /text, respond: {template: page.txt}}
  - {route: GET /html, respond: {template: page.html}}
  - {route: GET /json, respond: {template: page.json}}
"#,
    );
    sandbox.write("page.html", "{{ '<b>' | safe ~ state.order.price ~ '<' }} {{ '<' + '<i>' | safe }} {{ '<' ~ 1 }}");
    sandbox.write("page.json", r#"{"order": {{ state.order }}, "price": {{ state.order.price }}}"#);
    sandbox.write(
        "page.txt",
        "{% set o = state.order %}{{ o.price }} {{ (o.price + 0.10) * 2 - 1 }} {{ -o.price }} {{ o.id + 1 }} \
         {{ 1 < o.price < 13 }} {{ 12.5 not in [o.price] }} {{ 'a' ~ o.price ~ '!' * 2 }} {{ '%.1f' | format(o.price) }} \
         {% for g in [o, o] | sort(attribute='id') | groupby('price') %}{{ g.grouper }}x{{ g.list | length }}{% endfor %} \
         {{ o | tojson }}",
    );
    let scenario = r#"
name: s
steps:
  - post: {url: "https://shop.test/order", json: {id: 100000000000000000001, price: 12.50}}
    expect: {body: '{"id":100000000000000000001,"price":12.50}'}
  - get: https://shop.test/html
    expect: {body: '<b>12.50&lt; &lt;<i> &lt;1'}
  - get: https://shop.test/json
    expect: {body: '{"order": {"id":100000000000000000001,"price":12.50}, "price": 12.50}'}
  - get: https://shop.test/text
    expect:
      body: '12.50 24.20 -12.50 100000000000000000002 true false a12.50!! 12.5 12.50x2 {"id": 100000000000000000001, "price": 12.50}'
"#;
    sandbox.run(scenario, &[]).exits(0);
}

#[test]
fn half_an_emoji_is_read_as_a_replacement_character() {
    expectations(
        "{}",
        r#"{"cut": "a\ud83d", "low\ude00": "\ude00\ud83d\ude00", "twice": "\ud83d\ud83dx", "plain": "\\ud83d", "id": 7}"#,
        r#"
        $.id: 7 => passes
        $.cut: "a\uFFFD" => passes
        "$['low\uFFFD']": "\uFFFD😀" => passes
        $.twice: "\uFFFD\uFFFDx" => passes
        $.plain: '\ud83d' => passes
        body | json | $.id: 7 => passes
        body | replace('}', '') | json: {exists: true} => fails: not JSON
        "#,
    );
}
