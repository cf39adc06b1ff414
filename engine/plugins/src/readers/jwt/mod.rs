//! `jwt` reads a JSON Web Token and verifies its signature, and `sign_jwt` makes one.

mod algorithm;
mod key;

use base64::Engine;
use base64::engine::general_purpose::{URL_SAFE_NO_PAD, URL_SAFE_PAD_INDIFFERENT};
use jaunt_eval::{About, Call, Error, Filter, Library, Reader, Result, Value, map};

use self::algorithm::Algorithm;
use self::key::Key;

pub const JWT: Filter = Filter(
    About::new(
        "jwt",
        &["key?"],
        "A JSON Web Token's `header` and `claims`. With a `key` (a shared secret, PEM, a JWK or a JWKS), it fails on a bad signature.",
    ),
    read,
);

fn read(input: &Value, call: &Call) -> Result<Value> {
    let token = super::text(input, "jwt")?.trim();
    let token = token.strip_prefix("Bearer ").unwrap_or(token);
    let [header, claims, signature] = token.split('.').collect::<Vec<_>>()[..] else {
        return Err(Error::wrong("not a JWT: it does not have three parts joined by dots"));
    };
    let signed = &token[..token.len() - signature.len() - 1];
    let header = decode_part(header, "header")?;
    let claims = decode_part(claims, "claims")?;
    if let Some(key) = call.optional("key") {
        verify(&header, signed, signature, key)?;
    }
    Ok(map! {"header" => header, "claims" => claims})
}

fn decode_part(part: &str, name: &str) -> Result<Value> {
    let bytes = URL_SAFE_PAD_INDIFFERENT.decode(part).ok();
    let value = bytes.and_then(|bytes| Value::from_json_bytes(&bytes).ok()).filter(|value| value.as_map().is_some());
    value.ok_or_else(|| Error::wrong(format!("not a JWT: its {name} part is not a JSON object in base64url")))
}

/// The token names its algorithm, but each algorithm takes only its own kind of key. So whoever makes a token cannot
/// have a public key used as a shared secret.
fn verify(header: &Value, signed: &str, signature: &str, given: &Value) -> Result<()> {
    let name = header.get("alg").and_then(Value::as_str).unwrap_or("none");
    if name.eq_ignore_ascii_case("none") {
        return Err(Error::wrong("the JWT has no signature: its algorithm is `none`"));
    }
    let unknown = || Error::wrong(format!("the JWT's algorithm `{name}` is not one of {}", Algorithm::names()));
    let algorithm = Algorithm::named(name).ok_or_else(unknown)?;
    let keys = Key::candidates(given, header.get("kid"), algorithm.name);
    let signature = URL_SAFE_PAD_INDIFFERENT.decode(signature).unwrap_or_default();
    let verdicts = keys.map_err(|error| error.about("the key of `jwt`"))?.into_iter();
    let verdicts: Vec<_> = verdicts.map(|key| algorithm.verifies(&key?, signed.as_bytes(), &signature)).collect();
    if verdicts.iter().any(|verdict| matches!(verdict, Ok(true))) {
        return Ok(());
    }
    match verdicts.first() {
        Some(Err(error)) if verdicts.iter().all(Result::is_err) => {
            Err(error.clone().about("the key of `jwt` cannot verify this token's signature"))
        }
        _ => Err(Error::wrong(format!("the JWT's {name} signature is wrong for this key"))),
    }
}

pub struct SignJwt;

impl Reader for SignJwt {
    fn about(&self) -> About {
        let doc = "A map of claims as a signed JSON Web Token, which is a secret. `algorithm` is `HS256` by default; the others take a private key in PEM. `header` adds fields such as `kid`.";
        About::new("sign_jwt", &["key", "algorithm?", "header?"], doc)
    }

    fn read(&self, claims: &Value, call: &Call) -> Result<Value> {
        if claims.as_map().is_none() {
            return Err(Error::wrong("`sign_jwt` needs a map of claims, as in `{'sub': 'ada'} | sign_jwt(key)`"));
        }
        let algorithm = signing_algorithm(call.read::<Option<String>>("algorithm")?.as_deref().unwrap_or("HS256"))?;
        let mut header = map! {"alg" => algorithm.name, "typ" => "JWT"};
        if let Some(more) = call.optional("header") {
            if more.as_map().is_none_or(|fields| fields.contains_key("alg")) {
                return Err(Error::wrong("the `header` of `sign_jwt` must be a map without `alg`"));
            }
            header.merge(more);
        }
        let signed = [&header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_json())).join(".");
        let signature = Key::read(call.argument("key")?).and_then(|key| algorithm.sign(&key, signed.as_bytes()));
        let signature = signature.map_err(|error| error.about("the key of `sign_jwt`"))?;
        let token = format!("{signed}.{}", URL_SAFE_NO_PAD.encode(signature));
        call.secrets.declare("a signed JWT", &token);
        Ok(token.into())
    }

    fn check(&self, parameter: &str, literal: &Value, _: &Library) -> Result<()> {
        if parameter == "algorithm" { signing_algorithm(&literal.text()?).map(drop) } else { Ok(()) }
    }
}

/// The error does not show the name, since a key in the wrong position would end up here.
fn signing_algorithm(name: &str) -> Result<&'static Algorithm> {
    let unknown = || Error::wrong(format!("the `algorithm` of `sign_jwt` must be one of {}", Algorithm::names()));
    Algorithm::named(name).ok_or_else(unknown)
}
