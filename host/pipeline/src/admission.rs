//! What the validating webhooks refuse. A refusal's first words are upstream's, which tools match.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;
use strew_engine::{Engine, Key, Object, Writer};

use crate::lookup::{Lookup, Territory};
use crate::spec::Stage;
use crate::{NAMESPACE, STAGE, TENANT_LABEL};

const PROTECTION_LABEL: &str = "app.edp.epam.com/edit-protection";

#[derive(Clone)]
pub struct Admission {
    pub(crate) engine: Arc<Engine>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) territory: Territory,
}

impl Admission {
    /// Validates a write to a CDPipeline or a Stage: a creation has no `old`, and a deletion no `new`.
    pub fn review(&self, old: Option<&Object>, new: Option<&Object>) -> Result<(), String> {
        let protected = |from| Err(format!("resource contains label that protects it from {from}"));
        match (old, new) {
            (None, Some(new)) if new.kind == STAGE => self.target_is_free(new),
            // By the new labels, so that one edit can lift the protection and change the spec.
            (Some(old), Some(new)) if forbids(new, "update") && meaning(old) != meaning(new) => {
                protected("modification")
            }
            (Some(old), None) if forbids(old, "delete") => protected("deletion"),
            _ => Ok(()),
        }
    }

    fn target_is_free(&self, stage: &Object) -> Result<(), String> {
        let stage = Stage::parse(Arc::new(stage.clone())).map_err(|error| error.message)?;
        let target = &*stage.spec.namespace;
        let reader = self.engine.untracked_reader(Instant::now());
        let others =
            Lookup { reader: &reader, territory: &self.territory }.stages_in(stage.tenant());
        let others = others.map_err(|error| error.message)?;
        if let Some(user) = others.iter().find(|other| other.shares_target_with(&stage)) {
            let (pipeline, name) = (&user.spec.cd_pipeline, user.object.name());
            return Err(format!(
                "namespace {target} is already used in CDPipeline {pipeline} Stage {name}"
            ));
        }

        let namespace = self.writer.get_live(&NAMESPACE, &Key::new("", target));
        let namespace =
            namespace.map_err(|error| format!("cannot look for namespace {target:?}: {error}"))?;
        let tenant =
            namespace.as_ref().and_then(|namespace| namespace.metadata.labels.get(TENANT_LABEL));
        match tenant {
            // A namespace that is its own tenant holds an installation of KubeRocketCI.
            Some(tenant)
                if tenant == target
                    || (tenant != stage.tenant() && stage.remote_cluster().is_none()) =>
            {
                Err(format!(
                    "namespace {target} is already used in the cluster, by the tenant {tenant}"
                ))
            }
            _ => Ok(()),
        }
    }
}

fn forbids(object: &Object, operation: &str) -> bool {
    let protection = object.metadata.labels.get(PROTECTION_LABEL).unwrap_or_default();
    protection.split('-').any(|each| each == operation)
}

/// The spec without its empty fields, which clients add and drop as they rewrite an object.
fn meaning(object: &Object) -> Value {
    fn prune(value: &mut Value) -> bool {
        match value {
            Value::Object(fields) => {
                fields.retain(|_, field| prune(field));
                !fields.is_empty()
            }
            Value::Array(items) => {
                for item in items.iter_mut() {
                    prune(item);
                }
                !items.is_empty()
            }
            other => !other.is_null() && *other != "",
        }
    }
    let mut spec = object.get("spec").unwrap_or_default();
    prune(&mut spec);
    spec
}
