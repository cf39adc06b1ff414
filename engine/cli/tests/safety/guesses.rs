//! What is taken for a secret unasked, and the harm that such a guess may not do.

use serde_json::json;

use crate::store::scenario;
use crate::support::{Completed, Reply, Sandbox, Server};

const JWT: &str = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhZGEifQ.Qm7vLx2KpT9wZr4HcY6dNs8FbJ3gUe5A";

/// Runs verbosely with these environment variables. The results are added to standard output.
fn run(sandbox: &Sandbox, steps: &str, arguments: &[&str], variables: &[(&str, &str)]) -> Completed {
    sandbox.write("s.yaml", scenario(&[steps]));
    let mut command = sandbox.command(&[&["run", "s.yaml", "-v"], arguments].concat());
    let mut ran = Completed::of(command.envs(variables.iter().copied()));
    ran.stdout += &sandbox.texts_in("results").concat();
    ran
}

#[test]
fn a_secret_is_learnt_from_each_kind_of_answer_and_hidden_elsewhere() {
    let in_text = format!("your token is {JWT}.");
    let in_json = json!({"value": JWT}).to_string();
    for (body, secret) in [
        ("<r><password>Hj3kPq9ZtW</password></r>", "Hj3kPq9ZtW"),
        ("<s:Password Type=\"text\">\n  Hj3k&amp;Pq9ZtW\n</s:Password>", "Hj3k&Pq9ZtW"),
        ("<SessionToken><![CDATA[Hj3k<Pq9ZtW]]></SessionToken>", "Hj3k<Pq9ZtW"),
        ("<user name=\"ada\" password=\"Hj3k&lt;Pq9ZtW\"/>", "Hj3k<Pq9ZtW"),
        ("<entry key=\"db.password\">Hj3kPq9ZtW</entry>", "Hj3kPq9ZtW"),
        (r#"{"dsn": "postgres:\/\/ada:Hj3k%40Pq9ZtW@db\/shop"}"#, "Hj3k@Pq9ZtW"),
        ("cannot reach amqp://ada:Hj3k/Pq9ZtW@mq:5672", "Hj3k/Pq9ZtW"),
        ("PGPASSWORD=Hj3kPq9ZtW", "Hj3kPq9ZtW"),
        ("MYSQL_PWD=Hj3kPq9ZtW", "Hj3kPq9ZtW"),
        (r#"{"csrfmiddlewaretoken": "Hj3kPq9ZtW"}"#, "Hj3kPq9ZtW"),
        (&in_text, JWT),
        (&in_json, JWT),
    ] {
        let first = body.to_owned();
        let second = format!("again {secret} here");
        let server = Server::start(move |request| match request.path() {
            "/first" => Reply::new(200, first.clone()),
            _ => Reply::new(500, second.clone()),
        });
        let steps = "\n  - get: ${{ api }}/first\n  - get: ${{ api }}/second";
        let ran = run(&Sandbox::new(), steps, &["--var", &server.var()], &[]);
        ran.exits(1).says("again *** here").never_says("Pq9ZtW").never_says("Qm7vLx");
    }
}

#[test]
fn session_cookies_are_secret_and_others_are_not() {
    let server = Server::start(|_| {
        Reply::new(500, "Aa1kPq9ZtW s:Bb2nMx2RbY Cc3dFs4GuE Dd4dFs4GuE theme-2024")
            .header("set-cookie", "PHPSESSID=Aa1kPq9ZtW; Path=/")
            .header("set-cookie", "connect.sid=s%3ABb2nMx2RbY")
            .header("set-cookie", "ASP.NET_SessionId=Cc3dFs4GuE")
            .header("set-cookie", "shop=Dd4dFs4GuE; Secure; httpOnly")
            .header("set-cookie", "look=theme-2024")
    });
    let ran = run(&Sandbox::new(), "\n  - get: ${{ api }}", &["--var", &server.var()], &[]);
    ran.exits(1).says("*** *** *** *** theme-2024").says("shop=***; Secure").never_says("Bb2n");
}

#[test]
fn a_urls_password_is_hidden_in_the_rerun_line_however_plain() {
    let flags = ["--var", "db=postgres://ada:pw@db/shop", "--var", "mq=amqp://ada:Hj3kPq9ZtW@mq"];
    let ran = run(&Sandbox::new(), "\n  - fail: no ${{ db }} and no ${{ mq | split(':') | last }}", &flags, &[]);
    ran.exits(1).says("--var 'db=postgres://ada:***@db/shop'").says("no postgres://ada:***@db/shop and no ***@mq");
}

#[test]
fn plain_words_and_cursors_trip_nothing() {
    let elsewhere = Server::start(|_| Reply::new(200, ""));
    let target = elsewhere.url.clone();
    let server = Server::start(move |request| match request.method.as_str() {
        "POST" => Reply::new(307, "").header("location", &target),
        _ => Reply::json(
            200,
            json!({"session": "afternoon", "last_session": "Day 2: late evening", "nextPageToken": "Hj3kPq9ZtW",
                "title": "An afternoon, Day 2: late evening"}),
        ),
    });
    let steps = "
  - get: ${{ api }}
    capture: {page: json, token: $.nextPageToken}
    expect: {body: {leaks: false}}
  - write: {path: out.json, json: '${{ page }}'}
  - post: {url: '${{ api }}', json: '${{ page }}', headers: {x-continuation-token: '${{ token }}'}, follow: true}
    detail: at ${{ token }}";
    let ran = run(&Sandbox::new(), steps, &["--var", &server.var()], &[]);
    ran.exits(0).says("An afternoon, Day 2: late evening").says(r#""session":"***""#).says("at Hj3kPq9ZtW");
    assert_eq!(elsewhere.requests()[0].header("x-continuation-token"), Some("Hj3kPq9ZtW"));
}

#[test]
fn a_guess_takes_only_its_own_variable_from_a_program() {
    let sandbox = Sandbox::new();
    let variables = [
        ("POSTGRES_PASSWORD", "postgres"),
        ("PGUSER", "postgres"),
        ("PGPASSWORD", "shop-db-2024"),
        ("PGDATABASE", "shop-db-2024"),
        ("DATABASE_URL", "postgres://ada:Hj3kPq9ZtW@db/shop"),
    ];
    run(&sandbox, "\n  - exec: [sh, -c, 'env | tee seen']", &[], &variables).exits(0).never_says("Hj3k");
    let seen = sandbox.read("seen");
    let inherited = variables.map(|(name, value)| seen.lines().any(|line| line == format!("{name}={value}")));
    assert_eq!(inherited, [false, true, false, true, true]);
}

#[test]
fn a_declared_word_is_not_taken_from_the_middle_of_a_variable() {
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "[secrets.db]\nenv = 'WORD'");
    let variables = [("WORD", "postgres"), ("TOOLS", "/usr/lib/postgresql/bin"), ("DSN", "pg://ada:postgres@db")];
    run(&sandbox, "\n  - exec: [sh, -c, 'echo $WORD,$TOOLS,$DSN > seen']", &[], &variables).exits(0);
    assert_eq!(sandbox.read("seen"), ",/usr/lib/postgresql/bin,\n");
}

#[test]
fn not_secret_turns_a_guess_off_in_its_own_project_only() {
    let server = Server::start(|_| {
        Reply::json(200, json!({"share_token": "Hj3kPq9ZtW", "sample": JWT, "password": "Lw8dFs4GuE"}))
            .header("set-cookie", "cart=Cv5nMx2RbY; HttpOnly")
    });
    let sandbox = Sandbox::new();
    sandbox.write("open/jaunt.toml", "not_secret = ['share_token', 'sample', 'cart', 'build_token']");
    let steps = "
  - get: ${{ api }}
    capture: {link: $.share_token, example: $.sample, basket: cookies.cart}
  - set: {shown: '${{ [link, example, basket] }}'}
  - exec: [printenv, BUILD_TOKEN]
    capture: {built: stdout}
  - write: {path: out.json, json: {share_token: '${{ shown }}'}}
  - fail: ${{ shown | join(' ') }} ${{ built }}";
    sandbox.write("open/a.yaml", format!("name: a\nsteps:{steps}"));
    sandbox
        .write("shut/jaunt.toml", "")
        .write("shut/b.yaml", "name: b\nsteps: [{fail: 'built ${{ env.BUILD_TOKEN }}'}]");
    let mut command = sandbox.command(&["run", "open", "shut", "-v", "--var", &server.var()]);
    let ran = Completed::of(command.env("BUILD_TOKEN", "Nn7build2024"));
    ran.exits(1).says(&format!("Hj3kPq9ZtW {JWT} Cv5nMx2RbY Nn7build2024")).says("built ***").never_says("Lw8d");

    sandbox.write("open/jaunt.toml", "not_secret = 'cart'").jaunt(&["check", "open"]).exits(2).says("not_secret");
}

#[test]
fn no_guess_changes_a_name_but_a_report_named_after_a_token() {
    let sandbox = Sandbox::new();
    let steps = "
  - {report: 'stage ${{ env.STAGE }}', sleep: 1ms}
  - {report: 'with ${{ env.API_TOKEN }}', sleep: 1ms}
  - fail: no shop-db-2024";
    sandbox.write("shop-db-2024.yaml", format!("name: shop-db-2024 token=new\ntags: [shop-db-2024]\nsteps:{steps}"));
    let variables = [("DB_PASSWORD", "shop-db-2024"), ("STAGE", "shop-db-2024"), ("API_TOKEN", JWT)];
    let ran = Completed::of(sandbox.command(&["run", "."]).envs(variables));
    ran.exits(1).says("no ***").says("jaunt run shop-db-2024.yaml").says("with ***").never_says("Qm7v");
    let result = sandbox.result("shop-db-2024 token=new");
    assert_eq!([&result["file"], &result["tags"][0]], ["shop-db-2024.yaml", "shop-db-2024"]);
    assert_eq!(sandbox.result("stage shop-db-2024")["ok"], true);
}

#[test]
fn a_cookie_that_remembers_a_page_is_no_secret() {
    let server = Server::start(|_| Reply::new(500, "").header("set-cookie", "next=%2Forders%2F2027-q1; HttpOnly"));
    let scenario = "name: s\nsteps: [{get: '${{ api }}/orders/2027-q1'}]";
    Sandbox::new().run(scenario, &["--var", &server.var()]).exits(1).says(&format!("{}/orders/2027-q1", server.url));
}
