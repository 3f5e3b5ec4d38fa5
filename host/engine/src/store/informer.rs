use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Instant;

use go_labels::Selector;
use parking_lot::{Condvar, Mutex};
use tokio_util::task::AbortOnDropHandle;

use super::contents::{Contents, SubscriptionId};
use super::source::SubscriptionKey;
use super::{Filter, Predicate, Source};
use crate::ApiError;
use crate::reads::{ReadError, Waker};
use crate::{Key, Object};

/// The objects of one source. A live one is watched for as long as anyone holds it.
pub struct Informer {
    pub(crate) source: Source,
    pub(super) watch: OnceLock<Arc<AbortOnDropHandle<()>>>,
    state: Mutex<State>,
    listed: Condvar,
    followers: Mutex<Vec<Follower>>,
}

type Follower = Box<dyn Fn(Option<&Object>, Option<&Object>) + Send>;

#[derive(Default)]
struct State {
    contents: Contents,
    /// How the last attempt to list went. Until one succeeds, having no objects means nothing.
    listing: Option<Result<(), Arc<dyn std::error::Error + Send + Sync>>>,
    /// Whether the watch is broken. Reads are still answered, from a cache that may be behind.
    is_interrupted: bool,
    /// How far the watch has got.
    version: u64,
}

/// The changes of one update, to be announced once the lock is released.
#[derive(Default)]
struct News {
    woken: Vec<Arc<Waker>>,
    changes: Vec<[Option<Arc<Object>>; 2]>,
}

/// One read of an informer. Dropping it ends the wake-ups.
pub(crate) struct Registration {
    informer: Arc<Informer>,
    subscription: SubscriptionId,
}

/// The hold that a watch or a poll has on the informer that it keeps current. When this is dropped,
/// as it is by a panic, the informer stops answering, so that nothing acts on a frozen cache.
pub(crate) struct Feed(Weak<Informer>);

impl Informer {
    pub(crate) fn new(source: Source) -> Arc<Self> {
        let (watch, state, listed, followers) = Default::default();
        Arc::new(Self { source, watch, state, listed, followers })
    }

    /// Whether it has been listed, and is being kept current.
    pub fn is_synced(&self) -> bool {
        let state = self.state.lock();
        matches!(state.listing, Some(Ok(()))) && !state.is_interrupted
    }

    /// Whether a read would be answered.
    pub(crate) fn is_readable(&self) -> bool {
        matches!(self.state.lock().listing, Some(Ok(())))
    }

    /// It does not count as synced until the watch is resumed, or there is a new listing.
    pub(super) fn interrupt(&self) {
        self.state.lock().is_interrupted = true;
    }

    pub(super) fn resume(&self) {
        self.state.lock().is_interrupted = false;
    }

    /// Whether its first listing has yet to succeed or fail, so that a read would have to wait.
    pub(crate) fn is_listing(&self) -> bool {
        self.state.lock().listing.is_none()
    }

    pub(super) fn await_listing(&self) {
        self.listed.wait_while(&mut self.state.lock(), |state| state.listing.is_none());
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.state.lock().contents.all().next().is_none()
    }

    /// What it holds at this moment, for reports. Anything that acts on objects uses a `Reader`.
    pub fn peek(&self) -> Vec<Arc<Object>> {
        self.state.lock().contents.all().cloned().collect()
    }

    /// Some of what it holds at this moment, for reports.
    pub fn peek_where(&self, filter: &Filter) -> Vec<Arc<Object>> {
        self.state.lock().contents.select(filter)
    }

    /// One object as it is at this moment, for a check that needs no waking.
    pub(crate) fn peek_at(&self, key: &Key) -> Option<Arc<Object>> {
        self.state.lock().contents.get(key).cloned()
    }

    /// Calls `follower` with the old and new state of each change, and now for each object.
    pub fn follow(&self, follower: impl Fn(Option<&Object>, Option<&Object>) + Send + 'static) {
        let mut followers = self.followers.lock();
        self.peek().iter().for_each(|object| follower(None, Some(object)));
        followers.push(Box::new(follower));
    }

    /// Answers and registers a read in one step, so that no change can fall between the two.
    pub(crate) fn read(
        self: &Arc<Self>,
        filter: Filter,
        predicate: Predicate,
        waker: Arc<Waker>,
        deadline: Instant,
    ) -> (Result<Vec<Arc<Object>>, ReadError>, Registration) {
        let mut state = self.state.lock();
        self.listed.wait_while_until(&mut state, |state| state.listing.is_none(), deadline);
        let objects = || self.source.to_string();
        let answer = match state.listing.clone() {
            Some(Ok(())) => Ok(state.contents.select(&filter)),
            Some(Err(cause)) => Err(match cause.downcast_ref::<ApiError>() {
                Some(cause) => ReadError::Api { objects: objects(), cause: cause.clone() },
                None => ReadError::Local { objects: objects(), cause },
            }),
            None => Err(ReadError::NotListed { objects: objects() }),
        };
        let subscription_key =
            answer.as_ref().map_or(SubscriptionKey::Recovery, |_| filter.subscription_key());
        let labels = if let Filter::Labels(labels) = filter { labels } else { Selector::default() };
        let subscription = state.contents.register(subscription_key, labels, predicate, waker);
        (answer, Registration { informer: self.clone(), subscription })
    }

    /// Takes a complete listing, made at `version`. Its objects are already transformed.
    pub(crate) fn replace(&self, objects: Vec<Object>, version: u64) {
        self.update(|state, news| {
            let listed: BTreeSet<Key> = objects.iter().map(Object::key).collect();
            // An object that strew wrote after the listing was made is newer than it.
            let written_since = |key: &Key, state: &State| {
                let held = state.contents.get(key).and_then(|object| object.metadata.version());
                version >= state.version && held.is_some_and(|held| held > version) && version != 0
            };
            let gone: Vec<Key> = state.contents.all().map(|object| object.key()).collect();
            let gone = gone.into_iter().filter(|key| !listed.contains(key)).map(|key| (key, None));
            let present = objects.into_iter().map(|object| (object.key(), Some(object)));
            for (key, object) in gone.chain(present) {
                if !written_since(&key, state) {
                    state.put(key, object, news);
                }
            }
            (state.version, state.is_interrupted) = (version, false);
            if !matches!(state.listing.replace(Ok(())), Some(Ok(()))) {
                news.woken.extend(state.contents.awaiting_recovery());
            }
        });
        self.listed.notify_all();
    }

    /// Reads fail from now until the next listing. Those already answered are left in peace.
    pub(crate) fn fail(&self, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) {
        self.state.lock().listing = Some(Err(cause.into().into()));
        self.listed.notify_all();
    }

    /// As [`Self::fail`], but the right to the answers is gone, so their readers are woken.
    pub(crate) fn revoke(&self, cause: ApiError) {
        self.fail(cause);
        self.update(|state, news| news.woken.extend(state.contents.readers()));
    }

    /// Takes a watch event: an object's new state, or its last one if it is gone.
    pub(crate) fn observe(&self, object: Object, exists: bool) {
        let (key, version) = (object.key(), object.metadata.version());
        self.update(|state, news| {
            state.version = state.version.max(version.unwrap_or(0));
            let held = state.contents.get(&key).map(Arc::as_ref);
            // The watch may still be catching up with strew's own writes.
            let versions = version.zip(held.and_then(|held| held.metadata.version()));
            if !versions.is_some_and(|(new, held)| new < held || (new == held && exists)) {
                let kept = exists.then(|| self.source.cut_again(object, held));
                state.put(key, kept, news);
            }
        });
    }

    /// Takes the result of strew's own write, so that a lagging watch cannot cause it again.
    pub(crate) fn remember(&self, written: &Object) {
        let (key, Some(version)) = (written.key(), written.metadata.version()) else { return };
        self.update(|state, news| {
            let held = state.contents.get(&key).and_then(|held| held.metadata.version());
            // If the watch got there first, it may since have seen the object deleted.
            if version > state.version && held.is_none_or(|held| version > held) {
                let kept = self.source.includes(written).then(|| self.source.cut(written.clone()));
                state.put(key, kept, news);
            }
        });
    }

    /// Marks an object that strew deleted, until the watch says what became of it.
    pub(crate) fn remember_deletion(&self, deleted: &Object) {
        let key = deleted.key();
        self.update(|state, news| {
            let held =
                state.contents.get(&key).filter(|held| held.metadata.uid == deleted.metadata.uid);
            if let Some(held) = held.filter(|held| !held.metadata.is_terminating()) {
                let mut marked = Object::clone(held);
                marked.metadata.deletion_timestamp = Some(crate::cluster::now().into());
                state.put(key, Some(marked), news);
            }
        });
    }

    fn update(&self, change: impl FnOnce(&mut State, &mut News)) {
        // Followers hear of changes in the order in which they were made.
        let followers = self.followers.lock();
        let mut news = News::default();
        change(&mut self.state.lock(), &mut news);
        if !news.woken.is_empty() {
            let cause = news.cause(&self.source);
            news.woken.iter().for_each(|waker| waker.wake(&cause));
        }
        for [old, new] in &news.changes {
            followers.iter().for_each(|follower| follower(old.as_deref(), new.as_deref()));
        }
    }
}

impl Feed {
    pub(crate) fn new(informer: Weak<Informer>) -> Self {
        Self(informer)
    }

    /// Does nothing if nobody holds the informer any more.
    pub(crate) fn update(&self, update: impl FnOnce(&Informer)) {
        if let Some(informer) = self.0.upgrade() {
            update(&informer);
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.update(|informer| informer.fail("the task that kept them current has stopped"));
    }
}

impl News {
    fn cause(&self, source: &Source) -> Arc<str> {
        match &self.changes[..] {
            [[Some(object), None]] => format!("{object} went"),
            [[_, Some(object)]] => format!("{object} changed"),
            _ => format!("{source} were listed anew"),
        }
        .into()
    }
}

impl State {
    fn put(&mut self, key: Key, object: Option<Object>, news: &mut News) {
        let (old, new) = (self.contents.get(&key).cloned(), object.map(Arc::new));
        if old.is_some() || new.is_some() {
            let already = news.woken.len();
            self.contents.put(&key, new.clone(), &mut news.woken);
            // Whoever sees the change must also see that earlier reads are stale.
            news.woken[already..].iter().for_each(|waker| waker.note_change(&key));
            news.changes.push([old, new]);
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.informer.state.lock().contents.forget(self.subscription);
    }
}
