//! What Argo CD's controller makes of the documents that an Application's sources give.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Document;
use super::tracking::Marks;
use crate::{GroupKind, Plan, Result};

/// All that one Application deploys.
pub struct Manifests {
    /// In the order in which they were rendered.
    pub resources: Vec<Resource>,
    /// What Argo CD would warn of.
    pub warnings: BTreeSet<String>,
    marks: Marks,
}

pub struct Resource {
    pub id: ResourceId,
    /// Applications that share a render share this.
    pub document: Arc<Document>,
}

/// What tells a resource from the others on its cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceId {
    pub kind: GroupKind,
    /// Empty if it is cluster-scoped.
    pub namespace: String,
    /// For one that has only a `generateName`: that, and its number among those that have the same.
    pub name: String,
}

impl Manifests {
    pub(super) fn new(plan: &Plan, documents: Vec<Arc<Document>>) -> Result<Self> {
        let (destination, settings) = (&plan.application.destination, &plan.planner.settings);
        let marks = Marks::new(plan);
        let defined: BTreeSet<_> =
            documents.iter().flat_map(|it| &it.defines_cluster_scoped).collect();
        let (mut by_id, mut warnings, mut unnamed) =
            (BTreeMap::new(), BTreeSet::new(), BTreeMap::new());
        for (position, document) in documents.iter().enumerate() {
            let kind = document.kind.clone();
            let namespace = match &document.namespace {
                _ if defined.contains(&kind)
                    || plan.capabilities.cluster_scoped.contains(&kind) =>
                {
                    ""
                }
                own if own.is_empty() => &destination.namespace,
                own => own,
            };
            let mut name = document.name.clone();
            if name.is_empty() && !document.generate_name.is_empty() {
                let number =
                    unnamed.entry(&document.generate_name).and_modify(|it| *it += 1).or_insert(1);
                name = format!("{}(generated {number})", document.generate_name);
            }
            let id = ResourceId { kind, namespace: namespace.to_owned(), name };
            if id.name.is_empty() {
                warnings.insert(format!("a {} has no name, so it cannot be applied", id.kind.kind));
            }
            marks.validate(&id, document)?;
            if settings.filter.excludes(&id.kind, &destination.server) {
                warnings.insert(format!("{id} is of a kind that Argo CD's settings leave out"));
            } else if by_id.insert(id.clone(), (position, document.clone())).is_some() {
                warnings.insert(format!("{id} is rendered more than once, and the last counts"));
            }
        }
        let mut resources: Vec<_> = by_id.into_iter().collect();
        resources.sort_by_key(|(_, (position, _))| *position);
        let resources = resources.into_iter().map(|(id, (_, document))| Resource { id, document });
        Ok(Self { resources: resources.collect(), warnings, marks })
    }

    /// One of its resources as Argo CD would apply it: in its namespace, and marked as tracked.
    pub fn applied(&self, resource: &Resource) -> Value {
        let mut object = resource.placed();
        self.marks.apply(resource, &mut object);
        object
    }

    /// Whether a document that both have is marked alike.
    pub fn is_marked_like(&self, other: &Self) -> bool {
        self.marks == other.marks
    }
}

impl Resource {
    /// The document, in the namespace that it goes to.
    pub fn placed(&self) -> Value {
        let mut object = self.document.value();
        let metadata = object.as_object_mut().map(|it| it.entry("metadata").or_insert(json!({})));
        if let Some(Value::Object(metadata)) = metadata {
            match &*self.id.namespace {
                "" => metadata.remove("namespace"),
                namespace => metadata.insert("namespace".into(), namespace.into()),
            };
        }
        object
    }
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &*self.namespace {
            "" => write!(f, "{} {}", self.kind.kind, self.name),
            namespace => write!(f, "{} {namespace}/{}", self.kind.kind, self.name),
        }
    }
}
