//! The recipes of scenarios/examples/signing pass against the real servers that they name.

use std::process::Command;

use rustix::process::Signal;

use crate::support::{Completed, Daemon, Httpbin, Port, Sandbox, in_repository, tool};

const MINIO_PASSWORD: &str = "m1nio/r00t+Passw0rd";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("scenarios/examples/signing", ".");
    sandbox
}

fn run(sandbox: &Sandbox, file: &str, variable: &str) -> Completed {
    let mut command = sandbox.command(&["run", file, "-v", "--env", "local", "--var", variable]);
    Completed::of(command.env("MINIO_ROOT_PASSWORD", MINIO_PASSWORD))
}

#[test]
fn minio_takes_odd_keys_every_kind_of_body_and_a_session_token() {
    let sandbox = project();
    let data = Sandbox::new();
    let port = Port::reserve();
    let mut command = Command::new(tool("minio-server/bin/minio"));
    command.args(["server", "--address", &port.address.to_string(), "--certs-dir"]).arg(data.path("certs"));
    command.arg(data.path("store")).env("MINIO_ROOT_USER", "tester").env("MINIO_ROOT_PASSWORD", MINIO_PASSWORD);
    command.env("MINIO_UPDATE", "off").env("MINIO_BROWSER", "off");
    let mut minio = Daemon::start(&mut command, Signal::KILL);
    minio.wait_for_log("Docs: ");
    let variable = format!("minio={}", port.url());
    run(&sandbox, "s3.yaml", &variable).exits(0).says("1 passed").never_says("r00t").never_says("eyJ");

    let bodies = r#"
name: bodies
vars: {bucket: "${{ minio }}/bodies"}
defaults: {http: {aws: {key: tester, secret: "${{ secrets.minio_password }}", region: us-east-1, service: s3}}}
steps:
  - put: ${{ bucket }}
  - put: {url: "${{ bucket }}/large", file: large.bin}
  - {head: "${{ bucket }}/large", expect: {headers.content-length: "5000001"}}
  - put: {url: "${{ bucket }}/parts", multipart: {a: one, b: {file: large.bin}}}
  - put: {url: "${{ bucket }}/json", json: {a: é}, headers: {x-amz-meta-note: "two  spaces", x-amz-meta-n: [b, a]}}
  - put: {url: "${{ bucket }}/form", form: {a: b c}}
  - put: {url: "${{ bucket }}/unsigned", body: x, headers: {x-amz-content-sha256: UNSIGNED-PAYLOAD}}
  - put: {url: "${{ bucket }}/as typed+é(1),=%7e%.txt", body: typed}
  - {get: "${{ bucket }}/as%20typed%2B%C3%A9%281%29%2C%3D~%25.txt", expect: {body: typed}}
  - {get: "${{ bucket }}?prefix=as+typed%2b&delimiter=;&&list-type=2", expect: {body: {contains: typed}}}
  - get: ${{ bucket }}?versioning
  - get: {url: "${{ bucket }}/json", headers: {Range: bytes=0-1}, fresh: true}
  - get: {url: "${{ bucket }}/json", headers: {X-Amz-Date: 20200101T000000Z}}
    expect: {status: 403, body: {contains: RequestTimeTooSkewed}}
"#;
    sandbox.write("large.bin", (0..5_000_001).map(|at| (at % 251) as u8).collect::<Vec<_>>());
    run(sandbox.write("bodies.yaml", bodies), "bodies.yaml", &variable).exits(0);
}

#[test]
fn oauth2_mock_server_renews_a_token_and_takes_pkce() {
    let mut command = Command::new("node");
    command.args([&in_repository("scenarios/examples/signing/login-server.cjs"), "0"]);
    let mut server = Daemon::start(command.env("NODE_PATH", tool("oauth2-mock-server/lib/node_modules")), Signal::KILL);
    let url = server.wait("it listens", |log| Some(log.split_once("Listening at ")?.1.split_once('\n')?.0.to_owned()));
    let variable = format!("login={url}");
    let sandbox = project();
    run(&sandbox, "oauth2.yaml", &variable).exits(0).says("1 passed").never_says("eyJ").never_says("passw0rd");
    run(&sandbox, "pkce.yaml", &variable).exits(0).says("1 passed").never_says("eyJ");
    sandbox.edit("pkce.yaml", "verifier | sha256 | from_hex", "verifier | sha256");
    run(&sandbox, "pkce.yaml", &variable).exits(1).says("does not match code_challenge");
}

#[test]
fn httpbin_takes_digest() {
    let httpbin = Httpbin::start();
    run(&project(), "digest.yaml", &format!("httpbin={}", httpbin.url))
        .exits(0)
        .says("1 passed")
        .never_says("passw0rd");
}
