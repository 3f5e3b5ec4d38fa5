//! Gives a row for each cluster, with what a plugin service of the name in its spec answers.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "generator" });

use exports::strew::module::generate::Guest;
use serde_json::{Value, json};
use strew::module::selectors::{Condition, Requirement};
use strew::module::types::{Error, Generated, GeneratorRequest, Row};
use strew::module::{clusters, http};

struct Module;

impl Guest for Module {
    fn generate(request: GeneratorRequest) -> Result<Generated, Error> {
        let mut seen = Value::Null;
        if request.spec != "{}" {
            let http::Session { handle, url } = http::open("plugin", &request.spec)?.unwrap();
            let (method, (headers, body)) = ("GET".into(), Default::default());
            let request = http::Request { method, url, headers, body, session: Some(handle) };
            seen = String::from_utf8_lossy(&http::send(&request)?.body).into();
        }
        let dev =
            Requirement { key: "env".into(), condition: Condition::AnyOf(vec!["dev".into()]) };
        let row = |cluster: clusters::Cluster| Row {
            parameters: json!({"id": cluster.name, "seen": [request.parent.name, seen]})
                .to_string(),
            typed: Vec::new(),
            provenance: Vec::new(),
        };
        let rows = clusters::list(&[dev])?.into_iter().map(row).collect();
        Ok(Generated { rows, dropped: Vec::new(), refresh_seconds: None })
    }
}

export!(Module);
