//! Gates, which decide whether a wave of a rollout, or a Promotion, may go on.

use std::fmt::Display;
use std::time::{Duration, SystemTime};

use serde::de::DeserializeOwned;

use crate::{Metadata, Parent, Result, Target};

/// Decides whether a change may go on. Export it with [`gate!`](crate::gate!).
///
/// ```
/// # use strew_sdk::gate::{Decision, Gate, Wave};
/// # use strew_sdk::{Result, Target, json, testing::FakeHost};
/// struct AtMost;
///
/// impl Gate for AtMost {
///     type Config = usize;
///
///     fn check(limit: usize, wave: &Wave) -> Result<Decision> {
///         Ok(if wave.clusters.len() > limit { Decision::wait("too many") } else { Decision::open() })
///     }
/// }
///
/// let host = FakeHost::new().with_cluster("a", &[]);
/// assert_eq!(host.check::<AtMost>(json!(0), &host.wave("prod")), Ok(Decision::wait("too many")));
/// ```
pub trait Gate {
    /// What its `module.yaml` has under `config`, or an empty map.
    type Config: DeserializeOwned;

    /// An error counts as a wait: it never opens the gate, and never causes a rollback.
    fn check(config: Self::Config, wave: &Wave) -> Result<Decision>;
}

/// What a gate is asked about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wave {
    /// The set, Policy or Stage.
    pub parent: Parent,
    /// The parent's labels, annotations and UID.
    pub metadata: Metadata,
    /// The `builtin` of its `module.yaml`, for a module that is several gates.
    pub built_in: String,
    /// Whether the wave has started.
    pub phase: Phase,
    /// What is being rolled out: a digest, or the name of a piece of Freight.
    pub revision: String,
    /// Empty if the parent has no waves.
    pub name: String,
    /// The clusters that it changes.
    pub clusters: Vec<Target>,
    /// When the phase began. A gate has no memory, so this is how far back it should look.
    pub since: SystemTime,
}

/// When a gate is asked, which its `module.yaml` says under `when`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Phase {
    /// Whether a wave may start.
    Before,
    /// Whether all is still well with it.
    During,
}

/// What a gate answers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the change may go on.
    pub state: State,
    /// For the parent's status.
    pub reason: String,
    /// See [`Self::recheck_in`].
    pub recheck: Option<Duration>,
}

/// Whether a change may go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It may.
    Open,
    /// Not yet. Deadlines do not run meanwhile.
    Wait,
    /// The revision is bad.
    Fail,
}

impl Decision {
    /// The change may go on.
    pub fn open() -> Self {
        Self { state: State::Open, reason: String::new(), recheck: None }
    }

    /// Not yet.
    pub fn wait(reason: impl Display) -> Self {
        Self { state: State::Wait, reason: reason.to_string(), recheck: None }
    }

    /// The revision is bad, so the rollout halts or goes back.
    pub fn fail(reason: impl Display) -> Self {
        Self { state: State::Fail, reason: reason.to_string(), recheck: None }
    }

    /// Has the gate asked again this soon, even if nothing that it has read changes.
    pub fn recheck_in(self, delay: Duration) -> Self {
        Self { recheck: Some(delay), ..self }
    }
}
