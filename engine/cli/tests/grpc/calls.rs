//! Call shapes, bounds, deadlines, metadata, statuses and TLS, against grpcio.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::grpcio::Grpcio;
use crate::support::ClosedPort;
use crate::{BY_PROTO, DESCRIPTOR_SOURCES, sandbox, scenario};

#[test]
fn all_four_shapes_work_with_each_source_of_descriptors() {
    let server = Grpcio::start();
    let steps = r#"
  - grpc: {method: lab.v1.Lab/Echo, message: {name: ada, count: 3}}
    expect: {status: OK, $.name: ada}
    capture: {count: $.count}
  - grpc: {method: lab.v1.Lab/Count, message: {n: "${{ count }}"}}
    expect: {"$[*].n": [1, 2, 3]}
  - grpc: {method: lab.v1.Lab/Sum, messages: [{n: 1}, {n: 20}, {n: 300}]}
    expect: {$.n: 321}
  - grpc: {method: lab.v1.Lab/Sum, messages: []}
    expect: {$.n: 0}
  - grpc: {method: lab.v1.Lab/Double, messages: [{n: 1}, {n: 5}]}
    expect: {json: [{n: 2}, {n: 10}]}
  - grpc: {method: lab.v1.Lab/Double, messages: []}
    expect: {json: []}"#;
    for source in DESCRIPTOR_SOURCES {
        let asked = server.calls_to("Reflection");
        server.run(source, steps).exits(0);
        assert_eq!(server.calls_to("Reflection") > asked, source.is_empty(), "{source}");
    }
    assert_eq!(server.calls_to("/lab.v1.Lab/"), 18);
    server.run("", &steps.replace("321", "322")).exits(1).says("$.n is 321, expected 322");
}

#[test]
fn an_endless_stream_needs_take_or_listen() {
    let server = Grpcio::start();
    let bounded = r#"
  - grpc: {method: lab.v1.Lab/Count, take: 3}
    expect: {status: OK, "$[*].n": [1, 2, 3]}
  - grpc: {method: lab.v1.Lab/Count, listen: 2s}
    expect: {status: OK, "$[0].n": 1}
  - grpc: {method: lab.v1.Lab/Count, message: {n: 2}, take: 5, listen: 20s}
    expect: {"$[*].n": [1, 2]}"#;
    server.run("", bounded).exits(0);
    server.run(BY_PROTO, "\n  - {grpc: lab.v1.Lab/Count, timeout: 500ms}").exits(1).says("no answer").says("500");
    let too_long = "\n  - {grpc: {method: lab.v1.Lab/Count, listen: 2s}, timeout: 1s}";
    server.run(BY_PROTO, too_long).exits(1).says("`listen` must be shorter than the step's `timeout`");
}

#[test]
fn listening_to_a_server_that_was_never_reached_fails() {
    // Nothing accepts, so neither the TLS handshake nor that of HTTP/2 ever ends.
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    for (scheme, call) in [("https", "Count"), ("http", "Count"), ("http", "Double, messages: []")] {
        let url = format!("{scheme}://{}", silent.local_addr().unwrap());
        let steps = format!("\n  - {{grpc: {{method: lab.v1.Lab/{call}, listen: 300ms}}, expect: {{json: []}}}}");
        sandbox().run(&scenario(&url, BY_PROTO, &steps), &[]).exits(1).says("no answer");
    }
}

#[test]
fn listening_to_a_silent_server_without_sending_a_message_passes() {
    let sandbox = sandbox();
    sandbox.write("jaunt.toml", "[env.standin]\nmocks = ['quiet.yaml']");
    let route = "{route: GRPC lab.v1.Lab/Double, steps: [{sleep: 60s}, {respond: {json: [{n: 1}]}}]}";
    sandbox.write("quiet.yaml", format!("{{mock: quiet, hosts: [quiet.invalid], {BY_PROTO}, routes: [{route}]}}"));
    let steps = "\n  - {grpc: {method: lab.v1.Lab/Double, messages: [], listen: 2s}, expect: {json: []}}";
    sandbox.run(&scenario("https://quiet.invalid", BY_PROTO, steps), &[]).exits(0);
}

#[test]
fn a_stream_that_fails_late_fails_its_step_and_keeps_its_messages() {
    let server = Grpcio::start();
    let call = "\n  - grpc: {method: lab.v1.Lab/Count, message: {n: -2}}\n    expect: ";
    server.run("", &format!("{call}{{'$[*].n': [1, 2]}}")).exits(1).says("DATA_LOSS (lost count)");
    server.run("", &format!("{call}{{'$[*].n': [1, 2], status: DATA_LOSS}}")).exits(0);
}

#[test]
fn the_timeout_is_the_deadline() {
    let server = Grpcio::start();
    let steps = "
  - {grpc: lab.v1.Lab/Inspect, timeout: 10m, expect: {$.ratio: {greater_than: 500, less_than: 620}}}
  - {grpc: lab.v1.Lab/Hang, timeout: 200ms, expect: {status: DEADLINE_EXCEEDED}}
  - {grpc: lab.v1.Lab/Hang, timeout: 200ms, expect: {error.kind: timeout}}";
    server.run(BY_PROTO, steps).exits(0);
    server.run(BY_PROTO, "\n  - {grpc: lab.v1.Lab/Hang, timeout: 200ms}").exits(1).says("no answer");
    let any_refusal = "\n  - {grpc: lab.v1.Lab/Hang, timeout: 200ms, expect: {status: {not: OK}}}";
    server.run(BY_PROTO, any_refusal).exits(1).says("no answer");
}

#[test]
fn metadata_goes_both_ways() {
    let steps = "
  - grpc:
      method: lab.v1.Lab/Inspect
      metadata: {X-Tenant: acme, x-tag: [a, b], x-key-bin: AP8=}
    expect:
      $.labels: {includes: {x-tenant: acme, x-tag: 'a,b', x-key-bin: 00ff, x-suite: lab}}
      metadata.X-First: head
      metadata.x-last: tail
      metadata.x-raw-bin: AAH/";
    Grpcio::start().run("metadata: {x-suite: lab}", steps).exits(0);
}

#[test]
fn a_steps_credential_wins_over_a_default_of_either_kind() {
    let steps = "
  - grpc: {method: lab.v1.Lab/Inspect, bearer: own}
    expect: {$.labels.authorization: Bearer own}
  - grpc: {method: lab.v1.Lab/Inspect, metadata: {Authorization: Custom own}}
    expect: {$.labels.authorization: Custom own}
  - grpc: {method: lab.v1.Lab/Inspect, bearer: own, metadata: {Authorization: Custom own}}
    expect: {$.labels.authorization: Bearer own}";
    let server = Grpcio::start();
    for default in ["metadata: {authorization: Custom usual}", "bearer: usual"] {
        server.run(default, steps).exits(0);
    }
}

#[test]
fn a_status_has_its_message_and_details() {
    let server = Grpcio::start();
    let steps = "
  - grpc: lab.v1.Lab/Fail
    expect:
      status: FAILED_PRECONDITION
      message: '100% sold out: café'
      metadata.x-why: stock
      details[0]: {includes: {'@type': type.googleapis.com/google.rpc.ErrorInfo, reason: SOLD_OUT}}
      details[1].text: try later
      details[2].value: CAE=";
    for source in DESCRIPTOR_SOURCES {
        server.run(source, steps).exits(0);
    }
    server.run("", "\n  - grpc: lab.v1.Lab/Fail").exits(1).says("status is FAILED_PRECONDITION").says("SOLD_OUT");
}

#[test]
fn reflection_sends_the_steps_metadata() {
    let server = Grpcio::start_in(sandbox(), &["--token", "open-sesame"]);
    let steps = "\n  - grpc: lab.v1.Lab/Echo";
    server.run("bearer: open-sesame", steps).exits(0);
    server.run("metadata: {authorization: Bearer open-sesame}", steps).exits(0);
    server.run("", steps).exits(1).says("reflection on").says("UNAUTHENTICATED: no token");
    assert_eq!(server.calls_to("Echo"), 2);
}

#[test]
fn tls_trusts_only_the_given_authority() {
    let sandbox = sandbox();
    let mut params = CertificateParams::default();
    let key = KeyPair::generate().unwrap();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.distinguished_name.push(DnType::CommonName, "Test");
    let ca = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
    let certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &ca).unwrap();
    sandbox.write("ca.pem", ca.pem()).write("cert.pem", certificate.pem()).write("key.pem", key.serialize_pem());
    let server = Grpcio::start_in(sandbox, &["--tls"]);
    for source in ["", BY_PROTO] {
        server.run(&format!("tls: {{ca: ca.pem}}, {source}"), "\n  - grpc: lab.v1.Lab/Echo").exits(0);
        server.run(source, "\n  - {grpc: lab.v1.Lab/Echo, expect: {error.kind: tls}}").exits(0);
    }
    assert_eq!(server.calls_to("Echo"), 2);
}

#[test]
fn a_closed_port_is_refused() {
    let port = ClosedPort::hold();
    let sandbox = sandbox();
    for source in ["", BY_PROTO] {
        let run = |steps| sandbox.run(&scenario(&port.url, source, steps), &[]);
        run("\n  - {grpc: lab.v1.Lab/Echo, expect: {error.kind: refused}}").exits(0);
        run("\n  - {grpc: lab.v1.Lab/Echo, expect: {status: {not: OK}}}").exits(1).says("no answer");
    }
}

#[test]
fn a_flow_elsewhere_uses_its_callers_proto() {
    let server = Grpcio::start();
    server.sandbox.write("flows/echo.yaml", "flow: echo\nsteps:\n  - grpc: lab.v1.Lab/Echo");
    server.run(BY_PROTO, "\n  - use: flows/echo.yaml").exits(0);
    assert_eq!((server.calls_to("Echo"), server.calls_to("Reflection")), (1, 0));
}
