//! What the host and modules exchange, in the host's own types.
//!
//! Each version of the contract converts to these, in `crate::wit`, whose files document the
//! fields. Recordings hold them as JSON, so a field may be added with a default, but not renamed.

/// Gives each type the traits that all of the model has.
macro_rules! model {
    ($($item:item)+) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $item
    )+};
}

mod error;
pub mod gate;
mod reads;
pub mod step;

pub use self::error::{Error, ErrorKind, Position};
pub use self::reads::{Cluster, File, HttpRequest, HttpResponse, Query, Repository, Session};

/// Labels, annotations or headers.
pub type Pairs = Vec<(String, String)>;

model! {
    /// The object that a module acts for.
    pub struct Parent {
        pub api_version: String,
        pub kind: String,
        pub namespace: String,
        pub name: String,
        #[serde(default)]
        pub uid: String,
        #[serde(default)]
        pub labels: Pairs,
        #[serde(default)]
        pub annotations: Pairs,
    }

    /// One parameter set.
    pub struct Row {
        pub parameters: String,
        pub typed: Vec<String>,
        pub provenance: Vec<String>,
    }

    /// The template language of a parent.
    pub enum Dialect {
        Legacy,
        Go(Vec<String>),
        Hub(HubOptions),
    }

    pub struct HubOptions {
        pub encrypts: bool,
        pub has_default_namespace: bool,
        pub denied_functions: Vec<String>,
    }

    pub enum GeneratorName {
        BuiltIn(String),
        Custom(String),
    }

    pub struct GeneratorRequest {
        pub parent: Parent,
        pub spec: String,
        pub dialect: Dialect,
        pub inherited: Option<Row>,
        pub row_limit: u32,
    }

    pub struct Generated {
        pub rows: Vec<Row>,
        pub dropped: Vec<DroppedRow>,
        pub refresh_seconds: Option<u32>,
    }

    pub struct DroppedRow {
        pub provenance: Vec<String>,
        pub reason: String,
    }

    pub struct TemplateRequest {
        pub dialect: Dialect,
        pub document: String,
        pub rows: Vec<Row>,
    }

    /// An object that is about to be written, and the parameters that it is made for.
    pub struct Candidate {
        pub object: String,
        pub parameters: String,
    }

    pub enum Verdict {
        Keep,
        Change(String),
        Drop,
        Deny(String),
    }

    /// A cluster's name and labels.
    pub struct Target {
        pub name: String,
        pub labels: Pairs,
    }

    /// What a transform says of one candidate. A recording holds only the verdict.
    #[serde(transparent)]
    pub struct ReviewResult {
        pub verdict: Verdict,
        #[serde(skip)]
        pub warnings: Vec<String>,
    }

    #[derive(Copy)]
    pub enum LogLevel {
        Debug,
        Info,
        Warn,
        Error,
    }
}
