//! Encrypts values for one cluster. Keys stay here: a module gets only `protect`.

use aws_lc_rs::cipher::{self, EncryptionContext, PaddedBlockEncryptingKey, UnboundCipherKey};
use aws_lc_rs::{digest, hmac, rand};
use base64::prelude::*;
use strew_engine::Object;
use strew_sandbox::Error;

const PREFIX: &str = "$ocm_encrypted:";
/// Stands for what cannot be computed without the key.
const MASK: &str = "MASKED";

/// An AES key of a valid length.
#[derive(Clone)]
pub struct ClusterKey(Vec<u8>);

#[derive(Clone)]
pub enum Cipher {
    Aes(ClusterKey, Vector),
    /// For previews without the key.
    Masking,
    /// The same, but a changed value still shows as a change. The digest that tells values apart
    /// is hidden wherever a Secret has been read, as the value would be.
    Comparing,
}

#[derive(Clone, Copy)]
pub struct Vector([u8; 16]);

impl ClusterKey {
    pub fn generate() -> Result<Self, Error> {
        Ok(Self(random::<32>()?.into()))
    }

    /// One entry of a key Secret, if it holds a key.
    pub fn of(secret: &Object, entry: &str) -> Option<Self> {
        let key = secret.decoded("data").remove(entry)?;
        matches!(key.len(), 16 | 24 | 32).then_some(Self(key))
    }

    /// The key that is in use.
    pub fn current(secret: &Object) -> Result<Self, Error> {
        Self::of(secret, "key").ok_or_else(|| {
            Error::unavailable(format_args!("the key in {secret} is not 16, 24 or 32 bytes long"))
        })
    }

    pub fn to_base64(&self) -> String {
        BASE64_STANDARD.encode(&self.0)
    }

    /// Tells one key from another, and nothing about either.
    pub fn fingerprint(&self) -> u64 {
        u64::from_le_bytes(self.derive("fingerprint"))
    }

    /// A vector that is the same in every preview, yet cannot be foreseen without the key.
    pub fn vector_for(&self, replica: &str) -> Vector {
        Vector(self.derive(replica))
    }

    fn derive<const N: usize>(&self, purpose: &str) -> [u8; N] {
        let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &self.0), purpose.as_bytes());
        std::array::from_fn(|place| tag.as_ref()[place])
    }
}

impl Vector {
    pub fn generate() -> Result<Self, Error> {
        random().map(Self)
    }

    pub fn parse(annotation: &str) -> Option<Self> {
        BASE64_STANDARD.decode(annotation).ok()?.try_into().ok().map(Self)
    }
}

impl Cipher {
    /// The vector, as its annotation holds it.
    pub fn vector(&self) -> String {
        match self {
            Self::Aes(_, Vector(bytes)) => BASE64_STANDARD.encode(bytes),
            Self::Masking | Self::Comparing => MASK.to_owned(),
        }
    }

    pub fn protect(&self, plain: &[u8]) -> Result<String, Error> {
        let (ClusterKey(key), Vector(vector)) = match self {
            _ if plain.is_empty() => return Ok(String::new()),
            Self::Masking => return Ok(format!("{PREFIX}{MASK}")),
            Self::Comparing => {
                let digest = digest::digest(&digest::SHA256, plain);
                let tag = BASE64_URL_SAFE.encode(&digest.as_ref()[..6]);
                return Ok(format!("{PREFIX}{MASK}-{tag}"));
            }
            Self::Aes(key, vector) => (key, vector),
        };
        let algorithm = match key.len() {
            16 => &cipher::AES_128,
            24 => &cipher::AES_192,
            _ => &cipher::AES_256,
        };
        let mut text = plain.to_vec();
        UnboundCipherKey::new(algorithm, key)
            .and_then(PaddedBlockEncryptingKey::cbc_pkcs7)
            .and_then(|key| {
                key.less_safe_encrypt(&mut text, EncryptionContext::Iv128(vector.into()))
            })
            .map_err(|_| Error::unavailable("the value could not be encrypted"))?;
        Ok(format!("{PREFIX}{}", BASE64_STANDARD.encode(text)))
    }
}

fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    rand::fill(&mut bytes).map_err(|_| Error::unavailable("the system gives no randomness"))?;
    Ok(bytes)
}
