//! Wraps the usual template module, and has a function say what `SHOUTED` stands for.

#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code)]

wit_bindgen::generate!({ path: "../../../wit/0.1.0", world: "template" });

use exports::strew::module::render::Guest;
use strew::module::types::{Error, TemplateRequest};
use strew::module::{library, templates};

struct Module;

impl Guest for Module {
    fn render(request: TemplateRequest) -> Result<Vec<Result<String, Error>>, Error> {
        let shouted = library::call("shout", &[r#""old""#.into()])?;
        let document = request.document.replace(r#""SHOUTED""#, &shouted);
        templates::render(&TemplateRequest { document, ..request })
    }
}

export!(Module);
