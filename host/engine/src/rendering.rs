//! What the commands that write nothing learn of a parent.

use std::sync::Arc;

use strew_sandbox::{DroppedRow, Error, Row};

use crate::{Key, Object, Reader};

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
    /// When comparing: those of the objects that exist, as they are now.
    pub existing: Vec<Arc<Object>>,
    /// When comparing: the children that would be deleted.
    pub pruned: Vec<Arc<Object>>,
    /// Why those deletions, or all writes, would have to wait.
    pub hindrance: Option<String>,
    /// Whether a module was shown what a Secret holds.
    pub has_read_secrets: bool,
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
    Judged {
        before: Arc<Object>,
        after: Arc<Object>,
        account: String,
    },
    /// A commit or a module.
    Used(String),
}

impl Rendering {
    pub fn of(parent: Arc<Object>) -> Self {
        let (objects, problems, existing, pruned, facts) = Default::default();
        Self {
            parent,
            objects,
            problems,
            existing,
            pruned,
            facts,
            hindrance: None,
            has_read_secrets: false,
        }
    }

    /// Takes what a reader has learnt along the way.
    pub fn absorb(&mut self, reader: &Reader) {
        self.has_read_secrets |= reader.secrets.any_shown();
        self.facts.extend(reader.take_facts());
    }
}
