use std::fmt::Display;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Metadata, Parent, Result, Target, imports};

/// Judges objects before they are written. Export it with [`transform!`](crate::transform).
///
/// ```
/// # use strew_sdk::{Candidate, Parent, Result, Transform, Value, Verdict, json, testing::FakeHost};
/// struct Forbid(String);
///
/// impl Transform for Forbid {
///     type Config = String;
///
///     fn new(project: String, _: &Parent) -> Result<Self> {
///         Ok(Self(project))
///     }
///
///     fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
///         let is_forbidden = candidate.object::<Value>()?["spec"]["project"] == *self.0;
///         Ok(if is_forbidden { Verdict::Deny("not this project".into()) } else { Verdict::Keep })
///     }
/// }
///
/// let application = json!({"spec": {"project": "root"}});
/// let verdict = FakeHost::new().transform::<Forbid>(json!("root"), application);
/// assert_eq!(verdict, Ok(Verdict::Deny("not this project".into())));
/// ```
pub trait Transform: Sized {
    /// What its `module.yaml` has under `config`, or an empty map.
    type Config: DeserializeOwned;

    /// Prepares for a whole batch of one parent's objects.
    fn new(config: Self::Config, parent: &Parent) -> Result<Self>;

    /// What is to become of one object. Implement either this or [`Self::review`].
    fn transform(&mut self, _candidate: &Candidate) -> Result<Verdict> {
        Err(Error::invalid("the transform implements neither `transform` nor `review`"))
    }

    /// The same, for a transform that warns, or that needs the object's cluster, its live state or
    /// more of the parent.
    fn review(&mut self, review: &mut Review) -> Result<Verdict> {
        self.transform(&review.candidate)
    }
}

/// An object that is about to be written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The object, as JSON.
    pub object: String,
    /// The parameters that it is made for, as JSON.
    pub parameters: String,
}

/// What is to become of a candidate.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// It is written as it is.
    Keep,
    /// This JSON is written in its place.
    Change(String),
    /// It is not wanted, and so is pruned.
    Drop,
    /// It must be neither written nor pruned, for this reason.
    Deny(String),
}

/// One candidate, and the way to more about it.
#[non_exhaustive]
pub struct Review<'a> {
    /// The object that is about to be written.
    pub candidate: Candidate,
    /// The parent's labels, annotations and UID.
    pub parent: &'a Metadata,
    pub(crate) index: u32,
    pub(crate) warnings: Vec<String>,
}

impl Review<'_> {
    /// The cluster that the object is for. None if it is for none, or for one that is not known.
    pub fn cluster(&self) -> Result<Option<Target>> {
        imports::candidates::cluster(self.index, &self.candidate)
    }

    /// The object as it exists, without its status. None if it is new.
    pub fn live<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        let json = imports::candidates::live(self.index, &self.candidate)?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    /// Reports something without stopping the object.
    pub fn warn(&mut self, message: impl Display) {
        self.warnings.push(message.to_string());
    }
}

impl Candidate {
    /// The object, as any type that can hold it.
    pub fn object<T: DeserializeOwned>(&self) -> Result<T> {
        crate::row::parse_spec(&self.object)
    }

    /// The parameters that it is made for.
    pub fn parameters<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.parameters)?)
    }
}

impl Verdict {
    /// Has this object written in the candidate's place. Its kind and name must be the same.
    pub fn change(object: &impl Serialize) -> Result<Self> {
        Ok(Self::Change(serde_json::to_string(object)?))
    }
}
