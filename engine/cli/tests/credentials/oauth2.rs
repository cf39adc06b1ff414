//! OAuth 2 tokens, from servers with the habits of real ones. The recipes try them on oauth2-mock-server.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::support::{Reply, Request, Sandbox, Server};
use crate::{authorizations, run, scenario};

const GET: &str = "
  - get:
      url: ${{ api }}/things
      oauth2: {token_url: '${{ api }}/token', client_id: app, client_secret: 'zebra+K9 /x', scope: [a, b]}";

/// `answer` is given each token request with its number, from 1. Any other request gets a 200.
fn issuer(answer: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Server {
    let count = AtomicUsize::new(0);
    Server::start(move |request| match request.path() {
        "/token" => answer(request, count.fetch_add(1, Ordering::SeqCst) + 1),
        "/revoked" => Reply::new(401, "").header("www-authenticate", r#"Bearer error="invalid_token""#),
        "/private" => Reply::new(401, ""),
        _ => Reply::new(200, ""),
    })
}

fn token(number: usize) -> Reply {
    Reply::json(200, json!({"access_token": format!("Xq{number}okapi7"), "expires_in": 3600}))
}

fn bearers(server: &Server) -> Vec<String> {
    authorizations(server).iter().filter_map(|header| Some(header.strip_prefix("Bearer ")?.to_owned())).collect()
}

fn write_scenarios(sandbox: &Sandbox, count: usize, steps: &str) {
    for number in 0..count {
        sandbox.write(&format!("all/{number}.yaml"), format!("name: s{number}\nsteps:{steps}"));
    }
}

#[test]
fn scenarios_that_start_at_once_share_one_token_or_one_refusal() {
    for (is_refused, code) in [(false, 0), (true, 1)] {
        let server = issuer(move |_, number| {
            std::thread::sleep(Duration::from_secs(1));
            if is_refused { Reply::json(400, json!({"error": "invalid_scope"})) } else { token(number) }
        });
        let sandbox = Sandbox::new();
        write_scenarios(&sandbox, 8, GET);
        sandbox.jaunt(&["run", "all", "--jobs", "8", "--var", &server.var()]).exits(code);
        assert_eq!(server.calls().iter().filter(|call| *call == "POST /token").count(), 1);
        assert_eq!(bearers(&server), vec!["Xq1okapi7"; if is_refused { 0 } else { 8 }]);
        assert_eq!(server.requests()[0].text(), "grant_type=client_credentials&scope=a+b");
    }
}

#[test]
fn another_user_or_scope_gets_another_token() {
    let server = issuer(|_, number| token(number));
    let as_user = GET.replace("scope: [a, b]", "user: ada, password: 'p&w1'");
    run(&server, &[GET, &as_user, &GET.replace("[a, b]", "a"), &as_user, GET].concat()).exits(0);
    assert_eq!(bearers(&server), [1, 2, 3, 2, 1].map(|number| format!("Xq{number}okapi7")));
    assert_eq!(server.requests()[2].text(), "grant_type=password&username=ada&password=p%26w1");
}

#[test]
fn the_client_proves_itself_in_the_way_that_the_server_wants_and_remembers_it() {
    let ways: [fn(&Request) -> bool; 3] = [
        |request| request.header("authorization") == Some("Basic YXBwOnplYnJhJTJCSzkrJTJGeA=="),
        |request| request.text().ends_with("client_id=app&client_secret=zebra%2BK9+%2Fx"),
        |request| request.header("authorization") == Some("Basic YXBwOnplYnJhK0s5IC94"),
    ];
    for (failed_tries, is_wanted) in ways.into_iter().enumerate() {
        let server = issuer(move |request, _| match is_wanted(request) {
            true => Reply::json(200, json!({"access_token": "Xq1okapi7", "expires_in": 0.001})),
            false => Reply::json(401, json!({"error": "invalid_client"})),
        });
        let completed = run(&server, &[GET, "\n  - sleep: 10ms", GET].concat());
        completed.exits(0).says("/token").never_says("zebra").never_says("okapi").never_says("YXBwOn");
        assert_eq!(server.calls().len(), failed_tries + 4);
    }
}

#[test]
fn a_lifetime_is_read_in_each_form_that_servers_give() {
    // The claims are {"iat":100,"exp":100.01}.
    let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJpYXQiOjEwMCwiZXhwIjoxMDAuMDF9.c2lnbmF0dXJl";
    for (body, fetched) in [
        (r#"{"access_token": "t0k", "expires_in": "0.01"}"#.to_owned(), 2),
        (r#"{"access_token": "t0k", "expires_in": "3599", "token_type": "BearerToken"}"#.into(), 1),
        (r#"{"access_token": "t0k", "expires_in": null}"#.into(), 1),
        (r#"{"access_token": "t0k", "expires_in": 0}"#.into(), 1),
        (r#"{"access_token": "t0k", "expires_in": 1e30}"#.into(), 1),
        ("access_token=t0k&expires_in=0.01&token_type=bearer\n".into(), 2),
        (format!(r#"{{"access_token": "{jwt}"}}"#), 2),
    ] {
        let answer = body.clone();
        let server = issuer(move |_, _| Reply::new(200, answer.clone()));
        run(&server, &[GET, "\n  - sleep: 20ms", GET].concat()).exits(0).never_says("t0k");
        assert_eq!(server.calls().len() - 2, fetched, "{body}");
        assert_eq!(bearers(&server).len(), 2);
    }
}

#[test]
fn a_401_is_the_answer_and_only_one_that_blames_the_token_ends_it() {
    let server = issuer(|_, number| token(number));
    let refused = |path| GET.replace("/things", path) + "\n    expect: {status: 401}";
    run(&server, &[&refused("/private"), &refused("/revoked"), GET].concat()).exits(0);
    assert_eq!(bearers(&server), ["Xq1okapi7", "Xq1okapi7", "Xq2okapi7"]);
}

#[test]
fn an_answer_that_cannot_be_used_fails_with_its_cause_whatever_is_expected() {
    for (status, body, cause, tries) in [
        (
            400,
            r#"{"error": "invalid_grant", "error_description": "No such user"}"#,
            "400, invalid_grant: No such user",
            1,
        ),
        (401, r#"{"error": "invalid_client", "error_description": "zebra+K9 /x?"}"#, "401, invalid_client: ***?", 3),
        (200, "error=bad_client&error_description=Try+again", "200, bad_client: Try again", 3),
        (200, "<h1>Welcome</h1>", "200 without an `access_token`: <h1>Welcome</h1>", 1),
        (200, r#"{"access_token": "t0k", "expires_in": "soon"}"#, "`expires_in` is `soon`", 1),
        (200, r#"{"access_token": "t0k", "token_type": "DPoP"}"#, "`token_type` is `DPoP`", 1),
        (200, r#"{"access_token": "t0k\r\nx: y"}"#, "holds a line break", 1),
        (307, "", "follows no redirect", 1),
        (503, "busy", "503: busy", 1),
    ] {
        let server = issuer(move |_, _| Reply::new(status, body).header("location", "/elsewhere"));
        let step = format!("{GET}\n    expect: {{status: {status}}}\n    capture: {{id: $.id}}");
        let step = step.replace("- get", "- post") + "\n    cleanup: [{delete: '${{ api }}/things/${{ id }}'}]";
        run(&server, &step).exits(1).says(cause).says("scenario.yaml:5").never_says("left behind");
        assert_eq!(server.calls(), vec!["POST /token"; tries]);
    }
}

#[test]
fn a_poll_waits_for_a_token_server_that_is_down() {
    let server = issuer(|_, number| match number {
        1 => Reply::dropped(),
        2 => Reply::new(503, ""),
        _ => token(number),
    });
    run(&server, &format!("{GET}\n    poll: {{every: 10ms, for: 20s}}")).exits(0);
    assert_eq!(bearers(&server), ["Xq3okapi7"]);
}

#[test]
fn mistakes_in_the_arguments_send_nothing() {
    let server = issuer(|_, number| token(number));
    run(&server, &GET.replace("${{ api }}/token", "login.example.com")).exits(2).says("is not a URL");
    run(&server, &GET.replace("scope: [a, b]", "user: ada")).exits(1).says("`user` needs a `password`");
    run(&server, &format!("{GET}\n      bearer: x")).exits(2).says("only one of");
    assert!(server.calls().is_empty());
}

#[test]
fn explain_names_the_token_server() {
    let defaults = "defaults: {http: {oauth2: {token_url: 'https://login.example.com/token', client_id: app}}}";
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[vars]\napi = 'https://shop.example.com'");
    sandbox.write("scenario.yaml", scenario("  - get: ${{ api }}") + defaults);
    sandbox.jaunt(&["explain", "scenario.yaml"]).exits(0).says("https://login.example.com\n  https://shop.example.com");
}

#[test]
fn guards_bind_the_token_request_and_only_to_does_not_bind_the_token() {
    let login = issuer(|_, number| token(number));
    let api = Server::start(|_| Reply::new(200, ""));
    let step = GET.replace("${{ api }}/token", &format!("{}/token", login.url));
    let step = step.replace("'zebra+K9 /x'", "'${{ secrets.client }}'");
    for (only_to, environment, refusal) in [
        (&login.url, format!("allow = ['{}']", api.url), Some("`allow` does not list it")),
        (&login.url, "deny = ['POST http://127.0.0.1:*']".into(), Some("`deny` has")),
        (&api.url, String::new(), Some("`only_to`")),
        (&login.url, String::new(), None),
    ] {
        let sandbox = Sandbox::new();
        let project =
            format!("[secrets.client]\nfile = 'client.txt'\nonly_to = ['{only_to}']\n[env.live]\n{environment}");
        sandbox.write("jaunt.toml", project).write("client.txt", "zebra K9");
        let completed = sandbox.run(&scenario(&step), &["--var", &api.var()]);
        completed.exits(refusal.is_some().into()).says(refusal.unwrap_or("1 passed"));
        assert_eq!([login.calls().len(), api.calls().len()], [usize::from(refusal.is_none()); 2]);
    }
}

#[test]
fn beside_mocks_each_scenario_gets_a_token_of_its_own() {
    let mock = "
mock: shop
hosts: [shop.example.com]
state: {token: none}
routes:
  - route: POST /token
    steps:
      - store: {at: token, value: '${{ uuid() }}'}
      - respond: {json: {access_token: '${{ state.token }}'}}
  - route: GET /things
    steps:
      - if: request.headers.authorization != 'Bearer ' ~ state.token
        respond: 403
      - respond: 200
";
    let sandbox = Sandbox::new();
    sandbox.write("shop.yaml", mock);
    sandbox.write("jaunt.toml", "[vars]\napi = 'https://shop.example.com'\n[env.standin]\nmocks = ['shop.yaml']");
    write_scenarios(&sandbox, 3, &GET.repeat(2));
    sandbox.jaunt(&["run", "all"]).exits(0).says("3 passed");
}
