//! Keeps each cluster known in both forms: as a kubeconfig for Stages, and as Argo CD's Secret.

use std::sync::Arc;
use std::time::Duration;

use strew_engine::{
    Action, Key, Kind, Memo, Object, Reader, ReconcileError, Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::Operator;
use super::context::{Consult, Context};
use crate::cluster::eks;
use crate::cluster::kubeconfig::Kubeconfig;
use crate::lookup::same_data;

const TYPE_LABEL: &str = "app.edp.epam.com/cluster-type";
const CONNECTED: &str = "app.edp.epam.com/cluster-connected";
const ERROR: &str = "app.edp.epam.com/cluster-error";
const RETRY: Duration = Duration::from_secs(60);

pub struct ClusterSecrets;

#[derive(Default)]
pub struct State {
    counterpart: Memo<Object>,
}

impl Reconciler for ClusterSecrets {
    const NAME: &str = "cluster-secret";

    type Operator = Operator;
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        context: &Context,
        State { counterpart }: &mut State,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&context.operator.territory.cluster_secrets(), |secret| {
            if secret.metadata.is_terminating() {
                return Ok(());
            }
            let wanted = context.memo(counterpart, derive);
            let outcome = wanted.and_then(|wanted| store(context, &secret, wanted.clone()));
            let outcome = outcome.map_err(|error| context.classify(error));
            annotate(context, &secret, &outcome).and(outcome)
        })
    }

    fn shard_assignment(_: &Operator, _: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Default)
    }
}

/// The Secret's other form, once the cluster has answered.
fn derive(context: &Context) -> Result<Object, ReconcileError> {
    let source = context.operator.territory.cluster_secrets();
    let same = |old: &Object, new: &Object| same_data(old, new) && is_eks(old) == is_eks(new);
    let Ok(Some(secret)) = context.lookup().reader.get(&source, context.key.clone(), same) else {
        return Err(ReconcileError::Waiting);
    };
    let derived =
        if is_eks(&secret) { as_kubeconfig(context, &secret) } else { for_argo_cd(&secret) };
    let checked = derived.and_then(|(kubeconfig, counterpart)| {
        context.reader.approach(secret.name())?;
        let answer = kubeconfig.connect(&context.operator.writer)?.reach();
        answer
            .map_err(|error| Error::unavailable(error).context("failed to connect to cluster"))?;
        Ok(counterpart)
    });
    let lifetime =
        if checked.is_ok() { is_eks(&secret).then_some(eks::RENEWAL) } else { Some(RETRY) };
    lifetime.into_iter().for_each(|lifetime| context.requeue_after(lifetime));
    Ok(checked?)
}

fn is_eks(secret: &Object) -> bool {
    secret.metadata.labels.get(TYPE_LABEL) == Some("irsa")
}

fn for_argo_cd(secret: &Object) -> Result<(Kubeconfig, Object), Error> {
    let kubeconfig = Kubeconfig::of(secret)?;
    let name = format!("{}-argocd-cluster", secret.name());
    let mut counterpart = Object::blank(Kind::SECRET, secret.namespace(), &name);
    counterpart.metadata.labels.insert("argocd.argoproj.io/secret-type", "cluster");
    counterpart.set("data", &kubeconfig.for_argo_cd(secret.name()));
    Ok((kubeconfig, counterpart))
}

fn as_kubeconfig(context: &Context, secret: &Object) -> Result<(Kubeconfig, Object), Error> {
    let name = secret.name().strip_suffix("-cluster").ok_or_else(|| {
        Error::invalid("its name must end in -cluster, or the kubeconfig would overwrite it")
    })?;
    let (kubeconfig, data) =
        eks::log_in(secret, &context.operator.engine.http, context.lookup().reader.window())?;
    let mut counterpart = Object::blank(Kind::SECRET, secret.namespace(), name);
    counterpart.set("data", &data);
    Ok((kubeconfig, counterpart))
}

fn store(context: &Context, owner: &Object, mut wanted: Object) -> Result<(), ReconcileError> {
    let Some(live) = context.lookup().single(Kind::SECRET, &wanted.key(), Object::same_content)?
    else {
        // It may be missing because the garbage collector knows more than the cache does.
        let alive = context.operator.writer.confirm_alive(owner);
        if !alive.map_err(|error| ReconcileError::request("read", owner, error))? {
            return Err(ReconcileError::Waiting);
        }
        wanted.metadata.owner_references.push(owner.as_controller());
        return context.create(wanted);
    };
    let update = Write::edit(&live, |secret| {
        if secret.decoded("data") != wanted.decoded("data") {
            secret.copy_field("data", &wanted);
        }
        wanted
            .metadata
            .labels
            .iter()
            .for_each(|(key, value)| secret.metadata.labels.insert(key, value));
        if secret.metadata.controller().is_none() {
            secret.metadata.owner_references.push(owner.as_controller());
        }
    });
    update.map_or(Ok(()), |write| context.write(&write))
}

fn annotate(
    context: &Context,
    secret: &Arc<Object>,
    outcome: &Result<(), ReconcileError>,
) -> Result<(), ReconcileError> {
    context.edit(secret, |secret| {
        let annotations = &mut secret.metadata.annotations;
        match outcome {
            Ok(()) => {
                annotations.insert(CONNECTED, "true");
                annotations.remove(ERROR);
            }
            Err(ReconcileError::Failed(error)) => {
                annotations.insert(CONNECTED, "false");
                annotations.insert(ERROR, &error.to_string());
            }
            Err(_) => {}
        }
    })
}
