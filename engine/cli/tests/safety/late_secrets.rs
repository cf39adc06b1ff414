//! Secrets that are learnt after they were seen, or that jaunt itself has changed.

use serde_json::json;

use crate::store::scenario;
use crate::support::{Completed, Reply, Running, Sandbox, Server, wait_until};

const CODE: &str = "Hj3kPq9ZtW5nMx2RbY";

fn giving_the_code() -> Server {
    Server::start(|_| Reply::json(200, json!({"code": CODE})))
}

#[test]
fn verbose_output_hides_what_a_later_step_sends_as_a_token() {
    // More than is kept in memory.
    let server = Server::start(|_| Reply::json(200, json!({"code": CODE, "filler": "word ".repeat(12_000)})));
    let steps = "
  - {get: '${{ api }}', capture: {code: $.code}, repeat: 80}
  - get: {url: '${{ api }}/last', bearer: '${{ code }}'}";
    let ran = Sandbox::new().run(&scenario(&[steps]), &["-v", "--var", &server.var()]);
    ran.exits(0).never_says("Hj3k");
    assert_eq!(ran.stdout.matches(r#"{"code":"***","filler""#).count(), 81);
}

#[test]
fn what_setup_or_a_scenario_showed_is_hidden_once_another_learns_it() {
    let server = giving_the_code();
    let sandbox = Sandbox::new();
    sandbox
        .write("jaunt.toml", "[env.live]\nsetup = 'setup.yaml'")
        .write("setup.yaml", "flow: setup\nsteps: [{get: '${{ vars.api }}/setup'}]")
        .write("a.yaml", "name: a\nsteps: [{get: '${{ api }}', expect: {$.code: other}}]")
        .write("b.yaml", "name: b\nsteps: [{get: '${{ api }}', detail: 'saw ${{ result.json.code }}'}]")
        .write("c.yaml", "name: c\nsteps: [{get: '${{ api }}', capture: {token: $.code}}]");
    let variable = server.var();
    for verbosity in [&[][..], &["-v"]] {
        let arguments = ["run", ".", "--jobs", "1", "--report", "junit,ctrf,html", "--var", &variable];
        let ran = sandbox.jaunt(&[&arguments[..], verbosity].concat());
        ran.exits(1).says("✗ a (the details follow").says(r#"$.code is "***""#).never_says("Hj3k");
        assert_eq!(sandbox.result("b")["steps"][0]["detail"], "saw ***");
        assert!(!sandbox.texts_in("results").concat().contains("Hj3k"));
    }
}

#[test]
fn a_journal_loses_a_token_that_it_held_before_it_was_known_and_can_still_be_swept() {
    let server = giving_the_code();
    let sandbox = Sandbox::new();
    let steps = "
  - {get: '${{ api }}/sign-in', capture: {code: $.code}, renew: true}
  - put: ${{ api }}/thing
    cleanup: [{delete: {url: '${{ api }}/thing', bearer: '${{ code }}'}}]
  - get: {url: '${{ api }}/me', bearer: '${{ code }}'}
  - put: ${{ api }}/other
    cleanup: [{delete: '${{ api }}/other'}]
  - get: ${{ api }}/end
  - sleep: 5m";
    let running = Running::scenario(&sandbox, &scenario(&[steps]), &["--var", &server.var()]);
    wait_until("the last request", || server.calls().contains(&"GET /end".to_owned()));
    // The rewritten file is still locked.
    sandbox.jaunt(&["sweep"]);
    assert!(server.calls().iter().all(|call| !call.starts_with("DELETE")));
    running.kill();
    assert_eq!(sandbox.journals().iter().map(|journal| journal.contains("Hj3k")).collect::<Vec<_>>(), [false]);

    sandbox.jaunt(&["sweep"]).exits(0);
    let deletions: Vec<_> = server.requests().into_iter().filter(|request| request.method == "DELETE").collect();
    let authorizations: Vec<_> = deletions.iter().map(|request| request.header("authorization")).collect();
    assert_eq!(authorizations, [None, Some(format!("Bearer {CODE}").as_str())]);
}

#[test]
fn a_value_that_a_filter_makes_from_a_secret_is_hidden() {
    for (secret, expression) in [
        ("Zq8@re/al+pa ss\"4417", "secrets.word | urlencode | base64"),
        ("Zq8@re/al+pa ss\"4417", "{'auth': secrets.word | tojson | base64} | tojson | base64(url=true)"),
        ("Zq8@re/al+pa ss\"4417", "secrets.word | urlencode | hex"),
        ("Zq8@re/al+pa ss\"4417", "('salt' ~ secrets.word) | sha256 | upper"),
        ("Zq8@re/al+pa ss\"4417", "secrets.word | reverse"),
        ("Zq8@re/al+pa ss\"4417", "secrets.word[::-1]"),
        ("Zq8-re9-al7-pa4-ss1", "secrets.word | replace('-', '')"),
        ("WnE4cmVhbHBhc3M0NDE3", "secrets.word | from_base64"),
        ("/9gBAoCBgoOEhYaHiImKiw==", "secrets.word | from_base64 | hex"),
        ("Zq8%40re%2Fal%2Bpa%2Fss", "secrets.word | urldecode"),
    ] {
        let server = Server::start(|request| Reply::new(500, request.text()));
        let sandbox = Sandbox::new();
        let steps = format!("\n  - post:\n      url: ${{{{ api }}}}\n      body: >-\n        ${{{{ {expression} }}}}");
        sandbox.write("jaunt.toml", "[secrets.word]\nenv = 'WORD'").write("s.yaml", scenario(&[&steps]));
        let ran = Completed::of(sandbox.command(&["run", "s.yaml", "--var", &server.var()]).env("WORD", secret));
        let sent = server.requests()[0].text();
        ran.exits(1).says("***").never_says(&sent[sent.len() / 2 - 4..sent.len() / 2 + 4]);
    }
}

#[test]
fn the_text_that_replaces_a_secret_is_no_secret() {
    let sandbox = Sandbox::new();
    let steps = "\n  - fail: ${{ ('key ' ~ token) | replace(token, '<the-token-2>') }} and ${{ 'note-2024' | sha256 | length }}";
    sandbox.run(&scenario(&[steps]), &["--var", &format!("token={CODE}")]).exits(1).says("key <the-token-2> and 64");
}

#[test]
fn a_failed_bytes_check_hides_an_escaped_secret_at_each_alignment() {
    const ESCAPED: &str = "@Z/q+8@r/e+a@l/";
    let server = Server::start(|request| Reply::new(200, request.text()));
    // The last is a plain word, which is hidden only beside its name.
    for (name, password) in [("a", ESCAPED), ("ab", ESCAPED), ("abc", ESCAPED), ("pg_pwd", "postgres")] {
        let steps = "\n  - post: {url: '${{ api }}', form: {NAME: '${{ password }}'}}\n    expect: {bytes: x}";
        let flags = ["--var", &server.var(), "--var", &format!("password={password}")];
        let ran = Sandbox::new().run(&scenario(&[&steps.replace("NAME", name)]), &flags);
        let shown = ran.exits(1).stdout.split("bytes is \"").nth(1).unwrap().split('"').next().unwrap();
        assert!(shown.contains("***") && shown.len() <= 16, "{shown}");
    }
}

#[test]
fn a_progress_line_in_a_log_shows_words_only() {
    let secrets = jaunt_redact::Secrets::default();
    let line = format!(r#"It starts: try 12 of 30, 10.5s of 1m30s; $.state2 is "in_progress", "{CODE}" or 482913"#);
    let expected = r#"It starts: try 12 of 30, 10.5s of 1m30s; $.state2 is "in_progress", "***" or ***"#;
    assert_eq!(secrets.redact_all_but_words(&line, 300).as_str(), expected);
}

#[test]
fn tokens_that_share_most_of_their_text_are_each_hidden_whole_and_in_pieces() {
    let secrets = jaunt_redact::Secrets::default();
    let token = |number: u64| {
        let own = format!("{:016x}", number.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        format!("{}.shared-part-of-all.{}.same-end", &own[..8], &own[8..])
    };
    (1..=300).for_each(|number| secrets.declare("token", &token(number)));
    for token in (1..=300).map(token) {
        assert_eq!(secrets.held_in(format!("({token})").as_bytes())[0].1.as_ref(), token);
        let middles = (0..=token.len() - 11).map(|start| &token[start..start + 11]);
        let ends = (6..11).flat_map(|length| [&token[..length], &token[token.len() - length..]]);
        for piece in middles.chain(ends) {
            assert_eq!(secrets.redact(&format!("({piece})")).as_str(), "(***)", "{piece}");
        }
    }
}
