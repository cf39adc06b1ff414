//! HTTP Digest, against lighttpd and against servers that misbehave. The recipes try it on httpbin.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustix::process::Signal;
use sha2::{Digest, Sha256};

use crate::support::{Daemon, Port, Reply, Request, Sandbox, Server};
use crate::{authorizations, run, scenario};

const ACCOUNT: &str = "digest: {user: ada, password: d1gest-zebra}";

fn challenge(text: &str) -> Reply {
    Reply::new(401, "who?").header("www-authenticate", text)
}

fn field<'r>(request: &'r Request, name: &str) -> Option<&'r str> {
    let mut fields = request.header("authorization")?.strip_prefix("Digest ")?.split(", ");
    Some(fields.find_map(|field| field.strip_prefix(name)?.strip_prefix('='))?.trim_matches('"'))
}

#[test]
fn lighttpd_takes_each_algorithm() {
    let algorithms = ["MD5", "SHA-256", "SHA-512-256", "MD5|SHA-256|SHA-512-256"];
    let sandbox = Sandbox::new();
    let port = Port::reserve();
    let mut rules = Vec::new();
    let mut steps = String::new();
    for (at, algorithm) in algorithms.iter().enumerate() {
        sandbox.write(&format!("site/{at}/a b"), "inside");
        rules.push(format!(
            r#""/{at}/" => ("method" => "digest", "realm" => "Büro, 100%", "require" => "valid-user",
                            "algorithm" => "{algorithm}")"#
        ));
        for (user, password, status) in [("ada", "d1gest-zébra", 200), ("zoë", "0ther", 200), ("ada", "wrong", 401)] {
            steps.push_str(&format!(
                "  - get: {{url: '${{{{ api }}}}/{at}/a b?x=1,2', digest: {{user: {user}, password: {password}}}}}
    expect: {{status: {status}}}\n"
            ));
        }
    }
    let configuration = format!(
        r#"server.modules = ("mod_auth", "mod_authn_file")
           server.bind = "127.0.0.1"
           server.port = {}
           server.document-root = var.CWD + "/site"
           auth.backend = "plain"
           auth.backend.plain.userfile = var.CWD + "/users"
           auth.require = ({})"#,
        port.address.port(),
        rules.join(",")
    );
    sandbox.write("users", "ada:d1gest-zébra\nzoë:0ther\n").write("lighttpd.conf", configuration + "\n");
    // Debian keeps it off an ordinary user's PATH.
    let program =
        if std::fs::exists("/usr/sbin/lighttpd").unwrap_or(false) { "/usr/sbin/lighttpd" } else { "lighttpd" };
    let mut command = Command::new(program);
    let mut lighttpd =
        Daemon::start(command.args(["-Df", "lighttpd.conf"]).current_dir(sandbox.path("")), Signal::KILL);
    lighttpd.wait_for_port(&port);
    sandbox.run(&scenario(&steps), &["--var", &format!("api={}", port.url())]).exits(0);
}

#[test]
fn the_strongest_challenge_is_answered_with_a_session_key_and_the_hash_of_a_large_body() {
    let server = Server::start(|request| {
        match request.header("authorization") {
        Some(_) => Reply::new(200, ""),
        None => challenge("Negotiate YWJj==").header("www-authenticate", r#"Digest realm="r", nonce="weak""#).header(
            "www-authenticate",
            r#"Basic realm="r", digest realm="r", nonce="n", algorithm=sha-256-sess, qop="auth-int", opaque="o", userhash=true"#,
        ),
    }
    });
    let sandbox = Sandbox::new();
    sandbox.write("large.txt", "0123456789".repeat(300_000));
    let step = format!("  - post: {{url: '${{{{ api }}}}/up?a=b', file: large.txt, {ACCOUNT}}}");
    let completed = sandbox.run(&scenario(&step), &["-v", "--var", &server.var()]);
    let request = &server.requests()[1];
    let hash = |text: String| hex::encode(Sha256::digest(text));
    let client_nonce = field(request, "cnonce").unwrap();
    let account = hash(format!("{}:n:{client_nonce}", hash("ada:r:d1gest-zebra".into())));
    let target = hash(format!("POST:/up?a=b:{}", hash(sandbox.read("large.txt"))));
    let response = hash(format!("{account}:n:00000001:{client_nonce}:auth-int:{target}"));
    assert_eq!(field(request, "response"), Some(&*response));
    assert_eq!(field(request, "username"), Some(&*hash("ada:r".into())));
    assert_eq!(field(request, "opaque"), Some("o"));
    assert_eq!(request.body.len(), 3_000_000);
    completed.exits(0).never_says(&response).says("401");
}

#[test]
fn a_challenge_without_qop_gets_the_response_of_rfc_2069() {
    let server = Server::start(|request| match request.header("authorization") {
        Some(_) => Reply::new(200, ""),
        None => challenge(r#"Digest realm="testrealm@host.com", nonce="dcd98b7102dd2f0e8b11d0f600bfb0c093""#),
    });
    run(&server, "  - get: {url: '${{ api }}/dir/index.html', digest: {user: Mufasa, password: CircleOfLife}}")
        .exits(0);
    assert_eq!(field(&server.requests()[1], "response"), Some("1949323746fe6a43ef61f9606e7febea"));
}

#[test]
fn only_a_stale_nonce_is_answered_again_and_not_for_ever() {
    for (stale, accepted, code, requests) in [("TRUE", "n1", 0, 3), ("false", "n1", 1, 2), ("true", "never", 1, 4)] {
        let count = AtomicUsize::new(0);
        let server = Server::start(move |request| match field(request, "nonce") {
            Some(nonce) if nonce == accepted => Reply::new(200, ""),
            _ => challenge(&format!(
                "Digest realm=r, qop=auth, stale={stale}, nonce=n{}",
                count.fetch_add(1, Ordering::SeqCst)
            )),
        });
        run(&server, &format!("  - get: {{url: '${{{{ api }}}}', {ACCOUNT}}}")).exits(code);
        assert_eq!(server.calls().len(), requests);
    }
}

#[test]
fn a_challenge_that_cannot_be_answered_is_named_and_gets_no_password() {
    for (text, cause) in [
        ("Basic realm=r", "status is 401"),
        ("Digest realm=r, nonce=n, algorithm=SHA-1", "wants the algorithm SHA-1"),
        ("Digest realm=r, nonce=n, qop=auth-conf", "wants the qop `auth-conf`"),
        ("Digest realm=r", "has no nonce"),
        ("Digest realm=\"r", "is malformed"),
    ] {
        let server = Server::start(move |_| challenge(text));
        run(&server, &format!("  - get: {{url: '${{{{ api }}}}', {ACCOUNT}}}")).exits(1).says(cause);
        assert_eq!(authorizations(&server), [""]);
    }
}

#[test]
fn the_challenge_of_a_post_does_not_excuse_its_clean_up() {
    for (status, is_left_behind) in [(500, true), (403, false)] {
        let server = Server::start(move |request| match request.header("authorization") {
            Some(_) => Reply::new(status, ""),
            None => challenge("Digest realm=r, nonce=n, qop=auth"),
        });
        let step = format!(
            "  - post: {{url: '${{{{ api }}}}/things', {ACCOUNT}}}
    capture: {{id: $.id}}
    cleanup: [{{delete: '${{{{ api }}}}/things/${{{{ id }}}}'}}]"
        );
        let completed = run(&server, &step);
        assert_eq!(completed.exits(1).output().contains("left behind"), is_left_behind, "{}", completed.output());
    }
}
