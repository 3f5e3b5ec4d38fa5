//! Writes its config to a file, and puts out what it then finds there.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "step" });

use exports::strew::module::perform::Guest;
use strew::module::steps::{Outcome, Status, StepRequest};
use strew::module::types::Error;
use strew::module::workspace;

struct Module;

impl Guest for Module {
    fn perform(request: StepRequest) -> Result<Outcome, Error> {
        workspace::write("config", request.config.as_bytes(), None)?;
        let output = String::from_utf8(workspace::read("config", 0, 1000)?).ok();
        let (status, message) = (Status::Succeeded, request.context.stage);
        Ok(Outcome { status, message, output, poll_seconds: None, applications: Vec::new() })
    }
}

export!(Module);
