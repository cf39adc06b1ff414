//! `redirects`, `timings` and `certificate`, against httpbin and nginx.

use std::process::Command;

use crate::nginx::Nginx;
use crate::scenario;
use crate::support::{Completed, Httpbin, Sandbox};

#[test]
fn redirects_lists_those_that_were_followed() {
    let httpbin = Httpbin::start();
    let steps = "
- get: {url: '${{ api }}/redirect-to?url=/redirect/1&status_code=307', follow: true}
  expect:
    redirects:
      - {url: '${{ api }}/redirect-to?url=/redirect/1&status_code=307', status: 307}
      - {url: '${{ api }}/redirect/1', status: 302}
    url: ${{ api }}/get
- get: ${{ api }}/redirect/1
  expect: {status: 302, redirects: [], certificate: {exists: false}}
- get: ${{ api }}/delay/0.05
  expect: {timings.first_byte: {at_least: 50, at_most: '${{ result.ms }}'}, timings.connect: 0}";
    Sandbox::new().run(&scenario(steps), &["--var", &httpbin.var()]).exits(0);
}

#[test]
fn the_certificate_is_known_on_new_reused_and_resumed_connections() {
    let sandbox = Sandbox::new();
    let make = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
        openssl req -x509 $key -keyout ca.key -out ca.pem -subj /CN=Authority
        openssl req -x509 $key -keyout site.key -out site.pem -subj /O=Shop/CN=localhost -CA ca.pem -CAkey ca.key -days 9
        openssl x509 -in site.pem -noout -enddate -dateopt iso_8601";
    let made = Completed::of(Command::new("bash").args(["-ec", make]).current_dir(sandbox.path("")));
    let expires = made.exits(0).output().split_once("notAfter=").unwrap().1[..20].replace(' ', "T");
    let [certificate, key] = ["site.pem", "site.key"].map(|file| sandbox.path(file).display().to_string());
    let nginx = Nginx::start(&format!(
        "server {{ listen ADDRESS ssl http2; ssl_certificate {certificate}; ssl_certificate_key {key};
         ssl_session_cache shared:tls:1m; return 200 '$connection_requests$ssl_session_reused'; }}"
    ));
    let step = |(arguments, body): (&str, &str)| {
        format!(
            "- get: {{url: 'https://localhost:{}', tls: {{ca: ca.pem}}, {arguments}}}
  expect:
    body: {{starts_with: '{body}'}}
    certificate: {{equals: {{subject: 'O=Shop, CN=localhost', issuer: CN=Authority, expires: '{expires}'}}}}
    certificate.expires: {{at_least: \"${{{{ now() | plus('8d') }}}}\"}}
    timings.connect: {{at_most: '${{{{ result.timings.first_byte }}}}'}}\n",
            nginx.port.address.port()
        )
    };
    let requests = [
        ("version: '1.1'", "1"),
        ("version: '1.1'", "2"),
        ("version: '2'", "1"),
        ("version: '2'", "2"),
        ("fresh: true", "1."),
        ("fresh: true", "1r"),
    ];
    sandbox.run(&scenario(&requests.map(step).concat()), &[]).exits(0);
}
