//! Says what a failed handshake means, since rustls gives most causes by their bare names.

const OLD_VERSION: &str = "the server wants a version before TLS 1.2, which jaunt refuses on purpose";
const OLD_CIPHERS: &str = "the server may want a client certificate (`tls.cert`), or have only what jaunt refuses on \
    purpose: versions before TLS 1.2, ciphers other than ECDHE with AES-GCM or ChaCha20, and keys other than RSA, \
    P-256, P-384, P-521 and Ed25519";
const WEAK_SIGNATURE: &str = "it is not signed by the trusted authority of that name, or it relies on SHA-1, MD5 or \
    an RSA key under 2048 bits, which jaunt refuses on purpose";

/// By a part of the error's text, which is all that is left of it once it has passed through HTTP/2.
const ADVICE: [(&str, &str); 13] = [
    ("UnknownIssuer", "no trusted authority signed it, and `tls.ca` names a private one"),
    ("CertificateRequired", "the server wants a client certificate, which `tls.cert` gives"),
    ("UnknownCA", "the server does not trust the authority of the client certificate"),
    ("NoApplicationProtocol", "the server does not offer this HTTP version"),
    ("alert: ProtocolVersion", OLD_VERSION),
    ("ServerDoesNotSupportTls12Or13", OLD_VERSION),
    ("alert: HandshakeFailure", OLD_CIPHERS),
    ("alert: InsufficientSecurity", OLD_CIPHERS),
    ("SelectedUnofferedCipherSuite", OLD_CIPHERS),
    ("tls handshake eof", OLD_CIPHERS),
    ("certificate: BadSignature", WEAK_SIGNATURE),
    ("certificate: UnsupportedSignatureAlgorithm", WEAK_SIGNATURE),
    ("UnhandledCriticalExtension", "under name constraints, a certificate needs a subjectAltName and CA:FALSE"),
];

pub(crate) fn with_advice(cause: String) -> String {
    let Some((name, advice)) = ADVICE.iter().find(|(name, _)| cause.contains(name)) else { return cause };
    // What follows the name is a list of algorithms as bytes, which helps nobody.
    let start = cause.split(name).next().unwrap_or_default();
    format!("{start}{name}; {advice}")
}
