//! The certificate that a server presented.

use std::sync::Arc;

/// Its DER, which is parsed only when someone asks for the details.
#[derive(Clone)]
pub struct ServerCertificate(pub(crate) Arc<[u8]>);

pub struct CertificateDetails {
    /// A distinguished name, such as `O=Example, CN=example.com`.
    pub subject: String,
    pub issuer: String,
    /// In seconds since 1970.
    pub expires: i64,
}

impl ServerCertificate {
    /// Nothing for one that cannot be parsed, which only `insecure` lets through.
    pub fn details(&self) -> Option<CertificateDetails> {
        let (_, certificate) = x509_parser::parse_x509_certificate(&self.0).ok()?;
        Some(CertificateDetails {
            subject: certificate.subject().to_string(),
            issuer: certificate.issuer().to_string(),
            expires: certificate.validity().not_after.timestamp(),
        })
    }
}
