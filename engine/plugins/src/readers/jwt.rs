//! `jwt`: a token's header and claims.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_PAD_INDIFFERENT;
use jaunt_eval::{About, Call, Error, Filter, Result, Value, map};

pub const JWT: Filter =
    Filter(About::new("jwt", &[], "A JSON Web Token's `header` and `claims`. The signature is not verified."), read);

fn read(input: &Value, _: &Call) -> Result<Value> {
    let token = super::text(input, "jwt")?.trim();
    let [header, claims, _] = token.strip_prefix("Bearer ").unwrap_or(token).split('.').collect::<Vec<_>>()[..] else {
        return Err(Error::wrong("not a JWT: it does not have three parts joined by dots"));
    };
    let decode = |part: &str, name: &str| {
        let bytes = URL_SAFE_PAD_INDIFFERENT.decode(part).ok();
        let value =
            bytes.and_then(|bytes| Value::from_json_bytes(&bytes).ok()).filter(|value| value.as_map().is_some());
        value.ok_or_else(|| Error::wrong(format!("not a JWT: its {name} part is not a JSON object in base64url")))
    };
    Ok(map! {"header" => decode(header, "header")?, "claims" => decode(claims, "claims")?})
}
