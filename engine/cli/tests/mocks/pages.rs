//! Flows, files and templates in a route.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::{project, run, serve};

#[test]
fn respond_in_a_flow_ends_the_route() {
    let sandbox = project(
        r#"
- route: POST /count
  steps:
    - {use: flows/who.yaml, capture: {user: user}}
    - store: {at: count, value: "${{ state.count + 1 }}"}
    - respond: {body: "${{ user }} ${{ state.count }}"}
    - fail: this is never reached"#,
    );
    sandbox.write("mocks/flows/no.txt", "who?").write(
        "mocks/flows/who.yaml",
        r#"
flow: who
steps:
  - for_each: [user]
    steps:
      - {if: "request.query[item] is not defined", respond: {status: 401, file: no.txt}}
outputs: {user: "${{ request.query.user }}"}"#,
    );
    let served = serve(&sandbox);
    assert_eq!(served.post_json("/count", ""), (401, "who?".into()));
    assert_eq!(served.post_json("/count?user=ada", ""), (200, "ada 1".into()));
}

#[test]
fn a_template_escapes_for_its_kind_of_file_and_never_evaluates_a_request() {
    let sandbox = project(
        r#"
- route: POST /{page}
  steps:
    - set: {said: "${{ request.body }}"}
    - respond: {template: "${{ request.params.page }}"}"#,
    );
    sandbox.write("mocks/page.html", "{% include 'part' %} {{ state.count }}").write("mocks/part", "{{ said }}");
    sandbox.write("mocks/page.json", "[{{ said }}]").write("mocks/page.txt", "{{ said }}");
    let served = serve(&sandbox);
    let said = r#"<a b="c">&{{ 1 }}"#;
    assert_eq!(served.post_json("/page.html", said).1, "&lt;a b=&quot;c&quot;&gt;&amp;{{ 1 }} 0");
    assert_eq!(served.post_json("/page.json", said).1.parse::<serde_json::Value>().unwrap(), json!([said]));
    assert_eq!(served.post_json("/page.txt", said).1, said);
}

#[test]
fn a_request_cannot_steer_a_path_out_of_the_mocks_folder() {
    let sandbox = project(
        r#"
- {route: "GET /path/{*rest}", respond: {file: "www/${{ request.params.rest }}"}}
- {route: GET /file, respond: {file: "${{ request.query.name }}"}}
- {route: GET /template, respond: {template: "${{ request.query.name }}"}}
- {route: GET /whole, steps: [{respond: "${{ request.query }}"}]}
- {route: GET /include, respond: {template: include.html}}
- {route: GET /fixed, respond: {file: ../outside.txt}}"#,
    );
    sandbox
        .write("outside.txt", "outside")
        .write("mocks-too/outside.txt", "outside")
        .write("mocks/www/in.txt", "inside");
    sandbox.write("mocks/include.html", "{% include request.query.name %}");
    symlink(sandbox.path("outside.txt"), sandbox.path("mocks/link.txt")).unwrap();
    symlink(sandbox.path(""), sandbox.path("mocks/up")).unwrap();
    let served = serve(&sandbox);
    let absolute = sandbox.path("outside.txt");
    let ways = ["/file?name=", "/template?name=", "/whole?file=", "/whole?template=", "/path/..%2F", "/include?name="];
    for way in ways {
        assert_eq!(served.get(&format!("{way}www/in.txt")), (200, "inside".into()), "{way}");
    }
    let names = [
        "../outside.txt",
        "..%2Foutside.txt",
        "%2e%2e%2foutside.txt",
        "www%2F..%2F..%2Foutside.txt",
        "..%2Fmocks-too/outside.txt",
        absolute.to_str().unwrap(),
        "link.txt",
        "up/outside.txt",
        "www",
        "www/in.txt%00",
    ];
    for name in names {
        for way in ways {
            let wanted = if way.starts_with("/include") { 500 } else { 404 };
            assert_eq!(served.get(&format!("{way}{name}")).0, wanted, "{way}{name}");
        }
    }
    assert_eq!(served.get("/path/../../outside.txt").0, 501);
    assert_eq!(served.get("/fixed"), (200, "outside".into()));
    for key in ["file", "template"] {
        served
            .post_json("/__mock/fault", json!({"route": "GET /fixed", "times": 1, "respond": {key: "../outside.txt"}}));
        assert_eq!(served.get("/fixed").0, 404);
    }
}

#[test]
fn a_template_includes_from_beside_itself_and_then_from_the_mocks_folder() {
    let sandbox = project(
        r#"
- {route: GET /route, respond: {template: pages/page.html}}
- {route: GET /flow, steps: [{use: flows/page.yaml}]}
- {route: GET /outside, respond: {template: ../common/page.html}}"#,
    );
    sandbox.write("mocks/flows/page.yaml", "flow: page\nsteps: [{respond: {template: ../pages/page.html}}]");
    let page = "{% extends 'layout' %}{% block b %}{% include 'both' %} {% include 'parts/outer' %}{% endblock %}";
    for folder in ["mocks/pages", "common"] {
        sandbox.write(&format!("{folder}/page.html"), page).write(&format!("{folder}/both"), "beside");
    }
    sandbox.write("mocks/layout", "[{% block b %}{% endblock %}]").write("mocks/both", "above");
    sandbox.write("mocks/parts/outer", "{% include 'inner' %}").write("mocks/parts/inner", "inner");
    let served = serve(&sandbox);
    for path in ["/route", "/flow", "/outside"] {
        assert_eq!(served.get(path), (200, "[beside inner]".into()), "{path}");
    }
}

#[test]
fn an_error_in_an_included_template_shows_its_cause_and_place() {
    let sandbox = project("- {route: GET /, respond: {template: page.html}}");
    sandbox.write("mocks/page.html", "\n{% include 'parts/a' %}").write("mocks/parts/a", "\n\n{{ 1 | nope }}");
    run(&sandbox, "- get: ${{ api }}/").exits(1).says("page.html:2").says("nope is unknown").says("parts/a:3");
}

#[test]
fn where_works_in_a_template() {
    let sandbox = project(
        r#"
- route: GET /
  steps:
    - set: {rows: [{id: 1, m: {not: 1}}, {id: 2, m: 2}], later: {id: {at_least: 2}}, odd: {not: 1}}
    - respond: {template: page.html}"#,
    );
    let matchers = ["{'id': {'any_of': [1, {'at_least': 2}]}}", "later", "{'m': odd}"];
    let part = matchers.map(|matcher| format!("{{{{ rows | where({matcher}) | map(attribute='id') | join(',') }}}}"));
    sandbox.write("mocks/page.html", "{% include 'part' %}").write("mocks/part", part.join(" "));
    assert_eq!(serve(&sandbox).get("/"), (200, "1,2 2 1".into()));
}
