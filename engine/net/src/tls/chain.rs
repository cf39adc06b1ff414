//! Verifies the server certificates that plain openssl commands make, and that webpki refuses for their form alone.
//!
//! Dates, signatures, purposes and the host's name are checked as for any certificate. What this module cannot
//! evaluate, such as a name constraint, makes the certificate untrusted.

use std::net::IpAddr;
use std::time::Duration;

use rustls::client::verify_server_name;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use rustls::{CertificateError, Error};
use x509_parser::prelude::{ASN1Time, GeneralName, ParsedExtension, X509Certificate, X509Version};

use crate::crypto::PROVIDER;

/// webpki follows no more than this either.
const MOST_INTERMEDIATES: usize = 6;

/// Whether the certificate is of version 1, is marked as an authority, has its host only in the common name, or is
/// itself among the trusted ones.
pub(super) fn is_outside_web_pki(server: &CertificateDer, roots: &[CertificateDer]) -> bool {
    let has_refused_form = |parsed: X509Certificate| parsed.is_ca() || !has_alternative_names(&parsed);
    roots.contains(server) || parse(server).is_ok_and(has_refused_form)
}

pub(super) fn verify(
    server: &CertificateDer,
    intermediates: &[CertificateDer],
    roots: &[CertificateDer],
    name: &ServerName,
    now: UnixTime,
) -> Result<(), Error> {
    let parsed = parse(server)?;
    check_dates(&parsed, now)?;
    check_extensions(&parsed)?;
    if !roots.contains(server) {
        check_path_to_root(parsed.clone(), intermediates, roots, now)?;
    }
    if has_alternative_names(&parsed) {
        return verify_server_name(&server.try_into()?, name);
    }
    Ok(check_common_name(&parsed, name)?)
}

pub(super) fn public_key(certificate: &CertificateDer) -> Result<SubjectPublicKeyInfoDer<'static>, CertificateError> {
    // This is the one parser of webpki's that takes every version. Nothing is trusted by it here.
    let parsed = webpki::anchor_from_trusted_cert(certificate).map_err(|_| CertificateError::BadEncoding)?;
    Ok(webpki::spki_for_anchor(&parsed))
}

/// Checks that the key of `signer` made the signature, by one of the algorithms.
pub(super) fn verify_signature(
    signer: &CertificateDer,
    algorithms: &[&dyn SignatureVerificationAlgorithm],
    message: &[u8],
    signature: &[u8],
) -> Result<(), CertificateError> {
    let key = public_key(signer)?;
    let key = webpki::RawPublicKeyEntity::try_from(&key).map_err(|_| CertificateError::BadEncoding)?;
    let is_valid = algorithms.iter().any(|algorithm| key.verify_signature(*algorithm, message, signature).is_ok());
    if is_valid { Ok(()) } else { Err(CertificateError::BadSignature) }
}

fn parse<'a>(certificate: &'a CertificateDer) -> Result<X509Certificate<'a>, CertificateError> {
    match x509_parser::parse_x509_certificate(certificate) {
        Ok(([], parsed)) => Ok(parsed),
        _ => Err(CertificateError::BadEncoding),
    }
}

fn check_path_to_root<'a>(
    mut certificate: X509Certificate<'a>,
    intermediates: &'a [CertificateDer],
    roots: &'a [CertificateDer],
    now: UnixTime,
) -> Result<(), CertificateError> {
    for depth in 0..=MOST_INTERMEDIATES {
        let Err(refusal) = find_issuer(&certificate, roots, depth, now) else { return Ok(()) };
        certificate = match find_issuer(&certificate, intermediates, depth, now) {
            // A version 1 certificate cannot say that it is an authority, so only a root may be one.
            Ok(issuer) if issuer.is_ca() && issuer != certificate => issuer,
            Ok(_) | Err(CertificateError::UnknownIssuer) => return Err(refusal),
            Err(other) => return Err(other),
        };
    }
    Err(CertificateError::UnknownIssuer)
}

/// The candidate that signed `certificate` and was entitled to. `depth` is how many intermediates lie below it.
fn find_issuer<'a>(
    certificate: &X509Certificate,
    candidates: &'a [CertificateDer],
    depth: usize,
    now: UnixTime,
) -> Result<X509Certificate<'a>, CertificateError> {
    let algorithms = PROVIDER.signature_verification_algorithms.all;
    let signed = certificate.tbs_certificate.as_ref();
    let mut refusal = CertificateError::UnknownIssuer;
    for candidate in candidates {
        let Ok(issuer) = parse(candidate) else { continue };
        if issuer.subject().as_raw() != certificate.issuer().as_raw() || !may_issue(&issuer, depth) {
            continue;
        }
        let verdict = verify_signature(candidate, algorithms, signed, &certificate.signature_value.data)
            .and_then(|()| check_dates(&issuer, now))
            .and_then(|()| check_extensions(&issuer));
        match verdict {
            Ok(()) => return Ok(issuer),
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

fn may_issue(issuer: &X509Certificate, depth: usize) -> bool {
    let (Ok(constraints), Ok(usage)) = (issuer.basic_constraints(), issuer.key_usage()) else { return false };
    let Some(constraints) = constraints else { return issuer.version() == X509Version::V1 };
    let allows_depth = constraints.value.path_len_constraint.is_none_or(|most| depth <= most as usize);
    let allows_signing = usage.is_none_or(|usage| usage.value.key_cert_sign());
    constraints.value.ca && allows_depth && allows_signing
}

fn check_dates(certificate: &X509Certificate, time: UnixTime) -> Result<(), CertificateError> {
    let unix_time = |time: ASN1Time| {
        let seconds = u64::try_from(time.timestamp()).unwrap_or_default();
        UnixTime::since_unix_epoch(Duration::from_secs(seconds))
    };
    let not_before = unix_time(certificate.validity().not_before);
    let not_after = unix_time(certificate.validity().not_after);
    if time < not_before {
        return Err(CertificateError::NotValidYetContext { time, not_before });
    }
    if time > not_after {
        return Err(CertificateError::ExpiredContext { time, not_after });
    }
    Ok(())
}

fn check_extensions(certificate: &X509Certificate) -> Result<(), CertificateError> {
    for extension in certificate.extensions() {
        match extension.parsed_extension() {
            ParsedExtension::ExtendedKeyUsage(usage) if !usage.server_auth => {
                return Err(CertificateError::InvalidPurpose);
            }
            ParsedExtension::ExtendedKeyUsage(_)
            | ParsedExtension::BasicConstraints(_)
            | ParsedExtension::KeyUsage(_)
            | ParsedExtension::SubjectAlternativeName(_) => {}
            ParsedExtension::ParseError { .. } => return Err(CertificateError::BadEncoding),
            ParsedExtension::NameConstraints(_) => return Err(CertificateError::UnhandledCriticalExtension),
            _ if extension.critical => return Err(CertificateError::UnhandledCriticalExtension),
            _ => {}
        }
    }
    Ok(())
}

/// When a certificate lists hosts, its common name does not count. Nor does it when the list cannot be read.
fn has_alternative_names(certificate: &X509Certificate) -> bool {
    let is_host = |name: &GeneralName| {
        matches!(name, GeneralName::DNSName(_) | GeneralName::IPAddress(_) | GeneralName::Invalid(..))
    };
    match certificate.subject_alternative_name() {
        Ok(names) => names.is_some_and(|names| names.value.general_names.iter().any(is_host)),
        Err(_) => true,
    }
}

fn check_common_name(certificate: &X509Certificate, expected: &ServerName) -> Result<(), CertificateError> {
    // The last one is the most specific.
    let common_name = certificate.subject().iter_common_name().last().and_then(|name| name.as_str().ok());
    let is_match = common_name.is_some_and(|common_name| match expected {
        ServerName::DnsName(host) => matches_host(common_name, host.as_ref()),
        ServerName::IpAddress(address) => common_name.parse() == Ok(IpAddr::from(*address)),
        _ => false,
    });
    if is_match {
        return Ok(());
    }
    let presented = common_name.into_iter().map(str::to_owned).collect();
    Err(CertificateError::NotValidForNameContext { expected: expected.to_owned(), presented })
}

/// A wildcard stands for exactly one label, and needs at least two after it.
fn matches_host(pattern: &str, host: &str) -> bool {
    let host = host.trim_end_matches('.');
    match pattern.strip_prefix("*.").filter(|domain| domain.contains('.')) {
        Some(domain) => host.split_once('.').is_some_and(|(_, rest)| rest.eq_ignore_ascii_case(domain)),
        None => pattern.eq_ignore_ascii_case(host),
    }
}

#[cfg(test)]
mod tests {
    use super::matches_host;

    #[test]
    fn a_wildcard_stands_for_one_label_of_a_domain() {
        assert!(matches_host("*.example.com", "Shop.Example.com."));
        assert!(!matches_host("*.example.com", "example.com"));
        assert!(!matches_host("*.example.com", "a.shop.example.com"));
        assert!(!matches_host("*.com", "example.com"));
        assert!(!matches_host("*", "localhost"));
    }
}
