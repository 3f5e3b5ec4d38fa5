//! What would become of one object.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strew_engine::Object;
use strew_sources::git::redact;

use super::fields::{self, Field, Lists};
use super::mask::Mask;
use super::resource::Delta;
use crate::apis::APIS;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Change,
    Create,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub action: Action,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// What makes it. For a resource, what makes its Application.
    pub parent: String,
    pub cluster: Option<String>,
    /// For a deletion: whether what the object deployed goes with it.
    pub takes_workloads: bool,
    pub parent_is_removed: bool,
    /// Whether it would wait for a person, since its parent is paused or the brake would hold it.
    pub held: bool,
    pub fields: Arc<[Field]>,
    #[serde(skip)]
    pub subject: Subject,
}

/// The thing that changes, before and after.
pub enum Subject {
    /// A parent, a project, or what a parent makes.
    Object { states: [Option<Arc<Object>>; 2], mask: Arc<Mask> },
    /// One of an Application's manifests.
    Resource { application: Arc<str>, removal: Option<Removal>, delta: Arc<Delta> },
}

/// What happens to a resource that is no longer rendered.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Removal {
    Pruned,
    /// It goes in the cascading deletion of its Application.
    Cascaded,
    /// A sync option or its kind keeps it.
    Kept,
    /// Its Application goes to another cluster, and Argo CD does not look back.
    Abandoned,
    /// It only ran during a sync.
    Hook,
}

impl Change {
    /// Its fields are left to [`Self::find_fields`].
    pub fn new(
        parent: String,
        states: [Option<&Arc<Object>>; 2],
        mask: &Arc<Mask>,
    ) -> Option<Self> {
        let (action, object) = (Action::between(&states), states[1].or(states[0])?);
        Some(Self {
            action,
            kind: object.kind.to_string(),
            namespace: object.namespace().into(),
            name: object.name().into(),
            parent,
            cluster: APIS.iter().find_map(|api| api.cluster_of(object)).map(|it| redact(&it)),
            takes_workloads: action == Action::Delete
                && APIS.iter().any(|api| api.takes_workloads(object)),
            parent_is_removed: false,
            held: false,
            fields: Arc::default(),
            subject: Subject::Object {
                states: states.map(Option::<&_>::cloned),
                mask: mask.clone(),
            },
        })
    }

    pub fn find_fields(&mut self) {
        if let (Action::Change, [Some(before), Some(after)]) = (self.action, self.states()) {
            self.fields = fields::between(&before, &after, Lists::ByIndex).into();
        }
    }

    /// The object before and after, fit to be shown.
    pub fn states(&self) -> [Option<Value>; 2] {
        match &self.subject {
            Subject::Resource { delta, .. } => delta.states(),
            Subject::Object { states, mask } => {
                let mut states =
                    states.each_ref().map(|state| state.as_deref().map(fields::value_of));
                mask.apply(&mut states);
                states
            }
        }
    }

    /// Replicas of one Policy share a name, and Applications mostly a namespace.
    pub fn title(&self) -> String {
        match &*self.namespace {
            "" => self.name.clone(),
            namespace => format!("{namespace}/{}", self.name),
        }
    }

    pub fn removal(&self) -> Option<Removal> {
        match self.subject {
            Subject::Resource { removal, .. } => removal,
            Subject::Object { .. } => None,
        }
    }

    /// Whether it is a resource that would be deleted from its cluster.
    pub fn is_prune(&self) -> bool {
        matches!(self.removal(), Some(Removal::Pruned | Removal::Cascaded))
    }

    /// For a resource: each image that it has, before and after, if the two differ.
    pub fn images(&self) -> &[[Option<String>; 2]] {
        match &self.subject {
            Subject::Resource { delta, .. } => &delta.images,
            Subject::Object { .. } => &[],
        }
    }

    pub(super) fn order(&self) -> impl Ord {
        (self.action, &self.kind, &self.parent, &self.namespace, &self.name, &self.cluster)
    }
}

impl Action {
    pub fn between<T>(states: &[Option<T>; 2]) -> Self {
        match states {
            [Some(_), Some(_)] => Self::Change,
            [None, _] => Self::Create,
            [_, None] => Self::Delete,
        }
    }
}
