//! One root's rendering, as its replicas are added one by one.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use strew_engine::rollout::{MemberState, Strategy};
use strew_engine::{
    Change, Evidence, Fact, Key, Kind, Object, Plan, Purpose, Reader, Rendering, TransformResult,
};
use strew_sandbox::{Error, Row};

use super::warnings::Warnings;
use super::{Clusters, Preview};
use crate::cache::{self, any_state, everywhere};
use crate::cipher::{Cipher, ClusterKey, Vector};
use crate::lookups::Secrets;
use crate::names::{INITIALIZATION_VECTOR, KEY_SECRET, ROOT_LABEL, replica_name};
use crate::placement::{Decisions, Placed, Rules};
use crate::plan::{self, Propagator, Replicas};
use crate::replica::{Order, Replica, brief};
use crate::rollout::{GatedRoot, STAMP, waves};
use crate::root::Root;
use crate::{RULE, validate_new_policy};

/// How many replicas one call of a module makes.
pub const BATCH: usize = 32;

pub struct Draft<'a> {
    pub preview: &'a Preview,
    pub root: Root,
    pub placed: Placed,
    pub reader: Arc<Reader>,
    pub rendering: Rendering,
    strategy: Option<Strategy>,
    since: Instant,
    changes: Vec<Change>,
    dropped: HashSet<String>,
    warnings: Warnings,
    /// While these live, later clusters' lookups can be seen to crowd, and be widened.
    readers: Vec<Arc<Reader>>,
}

/// What has come of one root on one cluster.
pub struct Evaluated {
    pub cluster: String,
    pub reader: Arc<Reader>,
    /// An error if nothing would be written.
    pub replica: Result<Replica, Error>,
}

impl<'a> Draft<'a> {
    /// None for a replica, which an export of a hub holds too.
    pub fn start(
        preview: &'a Preview,
        policy: &Arc<Object>,
        since: Instant,
    ) -> Result<Option<Self>, Error> {
        if policy.label(ROOT_LABEL).is_some() {
            return Ok(None);
        }
        let (root, reader) = (Root::new(policy)?, preview.engine().untracked_reader(since));
        let (strategy, placed) = (Strategy::of(policy)?, place(preview, &root, &reader)?);
        let (changes, dropped, warnings, readers) = Default::default();
        let rendering = super::empty(policy);
        let mut draft = Self {
            preview,
            root,
            placed,
            strategy,
            reader,
            rendering,
            since,
            changes,
            dropped,
            warnings,
            readers,
        };
        draft.rendering.unknown_placement = draft.unknown_placement();
        Ok(Some(draft))
    }

    pub fn is_placed(&self) -> bool {
        self.placed.deliveries().next().is_some()
    }

    /// Those that get a replica, sorted.
    pub fn clusters(&self) -> Vec<String> {
        self.placed.deliveries().map(|(cluster, _)| cluster.to_owned()).collect()
    }

    /// `earlier` is the replica on the other side of a comparison.
    pub fn evaluate(&self, cluster: &str, earlier: Option<&Object>) -> Evaluated {
        self.evaluate_all(&[(cluster, earlier)]).remove(0)
    }

    /// Evaluates clusters together, each with a reader of its own.
    pub fn evaluate_all(&self, clusters: &[(&str, Option<&Object>)]) -> Vec<Evaluated> {
        let engine = self.preview.engine();
        let secrets =
            if engine.purpose == Purpose::Make { Secrets::Real } else { Secrets::RealIfKnown };
        let readers = Vec::from_iter(clusters.iter().map(|_| match engine.purpose {
            Purpose::Compare => engine.comparable_reader(self.since),
            Purpose::Make | Purpose::Explain => engine.untracked_reader(self.since),
        }));
        let vectors = clusters
            .iter()
            .zip(&readers)
            .map(|(&(cluster, earlier), reader)| self.vector(cluster, earlier, reader));
        let vectors = Vec::from_iter(vectors);
        let orders = clusters.iter().zip(&readers).zip(&vectors).map(
            |((&(cluster, earlier), reader), vector)| {
                let vector = vector.as_ref().map_err(Error::clone)?.as_deref();
                Ok(Order { earlier, ..self.order(cluster, vector, reader, secrets)? })
            },
        );
        let orders: Vec<Result<_, Error>> = orders.collect();
        let mut replicas = self
            .preview
            .replicator
            .replicate_all(&Vec::from_iter(orders.iter().flatten()))
            .into_iter();
        let evaluated = clusters.iter().zip(&readers).zip(orders).filter_map(
            |(((cluster, _), reader), order)| {
                let replica = order.map_or_else(|error| Some(Err(error)), |_| replicas.next())?;
                Some(Evaluated { cluster: cluster.to_string(), reader: reader.clone(), replica })
            },
        );
        evaluated.collect()
    }

    /// Plans the change from `live`, and gives the replica as it would then be.
    pub fn add(&mut self, evaluated: Evaluated, live: Option<Arc<Object>>) -> Option<Arc<Object>> {
        self.note(&evaluated);
        let Evaluated { cluster, reader, replica } = evaluated;
        let Replica { mut object, result, fault, warnings } = replica.ok()?;
        let stamp = live.as_ref().and_then(|live| live.annotation(STAMP));
        stamp.iter().for_each(|stamp| object.metadata.annotations.insert(STAMP, stamp));
        let options = &self.preview.replicator.options;
        let change =
            match (result, plan::last_good(&self.root, options, fault.as_ref(), live.as_ref())) {
                (TransformResult::Refused(_), _) => return None,
                (TransformResult::Dropped, _) => {
                    self.dropped.insert(cluster);
                    return None;
                }
                (_, Some((live, notice))) => {
                    self.rendering.failing.insert(cluster.clone(), notice);
                    Change::Keep(live)
                }
                (_, None) => plan::change(object, live),
            };
        let after = change.after().cloned();
        self.warnings.add(&cluster, warnings);
        if let Some(replica) = after.as_ref().filter(|_| fault.is_none()) {
            self.warnings.check_later(&cluster, replica, &reader);
        }
        let may_be_shown =
            reader.purpose() == Purpose::Compare && !matches!(change, Change::Keep(_));
        if may_be_shown && reader.has_read_secrets() {
            self.rendering.without_secrets.extend(self.without_secrets(&cluster));
        }
        self.changes.push(change);
        after
    }

    /// Notes that a cluster was evaluated, and how that failed if it did.
    pub fn note(&mut self, evaluated: &Evaluated) {
        let Evaluated { cluster, reader, .. } = evaluated;
        self.rendering.evaluations += 1;
        self.rendering.absorb_for(reader, &self.key_on(cluster));
        self.rendering.failing.extend(evaluated.problem().map(|it| (cluster.clone(), it)));
        self.readers.push(reader.clone());
    }

    /// Stands for a replica that could not be evaluated, so that its deletion still counts.
    pub fn add_unfilled(&mut self, cluster: &str) -> Result<Arc<Object>, Error> {
        let (root, reader, secrets) = (&self.root, &self.reader, Secrets::StandIns);
        let (earlier, enforcement, vector, cipher) = Default::default();
        let order = Order { root, reader, earlier, cluster, enforcement, vector, cipher, secrets };
        let replica = Arc::new(self.preview.replicator.unfilled(&order)?);
        self.changes.push(Change::Create(replica.clone()));
        Ok(replica)
    }

    /// Says what the root itself gives cause to say.
    pub fn remark_on_root(&self) {
        let policy = &self.rendering.parent;
        if let Err(refusal) = validate_new_policy(policy) {
            tracing::warn!("the hub's webhook would refuse {policy}: {refusal}");
        }
        let is_unplaced =
            !self.is_placed() && !matches!(self.preview.clusters, Clusters::IfPlaced(_));
        if self.root.is_disabled {
            tracing::info!("{policy} is disabled, and so has no replicas");
        } else if is_unplaced {
            let lack = match (&self.placed.placements[..], &self.rendering.unknown_placement) {
                ([], _) => "no PlacementBinding names it. Add one, use --live",
                (_, Some(_)) => "the files are too few. Add a snapshot, use --live",
                (_, None) => "its placements choose none. Ask `strew explain` why",
            };
            tracing::warn!(
                "no decision places {policy} on a cluster: {lack}, or render it with --cluster NAME"
            );
        }
        if is_unplaced {
            super::warnings::check_unplaced(self.preview.engine(), &self.root);
        }
    }

    pub fn remark_on_replicas(&mut self) {
        std::mem::take(&mut self.warnings).report(self.preview.engine(), &self.root);
    }

    /// `live` has the replicas that exist, but for those that are counted as unchanged.
    pub fn finish(mut self, live: &[Arc<Object>]) -> Result<Rendering, Error> {
        let replicator = &self.preview.replicator;
        self.rendering.absorb(&self.reader);
        let mut pruning = Replicas { root: &self.root, placed: &self.placed, live }.pruning(
            |cluster| self.dropped.contains(cluster),
            &self.reader,
            replicator.options.policy_deletion_brake,
            Evidence::none(),
        )?;
        pruning.size += self.rendering.unchanged;
        let is_changed = self.changes.iter().any(|change| !matches!(change, Change::Keep(_)));
        self.foresee(is_changed, !pruning.prunes.is_empty())?;
        let plan = Plan::of(&self.rendering.parent, &Propagator, self.changes);
        self.rendering.show(&replicator.engine, Plan { pruning: Some(pruning), ..plan })?;
        Ok(self.rendering)
    }

    /// Checks the root's strategy against its waves, and says how changes would reach them.
    fn foresee(&mut self, is_changed: bool, prunes: bool) -> Result<(), Error> {
        let staged = self.strategy.as_ref().map(|strategy| {
            let waves = waves(strategy, &self.placed, &self.reader, |_| Some(MemberState::Old))?;
            // Decision groups are known only where the placements have decided.
            let has_groups = waves.len() > 1 && matches!(self.preview.clusters, Clusters::Placed);
            if strategy.waves.is_some() || has_groups {
                strategy.check_approvals(&waves)?;
            }
            Ok::<_, Error>((strategy, waves))
        });
        let staged = staged.transpose()?.filter(|_| is_changed);
        if is_changed || prunes {
            let policy = self.rendering.parent.clone();
            let gated = GatedRoot { engine: self.preview.engine(), policy: &policy };
            let staged = staged.as_ref().map(|(strategy, waves)| (*strategy, &waves[..]));
            self.rendering.foresee(&gated, &self.reader, staged);
        }
        Ok(())
    }

    fn key_on(&self, cluster: &str) -> Key {
        Key::new(cluster, &replica_name(&self.root.policy.key()))
    }

    /// The placements of which nothing is known, though the root is bound to them.
    fn unknown_placement(&self) -> Option<String> {
        let store = &self.preview.engine().store;
        let is_unknown = |(kind, key): &&(Kind, Key)| {
            let mut forecasts = self.preview.forecasts.iter();
            match forecasts.find(|it| it.subject.kind.is(kind) && it.subject.key() == *key) {
                Some(forecast) => forecast.is_blind,
                None if self.reader.purpose() != Purpose::Compare => false,
                None => {
                    !self.reader.describes(&everywhere(kind.clone()))
                        && store.deleted(kind).is_empty()
                }
            }
        };
        let unknown = self.placed.placements.iter().filter(is_unknown);
        let names: Vec<_> = unknown.map(|(kind, key)| format!("{kind} {key}")).collect();
        (!names.is_empty()).then(|| names.join(" and "))
    }

    fn without_secrets(&self, cluster: &str) -> Option<Object> {
        let reader = self.preview.engine().untracked_reader(self.since);
        let vector = self.vector(cluster, None, &reader).ok()?;
        let order = self.order(cluster, vector.as_deref(), &reader, Secrets::StandIns).ok()?;
        let replica = self.preview.replicator.replicate(&order).ok()?;
        // A custom transform reads the real ones all the same.
        (!reader.has_read_secrets()).then_some(replica.object)
    }

    /// The existing replica's initialisation vector.
    fn vector(
        &self,
        cluster: &str,
        earlier: Option<&Object>,
        reader: &Reader,
    ) -> Result<Option<String>, Error> {
        let existing = reader.get(&cache::policies(), self.key_on(cluster), any_state)?;
        let replica = earlier.or(existing.as_deref());
        Ok(replica.and_then(|it| it.annotation(INITIALIZATION_VECTOR)).map(str::to_owned))
    }

    fn order<'o>(
        &'o self,
        cluster: &'o str,
        vector: Option<&'o str>,
        reader: &'o Arc<Reader>,
        secrets: Secrets,
    ) -> Result<Order<'o>, Error> {
        let (root, key) = (&self.root, self.key_on(cluster));
        let cipher = || {
            let secret = reader.get(&cache::keys(), Key::new(cluster, KEY_SECRET), any_state);
            let secret =
                secret.or_else(|error| if error.is_forbidden() { Ok(None) } else { Err(error) });
            let Some(secret) = secret? else {
                tracing::info!(
                    "protected values are masked for clusters without a Secret {KEY_SECRET}"
                );
                let compares = reader.purpose() == Purpose::Compare;
                return Ok(if compares { Cipher::Comparing } else { Cipher::Masking });
            };
            let cluster_key = ClusterKey::current(&secret)?;
            let vector = vector.or(root.policy.annotation(INITIALIZATION_VECTOR));
            let vector = vector
                .and_then(Vector::parse)
                .unwrap_or_else(|| cluster_key.vector_for(&key.to_string()));
            Ok::<_, Error>(Cipher::Aes(cluster_key, vector))
        };
        let enforcement = self.placed.delivery(cluster).and_then(|it| it.enforcement.as_deref());
        let cipher = root.needs_key().then(cipher).transpose()?;
        let order =
            Order { root, reader, earlier: None, cluster, enforcement, vector, cipher, secrets };
        reader.note(|| {
            let provenance = vec![format!("cluster {cluster}")];
            let row = Row { parameters: order.parameters(), typed: Vec::new(), provenance };
            Fact::Made { object: key, row, generator: None, templates: vec![String::new()] }
        });
        Ok(order)
    }
}

impl Evaluated {
    pub fn problem(&self) -> Option<Error> {
        let problem = match &self.replica {
            Ok(Replica { result: TransformResult::Dropped, .. }) => return None,
            Ok(Replica { result: TransformResult::Refused(problem), .. }) | Err(problem) => problem,
            Ok(Replica { fault, .. }) => fault.as_ref()?,
        };
        Some(Error { message: brief(problem), ..problem.clone() })
    }

    pub fn is_dropped(&self) -> bool {
        matches!(self.replica, Ok(Replica { result: TransformResult::Dropped, .. }))
    }
}

fn place(preview: &Preview, root: &Root, reader: &Reader) -> Result<Placed, Error> {
    let engine = preview.engine();
    if plan::is_cluster(reader, root.policy.namespace())? {
        let message = "it is in a cluster's namespace, from which the controller would delete it";
        return Err(Error::invalid(message).at("/metadata/namespace"));
    }
    if root.is_disabled {
        return Ok(Placed::default());
    }
    // A hub may lack the kind, which files can make up for.
    let lacks_rules = engine.store.is_namespaced(&RULE).is_err();
    let rules = if lacks_rules { Rules::Unwatched } else { Rules::Watched };
    let mut placed = Placed::of(root, &Decisions { engine, reader, rules })?;
    match &preview.clusters {
        Clusters::Placed => {}
        Clusters::IfPlaced(asked) => placed.clusters.retain(|cluster, _| **cluster == **asked),
        Clusters::Given(given) => {
            placed.clusters.retain(|cluster, _| given.iter().any(|it| **it == **cluster));
            for cluster in given {
                placed.clusters.entry(cluster.as_str().into()).or_default().gets_replica = true;
            }
        }
    }
    Ok(placed)
}
