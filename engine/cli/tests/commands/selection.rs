//! Which scenarios run, and when none does.

use crate::support::{Completed, Sandbox};
use crate::{calling, server};

/// Runs one scenario at a time, and gives the paths that were asked for.
fn run(sandbox: &Sandbox, arguments: &[&str]) -> (Completed, String) {
    let server = server();
    let ran = sandbox.jaunt(&[&["run", "--jobs", "1", "--var", &server.var()], arguments].concat());
    (ran, server.requests().iter().map(|request| &request.target[1..]).collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn runs(sandbox: &Sandbox, arguments: &[&str], expected: &str) {
    let (ran, called) = run(sandbox, arguments);
    ran.exits(0);
    assert_eq!(called, expected, "{arguments:?}");
}

#[track_caller]
fn refuses(sandbox: &Sandbox, arguments: &[&str], message: &str) {
    let (ran, called) = run(sandbox, arguments);
    ran.exits(2).says(message);
    assert_eq!((called.as_str(), ran.stdout.as_str()), ("", ""));
}

fn tagged() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.yaml", calling("login", "tags: [smoke]"));
    sandbox.write("b.yaml", calling("pay", "tags: [smoke, slow]\nmatrix: [{n: 1}, {n: 2}]"));
    sandbox.write("c.yaml", calling("search", ""));
    sandbox.write("d.yaml", calling("old", "skip: being rewritten"));
    sandbox
}

#[test]
fn a_directory_runs_its_scenarios_in_path_order() {
    let sandbox = Sandbox::new();
    sandbox.write("s/c.toml", "name = 'third'\n[[steps]]\nget = '${{ api }}/third'");
    sandbox.write("s/b/deep.yml", calling("second", "")).write("s/a.yaml", calling("first", ""));
    for left_out in [".hidden.yaml", ".hidden/a.yaml", "built/a.yaml", "b/a.draft.yaml", "notes.txt"] {
        sandbox.write(&format!("s/{left_out}"), calling("left-out", ""));
    }
    sandbox.write("s/.gitignore", "built/\n*.draft.yaml\n");
    sandbox
        .write("s/users.yaml", "- name: ada")
        .write("s/prices.toml", "name = 'pro'\nusd = 5")
        .write("s/empty.yaml", "");
    sandbox.write("s/flow.yaml", "flow: helper\nsteps: [{fail: a flow does not run by itself}]");
    runs(&sandbox, &["s"], "first second third");
    runs(&sandbox, &["s/c.toml", "s", "s/.hidden.yaml"], "third first second left-out");
}

#[test]
fn one_doubtful_file_stops_the_whole_run() {
    for (text, message) in [
        ("name: z\nstep:\n  - sleep: 1ms", "`steps`"),
        ("name: z\nSteps:\n  - sleep: 1ms", "`steps`"),
        ("mocks: z\nroutes: []", "`mock`"),
        ("name: [z", "z.yaml:"),
        ("name: z\nsteps: [{slep: 1ms}]", "`sleep`"),
        ("name: login\nsteps: [{sleep: 1ms}]", "two results are named `login`"),
    ] {
        refuses(tagged().write("z.yaml", text), &["."], message);
    }
}

#[test]
fn names_and_tags_select() {
    let sandbox = tagged();
    runs(&sandbox, &["."], "login pay pay search");
    runs(&sandbox, &[".", "--only", "search,login"], "login search");
    runs(&sandbox, &[".", "--only", "pay"], "pay pay");
    runs(&sandbox, &[".", "--only", "pay[2]"], "pay");
    runs(&sandbox, &[".", "--tag", "smoke"], "login pay pay");
    runs(&sandbox, &[".", "--skip-tag", "slow"], "login search");
    runs(&sandbox, &[".", "--tag", "smoke", "--skip-tag", "slow"], "login");
}

#[test]
fn a_run_of_nothing_is_an_error() {
    let sandbox = tagged();
    sandbox.write("empty/notes.txt", "").write("data/users.yaml", "- ada");
    refuses(&sandbox, &["a.yaml", "absent.yaml"], "cannot read absent.yaml");
    refuses(&sandbox, &["empty"], "there is no scenario in empty");
    refuses(&sandbox, &["data/users.yaml"], "is not a scenario");
    refuses(&sandbox, &[".", "--tag", "absent"], "nothing to run");
    refuses(&sandbox, &[".", "--only", "login,serch"], "`search`");
    refuses(&sandbox, &["d.yaml"], "being rewritten");
}

#[test]
fn bad_usage_exits_2() {
    let sandbox = tagged();
    refuses(&sandbox, &[], "PATH");
    refuses(&sandbox, &[".", "--fast"], "--fast");
    refuses(&sandbox, &[".", "--var", "alone"], "NAME=VALUE");
    refuses(&sandbox, &[".", "--env", "absent"], "absent");
}

#[test]
fn list_shows_what_would_run_and_needs_no_variables() {
    let sandbox = tagged();
    insta::assert_snapshot!(sandbox.jaunt(&["list"]).exits(0).stdout, @r"
    login   a.yaml  [smoke]
    pay[1]  b.yaml  [smoke, slow]
    pay[2]  b.yaml  [smoke, slow]
    search  c.yaml
    old     d.yaml  (skipped: being rewritten)
    ");
    assert_eq!(
        sandbox.jaunt(&["list", ".", "--tag", "smoke", "--skip-tag", "slow"]).exits(0).stdout,
        "login  a.yaml  [smoke]\n"
    );
    sandbox.jaunt(&["list", "--tag", "absent"]).exits(2);
    assert!(!sandbox.path("results").exists());
}
