//! The Sprig functions that are large or slow and seldom used: keys, certificates, password
//! hashes and AES, and the time zone database.
//!
//! They are called by name with JSON, so that they can live in a module of their own, which a
//! plain render never compiles. Arguments are Sprig's, already of the right types:
//!
//! | Go | JSON |
//! |---|---|
//! | `string` | a string, or an array of bytes if it is not UTF-8 |
//! | `int`, `uint32` | a number |
//! | `[]any` | an array of strings, with `{"printed": "..."}` for each item of another type |
//! | `sprig.certificate` | `{"Cert": ..., "Key": ...}` |
//!
//! One function is not Sprig's: `zoneAt NAME UNIX_SECONDS` gives the abbreviation and the seconds
//! east of UTC as an array, or null for an unknown zone.

mod arguments;
mod certificate;
mod cipher;
mod der;
mod error;
mod key;
mod password;
mod zone;

use arguments::{Arguments, string};
pub use error::Error;
use serde_json::Value;

/// The names that [`call`] knows.
pub const FUNCTIONS: &[&str] = &[
    "bcrypt",
    "buildCustomCert",
    "decryptAES",
    "derivePassword",
    "encryptAES",
    "genCA",
    "genCAWithKey",
    "genPrivateKey",
    "genSelfSignedCert",
    "genSelfSignedCertWithKey",
    "genSignedCert",
    "genSignedCertWithKey",
    "htpasswd",
    "zoneAt",
];

/// What the functions need from outside.
pub trait Host {
    /// Seconds since 1970.
    fn unix_seconds(&mut self) -> i64;
    /// Fills `bytes` from a source that is fit for keys.
    fn fill_random(&mut self, bytes: &mut [u8]);
}

/// Runs one of [`FUNCTIONS`].
pub fn call(name: &str, arguments: &[Value], host: &mut dyn Host) -> Result<Value, Error> {
    let mut next = Arguments::new(arguments);
    Ok(match name {
        "bcrypt" => password::bcrypt(&next.string()?, host).into(),
        "htpasswd" => string(password::htpasswd(&next.string()?, &next.string()?, host)),
        "derivePassword" => {
            let (counter, kind) = (next.int()? as u32, next.string()?);
            let [master, user, site] = [next.string()?, next.string()?, next.string()?];
            string(password::derive(counter, &kind, &master, &user, &site)?)
        }
        "encryptAES" => cipher::encrypt(&next.string()?, &next.string()?, host).into(),
        "decryptAES" => string(cipher::decrypt(&next.string()?, &next.string()?)?),
        "genPrivateKey" => string(key::generate_pem(&next.string()?, host)),
        "buildCustomCert" => certificate::custom(&next.string()?, &next.string()?)?.into(),
        "genCA"
        | "genCAWithKey"
        | "genSelfSignedCert"
        | "genSelfSignedCertWithKey"
        | "genSignedCert"
        | "genSignedCertWithKey" => certificate::issue(&next.request(name)?, host)?.into(),
        "zoneAt" => zone::at(&next.string()?, next.int()?).unwrap_or_default(),
        _ => return Err(Error::UnknownFunction(name.into())),
    })
}

fn random<const N: usize>(host: &mut dyn Host) -> [u8; N] {
    let mut bytes = [0; N];
    host.fill_random(&mut bytes);
    bytes
}
