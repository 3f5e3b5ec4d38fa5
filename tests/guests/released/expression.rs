//! Stands in for jq, and finds the path of `revisionHistoryLimit` whatever it is asked.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "expression" });

use exports::strew::module::evaluate::Guest;
use strew::module::types::Error;

struct Module;

impl Guest for Module {
    fn evaluate(_: String, inputs: Vec<String>) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        Ok(vec![Ok(vec![r#"[["spec", "revisionHistoryLimit"]]"#.into()]); inputs.len()])
    }
}

export!(Module);
