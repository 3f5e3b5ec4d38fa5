//! Keeps each cluster known in both forms: as a kubeconfig for Stages, and as Argo CD's Secret.

use std::sync::Arc;
use std::time::Duration;

use strew_engine::{
    Key, Kind, Memo, Next, Object, Reader, Reads, Reconciler, ShardAssignment, Turn, Write,
};
use strew_sandbox::Error;

use super::Operator;
use super::pass::{Consult, Halt, Pass};
use crate::cluster::eks;
use crate::cluster::kubeconfig::Kubeconfig;
use crate::lookup::same_data;

const TYPE_LABEL: &str = "app.edp.epam.com/cluster-type";
const CONNECTED: &str = "app.edp.epam.com/cluster-connected";
const ERROR: &str = "app.edp.epam.com/cluster-error";
const RETRY: Duration = Duration::from_secs(60);

pub struct ClusterSecrets(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    counterpart: Memo<Result<Object, Halt>>,
}

impl Reconciler for ClusterSecrets {
    const NAME: &str = "cluster-secret";

    type Key = Key;
    type State = State;

    fn reconcile(&self, turn: &Turn<Key>, State { watching, counterpart }: &mut State) -> Next {
        Pass::run(&self.0, turn, &self.0.territory.cluster_secrets(), watching, |pass, secret| {
            if secret.metadata.is_terminating() {
                return Ok(());
            }
            match pass.keep(counterpart, derive) {
                Ok(wanted) => {
                    let outcome = store(pass, &secret, wanted);
                    annotate(pass, &secret, &outcome).and(outcome)
                }
                // The result's lifetime limiters the next try.
                Err(halt) => annotate(pass, &secret, &Err(halt)),
            }
        })
    }

    fn shard_assignment(&self, _: &Key, _: &Arc<Reader>) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::Default)
    }
}

/// The Secret's other form, once the cluster has answered, and how long that is good for.
fn derive(pass: &Pass) -> (Result<Object, Halt>, Option<Duration>) {
    let source = pass.operator.territory.cluster_secrets();
    let same = |old: &Object, new: &Object| same_data(old, new) && is_eks(old) == is_eks(new);
    let Ok(Some(secret)) = pass.lookup().reader.get(&source, pass.turn.key.clone(), same) else {
        return (Err(Halt::Waiting), None);
    };
    let derived = if is_eks(&secret) { as_kubeconfig(pass, &secret) } else { for_argo_cd(&secret) };
    let checked = derived.and_then(|(kubeconfig, counterpart)| {
        let answer = kubeconfig.connect(&pass.operator.writer)?.reach();
        answer
            .map_err(|error| Error::unavailable(error).context("failed to connect to cluster"))?;
        Ok(counterpart)
    });
    let lifetime =
        if checked.is_ok() { is_eks(&secret).then_some(eks::RENEWAL) } else { Some(RETRY) };
    (checked.map_err(Halt::Failed), lifetime)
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

fn as_kubeconfig(pass: &Pass, secret: &Object) -> Result<(Kubeconfig, Object), Error> {
    let name = secret.name().strip_suffix("-cluster").ok_or_else(|| {
        Error::invalid("its name must end in -cluster, or the kubeconfig would overwrite it")
    })?;
    let (kubeconfig, data) =
        eks::log_in(secret, &pass.operator.engine.http, pass.lookup().reader.window())?;
    let mut counterpart = Object::blank(Kind::SECRET, secret.namespace(), name);
    counterpart.set("data", &data);
    Ok((kubeconfig, counterpart))
}

fn store(pass: &Pass, owner: &Object, mut wanted: Object) -> Result<(), Halt> {
    let Some(live) = pass.lookup().single(Kind::SECRET, &wanted.key(), Object::same_content)?
    else {
        // It may be missing because the garbage collector knows more than the cache does.
        let alive = pass.operator.writer.confirm_alive(owner);
        if !alive.map_err(|error| Halt::refused("read", owner, error))? {
            return Err(Halt::Waiting);
        }
        wanted.metadata.owner_references.push(owner.as_controller());
        return pass.create(wanted);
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
    update.map_or(Ok(()), |write| pass.write(&write))
}

fn annotate(pass: &Pass, secret: &Arc<Object>, outcome: &Result<(), Halt>) -> Result<(), Halt> {
    pass.edit(secret, |secret| {
        let annotations = &mut secret.metadata.annotations;
        match outcome {
            Ok(()) => {
                annotations.insert(CONNECTED, "true");
                annotations.remove(ERROR);
            }
            Err(Halt::Failed(error)) => {
                if annotations.get(ERROR) != Some(&error.message) {
                    tracing::error!("{}", error.message);
                }
                annotations.insert(CONNECTED, "false");
                annotations.insert(ERROR, &error.message);
            }
            Err(Halt::Outdated | Halt::Waiting) => {}
        }
    })
}
