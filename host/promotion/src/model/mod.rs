//! Kargo's objects, and the rules that need nothing else.

mod freight;
mod promotion;
mod stage;
mod warehouse;

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use go_kargo::go_structs;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strew_engine::{Object, Write};
use strew_sandbox::Error;

pub use self::freight::*;
pub use self::promotion::*;
pub use self::stage::*;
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
        let spec = object.spec().map_err(|error| error.context(&object))?;
        Ok(Self { spec, status: status_of(&object)?, object })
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

pub fn status_of<T: DeserializeOwned + Default>(object: &Object) -> Result<T> {
    object.get("status").map_err(|error| {
        Error::invalid(format_args!("the status of {object} cannot be read: {error}"))
    })
}

go_structs! {
    pub struct Variable { name: String, value: String }
    pub struct Reference { kind: String, name: String }

    /// What an annotation asks for: a verification by its ID, or an action on a Promotion.
    pub struct Request { id: String, action: String, actor: String, control_plane: bool }
}

impl Request {
    /// It is JSON, or else the bare ID or action.
    pub fn on(object: &Object, annotation: &str) -> Option<Self> {
        let text = object.annotation(annotation).filter(|text| !text.is_empty())?;
        Some(serde_json::from_str(text).unwrap_or_else(|_| match object.kind == crate::PROMOTION {
            true => Self { action: text.to_owned(), ..Self::default() },
            false => Self { id: text.to_owned(), ..Self::default() },
        }))
    }
}

/// A length of time, as Go writes it. A negative one is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GoDuration(pub Duration);

impl TryFrom<String> for GoDuration {
    type Error = go_time::DurationError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        duration(&text).map(Self)
    }
}

impl From<GoDuration> for String {
    fn from(GoDuration(length): GoDuration) -> Self {
        go_time::Duration(length.as_nanos().try_into().unwrap_or(i64::MAX)).to_string()
    }
}

pub fn duration(text: &str) -> Result<Duration, go_time::DurationError> {
    Ok(Duration::from_nanos(go_time::Duration::parse(text.as_bytes())?.0.try_into().unwrap_or(0)))
}

/// How long ago a time was. One that is absent, or still to come, is now.
pub fn age(time: &str) -> Duration {
    let elapsed = time.parse::<Timestamp>().map(|time| Timestamp::now().duration_since(time));
    elapsed.ok().and_then(|elapsed| elapsed.try_into().ok()).unwrap_or_default()
}

pub fn created(object: &Object) -> &str {
    object.metadata.creation_timestamp.as_deref().unwrap_or_default()
}
