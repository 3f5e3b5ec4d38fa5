//! Kargo's objects as Rust types.
//!
//! An object that does not parse is an error, and never passes for an empty one.

mod freight;
mod gates;
mod phase;
mod project;
mod promotion;
mod stage;
mod time;
mod warehouse;

use std::ops::Deref;
use std::sync::Arc;

use go_kargo::application::Application;
use go_kargo::go_structs;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strew_engine::{Object, Write};
use strew_sandbox::Error;

pub use self::freight::*;
pub use self::gates::GATES;
pub use self::phase::*;
pub use self::project::*;
pub use self::promotion::*;
pub use self::stage::*;
pub use self::time::*;
pub use self::warehouse::*;
use crate::Result;

/// An object, with its spec and status read.
#[derive(Clone)]
pub struct Typed<Spec, Status> {
    pub object: Arc<Object>,
    pub spec: Spec,
    pub status: Status,
}

impl<Spec: DeserializeOwned, Status: DeserializeOwned + Serialize + Default + PartialEq>
    Typed<Spec, Status>
{
    pub fn parse(object: Arc<Object>) -> Result<Self> {
        Ok(Self { spec: spec_of(&object)?, status: object.status()?, object })
    }

    /// The write that gives it a status, unless it has that one.
    pub fn status_write(&self, status: &Status) -> Option<Write> {
        Write::status(&self.object, &self.status, status)
    }
}

impl<Spec, Status> Deref for Typed<Spec, Status> {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.object
    }
}

/// Reads an object's spec. An error names the object, which may not be the one being reconciled.
pub fn spec_of<T: DeserializeOwned>(object: &Object) -> Result<T> {
    object.spec().map_err(|error| malformed(object, error))
}

pub fn parse_application(object: &Object) -> Result<Application> {
    let json = object.to_json();
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(&json))
        .map_err(|error| malformed(object, Error::invalid(error)))
}

fn malformed(object: &Object, error: Error) -> Error {
    error.context(format_args!("{object} is malformed"))
}

go_structs! {
    pub struct Variable { name: String, value: String }
    pub struct Reference { kind: String, name: String }

    /// What an annotation asks for: a verification by its ID, or an action on a Promotion.
    pub struct Request { id: String, action: String, actor: String, control_plane: bool }
}

impl Request {
    /// Reads the request in an annotation, which is JSON, or else the bare ID or action.
    pub fn on(object: &Object, annotation: &str) -> Option<Self> {
        let text = object.annotation(annotation).filter(|text| !text.is_empty())?;
        Some(serde_json::from_str(text).unwrap_or_else(|_| match object.kind == crate::PROMOTION {
            true => Self { action: text.to_owned(), ..Self::default() },
            false => Self { id: text.to_owned(), ..Self::default() },
        }))
    }
}
