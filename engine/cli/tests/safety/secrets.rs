//! Where secrets come from, and where they may not go.

use serde_json::json;

use crate::store::{PASSWORD, scenario};
use crate::support::{Completed, Reply, Sandbox, Server};

const DECLARED: &str = "[secrets.word]\nenv = \"WORD\"\n";

/// Runs verbosely with `PASSWORD` in the given environment variables. The results are added to standard output.
fn run(sandbox: &Sandbox, steps: &str, arguments: &[&str], variables: &[&str]) -> Completed {
    sandbox.write("s.yaml", scenario(&[steps]));
    let mut command = sandbox.command(&[&["run", "s.yaml", "-v"], arguments].concat());
    let mut ran = Completed::from(command.envs(variables.iter().map(|name| (name, PASSWORD))).output().unwrap());
    ran.stdout += &sandbox.texts_in("results").concat();
    ran
}

fn echo() -> Server {
    Server::start(|request| Reply::new(500, format!("you said {}.", request.text())))
}

#[test]
fn every_source_is_sent_whole_and_shown_masked() {
    let flag = format!("admin_password={PASSWORD}");
    for (project, value, arguments, variables) in [
        (DECLARED, "secrets.word", &[][..], &["WORD"][..]),
        ("[secrets.word]\nfile = \"word.txt\"", "secrets.word", &[], &[]),
        ("", "admin_password", &["--var", &flag], &[]),
        ("", "env.SHOP_API_KEY", &[], &["SHOP_API_KEY"]),
        ("", "env.WORD | secret", &[], &["WORD"]),
    ] {
        let server = echo();
        let sandbox = Sandbox::new();
        sandbox.write("jaunt.toml", project).write("word.txt", format!("{PASSWORD}\n"));
        let steps = "\n  - post: {url: '${{ api }}', body: '${{ VALUE }}'}".replace("VALUE", value);
        let ran = run(&sandbox, &steps, &[arguments, &["--var", &server.var()]].concat(), variables);
        ran.exits(1).says("you said ***.").never_says("zebra");
        assert_eq!(server.requests()[0].text(), PASSWORD);
    }
}

#[test]
fn an_unset_secret_fails_before_the_first_step() {
    let server = echo();
    let sandbox = Sandbox::new();
    let steps = "\n  - get: ${{ api }}\n  - post: {url: '${{ api }}', body: '${{ secrets.word }}'}";
    run(sandbox.write("jaunt.toml", DECLARED), steps, &["--var", &server.var()], &[]).exits(1).says("WORD is unset");
    assert!(server.calls().is_empty());
}

#[test]
fn a_secret_that_a_flow_marks_late_is_hidden_in_the_callers_earlier_steps() {
    let server = Server::start(|_| Reply::json(200, json!({"word": PASSWORD})));
    let sandbox = Sandbox::new();
    sandbox.write("f.yaml", "flow: f\nsteps:\n  - get: ${{ vars.api }}\n    capture: {word: $.word | secret}\n");
    let steps = "\n  - get: ${{ api }}\n    detail: saw ${{ result.json.word }}\n  - use: f.yaml";
    run(&sandbox, steps, &["--var", &server.var()], &[]).exits(0).says("saw ***").never_says("zebra");
}

#[test]
fn headers_cookies_and_fields_are_secret_unasked_and_ordinary_text_is_not() {
    let server = Server::start(|_| {
        let body = json!({"token_type": "Bearer", "total_tokens": 12, "refresh_token": "Hj3kPq9ZtW", "password": "abc",
            "note": "lang=en abc Hj3kPq9ZtW Cv5nMx2RbY Lw8dFs4GuE"});
        Reply::json(500, body)
            .header("set-cookie", "session=Cv5nMx2RbY; Path=/")
            .header("set-cookie", "lang=en")
            .header("x-api-key", "Lw8dFs4GuE")
    });
    let steps = "\n  - get: ${{ api }}/page?code=Nn7private\n    detail: 'token_type: Bearer, total_tokens: 12'";
    let ran = run(&Sandbox::new(), steps, &["--var", &server.var()], &[]);
    ran.exits(1)
        .says("lang=en abc *** *** ***")
        .says("set-cookie: lang=en")
        .says("token_type: Bearer, total_tokens: 12");
    ran.says(r#""token_type":"Bearer","total_tokens":12"#).says(r#""password":"***""#);
    ran.never_says("Hj3k").never_says("Cv5n").never_says("Lw8d");
    assert_eq!(ran.output().lines().find(|line| line.contains("GET") && line.contains("Nn7private")), None);
}

#[test]
fn comparisons_use_the_real_value() {
    let sandbox = Sandbox::new();
    let steps = "\n  - expect: {secrets.word: '${{ env.WORD }}'}\n  - expect: {secrets.word: '***'}";
    run(sandbox.write("jaunt.toml", DECLARED), steps, &[], &["WORD"]).exits(1).never_says("zebra");
    assert_eq!(sandbox.steps("s").iter().map(|step| step.1).collect::<Vec<_>>(), [true, false]);
}

#[test]
fn github_actions_is_told_of_each_secret_only_when_asked() {
    let server = Server::start(|_| Reply::json(200, json!({"token": "Hj3kPq9ZtW\nCv5nMx2RbY"})));
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", DECLARED).write("s.yaml", scenario(&["\n  - get: ${{ api }}"]));
    let mut command = sandbox.command(&["run", "s.yaml", "--var", &server.var()]);
    command.env("WORD", PASSWORD).env("GITHUB_ACTIONS", "true");
    Completed::from(command.output().unwrap()).exits(0).never_says("add-mask").never_says(PASSWORD);
    let ran = Completed::from(command.arg("--github-masks").output().unwrap());
    ran.exits(0).says(&format!("::add-mask::{PASSWORD}\n")).says("::add-mask::Hj3kPq9ZtW");
    let output = ran.output();
    let mut holding = output.lines().filter(|line| line.contains("Cv5nMx2RbY")).peekable();
    assert!(holding.peek().is_some() && holding.all(|line| line.starts_with("::add-mask::")), "{output}");
}

#[test]
fn leaks_names_the_secret_and_never_its_value() {
    let sandbox = Sandbox::new();
    let steps = "
  - set: {clean: nothing here, dirty: 'q%37Vw-z%65bra-Kx91'}
  - expect: {clean: {leaks: false}, dirty: {leaks: true}}
  - expect: {dirty: {leaks: false}}";
    run(sandbox.write("jaunt.toml", DECLARED), steps, &[], &["WORD"]).exits(1).says("secrets.word").never_says("Kx91");
    assert_eq!(sandbox.steps("s").iter().map(|step| step.1).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn write_keeps_secrets_inside_run_dir_which_is_removed() {
    let sandbox = Sandbox::new();
    let steps = "
  - write: {path: '${{ run.dir }}/kept', text: '${{ secrets.word }}'}
  - write: {path: where, text: '${{ run.dir }}'}
  - exec: [ln, -s, '${{ env.HERE }}', '${{ run.dir }}/link']
  - for_each: [out, '${{ run.dir }}/link/out', '${{ run.dir }}/link/a/../out']
    keep_going: true
    write: {path: '${{ item }}', json: ['${{ secrets.word }}']}"
        .replace("${{ env.HERE }}", sandbox.path("").to_str().unwrap());
    run(sandbox.write("jaunt.toml", DECLARED), &steps, &[], &["WORD"]).exits(1).says("refused to write the secret");
    assert_eq!(
        sandbox.steps("s").iter().map(|step| step.1).collect::<Vec<_>>(),
        [true, true, true, false, false, false]
    );
    assert!(!sandbox.path("out").exists() && !std::path::Path::new(&sandbox.read("where")).exists());
}

#[test]
fn children_inherit_no_secret_but_may_be_given_one() {
    let sandbox = Sandbox::new();
    let steps = "\n  - exec: {command: [sh, -c, 'env > seen; echo $GIVEN'], env: {GIVEN: '${{ secrets.word }}'}}";
    run(sandbox.write("jaunt.toml", DECLARED), steps, &[], &["WORD", "GH_TOKEN", "A_COPY"])
        .exits(0)
        .never_says("zebra");
    let seen = sandbox.read("seen");
    assert_eq!(seen.lines().filter(|line| line.contains(PASSWORD)).collect::<Vec<_>>(), [format!("GIVEN={PASSWORD}")]);
    assert!(seen.contains("HOME="));
}

#[test]
fn beside_mocks_the_real_secret_is_unread() {
    let sandbox = Sandbox::new();
    sandbox.write("m.yaml", "mock: m\nhosts: [m.test]\nroutes:\n  - {route: GET /, respond: {status: 200}}\n");
    sandbox.write("jaunt.toml", format!("{DECLARED}[env.standin]\nmocks = ['m.yaml']\nsecrets.word = 'pretend'"));
    let steps = "\n  - expect: {secrets.word: pretend, env.WORD: {exists: false}}";
    run(&sandbox, steps, &[], &["WORD"]).exits(0);
}
