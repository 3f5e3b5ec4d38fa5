//! Has the function `shout`, which says how often its instance has been called.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "functions" });

use std::sync::atomic::{AtomicU32, Ordering};

use exports::strew::module::provide::Guest;
use strew::module::types::Error;

struct Module;

impl Guest for Module {
    fn names() -> Vec<String> {
        vec!["shout".into()]
    }

    fn call(_: String, arguments: Vec<String>) -> Result<String, Error> {
        static CALLS: AtomicU32 = AtomicU32::new(1);
        let word = arguments[0].trim_matches('"').to_uppercase();
        Ok(format!(r#""{word}{}""#, CALLS.fetch_add(1, Ordering::Relaxed)))
    }
}

export!(Module);
