//! The template module: Go templates with Sprig, Argo CD's legacy `{{key}}`, and hub templates.

mod custom;
mod document;
mod go;
mod hub;
mod legacy;
mod raw_json;

use strew_sdk::{Dialect, Result, Row, Template};

use crate::document::Document;

/// A way of writing templates.
trait Language {
    /// One string, parsed.
    type Text;
    /// One row, parsed.
    type Data;

    fn parse(&self, source: &str) -> Result<Self::Text>;

    fn load(row: &Row) -> Result<Self::Data>;

    fn fill(text: &Self::Text, data: &Self::Data, out: &mut Vec<u8>) -> Result<()>;
}

enum Renderer {
    Go(Document<go::Go>),
    Legacy(Document<legacy::Legacy>),
    Hub(Box<hub::Hub>),
}

impl Template for Renderer {
    fn parse(document: &str, dialect: &Dialect) -> Result<Self> {
        Ok(match dialect {
            Dialect::Go(options) => Self::Go(Document::parse(document, &go::Go::new(options)?)?),
            Dialect::Legacy => Self::Legacy(Document::parse(document, &legacy::Legacy)?),
            Dialect::Hub(options) => Self::Hub(hub::Hub::parse(document, options)?.into()),
        })
    }

    fn render(&mut self, row: &Row) -> Result<String> {
        match self {
            Self::Go(document) => document.render(row),
            Self::Legacy(document) => document.render(row),
            Self::Hub(document) => document.render(row),
        }
    }
}

/// See the build script.
#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: dlmalloc::GlobalDlmalloc = dlmalloc::GlobalDlmalloc;

strew_sdk::template!(Renderer);
