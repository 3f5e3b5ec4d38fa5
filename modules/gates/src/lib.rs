//! The built-in gates. They are one module, so that CEL is compiled once for all of them.

mod http;
mod prometheus;
mod window;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use strew_sdk::gate::{Decision, Gate, Wave};
use strew_sdk::host::http::{Request, Session};
use strew_sdk::{Error, Result, ResultExt, Value, json};

struct Gates;

impl Gate for Gates {
    type Config = Value;

    fn check(config: Value, wave: &Wave) -> Result<Decision> {
        match wave.built_in.as_str() {
            "http" => http::check(read(config)?, wave),
            "prometheus" => prometheus::check(read(config)?, wave),
            "window" => window::check(config),
            other => Err(Error::invalid(format_args!("there is no built-in gate {other:?}"))),
        }
    }
}

fn read<T: DeserializeOwned>(config: Value) -> Result<T> {
    serde_path_to_error::deserialize(config).map_err(Error::invalid).context("config")
}

/// A length of time above zero, as Go writes it.
#[derive(Clone, Copy)]
struct Span(Duration);

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        match go_time::Duration::parse(text.as_bytes()) {
            Ok(go_time::Duration(nanoseconds @ 1..)) => {
                Ok(Self(Duration::from_nanos(nanoseconds.unsigned_abs())))
            }
            _ => Err(serde::de::Error::custom(format_args!(
                "{text:?} is no length of time, such as 30s or 1h30m"
            ))),
        }
    }
}

/// How often a server is asked.
impl Default for Span {
    fn default() -> Self {
        Self(Duration::from_secs(60))
    }
}

/// Gives the way to send a request with the login of a Secret, if one is named.
fn log_in(secret: Option<&str>, url: &str) -> Result<impl Fn(Request) -> Request + use<>> {
    let open = |name| Session::open("secret", &json!({"name": name, "url": url}));
    let session = secret.map(open).transpose()?.flatten();
    Ok(move |request: Request| session.iter().fold(request, Request::within))
}

/// Puts the wave's details in the place of `${wave}` and its like. What is put in is not read again.
fn fill(text: &str, wave: &Wave, escape: fn(&str) -> String, clusters: &str) -> Result<String> {
    let mut parts = text.split("${");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.try_fold(first, |filled, part| {
        let (value, rest) = match part.split_once('}') {
            Some(("clusters", rest)) => (clusters.to_owned(), rest),
            Some(("wave", rest)) => (escape(&wave.name), rest),
            Some(("revision", rest)) => (escape(&wave.revision), rest),
            Some(("namespace", rest)) => (escape(&wave.parent.namespace), rest),
            Some(("name", rest)) => (escape(&wave.parent.name), rest),
            _ => return Err(
                "only ${clusters}, ${wave}, ${revision}, ${namespace} and ${name} can be filled in"
                    .into(),
            ),
        };
        Ok(filled + &value + rest)
    })
}

strew_sdk::gate!(Gates);
