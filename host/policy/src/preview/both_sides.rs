//! Renders a root on both sides of a change at once, so that no work is done twice.
//!
//! A replica that the change cannot reach is not evaluated at all. One that it may reach is
//! evaluated on the earlier side, and again only if one of its reads has another answer on the later.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Key, Kind, Object, Rendering};
use strew_sandbox::Error;

use super::draft::{BATCH, Draft, Evaluated};
use super::reach::Reach;
use super::{Preview, empty, failed};

/// The clusters that the later side has yet to evaluate, each with its earlier replica.
type Pending = BTreeMap<String, Option<Arc<Object>>>;

/// Two previews, before and after a change.
pub struct Comparing {
    sides: [Preview; 2],
    /// The objects that differ. None if that is not all that does, as when a module has changed.
    differences: Option<Vec<(Kind, Key)>>,
}

impl Comparing {
    pub fn new(sides: [Preview; 2]) -> Self {
        let [before, after] = sides.each_ref().map(Preview::engine);
        let differences = before.store.differences(&after.store);
        let differences = differences.filter(|_| before.modules.same_as(&after.modules));
        Self { sides, differences }
    }

    /// Gives a rendering for each side that has the root.
    pub fn render(
        &self,
        roots: [Option<&Arc<Object>>; 2],
        since: Instant,
    ) -> [Option<Rendering>; 2] {
        let start = |side: usize| roots[side].map(|it| Draft::start(&self.sides[side], it, since));
        let mut drafts = [0, 1].map(start);
        let [before, after] = drafts.each_mut().map(|it| it.as_mut()?.as_mut().ok()?.as_mut());
        let live = [Ok(Vec::new()), self.evaluate(before, after)];
        [0, 1].map(|side| {
            let root = roots[side]?;
            let finished = drafts[side].take()?.and_then(|draft| match draft {
                Some(draft) => draft.finish(live[side].as_ref().map_err(Error::clone)?),
                None => Ok(empty(root)),
            });
            Some(finished.unwrap_or_else(|problem| failed(root, problem)))
        })
    }

    /// Fills both drafts, and gives the earlier side's replicas that the later side may change.
    fn evaluate(
        &self,
        before: Option<&mut Draft>,
        mut after: Option<&mut Draft>,
    ) -> Result<Vec<Arc<Object>>, Error> {
        let clusters = after.iter().flat_map(|draft| draft.clusters());
        let mut pending: Pending = clusters.map(|cluster| (cluster, None)).collect();
        let is_kept = before.as_deref().zip(after.as_deref()).is_some_and(|(a, b)| same_root(a, b));
        let loses_all = pending.is_empty() && before.as_ref().is_some_and(|it| it.is_placed());
        let mut live = Vec::new();
        if let Some(before) = before {
            let mut alike = match (after.as_deref_mut().filter(|_| is_kept), &self.differences) {
                (Some(after), Some(differences)) => Some((Reach::of(after, differences)?, after)),
                _ => None,
            };
            for cluster in before.clusters() {
                let evaluated = match &mut alike {
                    Some((reach, after)) => evaluate_if_changed(before, after, reach, &cluster),
                    None => Some(before.evaluate(&cluster, None)),
                };
                match evaluated {
                    Some(evaluated) => live.extend(hand_down(before, evaluated, &mut pending)?),
                    None => _ = pending.remove(&cluster),
                }
            }
        }
        if let Some(after) = after {
            for batch in Vec::from_iter(pending).chunks(BATCH) {
                let clusters =
                    batch.iter().map(|(cluster, earlier)| (&**cluster, earlier.as_deref()));
                let evaluated = after.evaluate_all(&Vec::from_iter(clusters));
                for (evaluated, (_, earlier)) in evaluated.into_iter().zip(batch) {
                    after.add(evaluated, earlier.clone());
                }
            }
            if !is_kept || loses_all {
                after.remark_on_root();
            }
            after.remark_on_replicas();
        }
        Ok(live)
    }
}

/// The earlier side of a replica whose root is the same on both. None if the replica is the same
/// too, which the later side has then been told.
fn evaluate_if_changed(
    before: &mut Draft,
    after: &mut Draft,
    reach: &Reach,
    cluster: &str,
) -> Option<Evaluated> {
    let has_same_target = same_target(before, after, cluster);
    if has_same_target && !reach.includes(cluster) {
        after.rendering.unchanged += 1;
        return None;
    }
    let evaluated = before.evaluate(cluster, None);
    if !has_same_target || !after.reader.sees_the_same_as(&evaluated.reader) {
        return Some(evaluated);
    }
    before.note(&evaluated);
    after.rendering.failing.extend(evaluated.problem().map(|it| (cluster.to_owned(), it)));
    after.rendering.unchanged += usize::from(!evaluated.is_dropped());
    None
}

/// Adds a replica to the earlier side, for the later one to find in place.
fn hand_down(
    before: &mut Draft,
    evaluated: Evaluated,
    pending: &mut Pending,
) -> Result<Option<Arc<Object>>, Error> {
    let cluster = evaluated.cluster.clone();
    let is_withdrawn = !pending.contains_key(&cluster) && !evaluated.is_dropped();
    let replica = match before.add(evaluated, None) {
        None if is_withdrawn => Some(before.add_unfilled(&cluster)?),
        replica => replica,
    };
    pending.entry(cluster).and_modify(|earlier| earlier.clone_from(&replica));
    Ok(replica)
}

fn same_root(before: &Draft, after: &Draft) -> bool {
    before.rendering.parent.same_definition(&after.rendering.parent)
}

fn same_target(before: &Draft, after: &Draft, cluster: &str) -> bool {
    let [old, new] =
        [before, after].map(|it| it.placed.delivery(cluster).map(|it| &it.enforcement));
    old == new
}
