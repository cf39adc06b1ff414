//! Flows, and what a scenario's own keys give its steps.

use crate::api::{play, play_with};
use crate::support::{Reply, Sandbox, Server};

const GREET: &str = r#"flow: greet
inputs: {who: , greeting: hello, loud: "${{ greeting | upper }}"}
steps:
  - {name: Ask, get: "${{ api }}/${{ greeting }}/${{ who }}", capture: {id: $.id}}
  - name: Judge
    expect: {who: {not: nobody}}
  - set: {late: "${{ loud }}"}
outputs: {id: "${{ id }}", late: "${{ late }}"}
"#;

#[test]
fn a_flow_takes_inputs_and_gives_outputs() {
    let scenario = r#"
vars: {id: mine}
steps:
  - {use: flows/greet.yaml, with: {who: ada}, expect: {late: HELLO}, capture: {got: id}}
  - {name: Again, id: again, use: flows/greet.yaml, with: {who: bo, greeting: hi}}
  - {name: After, expect: {got: 1, id: mine, steps.again.late: HI}}
"#;
    let played = play_with(&[("flows/greet.yaml", GREET)], scenario, &[]);
    played.exits(0).called(&["GET /hello/ada", "GET /hi/bo"]);
    let names: Vec<_> = played.sandbox.steps("s").into_iter().map(|row| row.0).collect();
    assert_eq!([&names[..2], &names[3..]].concat(), ["Ask", "Judge", "Again", "After"]);
}

#[test]
fn a_failed_flow_names_its_line_and_returns_what_it_can() {
    let scenario = r#"
steps: [{name: Greet, use: greet.yaml, with: {who: nobody}, capture: {id: id, late: late}}]
finally: [{name: After, expect: {id: 1, late: {exists: false}}}]
"#;
    let played = play_with(&[("greet.yaml", GREET)], scenario, &[]);
    played.exits(1).rows(&["!Greet", "After"]).says("greet.yaml:6");
    let failure = played.row(0)["failures"][0].to_string();
    assert!(failure.contains(r#""file":"greet.yaml""#) && failure.contains(r#""line":6"#), "{failure}");
}

#[test]
fn a_flow_does_not_see_its_callers_variables() {
    let flow = "flow: f\nsteps: [{expect: {mine: {exists: false}, shared: 1}}]";
    let files = [("f.yaml", flow), ("jaunt.toml", "[vars]\nshared = 1")];
    play_with(&files, "vars: {mine: 1, shared: 2}\nsteps: [{use: f.yaml}]", &[]).exits(0);
}

#[test]
fn a_flow_shares_cookies_and_defaults_and_reads_paths_from_its_own_folder() {
    let server = Server::start(|_| Reply::new(200, "").header("set-cookie", "a=1"));
    let sandbox = Sandbox::new();
    sandbox
        .write("flows/word.txt", "inner")
        .write("flows/f.toml", "flow = 'f'\n[[steps]]\nget = \"${{ api }}/${{ load('word.txt') }}\"");
    let scenario = r#"
name: s
defaults: {http: {headers: {x-a: default, x-b: default}}}
steps:
  - get: {url: "${{ api }}/outer", headers: {X-B: own}}
  - use: flows/f.toml
"#;
    sandbox.run(scenario, &["--var", &server.var()]).exits(0);
    let seen =
        |at: usize| ["x-a", "x-b", "cookie"].map(|name| server.requests()[at].header(name).unwrap_or("").to_owned());
    assert_eq!([seen(0), seen(1)], [["default", "own", ""], ["default", "default", "a=1"]]);
    assert_eq!(server.calls(), ["GET /outer", "GET /inner"]);
}

#[test]
fn a_matrix_gives_one_result_for_each_row() {
    let played =
        play("matrix: [{n: 1}, {n: 2}]\nvars: {twice: '${{ n * 2 }}'}\nsteps: [{name: A, expect: {twice: 2}}]");
    played.exits(1).rows_of("s[1]", &["A"]).rows_of("s[2]", &["!A"]);
}

#[test]
fn anchors_and_merge_keys_work() {
    let played = play("steps:\n  - &first {name: A, get: '${{ api }}/a'}\n  - {name: B, <<: *first}\n  - *first");
    played.exits(0).rows(&["A", "B", "A"]).called(&["GET /a"; 3]);
}

#[test]
fn a_flows_defaults_are_for_its_own_steps_and_stand_between_theirs_and_the_scenarios() {
    let server = Server::start(|_| Reply::new(200, ""));
    let flow = r#"
flow: f
inputs: [word]
defaults: {http: {headers: {x-b: "${{ word }}", x-c: "${{ late }}"}}}
steps:
  - {get: "${{ api }}/early"}
  - set: {late: set}
  - {get: {url: "${{ api }}/own", headers: {X-B: step}}, cleanup: [{delete: "${{ api }}/undo"}]}
  - use: inner.yaml
"#;
    let scenario = r#"
name: s
vars: {word: caller}
defaults: {http: {headers: {x-a: "${{ word }}", x-b: scenario}}}
steps: [{use: f.yaml, with: {word: flow}}, {get: "${{ api }}/after"}]
"#;
    let sandbox = Sandbox::new();
    sandbox.write("f.yaml", flow).write("inner.yaml", "flow: inner\nsteps: [{get: '${{ api }}/inner'}]");
    sandbox.run(scenario, &["--var", &server.var()]).exits(0);
    let seen = |request: &crate::support::Request| {
        let headers = ["x-a", "x-b", "x-c"].map(|name| request.header(name).unwrap_or("-"));
        format!("{} {}", request.path(), headers.join(" "))
    };
    let wanted = [
        "/early caller flow -",
        "/own caller step set",
        "/inner caller scenario -",
        "/after caller scenario -",
        "/undo caller flow set",
    ];
    assert_eq!(server.requests().iter().map(seen).collect::<Vec<_>>(), wanted);
}

#[test]
fn a_flows_defaults_may_give_a_required_argument() {
    let flow = "flow: f\ndefaults: {http: {url: '${{ api }}/a'}}\nsteps: [{get: {follow: true}}]";
    play_with(&[("f.yaml", flow)], "steps: [{use: f.yaml}]", &[]).exits(0).called(&["GET /a"]);
}
