//! Sprig's certificate functions. Checks come in Sprig's order, so the same fault is named first.

mod names;
mod read;
mod write;

use go_encoding::{base64, pem};

use crate::Host;
use crate::key::{self, Key};
pub use names::Item;
use names::Names;
use read::Issuer;

/// A certificate and its key, both in PEM.
pub struct Pair {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

pub struct Request {
    pub common_name: Vec<u8>,
    pub addresses: Vec<Item>,
    pub dns_names: Vec<Item>,
    pub days: i64,
    pub role: Role,
    /// In PEM. Without one, a new key is made.
    pub key: Option<Vec<u8>>,
}

pub enum Role {
    Authority,
    SelfSigned,
    SignedBy(Pair),
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("unable to decode {0}")]
    Undecodable(&'static str),
    #[error("error parsing certificate: decodedCert.Bytes: x509: {0}")]
    Malformed(&'static str),
    #[error("parsing private key: {0}")]
    OwnKey(key::Error),
    #[error("error parsing private key: {0}")]
    PairedKey(key::Error),
    #[error("error parsing ip: {0}")]
    Address(String),
    #[error("error parsing ip: {0} is not a string")]
    AddressType(String),
    #[error("error processing alternate dns name: {0} is not a string")]
    DnsNameType(String),
    #[error("error creating certificate: {0}")]
    Creating(#[from] write::Error),
}

/// Sprig's `buildCustomCert`.
pub fn custom(certificate: &[u8], key: &[u8]) -> Result<Pair, Error> {
    let decode = |text, what| base64::decode(text).map_err(|_| Error::Undecodable(what));
    let certificate = decode(certificate, "base64 certificate")?;
    let pair = Pair { certificate, key: decode(key, "base64 private key")? };
    open(&pair)?;
    Ok(pair)
}

pub fn issue(request: &Request, host: &mut dyn Host) -> Result<Pair, Error> {
    let key = request.key.as_deref().map(Key::from_pem).transpose().map_err(Error::OwnKey)?;
    let signer = match &request.role {
        Role::SignedBy(pair) => Some(open(pair)?),
        Role::Authority | Role::SelfSigned => None,
    };
    let names = Names::check(request)?;
    let key = key.unwrap_or_else(|| Key::generate(host));
    Ok(write::certificate(request, &names, &key, signer.as_ref(), host)?)
}

fn open(pair: &Pair) -> Result<(Issuer, Key), Error> {
    let block = pem::decode(&pair.certificate).ok_or(Error::Undecodable("certificate"))?;
    let issuer = Issuer::read(&block.bytes).map_err(Error::Malformed)?;
    Ok((issuer, Key::from_pem(&pair.key).map_err(Error::PairedKey)?))
}
