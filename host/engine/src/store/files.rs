//! The objects of a preview's files, which stand in for those of a cluster.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use super::Informer;
use crate::{ApiServer, Key, Kind, Object};

pub(super) struct Files {
    /// Of two that have one name, the later counts.
    objects: Vec<Arc<Object>>,
    /// These are not read from a cluster in their place.
    deleted: Vec<(Kind, Key)>,
}

impl Files {
    pub(super) fn new(objects: Vec<Object>, deleted: Vec<(Kind, Key)>) -> Self {
        Self { objects: objects.into_iter().map(Arc::new).collect(), deleted }
    }

    pub(super) fn revise(&mut self, added: Vec<Arc<Object>>, removed: Vec<(Kind, Key)>) {
        let gone: HashSet<_> = removed.iter().map(|(kind, key)| identity(kind, key)).collect();
        self.objects.retain(|object| !gone.contains(&identity(&object.kind, &object.key())));
        self.objects.extend(added);
        self.deleted.extend(removed);
    }

    pub(super) fn deleted(&self, kind: &Kind) -> Vec<Key> {
        self.deleted.iter().filter(|(own, _)| kind.names(own)).map(|(_, key)| key.clone()).collect()
    }

    pub(super) fn differences(&self, other: &Self) -> Vec<(Kind, Key)> {
        let [own, others] = [self, other].map(|files| {
            BTreeMap::from_iter(files.objects.iter().map(|it| ((it.kind.clone(), it.key()), it)))
        });
        let differs = |name: &&(Kind, Key)| match (own.get(name), others.get(name)) {
            (Some(own), Some(other)) => !own.same_content(other),
            _ => true,
        };
        let [hidden, others_hidden] = [self, other].map(|it| BTreeSet::from_iter(&it.deleted));
        let hidden = hidden.symmetric_difference(&others_hidden).copied();
        let all = own.keys().chain(others.keys()).filter(differs).chain(hidden);
        all.collect::<BTreeSet<_>>().into_iter().cloned().collect()
    }

    /// Gives an informer its objects: the files', over those of a cluster if there is one.
    pub(super) fn fill(&self, informer: &Informer, fallback: Option<&ApiServer>) {
        let source = &informer.source;
        let live = match fallback.map(|api| api.runtime().block_on(api.list(source))) {
            Some(Err(error)) => return informer.fail(error),
            Some(Ok((objects, _))) => objects,
            None => Vec::new(),
        };
        let mut objects: BTreeMap<_, _> =
            live.into_iter().map(|object| (object.key(), object)).collect();
        self.deleted(&source.kind).iter().for_each(|key| _ = objects.remove(key));
        for written in self.objects.iter().filter(|object| source.kind.names(&object.kind)) {
            // It stands in for the live object even if it no longer has the source's labels.
            let live = objects.remove(&written.key());
            if source.includes(written) {
                let mut object = source.cut(Object::clone(written));
                live.iter().for_each(|live| object.inherit_status(live));
                objects.insert(written.key(), object);
            }
        }
        informer.replace(objects.into_values().collect(), 0);
    }
}

/// What tells an object from every other, in whichever version it is written.
fn identity(kind: &Kind, key: &Key) -> (String, String, Key) {
    (kind.group().to_owned(), kind.name.to_string(), key.clone())
}
