//! A JWT's key, from the forms that people have it in. No error shows any part of one.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use jaunt_eval::{Error, Result, Value};
use x509_parser::prelude::{FromDer, SubjectPublicKeyInfo, X509Certificate};

const PEM_START: &str = "-----BEGIN";

pub enum Key {
    Shared(Vec<u8>),
    /// PKCS #8, PKCS #1 or SEC 1, in DER.
    Private(Vec<u8>),
    /// A SubjectPublicKeyInfo or PKCS #1 in DER, or a point of a curve.
    Public(Vec<u8>),
    RsaPublic {
        modulus: Vec<u8>,
        exponent: Vec<u8>,
    },
}

impl Key {
    /// The keys that may have signed a token with this `kid` and algorithm. A set may hold keys that cannot be read.
    pub fn candidates(given: &Value, id: Option<&Value>, algorithm: &str) -> Result<Vec<Result<Self>>> {
        let Some(json) = as_json(given) else { return Ok(vec![Ok(Self::read(given)?)]) };
        let read = |jwk: &Value| match (text_of(jwk, "alg"), text_of(jwk, "use")) {
            (Some(own), _) if own != algorithm => Err(Error::wrong(format!("it is for {own}, not {algorithm}"))),
            (_, Some("enc")) => Err(Error::wrong("it is for encryption")),
            _ => Self::from_jwk(jwk),
        };
        let Some(set) = json.get("keys").unwrap_or(&json).as_list() else { return Ok(vec![read(&json)]) };
        let has_id = |jwk: &&Value| id.zip(jwk.get("kid")).is_none_or(|(wanted, own)| wanted == own);
        let keys: Vec<_> = set.iter().filter(has_id).map(read).collect();
        match id {
            _ if !keys.is_empty() => Ok(keys),
            Some(id) => Err(Error::wrong(format!("the JWKS has no key with the signature's `kid`, {}", id.to_json()))),
            None => Err(Error::wrong("the JWKS has no keys")),
        }
    }

    /// Only what is no other kind of key is a shared secret.
    pub fn read(given: &Value) -> Result<Self> {
        if let Some(jwk) = as_json(given) {
            return Self::from_jwk(&jwk);
        }
        let bytes = given.bytes()?;
        let text = String::from_utf8_lossy(&bytes);
        if text.trim().is_empty() {
            return Err(Error::wrong("it is empty"));
        }
        if text.starts_with("ssh-") || text.starts_with("ecdsa-sha2-") {
            return Err(Error::wrong("it is an SSH public key; `ssh-keygen -e -m PKCS8` converts it"));
        }
        // CI systems often hold a key's file in base64, and Keycloak publishes its key as PEM's bare middle.
        let decoded = STANDARD_PAD_INDIFFERENT.decode(text.replace(char::is_whitespace, "")).unwrap_or_default();
        let key = Self::from_file(&bytes).or_else(|| Self::from_file(&decoded));
        key.unwrap_or_else(|| Ok(Self::Shared(bytes.to_vec())))
    }

    /// Nothing if it is neither PEM nor a public key in DER.
    fn from_file(bytes: &[u8]) -> Option<Result<Self>> {
        let text = String::from_utf8_lossy(bytes);
        if text.contains(PEM_START) {
            return Some(Self::from_pem(&text));
        }
        let is_public_key = SubjectPublicKeyInfo::from_der(bytes).is_ok();
        is_public_key.then(|| Self::Public(bytes.to_vec())).or_else(|| Self::from_certificate(bytes)).map(Ok)
    }

    fn from_pem(text: &str) -> Result<Self> {
        let damaged = || Error::wrong("it is not valid PEM; a line may be missing or cut short");
        // An environment variable often has `\n` written out.
        let sections = pem::parse_many(text.replace("\\r", "").replace("\\n", "\n")).map_err(|_| damaged())?;
        if let Some(section) = sections.iter().find(|section| section.tag().ends_with("PRIVATE KEY")) {
            if section.tag().starts_with("ENCRYPTED") || section.headers().get("DEK-Info").is_some() {
                return Err(Error::wrong("it is encrypted; `openssl pkey -in FILE` prints it without its password"));
            }
            if section.tag().starts_with("OPENSSH") {
                return Err(Error::wrong("it is in OpenSSH's format; `ssh-keygen -p -m PKCS8` converts it"));
            }
            return Ok(Self::Private(section.contents().to_vec()));
        }
        let public_key = |section: &pem::Pem| match section.tag() {
            "PUBLIC KEY" | "RSA PUBLIC KEY" => Some(Ok(Self::Public(section.contents().to_vec()))),
            "CERTIFICATE" => Some(Self::from_certificate(section.contents()).ok_or_else(damaged)),
            _ => None,
        };
        let missing =
            || if sections.is_empty() { damaged() } else { Error::wrong("its PEM holds no key or certificate") };
        sections.iter().find_map(public_key).ok_or_else(missing)?
    }

    fn from_certificate(der: &[u8]) -> Option<Self> {
        let (_, certificate) = X509Certificate::from_der(der).ok()?;
        Some(Self::Public(certificate.public_key().raw.to_vec()))
    }

    fn from_jwk(jwk: &Value) -> Result<Self> {
        let part = |name: &str| {
            let bytes = text_of(jwk, name).and_then(|text| URL_SAFE_PAD_INDIFFERENT.decode(text).ok());
            let missing = || Error::wrong(format!("the JWK has no `{name}` in base64url"));
            bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(missing)
        };
        // Java writes a zero before a number whose first bit is set.
        let number = |name: &str| part(name).map(|bytes| bytes.into_iter().skip_while(|byte| *byte == 0).collect());
        match text_of(jwk, "kty") {
            Some("oct") => Ok(Self::Shared(part("k")?)),
            Some("RSA") => Ok(Self::RsaPublic { modulus: number("n")?, exponent: number("e")? }),
            // SEC 1 starts an uncompressed point with a 4.
            Some("EC") => Ok(Self::Public([vec![4], part("x")?, part("y")?].concat())),
            Some("OKP") => Ok(Self::Public(part("x")?)),
            _ => Err(Error::wrong("it is not a JWK: its `kty` is not `RSA`, `EC`, `OKP` or `oct`")),
        }
    }
}

/// A JWK or a set of them, as data or as the text of its JSON.
fn as_json(given: &Value) -> Option<Value> {
    let parsed = || Value::from_json(String::from_utf8_lossy(&given.bytes().ok()?).trim_start_matches('\u{feff}')).ok();
    let is_data = |value: &Value| matches!(value, Value::Map(_) | Value::List(_));
    Some(given.clone()).filter(is_data).or_else(|| parsed().filter(is_data))
}

fn text_of<'v>(jwk: &'v Value, name: &str) -> Option<&'v str> {
    jwk.get(name)?.as_str()
}
