//! Kubernetes objects, from files or from the API server, behind one interface.

mod contents;
mod files;
mod informer;
mod source;
mod watch;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use strew_recording::Recording;

use self::files::Files;
pub use self::informer::Informer;
pub(crate) use self::informer::{Feed, Registration};
pub use self::source::{CacheTransform, Filter, Index, Predicate, Source};
use crate::{ApiError, ApiServer, Key, Kind, Object, Shard};

pub struct Store {
    origin: Origin,
    pub(crate) shard: Option<Arc<Shard>>,
    open: Mutex<HashMap<Source, Weak<Informer>>>,
    /// Unless it watches, nothing changes, so each informer is filled once and kept.
    kept: Mutex<Vec<Arc<Informer>>>,
}

enum Origin {
    Watches(ApiServer),
    Files { files: RwLock<Files>, fallback: Option<ApiServer> },
    Recorded { sources: BTreeMap<String, strew_recording::Source>, was_offline: bool },
}

impl Store {
    pub fn watching(api: ApiServer) -> Arc<Self> {
        Self::watching_for(api, None)
    }

    /// A shard watches only its own part of a source that is [divided](Source::divided).
    pub fn watching_for(api: ApiServer, shard: Option<Arc<Shard>>) -> Arc<Self> {
        let (open, kept) = Default::default();
        Arc::new(Self { origin: Origin::Watches(api), shard, open, kept })
    }

    /// Whatever the files lack is read from `fallback`, if there is one.
    pub fn of_files(objects: Vec<Object>, fallback: Option<ApiServer>) -> Arc<Self> {
        Self::of_changed_files(objects, Vec::new(), fallback)
    }

    /// The same, but an object that has been deleted from the files is not read from `fallback`.
    pub fn of_changed_files(
        objects: Vec<Object>,
        deleted: Vec<(Kind, Key)>,
        fallback: Option<ApiServer>,
    ) -> Arc<Self> {
        Self::new(Origin::Files { files: Files::new(objects, deleted).into(), fallback })
    }

    /// Whatever the recorded evaluation did not read is absent.
    pub fn recorded(recording: &Recording) -> Arc<Self> {
        Self::new(Origin::Recorded {
            sources: recording.sources.clone(),
            was_offline: recording.offline,
        })
    }

    fn new(origin: Origin) -> Arc<Self> {
        Arc::new(Self { origin, shard: None, open: Mutex::default(), kept: Mutex::default() })
    }

    /// Has the files hold these objects, and lack those. A source that is open already stays as it is.
    pub fn revise(&self, added: Vec<Arc<Object>>, removed: Vec<(Kind, Key)>) {
        if let Origin::Files { files, .. } = &self.origin {
            files.write().revise(added, removed);
        }
    }

    /// The objects of a kind that have been deleted from the files. Their absence is certain.
    pub fn deleted(&self, kind: &Kind) -> Vec<Key> {
        match &self.origin {
            Origin::Files { files, .. } => files.read().deleted(kind),
            _ => Vec::new(),
        }
    }

    /// The objects in which the files of two stores differ. None unless both are of files.
    pub fn differences(&self, other: &Self) -> Option<Vec<(Kind, Key)>> {
        match (&self.origin, &other.origin) {
            (Origin::Files { files: own, .. }, Origin::Files { files: others, .. }) => {
                Some(own.read().differences(&others.read()))
            }
            _ => None,
        }
    }

    /// Whether there are only files, in which an object's absence proves little.
    pub fn is_offline(&self) -> bool {
        matches!(
            self.origin,
            Origin::Files { fallback: None, .. } | Origin::Recorded { was_offline: true, .. }
        )
    }

    /// False if there are only files and they hold nothing of the source, so that nothing is known.
    pub(crate) fn describes(&self, source: &Source) -> bool {
        match &self.origin {
            Origin::Recorded { sources, .. } => {
                sources.get(&source.identity()).is_some_and(|it| it.described)
            }
            _ => !self.is_offline() || !self.open(source).is_empty(),
        }
    }

    pub fn is_watching(&self) -> bool {
        matches!(self.origin, Origin::Watches(_))
    }

    /// Whether anything has asked for a source that holds this object.
    pub fn has_read(&self, object: &Object) -> bool {
        self.open.lock().keys().any(|source| source.includes(object))
    }

    /// Without a server, every kind counts as namespaced but for Kubernetes' own that are not.
    pub fn is_namespaced(&self, kind: &Kind) -> Result<bool, ApiError> {
        match self.server() {
            Some(api) => api.runtime().block_on(api.is_namespaced(kind)),
            None => Ok(!kind.is_known_as_cluster_scoped()),
        }
    }

    pub fn server(&self) -> Option<&ApiServer> {
        match &self.origin {
            Origin::Watches(api) => Some(api),
            Origin::Files { fallback, .. } => fallback.as_ref(),
            Origin::Recorded { .. } => None,
        }
    }

    /// Whether a source is being watched, so that reading it costs nothing more.
    pub fn is_open(&self, source: &Source) -> bool {
        self.open.lock().get(source).is_some_and(|informer| informer.strong_count() > 0)
    }

    pub fn open(&self, source: &Source) -> Arc<Informer> {
        let mut open = self.open.lock();
        if let Some(informer) = open.get(source).and_then(Weak::upgrade) {
            drop(open);
            // Another thread may still be filling it, and until then it would look empty.
            if !self.is_watching() {
                informer.await_listing();
            }
            return informer;
        }
        let informer = Informer::new(self.narrowed(source));
        open.retain(|_, informer| informer.strong_count() > 0);
        open.insert(source.clone(), Arc::downgrade(&informer));
        drop(open);

        match &self.origin {
            Origin::Watches(api) => watch::start(api.clone(), std::slice::from_ref(&informer)),
            Origin::Files { files, fallback } => files.read().fill(&informer, fallback.as_ref()),
            Origin::Recorded { sources, .. } => {
                let objects =
                    sources.get(&source.identity()).into_iter().flat_map(|it| it.objects.values());
                match objects.map(Object::from_value).collect() {
                    Ok(objects) => informer.replace(objects, 0),
                    Err(error) => informer.fail(error),
                }
            }
        }
        if !self.is_watching() {
            self.kept.lock().push(informer.clone());
        }
        informer
    }

    /// Opens with one watch those of these sources that differ only in their transforms, or in that
    /// one has every namespace. The others are left to [`Self::open`], which finds these for as
    /// long as the informers that are returned are held.
    pub fn share_watches(&self, mut sources: Vec<Source>) -> Vec<Arc<Informer>> {
        let Origin::Watches(api) = &self.origin else { return Vec::new() };
        let mut shared = Vec::new();
        sources.sort_by_key(|source| source.namespace.is_some());
        while let Some(widest) = sources.first().map(|source| self.narrowed(source)) {
            let group: Vec<_> =
                sources.extract_if(.., |source| widest.covers(&self.narrowed(source))).collect();
            if group.len() > 1 {
                let informers: Vec<_> =
                    group.iter().map(|source| Informer::new(self.narrowed(source))).collect();
                self.open
                    .lock()
                    .extend(group.into_iter().zip(informers.iter().map(Arc::downgrade)));
                watch::start(api.clone(), &informers);
                shared.extend(informers);
            }
        }
        shared
    }

    /// The part of a source that this process watches.
    fn narrowed(&self, source: &Source) -> Source {
        match &self.shard {
            Some(shard) if source.is_divided => shard.narrow(source.clone()),
            _ => source.clone(),
        }
    }

    /// Shows strew's own write to every informer that it concerns.
    pub(crate) fn remember(&self, object: &Object, tell: fn(&Informer, &Object)) {
        let open = self.open.lock();
        let of_kind = open.iter().filter(|(source, _)| source.kind == object.kind);
        let concerned: Vec<_> = of_kind.filter_map(|(_, informer)| informer.upgrade()).collect();
        drop(open);
        concerned.iter().for_each(|informer| tell(informer, object));
    }
}

#[cfg(test)]
mod tests;
