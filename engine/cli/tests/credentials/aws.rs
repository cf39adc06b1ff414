//! Signature version 4. The recipes try it on MinIO.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Map, Value, json};

use crate::run;
use crate::support::{Reply, Sandbox, Server, repository};

/// No request can say what these cases do: a folded header, a token that is added after signing, or a path that is not
/// escaped on the wire. The suite's cases that are not normalised are left out too, as only S3 signs so.
const UNSENDABLE: [&str; 4] =
    ["get-header-value-multiline", "post-sts-header-after", "get-space-normalized", "get-utf8"];

/// AWS publishes its test suite in the package of its signer.
fn test_suite() -> PathBuf {
    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--format-version", "1", "--offline", "--filter-platform", "host-tuple"]);
    let metadata: Value = serde_json::from_slice(&command.current_dir(repository()).output().unwrap().stdout).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "aws-sigv4");
    Path::new(package.unwrap()["manifest_path"].as_str().unwrap()).with_file_name("aws-signing-test-suite/v4")
}

/// A case as a step, and the `Authorization` header that it must send.
fn step_of(case: &Path) -> Option<(Value, String)> {
    let read = |name| std::fs::read_to_string(case.join(name)).ok();
    let context: Value = serde_json::from_str(&read("context.json")?).unwrap();
    if context["normalize"] == false || UNSENDABLE.iter().any(|name| case.ends_with(name)) {
        return None;
    }
    let signed = read("header-signed-request.txt").unwrap();
    let signed_header = |name| signed.lines().find_map(|line| line.strip_prefix(name));
    let request = read("request.txt").unwrap();
    let (head, body) = request.split_once("\n\n").unwrap_or((&request, ""));
    let mut lines = head.lines();
    let (method, target) = lines.next().unwrap().strip_suffix(" HTTP/1.1").unwrap().split_once(' ').unwrap();
    let mut headers = Map::new();
    for (name, value) in lines.filter_map(|line| line.split_once(':')) {
        headers.entry(name).or_insert(json!([])).as_array_mut().unwrap().push(value.into());
    }
    headers.insert("X-Amz-Date".into(), "20150830T123600Z".into());
    headers.extend(signed_header("x-amz-content-sha256:").map(|hash| ("x-amz-content-sha256".into(), hash.into())));
    let keys = &context["credentials"];
    let aws = json!({
        "key": keys["access_key_id"],
        "secret": keys["secret_access_key"],
        "token": keys["token"].as_str().unwrap_or_default(),
        "region": context["region"],
        "service": context["service"],
    });
    let mut arguments =
        json!({"method": method, "url": format!("${{{{ api }}}}{target}"), "headers": headers, "aws": aws});
    if !body.is_empty() {
        arguments["body"] = body.into();
    }
    Some((json!({"request": arguments}), signed_header("Authorization:").unwrap().to_owned()))
}

#[test]
fn the_published_test_suite_is_signed_as_it_says() {
    let cases = test_suite().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (steps, expected): (Vec<_>, Vec<_>) = cases.filter_map(|case| step_of(&case)).unzip();
    assert!(steps.len() >= 28, "{}", steps.len());
    let server = Server::start(|_| Reply::new(200, ""));
    Sandbox::new().run(&json!({"name": "suite", "steps": steps}).to_string(), &["--var", &server.var()]).exits(0);
    similar_asserts::assert_eq!(crate::authorizations(&server), expected);
}

/// The suite's `double-encode-path`, which has no context of its own.
#[test]
fn other_services_than_s3_escape_the_path_twice() {
    let server = Server::start(|_| Reply::new(200, ""));
    let step = "
  - post:
      url: ${{ api }}/test/@connections/JBDvjfGEIAMCERw%3D
      headers: {Host: tj9n5r0m12.execute-api.us-east-1.amazonaws.com, X-Amz-Date: 20150830T123600Z}
      aws: {key: ANOTREAL, secret: notrealrnrELgWzOk3IfjzDKtFBhDby, region: us-east-1, service: service}";
    run(&server, step).exits(0);
    assert_eq!(server.calls(), ["POST /test/@connections/JBDvjfGEIAMCERw%3D"]);
    let signed = std::fs::read_to_string(test_suite().join("double-encode-path/header-signed-request.txt")).unwrap();
    let sent = &crate::authorizations(&server)[0];
    assert!(signed.contains(sent), "{sent}\n{signed}");
}

#[test]
fn an_s3_key_keeps_its_slashes_and_dots() {
    let server = Server::start(|_| Reply::new(200, ""));
    run(
        &server,
        "  - get: {url: '${{ api }}/b/a//x%2F..%2Fy+z?q=a+b', aws: {key: k, secret: s, region: r, service: s3}}",
    )
    .exits(0);
    assert_eq!(server.calls(), ["GET /b/a//x%2F..%2Fy%2Bz?q=a%20b"]);
}

#[test]
fn keys_that_cannot_work_fail_before_anything_is_sent() {
    let server = Server::start(|_| Reply::new(200, ""));
    for (arguments, cause) in [
        ("aws: {key: '', secret: s, region: r, service: s3}", "`key` is empty"),
        ("aws: {key: k, secret: s, region: 'us east', service: s3}", "`region` cannot hold ' '"),
        (r#"aws: {key: k, secret: "s\n", region: r, service: s3}"#, "`secret` holds a line break"),
        ("aws: {key: k, secret: s, region: r, service: s3}, headers: {X-Amz-Date: today}", "is `today`, not like"),
    ] {
        run(&server, &format!("  - get: {{url: '${{{{ api }}}}', {arguments}}}")).exits(1).says(cause).says("yaml:4");
    }
    run(&server, "  - get: {url: '${{ api }}', aws: {key: k, secret: s, service: s3}}").exits(2).says("`region`");
    assert!(server.calls().is_empty());
}
