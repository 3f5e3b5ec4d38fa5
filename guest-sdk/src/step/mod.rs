//! Promotion steps, the only modules with side effects.

pub mod changes;
pub mod network;
pub mod repositories;
pub mod tools;
pub mod workspace;

use std::fmt::Display;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Result;

/// One step of a Promotion. Export it with [`step!`](crate::step!).
///
/// ```
/// # use strew_sdk::step::{Outcome, Step, StepContext, workspace};
/// # use strew_sdk::{Result, json, testing::FakeHost};
/// struct CountLines;
///
/// impl Step for CountLines {
///     type Config = String;
///
///     fn perform(path: String, _: &StepContext) -> Result<Outcome> {
///         let lines = workspace::read_text(&path)?.lines().count();
///         Outcome::succeeded().with_output(&json!({"lines": lines}))
///     }
/// }
///
/// let host = FakeHost::new().with_file("notes.txt", "a\nb\n");
/// let outcome = host.perform::<CountLines>(json!("notes.txt")).unwrap();
/// assert_eq!(outcome.output.as_deref(), Some(r#"{"lines":2}"#));
/// ```
pub trait Step {
    /// The step's `config`, with every expression evaluated.
    type Config: DeserializeOwned;

    /// Does the work. It may be asked to again after a restart, so it should be idempotent.
    ///
    /// An [unavailable](crate::Error::unavailable) error is tried again, as often as the step's
    /// `retry` allows. Any other fails the step.
    fn perform(config: Self::Config, context: &StepContext) -> Result<Outcome>;

    /// For a module that stands in for several steps, and so needs to know which one is meant.
    fn perform_as(_uses: &str, config: &str, context: &StepContext) -> Result<Outcome> {
        Self::perform(crate::row::parse_spec(config)?, context)
    }
}

/// What a step knows besides its configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepContext {
    /// The Project's name.
    pub project: String,
    /// The Stage's name.
    pub stage: String,
    /// The Promotion's name.
    pub promotion: String,
    /// The step's own name within the Promotion.
    pub alias: String,
    /// Who asked for the Promotion. Empty if nobody did.
    pub actor: String,
    /// The root of Kargo's web interface, if there is one.
    pub ui_url: String,
    /// The name of the Freight that is being promoted.
    pub target: String,
    /// A JSON list of all the Freight that the Stage will then have.
    pub freight: String,
    /// What this step put out when it last ran, as JSON, or `null`.
    pub previous_output: String,
}

/// What a step answers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// How far it has come.
    pub status: Status,
    /// For the Promotion's status. While the step is running, what it waits for.
    pub message: String,
    /// See [`Self::with_output`].
    pub output: Option<String>,
    /// See [`Self::polling`]. A step that failed and sets it is tried again.
    pub poll_seconds: Option<u32>,
    /// Those whose health is to be the Stage's.
    pub applications: Vec<Application>,
}

/// How far a step has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Status {
    /// It has done its work.
    Succeeded,
    /// There was nothing to do.
    Skipped,
    /// It waits for something.
    Running,
    /// It worked, and the answer is no.
    Failed,
    /// It cannot work, and trying again would not help.
    Errored,
}

/// An Argo CD Application.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Application {
    /// Its namespace.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The revision that each source must be at. An empty one may be at any.
    pub revisions: Vec<String>,
}

impl Outcome {
    /// It has done its work.
    pub fn succeeded() -> Self {
        Self::new(Status::Succeeded, "")
    }

    /// There was nothing to do.
    pub fn skipped() -> Self {
        Self::new(Status::Skipped, "")
    }

    /// It is to run again later, or when an object that it read changes.
    pub fn waiting(for_what: impl Display) -> Self {
        Self::new(Status::Running, for_what)
    }

    /// It worked, and the answer is no.
    pub fn failed(reason: impl Display) -> Self {
        Self::new(Status::Failed, reason)
    }

    /// It cannot work, and trying again would not help.
    pub fn errored(reason: impl Display) -> Self {
        Self::new(Status::Errored, reason)
    }

    /// Gives later steps an object, as `outputs.ALIAS`.
    pub fn with_output(self, output: &impl Serialize) -> Result<Self> {
        Ok(Self { output: Some(serde_json::to_string(output)?), ..self })
    }

    /// Says how soon a waiting step is to run again. Less than ten seconds counts as ten.
    pub fn polling(self, interval: Duration) -> Self {
        Self { poll_seconds: Some(interval.as_secs().try_into().unwrap_or(u32::MAX)), ..self }
    }

    fn new(status: Status, message: impl Display) -> Self {
        let (output, poll_seconds, applications) = Default::default();
        Self { status, message: message.to_string(), output, poll_seconds, applications }
    }
}

/// Makes a [`Step`](crate::step::Step) the module's export.
#[macro_export]
macro_rules! step {
    ($implementation:ty) => {
        $crate::export!($implementation, step, export_step);
    };
}
