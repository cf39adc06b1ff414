//! HTTP Digest, as in RFC 7616 and the two RFCs before it.

use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, StatusCode};
use http_auth::{ChallengeParser, ChallengeRef};
use md5::Md5;
use percent_encoding::{AsciiSet, percent_decode_str, percent_encode};
use sha2::{Sha256, Sha512, Sha512_256};
use url::Position;

use super::body_hash::{Hasher, body_hash};
use crate::request::Request;
use crate::result::Answer;
use crate::signer::Digest;

/// The parser takes only ASCII, but a realm may hold any bytes and must be hashed as it came. So a header is
/// percent-encoded for the parser, and each value is decoded again.
const HIDDEN_FROM_PARSER: &AsciiSet = &AsciiSet::EMPTY.add(b'%');

/// Each nonce is used for one request.
const NONCE_COUNT: &[u8] = b"00000001";

/// The weakest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Algorithm {
    Md5,
    Sha256,
    Sha512_256,
    /// No RFC has it, but servers offer it.
    Sha512,
}

/// What the response covers, besides the method and the URL.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Protection {
    /// The server names no `qop`, as in RFC 2069.
    Legacy,
    /// `auth`.
    ClientNonce,
    /// `auth-int`.
    ClientNonceAndBody,
}

pub struct Challenge {
    /// The earlier response was right, but its nonce was too old.
    pub is_stale: bool,
    realm: Vec<u8>,
    nonce: Vec<u8>,
    opaque: Option<Vec<u8>>,
    /// As the server spelt it, if it named one.
    algorithm_name: Option<String>,
    algorithm: Algorithm,
    is_session: bool,
    protection: Protection,
    hashes_user: bool,
}

pub struct Proof {
    pub header: HeaderValue,
    /// The part of the header that proves the password.
    pub response: String,
}

/// The strongest Digest challenge of a 401. It is an error if there are some, and none can be answered.
pub fn challenge(answer: &Answer) -> Result<Option<Challenge>, String> {
    if answer.status != StatusCode::UNAUTHORIZED {
        return Ok(None);
    }
    let mut usable = Vec::new();
    let mut problem = None;
    for header in answer.payload.headers.get_all(WWW_AUTHENTICATE) {
        let header = percent_encode(header.as_bytes(), HIDDEN_FROM_PARSER).to_string();
        for parsed in ChallengeParser::new(&header) {
            match parsed {
                Ok(parsed) if parsed.scheme.eq_ignore_ascii_case("digest") => match Challenge::read(&parsed) {
                    Ok(challenge) => usable.push(challenge),
                    Err(why) => problem = Some(why),
                },
                Err(_) if header.to_ascii_lowercase().contains("digest ") => {
                    problem = Some(format!("is malformed: {header}"));
                }
                _ => {}
            }
        }
    }
    match (usable.into_iter().rev().max_by_key(|challenge| challenge.algorithm), problem) {
        (None, Some(why)) => Err(format!("the server's challenge {why}")),
        (strongest, _) => Ok(strongest),
    }
}

impl Challenge {
    fn read(parsed: &ChallengeRef) -> Result<Self, String> {
        let bytes = |wanted: &str| -> Option<Vec<u8>> {
            let (_, value) = parsed.params.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?;
            Some(percent_decode_str(&value.to_unescaped()).collect())
        };
        let text = |name| bytes(name).map(|value| String::from_utf8_lossy(&value).into_owned());
        let is_true = |name| text(name).is_some_and(|value| value.eq_ignore_ascii_case("true"));
        let algorithm_name = text("algorithm");
        let upper_case = algorithm_name.as_deref().unwrap_or("MD5").to_ascii_uppercase();
        let without_session = upper_case.strip_suffix("-SESS");
        let algorithm = match without_session.unwrap_or(&upper_case) {
            "MD5" => Algorithm::Md5,
            "SHA-256" => Algorithm::Sha256,
            "SHA-512-256" => Algorithm::Sha512_256,
            "SHA-512" => Algorithm::Sha512,
            other => {
                return Err(format!("wants the algorithm {other}; jaunt has MD5, SHA-256, SHA-512-256 and SHA-512"));
            }
        };
        let offers = |list: &str, wanted| list.split(',').any(|offer| offer.trim().eq_ignore_ascii_case(wanted));
        let protection = match text("qop").filter(|list| !list.is_empty()) {
            None => Protection::Legacy,
            Some(list) if offers(&list, "auth") => Protection::ClientNonce,
            Some(list) if offers(&list, "auth-int") => Protection::ClientNonceAndBody,
            Some(list) => return Err(format!("wants the qop `{list}`; jaunt has auth and auth-int")),
        };
        Ok(Self {
            is_stale: is_true("stale"),
            realm: bytes("realm").unwrap_or_default(),
            nonce: bytes("nonce").ok_or("has no nonce")?,
            opaque: bytes("opaque"),
            is_session: without_session.is_some(),
            hashes_user: is_true("userhash"),
            algorithm_name,
            algorithm,
            protection,
        })
    }

    pub async fn answer(&self, request: &Request, account: &Digest, client_nonce: &str) -> Result<Proof, String> {
        let client_nonce = client_nonce.as_bytes();
        let user = account.user.as_bytes();
        let password = account.password.as_deref().unwrap_or_default().as_bytes();
        let method = request.method.as_str().as_bytes();
        let target = request.url[Position::BeforePath..Position::AfterQuery].as_bytes();
        let mut account_hash = self.hash(&[user, &self.realm, password]);
        if self.is_session {
            account_hash = self.hash(&[&account_hash, &self.nonce, client_nonce]);
        }
        let request_hash = if self.protection == Protection::ClientNonceAndBody {
            let body = body_hash(request.body.as_ref(), self.algorithm.hasher()).await?;
            self.hash(&[method, target, body.as_bytes()])
        } else {
            self.hash(&[method, target])
        };
        let response = match self.protection.qop() {
            Some(qop) => self.hash(&[&account_hash, &self.nonce, NONCE_COUNT, client_nonce, qop, &request_hash]),
            None => self.hash(&[&account_hash, &self.nonce, &request_hash]),
        };

        let shown_user = if self.hashes_user { self.hash(&[user, &self.realm]) } else { user.to_vec() };
        let mut fields = vec![
            quoted("username", &shown_user),
            quoted("realm", &self.realm),
            quoted("nonce", &self.nonce),
            quoted("uri", target),
            quoted("response", &response),
        ];
        fields.extend(self.algorithm_name.as_ref().map(|name| bare("algorithm", name.as_bytes())));
        fields.extend(self.opaque.as_ref().map(|opaque| quoted("opaque", opaque)));
        if let Some(qop) = self.protection.qop() {
            fields.extend([bare("qop", qop), bare("nc", NONCE_COUNT)]);
        }
        if self.is_session || self.protection != Protection::Legacy {
            fields.push(quoted("cnonce", client_nonce));
        }
        if self.hashes_user {
            fields.push(bare("userhash", b"true"));
        }
        let header = HeaderValue::from_bytes(&[b"Digest ", &fields.join(&b", "[..])[..]].concat());
        Ok(Proof {
            header: header.map_err(|_| "`user` holds a line break or a control character")?,
            response: String::from_utf8_lossy(&response).into_owned(),
        })
    }

    /// Of the parts with colons between them, in hexadecimal.
    fn hash(&self, parts: &[&[u8]]) -> Vec<u8> {
        let mut hasher = self.algorithm.hasher();
        hasher.update(&parts.join(&b':'));
        hex::encode(hasher.finalize()).into_bytes()
    }
}

impl Algorithm {
    fn hasher(self) -> Hasher {
        match self {
            Self::Md5 => Box::<Md5>::default(),
            Self::Sha256 => Box::<Sha256>::default(),
            Self::Sha512_256 => Box::<Sha512_256>::default(),
            Self::Sha512 => Box::<Sha512>::default(),
        }
    }
}

impl Protection {
    fn qop(self) -> Option<&'static [u8]> {
        match self {
            Self::Legacy => None,
            Self::ClientNonce => Some(b"auth"),
            Self::ClientNonceAndBody => Some(b"auth-int"),
        }
    }
}

fn bare(name: &str, value: &[u8]) -> Vec<u8> {
    [name.as_bytes(), b"=", value].concat()
}

fn quoted(name: &str, value: &[u8]) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in value {
        if matches!(byte, b'"' | b'\\') {
            text.push(b'\\');
        }
        text.push(byte);
    }
    text.push(b'"');
    bare(name, &text)
}
