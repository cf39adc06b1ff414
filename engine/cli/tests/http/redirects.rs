//! `follow`.

use crate::run;
use crate::support::{Reply, Server};

/// Sends `/STATUS?URL` on to that URL, setting a cookie.
fn redirecting() -> Server {
    Server::start(|request| match request.target[1..].split_once('?') {
        Some((status, to)) => {
            Reply::new(status.parse().unwrap(), "").header("location", to).header("set-cookie", "visit=1")
        }
        None => Reply::new(200, ""),
    })
}

#[test]
fn a_cookie_set_by_a_redirect_goes_to_the_next_page() {
    let server = redirecting();
    run(&server, r#"- get: {url: "${{ api }}/302?/home", follow: true}"#).exits(0);
    let home = &server.requests()[1];
    assert_eq!((home.path(), home.header("cookie")), ("/home", Some("visit=1")));
}

#[test]
fn credentials_stay_with_their_origin() {
    for (user, argument, header) in [
        ("", "bearer: abc", "authorization"),
        ("", "basic: {user: ada, password: abc}", "authorization"),
        ("ada:abc@", "fresh: false", "authorization"),
        ("", "headers: {Authorization: Custom abc}", "authorization"),
        ("", "headers: {X-Api-Key: abc}", "x-api-key"),
        ("", "headers: {Cookie: own=abc}", "cookie"),
        ("", "headers: {X-Note: \"${{ 'classified' | secret }}\"}", "x-note"),
    ] {
        let other = Server::start(|_| Reply::new(200, ""));
        let away = other.url.clone();
        let first = Server::start(move |request| {
            Reply::new(307, "").header("location", if request.path() == "/start" { "/same" } else { &away })
        });
        run(&first, &format!("- get: {{url: \"http://{user}{}/start\", follow: true, {argument}}}", first.address))
            .exits(0);
        let requests = [first.requests(), other.requests()].concat();
        let carried: Vec<_> = requests.iter().map(|request| request.header(header).is_some()).collect();
        assert_eq!(carried, [true, true, false], "{user}{argument}");
    }
}

#[test]
fn a_secret_in_a_body_is_not_sent_on_to_another_origin() {
    let first = redirecting();
    let other = redirecting();
    let step =
        format!("- post: {{url: \"{}/307?{}\", follow: true, form: {{password: long-enough}}}}", first.url, other.url);
    run(&first, &step).exits(1).says("refused the redirect");
    assert_eq!(other.calls(), [""; 0]);
}

#[test]
fn a_loop_ends_at_the_limit() {
    let server = Server::start(|_| Reply::new(302, "").header("location", "/again"));
    run(&server, r#"- get: {url: "${{ api }}", follow: true}"#).exits(1).says("gave up after 20 redirects");
    assert_eq!(server.calls().len(), 21);
}

#[test]
fn a_redirect_that_cannot_be_followed_fails() {
    let server = redirecting();
    run(&server, r#"- get: {url: "${{ api }}/302?mailto:ada", follow: true}"#).exits(1).says("only http and https");
    run(&server, r#"- get: {url: "${{ api }}/302?http://[", follow: true}"#).exits(1).says("not a URL");
}
