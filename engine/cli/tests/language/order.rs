//! What has an order, what counts as true, and the times that are understood.

use crate::api::{play, play_with};
use crate::table::{expectations, expressions};

#[test]
fn text_that_is_no_time_has_no_order() {
    expectations(
        r#"{version: 1.9.0, later: 1.10.0, price: "$9.00", more: "$10.00"}"#,
        r#"["b", "a", "9"]"#,
        r#"
        version: {at_least: "${{ later }}"} => fails: cannot be ordered
        version: {not: {less_than: "${{ later }}"}} => fails: cannot be ordered
        price: {greater_than: "${{ more }}"} => fails: cannot be ordered
        "price | regex('[0-9.]+') | float": {less_than: 10} => passes
        "$[?@ > 'a']": [b] => passes
        "#,
    );
    play("vars: {v: 1.9.0}\nsteps:\n  - expect: {v: {at_least: 1.10.0}}").exits(2).says("only numbers and times");
    expressions(
        "{}",
        r#"
        '1.9.0' > '1.10.0' => fails: cannot be ordered
        '9' > '10' => fails: cannot be ordered
        ['b'] | select('gt', 'a') => fails: cannot be ordered
        [{'v': 'b'}] | rejectattr('v', '<', 'a') => fails: cannot be ordered
        'b' is ge('a') => fails: cannot be ordered
        ['9', '250'] | max => fails: as text
        ['9.5', '-1'] | min => fails: as text
        ['09', '250'] | sort => fails: as text
        [{'n': '9'}, {'n': '10'}] | sort(attribute='n') => fails: as text
        [{'n': '9'}, {'n': '10'}] | max(attribute='n') => fails: as text
        {'a': '9', 'b': '10'} | dictsort(by='value') => fails: as text
        ['9', '250'] | map('int') | max => 250
        ['b', 'C', '9', 'a'] | sort => ["9", "a", "b", "C"]
        ['b', 'C'] | sort(case_sensitive=true, reverse=true) => ["b", "C"]
        [[1, 10], [1, 9.5]] | sort => [[1, 9.5], [1, 10]]
        [{'a': 1, 'b': 2}, {'a': 1, 'b': 1}, {'a': 0, 'b': 3}] | sort(attribute='a,b') | map(attribute='b') => [3, 1, 2]
        "#,
    );
}

#[test]
fn times_are_ordered_whatever_their_spelling() {
    expressions(
        "{}",
        r#"
        '2027-01-02 10:00:00' > '2027-01-02T09:00:00' => true
        '2027-01-02T10:00:00+02:00' < '2027-01-02T09:00:00Z' => true
        '2027-01-02' < '2027-01-02T00:00:01Z' and '2027-01-02' < '2027-01-02T00:00:01' => true
        '09:30' < '10:00:00' => true
        '2027-01-02T10:00:00' > '2027-01-02T09:00:00Z' => fails: cannot be ordered
        '10:00' > '2027-01-02' => fails: cannot be ordered
        '20270102' > '20270101' => fails: cannot be ordered
        ['2027-01-02T10:00:00+02:00', '2027-01-02T09:00:00Z'] | max => "2027-01-02T09:00:00Z"
        ['2027-01-02T09:00:00', '2027-01-02 10:00:00'] | max => "2027-01-02 10:00:00"
        ['2027-01-02T09:00:00.5Z', '2027-01-02T09:00:00Z'] | sort | first => "2027-01-02T09:00:00Z"
        ['Mon, 04 Jan 2027 00:00:00 GMT', 'Sat, 02 Jan 2027 00:00:00 GMT'] | min => "Sat, 02 Jan 2027 00:00:00 GMT"
        ['2027-01-02T09:00:00Z', 'never'] | max => fails: cannot be ordered
        "#,
    );
}

#[test]
fn far_dates_and_the_dates_of_cookies_are_times() {
    expressions(
        "{last: 9999-12-31T23:59:59Z, first: 0001-01-01T00:00:00Z}",
        r#"
        first < now() < last < '9999-12-31T23:59:59.9999999-08:00' => true
        [last | epoch, first | epoch] => [253402300799, -62135596800]
        [253402300799 | from_epoch, 1.001 | from_epoch] => ["9999-12-31T23:59:59.000Z", "1970-01-01T00:00:01.001Z"]
        [last | minus('1s'), first | plus('1d')] => ["9999-12-31T23:59:58.000Z", "0001-01-02T00:00:00.000Z"]
        last | format_time('%Y-%m-%d %H:%M %z') => "9999-12-31 23:59 +0000"
        '2027-01-02T10:00:00+02:00' | format_time('%s %H') => "1798876800 08"
        last | seconds_since(first) => 315537897599.0
        last | plus('1s') => fails: out of range
        'Fri, 31 Dec 9999 23:59:59 GMT' | epoch => 253402300799
        'Fri, 31-Dec-9999 23:59:59 GMT' | epoch => 253402300799
        'Fri, 01-Mar-2024 10:00:00 GMT' | epoch => 1709287200
        'Fri, 01-Mar-24 10:00:00 UTC' | epoch => 1709287200
        'Friday, 01-Mar-24 10:00:00 GMT' | epoch => 1709287200
        'Fri Mar  1 10:00:00 2024' | epoch => 1709287200
        'Fri, 31-Feb-2024 10:00:00 GMT' | epoch => fails: not a time
        'Fri, 01-Mar-2024 10:00:00 XYZ' | epoch => fails: not a time
        '2027-01-02T10:00:00' | epoch => fails: not a time
        "#,
    );
}

#[test]
fn the_text_false_is_false_under_every_operator() {
    let scenario = r#"
vars: {quick: true, full: false}
steps:
  - {if: quick, get: "${{ api }}/quick"}
  - {if: not quick, get: "${{ api }}/not"}
  - {if: quick and full, get: "${{ api }}/and"}
  - {if: quick or full, get: "${{ api }}/or"}
  - {if: quick | bool, get: "${{ api }}/bool"}
  - get: "${{ api }}/${{ 'then' if quick else 'else' }}"
"#;
    play_with(&[], scenario, &["--var", "quick=false", "--var", "full=true"]).called(&[
        "GET /not",
        "GET /or",
        "GET /else",
    ]);
}

#[test]
fn a_backslash_in_a_value_stays_in_its_segment() {
    let scenario = r#"
vars: {user: 'CORP\ada', up: '..\admin', stored: "${{ api }}/a/${{ user }}"}
steps:
  - get: ${{ api }}/a/${{ user }}/b?q=${{ user }}
  - get: ${{ api }}/a/${{ up }}
  - get: ${{ api ~ '/a/' ~ user ~ '/' ~ 'x/y' }}
  - get: ${{ stored }}
  - get: "${{ {'url': stored} }}"
"#;
    let played = play(scenario);
    let targets: Vec<_> = played.exits(0).server.requests().iter().map(|request| request.target.clone()).collect();
    let stored = "/a/CORP%5Cada";
    assert_eq!(targets, ["/a/CORP%5Cada/b?q=CORP%5Cada", "/a/..%5Cadmin", "/a/CORP%5Cada/x/y", stored, stored]);
}
