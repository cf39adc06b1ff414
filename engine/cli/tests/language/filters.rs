//! Every filter, reader and function.

use crate::table::{expectations, expressions};

#[test]
fn general_filters() {
    expressions(
        "{rows: [{id: 1, state: ok, m: {k: a}}, {id: 2, state: bad, m: {k: b}}], d: {s: text, n: 5}}",
        r#"
        rows | where({'state': 'ok'}) | map(attribute='id') => [1]
        rows | where({'id': {'greater_than': 1}}) | map(attribute='m.k') => ["b"]
        [1, 5, 9] | where({'at_least': 5}) => [5, 9]
        d.s | where(1) => fails: list
        ['a', 'b'] | map('upper') => ["A", "B"]
        ['é😀' | length, rows | count, d | length] => [2, 2, 2]
        d.n | length => fails
        {'a': ['k7q2x9' | secret, 'is k7q2x9', 5], 'k7q2x9': none} | redact => {"a": ["***", "is ***", 5], "***": null}
        ['42' | int, 3.9 | int, '9007199254740993' | int, '1.5' | float] => [42, 3, 9007199254740993, 1.5]
        d.s | int => fails
        d.s | float => fails
        [5 | string, true | string] => ["5", "true"]
        rows | string => fails
        [1, 'a'] | join('-') => "1-a"
        [1, 1.0, '1', true, 'a', 'A'] | unique => [1, "1", true, "a", "A"]
        [[1], [2, 3]] | flatten => [1, 2, 3]
        [d | keys, d | values] => [["s", "n"], ["text", 5]]
        {'a': {'x': 1}} | merge({'a': {'y': 2} }) => {"a": {"x": 1, "y": 2}}
        {'a': '<"'} | tojson => "{\"a\":\"<\\\"\"}"
        'a b/&+' | urlencode => "a%20b%2F%26%2B"
        {'a': 1, 'b': 'x&y'} | urlencode => "a=1&b=x%26y"
        'a%20%C3%A9' | urldecode => "a é"
        ['??>' | base64, '??>a' | base64(url=true)] => ["Pz8+", "Pz8-YQ"]
        ['Pz8+' | from_base64, 'Pz8-YQ' | from_base64] => ["??>", "??>a"]
        (d.s ~ '!') | from_base64 => fails
        '/w==' | from_base64 | hex => "ff"
        'abc' | sha256 => "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        [rows | jsonpath('$[0].id'), rows | jsonpath('$[?@.id > 1].id')] => [1, [2]]
        rows | jsonpath('$[7].id') => fails
        "#,
    );
}

#[test]
fn filters_from_minijinja() {
    expressions(
        "{rows: [{k: b, n: 1}, {k: a, n: 2}]}",
        r#"
        ['aB' | lower, 'aB' | upper, 'a b' | title, 'a B' | capitalize] => ["ab", "AB", "A B", "A b"]
        [' a ' | trim, 'aba' | replace('a', 'c'), '<' | escape, '%03d' | format(7)] => ["a", "cbc", "&lt;", "007"]
        ['a,b' | split(','), 'a\nb' | lines, 'a\nb' | indent(2)] => [["a", "b"], ["a", "b"], "a\n  b"]
        [-2 | abs, 1.26 | round(1), [1, 2] | sum, [1, 2] | max, [1, 2] | min] => [2, 1.3, 3, 2, 1]
        [[1, 2] | first, [1, 2] | last, [1, 2] | reverse, [2, 1] | sort] => [1, 2, [2, 1], [1, 2]]
        [[1, 2, 3] | batch(2), [1, 2, 3] | slice(2)] => [[[1, 2], [3]], [[1, 2], [3]]]
        [[1] | chain([2]), [1] | zip([2]), 'ab' | list] => [[1, 2], [[1, 2]], ["a", "b"]]
        [{'b': 1, 'a': 2} | dictsort, {'b': 1} | items] => [[["a", 2], ["b", 1]], [["b", 1]]]
        [[1, 2] | select('odd'), [1, 2] | reject('odd'), 1 | bool, rows[0] | attr('k')] => [[1], [2], true, "b"]
        rows | selectattr('k', 'eq', 'a') | map(attribute='n') => [2]
        rows | rejectattr('k', 'eq', 'a') | map(attribute='n') => [1]
        rows | sort(attribute='k') | map(attribute='n') => [2, 1]
        rows | groupby('k') | map('first') => ["a", "b"]
        "#,
    );
}

#[test]
fn time_and_functions() {
    expressions(
        "{t: '2024-02-28T23:00:00Z', d: {s: text}}",
        r#"
        t | plus('2h') | format_time('%Y-%m-%d %H') => "2024-02-29 01"
        t | minus('7d') | format_time('%Y-%m-%d') => "2024-02-21"
        '1970-01-01T01:01:00+01:00' | epoch => 60
        60 | from_epoch | format_time('%H:%M') => "00:01"
        t | plus('90s') | seconds_since(t) | int => 90
        now() | seconds_since | abs < 600 => true
        d.s | epoch => fails
        t | plus(d.s) => fails
        [range(3), range(1, 6, 2)] => [[0, 1, 2], [1, 3, 5]]
        [random(4, 'x'), random(12) | length] => ["xxxx", 12]
        [uuid() == uuid(), random(20) == random(20)] => [false, false]
        "#,
    );
    expectations(
        "{id: '${{ uuid() }}', at: '${{ now() }}', word: '${{ random(30) }}'}",
        "{}",
        "
        id: {format: uuid} => passes
        at: {format: date-time} => passes
        word: {matches: '^[a-z0-9]{30}$'} => passes
        ",
    );
}

#[test]
fn readers() {
    expressions(
        "{d: {bad: '{[<', n: 5}}",
        r#"
        '{"a": [1, 9007199254740993]}' | json => {"a": [1, 9007199254740993]}
        'a: [no, 007, 1]' | yaml => {"a": ["no", "007", 1]}
        'a: 1\n---\nb: 2' | yaml => [{"a": 1}, {"b": 2}]
        '[t]\na = 1' | toml => {"t": {"a": 1}}
        'a,b\n007,"x,y"\n' | csv => [{"a": "007", "b": "x,y"}]
        'a:b\n1:2' | csv(':') => [{"a": "1", "b": "2"}]
        '# c\nexport A=1\nB="x y" # d\nC=$A\nD=' | dotenv => {"A": "1", "B": "x y", "C": "$A", "D": ""}
        '<r a="1"><i>x</i><i>y &amp; z</i><o>1</o></r>' | xml => {"r": {"@a": "1", "i": ["x", "y & z"], "o": "1"}}
        '<r><i>x</i></r>' | xml(['i']) => {"r": {"i": ["x"]}}
        ('https://h.test:8443/p?a=b+c#f' | url).origin => "https://h.test:8443"
        ('https://h.test/p?a=b+c#f' | url).query => {"a": "b c"}
        ('../x' | url('https://h.test/a/b/c')).path => "/a/x"
        'eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln' | jwt => {"header": {"alg": "none"}, "claims": {"sub": "a"}}
        '<p><a href="/x"> A\n <b>b</b></a>' | html('p a') => [{"text": "A b", "attributes": {"href": "/x"}}]
        'v1.22' | regex('[0-9]+') => "1"
        'v1.22' | regex('[.]([0-9]+)') => "22"
        'v1.22' | regex('([0-9])[.]([0-9]+)') => ["1", "22"]
        'v1.22' | regex('(?<major>[0-9])') => {"major": "1"}
        'v1.22' | regex('[0-9]+', all=true) => ["1", "22"]
        d.bad | regex('x') => fails
        d.bad | json => fails: JSON
        d.bad | json | default(1) => fails: JSON
        d.bad | yaml => fails: YAML
        d.bad | toml => fails: TOML
        d.bad | xml => fails: XML
        d.bad | dotenv => fails: line 1
        d.bad | url => fails: URL
        d.bad | jwt => fails
        d.n | json => fails
        ('a,b\n' ~ d.n) | csv => fails: line 2
        "#,
    );
}

#[test]
fn where_takes_a_matcher_from_a_variable() {
    expressions(
        "{rows: [{id: 1, m: {not: 1}}, {id: 2, m: 2}], first: {id: 1}, later: {id: {at_least: 2}}, big: {at_least: 5},
          odd: {not: 1}, empty: {}, slip: {id: {gt: 1}}, filtered: {'id | string': '1'}, file: {schema: a.json}}",
        r#"
        rows | where(first) | map(attribute='id') => [1]
        rows | where(later) | map(attribute='id') => [2]
        [1, 5, 9] | where(big) => [5, 9]
        [1, 5, 9] | where(big.at_least) => [5]
        rows | where({'m': odd}) | map(attribute='id') => [1]
        rows | where(empty) => fails: this matcher is empty
        rows | where(slip) => fails: unknown operator `gt`
        rows | where(filtered) => fails: cannot have the key
        rows | where(file) => fails: cannot have the key `schema`
        "#,
    );
}

#[test]
fn hashes_parts_of_maps_and_percentiles() {
    expressions(
        "{m: {a: 1, b: 2, c: 3}, times: [50, 15, 40, 20.50, 35]}",
        r#"
        'abc' | md5 => "900150983cd24fb0d6963f7d28e17f72"
        'abc' | sha1 => "a9993e364706816aba3e25717850c26c9cd0d89d"
        ('abc' | sha512)[:32] => "ddaf35a193617abacc417349ae204131"
        'C3 a9' | from_hex | string => "é"
        'c3a9' | from_hex | length => 2
        m | pick('c', 'a') | keys => ["c", "a"]
        m | pick(['a', 'b']) => {"a": 1, "b": 2}
        m | pick('a', 'x') => fails: the map has no `x`
        m | omit('b', 'x') => {"a": 1, "c": 3}
        [m, m] | map('omit', 'a', 'b') => [{"c": 3}, {"c": 3}]
        [m] | pick('a') => fails: needs a map
        times | percentile(50) => 35
        times | percentile(30) | string => "20.50"
        times | percentile(0) => 15
        times | percentile(100) => 50
        range(1, 1001) | percentile(99.9) => 999
        times | percentile(101) => fails: from 0 to 100
        [] | percentile(50) => fails: the list is empty
        ['1'] | percentile(50) => fails: needs a number
        "#,
    );
}
