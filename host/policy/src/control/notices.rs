//! What strew has to say of a root, in its `status.details`. Upstream's CRD prunes any field of
//! strew's own, and uses this one only on replicas.

use std::collections::{BTreeMap, HashMap};

use parking_lot::Mutex;
use serde_json::{Value, json};
use strew_engine::Key;

use super::Distribution;

/// A notice's `templateMeta.name` starts with this, and goes on with its subject.
const PREFIX: &str = "strew.dev/";
/// No cluster's name has a slash.
const NAMES: [(Subject, &str); 4] = [
    (Subject::Brake, "deletion-brake"),
    (Subject::Freeze, "gates/freeze"),
    (Subject::Rollout, "rollout/status"),
    (Subject::RolloutError, "rollout/error"),
];
/// A rule may refuse thousands of replicas, and the status has to fit.
const REFUSALS_SHOWN: usize = 10;

/// What a notice is about.
#[derive(Clone, PartialEq, Eq)]
pub enum Subject {
    Brake,
    Freeze,
    Rollout,
    /// Why the rollout cannot go on.
    RolloutError,
    /// The replica for this cluster, which is not written.
    Cluster(String),
}

/// Why replicas are not written, by root and cluster: a transform refuses, or a template fails.
#[derive(Default)]
pub struct Refusals(Mutex<HashMap<Key, BTreeMap<String, String>>>);

impl Refusals {
    /// Until its replicas have been evaluated again, what a root's status says is the best guess.
    pub fn restore(&self, root: &Key, details: &[Value]) {
        let recorded = all(details).filter_map(|(subject, why)| match subject {
            Subject::Cluster(cluster) => Some((cluster, why.to_owned())),
            _ => None,
        });
        self.0.lock().entry(root.clone()).or_insert_with(|| recorded.collect());
    }

    pub fn forget(&self, root: &Key) {
        self.0.lock().remove(root);
    }

    pub fn get(&self, root: &Key, cluster: &str) -> Option<String> {
        self.0.lock().get(root)?.get(cluster).cloned()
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
        rollout: Option<(Subject, &str)>,
        old: &[Value],
    ) -> Vec<Value> {
        let all = self.0.lock();
        let own = all.get(&distribution.root.policy.key()).into_iter().flatten();
        let refusals = own.filter(|(cluster, _)| distribution.placed.delivery(cluster).is_some());
        let refusals = refusals
            .take(REFUSALS_SHOWN)
            .map(|(cluster, why)| detail(&Subject::Cluster(cluster.clone()), why));
        let freeze = distribution.freeze.as_deref();
        let notices = [(Subject::Brake, hold), (Subject::Freeze, freeze)];
        let notices =
            notices.into_iter().filter_map(|(subject, message)| Some(detail(&subject, message?)));
        let notices = notices
            .chain(rollout.map(|(subject, message)| detail(&subject, message)))
            .chain(refusals);
        old.iter().filter(|detail| notice(detail).is_none()).cloned().chain(notices).collect()
    }
}

pub fn all(details: &[Value]) -> impl Iterator<Item = (Subject, &str)> {
    details.iter().filter_map(notice)
}

/// The message of the deletion brake's hold, if there is one.
pub fn hold(details: &[Value]) -> Option<&str> {
    all(details).find(|(subject, _)| *subject == Subject::Brake).map(|(_, message)| message)
}

pub fn set_hold(details: &mut Vec<Value>, message: &str) {
    details.retain(|detail| notice(detail).is_none_or(|(subject, _)| subject != Subject::Brake));
    let place = details.iter().position(|detail| notice(detail).is_some());
    details.insert(place.unwrap_or(details.len()), detail(&Subject::Brake, message));
}

fn detail(subject: &Subject, message: &str) -> Value {
    let name = match subject {
        Subject::Cluster(cluster) => cluster.as_str(),
        _ => NAMES.iter().find(|(known, _)| known == subject).map_or("", |(_, name)| name),
    };
    json!({"templateMeta": {"name": format!("{PREFIX}{name}")}, "history": [{"message": message}]})
}

fn notice(detail: &Value) -> Option<(Subject, &str)> {
    let name = detail["templateMeta"]["name"].as_str()?.strip_prefix(PREFIX)?;
    let known = NAMES.into_iter().find(|(_, known)| *known == name);
    let subject = known.map_or_else(|| Subject::Cluster(name.to_owned()), |(subject, _)| subject);
    Some((subject, detail["history"][0]["message"].as_str()?))
}
