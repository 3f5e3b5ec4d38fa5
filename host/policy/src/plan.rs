//! From the replicas that a root wants, and those that it has, to a plan. The controller applies it
//! a replica at a time, and `render` and `diff` show it whole.

use std::sync::Arc;

use strew_engine::{
    Change, Conventions, Evidence, Key, Metadata, Object, Pruning, Reader, Threshold, Write,
};
use strew_sandbox::Error;

use crate::Options;
use crate::cache::{self, Digest, any_state};
use crate::control::{RootStatus, notices};
use crate::placement::Placed;
use crate::replica::brief;
use crate::rollout::STAMP;
use crate::root::Root;

/// Where a root's status keeps a hold.
pub struct Propagator;

/// What it takes to make one replica as it is wanted.
pub fn change(mut wanted: Object, live: Option<Arc<Object>>) -> Change {
    let Some(live) = live else { return Change::Create(Arc::new(wanted)) };
    if Digest::of_live(&live) == Digest::of(&wanted) {
        return Change::Keep(live);
    }
    let Metadata { labels, annotations, .. } = wanted.metadata;
    wanted.metadata = Metadata { labels, annotations, ..live.metadata.clone() };
    Change::Replace { live, revised: Arc::new(wanted) }
}

/// The replica that stays as it is in spite of a template's fault, and what is said of that.
pub fn last_good(
    root: &Root,
    options: &Options,
    fault: Option<&Error>,
    live: Option<&Arc<Object>>,
) -> Option<(Arc<Object>, Error)> {
    let live = live.filter(|it| options.keeps_last_good(root) && !cache::has_template_error(it));
    let (live, fault) = live.zip(fault)?;
    let message = format!("the last good replica is kept, as its templates fail: {}", brief(fault));
    Some((live.clone(), Error { message, ..fault.clone() }))
}

/// One root's replicas, and what decides which of them stay.
pub struct Replicas<'a> {
    pub root: &'a Root,
    pub placed: &'a Placed,
    pub live: &'a [Arc<Object>],
}

impl Replicas<'_> {
    /// Prunes those that are not placed, and those that transforms drop.
    pub fn pruning(
        &self,
        is_dropped: impl Fn(&str) -> bool,
        reader: &Reader,
        threshold: Threshold,
        evidence: Evidence,
    ) -> Result<Pruning, Error> {
        let mut staying = Vec::new();
        for replica in self.live {
            let cluster = replica.namespace();
            let stays = match self.placed.delivery(cluster) {
                Some(_) => !is_dropped(cluster),
                None => !self.root.is_disabled && !is_ours(replica, reader)?,
            };
            staying.extend(stays.then(|| (cluster, replica.name())));
        }
        Ok(Pruning::of_unwanted(self.live, staying.into_iter(), threshold, evidence))
    }
}

/// Outside a cluster's namespace, a replica may be the work of a higher hub, or for a hosted
/// cluster. One without a UID is from the other side of a comparison.
pub fn is_ours(replica: &Object, reader: &Reader) -> Result<bool, Error> {
    Ok(replica.metadata.uid.is_none() || is_cluster(reader, replica.namespace())?)
}

pub fn is_cluster(reader: &Reader, namespace: &str) -> Result<bool, Error> {
    Ok(reader.get(&cache::clusters(), Key::new("", namespace), any_state)?.is_some())
}

impl Conventions for Propagator {
    fn recorded_hold(&self, root: &Object) -> Result<Option<String>, Error> {
        Ok(notices::hold(&root.status::<RootStatus>()?.details).map(str::to_owned))
    }

    fn record_hold(&self, root: &Arc<Object>, message: &str) -> Result<Option<Write>, Error> {
        let old: RootStatus = root.status()?;
        let mut new = old.clone();
        notices::set_hold(&mut new.details, message);
        Ok(Write::status(root, &old, &new))
    }

    fn definition(&self, replica: &Object) -> Object {
        let mut definition = replica.definition();
        definition.metadata.finalizers.clear();
        definition.metadata.annotations.remove(STAMP);
        definition
    }
}
