//! Finds out which format a key is in, and says so when its label is wrong.

use go_encoding::pem;
use go_strconv::utf8::lossy;

use super::{ED25519, Key, dsa, ec, rsa};
use crate::der::{self, Reader};

const X25519: &[u8] = &[0x2B, 0x65, 0x6E];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no PEM data in input")]
    NoPem,
    #[error("no private key data in PEM block of type {0}")]
    NotAKey(String),
    #[error("invalid private key type {0}")]
    UnknownLabel(String),
    #[error("{0}: {1}")]
    Within(&'static str, Box<Error>),
    #[error(transparent)]
    Der(#[from] der::Error),
    #[error(
        "x509: failed to parse private key (use Parse{0}PrivateKey instead for this key format)"
    )]
    OtherFormat(&'static str),
    #[error("x509: PKCS#8 wrapping contained private key with unknown algorithm: {0}")]
    UnknownAlgorithm(String),
    #[error("x509: unknown EC private key version {0}")]
    EcVersion(i64),
    #[error("x509: invalid Ed25519 private key length: {0}")]
    SeedLength(usize),
    #[error(
        "crypto/rsa: {0}-bit keys are insecure \
         (see https://go.dev/pkg/crypto/rsa#hdr-Minimum_key_size)"
    )]
    RsaTooSmall(u32),
    #[error("RSA key is larger than the limit of {} bits", rsa::MAX_BITS)]
    RsaTooLarge,
    #[error("x509: certificate private key does not implement crypto.Signer")]
    CannotSign,
    #[error("{0}")]
    Invalid(&'static str),
}

impl Error {
    pub fn within(self, step: &'static str) -> Self {
        Self::Within(step, Box::new(self))
    }
}

impl Key {
    pub fn from_pem(text: &[u8]) -> Result<Self, Error> {
        let pem::Block { label, bytes } = pem::decode(text).ok_or(Error::NoPem)?;
        let (step, key) = match label {
            b"PRIVATE KEY" => ("decoding PEM as PKCS#8", from_pkcs8(&bytes)),
            b"RSA PRIVATE KEY" => ("parsing RSA private key from PEM", from_pkcs1(&bytes)),
            b"EC PRIVATE KEY" => ("parsing EC private key from PEM", from_sec1(&bytes, None)),
            b"DSA PRIVATE KEY" => ("parsing DSA private key from PEM", dsa::parse(&bytes)),
            _ if label.ends_with(b" PRIVATE KEY") => {
                return Err(Error::UnknownLabel(lossy(label).into()));
            }
            _ => return Err(Error::NotAKey(lossy(label).into())),
        };
        key.map_err(|error| error.within(step))
    }
}

fn from_pkcs1(bytes: &[u8]) -> Result<Key, Error> {
    let fields = rsa::Fields::read(bytes).map_err(|error| or_other_format(bytes, error.into()))?;
    fields.check().map(Key::Rsa)
}

fn from_sec1(bytes: &[u8], curve: Option<&[u8]>) -> Result<Key, Error> {
    let malformed = |error| Error::Der(error).within("x509: failed to parse EC private key");
    let fields =
        ec::Fields::read(bytes).map_err(|error| or_other_format(bytes, malformed(error)))?;
    fields.check(curve).map(Key::Ec)
}

fn from_pkcs8(bytes: &[u8]) -> Result<Key, Error> {
    let Pkcs8 { algorithm, mut parameters, key } =
        Pkcs8::read(bytes).map_err(|error| or_other_format(bytes, error.into()))?;
    let seed = |step| {
        let seed = Reader::new(key).content(der::OCTET_STRING, "");
        seed.map_err(|error| Error::Der(error).within(step))
    };
    match algorithm {
        rsa::ALGORITHM => from_pkcs1(key).map_err(|error| {
            error.within("x509: failed to parse RSA private key embedded in PKCS#8")
        }),
        ec::ALGORITHM => from_sec1(key, parameters.content(der::OID, "").ok()).map_err(|error| {
            error.within("x509: failed to parse EC private key embedded in PKCS#8")
        }),
        ED25519 if parameters.rest.is_empty() => {
            let seed = seed("x509: invalid Ed25519 private key")?;
            seed.try_into().map(Key::Ed25519).map_err(|_| Error::SeedLength(seed.len()))
        }
        X25519 if parameters.rest.is_empty() => {
            match seed("x509: invalid X25519 private key")?.len() {
                32 => Ok(Key::X25519),
                _ => Err(Error::Invalid("crypto/ecdh: invalid private key size")),
            }
        }
        ED25519 => Err(Error::Invalid("x509: invalid Ed25519 private key parameters")),
        X25519 => Err(Error::Invalid("x509: invalid X25519 private key parameters")),
        _ => Err(Error::UnknownAlgorithm(der::dotted(algorithm))),
    }
}

struct Pkcs8<'a> {
    algorithm: &'a [u8],
    parameters: Reader<'a>,
    key: &'a [u8],
}

impl<'a> Pkcs8<'a> {
    fn read(bytes: &'a [u8]) -> Result<Self, der::Error> {
        let mut fields = Reader::new(bytes).sequence("pkcs8")?;
        fields.int()?;
        let mut parameters = fields.sequence("AlgorithmIdentifier")?;
        let algorithm = parameters.content(der::OID, "ObjectIdentifier")?;
        Ok(Self { algorithm, parameters, key: fields.content(der::OCTET_STRING, "")? })
    }
}

fn or_other_format(bytes: &[u8], error: Error) -> Error {
    let formats = [
        ("EC", ec::Fields::read(bytes).is_ok()),
        ("PKCS8", Pkcs8::read(bytes).is_ok()),
        ("PKCS1", rsa::Fields::read(bytes).is_ok()),
    ];
    formats.iter().find(|(_, fits)| *fits).map_or(error, |(name, _)| Error::OtherFormat(name))
}
