//! RSA keys, in PKCS #1.

use crypto_bigint::{BoxedUint, ConcatenatingMul};
use go_encoding::pem;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use sha2::Sha256;

use super::{Description, Error, prime};
use crate::Host;
use crate::der::{self, Reader};

pub const ALGORITHM: &[u8] = &[0x2A, 0x86, 0x48, 0x86, 0xF7, 0x0D, 0x01, 0x01, 0x01];
const WITH_SHA256: &[u8] = &[0x2A, 0x86, 0x48, 0x86, 0xF7, 0x0D, 0x01, 0x01, 0x0B];
pub const MAX_BITS: usize = 8192;

pub struct Key(rsa::PrivateKey);

impl Key {
    pub fn generate(bits: u32, host: &mut dyn Host) -> Self {
        loop {
            let [p, q] = [(); 2].map(|()| prime::generate(bits / 2, &BoxedUint::from(2u8), host));
            // Fails in the rare case that the exponent divides p - 1 or q - 1.
            if let Ok(key) = rsa::PrivateKey::from_p_q(p, q, 65_537u32.into()) {
                return Self(key);
            }
        }
    }

    pub fn describe(&self) -> Description {
        let algorithm = |oid| der::sequence(&[&der::oid(oid), der::NULL]);
        Description {
            algorithm: algorithm(ALGORITHM),
            public: prime::sequence([self.0.n().as_ref(), self.0.e()]),
            signature_algorithm: algorithm(WITH_SHA256),
            pem: self.pem(),
        }
    }

    pub fn pem(&self) -> String {
        let (key, version, derived) = (&self.0, BoxedUint::zero(), self.derived());
        let primes = key.primes().iter().map(|prime| prime.as_ref());
        let head = [&version, key.n().as_ref(), key.e(), key.d()];
        pem::encode(
            "RSA PRIVATE KEY",
            &prime::sequence(head.into_iter().chain(primes).chain(&derived)),
        )
    }

    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        match self.0.n().bit_width() {
            bits @ ..1024 => Err(Error::RsaTooSmall(bits)),
            _ => self.0.pkcs1v15_sign::<Sha256>(message).map_err(|_| Error::CannotSign),
        }
    }

    /// The exponents and the coefficient for the Chinese remainder theorem.
    fn derived(&self) -> Vec<BoxedUint> {
        let exponents = [self.0.dp(), self.0.dq()].into_iter().flatten().cloned();
        exponents.chain(self.0.crt_coefficient()).collect()
    }
}

pub struct Fields<'a> {
    version: i64,
    exponent: i64,
    /// The modulus, the private exponent, both primes, and perhaps what derives from them.
    numbers: Vec<&'a [u8]>,
    has_more_primes: bool,
    has_trailing_data: bool,
}

impl<'a> Fields<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, der::Error> {
        let mut input = Reader::new(bytes);
        let mut fields = input.sequence("pkcs1PrivateKey")?;
        let (version, modulus, exponent) = (fields.int()?, fields.big_integer()?, fields.int()?);
        let mut numbers = vec![modulus];
        while numbers.len() < 4 || numbers.len() < 7 && fields.rest.starts_with(&[der::INTEGER]) {
            numbers.push(fields.big_integer()?);
        }
        let has_more_primes = fields.optional(der::SEQUENCE)?.is_some();
        let has_trailing_data = !input.rest.is_empty();
        Ok(Self { version, exponent, numbers, has_more_primes, has_trailing_data })
    }

    pub fn check(self) -> Result<Key, Error> {
        let require = |holds: bool, text| holds.then_some(()).ok_or(Error::Invalid(text));
        if self.has_trailing_data {
            return Err(der::Error::Syntax("trailing data").into());
        }
        require(self.version <= 1, "x509: unsupported private key version")?;
        let positive = self.numbers.iter().all(|number| !matches!(number, [0] | [0x80..=0xFF, ..]));
        require(positive, "x509: private key contains zero or negative value")?;
        require(!self.has_more_primes, "RSA keys with more than two primes are not supported")?;
        if self.numbers.iter().any(|number| number.len() > MAX_BITS / 8 + 1) {
            return Err(Error::RsaTooLarge);
        }
        let numbers = self.numbers.iter().map(|number| BoxedUint::from_be_slice_vartime(number));
        let numbers: Vec<BoxedUint> = numbers.collect();
        let [n, d, p, q] = std::array::from_fn(|at| numbers[at].clone());
        require(self.exponent > 1, "crypto/rsa: public exponent too small or negative")?;
        require(self.exponent % 2 == 1, "crypto/rsa: public exponent is even")?;
        require(self.exponent <= i32::MAX.into(), "crypto/rsa: public exponent too large")?;
        require(p.concatenating_mul(&q) == n, "crypto/rsa: p * q != n")?;
        let e = BoxedUint::from(self.exponent as u64);
        let key = rsa::PrivateKey::from_components_with_wide_primes(n, e, d, vec![p, q]).map(Key);
        let key = key.map_err(|_| Error::Invalid("crypto/rsa: d does not match dP"))?;
        if let ([dp, dq, coefficient], [.., right_coefficient]) =
            (&numbers[4..], &key.derived()[..])
        {
            let exponents_fit = [Some(dp), Some(dq)] == [key.0.dp(), key.0.dq()];
            require(exponents_fit, "crypto/rsa: invalid CRT exponent")?;
            require(coefficient == right_coefficient, "crypto/rsa: invalid CRT coefficient")?;
        }
        Ok(key)
    }
}
