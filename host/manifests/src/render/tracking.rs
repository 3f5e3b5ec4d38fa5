//! The annotations and the label by which Argo CD knows what an Application has deployed.

use serde_json::Value;

use super::{Document, Resource, ResourceId};
use crate::settings::Tracking;
use crate::{Error, Plan, Result};

const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const INSTALLATION_ID: &str = "argocd.argoproj.io/installation-id";
const MAX_LABEL_BYTES: usize = 63;

/// All that one Application's marks are made from.
#[derive(PartialEq, Eq)]
pub struct Marks {
    tracking: Tracking,
    instance: String,
    /// The destination's, which a cluster-scoped resource's ID names too.
    namespace: String,
}

impl Marks {
    pub fn new(plan: &Plan) -> Self {
        Self {
            tracking: plan.planner.settings.tracking.clone(),
            instance: plan.application.instance.clone(),
            namespace: plan.application.destination.namespace.clone(),
        }
    }

    pub fn validate(&self, id: &ResourceId, document: &Document) -> Result<()> {
        let marked =
            [("labels", self.tracking.label.is_some()), ("annotations", self.tracking.annotates)];
        let mut fields = marked.into_iter().zip(document.can_be_marked);
        match fields.find(|((_, is_marked), can_be)| *is_marked && !can_be && !id.kind.is_crd()) {
            Some(((field, _), _)) => Err(Error::invalid(format_args!(
                "the metadata of {id} must be a map, and its {field} strings"
            ))),
            None => Ok(()),
        }
    }

    pub fn apply(&self, Resource { id, document }: &Resource, object: &mut Value) {
        let Tracking { annotates, label, installation } = &self.tracking;
        if id.kind.is_crd() || object.get("metadata") == Some(&Value::Null) {
            return;
        }
        if *annotates {
            let namespace = if id.namespace.is_empty() { &self.namespace } else { &id.namespace };
            let (group, kind) = (&id.kind.group, &id.kind.kind);
            let annotations = &mut object["metadata"]["annotations"];
            annotations[TRACKING_ID] =
                format!("{}:{group}/{kind}:{namespace}/{}", self.instance, document.name).into();
            match (installation, annotations.as_object_mut()) {
                (None, Some(annotations)) => _ = annotations.remove(INSTALLATION_ID),
                _ => annotations[INSTALLATION_ID] = installation.clone().into(),
            }
        }
        if let Some(key) = label {
            let mut value = self.instance.as_str();
            if *annotates && value.len() > MAX_LABEL_BYTES {
                let cut = &value[..value.floor_char_boundary(MAX_LABEL_BYTES)];
                value = cut.trim_end_matches(|last: char| !last.is_ascii_alphanumeric());
            }
            object["metadata"]["labels"][key] = value.into();
        }
    }
}
