//! Sprig's large and rare functions, apart from the template module so that it compiles quickly.

use std::time::SystemTime;

use strew_sdk::host::{clock, random};
use strew_sdk::{Error, Functions, Result, Value};

struct Crypto;

impl Functions for Crypto {
    const NAMES: &[&str] = go_crypto::FUNCTIONS;

    fn call(name: &str, arguments: Vec<Value>) -> Result<Value> {
        go_crypto::call(name, &arguments, &mut Self).map_err(Error::invalid)
    }
}

impl go_crypto::Host for Crypto {
    fn unix_seconds(&mut self) -> i64 {
        clock::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs() as i64
    }

    fn fill_random(&mut self, bytes: &mut [u8]) {
        random::fill(bytes);
    }
}

strew_sdk::functions!(Crypto);
