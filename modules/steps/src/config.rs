//! The kinds of field that steps' configurations have.

use std::fmt::{self, Display};
use std::ops::Deref;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Declares structs with required fields, then `+` and the optional ones, and no others.
macro_rules! configs {
    ($($(#[$outer:meta])* $visibility:vis struct $name:ident $(<const $parameter:ident>)? {
        $($(#[$required_meta:meta])* $required:ident: $required_type:ty),* $(,)?
    } $(+ {
        $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty),* $(,)?
    })?)*) => {$(
        $(#[$outer])*
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        $visibility struct $name $(<const $parameter: u8>)? {
            $($(#[$required_meta])* $required: $required_type,)*
            $($($(#[$optional_meta])* #[serde(default)] $optional: $optional_type,)*)?
        }
    )*};
}

/// A string that is not empty, unless it was left out.
#[derive(Clone, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Text(String);

/// A list that is not empty, unless it was left out.
#[derive(Deserialize)]
#[serde(try_from = "Vec<T>")]
pub struct Several<T>(Vec<T>);

/// A duration as Go writes it.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Interval(Duration);

impl Text {
    pub fn given(&self) -> Option<&str> {
        given(self)
    }
}

/// None for the empty string.
pub fn given(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

pub fn strings(texts: &[Text]) -> Vec<String> {
    texts.iter().map(Text::to_string).collect()
}

/// Complains if more than one of these fields is set.
pub fn at_most_one<const N: usize>(fields: [(&str, bool); N]) -> Option<String> {
    let set: Vec<_> = fields.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| *name).collect();
    (set.len() > 1).then(|| format!("{} exclude each other", set.join(" and ")))
}

/// Complains unless one of two fields is set.
pub fn exactly_one(fields: [(&str, bool); 2]) -> Option<String> {
    match fields {
        [(first, false), (second, false)] => Some(format!("{first} or {second} is required")),
        _ => at_most_one(fields),
    }
}

/// The first fault among the items of a list, with its place.
pub fn fault_among<T>(
    name: &str,
    items: &[T],
    fault: impl Fn(&T) -> Option<String>,
) -> Option<String> {
    items
        .iter()
        .enumerate()
        .find_map(|(index, item)| Some(format!("{name}[{index}]: {}", fault(item)?)))
}

pub fn interval_or(interval: Option<Interval>, seconds: u64) -> Duration {
    interval.map_or(Duration::from_secs(seconds), |interval| interval.0)
}

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() { Err("it must not be empty") } else { Ok(Self(text)) }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T> TryFrom<Vec<T>> for Several<T> {
    type Error = &'static str;

    fn try_from(items: Vec<T>) -> Result<Self, Self::Error> {
        if items.is_empty() { Err("it must have at least one item") } else { Ok(Self(items)) }
    }
}

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Deref for Several<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl TryFrom<String> for Interval {
    type Error = go_time::DurationError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let nanoseconds = go_time::Duration::parse(text.as_bytes())?.0;
        Ok(Self(Duration::from_nanos(nanoseconds.try_into().unwrap_or_default())))
    }
}
