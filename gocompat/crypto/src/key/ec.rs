//! ECDSA keys on the NIST curves, in SEC 1.

use go_encoding::pem;
use p256::ecdsa::signature::Signer;

use super::{Description, Error};
use crate::der::{self, Reader};
use crate::{Host, random};

pub const ALGORITHM: &[u8] = &[0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x02, 0x01];

struct Curve {
    oid: &'static [u8],
    /// The last arc of `ecdsa-with-SHA2`, which names the hash.
    hash: u8,
    scalar_len: usize,
    public: fn(scalar: &[u8]) -> Option<Vec<u8>>,
    /// Gives r and s, one after the other.
    sign: fn(scalar: &[u8], message: &[u8]) -> Option<Vec<u8>>,
}

macro_rules! curve {
    ($library:ident, $oid:expr, $hash:expr, $scalar_len:expr) => {
        Curve {
            oid: $oid,
            hash: $hash,
            scalar_len: $scalar_len,
            public: |scalar| {
                let key = $library::ecdsa::SigningKey::from_slice(scalar).ok()?;
                Some(key.verifying_key().to_sec1_point(false).as_bytes().into())
            },
            sign: |scalar, message| {
                let key = $library::ecdsa::SigningKey::from_slice(scalar).ok()?;
                let signature: $library::ecdsa::Signature = key.try_sign(message).ok()?;
                Some(signature.to_bytes().to_vec())
            },
        }
    };
}

const P256: Curve = curve!(p256, &[0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x03, 0x01, 0x07], 2, 32);
const P384: Curve = curve!(p384, &[0x2B, 0x81, 0x04, 0x00, 0x22], 3, 48);
const P521: Curve = curve!(p521, &[0x2B, 0x81, 0x04, 0x00, 0x23], 4, 66);

pub struct Key {
    curve: Curve,
    scalar: Vec<u8>,
    public: Vec<u8>,
}

impl Key {
    pub fn generate(host: &mut dyn Host) -> Self {
        loop {
            if let Some(key) = Self::new(P256, random::<32>(host).into()) {
                return key;
            }
        }
    }

    fn new(curve: Curve, scalar: Vec<u8>) -> Option<Self> {
        Some(Self { public: (curve.public)(&scalar)?, curve, scalar })
    }

    pub fn describe(&self) -> Description {
        let signature_oid = der::oid(&[0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x04, 0x03, self.curve.hash]);
        Description {
            algorithm: der::sequence(&[&der::oid(ALGORITHM), &der::oid(self.curve.oid)]),
            public: self.public.clone(),
            signature_algorithm: der::sequence(&[&signature_oid]),
            pem: self.pem(),
        }
    }

    pub fn pem(&self) -> String {
        let fields = der::sequence(&[
            &der::integer(&[1]),
            &der::element(der::OCTET_STRING, &self.scalar),
            &der::element(der::EXPLICIT, &der::oid(self.curve.oid)),
            &der::element(der::EXPLICIT + 1, &der::bit_string(&self.public)),
        ]);
        pem::encode("EC PRIVATE KEY", &fields)
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let signature = (self.curve.sign)(&self.scalar, message).ok_or(Error::CannotSign)?;
        let (r, s) = signature.split_at(self.curve.scalar_len);
        Ok(der::sequence(&[&der::integer(r), &der::integer(s)]))
    }
}

pub struct Fields<'a> {
    version: i64,
    scalar: &'a [u8],
    curve: Option<&'a [u8]>,
}

impl<'a> Fields<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, der::Error> {
        let mut fields = Reader::new(bytes).sequence("ecPrivateKey")?;
        let (version, scalar) = (fields.int()?, fields.content(der::OCTET_STRING, "")?);
        let parameters = fields.optional(der::EXPLICIT)?.unwrap_or_default();
        Ok(Self { version, scalar, curve: Reader::new(parameters).optional(der::OID)? })
    }

    /// A curve that is named outside the key wins.
    pub fn check(self, curve: Option<&[u8]>) -> Result<Key, Error> {
        if self.version != 1 {
            return Err(Error::EcVersion(self.version));
        }
        let oid = curve.or(self.curve);
        let curve = [P256, P384, P521].into_iter().find(|curve| Some(curve.oid) == oid);
        let curve = curve.ok_or(Error::Invalid("x509: unknown elliptic curve"))?;
        let digits = der::without_leading_zeros(self.scalar);
        let zeros = curve.scalar_len.checked_sub(digits.len());
        let zeros = zeros.ok_or(Error::Invalid("x509: invalid private key length"))?;
        let out_of_range = match digits {
            [] => "ecdsa: invalid public key encoding",
            _ => "input overflows the modulus",
        };
        Key::new(curve, [&vec![0; zeros], digits].concat()).ok_or(Error::Invalid(out_of_range))
    }
}
