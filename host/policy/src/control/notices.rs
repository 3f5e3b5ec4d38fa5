//! What strew has to say of a root, in its `status.details`. Upstream's CRD prunes any field of
//! strew's own, and uses this one only on replicas.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use serde_json::{Value, json};
use strew_engine::Key;

use super::Distribution;

/// A notice's `templateMeta.name` starts with this, and goes on with a cluster's name or [`BRAKE`].
const PREFIX: &str = "strew.dev/";
const BRAKE: &str = "deletion-brake";
/// A rule may refuse thousands of replicas, and the status has to fit.
const REFUSALS_SHOWN: usize = 10;

/// Why replicas are not written, by root and cluster: a transform refuses, or a template fails.
#[derive(Default)]
pub struct Refusals(Mutex<HashMap<Key, BTreeMap<String, String>>>);

impl Refusals {
    /// Until its replicas have been evaluated again, what a root's status says is the best guess.
    pub fn restore(&self, root: &Key, details: &[Value]) {
        let recorded = details.iter().filter_map(notice).filter(|(subject, _)| *subject != BRAKE);
        let recorded = recorded.map(|(cluster, why)| (cluster.to_owned(), why.to_owned()));
        self.0.lock().entry(root.clone()).or_insert_with(|| recorded.collect());
    }

    pub fn forget(&self, root: &Key) {
        self.0.lock().remove(root);
    }

    /// Says whether that is news.
    pub fn set(&self, root: &Key, cluster: &str, why: Option<&str>) -> bool {
        let mut all = self.0.lock();
        let Some(own) = all.get_mut(root) else { return false };
        match why {
            Some(why) => own.insert(cluster.into(), why.into()).as_deref() != Some(why),
            None => own.remove(cluster).is_some(),
        }
    }

    /// A root's details, with strew's notices brought up to date.
    pub(super) fn details(
        &self,
        distribution: &Distribution,
        hold: Option<&str>,
        old: &[Value],
    ) -> Vec<Value> {
        let all = self.0.lock();
        let own = all.get(&distribution.root.policy.key()).into_iter().flatten();
        let refusals = own.filter(|(cluster, _)| distribution.placed.delivery(cluster).is_some());
        let refusals = refusals.take(REFUSALS_SHOWN).map(|(cluster, why)| (&**cluster, &**why));
        let notices = hold.map(|why| (BRAKE, why)).into_iter().chain(refusals);
        let notices = notices.map(|(subject, message)| detail(subject, message));
        old.iter().filter(|detail| notice(detail).is_none()).cloned().chain(notices).collect()
    }
}

/// The message of the deletion brake's hold, if there is one.
pub fn hold(details: &[Value]) -> Option<&str> {
    details.iter().filter_map(notice).find(|(subject, _)| *subject == BRAKE).map(|(_, why)| why)
}

pub fn set_hold(details: &mut Vec<Value>, message: &str) {
    details.retain(|detail| notice(detail).is_none_or(|(subject, _)| subject != BRAKE));
    let place = details.iter().position(|detail| notice(detail).is_some());
    details.insert(place.unwrap_or(details.len()), detail(BRAKE, message));
}

fn detail(subject: &str, message: &str) -> Value {
    json!({"templateMeta": {"name": format!("{PREFIX}{subject}")}, "history": [{"message": message}]})
}

fn notice(detail: &Value) -> Option<(&str, &str)> {
    let subject = detail["templateMeta"]["name"].as_str()?.strip_prefix(PREFIX)?;
    Some((subject, detail["history"][0]["message"].as_str()?))
}
