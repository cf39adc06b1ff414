//! A value that a filter makes from a secret is a secret too, where the redactor could not recognise it by itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jaunt_redact::Secrets;

use crate::{Result, Value};

/// A larger input is a document that happens to hold a secret, and its digest or encoding is not a credential.
const LONGEST_INPUT: usize = 4 << 10;

/// For a filter whose whole output depends on its whole input, such as `sha256`.
pub fn learn_from_encoding(filter: &str, input: &Value, output: &Value, secrets: &Secrets) {
    let is_encoding = match filter {
        "md5" | "sha1" | "sha256" | "sha512" | "hmac" => true,
        "hex" | "from_hex" | "base64" | "from_base64" | "urldecode" => true,
        "string" => matches!(input, Value::Bytes(_)),
        _ => false,
    };
    if is_encoding {
        learn_from(input, output, secrets);
    }
}

/// Makes `output` a secret if `source`, which all of it depends on, holds one.
pub fn learn_from(source: &Value, output: &Value, secrets: &Secrets) {
    let Ok(bytes) = source.bytes() else { return };
    if bytes.len() > LONGEST_INPUT {
        return;
    }
    let mut held = secrets.held_in(&bytes);
    // Bytes are shown in base64, so that is the form in which a binary secret is known.
    if matches!(source, Value::Bytes(_)) {
        held.extend(secrets.held_in(STANDARD.encode(&bytes).as_bytes()));
    }
    let Some((_, secret)) = held.first() else { return };
    let shown = match output {
        Value::Text(text) => text.to_string(),
        Value::Bytes(bytes) => STANDARD.encode(&**bytes),
        _ => return,
    };
    if secrets.held_in(shown.as_bytes()).is_empty() {
        secrets.derive(secret, &shown);
    }
}

/// For an operation that changes each part of a text by itself, such as `reverse`. `apply` performs it, and is given
/// each secret of the input alone, so that the text around the secret stays readable.
pub fn learn_from_edit(input: &Value, output: &Value, secrets: &Secrets, apply: impl Fn(&Value) -> Result<Value>) {
    let (Value::Text(input), Value::Text(output)) = (input, output) else { return };
    if input.len() > LONGEST_INPUT {
        return;
    }
    for (_, secret) in secrets.held_in(input.as_bytes()) {
        if let Ok(Value::Text(edited)) = apply(&Value::from(&*secret))
            && output.contains(edited.as_str())
            && is_made_of(&edited, &secret)
        {
            secrets.derive(&secret, &edited);
        }
    }
}

/// Whether the edit has kept most of the secret's characters, and not put a placeholder in its stead.
fn is_made_of(edited: &str, secret: &str) -> bool {
    let mut counts = [0usize; 256];
    edited.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let kept = secret.bytes().filter(|byte| {
        let count = &mut counts[usize::from(*byte)];
        let is_kept = *count > 0;
        *count -= usize::from(is_kept);
        is_kept
    });
    2 * kept.count() > secret.len()
}
