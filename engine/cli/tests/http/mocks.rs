//! Mocks that answer under production's URLs.

use crate::scenario;
use crate::support::{Completed, Reply, Sandbox, Server, unaskable_host};

const MOCK: &str = r#"
mock: api
hosts: [api.invalid, "*.ports.invalid"]
routes:
- route: ANY /echo/{word}
  respond:
    status: 201
    headers: {set-cookie: [a=1; Secure, b=2]}
    json: {origin: "${{ request.origin }}", word: "${{ request.params.word }}", cookies: "${{ request.cookies }}"}
- route: POST /back
  respond: {body: "${{ request.body }}"}
- route: GET /file
  respond: {file: page.html}
- route: GET /template
  respond: {template: page.html}
- route: GET /away
  respond: {status: 302, headers: {location: "${{ request.query.to }}"}}
"#;

fn project(settings: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", format!("[env.standin]\nmocks = ['mocks/api.yaml']\n{settings}"));
    sandbox.write("mocks/api.yaml", MOCK).write("mocks/page.html", "<p>{{ request.query.q }}</p>");
    sandbox
}

fn run(settings: &str, steps: &str) -> Completed {
    project(settings).run(&scenario(steps), &[])
}

#[test]
fn a_mock_answers_for_its_hosts_by_either_scheme_and_version() {
    run(
        "",
        r#"
- for_each: [https://api.invalid, http://api.invalid, https://a.ports.invalid, https://a.b.ports.invalid]
  post: ${{ item }}/echo/a%20b
  expect: {status: 201, $.origin: "${{ item }}", $.word: a b}
- for_each: ["1.1", "2"]
  get: {url: https://api.invalid/echo/a, version: "${{ item }}"}
  expect: {version: "${{ item }}", $.cookies: {equals: {a: "1", b: "2"}}}
- for_each: ["1.1", "2"]
  head: {url: https://api.invalid/file, version: "${{ item }}"}
  expect: {body: "", headers.content-length: "28"}
- get: ${{ mocks.api.url }}/echo/direct
  expect: {$.word: direct}"#,
    )
    .exits(0);
}

#[test]
fn a_body_larger_than_the_windows_of_http_2_goes_both_ways() {
    let steps = r#"
- for_each: [https://api.invalid, http://api.invalid]
  post: {url: "${{ item }}/back", version: "2", headers: {connection: close, te: gzip}, file: large.txt}
  expect: {version: "2", body: {length: 6000000}}"#;
    project("").write("large.txt", "x".repeat(6_000_000)).run(&scenario(steps), &[]).exits(0);
}

#[test]
fn a_file_is_sent_as_it_is_and_a_template_is_escaped() {
    run(
        "",
        r#"
- get: https://api.invalid/file
  expect: {body: {contains: request.query.q}, headers.content-type: {starts_with: text/html}}
- get: {url: https://api.invalid/template, query: {q: <b>}}
  expect: {body: "<p>&lt;b&gt;</p>"}"#,
    )
    .exits(0);
}

#[test]
fn a_request_that_no_route_takes_gets_501_naming_it() {
    run("", "- delete: https://api.invalid/file\n  expect: {status: 501, body: {in_order: [DELETE, /file]}}").exits(0);
}

#[test]
fn every_other_host_is_refused_unless_it_is_allowed() {
    let server = Server::start(|_| Reply::new(200, ""));
    let redirected = format!("{{url: https://api.invalid/away, query: {{to: \"{}\"}}, follow: true}}", server.url);
    for target in [&server.url, &redirected, &format!("https://{}/", unaskable_host())] {
        run("", &format!("- get: {target}\n  expect: {{error.kind: {{exists: true}}}}"))
            .exits(1)
            .says("no mock has this host");
    }
    assert_eq!(server.calls(), [""; 0]);
    run(&format!("allow = ['{}']", server.url), &format!("- get: {redirected}")).exits(0);
    assert_eq!(server.calls(), ["GET /"]);
}

#[test]
fn nodes_fetch_reaches_the_mocks_and_nothing_else() {
    let outside = Server::start(|_| Reply::new(200, ""));
    let sandbox = project("");
    let script = r#"
const status = (url) => fetch(url).then((answer) => answer.status, () => 403);
const back = await fetch("https://api.invalid/back", { method: "POST", body: "there" });
const urls = ["http://api.invalid/echo/a", "https://a.ports.invalid/echo/b", process.argv[2]];
console.log(JSON.stringify([await back.text(), ...(await Promise.all(urls.map(status))), process.title]));"#;
    let steps = "- exec: [node, client.mjs, '${{ api }}']\n  expect: {$: [there, 201, 201, 403, kept]}";
    sandbox.write("client.mjs", script).write("a \"b\"/.keep", "").write("scenario.yaml", scenario(steps));
    let mut jaunt = sandbox.command(&["run", "scenario.yaml", "--var", &outside.var()]);
    Completed::of(jaunt.env("NODE_OPTIONS", "--title=kept").env("TMPDIR", sandbox.path("a \"b\""))).exits(0);
    assert_eq!(outside.calls(), [""; 0]);
}
