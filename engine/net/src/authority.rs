//! A throw-away certificate authority, so that stand-ins can answer `https` URLs. Its keys live only in
//! memory, and only what jaunt itself starts is told to trust it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose, PublicKeyData,
};
use rustls::ServerConfig;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use sha2::{Digest, Sha256};

use crate::crypto::PROVIDER;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// One key for every host: making a key costs more than signing.
    host_key: KeyPair,
    hosts: Mutex<HashMap<String, Arc<ServerConfig>>>,
}

impl Authority {
    pub fn get() -> &'static Self {
        static AUTHORITY: LazyLock<Authority> =
            LazyLock::new(|| Authority::new().expect("fixed parameters make a valid authority"));
        &AUTHORITY
    }

    fn new() -> Result<Self, rcgen::Error> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "jaunt stand-ins");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        // Each scenario shakes hands afresh, which takes milliseconds on the default curve, P-384.
        let key = || KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256);
        let issuer = CertifiedIssuer::self_signed(params, key()?)?;
        Ok(Self { issuer, host_key: key()?, hosts: Mutex::default() })
    }

    pub fn certificate(&self) -> CertificateDer<'static> {
        self.issuer.der().clone()
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    /// How Chromium is told which key to trust: the base64 of the SHA-256 of the hosts' public key.
    pub fn host_key_digest(&self) -> String {
        BASE64_STANDARD.encode(Sha256::digest(self.host_key.subject_public_key_info()))
    }

    pub(crate) fn server_for(&self, host: &str) -> Option<Arc<ServerConfig>> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(config) = hosts.get(host) {
            return Some(config.clone());
        }
        let mut params =
            CertificateParams::new([host.trim_matches(['[', ']']).trim_end_matches('.').to_owned()]).ok()?;
        params.distinguished_name.push(DnType::CommonName, "a jaunt stand-in");
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        params.use_authority_key_identifier_extension = true;
        // The default serial comes from the key, which all hosts share.
        params.serial_number = Some((hosts.len() as u64 + 1).into());
        let certificate = params.signed_by(&self.host_key, &self.issuer).ok()?;
        let key = PrivateKeyDer::Pkcs8(self.host_key.serialize_der().into());
        let builder =
            ServerConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions().ok()?;
        let mut config = builder.with_no_client_auth().with_single_cert(vec![certificate.der().clone()], key).ok()?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Some(hosts.entry(host.to_owned()).or_insert(Arc::new(config)).clone())
    }
}
