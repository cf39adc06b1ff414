//! Editions, gaps in reflection, and .proto files as protoc takes them, against echo.py.

use crate::grpcio::Grpcio;
use crate::scenario;
use crate::support::Sandbox;

const SERVICE: &str = "package t; service S { rpc Echo(M) returns (M); }";

fn start(files: &[(&str, &str)], arguments: &[&str]) -> Grpcio {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        sandbox.write(name, text.replace("SERVICE", SERVICE));
    }
    Grpcio::start_script("echo.py", sandbox, arguments)
}

/// A step that wants `answer` back, and its request to be encoded exactly as Google's library would.
fn echo(message: &str, answer: &str) -> String {
    format!(
        "
  - grpc: {{method: t.S/Echo, message: {message}}}
    expect:
      json: {{equals: {answer}}}
      metadata.x-sent: ${{{{ result.metadata['x-canonical'] }}}}"
    )
}

#[test]
fn an_editions_features_decide_presence_and_encoding() {
    let message = "{plain: 0, kept: 0, packed: [1, 2], loose: [3, 4], inner: {n: 5}, names: {a: {n: 6}}}";
    let with_defaults = "edition = '2023'; SERVICE message Inner { int32 n = 1; }
        message M {
          int32 plain = 1 [features.field_presence = IMPLICIT];
          int32 kept = 2 [default = 7];
          repeated int32 packed = 3;
          repeated int32 loose = 4 [features.repeated_field_encoding = EXPANDED];
          Inner inner = 5 [features.message_encoding = DELIMITED];
          map<string, Inner> names = 6;
        }";
    let with_file_features = "edition = '2023'; SERVICE message Inner { int32 n = 1; }
        option features = { field_presence: IMPLICIT repeated_field_encoding: EXPANDED message_encoding: DELIMITED };
        message M {
          int32 plain = 1;
          int32 kept = 2 [features.field_presence = EXPLICIT];
          repeated int32 packed = 3 [features.repeated_field_encoding = PACKED];
          repeated int32 loose = 4;
          Inner inner = 5;
          map<string, Inner> names = 6;
        }";
    let steps = echo(message, message) + &echo("{}", "{plain: 0, packed: [], loose: [], names: {}}");
    for source in [with_defaults, with_file_features] {
        let server = start(&[("s.proto", source)], &[]);
        server.run("", &steps).exits(0);
        server.run("proto: set.binpb", &steps).exits(0);
        server.run("proto: s.proto", &steps).exits(2).says("s.proto is written in an edition").says("descriptor set");
    }
}

const WITH_IMPORTS: [(&str, &str); 3] = [
    (
        "s.proto",
        "syntax = 'proto3'; import 'notes.proto'; import 'parts.proto'; SERVICE
        service Other { rpc Get(p.Part) returns (M); }
        message M { string name = 1 [(o.note) = 'x']; p.Part part = 2; p.Kind kind = 3; }",
    ),
    (
        "notes.proto",
        "syntax = 'proto2'; package o; import 'google/protobuf/descriptor.proto'; enum Level { LOW = 1; }
        extend google.protobuf.FieldOptions { optional string note = 50001; }",
    ),
    ("parts.proto", "syntax = 'proto3'; package p; message Part { int32 n = 1; } enum Kind { NONE = 0; BIG = 1; }"),
];

#[test]
fn reflection_may_lack_or_misname_imports() {
    let message = "{name: tea, part: {n: 1}, kind: BIG}";
    let gaps: [&[&str]; 6] = [
        &["--hide", "notes.proto"],
        &["--hide", "notes.proto", "--error", "2"],
        &["--hide", "google/protobuf/descriptor.proto"],
        &["--misname", "parts.proto"],
        &["--no-imports"],
        &["--all-proto3"],
    ];
    for arguments in gaps {
        start(&WITH_IMPORTS, arguments).run("", &echo(message, message)).exits(0);
    }
}

#[test]
fn a_type_that_reflection_lacks_keeps_its_bytes_or_is_named() {
    let server = start(&WITH_IMPORTS, &["--hide", "parts.proto"]);
    let message = "{name: tea, part: CAE=, kind: 1}";
    server.run("", &echo(message, message)).exits(0);
    server.run("", "\n  - grpc: t.Other/Get").exits(1).says("does not describe `p.Part`");
}

#[test]
fn a_proto_file_may_be_written_in_any_way_that_protoc_takes() {
    let source = "\u{feff}syntax = 'proto' '2'; import public 'notes.proto'; SERVICE;;
        import 'google/protobuf/any.proto';
        option java_package = 'a' 'b';
        message M {
          option (o.rule) = { list: [1, 2] inner [{ low: -inf }, < low: 1e3 >]
            held { [type.googleapis.com/o.Rule] { low: nan } } };
          optional int32 first = 1 [(o.low) = -inf, retention = RETENTION_SOURCE];
          optional int32 second = 2 [default = -0x10];
          repeated int32 packed = 3 [packed = true];
          repeated int32 loose = 4;
          optional group Part = 5 { optional Level level = 6; }
          enum Level { option allow_alias = true; LOW = 0; HIGH = 1; TOP = 1 [deprecated = true]; }
          reserved 20 to 30, 40; extensions 100 to max [verification = UNVERIFIED];
        }";
    let notes = "package o; import 'google/protobuf/descriptor.proto'; import 'google/protobuf/any.proto';
        message Rule {
          repeated int32 list = 1; repeated Rule inner = 2; optional double low = 3;
          optional google.protobuf.Any held = 4;
        }
        extend google.protobuf.MessageOptions { optional Rule rule = 50001; }
        extend google.protobuf.FieldOptions { optional double low = 50001; }";
    let server = start(&[("s.proto", source), ("notes.proto", notes)], &[]);
    server.sandbox.write("notes.proto", [b"// Caf\xe9\r\n", notes.as_bytes()].concat());
    let message = "{first: 1, second: 2, packed: [1, 2], loose: [3, 4], part: {level: LOW}}";
    for proto in ["proto: s.proto", "proto: set.binpb", ""] {
        server.run(proto, &echo(message, message)).exits(0);
    }
}

#[test]
fn fields_of_proto2_may_share_a_json_name() {
    let sandbox = Sandbox::new();
    sandbox.write("s.proto", format!("{SERVICE} message M {{ optional int32 a_b = 1; optional string aB = 2; }}"));
    let steps = "\n  - grpc: {method: t.S/Echo, message: {a_b: 1, aB: text}}";
    sandbox.write("s.yaml", scenario("https://lab.example.com", "proto: s.proto", steps));
    sandbox.jaunt(&["check", "s.yaml"]).exits(0);
}

#[test]
fn each_proto_file_finds_the_imports_of_its_own_tree() {
    let sandbox = Sandbox::new();
    for package in ["a", "b"] {
        let service = "import 'types.proto'; service S { rpc Get(M) returns (M); }";
        let types = format!("message M {{ int32 in_{package} = 1; }}");
        sandbox
            .write(&format!("{package}-api/service.proto"), format!("syntax = 'proto3'; package {package}; {service}"));
        sandbox.write(&format!("{package}-api/types.proto"), format!("syntax = 'proto3'; package {package}; {types}"));
    }
    let check = |steps| {
        let defaults = "proto: [a-api/service.proto, b-api/service.proto, b-api/types.proto]";
        sandbox.write("s.yaml", scenario("https://lab.example.com", defaults, steps)).jaunt(&["check", "s.yaml"])
    };
    check("\n  - grpc: {method: a.S/Get, message: {in_a: 1}}\n  - grpc: {method: b.S/Get, message: {in_b: 1}}")
        .exits(0);
    check("\n  - grpc: {method: b.S/Get, message: {in_a: 1}}").exits(2).says("no field `in_a`");
    sandbox.write("a-api/types.proto", "syntax = 'proto3';\nimport 'lost.proto';");
    check("\n  - grpc: a.S/Get").exits(2).says("types.proto:2: import 'lost.proto' not found");
    sandbox.write("a-api/types.proto", "syntax = 'proto3';\npackage a;\nmessage M { Lost lost = 1; }");
    check("\n  - grpc: a.S/Get").exits(2).says("types.proto:3").says("Lost");
}

#[test]
fn compressed_answers_are_read_within_the_limit() {
    for compression in ["Gzip", "Deflate"] {
        let files = [("s.proto", "syntax = 'proto3'; SERVICE message M { string name = 1; }")];
        let server = start(&files, &["--compression", compression]);
        let steps = format!(
            "
  - grpc: {{method: t.S/Echo, message: {{name: \"${{{{ 'tea' * 500 }}}}\"}}}}
    expect: {{$.name | length: 1500, metadata.grpc-encoding: {}}}",
            compression.to_lowercase()
        );
        server.run("", &steps).exits(0);
        server.sandbox.write("jaunt.toml", "[limits]\nbody_size = '1KiB'");
        server.run("proto: s.proto", &steps).exits(1).says("limits.body_size");
    }
}
