//! What the controller would write, without writing.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use go_labels::Selector;
use strew_engine::{
    Engine, Evidence, Fact, Filter, Key, Object, Plan, Purpose, Reader, Rendering, TransformResult,
};
use strew_sandbox::{Error, Row};

use crate::cache::{self, any_state, everywhere};
use crate::cipher::{Cipher, ClusterKey, Vector};
use crate::lookups::Identities;
use crate::names::{INITIALIZATION_VECTOR, KEY_SECRET, ROOT_LABEL, replica_name};
use crate::placement::{Decisions, Placed, Rules, Target};
use crate::plan::{self, Propagator, Replicas};
use crate::replica::{Order, Replica, Replicator, brief};
use crate::root::{Root, Spec};
use crate::{Options, POLICY, RULE, validate_new_policy};

pub struct Preview {
    replicator: Replicator,
    /// If any: the clusters to render for, whatever the decisions say.
    clusters: Vec<String>,
}

impl Preview {
    pub fn new(engine: Arc<Engine>, options: Options, clusters: Vec<String>) -> Self {
        // Asking for a ServiceAccount's token is a write.
        let identities = Identities::new(engine.store.clone(), None);
        Self { replicator: Replicator { engine, identities, options }, clusters }
    }

    pub fn render(&self, policy: Arc<Object>, since: Instant) -> Rendering {
        let mut rendering =
            Rendering { reads_secrets_freely: true, ..Rendering::of(policy.clone()) };
        // An export of a hub holds the replicas too.
        if policy.metadata.labels.get(ROOT_LABEL).is_none()
            && let Err(problem) = self.expand(&policy, since, &mut rendering)
        {
            rendering.problems.push(problem);
        }
        rendering
    }

    fn expand(
        &self,
        policy: &Arc<Object>,
        since: Instant,
        rendering: &mut Rendering,
    ) -> Result<(), Error> {
        let new_reader = || self.replicator.engine.untracked_reader(since);
        let root = Root::new(policy)?;
        if let Err(refusal) = validate_new_policy(policy) {
            tracing::warn!("the hub's webhook would refuse {policy}: {refusal}");
        }
        // While these live, later clusters' lookups can be seen to crowd, and be widened.
        let mut readers = vec![new_reader()];
        let placed = self.place(&root, &readers[0])?;
        let live = live_replicas(policy, &readers[0])?;
        let (mut changes, mut dropped) = (Vec::new(), HashSet::new());
        for (cluster, target) in placed.deliveries() {
            let reader = new_reader();
            let problem = match self.replicate(&root, cluster, target, &reader) {
                Ok(Replica { result: TransformResult::Dropped, .. }) => {
                    dropped.insert(cluster);
                    None
                }
                Ok(Replica { result: TransformResult::Refused(refusal), .. }) => Some(refusal),
                Ok(Replica { object, fault, may_expose_secret, .. }) => {
                    if may_expose_secret {
                        tracing::warn!(
                            "{policy} reads a Secret without encryption, so its replicas may hold \
                             the values in clear: end the action with `| protect`"
                        );
                    }
                    let place = live.binary_search_by_key(&cluster, |it| it.namespace()).ok();
                    changes.push(plan::change(object, place.map(|place| live[place].clone())));
                    fault
                }
                Err(problem) => Some(problem),
            };
            rendering.problems.extend(problem.map(|problem| {
                Error { message: brief(&problem), ..problem }
                    .context(format_args!("cluster {cluster}"))
            }));
            readers.push(reader);
        }
        readers.iter().for_each(|reader| rendering.absorb(reader));
        let pruning = Replicas { root: &root, placed: &placed, live: &live }.pruning(
            |cluster| dropped.contains(cluster),
            &readers[0],
            self.replicator.options.policy_deletion_brake,
            Evidence::none(),
        )?;
        let plan = Plan { pruning: Some(pruning), ..Plan::of(policy, &Propagator, changes) };
        rendering.show(&self.replicator.engine, plan)
    }

    fn place(&self, root: &Root, reader: &Reader) -> Result<Placed, Error> {
        let (policy, engine) = (&root.policy, &self.replicator.engine);
        if plan::is_cluster(reader, policy.namespace())? {
            let message =
                "it is in a cluster's namespace, from which the controller would delete it";
            return Err(Error::invalid(message).at("/metadata/namespace"));
        }
        if root.is_disabled {
            tracing::info!("{policy} is disabled, and so has no replicas");
            return Ok(Placed::default());
        }
        // A hub may lack the kind, which files can make up for.
        let lacks_rules = engine.store.is_namespaced(&RULE).is_err();
        let rules = if lacks_rules { Rules::Unwatched } else { Rules::Watched };
        let mut placed = Placed::of(root, &Decisions { engine, reader, rules })?;
        if !self.clusters.is_empty() {
            placed
                .clusters
                .retain(|cluster, _| self.clusters.iter().any(|asked| **asked == **cluster));
        }
        for cluster in &self.clusters {
            placed.clusters.entry(cluster.as_str().into()).or_default().gets_replica = true;
        }
        if placed.deliveries().next().is_none() {
            tracing::warn!(
                "no decision places {policy} on a cluster: add its PlacementBinding, Placement and \
                 PlacementDecision, use --live, or preview it with --cluster NAME"
            );
        }
        Ok(placed)
    }

    fn replicate(
        &self,
        root: &Root,
        cluster: &str,
        target: &Target,
        reader: &Arc<Reader>,
    ) -> Result<Replica, Error> {
        let key = Key::new(cluster, &replica_name(&root.policy.key()));
        let existing = reader.get(&cache::policies(), key.clone(), any_state)?;
        let vector =
            existing.as_ref().and_then(|live| live.metadata.annotations.get(INITIALIZATION_VECTOR));
        let cipher = || {
            let Some(secret) =
                reader.get(&cache::keys(), Key::new(cluster, KEY_SECRET), any_state)?
            else {
                tracing::info!(
                    "protected values are masked for clusters without a Secret {KEY_SECRET}"
                );
                return Ok(Cipher::Masking);
            };
            let cluster_key = ClusterKey::current(&secret)?;
            let vector = vector.or(root.policy.metadata.annotations.get(INITIALIZATION_VECTOR));
            let vector = vector
                .and_then(Vector::parse)
                .unwrap_or_else(|| cluster_key.vector_for(&key.to_string()));
            Ok::<_, Error>(Cipher::Aes(cluster_key, vector))
        };
        let (enforcement, cipher) =
            (target.enforcement.as_deref(), root.needs_key().then(cipher).transpose()?);
        let order = Order { root, cluster, enforcement, vector, cipher };
        reader.note(|| {
            let provenance = vec![format!("cluster {cluster}")];
            let row = Row { parameters: order.parameters(), typed: Vec::new(), provenance };
            Fact::Made { object: key, row, generator: None, templates: vec![String::new()] }
        });
        self.replicator.replicate(reader, &order)
    }
}

/// A root's replicas, whole and sorted by cluster. Only a comparison needs them.
fn live_replicas(root: &Object, reader: &Reader) -> Result<Vec<Arc<Object>>, Error> {
    if reader.purpose() != Purpose::Compare {
        return Ok(Vec::new());
    }
    let own = Selector::equals(ROOT_LABEL, &replica_name(&root.key()));
    Ok(reader.list(&everywhere(POLICY).labelled(own), Filter::All, any_state)?)
}

pub fn cluster_of(replica: &Object) -> Option<String> {
    replica.kind.is(&POLICY).then(|| replica.namespace().to_owned())
}

/// Whether deleting a replica has its cluster delete what the policy manages.
pub fn takes_workloads(replica: &Object) -> bool {
    let spec = replica.kind.is(&POLICY).then(|| replica.spec::<Spec>().ok()).flatten();
    spec.iter().flat_map(|spec| &spec.templates).any(|template| {
        let behaviour = template.object_definition["spec"]["pruneObjectBehavior"].as_str();
        behaviour.is_some_and(|it| it.starts_with("Delete"))
    })
}

/// For a table: a replica's cluster, and the kinds of its templates.
pub fn summary(replica: &Object) -> Option<[String; 2]> {
    let spec: Spec = replica.kind.is(&POLICY).then(|| replica.spec().ok())??;
    let kinds = spec.templates.iter().filter_map(|each| each.object_definition["kind"].as_str());
    Some([replica.namespace().to_owned(), kinds.collect::<Vec<_>>().join(",")])
}
