//! A template function that gives the JSON at a URL, and is unavailable while its server fails.

use strew_sdk::host::http::Request;
use strew_sdk::{Error, Functions, Result, Value};

struct Fetch;

impl Functions for Fetch {
    const NAMES: &[&str] = &["fetch"];

    fn call(_name: &str, given: Vec<Value>) -> Result<Value> {
        let (url,): (String,) = strew_sdk::arguments(given)?;
        match Request::get(&url).send()? {
            response if response.status == 200 => response.json(),
            _ => Err(Error::unavailable("the server is down")),
        }
    }
}

strew_sdk::functions!(Fetch);
