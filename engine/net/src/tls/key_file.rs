//! Certificates and private keys from the files that openssl writes: PEM, DER and PKCS #12.

use std::fmt;
use std::path::PathBuf;

use p12_keystore::Pkcs12Archive;
use p12_keystore::error::Error as Pkcs12Error;
use pkcs8::der::Decode;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::encrypted_key::{self, DecryptError};

const CERTIFICATE: &str = "CERTIFICATE";
const PRIVATE_KEY: &str = "PRIVATE KEY";
const ENCRYPTED_PRIVATE_KEY: &str = "ENCRYPTED PRIVATE KEY";

/// Where certificates or a key come from. It is shown by its path or its argument, since the text may be a private key.
#[derive(Clone, PartialEq, Eq)]
pub enum Pem {
    /// It may also be DER or PKCS #12.
    File(PathBuf),
    Text {
        key: &'static str,
        text: String,
    },
}

impl fmt::Debug for Pem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Text { key, .. } => write!(f, "`tls.{key}`"),
        }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Password(pub String);

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("`tls.password`")
    }
}

/// The parts of a file. Those of a binary file are given the labels that they would have in PEM.
pub(super) struct KeyFile<'a> {
    source: &'a Pem,
    password: Option<&'a Password>,
    sections: Vec<pem::Pem>,
}

impl<'a> KeyFile<'a> {
    pub fn read(source: &'a Pem, password: Option<&'a Password>) -> Result<Self, String> {
        let bytes = match source {
            Pem::File(path) => std::fs::read(path).map_err(|error| format!("cannot read {source:?}: {error}"))?,
            Pem::Text { text, .. } => text.clone().into(),
        };
        let mut file = Self { source, password, sections: Vec::new() };
        file.sections = if is_der(&bytes) {
            file.binary_sections(bytes)?
        } else {
            // The parser's own message may quote a line of the key.
            pem::parse_many(bytes).map_err(|_| format!("cannot read {source:?}: it is not valid PEM"))?
        };
        Ok(file)
    }

    /// At least one.
    pub fn certificates(&self) -> Result<Vec<CertificateDer<'static>>, String> {
        let sections = self.sections.iter().filter(|section| section.tag() == CERTIFICATE);
        let certificates: Vec<_> = sections.map(|section| section.contents().to_vec().into()).collect();
        if certificates.is_empty() {
            return Err(format!("there is no PEM certificate in {:?}", self.source));
        }
        Ok(certificates)
    }

    pub fn private_key(&self) -> Result<PrivateKeyDer<'static>, String> {
        let missing = || format!("no private key in {:?}", self.source);
        let section = self.sections.iter().find(|section| section.tag().ends_with(PRIVATE_KEY)).ok_or_else(missing)?;
        let decrypted = match section.headers().get("DEK-Info") {
            Some(cipher) => encrypted_key::decrypt_traditional(section.contents(), cipher, self.password_text()),
            None if section.tag() == ENCRYPTED_PRIVATE_KEY => {
                encrypted_key::decrypt_pkcs8(section.contents(), self.password_text())
            }
            None => return PrivateKeyDer::try_from(section.contents().to_vec()).map_err(|_| missing()),
        };
        decrypted.map_err(|error| self.explain(error))
    }

    fn binary_sections(&self, bytes: Vec<u8>) -> Result<Vec<pem::Pem>, String> {
        if x509_parser::parse_x509_certificate(&bytes).is_ok() {
            return Ok(vec![pem::Pem::new(CERTIFICATE, bytes)]);
        }
        if pkcs8::EncryptedPrivateKeyInfoRef::from_der(&bytes).is_ok() {
            return Ok(vec![pem::Pem::new(ENCRYPTED_PRIVATE_KEY, bytes)]);
        }
        let archive = match Pkcs12Archive::from_pkcs12(&bytes, self.password_text()) {
            Ok(archive) => archive,
            Err(Pkcs12Error::MacError(_)) => return Err(self.explain(DecryptError::WrongPassword)),
            Err(Pkcs12Error::DerError(_)) if PrivateKeyDer::try_from(&bytes[..]).is_ok() => {
                return Ok(vec![pem::Pem::new(PRIVATE_KEY, bytes)]);
            }
            Err(other) => return Err(format!("cannot read {:?} as PEM, DER or PKCS #12: {other}", self.source)),
        };
        let certificates = archive.certs.iter().map(|bag| pem::Pem::new(CERTIFICATE, bag.cert.as_der()));
        let keys = archive.keys.iter().map(|bag| pem::Pem::new(PRIVATE_KEY, bag.key.as_der()));
        Ok(certificates.chain(keys).collect())
    }

    /// A PKCS #12 file that was made without a password has the empty one.
    fn password_text(&self) -> &str {
        self.password.map_or("", |password| &password.0)
    }

    fn explain(&self, error: DecryptError) -> String {
        let source = self.source;
        match error {
            DecryptError::WrongPassword if self.password.is_none() => {
                format!("{source:?} is encrypted, and needs `tls.password`")
            }
            DecryptError::WrongPassword => format!("`tls.password` does not open {source:?}"),
            DecryptError::UnsupportedCipher => format!(
                "the key in {source:?} is encrypted in a way that jaunt cannot read; `openssl pkey -aes256` converts it"
            ),
        }
    }
}

/// Each of the binary formats is one ASN.1 sequence. Its tag is also the digit 0, with which a text may start.
fn is_der(bytes: &[u8]) -> bool {
    bytes.first() == Some(&0x30) && std::str::from_utf8(bytes).is_err()
}
