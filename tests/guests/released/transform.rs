//! Denies an object whose name ends as its config says, and moves the others to the path `judged`.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "transform" });

use exports::strew::module::judge::Guest;
use serde_json::Value;
use strew::module::types::{Candidate, Error, Parent, Verdict};

struct Module;

impl Guest for Module {
    fn judge(
        parent: Parent,
        config: String,
        all: Vec<Candidate>,
    ) -> Result<Vec<Result<Verdict, Error>>, Error> {
        let verdict = |candidate: Candidate| {
            let mut object: Value = serde_json::from_str(&candidate.object).unwrap();
            object["spec"]["source"]["path"] = "judged".into();
            Ok(match object["metadata"]["name"].to_string().ends_with(&config[1..]) {
                true => Verdict::Deny(format!("not in {}", parent.name)),
                false => Verdict::Change(object.to_string()),
            })
        };
        Ok(all.into_iter().map(verdict).collect())
    }
}

export!(Module);
