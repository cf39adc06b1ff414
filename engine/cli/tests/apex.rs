//! Demeter's apex check: against its stand-ins, and against a server that sees exactly what it sends.

mod support;

use support::{Completed, Reply, Sandbox, Server, repository, repository_text};

/// Each probe's host, by its variable, its path, and a wrong answer for it.
const PROBES: [(&str, &str, &str); 10] = [
    ("site", "/", "replace: {pattern: /assets/, with: /build/_assets/}"),
    ("site", "/pricing", "respond: 500"),
    ("site", "/auth", "replace: {pattern: /authorize, with: /login}"),
    ("site", "/callbacks/auth0", "replace: {pattern: /error, with: /errors}"),
    ("site", "/webhooks/stripe", "respond: 404"),
    ("site", "/install/dmtrctl.sh", "replace: {pattern: /latest/, with: /v1/}"),
    ("site", "/faq", "replace: {pattern: 'HTTP/1.1 301', with: 'HTTP/1.1 302'}"),
    ("site", "/ports/cardano-ogmios-port", "replace: {pattern: //legacy\\., with: //}"),
    ("site", "/assets/logos/favicon.ico", "respond: 404"),
    ("legacy", "/faq", "respond: 503"),
];

fn apex() -> String {
    repository_text("scenarios/demeter/apex.yaml")
}

/// The numbers, from 1, of the probes that failed. They are the result's last steps.
fn failed(sandbox: &Sandbox, steps_before: usize) -> Vec<usize> {
    let steps = sandbox.steps("apex");
    assert_eq!(steps.len(), steps_before + PROBES.len());
    (1..).zip(&steps[steps_before..]).filter(|(_, (_, ok))| !ok).map(|(number, _)| number).collect()
}

#[test]
fn it_passes_against_its_stand_ins() {
    let sandbox = Sandbox::new();
    let suite = repository().join("scenarios/demeter");
    sandbox.jaunt(&["run", suite.to_str().unwrap(), "--only", "apex"]).exits(0);
    assert_eq!(failed(&sandbox, 0), [0; 0]);
    assert_eq!(sandbox.result("apex")["env"], "standin");
}

#[test]
fn each_probe_fails_alone_when_its_stand_in_answers_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.copy_suite("demeter");
    for (number, (host, path, fault)) in (1..).zip(PROBES) {
        let spoil = format!(
            "\nsteps:\n  - post: {{url: \"${{{{ {host} }}}}/__mock/fault\", json: {{route: GET {path}, {fault}}}}}\n"
        );
        sandbox.write("scenarios/demeter/apex.yaml", apex().replacen("\nsteps:\n", &spoil, 1));
        let ran = sandbox.jaunt(&["run", "scenarios/demeter/apex.yaml", "--env", "standin"]);
        ran.exits(1);
        assert_eq!(failed(&sandbox, 1), [number], "{}", ran.output());
    }
}

/// The site, and one server for the three hosts that it redirects to.
struct Hosts {
    site: Server,
    others: Server,
    sandbox: Sandbox,
}

fn redirect(status: u16, to: &str) -> Reply {
    Reply::new(status, "").header("location", to)
}

impl Hosts {
    /// The site answers rightly, but for `changed`.
    fn start(changed: &'static str, answer: fn() -> Reply) -> Self {
        let others = Server::start(|_| Reply::new(200, ""));
        let away = others.url.clone();
        let site = Server::start(move |request| match request.path() {
            path if path == changed => answer(),
            "/" => Reply::new(200, "<link rel=\"module\0preload\" href=\"/as\0\0sets/entry.js\">"),
            "/auth" => redirect(302, &format!("{away}/authorize?client_id=app&state=abc")),
            "/callbacks/auth0" => redirect(302, "../error?why=code"),
            "/webhooks/stripe" => Reply::new(500, ""),
            "/install/dmtrctl.sh" => {
                redirect(302, &format!("{away}/demeter-run/cli/releases/latest/download/dmtrctl-installer.sh"))
            }
            path @ ("/faq" | "/ports/cardano-ogmios-port") => redirect(301, &format!("{away}{path}")),
            _ => Reply::new(200, ""),
        });
        let sandbox = Sandbox::new();
        let own = &site.url;
        let away = &others.url;
        let vars = format!("site = '{own}'\nlegacy = '{away}'\nauth0 = '{away}'\ngithub = '{away}'");
        let envs = format!("[env.production]\n[env.standin]\nallow = ['{own}', '{away}']");
        sandbox.write(
            "jaunt.toml",
            format!("default_env = 'standin'\nservices.site.url = '{own}'\n[vars]\n{vars}\n{envs}"),
        );
        Self { site, others, sandbox }
    }

    fn run(&self) -> Completed {
        self.sandbox.run(&apex(), &[])
    }
}

#[test]
fn each_probe_is_one_request_on_its_own_connection() {
    let hosts = Hosts::start("", Reply::dropped);
    hosts.run().exits(0);
    let calls: Vec<_> = PROBES.iter().map(|(_, path, _)| format!("GET {path}")).collect();
    assert_eq!((&hosts.site.calls()[..], &hosts.others.calls()[..]), calls.split_at(9));
    for (at, request) in hosts.site.requests().iter().enumerate().chain(hosts.others.requests().iter().enumerate()) {
        let sent = (request.connection, request.header("user-agent"), request.header("connection"));
        assert_eq!(sent, (at, Some("demeter-run-e2e"), Some("close")));
    }
    assert!(!hosts.sandbox.read("results/apex.json").contains("client_id"));
}

#[test]
fn no_probe_carries_a_cookie_that_another_was_given() {
    let hosts = Hosts::start("/pricing", || Reply::new(200, "").header("set-cookie", "visit=1; Path=/"));
    hosts.run().exits(0);
    assert!(hosts.site.requests().iter().all(|request| request.header("cookie").is_none()));
}

#[test]
fn a_probe_judges_what_the_contract_says_and_no_more() {
    type Case = (&'static str, fn() -> Reply, &'static [usize], &'static str);
    let cases: [Case; 10] = [
        ("/", || Reply::new(500, "modulepreload\" href=\"/assets/"), &[], ""),
        ("/", || Reply::new(200, "modulepreload\" href=\"/build/_assets/"), &[1], "modulepreload"),
        ("/pricing", || Reply::new(202, ""), &[2], "202"),
        ("/pricing", || redirect(302, "/"), &[2], "302"),
        ("/auth", || redirect(302, "/authorize"), &[3], "location.origin"),
        ("/auth", || redirect(302, "http://["), &[3], "not a URL"),
        ("/auth", || Reply::new(302, ""), &[3], "location"),
        ("/webhooks/stripe", || Reply::new(405, ""), &[], ""),
        ("/webhooks/stripe", || redirect(302, "http://["), &[5], "not a URL"),
        ("/webhooks/stripe", Reply::dropped, &[5], "no answer"),
    ];
    for (path, answer, failing, message) in cases {
        let hosts = Hosts::start(path, answer);
        let ran = hosts.run();
        ran.exits(i32::from(!failing.is_empty())).says(message);
        assert_eq!(failed(&hosts.sandbox, 0), failing, "{}", ran.output());
    }
}

#[test]
fn a_stalled_body_fails_only_the_probe_that_reads_it() {
    let stall = || Reply::stalled("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\nmodulepreload\" href=\"/assets/");
    // The messages show that each limit is the one that was shortened.
    let hurried = apex().replace("timeout: 15s", "timeout: 3s").replace("timeout: 20s", "timeout: 4s");
    let home = Hosts::start("/", stall);
    let pricing = Hosts::start("/pricing", stall);
    std::thread::scope(|scope| {
        scope.spawn(|| _ = home.sandbox.run(&hurried, &[]).exits(1).says("did not finish").says("after 4s"));
        pricing.sandbox.run(&hurried, &["-v"]).exits(0).says("after 3s");
    });
    assert_eq!(failed(&home.sandbox, 0), [1]);
}

#[test]
fn the_mock_environment_leaves_it_out() {
    let Hosts { site, others: _others, sandbox } = Hosts::start("", Reply::dropped);
    sandbox.write("jaunt.toml", sandbox.read("jaunt.toml").replace("[env.standin]", "[env.standin]\n[env.mock]"));
    sandbox.write("apex.yaml", apex()).write("other.yaml", "name: other\nsteps: [{expect: {site: {exists: true}}}]");
    sandbox.jaunt(&["run", ".", "--env", "mock"]).exits(0).says("other");
    assert_eq!(site.calls(), [""; 0]);
}
