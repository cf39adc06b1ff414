//! What `jaunt check` finds with `proto`, and no server.

use crate::{BY_PROTO, sandbox, scenario};

const URL: &str = "https://lab.example.com";

#[test]
fn mistakes_are_found_with_proto_in_the_step_or_in_defaults() {
    let sandbox = sandbox();
    let proto = "proto: protos/lab/v1/lab.proto";
    let cases = [
        ("method: lab.v1.Lab/Ecko", "has no method `Ecko`"),
        ("method: lab.v1.Lob/Echo", "no service `lab.v1.Lob`"),
        ("method: Echo", "package.Service/Method"),
        ("method: lab.v1.Lab/Echo, message: {nmae: ada}", "did you mean `name`"),
        ("method: lab.v1.Lab/Echo, message: {parts: [{title: a}]}", "`Part` has no field `title`"),
        ("method: lab.v1.Lab/Echo, message: {count: many}", "not a valid `Sample`"),
        ("method: lab.v1.Lab/Echo, message: {colour: BLUE}", "BLUE"),
        ("method: lab.v1.Lab/Echo, message: {made_at: noon}", "not a valid `Sample`"),
        ("method: lab.v1.Lab/Echo, messages: [{}]", "takes one `message`"),
        ("method: lab.v1.Lab/Sum, messages: [{n: 1}, {m: 2}]", "no field `m`"),
    ];
    for (arguments, message) in cases {
        for (defaults, own) in [(proto, ""), ("", proto)] {
            sandbox.write("s.yaml", scenario(URL, defaults, &format!("\n  - grpc: {{{arguments}, {own}}}")));
            sandbox.jaunt(&["check", "s.yaml"]).exits(2).says(message).says("s.yaml:6:");
        }
    }
}

#[test]
fn computed_values_are_left_for_the_run() {
    let steps = "
  - grpc:
      method: lab.v1.Lab/Echo
      message: {count: '${{ 1 + 1 }}', parts: '${{ [] }}', made_at: '${{ now() }}', free: {any: [thing]}}";
    sandbox().write("s.yaml", scenario(URL, BY_PROTO, steps)).jaunt(&["check", "s.yaml"]).exits(0);
}

#[test]
fn bad_descriptors_are_named() {
    let sandbox = sandbox();
    sandbox.write("bad.proto", "syntax = \"proto3\";\nmessage {").write("bad.binpb", "text");
    for (file, message) in
        [("bad.proto", "bad.proto:2"), ("bad.binpb", "not a descriptor set"), ("no.proto", "no.proto")]
    {
        sandbox.write("s.yaml", scenario(URL, &format!("proto: {file}"), "\n  - grpc: a.B/C"));
        sandbox.jaunt(&["check", "s.yaml"]).exits(2).says(message);
    }
}

#[test]
fn a_mocks_route_must_be_in_its_proto() {
    let mock = format!("mock: m\n{BY_PROTO}\nroutes:\n  - {{route: GRPC lab.v1.Lab/Ecko, respond: OK}}");
    sandbox().write("m.yaml", mock).jaunt(&["check", "m.yaml"]).exits(2).says("no method `Ecko`").says("m.yaml:4:");
}

#[test]
fn an_empty_proto_takes_the_default_away() {
    let steps = "\n  - grpc: {method: other.Service/Get, proto: null}";
    sandbox().write("s.yaml", scenario(URL, BY_PROTO, steps)).jaunt(&["check", "s.yaml"]).exits(0);
}
