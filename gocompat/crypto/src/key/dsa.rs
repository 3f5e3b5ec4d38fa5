//! DSA keys, in OpenSSL's format.

use crypto_bigint::modular::{BoxedMontyForm, BoxedMontyParams};
use crypto_bigint::{BoxedUint, NonZero, Odd, Resize};
use go_encoding::pem;

use super::{Error, Key, prime};
use crate::der::Reader;
use crate::{Host, random};

pub fn generate_pem(host: &mut dyn Host) -> String {
    loop {
        if let Some(numbers) = generate(host) {
            return pem::encode("DSA PRIVATE KEY", &prime::sequence(&numbers));
        }
    }
}

/// The version, p, q, g, y and x; or nothing after an unlucky draw.
fn generate(host: &mut dyn Host) -> Option<[BoxedUint; 6]> {
    let two = BoxedUint::from(2u8).resize(2048);
    let q = NonZero::new(prime::generate(256, &two, host)).into_option()?;
    let p = prime::generate(2048, &two.wrapping_mul(q.as_ref()), host);
    let field = BoxedMontyParams::new(Odd::new(p.clone()).into_option()?);
    let g = BoxedMontyForm::new(two, &field).pow(&p.wrapping_div(&q));
    // The spare bits make the remainder as good as uniform.
    let x = BoxedUint::from_be_slice_vartime(&random::<48>(host)).rem(&q);
    let y = g.pow(&x).retrieve();
    (y.bit_width() > 1).then(|| [BoxedUint::zero(), p, q.get(), g.retrieve(), y, x])
}

pub fn parse(bytes: &[u8]) -> Result<Key, Error> {
    let mut fields = Reader::new(bytes).sequence("DSAKeyFormat")?;
    fields.int()?;
    for _ in ["p", "q", "g", "y", "x"] {
        fields.big_integer()?;
    }
    Ok(Key::Dsa)
}
