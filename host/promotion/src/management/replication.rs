//! Copies shared Secrets and ConfigMaps that ask for it into every Project.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use strew_engine::{
    Action, Filter, Key, Metadata, Object, ReconcileError, Reconciler, Source, Write,
};
use strew_sandbox::Error;

use crate::lookup::everywhere;
use crate::operator::{Context, Operator};
use crate::{PROJECT, keys, try_all};

const CONTENT: [&str; 3] = ["data", "binaryData", "type"];

/// A Secret and a ConfigMap may have one name, so each kind has its own controller.
pub struct Replication<const OF_SECRETS: bool>(pub Source);

impl<const OF_SECRETS: bool> Reconciler for Replication<OF_SECRETS> {
    const NAME: &str = if OF_SECRETS { "shared-secret" } else { "shared-configmap" };

    type Operator = Operator;
    type Key = Key;
    type State = ();

    fn reconcile(&self, context: &Context, (): &mut ()) -> Result<Action, ReconcileError> {
        context.with_object(&self.0, |original| {
            let is_wanted = original.annotation(keys::REPLICATE_TO) == Some("*")
                && !original.metadata.is_terminating();
            match (is_wanted, original.metadata.has_finalizer(keys::FINALIZER)) {
                (false, false) => Ok(()),
                (true, false) => {
                    context.edit(&original, |it| it.metadata.add_finalizer(keys::FINALIZER))
                }
                (true, true) => each_project(context, &original, |project, live| {
                    replicate(context, &original, project, live)
                }),
                (false, true) => {
                    each_project(context, &original, |_, live| {
                        live.map_or(Ok(()), |copy| context.write(&Write::Delete(copy)))
                    })?;
                    context.edit(&original, |it| it.metadata.remove_finalizer(keys::FINALIZER))
                }
            }
        })
    }
}

/// Visits each Project with its copy, but for one that has an object of its own under the name.
fn each_project(
    context: &Context,
    original: &Object,
    visit: impl Fn(&str, Option<Arc<Object>>) -> Result<(), ReconcileError>,
) -> Result<(), ReconcileError> {
    let projects =
        context.reader.list(&everywhere(PROJECT), Filter::All, crate::lookup::existence)?;
    try_all(projects.iter().filter(|project| !project.metadata.is_terminating()), |project| {
        match context
            .operator
            .writer
            .get_live(&original.kind, &Key::new(project.name(), original.name()))
            .map_err(Error::unavailable)?
        {
            Some(own) if own.label(keys::REPLICATED_FROM).is_none() => Ok(()),
            copy => visit(project.name(), copy.map(Arc::new)),
        }
    })
}

fn replicate(
    context: &Context,
    original: &Object,
    project: &str,
    live: Option<Arc<Object>>,
) -> Result<(), ReconcileError> {
    let mut copy = live
        .as_deref()
        .cloned()
        .unwrap_or_else(|| Object::blank(original.kind.clone(), project, original.name()));
    CONTENT.into_iter().for_each(|field| copy.copy_field(field, original));
    let Metadata { labels, annotations, .. } = &mut copy.metadata;
    (*labels, *annotations) =
        (original.metadata.labels.clone(), original.metadata.annotations.clone());
    [keys::REPLICATE_TO, keys::REPLICATED_AT, Metadata::LAST_APPLIED]
        .into_iter()
        .for_each(|key| annotations.remove(key));
    let digest = digest(&copy);
    copy.metadata.labels.insert(keys::REPLICATED_FROM, original.name());
    copy.metadata.labels.insert(keys::REPLICATED_SHA, &digest);
    copy.metadata.annotations.insert(keys::REPLICATED_AT, &strew_engine::now());
    match live {
        None => context.create(copy),
        Some(live) if live.label(keys::REPLICATED_SHA) == Some(&digest) => Ok(()),
        Some(_) => context.write(&Write::Replace(Arc::new(copy))),
    }
}

fn digest(copy: &Object) -> String {
    use sha2::{Digest, Sha256};
    let content =
        BTreeMap::from(CONTENT.map(|field| (field, copy.get::<Value>(field).unwrap_or_default())));
    format!(
        "{:.16}",
        hex::encode(Sha256::digest(
            serde_json::json!([copy.metadata.labels, copy.metadata.annotations, content])
                .to_string()
        ))
    )
}
