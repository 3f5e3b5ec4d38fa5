//! Takes from a certificate what is needed to sign others with it.

use crate::der::{self, Reader};

pub const SUBJECT_KEY_ID: &[u8] = &[0x55, 0x1D, 0x0E];

pub struct Issuer {
    pub name: Vec<u8>,
    pub public_key: Vec<u8>,
    /// May be empty.
    pub key_id: Vec<u8>,
}

/// Go's words for what is wrong, without the `x509: ` before them.
type Complaint = &'static str;

impl Issuer {
    /// Checks the outline of the certificate, not what its names, dates and extensions hold.
    pub fn read(bytes: &[u8]) -> Result<Self, Complaint> {
        let mut input = Reader::new(bytes);
        let mut outer = sequence(&mut input, "malformed certificate")?;
        let mut body = sequence(&mut outer, "malformed tbs certificate")?;
        check_version(&mut body)?;
        if body.big_integer().or(Err("malformed serial number"))?[0] >= 0x80 {
            return Err("negative serial number");
        }
        let algorithm = sequence(&mut body, "malformed signature algorithm identifier")?;
        if algorithm.rest != sequence(&mut outer, "malformed algorithm identifier")?.rest {
            return Err("inner and outer signature algorithm identifiers don't match");
        }
        sequence(&mut body, "malformed issuer")?;
        sequence(&mut body, "malformed validity")?;
        let name = der::sequence(&[sequence(&mut body, "malformed issuer")?.rest]);
        let public_key = public_key(sequence(&mut body, "malformed spki")?)?.into();
        let key_id = key_id(body)?.into();
        outer.content(der::BIT_STRING, "").or(Err("malformed signature"))?;
        if input.rest.is_empty() {
            Ok(Self { name, public_key, key_id })
        } else {
            Err("trailing data")
        }
    }
}

fn sequence<'a>(input: &mut Reader<'a>, complaint: Complaint) -> Result<Reader<'a>, Complaint> {
    input.sequence("").or(Err(complaint))
}

fn check_version(body: &mut Reader) -> Result<(), Complaint> {
    let Some(field) = body.optional(der::EXPLICIT).or(Err("malformed version"))? else {
        return Ok(());
    };
    let mut field = Reader::new(field);
    match (field.int(), field.rest) {
        (Ok(0..=2), []) => Ok(()),
        (Ok(3..), []) => Err("invalid version"),
        _ => Err("malformed version"),
    }
}

fn public_key(mut info: Reader<'_>) -> Result<&[u8], Complaint> {
    sequence(&mut info, "malformed public key algorithm identifier")?;
    match info.content(der::BIT_STRING, "") {
        Ok([0..8, key @ ..]) => Ok(key),
        _ => Err("malformed subjectPublicKey"),
    }
}

fn key_id(mut body: Reader<'_>) -> Result<&[u8], Complaint> {
    body.optional(der::IMPLICIT + 1).or(Err("malformed issuerUniqueID"))?;
    body.optional(der::IMPLICIT + 2).or(Err("malformed subjectUniqueID"))?;
    let Some(field) = body.optional(der::EXPLICIT + 3).or(Err("malformed extensions"))? else {
        return Ok(&[]);
    };
    let mut extensions = sequence(&mut Reader::new(field), "malformed extensions")?;
    let mut key_id: &[u8] = &[];
    while !extensions.rest.is_empty() {
        let mut extension = sequence(&mut extensions, "malformed extension")?;
        let oid = extension.content(der::OID, "").or(Err("malformed extension OID field"))?;
        extension.optional(der::BOOLEAN).or(Err("malformed extension critical field"))?;
        let value = extension.content(der::OCTET_STRING, "");
        let mut value = Reader::new(value.or(Err("malformed extension value field"))?);
        if oid == SUBJECT_KEY_ID {
            key_id =
                value.content(der::OCTET_STRING, "").or(Err("invalid subject key identifier"))?;
        }
    }
    Ok(key_id)
}
