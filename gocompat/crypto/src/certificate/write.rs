//! Lays out and signs a certificate, with the fields that Go gives it and in Go's order.

use go_encoding::pem;
use go_time::{Duration, Time};
use sha2::{Digest, Sha256};

use super::read::{Issuer, SUBJECT_KEY_ID};
use super::{Names, Pair, Request, Role};
use crate::key::{self, Key};
use crate::{Host, der, random};

const KEY_USAGE: &[u8] = &[0x55, 0x1D, 0x0F];
const ALTERNATIVE_NAMES: &[u8] = &[0x55, 0x1D, 0x11];
const BASIC_CONSTRAINTS: &[u8] = &[0x55, 0x1D, 0x13];
const AUTHORITY_KEY_ID: &[u8] = &[0x55, 0x1D, 0x23];
const EXTENDED_KEY_USAGE: &[u8] = &[0x55, 0x1D, 0x25];
const SERVER_AUTH: &[u8] = &[0x2B, 0x06, 0x01, 0x05, 0x05, 0x07, 0x03, 0x01];
const CLIENT_AUTH: &[u8] = &[0x2B, 0x06, 0x01, 0x05, 0x05, 0x07, 0x03, 0x02];
const TRUE: &[u8] = &[der::BOOLEAN, 1, 0xFF];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Signing(#[from] key::Error),
    #[error("x509: unsupported public key type: {0}")]
    PublicKey(&'static str),
    #[error("x509: provided PrivateKey doesn't match parent's PublicKey")]
    WrongKey,
    #[error("asn1: string not valid UTF-8")]
    CommonName,
    #[error("x509: {0} cannot be encoded as an IA5String")]
    DnsName(String),
}

pub fn certificate(
    request: &Request,
    names: &Names,
    key: &Key,
    parent: Option<&(Issuer, Key)>,
    host: &mut dyn Host,
) -> Result<Pair, Error> {
    let (issuer, signing_key) = parent.map_or((None, key), |(issuer, key)| (Some(issuer), key));
    let signer = signing_key.describe().ok_or(key::Error::CannotSign)?;
    let go_type = if matches!(key, Key::Dsa) { "*dsa.PublicKey" } else { "*ecdh.PublicKey" };
    let own = key.describe().ok_or(Error::PublicKey(go_type))?;
    let subject = names.subject()?;
    if issuer.is_some_and(|issuer| issuer.public_key != signer.public) {
        return Err(Error::WrongKey);
    }
    let other_issuer = issuer.filter(|issuer| issuer.name != subject);
    let extensions = extensions(request, names, &own.public, other_issuer)?;
    let body = der::sequence(&[
        &der::element(der::EXPLICIT, &der::integer(&[2])),
        &der::integer(&random::<16>(host)),
        &signer.signature_algorithm,
        other_issuer.map_or(&subject, |issuer| &issuer.name),
        &validity(Time::from_unix(host.unix_seconds(), 0), request.days),
        &subject,
        &der::sequence(&[&own.algorithm, &der::bit_string(&own.public)]),
        &der::element(der::EXPLICIT + 3, &extensions),
    ]);
    let signature = der::bit_string(&signing_key.sign(&body)?);
    let signed = der::sequence(&[&body, &signer.signature_algorithm, &signature]);
    Ok(Pair { certificate: pem::encode("CERTIFICATE", &signed).into(), key: own.pem.into() })
}

/// More than 292 years overflow, as in Go.
fn validity(now: Time, days: i64) -> Vec<u8> {
    const UTC_TIME: u8 = 0x17;
    const GENERALIZED_TIME: u8 = 0x18;

    let end = now.plus(Duration(days.wrapping_mul(24 * Duration::HOUR.0)));
    let [start, end] = [now, end].map(|time| match time.civil().year {
        1950..2050 => der::element(UTC_TIME, &time.format(b"060102150405Z")),
        _ => der::element(GENERALIZED_TIME, &time.format(b"20060102150405Z")),
    });
    der::sequence(&[&start, &end])
}

fn extensions(
    request: &Request,
    names: &Names,
    public_key: &[u8],
    issuer: Option<&Issuer>,
) -> Result<Vec<u8>, Error> {
    let is_authority = matches!(request.role, Role::Authority);
    // Signatures and key encipherment, and for an authority certificates; unused bits come first.
    let usage = if is_authority { [2, 0b1010_0100] } else { [5, 0b1010_0000] };
    let purposes = der::sequence(&[&der::oid(SERVER_AUTH), &der::oid(CLIENT_AUTH)]);
    let constraints = der::sequence(if is_authority { &[TRUE] } else { &[] });
    let own_id = der::element(der::OCTET_STRING, &Sha256::digest(public_key)[..20]);
    let issuer_id = issuer.map(|issuer| &issuer.key_id).filter(|id| !id.is_empty());
    let issuer_id = issuer_id.map(|id| der::sequence(&[&der::element(der::IMPLICIT, id)]));
    let all = [
        (KEY_USAGE, true, Some(der::element(der::BIT_STRING, &usage))),
        (EXTENDED_KEY_USAGE, false, Some(purposes)),
        (BASIC_CONSTRAINTS, true, Some(constraints)),
        (SUBJECT_KEY_ID, false, is_authority.then_some(own_id)),
        (AUTHORITY_KEY_ID, false, issuer_id),
        (ALTERNATIVE_NAMES, request.common_name.is_empty(), names.alternatives()?),
    ];
    let present = all.into_iter().filter_map(|(oid, critical, value)| {
        let value = der::element(der::OCTET_STRING, &value?);
        Some(der::sequence(&[&der::oid(oid), if critical { TRUE } else { &[] }, &value]))
    });
    Ok(der::sequence(&[&present.flatten().collect::<Vec<u8>>()]))
}
