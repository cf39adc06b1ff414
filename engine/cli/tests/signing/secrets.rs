//! What is computed from a secret is hidden, and a key or seed that cannot be used is not shown.

use crate::all_fail;
use crate::support::{Reply, Sandbox, Server};

const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

#[test]
fn whatever_is_computed_from_a_secret_is_hidden() {
    let computed = [
        "secrets.key | md5",
        "secrets.key | sha1",
        "secrets.key | sha512",
        "secrets.key | sha256 | from_hex | base64(url=true)",
        "secrets.key | from_hex | base64",
        "secrets.key | hmac('public')",
        "(range(5000) | join) | hmac(secrets.key)",
        "'body' | hmac(secrets.key | from_hex, 'sha1') | from_hex | base64",
        "'region' | hmac('day' | hmac('AWS4' ~ secrets.key) | from_hex)",
        "{'sub': 'ada'} | sign_jwt('not a secret')",
    ];
    let server = Server::start(|request| Reply::new(200, request.text()));
    let sandbox = Sandbox::new();
    sandbox.write("jaunt.toml", "secrets.key.file = 'key.txt'").write("key.txt", "9f86d081884c7d659a2feaa0c55ad015");
    let step = |expression: &str| format!("- post: {{url: '${{{{ api }}}}', body: \"${{{{ {expression} }}}}\"}}\n");
    let steps: String = computed.into_iter().chain(["'body' | hmac('public')"]).map(step).collect();
    let ran = sandbox.run(&format!("name: s\nsteps:\n{steps}"), &["-v", "--var", &server.var()]);
    let mut sent = server.requests();
    ran.exits(0).says(&sent.pop().unwrap().text());
    for request in sent {
        let text = request.text();
        ran.never_says(&text[text.len() - 14..]);
    }
}

#[test]
fn a_code_is_hidden_but_not_inside_other_numbers() {
    let others = "1287082 2870821 0.287082 287082.5 ab287082cd";
    let server = Server::start(move |request| Reply::new(200, format!("{others} got {}.", request.text())));
    let scenario = format!(
        "name: s\nsteps:\n- post: {{url: '${{{{ api }}}}', form: {{answer: \"${{{{ '{SEED}' | totp(59) }}}}\"}}}}"
    );
    let ran = Sandbox::new().run(&scenario, &["-v", "--var", &server.var()]);
    ran.exits(0).says(&format!("{others} got answer=***.")).never_says("=287082");
    assert_eq!(server.requests()[0].text(), "answer=287082");
}

#[test]
fn a_seed_may_be_pasted_in_any_of_the_usual_ways() {
    let seeds = ["JBSWY3DPEE======", "jbswy3dpee", "jbsw y3dp ee\\n", "JBSW-Y3DP-EE", "JBSWY3DPEF", "JBSW\u{a0}Y3DPEE"];
    let step = |seed| {
        format!("- set: {{seed: \"{seed}\"}}\n  expect:\n    seed | totp('59'): ${{{{ 'JBSWY3DPEE' | totp(30) }}}}\n")
    };
    let now = format!(
        "- set:\n    before: ${{{{ now() }}}}\n    code: ${{{{ '{SEED}' | totp }}}}\n  expect:\n    code:\n      \
         one_of: [\"${{{{ '{SEED}' | totp(before) }}}}\", \"${{{{ '{SEED}' | totp(now()) }}}}\"]"
    );
    Sandbox::new().run(&format!("name: s\nsteps:\n{}{now}", seeds.map(step).concat()), &[]).exits(0);
}

#[test]
fn a_seed_or_a_key_that_cannot_be_used_is_explained_and_not_shown() {
    let sandbox = Sandbox::new();
    sandbox
        .write("typo.txt", "QZXJ WKV1 QZXJ")
        .write("cut.txt", "QZXJWKVQZ")
        .write("link.txt", "otpauth://totp/a?secret=QZXJ");
    let cases = [
        ("load('typo.txt') | totp", "character 8 is not a letter or a digit from 2 to 7"),
        ("load('cut.txt') | totp", "a character is missing or extra"),
        ("load('link.txt') | totp", "a whole otpauth: link"),
        ("' ' | totp", "is empty"),
        ("null | totp", "the seed of `totp`"),
        ("'MZXW6' | totp(-1)", "before 1970"),
        ("'MZXW6' | totp('noon')", "is not a time"),
        ("load('typo.txt') | from_hex", "not hexadecimal"),
        ("'abc' | from_hex", "its length is odd"),
        ("'a' | hmac('sha1', load('typo.txt'))", "the `algorithm` of `hmac`"),
        ("'a' | hmac(null)", "the key of `hmac`"),
    ];
    all_fail(&sandbox, &cases).never_says("QZXJ");
    let ran = sandbox.run(
        "name: s\nsteps:\n- set:\n    a: ${{ 'a' | hmac('k', 'sha3') }}\n    b: ${{ {} | sign_jwt('k', 'none') }}",
        &[],
    );
    ran.exits(2).says("the `algorithm` of `hmac`").says("the `algorithm` of `sign_jwt`");
}
