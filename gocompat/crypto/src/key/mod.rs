//! Private keys: made, read, written and used to sign.

mod dsa;
mod ec;
mod fermat;
mod formats;
mod prime;
mod rsa;

use ed25519_dalek::Signer;
use go_encoding::pem;

use crate::{Host, der, random};
pub use formats::Error;

const ED25519: &[u8] = &[0x2B, 0x65, 0x70];

pub enum Key {
    Rsa(rsa::Key),
    Ec(ec::Key),
    Ed25519(ed25519_dalek::SigningKey),
    /// Go reads these two kinds, but makes no certificate with them.
    Dsa,
    X25519,
}

/// Sprig's `genPrivateKey`.
pub fn generate_pem(kind: &[u8], host: &mut dyn Host) -> Vec<u8> {
    let pem = match kind {
        b"" | b"rsa" => rsa::Key::generate(4096, host).pem(),
        b"dsa" => dsa::generate_pem(host),
        b"ecdsa" => ec::Key::generate(host).pem(),
        b"ed25519" => ed25519_pem(&random(host)),
        _ => return [b"Unknown type ", kind].concat(),
    };
    pem.into_bytes()
}

/// What a certificate says about a key, and how the key is handed back.
pub struct Description {
    pub algorithm: Vec<u8>,
    pub public: Vec<u8>,
    pub signature_algorithm: Vec<u8>,
    pub pem: String,
}

impl Key {
    /// The kind that Sprig makes for a certificate.
    pub fn generate(host: &mut dyn Host) -> Self {
        Self::Rsa(rsa::Key::generate(2048, host))
    }

    /// Nothing for a key that cannot sign.
    pub fn describe(&self) -> Option<Description> {
        match self {
            Self::Rsa(key) => Some(key.describe()),
            Self::Ec(key) => Some(key.describe()),
            Self::Ed25519(key) => Some(Description {
                algorithm: ed25519_algorithm(),
                public: key.verifying_key().to_bytes().into(),
                signature_algorithm: ed25519_algorithm(),
                pem: ed25519_pem(key.as_bytes()),
            }),
            Self::Dsa | Self::X25519 => None,
        }
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        match self {
            Self::Rsa(key) => key.sign(message),
            Self::Ec(key) => key.sign(message),
            Self::Ed25519(key) => Ok(key.sign(message).to_bytes().into()),
            Self::Dsa | Self::X25519 => Err(Error::CannotSign),
        }
    }
}

fn ed25519_algorithm() -> Vec<u8> {
    der::sequence(&[&der::oid(ED25519)])
}

fn ed25519_pem(seed: &[u8; 32]) -> String {
    let seed = der::element(der::OCTET_STRING, &der::element(der::OCTET_STRING, seed));
    pem::encode("PRIVATE KEY", &der::sequence(&[&der::integer(&[0]), &ed25519_algorithm(), &seed]))
}
