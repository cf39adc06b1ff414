//! The signature algorithms of RFC 7518 and RFC 8037, on AWS-LC. The jsonwebtoken crate lacks ES512, and the
//! `EC PRIVATE KEY` files that openssl writes.

use aws_lc_rs::hmac;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{
    self as aws, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair, ParsedPublicKey, RsaKeyPair,
    RsaParameters, RsaPublicKeyComponents, RsaSignatureEncoding, VerificationAlgorithm,
};
use jaunt_eval::{Error, Result};

use super::key::Key;

pub struct Algorithm {
    pub name: &'static str,
    scheme: Scheme,
}

enum Scheme {
    Hmac(&'static hmac::Algorithm),
    Rsa(&'static RsaSignatureEncoding, &'static RsaParameters),
    Ecdsa(&'static EcdsaSigningAlgorithm, &'static str),
    Ed25519,
}

static ALGORITHMS: [Algorithm; 14] = [
    Algorithm::new("HS256", Scheme::Hmac(&hmac::HMAC_SHA256)),
    Algorithm::new("HS384", Scheme::Hmac(&hmac::HMAC_SHA384)),
    Algorithm::new("HS512", Scheme::Hmac(&hmac::HMAC_SHA512)),
    Algorithm::new("RS256", Scheme::Rsa(&aws::RSA_PKCS1_SHA256, &aws::RSA_PKCS1_2048_8192_SHA256)),
    Algorithm::new("RS384", Scheme::Rsa(&aws::RSA_PKCS1_SHA384, &aws::RSA_PKCS1_2048_8192_SHA384)),
    Algorithm::new("RS512", Scheme::Rsa(&aws::RSA_PKCS1_SHA512, &aws::RSA_PKCS1_2048_8192_SHA512)),
    Algorithm::new("PS256", Scheme::Rsa(&aws::RSA_PSS_SHA256, &aws::RSA_PSS_2048_8192_SHA256)),
    Algorithm::new("PS384", Scheme::Rsa(&aws::RSA_PSS_SHA384, &aws::RSA_PSS_2048_8192_SHA384)),
    Algorithm::new("PS512", Scheme::Rsa(&aws::RSA_PSS_SHA512, &aws::RSA_PSS_2048_8192_SHA512)),
    Algorithm::new("ES256", Scheme::Ecdsa(&aws::ECDSA_P256_SHA256_FIXED_SIGNING, "P-256")),
    Algorithm::new("ES384", Scheme::Ecdsa(&aws::ECDSA_P384_SHA384_FIXED_SIGNING, "P-384")),
    Algorithm::new("ES512", Scheme::Ecdsa(&aws::ECDSA_P521_SHA512_FIXED_SIGNING, "P-521")),
    Algorithm::new("EdDSA", Scheme::Ed25519),
    // RFC 9864 gives EdDSA on this curve a name of its own.
    Algorithm::new("Ed25519", Scheme::Ed25519),
];

impl Algorithm {
    const fn new(name: &'static str, scheme: Scheme) -> Self {
        Self { name, scheme }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        ALGORITHMS.iter().find(|algorithm| algorithm.name == name)
    }

    pub fn names() -> String {
        ALGORITHMS.iter().map(|algorithm| algorithm.name).collect::<Vec<_>>().join(", ")
    }

    pub fn sign(&self, key: &Key, message: &[u8]) -> Result<Vec<u8>> {
        let random = SystemRandom::new();
        let signature = match (&self.scheme, key) {
            (Scheme::Hmac(hash), Key::Shared(secret)) => {
                Some(hmac::sign(&hmac::Key::new(**hash, secret), message).as_ref().to_vec())
            }
            (Scheme::Hmac(_), Key::Private(_)) => {
                let hint = "name the key's algorithm, as in `sign_jwt(key, 'RS256')`".to_owned();
                return Err(self.unfit(key).with_hint(hint));
            }
            (Scheme::Rsa(padding, _), Key::Private(der)) => rsa_pair(der).and_then(|pair| {
                let mut signature = vec![0; pair.public_modulus_len()];
                pair.sign(*padding, &random, message, &mut signature).ok().map(|()| signature)
            }),
            (Scheme::Ecdsa(curve, _), Key::Private(der)) => {
                let pair = EcdsaKeyPair::from_private_key_der(curve, der).ok();
                pair.and_then(|pair| pair.sign(&random, message).ok()).map(|signature| signature.as_ref().to_vec())
            }
            (Scheme::Ed25519, Key::Private(der)) => {
                Ed25519KeyPair::from_pkcs8(der).ok().map(|pair| pair.sign(message).as_ref().to_vec())
            }
            (_, Key::Public(_) | Key::RsaPublic { .. }) => {
                return Err(Error::wrong(
                    "a public key or a JWK can only verify; signing needs the private key in PEM",
                ));
            }
            _ => None,
        };
        signature.ok_or_else(|| self.unfit(key))
    }

    /// An error means that the key is not one for this algorithm.
    pub fn verifies(&self, key: &Key, message: &[u8], signature: &[u8]) -> Result<bool> {
        if let (Scheme::Hmac(hash), Key::Shared(secret)) = (&self.scheme, key) {
            return Ok(hmac::verify(&hmac::Key::new(**hash, secret), message, signature).is_ok());
        }
        let public_key = self.public_key(key).ok_or_else(|| self.unfit(key))?;
        Ok(public_key.verify_sig(message, signature).is_ok())
    }

    fn public_key(&self, key: &Key) -> Option<ParsedPublicKey> {
        let verification: &'static dyn VerificationAlgorithm = match self.scheme {
            Scheme::Hmac(_) => return None,
            Scheme::Rsa(_, parameters) => parameters,
            Scheme::Ecdsa(curve, _) => &**curve,
            Scheme::Ed25519 => &aws::ED25519,
        };
        let parse = |bytes: &[u8]| ParsedPublicKey::new(verification, bytes).ok();
        match (&self.scheme, key) {
            (_, Key::Public(bytes)) => parse(bytes),
            (Scheme::Rsa(_, parameters), Key::RsaPublic { modulus, exponent }) => {
                RsaPublicKeyComponents { n: modulus, e: exponent }.to_parsed_public_key(parameters).ok()
            }
            (Scheme::Rsa(..), Key::Private(der)) => parse(rsa_pair(der)?.public_key().as_ref()),
            (Scheme::Ecdsa(curve, _), Key::Private(der)) => {
                parse(EcdsaKeyPair::from_private_key_der(curve, der).ok()?.public_key().as_ref())
            }
            (Scheme::Ed25519, Key::Private(der)) => parse(Ed25519KeyPair::from_pkcs8(der).ok()?.public_key().as_ref()),
            _ => None,
        }
    }

    fn unfit(&self, key: &Key) -> Error {
        let wanted = match self.scheme {
            Scheme::Hmac(_) => "a shared secret".to_owned(),
            Scheme::Rsa(..) => "an RSA key of 2048 bits or more".to_owned(),
            Scheme::Ecdsa(_, curve) => format!("an EC key on the curve {curve}"),
            Scheme::Ed25519 => "an Ed25519 key".to_owned(),
        };
        let given = match (&self.scheme, key) {
            (_, Key::Shared(_)) => "is neither PEM nor a JWK; `load('key.pem')` reads a key's file",
            (Scheme::Hmac(_), Key::Private(_)) => "is a private key",
            (Scheme::Hmac(_), _) => "is a public key",
            _ => "is another kind of key, or a damaged one",
        };
        Error::wrong(format!("{} needs {wanted}, and this {given}", self.name))
    }
}

fn rsa_pair(der: &[u8]) -> Option<RsaKeyPair> {
    RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok()
}
