//! An informer's objects, and the reads that depend on them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use go_labels::{Condition, Selector};

use super::source::SubscriptionKey;
use super::{Filter, Index, Predicate};
use crate::reads::Waker;
use crate::{Key, Object};

/// Among so few objects, a selector is quicker without an index, which takes memory.
const FEW: usize = 128;

static BY_LABEL: Index = Index {
    name: "label",
    values: |object| {
        object.metadata.labels.iter().map(|(key, value)| format!("{key}={value}")).collect()
    },
};

#[derive(Default)]
pub(super) struct Contents {
    objects: BTreeMap<Key, Arc<Object>>,
    indexes: Vec<(&'static Index, BTreeSet<(String, Key)>)>,
    subscriptions: BTreeMap<SubscriptionId, Subscription>,
    last_id: u64,
}

/// Stands for one read, so that it can be forgotten.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SubscriptionId(SubscriptionKey, u64);

struct Subscription {
    labels: Selector,
    predicate: Predicate,
    waker: Arc<Waker>,
}

impl Contents {
    pub(super) fn get(&self, key: &Key) -> Option<&Arc<Object>> {
        self.objects.get(key)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.objects.values()
    }

    /// Sorted by namespace and name.
    pub(super) fn select(&mut self, filter: &Filter) -> Vec<Arc<Object>> {
        match filter {
            Filter::All => self.all().cloned().collect(),
            Filter::Key(key) => self.get(key).cloned().into_iter().collect(),
            Filter::Labels(labels) => {
                let pair = labels.0.iter().find_map(|it| match &it.condition {
                    Condition::AnyOf(values) if values.len() == 1 => {
                        Some(format!("{}={}", it.key, values[0]))
                    }
                    _ => None,
                });
                let Some(pair) = pair.filter(|_| self.objects.len() > FEW) else {
                    return self.all().filter(|object| has(labels, object)).cloned().collect();
                };
                let mut found = self.select(&Filter::Indexed(&BY_LABEL, pair));
                found.retain(|object| has(labels, object));
                found
            }
            Filter::Indexed(index, value) => {
                let place = self.build(index);
                let entries = self.indexes[place].1.range((value.clone(), Key::new("", ""))..);
                let keys = entries.take_while(|(indexed, _)| indexed == value).map(|(_, key)| key);
                keys.filter_map(|key| self.get(key)).cloned().collect()
            }
        }
    }

    pub(super) fn register(
        &mut self,
        about: SubscriptionKey,
        labels: Selector,
        predicate: Predicate,
        waker: Arc<Waker>,
    ) -> SubscriptionId {
        self.last_id += 1;
        let subscription = SubscriptionId(about, self.last_id);
        self.subscriptions.insert(subscription, Subscription { labels, predicate, waker });
        subscription
    }

    pub(super) fn forget(&mut self, subscription: SubscriptionId) {
        self.subscriptions.remove(&subscription);
    }

    /// Stores or removes an object, and adds to `woken` each read that would now answer otherwise.
    pub(super) fn put(&mut self, key: &Key, new: Option<Arc<Object>>, woken: &mut Vec<Arc<Waker>>) {
        let old = match &new {
            Some(new) => self.objects.insert(key.clone(), new.clone()),
            None => self.objects.remove(key),
        };
        let (old, new) = (old.as_deref(), new.as_deref());
        let mut concerned =
            vec![(SubscriptionKey::Anything, old, new), (SubscriptionKey::of(key), old, new)];
        for (index, entries) in &mut self.indexes {
            let [before, after] =
                [old, new].map(|state| state.map(index.values).unwrap_or_default());
            for value in before.iter().chain(after.iter().filter(|value| !before.contains(value))) {
                let (was, is) = (before.contains(value), after.contains(value));
                match (was, is) {
                    (true, false) => entries.remove(&(value.clone(), key.clone())),
                    (false, true) => entries.insert((value.clone(), key.clone())),
                    _ => false,
                };
                let about = SubscriptionKey::of((index.name, value));
                concerned.push((about, old.filter(|_| was), new.filter(|_| is)));
            }
        }
        for (about, old, new) in concerned {
            let changed = self.about(about).filter(|subscription| subscription.notices(old, new));
            woken.extend(changed.map(|subscription| subscription.waker.clone()));
        }
    }

    pub(super) fn readers(&self) -> impl Iterator<Item = Arc<Waker>> {
        self.subscriptions.values().map(|subscription| subscription.waker.clone())
    }

    pub(super) fn awaiting_recovery(&self) -> impl Iterator<Item = Arc<Waker>> {
        self.about(SubscriptionKey::Recovery).map(|subscription| subscription.waker.clone())
    }

    fn about(&self, about: SubscriptionKey) -> impl Iterator<Item = &Subscription> {
        self.subscriptions
            .range(SubscriptionId(about, 0)..=SubscriptionId(about, u64::MAX))
            .map(|(_, subscription)| subscription)
    }

    fn build(&mut self, index: &'static Index) -> usize {
        self.indexes.iter().position(|(built, _)| built.name == index.name).unwrap_or_else(|| {
            let entries = self.objects.iter().flat_map(|(key, object)| {
                (index.values)(object).into_iter().map(|value| (value, key.clone()))
            });
            self.indexes.push((index, entries.collect()));
            self.indexes.len() - 1
        })
    }
}

impl Subscription {
    fn notices(&self, old: Option<&Object>, new: Option<&Object>) -> bool {
        match [old, new].map(|state| state.filter(|object| has(&self.labels, object))) {
            [None, None] => false,
            [Some(old), Some(new)] => !(self.predicate)(old, new),
            _ => true,
        }
    }
}

fn has(labels: &Selector, object: &Object) -> bool {
    labels.matches(|key| object.metadata.labels.get(key))
}
