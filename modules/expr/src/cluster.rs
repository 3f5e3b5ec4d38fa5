//! The functions that read objects. One that is missing is as good as empty.

use std::collections::BTreeMap;

use base64::prelude::*;
use go_expr::{Error, Result, Value};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use strew_sdk::host::objects::Query;

use crate::record::strings;

pub const KARGO: &str = "kargo.akuity.io/v1alpha1";

#[derive(Deserialize)]
pub struct Namespaces {
    pub project: String,
    shared: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Store {
    data: BTreeMap<String, String>,
}

impl Namespaces {
    pub fn call(&self, function: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let [Value::Text(name)] = arguments else { return None };
        // With no namespace for shared resources there are none, and what is absent is empty.
        let store = |kind, namespace: &str| match namespace {
            "" => Ok(BTreeMap::new()),
            _ => Ok(get::<Store>("v1", kind, namespace, name)?.unwrap_or_default().data),
        };
        let metadata = |kind| {
            let object = get::<serde_json::Value>(KARGO, kind, &self.project, name)?;
            Ok(object.unwrap_or_default()["status"]["metadata"].take().into())
        };
        Some(match function {
            "configMap" => store("ConfigMap", &self.project).map(|data| strings(&data)),
            "sharedConfigMap" => store("ConfigMap", &self.shared).map(|data| strings(&data)),
            "secret" => store("Secret", &self.project).map(decoded),
            // The host shows only those of the type `generic`.
            "sharedSecret" => store("Secret", &self.shared).map(decoded),
            "freightMetadata" => metadata("Freight"),
            "stageMetadata" => metadata("Stage"),
            _ => return None,
        })
    }
}

pub fn get<T: DeserializeOwned>(
    group: &str,
    kind: &str,
    namespace: &str,
    name: &str,
) -> Result<Option<T>> {
    Query::new(group, kind).within(namespace).get(name).map_err(|error| Error(error.message))
}

fn decoded(mut data: BTreeMap<String, String>) -> Value {
    for value in data.values_mut() {
        *value =
            String::from_utf8_lossy(&BASE64_STANDARD.decode(&value).unwrap_or_default()).into();
    }
    strings(&data)
}
