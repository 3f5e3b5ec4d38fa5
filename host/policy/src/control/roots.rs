//! Places each root, and wakes the replicas for which that changes something.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::rollout::{RECORD_ANNOTATION, Strategy, same_but_for_record};
use strew_engine::{
    Action, Certainty, Clearance, Guards, Key, Object, Plan, Pruning, Reader, ReconcileError,
    Reconciler, ShardAssignment, Write,
};
use strew_sandbox::Error;

use super::drops::Clusters;
use super::{Context, Distribution, Operator, RootStatus, notices};
use crate::POLICY;
use crate::cache::{self, any_state};
use crate::names::replica_name;
use crate::placement::Placed;
use crate::plan::{Propagator, Replicas, is_cluster};
use crate::rollout::GatedRoot;
use crate::root::Root;

pub struct Roots;

impl Reconciler for Roots {
    const NAME: &str = "root-policy-spec";

    type Operator = Operator;
    type Key = Key;
    type State = Guards;

    fn reconcile(&self, context: &Context, guards: &mut Guards) -> Result<Action, ReconcileError> {
        let Context { operator, key, reader, .. } = context;
        // A paused root is still published, so that its replicas wait for what is edited meanwhile.
        let policy = reader.get(&cache::policies(), Key::clone(key), same_but_for_record)?;
        let Some(policy) = policy.filter(|policy| !cache::is_replica(policy)) else {
            operator.publish(key, None)?;
            return Ok(Action::Forget);
        };
        context.act_for(&cache::policies(), policy.key());
        if is_cluster(reader, &key.namespace)? {
            // A replica that has lost its label is repaired, which keeps its status.
            if operator.owner(key).is_none() && !policy.metadata.is_terminating() {
                tracing::info!("a cluster's namespace holds a Policy that is no replica");
                context.write(&Write::Delete(policy))?;
            }
            return Ok(Action::AwaitChange);
        }

        let started = Instant::now();
        let result = place(context, &policy, guards)
            .and_then(|distribution| Ok(operator.publish(key, Some(Arc::new(distribution)))?));
        operator.root_metrics.observe(
            key,
            started.elapsed(),
            !matches!(result, Err(ReconcileError::Failed(_))),
        );
        result.map(|()| Action::AwaitChange)
    }

    fn shard_assignment(_: &Operator, key: &Key, _: &Reader) -> Result<ShardAssignment, Error> {
        Ok(ShardAssignment::With(POLICY, key.clone()))
    }

    fn forget(operator: &Operator, key: &Key) {
        operator.distributions.write().remove(key);
        operator.root_metrics.forget(key);
        operator.refusals.forget(key);
        operator.drops.forget(key);
    }
}

fn place(
    context: &Context,
    policy: &Arc<Object>,
    guards: &mut Guards,
) -> Result<Distribution, ReconcileError> {
    let (operator, root) = (context.operator, Root::new(policy)?);
    let placed = Placed::of(&root, &operator.decisions(&context.reader))?;
    let RootStatus { details, .. } = policy.status()?;
    operator.refusals.restore(context.key, &details);

    let (live, recorded) = (operator.replicas_of(context.key)?, notices::hold(&details));
    let replicas = Replicas { root: &root, placed: &placed, live: &live };
    let pruning = Some(pruning(context, &replicas, recorded.is_some())?);
    context.check_freeze(guards, &GatedRoot { engine: &operator.engine, policy })?;
    let freeze = guards.freeze().map(str::to_owned);
    // The root's rollout reports an annotation that cannot be read.
    let clearance = match root.is_paused || Strategy::of(policy).is_err() {
        true => Clearance::default(),
        false => {
            let plan = Plan { pruning, ..Plan::of(policy, &Propagator, Vec::new()) };
            context.guard(guards, plan)?.clearance()
        }
    };
    let [hold, recorded_hold] = [guards.hold(recorded), recorded].map(|it| it.map(str::to_owned));
    let mut written = Object::new(POLICY, policy.metadata.clone());
    written.copy_field("spec", policy);
    let written = Arc::new(written);
    let unstaged = match root.is_staged || root.is_paused || root.is_disabled || freeze.is_some() {
        true => operator.distribution(context.key).and_then(|earlier| earlier.unstaged.clone()),
        false => Some(written.clone()),
    };
    // Once a rollout has a record, that knows better.
    let is_known = |it: &Arc<Object>| {
        it.metadata.uid == policy.metadata.uid
            && (!root.is_staged || policy.annotation(RECORD_ANNOTATION).is_none())
    };
    let unstaged = unstaged.filter(is_known);
    Ok(Distribution {
        written,
        root: root.into(),
        placed,
        unstaged,
        freeze,
        hold,
        recorded_hold,
        clearance,
        batches: Default::default(),
    })
}

fn pruning(context: &Context, replicas: &Replicas, is_held: bool) -> Result<Pruning, Error> {
    let Context { operator, key, reader, .. } = context;
    let placed = || {
        let living = replicas.live.iter().filter(|replica| !replica.metadata.is_terminating());
        living
            .map(|it| it.namespace())
            .filter(|cluster| replicas.placed.delivery(cluster).is_some())
    };
    let Clusters { dropped, unknown } =
        operator.drops.of(key, || placed().filter(|_| is_held).map(Into::into).collect());
    let certainty = match placed().filter(|cluster| unknown.contains(*cluster)).count() {
        0 => Certainty::Complete,
        unknown => Certainty::Partial { unknown },
    };
    let may_go = |cluster: &str| dropped.contains(cluster) || unknown.contains(cluster);
    let threshold = operator.replicator.options.policy_deletion_brake;
    Ok(Pruning { certainty, ..replicas.pruning(may_go, reader, threshold, reader.evidence())? })
}

impl Operator {
    fn replicas_of(&self, root: &Key) -> Result<Vec<Arc<Object>>, Error> {
        Ok(self.untracked_reader().list(&cache::policies(), cache::replicas_of(root), any_state)?)
    }

    fn publish(&self, key: &Key, new: Option<Arc<Distribution>>) -> Result<(), Error> {
        let existing = self.replicas_of(key)?;
        let old = match &new {
            Some(new) => self.distributions.write().insert(key.clone(), new.clone()),
            None => self.distributions.write().remove(key),
        };
        let is_disabled = |state: &&Arc<Distribution>| state.root.is_disabled;
        if let (None, Some(disabled)) =
            (old.as_ref().filter(is_disabled), new.as_ref().filter(is_disabled))
            && !existing.is_empty()
        {
            let message = format!("Policy {key} was disabled");
            self.propagation_events.normal(&disabled.root.policy, "PolicyPropagation", message);
        }

        let name = replica_name(key);
        let wake = |cluster: &str| self.replica_queue.wake(&Key::new(cluster, &name));
        let [before, after] = [&old, &new].map(|it| {
            it.as_ref().map(|it| {
                (it.root.revision, it.root.is_paused, it.root.is_staged, it.freeze.is_some())
            })
        });
        let is_revised = before != after;
        let mut concerned = Vec::new();
        for (one, other) in [(&new, &old), (&old, &new)] {
            for (cluster, target) in one.iter().flat_map(|one| one.placed.deliveries()) {
                let counterpart = other.as_ref().and_then(|other| other.placed.delivery(cluster));
                if is_revised || counterpart.is_none_or(|it| it.enforcement != target.enforcement) {
                    concerned.push(cluster);
                }
            }
        }
        // A staged root's clusters differ in their revisions, and making a cluster's key is a write.
        if let Some(new) = new.as_ref().filter(|it| !it.root.is_staged && !it.root.needs_key()) {
            let placed = concerned.iter().copied().filter(|it| new.placed.delivery(it).is_some());
            new.batches.expect(placed, old.as_ref().map(|old| &old.batches));
        }
        concerned.into_iter().for_each(wake);
        let may_go = |replica: &&Arc<Object>| new.iter().all(|new| new.clearance.covers(replica));
        existing.iter().filter(may_go).for_each(|replica| wake(replica.namespace()));
        self.status_queue.wake(key);
        let has_rollout = |it: &Arc<Distribution>| {
            it.root.is_staged || it.written.annotation(RECORD_ANNOTATION).is_some()
        };
        if old.iter().chain(&new).any(has_rollout) {
            self.rollout_queue.wake(key);
        }
        Ok(())
    }
}
