//! Messages as JSON. Each direction is judged alone, since an echo would hide a mistake made both ways.

use crate::grpcio::Grpcio;
use crate::{BY_PROTO, DESCRIPTOR_SOURCES};

#[test]
fn false_zero_and_empty_text_can_be_asserted() {
    let steps = "
  - {grpc: lab.v1.Lab/IsReady, expect: {$: false, json: false}}
  - grpc: lab.v1.Lab/Echo
    expect: {$.name: '', $.count: 0, $.low: 0, $.ready: false, $.colour: PLAIN, $.parts: [], $.made_at: {exists: false}}";
    let server = Grpcio::start();
    server.run("", steps).exits(0);
    server.run("", "\n  - {grpc: lab.v1.Lab/IsReady, expect: {$: true}}").exits(1).says("is false");
}

#[test]
fn what_python_made_is_read() {
    let steps = "
  - grpc: lab.v1.Lab/Make
    expect:
      $.low: -9223372036854775808
      $.high: 18446744073709551615
      $.limit: {equals: 9007199254740993, not: 9007199254740992}
      $.blob: AP8=
      $.colour: RED
      $.made_at: '1970-01-02T00:00:00Z'
      $.lasts: 1.500s
      $.free.list: [1.5, null, x]
      $.mask: madeAt
      $.held: {includes: {'@type': type.googleapis.com/extra.Note, text: from Python}}
      $.held.attached.value: 7";
    let server = Grpcio::start();
    for source in DESCRIPTOR_SOURCES {
        server.run(source, steps).exits(0);
    }
    server.run("proto: protos/lab/v1/lab.proto", "\n  - grpc: lab.v1.Lab/Make").exits(1).says("extra.Note");
}

#[test]
fn python_reads_what_was_sent() {
    let cases = [
        ("low: -9223372036854775808", "low: -9223372036854775808"),
        ("high: 18446744073709551615", "high: 18446744073709551615"),
        ("low: '9007199254740993'", "low: 9007199254740993"),
        ("limit: '${{ 9007199254740992 + 1 }}'", "limit { value: 9007199254740993 }"),
        ("low: 9007199254740993.0", "low: 9007199254740993"),
        ("blob: aGk=, colour: RED", r#"blob: "hi" colour: RED"#),
        ("parts: [{part_name: a}, {partName: b}]", r#"parts { part_name: "a" } parts { part_name: "b" }"#),
        ("made_at: '1970-01-02T00:00:00Z'", "made_at { seconds: 86400 }"),
        ("lasts: 1.5s", "lasts { seconds: 1 nanos: 500000000 }"),
        ("free: {a: null}", r#"free { fields { key: "a" value { null_value: NULL_VALUE } } }"#),
        ("mask: madeAt", r#"mask { paths: "made_at" }"#),
        (
            "held: {text: hi, '@type': type.googleapis.com/extra.Note}",
            r#"held { [type.googleapis.com/extra.Note] { text: "hi" } }"#,
        ),
        (
            "held: {'@type': type.googleapis.com/google.protobuf.Duration, value: 2s}",
            "held { [type.googleapis.com/google.protobuf.Duration] { seconds: 2 } }",
        ),
    ];
    let step = |(message, printed)| {
        format!("\n  - grpc: {{method: lab.v1.Lab/Describe, message: {{{message}}}}}\n    expect: {{$: '{printed}'}}")
    };
    let server = Grpcio::start();
    for source in DESCRIPTOR_SOURCES {
        server.run(source, &cases.map(step).concat()).exits(0);
    }
}

#[test]
fn a_wrong_message_is_never_sent() {
    let server = Grpcio::start();
    let echo = |source, message| {
        server.run(source, &format!("\n  - grpc:\n      method: lab.v1.Lab/Echo\n      message: {message}"))
    };
    echo("", "{nmae: ada}").exits(1).says("nmae");
    echo(BY_PROTO, "{nmae: ada}").exits(2).says("nmae");
    echo(BY_PROTO, "${{ {'nmae':1} }}").exits(1).says("nmae");
    echo("", "{high: 18446744073709551616}").exits(1).says("`high`");
    echo("", "{low: -9223372036854775809}").exits(1).says("`low`");
    echo("", "{count: 2147483648}").exits(1).says("`count`: out of range");
    echo("", "{count: 1.5}").exits(1).says("`count`: expected integer");
    echo("", "{colour: BLUE}").exits(1).says("BLUE");
    echo("", "{held: {'@type': type.googleapis.com/no.Such}}").exits(1).says("no.Such");
    server.run("", "\n  - grpc: lab.v1.Lab/Ecko").exits(1).says("no method `Ecko`").says("`Echo`");
    server.run("", "\n  - grpc: lab.v1.Lob/Echo").exits(1).says("no service `lab.v1.Lob`");
    assert_eq!(server.calls_to("/lab.v1."), 0);
}
