//! The cryptography behind TLS: AWS-LC's, with one more curve for the key exchange.

use std::sync::{Arc, LazyLock};

use aws_lc_rs::agreement::{self, ECDH_P521, EphemeralPrivateKey, PublicKey, UnparsedPublicKey};
use aws_lc_rs::rand::SystemRandom;
use rustls::crypto::{ActiveKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup, PeerMisbehaved};

pub(crate) static PROVIDER: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    let mut provider = rustls::crypto::aws_lc_rs::default_provider();
    provider.kx_groups.push(&P521);
    provider.into()
});

/// Every scenario shakes hands with its mocks afresh, so they get the cheapest key exchange.
pub(crate) static PROVIDER_FOR_MOCKS: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| {
    let mut provider = CryptoProvider::clone(&PROVIDER);
    provider.kx_groups.retain(|group| group.name() == NamedGroup::X25519);
    provider.into()
});

/// rustls verifies P-521 signatures but does not offer the curve for the key exchange. In TLS 1.2, a server uses a
/// P-521 certificate only with a client that does.
#[derive(Debug)]
struct P521;

struct P521Exchange {
    private_key: EphemeralPrivateKey,
    public_key: PublicKey,
}

impl SupportedKxGroup for P521 {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let private_key = EphemeralPrivateKey::generate(&ECDH_P521, &SystemRandom::new());
        let private_key = private_key.map_err(|_| Error::FailedToGetRandomBytes)?;
        let public_key = private_key.compute_public_key().map_err(|error| Error::General(error.to_string()))?;
        Ok(Box::new(P521Exchange { private_key, public_key }))
    }

    fn name(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}

impl ActiveKeyExchange for P521Exchange {
    fn complete(self: Box<Self>, peer_key: &[u8]) -> Result<SharedSecret, Error> {
        let peer_key = UnparsedPublicKey::new(&ECDH_P521, peer_key);
        let invalid = PeerMisbehaved::InvalidKeyShare.into();
        agreement::agree_ephemeral(self.private_key, peer_key, invalid, |secret| Ok(secret.into()))
    }

    fn pub_key(&self) -> &[u8] {
        self.public_key.as_ref()
    }

    fn group(&self) -> NamedGroup {
        NamedGroup::secp521r1
    }
}
