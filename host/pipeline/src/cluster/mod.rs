//! Other clusters, as Secrets describe them. No message here quotes what a Secret holds.

pub mod eks;
pub mod kubeconfig;

use std::collections::BTreeMap;

use base64::prelude::*;
use serde::{Deserialize, Serialize};
use strew_engine::Object;
use strew_sandbox::Error;

/// A Secret's `data`, in base64.
pub type Data = BTreeMap<&'static str, String>;

/// Argo CD's `tlsClientConfig`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tls {
    insecure: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ca_data: Option<String>,
}

fn encode<const N: usize>(entries: [(&'static str, &str); N]) -> Data {
    entries.map(|(key, text)| (key, BASE64_STANDARD.encode(text))).into()
}

fn entry(secret: &Object, key: &str) -> Result<Vec<u8>, Error> {
    let found = secret.decoded("data").remove(key);
    found.ok_or_else(|| {
        Error::invalid(format_args!("no {key} data in the secret {}", secret.name()))
    })
}
