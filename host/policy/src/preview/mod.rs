//! What the controller would write, without writing, and what the rest of a hub would do.

mod both_sides;
mod draft;
mod forecast;
mod generator;
mod reach;
mod spoke;
mod warnings;

use std::sync::Arc;
use std::time::Instant;

use go_labels::Selector;
use strew_engine::{Engine, Filter, Forecast, Object, Purpose, Rendering};
use strew_sandbox::Error;

pub use self::both_sides::Comparing;
use self::draft::Draft;
pub use self::forecast::{export, forecast};
pub use self::generator::generator_inputs;
pub use self::spoke::{prunes, takes_workloads};
use crate::cache::{any_state, everywhere};
use crate::lookups::Identities;
use crate::names::{ROOT_LABEL, replica_name};
use crate::replica::Replicator;
use crate::root::Spec;
use crate::{Options, POLICY};

pub struct Preview {
    replicator: Replicator,
    forecasts: Arc<[Forecast]>,
    clusters: Clusters,
}

/// Which clusters a preview makes replicas for.
#[derive(Clone, Default)]
pub enum Clusters {
    #[default]
    Placed,
    /// This one, if a Policy is placed there.
    IfPlaced(String),
    /// These, whatever the decisions say.
    Given(Vec<String>),
}

impl Preview {
    pub fn new(
        engine: Arc<Engine>,
        options: Options,
        forecasts: Arc<[Forecast]>,
        clusters: Clusters,
    ) -> Self {
        // Asking for a ServiceAccount's token is a write.
        let identities = Identities::new(engine.store.clone(), None);
        Self { replicator: Replicator { engine, identities, options }, forecasts, clusters }
    }

    pub fn render(&self, policy: Arc<Object>, since: Instant) -> Rendering {
        let render = || {
            let Some(mut draft) = Draft::start(self, &policy, since)? else {
                return Ok(empty(&policy));
            };
            let live = self.live_replicas(&draft)?;
            for clusters in draft.clusters().chunks(draft::BATCH) {
                let clusters = Vec::from_iter(clusters.iter().map(|cluster| (&**cluster, None)));
                for evaluated in draft.evaluate_all(&clusters) {
                    let place =
                        live.binary_search_by_key(&&*evaluated.cluster, |it| it.namespace());
                    draft.add(evaluated, place.ok().map(|place| live[place].clone()));
                }
            }
            draft.remark_on_root();
            draft.remark_on_replicas();
            draft.finish(&live)
        };
        render().unwrap_or_else(|problem| failed(&policy, problem))
    }

    fn engine(&self) -> &Arc<Engine> {
        &self.replicator.engine
    }

    /// A root's replicas, whole and sorted by cluster, if the result depends on them.
    fn live_replicas(&self, draft: &Draft) -> Result<Vec<Arc<Object>>, Error> {
        let Draft { root, reader, .. } = draft;
        if reader.purpose() != Purpose::Compare && !self.replicator.options.keeps_last_good(root) {
            return Ok(Vec::new());
        }
        let own = Selector::equals(ROOT_LABEL, &replica_name(&root.policy.key()));
        Ok(reader.list(&everywhere(POLICY).labelled(own), Filter::All, any_state)?)
    }
}

fn empty(policy: &Arc<Object>) -> Rendering {
    Rendering { reads_secrets_freely: true, ..Rendering::of(policy.clone()) }
}

fn failed(policy: &Arc<Object>, problem: Error) -> Rendering {
    Rendering { problems: vec![problem], ..empty(policy) }
}

pub fn cluster_of(replica: &Object) -> Option<String> {
    replica.kind.is(&POLICY).then(|| replica.namespace().to_owned())
}

/// For a table: a replica's cluster, and the kinds of its templates.
pub fn summary(replica: &Object) -> Option<[String; 2]> {
    let spec: Spec = replica.kind.is(&POLICY).then(|| replica.spec().ok())??;
    let kinds = spec.templates.iter().filter_map(|each| each.object_definition["kind"].as_str());
    Some([replica.namespace().to_owned(), kinds.collect::<Vec<_>>().join(",")])
}
