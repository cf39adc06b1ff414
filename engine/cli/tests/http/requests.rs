//! What is sent.

use crate::support::{Reply, Request, Sandbox, Server};
use crate::{run, scenario};

fn server() -> Server {
    Server::start(|_| Reply::new(200, "").header("set-cookie", "stored=1"))
}

fn values<'r>(request: &'r Request, name: &str) -> Vec<&'r str> {
    request.headers.iter().filter(|(given, _)| given == name).map(|(_, value)| value.as_str()).collect()
}

#[test]
fn query_values_are_encoded() {
    let server = server();
    run(
        &server,
        r#"
- get: {url: "${{ api }}/a?kept=x+y&given=${{ 'a+b&c' }}", query: {sum: a+b, n: [1, 2], left: null}}"#,
    )
    .exits(0);
    assert_eq!(server.calls(), ["GET /a?kept=x+y&given=a%2Bb%26c&sum=a%2Bb&n=1&n=2"]);
}

#[test]
fn a_written_and_a_stored_cookie_share_one_header() {
    let server = server();
    run(
        &server,
        r#"
- get: ${{ api }}/
- get: {url: "${{ api }}/", headers: {Cookie: written=2}}"#,
    )
    .exits(0);
    assert_eq!(values(&server.requests()[1], "cookie"), ["written=2; stored=1"]);
}

#[test]
fn an_empty_cookie_header_leaves_the_stored_cookies_out() {
    let server = server();
    run(&server, "- get: ${{ api }}\n- get: {url: '${{ api }}', headers: {Cookie: null}}\n- get: ${{ api }}").exits(0);
    let requests = server.requests();
    assert_eq!([1, 2].map(|at| requests[at].header("cookie")), [None, Some("stored=1")]);
}

#[test]
fn a_steps_bearer_wins_over_a_default_authorization_header() {
    let server = server();
    let scenario = "name: test\ndefaults: {http: {headers: {Authorization: usual}}}\nsteps: [get: {url: '${{ api }}', bearer: own}]";
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(0);
    assert_eq!(values(&server.requests()[0], "authorization"), ["Bearer own"]);
}

#[test]
fn each_scenario_has_its_own_cookies() {
    let server = server();
    let twice = "name: test\nmatrix: [{n: 1}, {n: 2}]\nsteps:\n- get: ${{ api }}/\n- get: ${{ api }}/";
    Sandbox::new().run(twice, &["--var", &server.var(), "--jobs", "1"]).exits(0);
    let requests = server.requests();
    let cookies: Vec<_> = requests.iter().map(|request| request.header("cookie")).collect();
    assert_eq!(cookies, [None, Some("stored=1"), None, Some("stored=1")]);
}

#[test]
fn a_steps_headers_win_over_the_defaults_in_any_case() {
    let server = server();
    let scenario = r#"
name: test
defaults: {http: {headers: {X-Kept: a, X-Replaced: b, X-Removed: c}}}
steps:
- get: {url: "${{ api }}/", headers: {x-replaced: d, x-removed: null, X-Twice: [e, f], Accept-Encoding: null}}"#;
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(0);
    let request = &server.requests()[0];
    let sent = ["x-kept", "x-replaced", "x-removed", "x-twice", "accept-encoding"].map(|name| values(request, name));
    assert_eq!(sent, [&["a"][..], &["d"], &[], &["e", "f"], &[]]);
}

#[test]
fn a_steps_credential_and_body_replace_a_default_of_another_kind() {
    let server = server();
    let scenario = r#"
name: test
defaults: {http: {bearer: usual, json: {a: 1}}}
steps:
- post: {url: "${{ api }}/", basic: {user: ada}, form: {b: 2}}
- post: {url: "${{ api }}/", headers: {Authorization: Custom own}}
- post: {url: "${{ api }}/", bearer: null}
- post: {url: "${{ api }}/", headers: {Authorization: null}}
- post: ${{ api }}/"#;
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(0);
    let requests = server.requests();
    let sent: Vec<_> = requests.iter().map(|request| request.header("authorization")).collect();
    assert_eq!(sent, [Some("Basic YWRhOg=="), Some("Custom own"), None, None, Some("Bearer usual")]);
    assert_eq!(requests[0].text(), "b=2");
}

#[test]
fn a_steps_credential_of_any_kind_wins_over_a_default_of_any_kind() {
    let steps = r#"
- get: {url: "${{ api }}/", bearer: own}
- get: {url: "${{ api }}/", basic: {user: ada}}
- get: {url: "${{ api }}/", headers: {authorization: Custom own}}
- get: "${{ api | replace('//', '//ada@') }}/"
- get: "${{ {'url': api, 'bearer': 'computed'} }}""#;
    for default in ["bearer: usual", "basic: {user: usual}", "headers: {Authorization: Custom usual}"] {
        let server = server();
        let scenario = format!("name: test\ndefaults: {{http: {{{default}}}}}\nsteps:{steps}");
        Sandbox::new().run(&scenario, &["--var", &server.var()]).exits(0);
        let requests = server.requests();
        let sent: Vec<_> = requests.iter().map(|request| request.header("authorization")).collect();
        let own = ["Bearer own", "Basic YWRhOg==", "Custom own", "Basic YWRhOg==", "Bearer computed"];
        assert_eq!(sent, own.map(Some), "{default}");
    }
}

#[test]
fn credentials_in_a_url_give_way_to_the_steps_own() {
    let scenario = r#"
name: test
vars: {signed: "${{ api | replace('//', '//ada@') }}"}
defaults: {http: {url: "${{ signed }}"}}
steps:
- get: {}
- get: {bearer: own}
- get: {headers: {authorization: Custom own}}
- get: {headers: {authorization: null}}
- get: {url: "${{ signed }}", headers: {authorization: Custom own}}"#;
    let server = server();
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(0);
    let requests = server.requests();
    let sent: Vec<_> = requests.iter().map(|request| request.header("authorization").unwrap_or("none")).collect();
    assert_eq!(sent, ["Basic YWRhOg==", "Bearer own", "Custom own", "none", "Custom own"]);
}

#[test]
fn each_body_has_its_type() {
    let server = server();
    let sandbox = Sandbox::new();
    let steps = scenario(
        r#"
- post: {url: "${{ api }}/", json: null}
- post: {url: "${{ api }}/", json: {id: 9007199254740993}, headers: {Content-Type: application/vnd.a+json}}
- post: {url: "${{ api }}/", form: {a: b c}}
- post: {url: "${{ api }}/", body: "{not json"}
- post: {url: "${{ api }}/", file: data.csv}
- post: ${{ api }}/"#,
    );
    sandbox.write("in/data.csv", "a,b").write("in/test.yaml", steps);
    sandbox.jaunt(&["run", "in", "--var", &server.var()]).exits(0);
    let requests = server.requests();
    let line = |request: &Request| format!("{} | {}", request.header("content-type").unwrap_or("-"), request.text());
    assert_eq!(
        requests.iter().map(line).collect::<Vec<_>>(),
        [
            "application/json | null",
            r#"application/vnd.a+json | {"id":9007199254740993}"#,
            "application/x-www-form-urlencoded | a=b+c",
            "text/plain; charset=utf-8 | {not json",
            "text/csv | a,b",
            "- | ",
        ]
    );
    assert_eq!(requests[5].header("content-length"), Some("0"));
}

#[test]
fn a_multipart_header_carries_the_real_boundary_and_names_stay_text() {
    let server = server();
    run(
        &server,
        r#"
- post:
    url: ${{ api }}/
    headers: {Content-Type: multipart/form-data; boundary=guessed}
    multipart: {note: {text: hi, filename: "a\"\r\nb.txt"}}"#,
    )
    .exits(0);
    let request = &server.requests()[0];
    let boundary = request.header("content-type").unwrap().strip_prefix("multipart/form-data; boundary=").unwrap();
    let head =
        "Content-Disposition: form-data; name=\"note\"; filename=\"a%22%0D%0Ab.txt\"\r\nContent-Type: text/plain";
    assert_eq!(request.text(), format!("--{boundary}\r\n{head}\r\n\r\nhi\r\n--{boundary}--\r\n"));
}

#[test]
fn a_line_break_never_reaches_a_header() {
    let server = server();
    for argument in [
        r#"headers: {X-Note: "${{ text }}"}"#,
        r#"headers: {Cookie: "a=${{ text }}"}"#,
        r#"headers: "${{ {text: 'a'} }}""#,
        r#"bearer: "${{ text }}""#,
        r#"method: "${{ text }}""#,
        r#"multipart: {a: {text: b, content_type: "${{ text }}"}}"#,
    ] {
        let steps =
            format!("- set: {{text: \"a\\r\\nX-Added: 1\"}}\n- request: {{url: \"${{{{ api }}}}/\", {argument}}}");
        run(&server, &steps).exits(1);
    }
    assert_eq!(server.calls(), [""; 0]);
}

#[test]
fn a_content_length_that_is_not_the_bodys_is_refused() {
    let server = server();
    let steps =
        |length| format!("- post: {{url: \"${{{{ api }}}}/\", body: abc, headers: {{Content-Length: {length}}}}}");
    for wrong in [2, 4] {
        run(&server, &steps(wrong)).exits(1).says("the body has 3 bytes");
    }
    assert_eq!(server.calls(), [""; 0]);
    run(&server, &steps(3)).exits(0);
}

#[test]
fn mistakes_in_arguments_are_found_before_anything_is_sent() {
    let server = server();
    for (step, message) in [
        (r#"post: {url: "${{ api }}", json: 1, body: a}"#, "`json`"),
        (r#"get: {url: "${{ api }}", bearer: a, basic: {user: b}}"#, "`bearer`"),
        (r#"get: {url: "${{ api }}", method: POST}"#, "use `request`"),
        (r#"get: {url: "${{ api }}", headers: {a b: c}}"#, "cannot be a header's name"),
        (r#"get: {url: "${{ api }}", version: 3}"#, "1.1"),
        (r#"put: {url: "${{ api }}", file: absent.txt}"#, "absent.txt"),
        ("get: /relative", "http:// or https://"),
    ] {
        run(&server, &format!("- get: ${{{{ api }}}}\n- {step}")).exits(2).says(message);
    }
    assert_eq!(server.calls(), [""; 0]);
}
