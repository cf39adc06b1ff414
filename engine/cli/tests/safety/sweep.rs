//! The journal, and `jaunt sweep`.

use std::os::unix::fs::PermissionsExt;

use crate::store::{MAKE, PASSWORD, Store, WAIT, scenario, token};
use crate::support::{Running, Sandbox};

const SECRET: &str = "[secrets.word]\nfile = 'word.txt'";

const SIGN_IN: &str = "
  - post: {url: '${{ api }}/login', json: {password: '${{ secrets.word }}'}}
    capture: {token: $.access_token}
    renew: true";

const MAKE_PRIVATE: &str = "
  - name: Make
    post: {url: '${{ api }}/private/things', bearer: '${{ token }}'}
    capture: {id: $.id}
    cleanup:
      - delete: {url: '${{ api }}/private/things/${{ id }}', bearer: '${{ token }}'}";

fn project() -> (Store, Sandbox) {
    let (store, sandbox) = Store::with_project(SECRET);
    sandbox.write("word.txt", PASSWORD);
    (store, sandbox)
}

/// Runs the steps, and kills jaunt after the last.
#[track_caller]
pub fn kill_after(store: &Store, sandbox: &Sandbox, steps: &[&str], more: &str) {
    let running = Running::scenario(sandbox, &scenario(&[&steps.concat(), WAIT, more]), &[]);
    crate::support::wait_until("the steps have run", || {
        assert!(
            !running.has_said("failed") && !running.has_said("error"),
            "{}",
            sandbox.jaunt(&["check", "."]).output()
        );
        store.server.calls().contains(&"GET /waiting".into())
    });
    running.kill();
    let journal = sandbox.journals().concat();
    assert!(!journal.is_empty() && !journal.contains("zebra") && !journal.contains(&token(1)), "{journal}");
}

#[track_caller]
pub fn sweeps_clean(store: &Store, sandbox: &Sandbox) {
    assert!(!store.things().is_empty());
    sandbox.jaunt(&["sweep", "-v"]).exits(0).never_says("zebra").never_says(&token(2));
    assert!(store.things().is_empty() && sandbox.journals().is_empty());
}

#[test]
fn sweep_sends_the_numbers_that_the_run_would_have_sent() {
    let make = "
  - set: {numbers: [100000000000000000001, -12.50, 1e-7, 7]}
  - post: ${{ api }}/things
    cleanup:
      - delete: ${{ api }}/things/t1
      - delete: {url: '${{ api }}/things/${{ numbers[0] }}', json: ['${{ numbers }}', 1.10]}
        expect: {status: 404}";
    let (store, sandbox) = project();
    kill_after(&store, &sandbox, &[make], "");
    sweeps_clean(&store, &sandbox);
    let last = store.server.requests().pop().unwrap();
    assert_eq!(last.path(), "/things/100000000000000000001");
    assert_eq!(last.text(), "[[100000000000000000001,-12.50,1e-7,7],1.10]");
}

#[test]
fn sweep_signs_in_again_and_pays_last_first_without_the_scenario_file() {
    for changed in [None, Some("name: other\nsteps:\n  - delete: ${{ api }}/everything"), Some("{{ not: yaml")] {
        let (store, sandbox) = project();
        kill_after(&store, &sandbox, &[SIGN_IN, MAKE_PRIVATE, MAKE_PRIVATE], "");
        std::fs::remove_file(sandbox.path("scenario.yaml")).unwrap();
        changed.map(|text| sandbox.write("scenario.yaml", text));
        sweeps_clean(&store, &sandbox);
        assert_eq!(
            store.server.calls()[4..],
            ["POST /login", "DELETE /private/things/t2", "DELETE /private/things/t1"]
        );
        sandbox.jaunt(&["sweep"]).exits(0).says("nothing to sweep");
    }
}

#[test]
fn flows_in_renewals_and_clean_ups_are_kept_too() {
    let (store, sandbox) = project();
    sandbox.write(
        "in.yaml",
        format!("flow: in\nsteps:{}\noutputs: {{token: '${{{{ token }}}}'}}", SIGN_IN.replace("renew: true", "")),
    );
    let delete = MAKE_PRIVATE.rsplit_once("    - ").unwrap().1;
    sandbox.write("out.yaml", format!("flow: out\ninputs: [id, token]\nsteps:\n  - {delete}"));
    let make = MAKE_PRIVATE.replace(delete, "{use: out.yaml, with: {id: '${{ id }}', token: '${{ token }}'}}");
    kill_after(&store, &sandbox, &["\n  - {use: in.yaml, capture: {token: token}, renew: true}", &make], "");
    ["in.yaml", "out.yaml"].iter().for_each(|flow| std::fs::remove_file(sandbox.path(flow)).unwrap());
    sweeps_clean(&store, &sandbox);
}

#[test]
fn defaults_get_the_new_token() {
    let (store, sandbox) = project();
    let make = MAKE.replace("/things", "/private/things");
    kill_after(
        &store,
        &sandbox,
        &[SIGN_IN, &make],
        "\ndefaults: {http: {headers: {authorization: 'Bearer ${{ token }}'}}}",
    );
    sweeps_clean(&store, &sandbox);
}

#[test]
fn a_password_that_the_file_spells_out_is_read_from_it_again() {
    let (store, sandbox) = Store::with_project("");
    kill_after(&store, &sandbox, &[&SIGN_IN.replace("${{ secrets.word }}", PASSWORD), MAKE_PRIVATE], "");
    sandbox.write("scenario.yaml", format!("# A new first line\n{}", sandbox.read("scenario.yaml")));
    sweeps_clean(&store, &sandbox);
}

#[test]
fn a_token_from_setup_is_regained_by_running_setup() {
    let (store, sandbox) = Store::with_project(&format!("{SECRET}\n[env.live]\nsetup = 'setup.yaml'"));
    let setup =
        format!("flow: setup\nsteps:{}\noutputs: {{token: '${{{{ token }}}}'}}", SIGN_IN.replace("renew: true", ""));
    kill_after(&store, sandbox.write("word.txt", PASSWORD).write("setup.yaml", setup), &[MAKE_PRIVATE], "");
    sweeps_clean(&store, &sandbox);
}

#[test]
fn a_secret_from_a_flag_must_be_given_again() {
    let (store, sandbox) = Store::with_project("");
    let flag = format!("password={PASSWORD}");
    let steps = scenario(&[&SIGN_IN.replace("secrets.word", "password"), MAKE_PRIVATE, WAIT]);
    let running = Running::scenario(&sandbox, &steps, &["--var", &flag]);
    store.wait_for("GET /waiting");
    running.kill();
    assert!(!sandbox.journals().concat().contains("zebra"));
    sandbox.jaunt(&["sweep"]).exits(1).says("password");
    sandbox.jaunt(&["sweep", "--var", &flag]).exits(0);
    assert!(store.things().is_empty());
}

#[test]
fn a_group_that_is_killed_half_way_has_journalled_its_id() {
    let (store, sandbox) = project();
    let group = "
  - cleanup: [{delete: '${{ api }}/things/${{ id }}'}]
    steps:
      - {post: '${{ api }}/things', capture: {id: $.id}}
      - get: ${{ api }}/waiting
      - sleep: 10m";
    kill_after(&store, &sandbox, &[group], "");
    sweeps_clean(&store, &sandbox);
}

#[test]
fn an_id_that_never_arrived_is_not_taken_from_an_older_variable() {
    let (store, sandbox) = Store::with_project("id = 'foreign'");
    let steps = scenario(&[&MAKE.replacen("/things", "/held/things", 1)]);
    let running = Running::scenario(&sandbox, &steps, &[]);
    store.wait_for("POST /held/things");
    running.kill();
    sandbox.jaunt(&["sweep"]).exits(1).says("what `Make` made may be left behind: `id` never arrived");
    assert_eq!(store.server.calls(), ["POST /held/things"]);
}

#[test]
fn what_a_step_is_called_or_a_short_password_does_not_reach_the_journal() {
    let (store, sandbox) = project();
    let step = "
  - name: With ${{ secrets.word }}
    set: {login: {password: k9Z}}
    cleanup: [{post: {url: '${{ api }}/bye', json: '${{ login }}', basic: {user: u, password: p7Q}}}]";
    kill_after(&store, &sandbox, &[step], "");
    assert!(["k9Z", "p7Q"].iter().all(|password| !sandbox.journals().concat().contains(password)));
    sandbox.jaunt(&["sweep"]).exits(0);
    assert_eq!(store.server.requests()[1].text(), r#"{"password":"k9Z"}"#);
}

#[test]
fn a_token_without_renew_is_explained_and_the_entry_kept() {
    let (store, sandbox) = project();
    kill_after(&store, &sandbox, &[&SIGN_IN.replace("renew: true", ""), MAKE_PRIVATE], "");
    sandbox.jaunt(&["sweep"]).exits(1).says("`renew: true`").says("id t1");
    assert_eq!((store.server.calls().len(), sandbox.journals().len()), (3, 1));
}

#[test]
fn what_fails_is_kept_mentioned_listed_and_can_be_forgotten() {
    let (store, sandbox) = project();
    kill_after(&store, &sandbox, &[MAKE, MAKE], "");
    sandbox.run(&scenario(&["\n  - set: {a: 1}"]), &[]).exits(0).says("2 clean-ups pending");
    let listed = sandbox.jaunt(&["sweep", "--dry-run"]);
    listed.exits(0).says("id t1").says("id t2");
    assert_eq!(store.server.calls().len(), 3);
    store.state().refuses_deletes = true;
    sandbox.jaunt(&["sweep"]).exits(1).says("kept ");
    store.state().refuses_deletes = false;
    let id = listed.stdout.strip_prefix("would clean up ").unwrap().split(':').next().unwrap();
    sandbox.jaunt(&["sweep", "--forget", "nothing.0"]).exits(2).says("no entry");
    sandbox.jaunt(&["sweep", "--forget", id]).exits(0);
    sandbox.jaunt(&["sweep"]).exits(0);
    assert_eq!(store.things(), ["t2"]);
}

#[test]
fn a_live_runs_journal_is_private_and_left_alone() {
    let (store, sandbox) = project();
    let _running = Running::scenario(&sandbox, &scenario(&[MAKE, WAIT]), &[]);
    store.wait_for("GET /waiting");
    sandbox.jaunt(&["sweep"]).exits(1).says("still running holds the clean-ups of s in").never_says("nothing to sweep");
    sandbox.jaunt(&["sweep", "--env", "other"]).exits(0);
    assert_eq!(store.things(), ["t1"]);
    let folder = sandbox.path(".jaunt/journal");
    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    assert_eq!([folder, file].map(|path| path.metadata().unwrap().permissions().mode() & 0o777), [0o700, 0o600]);
}

#[test]
fn nothing_is_sent_when_the_journal_cannot_be_written() {
    let (store, sandbox) = project();
    sandbox.write(".jaunt", "a file").run(&scenario(&[MAKE]), &[]).exits(1).says("cannot write the clean-up journal");
    assert!(store.server.calls().is_empty());
}

#[test]
fn a_sweep_obeys_todays_guards() {
    let (store, sandbox) = Store::with_project("[env.live]\n");
    kill_after(&store, &sandbox, &[MAKE], "");
    sandbox.write("jaunt.toml", format!("{}deny = ['DELETE {}']", sandbox.read("jaunt.toml"), store.server.url));
    sandbox.jaunt(&["sweep"]).exits(1).says("refused DELETE");
    assert_eq!(store.things(), ["t1"]);
}

#[test]
fn runs_against_mocks_keep_no_journal_and_take_no_lock() {
    let sandbox = Sandbox::new();
    sandbox.write("m.yaml", "mock: m\nhosts: [m.test]\nroutes:\n  - {route: POST /things, respond: {json: {id: 1}}}\n");
    sandbox.write("jaunt.toml", "vars.api = 'https://m.test'\n[env.standin]\nmocks = ['m.yaml']");
    sandbox.run(&scenario(&[MAKE, "\nlock: [a]"]), &[]).exits(1).says("may be left behind");
    assert!(!sandbox.path(".jaunt").exists());
}

/// The sample is what a killed run wrote. It must never be edited to suit a change.
fn with_sample(edit: impl Fn(String) -> String) -> (Store, Sandbox) {
    let (store, sandbox) = project();
    store.state().things.extend(["t1".into(), "t2".into()]);
    let sample = include_str!("journal-v1.jsonl").replace("@API@", &store.server.url);
    let sample = sample.replace("@DIR@", sandbox.path("").to_str().unwrap());
    sandbox.write(".jaunt/journal/2701020800abcdef-0123abcd.jsonl", edit(sample));
    (store, sandbox)
}

#[test]
fn a_stored_version_1_journal_is_swept_even_with_its_last_line_cut() {
    for cut in ["", "{\"kind\":\"ow"] {
        let (store, sandbox) = with_sample(|sample| sample + cut);
        sweeps_clean(&store, &sandbox);
    }
}

#[test]
fn an_unknown_version_is_refused_and_kept() {
    let (store, sandbox) = with_sample(|sample| sample.replacen("\"version\":1", "\"version\":99", 1));
    sandbox.jaunt(&["sweep"]).exits(1).says("format version is 99").never_says("nothing to sweep");
    assert_eq!((store.server.calls().len(), sandbox.journals().len()), (0, 1));
}

#[test]
fn sweep_has_a_flows_defaults_for_its_own_steps_only_and_follows_else() {
    let flow = "
flow: make
inputs: [token]
defaults: {http: {bearer: '${{ token }}'}}
steps:
  - post: ${{ api }}/private/things
    capture: [id]
    cleanup:
      - if: id == 'none'
        fail: the wrong branch
        else:
          - delete: ${{ api }}/private/things/${{ id }}
          - {use: note.yaml, with: [id]}";
    let (store, sandbox) = project();
    sandbox.write("make.yaml", flow);
    sandbox.write("note.yaml", "flow: note\ninputs: {id: false}\nsteps: [{get: '${{ api }}/note/${{ id }}'}]");
    let more = "\n  - set: {id: unreached}\nfinally: [{use: note.yaml, with: [id]}]";
    kill_after(&store, &sandbox, &[SIGN_IN, "\n  - {use: make.yaml, with: [token]}"], more);
    sweeps_clean(&store, &sandbox);
    assert!(store.server.calls().ends_with(&["GET /note/t1".into(), "GET /note/false".into()]));
    assert!(store.server.requests().iter().rev().take(2).all(|request| request.header("authorization").is_none()));
}
