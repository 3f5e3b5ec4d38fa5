//! What the commands that write nothing learn of a parent.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use strew_sandbox::{DroppedRow, Error, Row};

use crate::guard::Prunes;
use crate::{
    ApiError, CONTROLS, Change, Engine, Guarded, Guards, Key, Kind, Object, Plan, Reader, is_paused,
};

/// What an engine is for. It decides how much an evaluation has to tell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only the wanted objects.
    Make,
    /// Also what exists. A selection from a kind of which nothing is known is an error.
    Compare,
    /// Also the facts behind each object.
    Explain,
}

/// What an API would make of one parent.
pub struct Rendering {
    pub parent: Arc<Object>,
    /// As they would be afterwards.
    pub objects: Vec<Arc<Object>>,
    /// Their pointers are into the parent.
    pub problems: Vec<Error>,
    /// Problems that each spoil only the child for one cluster, by that cluster.
    pub failing: BTreeMap<String, Error>,
    /// What decides where its children go, if the files are too few to tell where that is.
    pub unknown_placement: Option<String>,
    /// When comparing: how many children are left out of `objects`, since both sides have the
    /// same inputs for them.
    pub unchanged: usize,
    /// How many children were evaluated one by one.
    pub evaluations: usize,
    /// When comparing: children as they would be if every Secret were a stand-in. Whatever these
    /// hold may be shown.
    pub without_secrets: Vec<Object>,
    /// When comparing: those of the objects that exist, as they are now.
    pub existing: Vec<Arc<Object>>,
    /// When comparing: the children that would be deleted.
    pub pruned: Vec<Arc<Object>>,
    /// When comparing: why those deletions would wait for a person.
    pub hold: Option<String>,
    /// Whether all of its writes would wait.
    pub is_paused: bool,
    /// When comparing: the closed gate for which all of its writes would wait.
    pub freeze: Option<String>,
    /// When comparing: how a new revision would be staged, in a few sentences.
    pub staging: Vec<String>,
    /// Whether a module was shown what a Secret holds.
    pub has_read_secrets: bool,
    /// Whether a parent of this kind needs no grant to put a Secret's values in its children.
    pub reads_secrets_freely: bool,
    pub facts: Vec<Fact>,
}

/// Something that explains an object, or the lack of one.
#[derive(Clone)]
pub enum Fact {
    Made {
        object: Key,
        row: Row,
        /// The part of the parent that gave the row.
        generator: Option<String>,
        /// The parts of the parent that the object is filled from. The first that has a field wins.
        templates: Vec<String>,
    },
    Dropped(DroppedRow),
    /// The clusters that a selector has left out. They are worked out only when they are asked for,
    /// since each of many parents may leave out nearly all.
    Unselected(Arc<Unselected>),
    Transformed {
        before: Arc<Object>,
        after: Arc<Object>,
        account: String,
    },
    /// A commit or a module.
    Used(String),
    Read(Read),
}

/// Gives the row of the cluster with this name if that was left out, or else the rows of all.
pub type Unselected = dyn Fn(Option<&str>) -> Vec<DroppedRow> + Send + Sync;

/// An object that was asked for.
#[derive(Clone)]
pub struct Read {
    /// It may be named as a URL names it.
    pub kind: Kind,
    pub key: Key,
    pub exists: bool,
    /// The one child that it was read for, if not for all.
    pub child: Option<Key>,
}

impl Fact {
    /// The rows that it has left out. Given a cluster's name, it may skip those of other clusters.
    pub fn dropped(&self, cluster: Option<&str>) -> Vec<DroppedRow> {
        match self {
            Self::Dropped(row) => vec![row.clone()],
            Self::Unselected(unselected) => unselected(cluster),
            _ => Vec::new(),
        }
    }
}

impl Read {
    pub fn is_of(&self, object: &Object) -> bool {
        self.kind.names(&object.kind) && self.key == object.key()
    }
}

impl Rendering {
    pub fn of(parent: Arc<Object>) -> Self {
        let (objects, problems, existing, pruned, facts) = Default::default();
        Self {
            is_paused: is_paused(&parent),
            parent,
            objects,
            problems,
            existing,
            pruned,
            facts,
            failing: BTreeMap::new(),
            unknown_placement: None,
            unchanged: 0,
            evaluations: 0,
            without_secrets: Vec::new(),
            hold: None,
            freeze: None,
            staging: Vec::new(),
            has_read_secrets: false,
            reads_secrets_freely: false,
        }
    }

    /// Shows what the controller would make of a plan, as its guards would check it once the
    /// unwanted children have settled. They know nothing here of deletions that went before.
    pub fn show(&mut self, engine: &Engine, mut plan: Plan) -> Result<(), Error> {
        let compares = engine.purpose == Purpose::Compare;
        if !compares {
            plan.pruning = None;
        } else if plan.pruning.as_ref().is_some_and(|pruning| !pruning.prunes.is_empty())
            || plan.changes.iter().any(|change| !matches!(change, Change::Keep(_)))
        {
            plan.parent = as_applied(engine, &plan.parent);
        }
        let recorded = plan.conventions.recorded_hold(&plan.parent)?;
        let Guarded { plan, prunes, .. } =
            Guards::default().check(engine, plan, recorded.as_deref(), Instant::now());
        let shown = |child: &Arc<Object>| Arc::new(plan.conventions.definition(child));
        self.is_paused = is_paused(&plan.parent);
        for change in plan.changes {
            // One without a UID is the other side of a comparison, which has it already.
            let live = change.before().filter(|live| compares && live.metadata.uid.is_some());
            self.existing.extend(live.map(shown));
            match change {
                Change::Create(wanted) => self.objects.push(wanted),
                Change::Conflict(objection) => self.problems.push(Error::invalid(objection)),
                _ => self.objects.extend(change.after().map(|after| {
                    let mut shown = plan.conventions.definition(after);
                    // Owners are left out, unless taking the child on is part of the change.
                    if live.is_some_and(|live| live.metadata.controller().is_none()) {
                        shown
                            .metadata
                            .owner_references
                            .extend(after.metadata.controller().cloned());
                    }
                    Arc::new(shown)
                })),
            }
        }
        let doomed = plan.pruning.iter().flat_map(|pruning| pruning.deletions());
        let doomed = doomed.filter(|_| prunes != Prunes::Wait);
        self.pruned.extend(doomed.map(|it| shown(it.revised.as_ref().unwrap_or(&it.live))));
        if let Prunes::Held(message) = prunes {
            self.hold = Some(message);
        }
        Ok(())
    }

    /// Takes what a reader has learnt along the way.
    pub fn absorb(&mut self, reader: &Reader) {
        self.has_read_secrets |= reader.has_read_secrets();
        self.facts.extend(reader.take_facts());
    }

    /// The same, for a reader that has served only one child.
    pub fn absorb_for(&mut self, reader: &Reader, child: &Key) {
        let earlier = self.facts.len();
        self.absorb(reader);
        for fact in &mut self.facts[earlier..] {
            if let Fact::Read(read) = fact {
                read.child = Some(child.clone());
            }
        }
    }

    /// Each cluster's problem, and then the parent's own.
    pub fn all_problems(&self) -> impl Iterator<Item = Error> {
        let on_cluster = |(cluster, problem): (&String, &Error)| {
            problem.clone().context(format_args!("cluster {cluster}"))
        };
        self.failing.iter().map(on_cluster).chain(self.problems.iter().cloned())
    }

    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        self.facts.iter().filter_map(|it| if let Fact::Read(read) = it { Some(read) } else { None })
    }
}

/// A parent from a file, as the cluster would have it once that is applied: with its status, and
/// with the annotations by which it has been steered by hand.
fn as_applied(engine: &Engine, parent: &Arc<Object>) -> Arc<Object> {
    let Some(api) = engine.store.server().filter(|_| parent.metadata.uid.is_none()) else {
        return parent.clone();
    };
    let found =
        api.runtime().block_on(api.get_with_manual_annotations(&parent.kind, &parent.key()));
    let (live, manual) = match found {
        Ok(found) => found,
        Err(ApiError::Refused { code: 404, .. } | ApiError::NoSuchKind(_)) => {
            return parent.clone();
        }
        Err(error) => {
            tracing::warn!("cannot tell whether {parent} is paused or held already: {error}");
            return parent.clone();
        }
    };
    let mut applied = Object::clone(parent);
    applied.copy_field("status", &live);
    for key in CONTROLS.into_iter().filter(|key| manual.contains(*key)) {
        if let (None, Some(value)) = (parent.annotation(key), live.annotation(key)) {
            applied.metadata.annotations.insert(key, value);
        }
    }
    Arc::new(applied)
}
