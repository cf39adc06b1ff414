//! `allow`, `deny`, `only_to` and `setup`. Every URL here is a server of the test's own, or is used beside mocks.

use crate::store::{MAKE, PASSWORD, Store, scenario};
use crate::support::{Reply, Sandbox, Server};

/// Redirects `/to?URL` there, keeping the method and body.
fn server() -> Server {
    Server::start(|request| match request.target.strip_prefix("/to?") {
        Some(url) => Reply::new(307, "").header("location", url),
        None => Reply::new(200, ""),
    })
}

/// Runs each step, and gives those that a guard did not refuse.
fn let_through(sandbox: &Sandbox, project: &str, steps: &[String]) -> Vec<String> {
    let listed: String = steps.iter().map(|step| format!("  - {step}\n")).collect();
    sandbox.write("jaunt.toml", project).write("word.txt", PASSWORD);
    sandbox.run(&format!("name: s\nkeep_going: true\nsteps:\n{listed}"), &[]).exits(1).never_says("zebra");
    let result = sandbox.result("s");
    let rows = result["steps"].as_array().unwrap();
    assert_eq!(rows.len(), steps.len());
    let is_refused =
        |row: &serde_json::Value| row["ok"] == false && row["detail"].as_str().unwrap().starts_with("refused ");
    steps.iter().zip(rows).filter(|(_, row)| !is_refused(row)).map(|(step, _)| step.clone()).collect()
}

#[test]
fn deny_wins_however_the_request_is_spelt() {
    let server = server();
    let url = &server.url;
    let port = server.address.port();
    let paths = "repos/a/b REPOS/a/b repos/a/b/ /repos//a/b x/../repos/a/b x/%2e%2E/repos/./a/b %72epos/a/b repos/a%2Fb \
        repos;v=1/a/b repos/a/b?x=1 repos/a/b#x repos\\a\\b x/..%2Frepos/a/b";
    let hosts =
        ["HTTP://127.0.0.1", "http://user:pw@127.0.0.1", "http://127.1", "http://0x7f.0.0.1", "http://2130706433"];
    let urls = paths
        .split(' ')
        .map(|path| format!("{url}/{path}"))
        .chain(hosts.map(|host| format!("{host}:{port}/repos/a/b")));
    let mut steps: Vec<_> = urls.map(|url| format!("delete: '{url}'")).collect();
    steps.extend([
        format!("request: {{method: delete, url: '{url}/repos/a/b'}}"),
        format!("post: {{url: '{url}/repos/a/b', headers: {{X-HTTP-Method-Override: DELETE}}}}"),
        format!("{{delete: '{url}/repos/a/b', expect: {{error.kind: refused}}, poll: {{for: 10m}}}}"),
        format!("delete: {{url: '{url}/to?/repos/a/b', follow: true}}"),
    ]);
    let allowed = [format!("get: {url}/repos/a/b"), format!("delete: {url}/repos/a/b/hooks")];
    steps.extend(allowed.clone());
    let project = format!("[env.live]\nallow = ['{url}']\ndeny = ['DELETE {url}/repos/*/*']");
    assert_eq!(let_through(&Sandbox::new(), &project, &steps), allowed);
    assert_eq!(server.calls(), ["DELETE /to?/repos/a/b", "GET /repos/a/b", "DELETE /repos/a/b/hooks"]);
}

#[test]
fn allow_holds_for_origins_paths_and_each_redirect() {
    let ours = server();
    let other = server();
    let url = &ours.url;
    let elsewhere = &other.url;
    let steps = [
        format!("get: {url}/v1/a/b"),
        format!("get: {elsewhere}/v1/a"),
        format!("get: {url}@{}/v1/a", other.address),
        format!("get: {url}/v1/../admin"),
        format!("get: {url}/v1/..%2Fadmin"),
        format!("get: {url}/v1x"),
        format!("get: {{url: '{url}/to?{elsewhere}/v1/a', follow: true}}"),
    ];
    let project = format!("[env.live]\nallow = ['{url}/v1/**', '{url}/to']");
    assert_eq!(let_through(&Sandbox::new(), &project, &steps), steps[..1]);
    assert_eq!((ours.calls().len(), other.calls().len()), (2, 0));
}

#[test]
fn only_to_follows_a_secret_into_every_part_of_a_request() {
    let ours = server();
    let other = server();
    let parts = [
        "bearer: WORD",
        "basic: {user: u, password: WORD}",
        "headers: {x-note: WORD}",
        "query: {q: WORD}",
        "json: [WORD]",
        "form: {f: WORD}",
        "multipart: {f: WORD}",
        "body: WORD",
        "file: word.txt",
    ];
    let to = |url: &str| {
        parts.map(|part| format!("post: {{url: '{url}', {}}}", part.replace("WORD", "'${{ secrets.word }}'")))
    };
    let mut steps = [to(&ours.url), to(&other.url)].concat();
    steps.push(format!("get: {}/${{{{ secrets.word }}}}", other.url));
    steps.push(format!("get: {{url: '{}/to?{}/${{{{ secrets.word }}}}', follow: true}}", ours.url, other.url));
    let project = format!("[secrets.word]\nfile = 'word.txt'\nonly_to = ['{}']", ours.url);
    assert_eq!(let_through(&Sandbox::new(), &project, &steps), to(&ours.url));
    assert_eq!((ours.calls().len(), other.calls().len()), (parts.len() + 1, 0));
}

#[test]
fn beside_mocks_look_alike_hosts_and_default_ports_fool_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.yaml",
        "mock: m\nhosts: ['*.shop.test']\nroutes:\n  - {route: 'GET /{page}', respond: {status: 200}}\n",
    );
    let urls = "API.Shop.test:443/open api.shop.test/admin API.SHOP.TEST/admin api.shop.test:443/admin api.shop.test./admin \
        api%2Eshop.test/admin shop.test/open evilshop.test/open api.shop.test.evil.test/open api.shop.test@evil.test/open \
        api.shоp.test/open evil.test/api.shop.test";
    let steps: Vec<_> = urls.split(' ').map(|url| format!("get: https://{url}")).collect();
    let project = "[env.standin]\nmocks = ['m.yaml']\ndeny = ['https://api.shop.test/admin']";
    assert_eq!(let_through(&sandbox, project, &steps), steps[..1]);
    assert!(sandbox.steps("s")[0].1);
}

#[test]
fn a_pattern_that_could_never_match_is_a_mistake() {
    for pattern in
        ["shop.test", "https://*shop.test", "https://shop.test/a*", "https://shop.test/a?b", "https://shop.test/a/../b"]
    {
        let sandbox = Sandbox::new();
        sandbox.write("jaunt.toml", format!("[env.live]\ndeny = ['{pattern}']"));
        sandbox.run(&scenario(&["\n  - set: {a: 1}"]), &[]).exits(2).says("jaunt.toml:2");
    }
}

#[test]
fn setup_runs_once_gives_variables_and_is_cleaned_up_last() {
    let (store, sandbox) = Store::with_project("[env.live]\nsetup = 'setup.yaml'");
    sandbox.write("setup.yaml", format!("flow: setup\nsteps:{MAKE}\noutputs: {{shared: '${{{{ id }}}}'}}"));
    sandbox.run("name: s\nmatrix: [{n: 1}, {n: 2}]\nsteps:\n  - get: ${{ api }}/use/${{ shared }}", &[]).exits(0);
    assert_eq!(store.server.calls(), ["POST /things", "GET /use/t1", "GET /use/t1", "DELETE /things/t1"]);
}

#[test]
fn a_failed_setup_stops_the_run() {
    let (store, sandbox) = Store::with_project("[env.live]\nsetup = 'setup.yaml'");
    sandbox.write("setup.yaml", format!("flow: setup\nsteps:{MAKE}\n  - fail: the wrong account"));
    let ran = sandbox.run(&scenario(&[MAKE]), &[]);
    ran.exits(1).says("the wrong account").says("jaunt run scenario.yaml\n");
    assert_eq!(store.server.calls(), ["POST /things", "DELETE /things/t1"]);
}

#[test]
fn a_failed_report_in_setup_stops_the_run_too() {
    let (store, sandbox) = Store::with_project("[env.live]\nsetup = 'setup.yaml'");
    sandbox.write("setup.yaml", "flow: setup\nsteps: [{report: account, fail: the wrong account}]");
    sandbox.run(&scenario(&[MAKE]), &[]).exits(1).says("the wrong account");
    assert!(store.server.calls().is_empty());
}

#[test]
fn deny_knows_this_machine_by_each_of_its_names() {
    let (store, sandbox) = Store::with_project("");
    let by_name = store.server.url.replace("127.0.0.1", "localhost");
    sandbox.write("jaunt.toml", format!("{}[env.live]\ndeny = ['POST {by_name}']", sandbox.read("jaunt.toml")));
    sandbox.run(&scenario(&["\n  - post: ${{ api }}/things"]), &[]).exits(1).says("`deny` has");
    assert!(store.server.calls().is_empty());
}
