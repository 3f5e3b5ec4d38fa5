//! A root's revisions, which are kept in ControllerRevisions that it owns.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_labels::{Condition, Selector};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_engine::rollout::fingerprint;
use strew_engine::{Filter, Index, Kind, Object, Reader, Source};
use strew_sandbox::Error;

use crate::cache::unify_numbers;
use crate::root::Root;

const CONTROLLER_REVISION: Kind = Kind::known("apps/v1", "ControllerRevision");
const ROOT_UID: &str = "strew.dev/policy-uid";

/// One state of a root's spec.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Revision {
    spec: Value,
}

/// The revisions that are stored for one root, by name.
pub struct Revisions(pub BTreeMap<String, Arc<Object>>);

impl Revision {
    /// `disabled` takes effect at once, and so is no part of it.
    pub fn of(root: &Object) -> Result<Self, Error> {
        let mut spec: Value = root.spec()?;
        spec.as_object_mut()
            .into_iter()
            .for_each(|spec| _ = spec.insert("disabled".into(), false.into()));
        Ok(Self { spec }.canonical())
    }

    pub fn stored_in(stored: &Object) -> Self {
        stored.get::<Self>("data").unwrap_or_default().canonical()
    }

    pub fn name(&self) -> String {
        fingerprint(&self.spec)
    }

    /// The root as it would be with this spec, and its metadata of today.
    pub fn applied_to(&self, root: &Object) -> Result<Root, Error> {
        let mut policy = Object::new(root.kind.clone(), root.metadata.clone());
        policy.set("spec", &self.spec);
        Root::new(&policy)
    }

    /// The ControllerRevision that keeps it.
    pub fn to_stored(&self, root: &Object, number: i64) -> Object {
        // A root that is made anew must not meet the revisions of the old one.
        let uid = root.metadata.uid.as_deref().unwrap_or_default();
        let name = format!("{}-{}-{uid:.5}", root.name(), self.name());
        let mut stored = Object::blank(CONTROLLER_REVISION, root.namespace(), &name);
        stored.metadata.labels.insert(ROOT_UID, uid);
        stored.metadata.owner_references.push(root.as_controller());
        stored.set("data", self);
        stored.set("revision", &number);
        stored
    }

    fn canonical(mut self) -> Self {
        unify_numbers(&mut self.spec);
        self.spec.sort_all_objects();
        self
    }
}

impl Revisions {
    /// What the controller's role needs, which upstream's lacks.
    pub const RULE: &str = "{apiGroups: [apps], resources: [controllerrevisions], verbs: [list, watch, create, delete]}";

    /// Each goes by what it holds, so none can pass for another.
    pub fn of(root: &Object, reader: &Reader) -> Result<Self, strew_engine::ReadError> {
        static BY_ROOT: Index = Index {
            name: "root",
            values: |stored| {
                Vec::from_iter(
                    stored.label(ROOT_UID).map(|it| format!("{}/{it}", stored.namespace())),
                )
            },
        };
        let labelled = Selector::on(ROOT_UID, Condition::Present);
        let source = Source::new(CONTROLLER_REVISION, None).labelled(labelled);
        let own =
            format!("{}/{}", root.namespace(), root.metadata.uid.as_deref().unwrap_or_default());
        let stored = reader.list(&source, Filter::Indexed(&BY_ROOT, own), Object::same_content)?;
        Ok(Self(stored.into_iter().map(|it| (Revision::stored_in(&it).name(), it)).collect()))
    }

    pub fn next_number(&self) -> i64 {
        let numbers = self.0.values().filter_map(|stored| stored.get::<i64>("revision").ok());
        numbers.max().unwrap_or_default().saturating_add(1)
    }
}
