//! Decrypts private keys that a password protects.

use cbc::cipher::block_padding::Pkcs7;
use cbc::cipher::{BlockCipherDecrypt, BlockModeDecrypt, KeyInit, KeyIvInit};
use md5::{Digest, Md5};
use pkcs8::EncryptedPrivateKeyInfoRef;
use pkcs8::der::Decode;
use rustls::pki_types::PrivateKeyDer;

pub(super) enum DecryptError {
    WrongPassword,
    UnsupportedCipher,
}

type Decrypted = Result<PrivateKeyDer<'static>, DecryptError>;

/// An `ENCRYPTED PRIVATE KEY`.
pub(super) fn decrypt_pkcs8(encrypted: &[u8], password: &str) -> Decrypted {
    let info = EncryptedPrivateKeyInfoRef::from_der(encrypted).map_err(|_| DecryptError::UnsupportedCipher)?;
    if info.encryption_algorithm.pbes2().is_none() {
        return Err(DecryptError::UnsupportedCipher);
    }
    let key = info.decrypt(password).map_err(|_| DecryptError::WrongPassword)?;
    PrivateKeyDer::try_from(key.as_bytes().to_vec()).map_err(|_| DecryptError::WrongPassword)
}

/// A key in OpenSSL's traditional form. `dek_info` is its header, which has the cipher and the initialisation vector.
pub(super) fn decrypt_traditional(encrypted: &[u8], dek_info: &str, password: &str) -> Decrypted {
    let (cipher, vector) = dek_info.split_once(',').ok_or(DecryptError::UnsupportedCipher)?;
    let vector = hex::decode(vector.trim()).map_err(|_| DecryptError::UnsupportedCipher)?;
    match cipher.trim() {
        "AES-128-CBC" => decrypt_cbc::<aes::Aes128>(encrypted, &vector, password),
        "AES-192-CBC" => decrypt_cbc::<aes::Aes192>(encrypted, &vector, password),
        "AES-256-CBC" => decrypt_cbc::<aes::Aes256>(encrypted, &vector, password),
        "DES-EDE3-CBC" => decrypt_cbc::<des::TdesEde3>(encrypted, &vector, password),
        _ => Err(DecryptError::UnsupportedCipher),
    }
}

fn decrypt_cbc<Cipher: BlockCipherDecrypt + KeyInit>(encrypted: &[u8], vector: &[u8], password: &str) -> Decrypted {
    // OpenSSL's EVP_BytesToKey makes the key. Its salt is the start of the vector.
    let salt = vector.get(..8).ok_or(DecryptError::UnsupportedCipher)?;
    let first = Md5::new().chain_update(password).chain_update(salt).finalize();
    let second = Md5::new().chain_update(first).chain_update(password).chain_update(salt).finalize();
    let key = [&first[..], &second[..]].concat();

    let decryptor = cbc::Decryptor::<Cipher>::new_from_slices(&key[..Cipher::key_size()], vector);
    let decryptor = decryptor.map_err(|_| DecryptError::UnsupportedCipher)?;
    let mut buffer = encrypted.to_vec();
    let plain = decryptor.decrypt_padded::<Pkcs7>(&mut buffer).map_err(|_| DecryptError::WrongPassword)?;
    PrivateKeyDer::try_from(plain.to_vec()).map_err(|_| DecryptError::WrongPassword)
}
