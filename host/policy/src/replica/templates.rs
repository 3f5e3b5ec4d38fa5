//! Fills the hub templates of a root's replicas, one object definition after another.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use strew_engine::{ApiError, Evaluation, Key, Kind, Reader, Source, StringMap};
use strew_sandbox::{Dialect, Error, ErrorKind, HubOptions, Row};

use super::{Draft, Order, Replicator, scopes};
use crate::Options;
use crate::cache::everywhere;
use crate::lookups::{Identity, Lookups};
use crate::names::{INITIALIZATION_VECTOR, TEMPLATE_ERROR, TRIGGER_UPDATE};
use crate::root::{Definition, Root};

const ACCOUNT: Kind = Kind::known("v1", "ServiceAccount");
/// What Go prints for a field or a key that is absent.
const NO_VALUE: &str = "<no value>";

/// One replica whose templates are being filled.
pub(super) struct Filling<'a> {
    pub order: &'a Order<'a>,
    pub draft: Draft,
    /// Once there is one, the definitions that follow are left as they are.
    pub fault: Option<Error>,
    pub warnings: BTreeSet<String>,
    /// None if its templates are not to be filled.
    reading: Option<(Evaluation, Arc<Lookups>)>,
}

/// What the definitions so far have turned on, which stays on for those that follow.
#[derive(Clone, Copy, Default)]
struct Features {
    encrypts: bool,
    has_labels: bool,
}

/// Fills replicas of one root. An outage turns a replica into its error.
pub(super) fn fill(options: &Options, fillings: &mut [Result<Filling, Error>]) {
    let Some(root) = fillings.iter().flatten().next().map(|it| it.order.root) else { return };
    let mut features = Features::default();
    for definition in &root.templated {
        features.has_labels |= definition.names_cluster_labels;
        features.encrypts |= definition.turns_on_encryption;
        let dialect = Dialect::Hub(HubOptions {
            encrypts: features.encrypts,
            has_default_namespace: root.account.is_none(),
            denied_functions: options.template_function_denylist.clone(),
        });
        let rows = fillings.iter_mut().map(|it| it.as_mut().ok()?.row(definition, features));
        let rows = Vec::from_iter(rows);
        let items = fillings.iter().zip(&rows).filter_map(|(filling, row)| {
            Some((&filling.as_ref().ok()?.reading.as_ref()?.0, row.clone()?.ok()?))
        });
        let mut filled =
            Evaluation::render_each(&dialect, &definition.json, items.collect()).into_iter();
        for (place, row) in fillings.iter_mut().zip(rows) {
            let outcome =
                row.and_then(|row| row.map_or_else(|error| Some(Err(error)), |_| filled.next()));
            if let (Ok(filling), Some(outcome)) = (&mut *place, outcome)
                && let Err(outage) = filling.take(definition, features, outcome)
            {
                *place = Err(outage);
            }
        }
    }
}

impl<'a> Filling<'a> {
    pub fn start(replicator: &Replicator, order: &'a Order, draft: Draft) -> Result<Self, Error> {
        let Order { root, reader, cluster, secrets, vector, .. } = *order;
        let mut filling =
            Self { order, draft, fault: None, warnings: BTreeSet::new(), reading: None };
        let draft = &mut filling.draft;
        vector.iter().for_each(|it| draft.metadata.annotations.insert(INITIALIZATION_VECTOR, it));
        match identity(replicator, reader, root) {
            Err(fault) => {
                let fault = lasting(fault)?.at("/spec/hubTemplateOptions/serviceAccountName");
                for definition in &root.templated {
                    annotate(draft.definition(definition)?, TEMPLATE_ERROR, &fault.message);
                }
                filling.fault = root.templated.first().map(|_| fault);
            }
            Ok(_) if root.skips_templates => {}
            Ok(identity) => {
                draft.metadata.annotations.remove(TRIGGER_UPDATE);
                let confinement =
                    root.account.is_none().then(|| root.policy.namespace().to_owned());
                let engine = &replicator.engine;
                let lookups = Arc::new(Lookups::new(
                    engine.store.clone(),
                    identity,
                    confinement,
                    cluster,
                    secrets,
                ));
                let scope =
                    scopes::Templates { lookups: lookups.clone(), cipher: order.cipher.clone() };
                filling.reading =
                    Some((Evaluation::new(engine, reader, &root.policy, scope), lookups));
            }
        }
        Ok(filling)
    }

    /// What a definition is to be filled with, if it is to be.
    fn row(&mut self, definition: &Definition, features: Features) -> Option<Result<Row, Error>> {
        let (_, lookups) = self.reading.as_ref().filter(|_| self.fault.is_none())?;
        if let Some(vector) = self.vector(definition) {
            self.draft.metadata.annotations.insert(INITIALIZATION_VECTOR, &vector);
        }
        let labels = features.has_labels.then(|| cluster_labels(lookups, self.order.reader));
        Some(labels.transpose().map(|labels| context(self.order, &self.draft, labels.as_ref())))
    }

    /// Puts a filled definition, or why there is none, into the replica.
    fn take(
        &mut self,
        definition: &Definition,
        features: Features,
        filled: Result<String, Error>,
    ) -> Result<(), Error> {
        if filled.as_ref().is_ok_and(|json| json.contains(NO_VALUE))
            && !definition.json.contains(NO_VALUE)
        {
            let index = definition.index;
            self.warnings
                .insert(format!("a hub template in policy-templates[{index}] gives {NO_VALUE}"));
        }
        let outcome = filled.and_then(|json| serde_json::from_str(&json).map_err(Error::invalid));
        if let Some((_, lookups)) = &self.reading {
            // If it has failed, the fault says more.
            self.warnings.extend(lookups.take_warnings().into_iter().filter(|_| outcome.is_ok()));
            if !features.encrypts && lookups.has_read_secret() {
                let warning = "it reads a Secret without encryption, so its replicas may hold the \
                               values in clear: end the action with `| protect`";
                self.warnings.insert(warning.into());
            }
        }
        let vector = self.vector(definition);
        let target = self.draft.definition(definition)?;
        match outcome {
            Ok(value) => {
                *target = value;
                vector.iter().for_each(|vector| annotate(target, INITIALIZATION_VECTOR, vector));
            }
            Err(fault) => {
                let fault = self.fault.insert(lasting(fault.at(definition.pointer()))?);
                annotate(target, TEMPLATE_ERROR, &fault.message);
            }
        }
        Ok(())
    }

    fn vector(&self, definition: &Definition) -> Option<String> {
        self.order.cipher.as_ref().filter(|_| definition.turns_on_encryption).map(|it| it.vector())
    }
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
