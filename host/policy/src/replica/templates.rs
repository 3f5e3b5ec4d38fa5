//! Fills a replica's hub templates, one object definition after another.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use strew_engine::{ApiError, Evaluation, Key, Kind, Reader, Source, StringMap};
use strew_sandbox::{Dialect, Error, ErrorKind, HubOptions, Row};

use super::{Draft, Order, Replicator, scopes};
use crate::cache::everywhere;
use crate::lookups::{Identity, Lookups};
use crate::names::{INITIALIZATION_VECTOR, TEMPLATE_ERROR, TRIGGER_UPDATE};
use crate::root::{Definition, Root};

const ACCOUNT: Kind = Kind::known("v1", "ServiceAccount");
/// What Go prints for a field or a key that is absent.
const NO_VALUE: &str = "<no value>";

#[derive(Default)]
pub struct Filled {
    pub fault: Option<Error>,
    pub warnings: BTreeSet<String>,
}

pub fn fill(
    replicator: &Replicator,
    reader: &Arc<Reader>,
    order: &Order,
    draft: &mut Draft,
) -> Result<Filled, Error> {
    let (root, mut filled) = (order.root, Filled::default());
    let identity = match identity(replicator, reader, root) {
        Ok(identity) => identity,
        Err(fault) => {
            let fault = lasting(fault)?.at("/spec/hubTemplateOptions/serviceAccountName");
            for definition in &root.templated {
                annotate(draft.definition(definition)?, TEMPLATE_ERROR, &fault.message);
            }
            return Ok(Filled { fault: root.templated.first().map(|_| fault), ..filled });
        }
    };
    if root.skips_templates {
        return Ok(filled);
    }
    draft.metadata.annotations.remove(TRIGGER_UPDATE);

    let confinement = root.account.is_none().then(|| root.policy.namespace().to_owned());
    let engine = &replicator.engine;
    let lookups = Lookups::new(
        engine.store.clone(),
        identity,
        confinement.clone(),
        order.cluster,
        order.secrets,
    );
    let lookups = Arc::new(lookups);
    let scope = scopes::Templates { lookups: lookups.clone(), cipher: order.cipher.clone() };
    let evaluation = Evaluation::new(engine, reader, &root.policy, scope);

    // Once a definition has turned either on, it stays on for those that follow.
    let (mut encrypts, mut has_labels) = (false, false);
    for definition in &root.templated {
        has_labels |= definition.names_cluster_labels;
        encrypts |= definition.turns_on_encryption;
        let vector = order.cipher.as_ref().filter(|_| definition.turns_on_encryption);
        let vector = vector.map(|cipher| cipher.vector());
        if let Some(vector) = &vector {
            draft.metadata.annotations.insert(INITIALIZATION_VECTOR, vector);
        }
        let dialect = Dialect::Hub(HubOptions {
            encrypts,
            has_default_namespace: confinement.is_some(),
            denied_functions: replicator.options.template_function_denylist.clone(),
        });
        let labels = has_labels.then(|| cluster_labels(&lookups, reader)).transpose();
        let outcome = labels.and_then(|labels| {
            let row = context(order, draft, labels.as_ref());
            let json = evaluation.render_one(dialect, definition.json.clone(), row)?;
            if json.contains(NO_VALUE) && !definition.json.contains(NO_VALUE) {
                let index = definition.index;
                lookups
                    .warn(format!("a hub template in policy-templates[{index}] gives {NO_VALUE}"));
            }
            serde_json::from_str(&json).map_err(Error::invalid)
        });
        // If it has failed, the fault says more.
        filled.warnings.extend(lookups.take_warnings().into_iter().filter(|_| outcome.is_ok()));
        if !encrypts && lookups.has_read_secret() {
            let warning = "it reads a Secret without encryption, so its replicas may hold the values \
                           in clear: end the action with `| protect`";
            filled.warnings.insert(warning.into());
        }

        let target = draft.definition(definition)?;
        match outcome {
            Ok(value) => *target = value,
            Err(fault) => {
                let fault = lasting(fault.at(definition.pointer()))?;
                annotate(target, TEMPLATE_ERROR, &fault.message);
                return Ok(Filled { fault: Some(fault), ..filled });
            }
        }
        vector.iter().for_each(|vector| annotate(target, INITIALIZATION_VECTOR, vector));
    }
    Ok(filled)
}

/// A fault is written into the replica, but an outage must leave the replica as it is.
fn lasting(fault: Error) -> Result<Error, Error> {
    if fault.kind == ErrorKind::Unavailable { Err(fault) } else { Ok(fault) }
}

fn identity(replicator: &Replicator, reader: &Reader, root: &Root) -> Result<Arc<Identity>, Error> {
    let identities = &replicator.identities;
    let Some(name) = &root.account else { return Ok(identities.own.clone()) };
    let key = Key::new(root.policy.namespace(), name);
    if !replicator.engine.store.is_watching() {
        tracing::info!("lookups were not checked against what ServiceAccount {key} may read");
        if !reader.describes(&everywhere(ACCOUNT)) {
            return Ok(identities.own.clone());
        }
    }
    let source = Source::new(ACCOUNT, Some(&key.namespace)).named(name);
    let account =
        reader.get(&source, key.clone(), |old, new| old.metadata.uid == new.metadata.uid)?;
    let named = format!("the service account in hubTemplateOptions.serviceAccountName ({key})");
    let account = account.ok_or_else(|| Error::invalid(format_args!("{named} does not exist")))?;
    identities.of(&account).map_err(|cause| {
        let message = format!("failed to set up the template resolver for {named}: {cause}");
        match cause {
            ApiError::Refused { code: 401 | 403, .. } => Error::denied(message),
            _ => Error::unavailable(message),
        }
    })
}

fn cluster_labels(lookups: &Lookups, reader: &Reader) -> Result<StringMap, Error> {
    lookups.cluster_labels(reader).map_err(|error| match error.kind {
        ErrorKind::Unavailable => error.context("cannot fill .ManagedClusterLabels"),
        _ => error.context("the context transformer failed at options.ContextTransformers[0]"),
    })
}

/// What `.` is in a template. Null stands for Go's nil map.
fn context(order: &Order, draft: &Draft, cluster_labels: Option<&StringMap>) -> Row {
    let root = &order.root.policy.metadata;
    // Upstream makes the replica's labels in the root's own map, if the root has one.
    let labels = (!root.labels.is_empty()).then_some(&draft.metadata.labels);
    let parameters = json!({
        "ManagedClusterName": order.cluster,
        "ManagedClusterLabels": cluster_labels.filter(|labels| !labels.is_empty()),
        "PolicyMetadata": {
            "name": root.name,
            "namespace": root.namespace,
            "labels": labels,
            "annotations": order.root.is_annotated.then_some(&root.annotations),
        },
    });
    let (typed, provenance) = Default::default();
    Row { parameters: parameters.to_string(), typed, provenance }
}

/// Like upstream, leaves alone what is no Kubernetes object, and replaces malformed annotations.
fn annotate(definition: &mut Value, key: &str, value: &str) {
    let is_object = definition["kind"].as_str().is_some_and(|kind| !kind.is_empty());
    if is_object && matches!(definition["metadata"], Value::Object(_) | Value::Null) {
        let annotations = &mut definition["metadata"]["annotations"];
        let mut entries: StringMap = serde_json::from_value(annotations.take()).unwrap_or_default();
        entries.insert(key, value);
        *annotations = json!(entries);
    }
}

impl Draft {
    fn definition(&mut self, definition: &Definition) -> Result<&mut Value, Error> {
        let template = self.spec.templates.get_mut(definition.index);
        let template =
            template.ok_or_else(|| Error::invalid("the replica module lost a template"))?;
        Ok(&mut template.object_definition)
    }
}
