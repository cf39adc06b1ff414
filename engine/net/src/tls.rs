//! TLS settings for outgoing connections.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use crate::Authority;

#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in seconds where aws-lc takes a minute"
)]
pub(crate) static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| rustls::crypto::ring::default_provider().into());

/// For reaching a stand-in, with the cheapest key exchange.
static QUICK_PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    let mut provider = CryptoProvider::clone(&PROVIDER);
    provider.kx_groups.retain(|group| group.name() == rustls::NamedGroup::X25519);
    provider.into()
});

/// Where PEM comes from. It is shown by its path or its key, since the text may be a private key.
#[derive(Clone, PartialEq, Eq)]
pub enum Pem {
    File(PathBuf),
    Text { key: &'static str, text: String },
}

impl Pem {
    fn bytes(&self) -> Result<Vec<u8>, String> {
        match self {
            Self::File(path) => std::fs::read(path).map_err(|error| format!("cannot read {self:?}: {error}")),
            Self::Text { text, .. } => Ok(text.clone().into()),
        }
    }
}

impl std::fmt::Debug for Pem {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::File(path) => write!(f, "{}", path.display()),
            Self::Text { key, .. } => write!(f, "`tls.{key}`"),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TlsOptions {
    /// Trusted instead of the system's roots.
    pub ca: Option<Pem>,
    pub certificate: Option<Pem>,
    /// By default it is looked for beside the certificate.
    pub key: Option<Pem>,
    pub insecure: bool,
}

/// A stand-in presents the run's own certificate, whatever production would.
pub(crate) fn config(options: &TlsOptions, mocked: bool, alpn: &[&str]) -> Result<ClientConfig, String> {
    if options.key.is_some() && options.certificate.is_none() {
        return Err("`tls.key` needs `tls.cert`".into());
    }
    let provider = if mocked { QUICK_PROVIDER.clone() } else { PROVIDER.clone() };
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.map_err(|error| error.to_string())?;
    let trust = match &options.ca {
        _ if mocked => Trust::only(vec![Authority::get().certificate()])?,
        _ if options.insecure => Trust::Anyone,
        Some(pem) => Trust::only(certificates(pem)?).map_err(|why| format!("{pem:?}: {why}"))?,
        None => Trust::System,
    };
    let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(trust));
    let mut config = match options.certificate.as_ref().filter(|_| !mocked) {
        Some(pem) => {
            let key_pem = options.key.as_ref().unwrap_or(pem);
            // The parser's own message may quote a line of the key.
            let key = PrivateKeyDer::from_pem_slice(&key_pem.bytes()?)
                .map_err(|_| format!("no private key in {key_pem:?}"))?;
            builder.with_client_auth_cert(certificates(pem)?, key).map_err(|error| format!("{pem:?}: {error}"))?
        }
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = alpn.iter().map(|protocol| protocol.as_bytes().to_vec()).collect();
    Ok(config)
}

fn certificates(pem: &Pem) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_slice_iter(&pem.bytes()?).collect::<Result<Vec<_>, _>>() {
        Ok(all) if all.is_empty() => Err(format!("there is no PEM certificate in {pem:?}")),
        other => other.map_err(|_| format!("cannot read {pem:?}: it is not valid PEM")),
    }
}

#[derive(Debug)]
enum Trust {
    /// The system's roots, loaded at the first handshake: reading them takes longer than a short run.
    System,
    Only(Vec<CertificateDer<'static>>, Arc<WebPkiServerVerifier>),
    Anyone,
}

impl Trust {
    fn only(roots: Vec<CertificateDer<'static>>) -> Result<Self, String> {
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(roots.iter().cloned());
        let verifier = WebPkiServerVerifier::builder_with_provider(store.into(), PROVIDER.clone()).build();
        Ok(Self::Only(roots, verifier.map_err(|_| "it holds no certificate that can be an authority")?))
    }
}

static SYSTEM: LazyLock<Result<rustls_platform_verifier::Verifier, rustls::Error>> =
    LazyLock::new(|| rustls_platform_verifier::Verifier::new(PROVIDER.clone()));

impl ServerCertVerifier for Trust {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        server_name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let ask = |verifier: &dyn ServerCertVerifier| {
            verifier.verify_server_cert(end_entity, intermediates, server_name, ocsp_response, now)
        };
        match self {
            Self::System => ask(SYSTEM.as_ref().map_err(Clone::clone)?),
            Self::Anyone => Ok(ServerCertVerified::assertion()),
            Self::Only(roots, verifier) => match ask(&**verifier) {
                // `openssl req -x509` marks a self-signed certificate as an authority, which webpki refuses from a
                // server. It has checked the dates by then, but not the name.
                Err(rustls::Error::InvalidCertificate(CertificateError::Other(why)))
                    if why.to_string() == "CaUsedAsEndEntity" && roots.contains(end_entity) =>
                {
                    verify_server_name(&end_entity.try_into()?, server_name).map(|()| ServerCertVerified::assertion())
                }
                verdict => verdict,
            },
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(
            message,
            certificate,
            signature,
            &PROVIDER.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(
            message,
            certificate,
            signature,
            &PROVIDER.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
