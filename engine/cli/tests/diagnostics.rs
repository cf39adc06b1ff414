//! What a tester reads when a file is wrong. Every mistake of a case is found in one pass, and nothing is sent.

mod support;

use support::{Reply, Sandbox, Server};

/// Checks and runs a folder that holds these files and one good scenario.
#[track_caller]
fn diagnose(name: &str, files: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    let server = Server::start(|_| Reply::new(200, ""));
    sandbox.write("0-good.yaml", format!("name: good\nsteps:\n  - get: {}", server.url));
    files.iter().for_each(|(path, content)| _ = sandbox.write(path, content.trim_start_matches('\n')));
    let checked = sandbox.jaunt(&["check", "."]);
    let ran = sandbox.jaunt(&["run", "."]);
    checked.exits(2);
    ran.exits(2);
    checked.output().lines().filter(|line| line.contains('│')).for_each(|line| _ = ran.says(line));
    assert!(server.calls().is_empty() && !sandbox.path("results").exists());
    insta::with_settings!({omit_expression => true}, { insta::assert_snapshot!(name, checked.output()) });
}

#[track_caller]
fn scenario(name: &str, text: &str) {
    diagnose(name, &[("s.yaml", &format!("name: s{text}"))]);
}

#[test]
fn unknown_keys() {
    scenario(
        "unknown_keys",
        "
tag: [smoke]
steps:
  - gett: http://app.invalid
  - get: {url: 'http://app.invalid', header: {a: b}}
    expcet: {status: 200}
  - get: http://app.invalid
    headers: {a: b}
    poll: {evry: 1s, tries: 2}
    expect: {body: {contain: a}}
  - get: http://app.invalid
    post: http://app.invalid
",
    );
}

#[test]
fn wrong_types() {
    scenario(
        "wrong_types",
        "
keep_going: yes
steps:
  - get: {url: 'http://app.invalid', follow: maybe, headers: [a]}
    repeat: twice
    on_fail: contine
  - get: http://app.invalid
    expect:
      body: {type: strng}
      $.a: {one_of: 3}
      $.b: {id: 3}
  - just text
",
    );
}

#[test]
fn bad_patterns_and_durations() {
    scenario(
        "bad_patterns_and_durations",
        "
steps:
  - get: http://app.invalid
    timeout: 30
    poll: {every: 5 secs}
    expect:
      body: {matches: '(a'}
      body | regex('[a'): a
      body | html('a >'): []
      $.items[: 1
      $.content-type: a
  - sleep: soon
",
    );
}

#[test]
fn unknown_filters_and_fields() {
    scenario(
        "unknown_filters_and_fields",
        "
steps:
  - get: http://app.invalid/${{ uid() }}/${{ 'a' | uper }}
    id: first
    expect:
      staus: 200
      body | jsn: 1
      location.pth: /
    capture: {out: stdout}
  - set:
      a: ${{ steps.first.stats }}
      b: ${{ steps.frist.status }}
      c: ${{ run.idd }}
      d: ${{ 1 + }}
      e: ${{ a
",
    );
}

#[test]
fn missing_files() {
    let scenario = "
name: s
steps:
  - use: logn.yaml
  - post: {url: 'http://app.invalid', file: body.json}
    expect: {json: {schema: schema.json}}
  - set: {rows: \"${{ load('rows.csv') }}\"}
";
    diagnose("missing_files", &[("s.yaml", scenario), ("login.yaml", "flow: login\nsteps: [{set: {a: 1}}]")]);
}

#[test]
fn flows() {
    let scenario = "
name: s
vars: {mine: 1}
steps:
  - use: login.yaml
    with: {usr: ada}
    capture: {id: idd}
  - use: a.yaml
";
    let login = "flow: login\ninputs: [user]\nsteps:\n  - set: {id: '${{ mine }}'}\noutputs: {id: '${{ id }}'}";
    diagnose("flows", &[("s.yaml", scenario), ("login.yaml", login), ("a.yaml", "flow: a\nsteps:\n  - use: a.yaml")]);
}

#[test]
fn variables() {
    scenario(
        "variables",
        "
vars: {project: a, run: b}
steps:
  - get: http://app.invalid/${{ id }}/${{ projct }}
    needs: [later]
  - get: http://app.invalid/${{ secrets.password }}
    id: later
    capture: {id: $.id}
  - {for_each: [1], set: {a: '${{ item }}'}}
  - set: {b: '${{ item }}'}
",
    );
}

#[test]
fn empty_and_duplicate() {
    let scenario = "
name: good
steps:
  - steps: []
  - get: http://app.invalid
    expect: {}
  - get: http://app.invalid
    expect:
      body: {}
  - name: Nothing to do
";
    let near_miss = "name: t\nstep:\n  - fail: x";
    let repeated = "name: u\nsteps:\n  - fail: x\n    fail: y";
    diagnose("empty_and_duplicate", &[("s.yaml", scenario), ("t.yaml", near_miss), ("u.yaml", repeated)]);
}

#[test]
fn slips_in_yaml() {
    diagnose(
        "slips_in_yaml",
        &[
            ("a.yaml", "name: a\nsteps:\n  - set: {id: ${{ run.id }}}"),
            ("b.yaml", "name: b\nsteps:\n  - get: http://app.invalid\n    expect: {$.a[0]: 1}"),
            ("c.yaml", "name: c\nsteps:\n  - get: {{ api }}"),
            ("d.yaml", "name: d\nvars: {id: 1}\nsteps:\n  - get: http://app.invalid/{{ id }}"),
            ("e.yaml", "name: e\nsteps:\n  - fail: x\n    if: run.id == 'error: bad'"),
            ("f.yaml", "name: f\nsteps:\n  - fail: x\n\tname: y"),
            ("g.yaml", "name: g\nsteps:\n  - get: {{ api }}/things"),
            ("h.yaml", "```yaml\nname: h\n```"),
            ("i.yaml", "name: i\nvars:\n  a:\u{a0}1\n  b: 2\nsteps:\n  - fail: x"),
        ],
    );
}

#[test]
fn slips_in_toml() {
    let step = |name: &str, rest: &str| format!("name = '{name}'\n[[steps]]\nget = 'http://app.invalid'\n{rest}");
    diagnose(
        "slips_in_toml",
        &[
            ("a.toml", &step("a", "expect = { headers.server = 'nginx' }")),
            ("b.toml", &step("b", "expect = { $.id = 1 }")),
            ("c.toml", &step("c", "detail = ${{ run.id }}")),
            ("d.toml", &step("d", "name =\u{a0}'pasted'")),
        ],
    );
}

#[test]
fn a_hint_for_toml_can_be_followed_as_it_stands() {
    for (line, hint) in [
        ("expect.headers.server = 'nginx'", r#"expect."headers.server" = …"#),
        ("capture = { id = $.id, n = 'status' }", r#"quote a value that is a path: "$.id""#),
        ("detail=${{ run.id }}", "quote a value that holds an expression"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", format!("name = 'a'\n[[steps]]\nget = 'http://app.invalid'\n{line}"));
        sandbox.jaunt(&["check", "a.toml"]).exits(2).says(hint);
    }
}

#[test]
fn project() {
    diagnose("project", &[("jaunt.toml", "default_env = 'stagin'\n[env.staging]\nalow = []\nsetup = 'gone.yaml'")]);
}
