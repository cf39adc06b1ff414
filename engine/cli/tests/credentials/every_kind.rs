//! What `oauth2`, `aws` and `digest` have in common with `bearer`: precedence, redirects, secrecy and sweeps.

use serde_json::json;

use crate::support::{Reply, Request, Running, Sandbox, Server, wait_until};
use crate::{authorizations, run, scenario};

/// Each with the start of the header that it makes. Every secret holds `zebra`.
const KINDS: [(&str, &str); 3] = [
    ("oauth2: {token_url: '${{ api }}/token', client_id: app, client_secret: K9zebra}", "Bearer"),
    ("aws: {key: AKID, secret: K9zebra, token: T7zebra, region: r, service: s3}", "AWS4-HMAC-SHA256"),
    ("digest: {user: ada, password: K9zebra}", "Digest"),
];

/// Challenges a request that has no credentials, redirects `/to?URL`, and else repeats what it was sent.
fn answer(request: &Request) -> Reply {
    match (request.path(), request.header("authorization")) {
        ("/token", _) => Reply::json(200, json!({"access_token": "A5zebra"})),
        (_, None) => Reply::new(401, "").header("www-authenticate", "Digest realm=r, nonce=n, qop=auth"),
        ("/to", _) => {
            let (_, to) = url::form_urlencoded::parse(request.target.as_bytes()).next().unwrap();
            Reply::new(307, "").header("location", &to)
        }
        (_, Some(header)) => Reply::new(200, format!("saw {} and K9zebra", proof(header))),
    }
}

/// The part of an `Authorization` header that would let someone in.
fn proof(header: &str) -> &str {
    let start = ["Signature=", "response=\"", " "].iter().find_map(|before| header.split_once(before)).unwrap().1;
    start.split('"').next().unwrap()
}

#[test]
fn a_redirect_is_signed_afresh_and_another_origin_gets_nothing() {
    for (kind, scheme) in KINDS {
        let server = Server::start(answer);
        let other = Server::start(answer);
        let step = |to: &str| format!("  - put: {{url: '${{{{ api }}}}/to?to={to}', body: x, follow: true, {kind}}}");
        run(&server, &step("/there")).exits(0);
        let mut signed = authorizations(&server);
        signed.retain(|header| header.starts_with(scheme));
        assert_eq!(signed.len(), 2);
        assert_eq!(signed[0] == signed[1], scheme == "Bearer");

        run(&server, &step(&other.url)).exits(1).says("status is 401");
        assert_eq!(authorizations(&other), [""]);
        assert!(other.requests()[0].headers.iter().all(|(name, _)| !name.starts_with("x-amz")));
    }
}

#[test]
fn a_steps_own_credential_replaces_a_default_of_any_kind() {
    let others =
        [("bearer: own", "Bearer own"), ("basic: {user: own}", "Basic"), ("headers: {Authorization: Own it}", "Own")];
    for (default, _) in KINDS.into_iter().chain(others) {
        let server = Server::start(answer);
        let own: Vec<_> = KINDS.into_iter().chain(others).collect();
        let step =
            |(at, (kind, _)): (usize, &(&str, &str))| format!("  - get: {{url: '${{{{ api }}}}/{at}', {kind}}}\n");
        let steps: String = own.iter().enumerate().map(step).collect();
        let file = format!("{}defaults: {{http: {{{default}}}}}", scenario(&steps));
        Sandbox::new().run(&file, &["--var", &server.var()]).exits(0);
        for (at, (kind, start)) in own.iter().enumerate() {
            let request = server.requests().into_iter().rfind(|request| request.target == format!("/{at}")).unwrap();
            assert!(request.header("authorization").unwrap().starts_with(start), "{kind} over {default}");
            assert_eq!(request.header("x-amz-security-token").is_some(), kind.starts_with("aws"));
        }
    }
}

#[test]
fn a_default_is_left_out_whole_until_a_step_has_set_its_secret() {
    for (kind, scheme) in KINDS.into_iter().chain([("basic: {user: ada, password: K9zebra}", "Basic")]) {
        let server = Server::start(answer);
        let steps = "
  - {get: '${{ api }}/before', expect: {status: 401}}
  - set: {later: K9zebra}
  - get: ${{ api }}/after";
        let file = format!("{}defaults: {{http: {{{}}}}}", scenario(steps), kind.replace("K9zebra", "'${{ later }}'"));
        Sandbox::new().run(&file, &["--var", &server.var()]).exits(0);
        assert_eq!(server.calls()[0], "GET /before");
        assert!(authorizations(&server).last().unwrap().starts_with(scheme));
    }
}

#[test]
fn a_service_signs_its_own_requests_and_a_sweep_reads_its_secret_again() {
    let pair = regex::Regex::new(r"(\w+): ([\w]+|'[^']*'|)").unwrap();
    for (kind, scheme) in KINDS {
        let server = Server::start(answer);
        let sandbox = Sandbox::new();
        let in_toml = pair.replace_all(kind, |found: &regex::Captures| {
            let value = found[2].trim_matches('\'');
            if value.is_empty() { format!("{} = ", &found[1]) } else { format!("{} = '{value}'", &found[1]) }
        });
        let api = &server.url;
        sandbox.write("jaunt.toml", format!("[vars]\napi = '{api}'\n[services.shop]\nurl = '{api}/shop'\n{in_toml}"));
        let steps = "
  - {post: /things, cleanup: [{delete: /things/1}]}
  - {get: '${{ api }}/waiting', expect: {status: 401}}
  - sleep: 1m";
        let running = Running::scenario(&sandbox, &scenario(steps), &[]);
        wait_until("the thing is made", || server.calls().contains(&"GET /waiting".into()));
        running.kill();
        assert_eq!(authorizations(&server).last().unwrap(), "");
        assert!(!sandbox.journals().concat().contains("zebra"));
        sandbox.jaunt(&["sweep", "-v"]).exits(0).never_says("zebra");
        assert_eq!(server.calls().last().unwrap(), "DELETE /shop/things/1");
        assert!(authorizations(&server).last().unwrap().starts_with(scheme));
    }
}

#[test]
fn no_secret_or_proof_is_shown_or_saved() {
    for (kind, _) in KINDS {
        let server = Server::start(answer);
        let sandbox = Sandbox::new();
        let step = format!("  - get: {{url: '${{{{ api }}}}/some/long/path', {kind}}}\n    expect: {{body: other}}");
        let completed = sandbox.run(&scenario(&step), &["-v", "--var", &server.var()]);
        completed.exits(1).says("saw *** and ***").says("/some/long/path");
        let all = completed.output() + &sandbox.texts_in("results").concat();
        assert!(!all.contains("zebra") && !all.contains(proof(authorizations(&server).last().unwrap())), "{all}");
    }
}

#[test]
fn a_header_that_is_echoed_hides_its_proof_but_not_the_path() {
    let server = Server::start(|request| match request.header("authorization") {
        Some(header) => Reply::json(200, json!({"authorization": header})),
        None => answer(request),
    });
    let step = format!(
        "  - get: {{url: \"${{{{ api }}}}/${{{{ 'LONG/WINDING/PATH' | lower | reverse }}}}\", {}}}",
        KINDS[2].0
    );
    let completed = run(&server, &step);
    let url = format!("GET {}/htap/gnidniw/gnol", server.url);
    completed.exits(0).says(&url).never_says(proof(&authorizations(&server)[1]));
}

#[test]
fn a_secret_signs_nothing_outside_its_only_to() {
    for (kind, _) in KINDS {
        let server = Server::start(answer);
        let sandbox = Sandbox::new();
        sandbox.write("jaunt.toml", "[secrets.key]\nfile = 'key.txt'\nonly_to = ['https://shop.example.com']");
        let kind = kind.replace("K9zebra", "'${{ secrets.key }}'");
        let step = format!("  - get: {{url: '${{{{ api }}}}', {kind}}}");
        sandbox.write("key.txt", "K9zebra").run(&scenario(&step), &["--var", &server.var()]).exits(1).says("`only_to`");
        assert!(server.calls().is_empty());
    }
}

#[test]
fn a_sweep_signs_in_again_from_a_journal_without_secrets() {
    for (kind, scheme) in KINDS {
        for is_default in [false, true] {
            let server = Server::start(answer);
            let sandbox = Sandbox::new();
            sandbox.write("jaunt.toml", format!("[vars]\napi = '{}'", server.url));
            let (own, default) = if is_default { ("", kind) } else { (kind, "") };
            let file = format!(
                "name: killed
defaults: {{http: {{{default}}}}}
steps:
  - post: {{url: '${{{{ api }}}}/things', {own}}}
    cleanup: [{{delete: {{url: '${{{{ api }}}}/things/1', {own}}}}}]
  - get: {{url: '${{{{ api }}}}/waiting', bearer: x}}
  - sleep: 1m"
            );
            let running = Running::scenario(&sandbox, &file, &[]);
            wait_until("the thing is made", || server.calls().contains(&"GET /waiting".into()));
            running.kill();
            let journal = sandbox.journals().concat();
            assert!(!journal.is_empty() && !journal.contains("zebra"), "{journal}");
            sandbox.jaunt(&["sweep", "-v"]).exits(0).never_says("zebra");
            assert_eq!(server.calls().last().unwrap(), "DELETE /things/1");
            assert!(authorizations(&server).last().unwrap().starts_with(scheme) && sandbox.journals().is_empty());
        }
    }
}
