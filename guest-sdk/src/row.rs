use std::fmt::Display;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_path_to_error::Segment;

use crate::{Error, Result};

/// One parameter set: what a generator yields and a template is filled with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// A JSON object.
    pub parameters: String,
    /// JSON pointers to what Go would type more narrowly than JSON does: a map or list of strings,
    /// a nil list, an integer. Templates can tell the difference.
    pub typed: Vec<String>,
    /// Where the row came from, such as a cluster or a file.
    pub provenance: Vec<String>,
}

/// What a generator gives.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Generated {
    /// Every row. What is missing here is deleted.
    pub rows: Vec<Row>,
    /// See [`Self::drop_row`].
    pub dropped: Vec<DroppedRow>,
    /// See [`Self::refresh_every`].
    pub refresh_seconds: Option<u32>,
}

/// A row that a generator left out, for users who ask why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DroppedRow {
    /// Where it came from.
    pub provenance: Vec<String>,
    /// Why it was left out.
    pub reason: String,
}

/// The template language of a parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Dialect {
    /// `{{key}}`, looked up in flat parameters.
    Legacy,
    /// Go's text/template with Sprig, and these options, such as `missingkey=error`.
    Go(Vec<String>),
    /// Open Cluster Management's hub templates, between `{{hub` and `hub}}`.
    Hub(HubOptions),
}

/// What a hub template may do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HubOptions {
    /// Whether `protect` works, and Secrets' values are encrypted.
    pub encrypts: bool,
    /// Whether a lookup may leave out its namespace.
    pub has_default_namespace: bool,
    /// The functions that the operator has forbidden.
    pub denied_functions: Vec<String>,
}

impl Row {
    /// A row of these parameters, which must serialise as a JSON object.
    pub fn new(parameters: &impl Serialize) -> Result<Self> {
        let parameters = serde_json::to_string(parameters)?;
        if !parameters.starts_with('{') {
            return Err(Error::invalid("a row's parameters must be an object"));
        }
        Ok(Self { parameters, typed: Vec::new(), provenance: Vec::new() })
    }

    /// Notes where the row came from, such as `cluster prod-1`.
    pub fn from_source(mut self, source: impl Display) -> Self {
        self.provenance.push(source.to_string());
        self
    }

    /// The parameters, as any type that can hold them.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T> {
        Ok(serde_json::from_str(&self.parameters)?)
    }
}

impl Generated {
    /// Notes that a row was left out, for users who ask why.
    pub fn drop_row(&mut self, provenance: Vec<String>, reason: impl Display) {
        self.dropped.push(DroppedRow { provenance, reason: reason.to_string() });
    }

    /// Asks the host to look again this often at the git and HTTP sources that were read, or to
    /// repeat the call if none was. Zero is never. Objects and clusters are watched, not polled.
    pub fn refresh_every(mut self, interval: Duration) -> Self {
        self.refresh_seconds = Some(interval.as_secs().try_into().unwrap_or(u32::MAX));
        self
    }
}

impl FromIterator<Row> for Generated {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self { rows: rows.into_iter().collect(), ..Self::default() }
    }
}

/// Reads a spec, and points any error at the field that caused it.
pub(crate) fn parse_spec<T: DeserializeOwned>(spec: &str) -> Result<T> {
    let mut json = serde_json::Deserializer::from_str(spec);
    serde_path_to_error::deserialize(&mut json).map_err(|error| {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(format!("/{index}")),
            Segment::Map { key } => Some(format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        // The line and column are those of JSON that the user never saw.
        let message = error.to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(start, _)| start);
        Error::invalid(message).at(steps.collect::<String>())
    })
}
