//! Steps that run before each route.

use crate::support::Sandbox;

const MOCK: &str = r#"mock: m
hosts: [m.test]
state: {calls: 0}
before:
  - store: {at: [calls], value: "${{ state.calls + 1 }}"}
  - if: request.headers['x-user'] is not defined
    respond: 401
  - set: {user: "${{ request.headers['x-user'] }}"}
routes:
  - {route: GET /fixed, respond: 204}
  - {route: GET /me, respond: {json: {user: "${{ user }}", calls: "${{ state.calls }}"}}}
"#;

fn project(mock: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[env.e]\nmocks = ['m.yaml']").write("m.yaml", mock);
    sandbox
}

#[test]
fn it_may_answer_for_any_route_and_hands_its_variables_on() {
    let scenario = r#"name: s
defaults: {http: {headers: {x-user: ada}}}
steps:
  - {get: "http://m.test/fixed", expect: {status: 204}}
  - {get: {url: "http://m.test/fixed", headers: {x-user: }}, expect: {status: 401}}
  - {get: "http://m.test/fixed", expect: {status: 204}}
  - {get: "http://m.test/unknown", expect: {status: 501}}
  - {get: "http://m.test/me", expect: {$.user: ada, $.calls: 4}}
"#;
    project(MOCK).run(scenario, &[]).exits(0);
}

#[test]
fn a_mistake_in_it_is_reported_once() {
    let checked = project(&MOCK.replace("state.calls + 1", "nowhere")).jaunt(&["check", "."]);
    checked.exits(2);
    assert_eq!(checked.output().matches("`nowhere` is used before").count(), 1, "{}", checked.output());
    let empty = "mock: m\nbefore: []\nroutes: [{route: GET /, respond: 200}]";
    project(empty).jaunt(&["check", "."]).exits(2).says("`before` is empty");
}
