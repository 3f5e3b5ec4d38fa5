//! Compares what is wanted with what exists. Nothing here touches a cluster.

mod write;

use std::collections::HashSet;
use std::sync::Arc;

use strew_sandbox::Error;

pub use self::write::Write;
use crate::{Evidence, Object, Threshold};

/// What it would take to give one parent the children that it wants. Whatever decides what a write
/// does is in here, so that a preview cannot disagree with the controller.
pub struct Plan {
    pub parent: Arc<Object>,
    pub conventions: &'static dyn Conventions,
    /// In the order in which the children were wanted.
    pub changes: Vec<Change>,
    /// None if no child may be deleted.
    pub pruning: Option<Pruning>,
}

pub enum Change {
    /// The child stays as it is.
    Keep(Arc<Object>),
    Create(Arc<Object>),
    /// Only the fields that differ are written.
    Update {
        live: Arc<Object>,
        revised: Arc<Object>,
    },
    /// The child is written whole, for a cache that holds too little of it to tell what differs.
    Replace {
        live: Arc<Object>,
        revised: Arc<Object>,
    },
    /// The object exists, and is not this parent's to change.
    Conflict(String),
}

/// The children that are no longer wanted, and what the guards need to check their deletion.
pub struct Pruning {
    /// Sorted by namespace and name.
    pub prunes: Vec<Prune>,
    /// How many children the parent has that are not being deleted.
    pub size: usize,
    pub certainty: Certainty,
    /// The controller's, which the parent's annotation overrides.
    pub threshold: Threshold,
    /// The reads by which these are unwanted. Nothing is pruned once they have changed.
    pub evidence: Evidence,
}

pub struct Prune {
    pub live: Arc<Object>,
    /// What the child is changed into first, as when it loses a finalizer.
    pub revised: Option<Arc<Object>>,
}

/// Whether all that a parent wants is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    Complete,
    /// Up to this many of the prunes may be wanted after all, so none is deleted.
    Partial {
        unknown: usize,
    },
}

/// How an API's upstream words what becomes of a plan.
pub trait Conventions: Sync {
    /// The message of the hold that a parent's status records.
    fn recorded_hold(&self, _parent: &Object) -> Result<Option<String>, Error> {
        Ok(None)
    }

    /// The write that records a hold there.
    fn record_hold(&self, _parent: &Arc<Object>, _message: &str) -> Result<Option<Write>, Error> {
        Ok(None)
    }

    /// The reason and message of the parent's Event for a write that has been made.
    fn event(&self, _write: &Write, _is_prune: bool) -> Option<(&'static str, String)> {
        None
    }

    /// The reason of a failure to prune.
    fn pruning_failed(&self) -> &'static str {
        "DeletionFailed"
    }

    /// A child as a preview shows it: without what the cluster and the cache have added.
    fn definition(&self, child: &Object) -> Object {
        child.definition()
    }
}

impl Plan {
    /// A plan that deletes nothing.
    pub fn of(
        parent: &Arc<Object>,
        conventions: &'static dyn Conventions,
        changes: Vec<Change>,
    ) -> Self {
        Self { parent: parent.clone(), conventions, changes, pruning: None }
    }
}

impl Change {
    /// An update, or none if nothing is revised.
    pub fn between(live: Arc<Object>, revised: Option<Object>) -> Self {
        match revised {
            Some(revised) => Self::Update { live, revised: Arc::new(revised) },
            None => Self::Keep(live),
        }
    }

    /// The child as it is now, if it exists.
    pub fn before(&self) -> Option<&Arc<Object>> {
        match self {
            Self::Keep(live) | Self::Update { live, .. } | Self::Replace { live, .. } => Some(live),
            Self::Create(_) | Self::Conflict(_) => None,
        }
    }

    /// The child as it is to be.
    pub fn after(&self) -> Option<&Arc<Object>> {
        match self {
            Self::Keep(after)
            | Self::Create(after)
            | Self::Update { revised: after, .. }
            | Self::Replace { revised: after, .. } => Some(after),
            Self::Conflict(_) => None,
        }
    }

    pub(crate) fn write(&self) -> Option<Write> {
        match self {
            Self::Create(wanted) => Some(Write::Create(wanted.clone())),
            Self::Update { live, revised } => Some(Write::update(live.clone(), revised)),
            Self::Replace { revised, .. } => Some(Write::Replace(revised.clone())),
            Self::Keep(_) | Self::Conflict(_) => None,
        }
    }
}

impl Pruning {
    /// Prunes each of a parent's children that is not among the wanted ones.
    pub fn of_unwanted<'a>(
        children: &[Arc<Object>],
        wanted: impl Iterator<Item = (&'a str, &'a str)>,
        threshold: Threshold,
        evidence: Evidence,
    ) -> Self {
        let wanted: HashSet<_> = wanted.collect();
        let unwanted = children.iter().filter(|it| !wanted.contains(&(it.namespace(), it.name())));
        Self {
            prunes: unwanted.map(|live| Prune { live: live.clone(), revised: None }).collect(),
            size: children.iter().filter(|child| !child.metadata.is_terminating()).count(),
            certainty: Certainty::Complete,
            threshold,
            evidence,
        }
    }

    /// The children that are to be deleted, and are not on their way already.
    pub(crate) fn deletions(&self) -> impl Iterator<Item = &Prune> {
        self.prunes.iter().filter(|prune| !prune.live.metadata.is_terminating())
    }
}
