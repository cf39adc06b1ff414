//! `sign_jwt` and `jwt(key)` against PyJWT, with the keys that openssl makes.

use std::process::Command;

use serde_json::{Value, json};

use crate::all_fail;
use crate::support::{Completed, Reply, Sandbox, Server, tool};

const MAKE_KEYS: &str = r#"
set -e
openssl genrsa -out rsa.key 2048
openssl rsa -in rsa.key -traditional -out rsa.pkcs1
openssl rsa -in rsa.key -RSAPublicKey_out -out rsa.pkcs1-public
openssl ecparam -name prime256v1 -genkey -out p256.key
openssl ecparam -name secp384r1 -genkey -noout -out p384.key
openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-521 -out p521.key
openssl genpkey -algorithm ed25519 -out ed.key
for name in rsa p256 p384 p521 ed; do
  openssl pkey -in $name.key -pubout -out $name.pub
  openssl req -x509 -key $name.key -subj /CN=issuer -out $name.crt
  sed 's/$/\r/' $name.key > $name.crlf
  sed 's/$/\\n/' $name.key | tr -d '\n' > $name.escaped
  base64 $name.key > $name.base64
  grep -v -- ----- $name.pub > $name.bare
done
openssl genrsa -out small.key 1024
openssl pkey -in rsa.key -aes256 -passout pass:word -out encrypted.key
head -n 9 rsa.key > cut.key
openssl rand -hex 32 | tr -d '\n' | tee shared.pub > shared.key
"#;

const ALGORITHMS: [(&str, &str); 13] = [
    ("HS256", "shared"),
    ("HS384", "shared"),
    ("HS512", "shared"),
    ("RS256", "rsa"),
    ("RS384", "rsa"),
    ("RS512", "rsa"),
    ("PS256", "rsa"),
    ("PS384", "rsa"),
    ("PS512", "rsa"),
    ("ES256", "p256"),
    ("ES384", "p384"),
    ("ES512", "p521"),
    ("EdDSA", "ed"),
];

/// Runs `peer.py` in the sandbox.
fn pyjwt(sandbox: &Sandbox, command: &str, input: &Value) -> Completed {
    sandbox.write("peer.py", include_str!("peer.py")).write("input.json", input.to_string());
    Completed::of(Command::new(tool("venv/bin/python")).args(["peer.py", command]).current_dir(sandbox.path("")))
}

/// A folder of keys, with the tokens and JWKs that PyJWT makes of them.
fn keys_and_tokens() -> Sandbox {
    let sandbox = Sandbox::new();
    Completed::of(Command::new("bash").args(["-c", MAKE_KEYS]).current_dir(sandbox.path(""))).exits(0);
    pyjwt(&sandbox, "sign", &json!(ALGORITHMS)).exits(0);
    sandbox
}

#[test]
fn pyjwt_accepts_what_jaunt_signs() {
    let sandbox = keys_and_tokens();
    let server = Server::start(|_| Reply::new(200, ""));
    let mut steps = Vec::new();
    let mut signers = Vec::new();
    for (algorithm, key) in ALGORITHMS {
        let forms: &[&str] = match key {
            "shared" => &["key"],
            "rsa" => &["key", "pkcs1", "crlf", "escaped", "base64"],
            _ => &["key", "crlf", "escaped", "base64"],
        };
        for form in forms {
            let token = format!("{{'sub': 'adá'}} | sign_jwt(load('{key}.{form}'), '{algorithm}', {{'kid': '{key}'}})");
            steps.push(json!({"post": {"url": server.url, "body": format!("${{{{ {token} }}}}")}}));
            signers.push(algorithm);
        }
    }
    sandbox.run(&json!({"name": "s", "steps": steps}).to_string(), &[]).exits(0);
    let tokens: Vec<_> = server.requests().iter().map(|request| request.text()).zip(signers).collect();
    pyjwt(&sandbox, "verify", &json!(tokens)).exits(0).says(&format!("{} verified", steps.len()));
}

#[test]
fn jaunt_accepts_what_pyjwt_signs() {
    let sandbox = keys_and_tokens();
    let mut steps = Vec::new();
    for (algorithm, key) in ALGORITHMS {
        let forms: &[&str] = match key {
            "shared" => &["key", "jwk"],
            "rsa" => &["key", "jwk", "pub", "crt", "bare", "pkcs1-public"],
            _ => &["key", "jwk", "pub", "crt", "bare"],
        };
        for file in forms.iter().map(|form| format!("{key}.{form}")).chain(["jwks.json".into()]) {
            let subject = format!("${{{{ (load('{algorithm}.jwt') | jwt(load('{file}'))).claims.sub }}}}");
            steps.push(
                json!({"name": format!("{algorithm} {file}"), "set": {"sub": subject}, "expect": {"sub": "adá"}}),
            );
        }
    }
    sandbox.run(&json!({"name": "s", "keep_going": true, "steps": steps}).to_string(), &[]).exits(0);
}

#[test]
fn a_forged_token_or_an_unusable_key_fails_and_the_key_is_not_shown() {
    let sandbox = keys_and_tokens();
    let altered = ALGORITHMS.map(|(algorithm, key)| format!("load('{algorithm}.altered') | jwt(load('{key}.pub'))"));
    let mut cases: Vec<_> = altered.iter().map(|case| (case.as_str(), "signature is wrong for this key")).collect();
    cases.extend([
        ("load('none.jwt') | jwt('key')", "its algorithm is `none`"),
        ("load('confused.jwt') | jwt(load('rsa.pub'))", "HS256 needs a shared secret, and this is a public key"),
        ("load('confused.jwt') | jwt(load('rsa.bare'))", "this is a public key"),
        ("load('confused.jwt') | jwt(load('rsa.crt'))", "this is a public key"),
        ("load('confused.jwt') | jwt(load('rsa.jwk'))", "this is a public key"),
        ("load('confused.jwt') | jwt(load('jwks.json'))", "this is a public key"),
        ("load('HS256.jwt') | jwt('other')", "signature is wrong"),
        ("load('HS256.jwt') | jwt(null)", "the key of `jwt`"),
        ("load('HS256.jwt') | jwt('')", "it is empty"),
        ("load('RS256.jwt') | jwt('rsa.pub')", "neither PEM nor a JWK"),
        ("load('RS256.jwt') | jwt({'keys': [load('p256.jwk') | json]})", "no key with the signature's `kid`"),
        ("load('PS256.jwt') | jwt(load('rsa.jwk') | json | merge({'alg': 'RS256'}))", "it is for RS256, not PS256"),
        ("load('ES256.jwt') | jwt(load('p384.pub'))", "on the curve P-256"),
        ("{} | sign_jwt(load('rsa.key'))", "HS256 needs a shared secret, and this is a private key"),
        ("{} | sign_jwt(load('rsa.pub'))", "can only verify"),
        ("{} | sign_jwt(load('p256.key'), 'RS256')", "needs an RSA key"),
        ("{} | sign_jwt(load('small.key'), 'RS256')", "2048 bits or more"),
        ("{} | sign_jwt(load('encrypted.key'), 'RS256')", "it is encrypted"),
        ("{} | sign_jwt(load('cut.key'), 'RS256')", "not valid PEM"),
        ("{} | sign_jwt('key', header={'alg': 'none'})", "without `alg`"),
        ("'text' | sign_jwt('key')", "a map of claims"),
    ]);
    let ran = all_fail(&sandbox, &cases);
    for file in ["rsa.key", "small.key", "encrypted.key"] {
        ran.never_says(&sandbox.read(file).lines().nth(3).unwrap()[..16]);
    }
}
