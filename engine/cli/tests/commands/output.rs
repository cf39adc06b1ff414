//! What a run prints.

use std::io::{BufRead, BufReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use crate::support::{Completed, Reply, Sandbox, Server};
use crate::{calling, server};

const CHECKOUT: &str = r#"name: checkout
vars:
  discounted: 4050
steps:
  - name: Make a cart
    post: ${{ api }}/carts
    capture:
      cart: $.id
    cleanup:
      - name: Delete the cart
        delete: ${{ api }}/carts/${{ cart }}
  - name: Apply the coupon
    post: ${{ api }}/carts/${{ cart }}/coupons?code=TEN
    expect:
      $.total: ${{ discounted }}
      $.note: ধন্যবাদ
  - name: Pay
    post: ${{ api }}/pay
"#;

fn masking(snapshot: impl FnOnce()) {
    let filters = vec![(r"127\.0\.0\.1:\d+", "HOST"), (r"\d+ ms|\d+\.\d s", "TIME"), (r"jaunt/\S+", "jaunt/VERSION")];
    insta::with_settings!({filters => filters, omit_expression => true}, { snapshot() });
}

#[test]
fn a_failure_shows_the_miss_its_place_and_what_happened() {
    let server = Server::start(|_| Reply::json(200, r#"{"id":"c_81","total":4500,"note":"শুভ 🎉"}"#));
    let ran = Sandbox::new().run(CHECKOUT, &["--var", &server.var()]);
    masking(|| insta::assert_snapshot!("failure", ran.exits(1).output()));
}

#[test]
fn verbose_shows_each_request_and_answer() {
    let server = server();
    let sandbox = Sandbox::new();
    let scenario = "name: a\nsteps:\n- post: {url: '${{ api }}/a?q=1', bearer: abcdefgh123, json: {n: 1}}";
    let ran = sandbox.run(scenario, &["--var", &server.var(), "-v"]);
    masking(|| insta::assert_snapshot!("verbose", ran.exits(0).output()));
    sandbox.run(scenario, &["--var", &server.var()]).exits(0).never_says("hello");
}

#[test]
fn escapes_are_printed_only_when_colour_is_wanted() {
    let server = Server::start(|_| Reply::new(500, "\x1b[2Jwiped\r"));
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", calling("a", ""));
    let run = |variables: &[(&str, &str)]| {
        let mut command = sandbox.command(&["run", ".", "-v", "--var", &server.var()]);
        Completed::from(command.env("TERM", "xterm-256color").envs(variables.iter().copied()).output().unwrap())
    };
    run(&[]).exits(1).says("wiped").never_says("\x1b").never_says("\r");
    run(&[("CLICOLOR_FORCE", "1")]).says("\x1b[31m").never_says("\x1b[2J");
    run(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).never_says("\x1b");
}

#[test]
fn a_long_poll_has_a_heartbeat() {
    let is_ready = Arc::new(AtomicBool::new(false));
    let sandbox = Sandbox::new();
    let seen = is_ready.clone();
    let server = Server::start(move |_| Reply::json(200, if seen.load(SeqCst) { "\"ready\"" } else { "\"pending\"" }));
    sandbox.write("a.yaml", "name: deploy\nsteps:\n- {name: It starts, get: '${{ api }}', poll: {every: 200ms, for: 1m}, expect: {json: ready}}");
    let mut jaunt = sandbox.command(&["run", ".", "--var", &server.var()]).spawn().unwrap();
    let first = BufReader::new(jaunt.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    is_ready.store(true, SeqCst);
    Completed::from(jaunt.wait_with_output().unwrap()).exits(0);
    assert!(["… deploy", "It starts", "pending"].iter().all(|part| first.contains(part)), "{first}");
}

#[test]
fn a_closed_output_does_not_stop_the_run() {
    let server = server();
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.write("a.yaml", calling("a", "")).command(&["run", ".", "--var", &server.var()]);
    Completed::from(command.stdout(writer).output().unwrap()).exits(0);
    assert_eq!(sandbox.result("a")["ok"], true);
}
