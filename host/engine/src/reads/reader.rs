use std::any::Any;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use strew_sandbox::Error;
use strew_sources::Window;

use super::{Alarm, Notes, Poll, Reads, Wake};
use crate::{Collection, Filter, Key, Object, Source, Store, View};

/// Looks at the world for one piece of work, and notes every look.
pub struct Reader {
    store: Arc<Store>,
    window: Window,
    patience: Duration,
    alarm: Arc<Alarm>,
    notes: Mutex<Notes>,
}

impl Reader {
    pub(crate) fn new(store: Arc<Store>, window: Window, wake: Wake) -> Self {
        let patience = window.deadline.saturating_duration_since(Instant::now());
        Self { store, window, patience, alarm: Alarm::new(wake), notes: Mutex::default() }
    }

    pub fn get(&self, source: &Source, key: Key, view: View) -> Result<Option<Arc<Object>>, Error> {
        Ok(self.list(source, Filter::Key(key), view)?.pop())
    }

    /// Sorted by namespace and name. A source that cannot be read is an error, never empty.
    pub fn list(
        &self,
        source: &Source,
        filter: Filter,
        view: View,
    ) -> Result<Vec<Arc<Object>>, Error> {
        self.list_of(&self.store.open(source), filter, view)
    }

    /// False if there are only files and they hold nothing of the source, so that nothing is known.
    pub fn describes(&self, source: &Source) -> bool {
        !self.store.is_offline() || !self.store.open(source).is_empty()
    }

    pub fn is_offline(&self) -> bool {
        self.store.is_offline()
    }

    /// Hands over what has been noted.
    pub fn finish(&self) -> Reads {
        let mut notes = std::mem::take(&mut *self.notes.lock());
        // A fleet keeps tens of thousands of these.
        notes.registrations.shrink_to_fit();
        notes.kept.shrink_to_fit();
        Reads { alarm: self.alarm.clone(), notes, patience: self.patience }
    }

    /// For a collection that may be another store's.
    pub fn list_of(
        &self,
        collection: &Arc<Collection>,
        filter: Filter,
        view: View,
    ) -> Result<Vec<Arc<Object>>, Error> {
        let (answer, registration) =
            collection.read(filter, view, self.alarm.clone(), self.window.deadline);
        self.notes.lock().registrations.push(registration);
        answer
    }

    pub fn window(&self) -> Window {
        self.window
    }

    /// Notes a read of a source that has to be polled, and how to tell that its answer has changed.
    pub(crate) fn poll(
        &self,
        interval: Duration,
        has_changed: impl FnMut(Window) -> bool + Send + 'static,
    ) {
        let has_changed = Box::new(has_changed);
        self.notes.lock().polls.push(Poll { interval, last: Instant::now(), has_changed });
    }

    pub(crate) fn polls(&self) -> usize {
        self.notes.lock().polls.len()
    }

    /// Sets the interval of the polls after the first `earlier`, or a timer if there are none.
    pub(crate) fn pace(&self, earlier: usize, interval: Duration) {
        let polls = &mut self.notes.lock().polls;
        if polls.len() == earlier {
            polls.push(Poll::timer(interval));
        }
        polls[earlier..].iter_mut().for_each(|poll| poll.interval = interval);
    }

    /// Keeps something alive for as long as the reads are.
    pub fn keep(&self, thing: Arc<dyn Any + Send + Sync>) {
        let kept = &mut self.notes.lock().kept;
        if !kept.iter().any(|other| Arc::ptr_eq(other, &thing)) {
            kept.push(thing);
        }
    }

    /// Notes that the work cannot go on yet. Ring the result when it can.
    pub(crate) fn wait(&self) -> Arc<Alarm> {
        self.notes.lock().waiting = true;
        self.alarm.clone()
    }
}
