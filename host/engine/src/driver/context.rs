//! What one reconcile works with.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::backlog::LastWrite;
use super::{Action, Operator, Permits, ReconcileError, Schedule, log_cause};
use crate::cluster::WriteScope;
use crate::{
    ApiError, Filter, Key, Object, Predicate, ReadError, Reader, Source, Tracker, Wake, Write,
    Writer, is_paused,
};

/// One reconcile of one work item: its reads, its writes and when it runs again.
pub struct Context<'a, O, K = Key> {
    pub operator: &'a Arc<O>,
    pub key: &'a K,
    /// A change of what this has read wakes the item.
    pub reader: Arc<Reader>,
    reconcile: &'a Reconcile,
    due: Cell<Option<Instant>>,
    wants_retry: Cell<bool>,
}

/// What the context of a reconcile shares with those of its memos' steps.
pub(super) struct Reconcile {
    /// When the item was last woken. Whatever it reads must be no older.
    pub(super) since: Instant,
    pub(super) is_first: bool,
    pub(super) schedule: Schedule,
    pub(super) permits: Arc<Permits>,
    pub(super) scope: Arc<WriteScope>,
    pub(super) slow_readers: RefCell<Vec<Arc<Reader>>>,
    pub(super) last_write: RefCell<Option<LastWrite>>,
}

impl Reconcile {
    pub(super) fn wake(&self) -> Wake {
        let schedule = self.schedule.clone();
        Arc::new(move || schedule(None))
    }
}

impl<'a, O: Operator, K> Context<'a, O, K> {
    pub(super) fn new(operator: &'a Arc<O>, key: &'a K, reconcile: &'a Reconcile) -> Self {
        let reader = operator.engine().reader(reconcile.since, reconcile.wake());
        let reader = reader.within(&reconcile.permits);
        Self { operator, key, reader, reconcile, due: Cell::new(None), wants_retry: false.into() }
    }

    /// When the item was last woken.
    pub fn since(&self) -> Instant {
        self.reconcile.since
    }

    /// Has the item reconciled again at once.
    pub fn wake(&self) -> Wake {
        self.reconcile.wake()
    }

    /// A reader whose reads the caller keeps, and which takes a source's answer from `since` on.
    pub fn reader_since(&self, since: Instant) -> Arc<Reader> {
        self.operator.engine().reader(since, self.wake()).within(self.permits())
    }

    /// A reader for work that this reconcile does ahead for another item, which `wake` wakes.
    pub fn reader_for(&self, wake: Wake) -> Arc<Reader> {
        self.operator.engine().reader(Instant::now(), wake).within(self.permits())
    }

    /// A reader whose changes wake the item only by the time that `due` then names, so that a
    /// burst of them is handled in one reconcile.
    pub fn slow_reader(&self, due: impl Fn() -> Instant + Send + Sync + 'static) -> Arc<Reader> {
        let schedule = self.reconcile.schedule.clone();
        let wake = Arc::new(move || schedule(Some(due())));
        let reader = self.operator.engine().reader(self.since(), wake);
        self.reconcile.slow_readers.borrow_mut().push(reader.clone());
        reader
    }

    /// Lists objects, and follows them from then on. Their changes are gathered for `delay`.
    pub fn track(
        &self,
        source: &Source,
        filter: Filter,
        predicate: Predicate,
        delay: Duration,
    ) -> Result<(Vec<Arc<Object>>, Tracker), ReadError> {
        let (engine, schedule) = (self.operator.engine(), self.reconcile.schedule.clone());
        let wake = Arc::new(move || schedule(Some(Instant::now() + delay)));
        let reader = Reader::new(engine, self.since(), wake);
        Tracker::start(reader, engine.store.open(source), filter, predicate)
    }

    /// Asks for another reconcile, at the latest after this long.
    pub fn requeue_after(&self, delay: Duration) {
        Instant::now().checked_add(delay).into_iter().for_each(|due| self.requeue_at(due));
    }

    /// Asks for another reconcile, by this time at the latest.
    pub fn requeue_at(&self, due: Instant) {
        self.due.set(Some(self.due.get().map_or(due, |set| set.min(due))));
    }

    /// Asks for another try with back-off, for a result that an outage has spoilt in part.
    pub fn retry(&self) {
        self.wants_retry.set(true);
    }

    /// Names an object on whose behalf the reconcile writes. No write starts while that is paused,
    /// and a failure is an Event on the first that is named.
    pub fn act_for(&self, source: &Source, key: Key) {
        self.scope().add_parent(self.operator.engine().store.open(source), key);
    }

    /// An object that the reconcile acts for, with what has been written to it since it was read.
    pub fn latest(&self, parent: &Arc<Object>) -> Arc<Object> {
        self.scope().latest(parent)
    }

    /// A writer whose writes are this reconcile's, for requests that [`Self::write`] does not suit.
    pub fn writer(&self) -> Writer {
        self.scoped(self.operator.writer())
    }

    /// As [`Self::writer`], for another cluster's.
    pub fn scoped(&self, writer: &Writer) -> Writer {
        writer.within(self.scope().clone())
    }

    /// Makes one write and logs it. Gives the object as it was stored.
    pub fn write_and_read(&self, write: &Write) -> Result<Arc<Object>, ReconcileError> {
        self.settle(write, self.writer().write_and_read(write))
    }

    pub fn write(&self, write: &Write) -> Result<(), ReconcileError> {
        self.write_and_read(write).map(drop)
    }

    /// Makes writes `concurrency` at a time. One that fails does not stop the others.
    pub fn write_all(&self, writes: &[Write], concurrency: usize) -> Result<(), ReconcileError> {
        let results = writes.iter().zip(self.writer().write_all(writes, concurrency));
        let results: Vec<_> = results.map(|(write, stored)| self.settle(write, stored)).collect();
        results.into_iter().try_for_each(|result| result.map(drop))
    }

    pub fn create(&self, object: Object) -> Result<(), ReconcileError> {
        self.write(&Write::Create(Arc::new(object)))
    }

    /// Writes nothing if the edit changes nothing.
    pub fn edit(
        &self,
        live: &Arc<Object>,
        edit: impl FnOnce(&mut Object),
    ) -> Result<(), ReconcileError> {
        Write::edit(live, edit).map_or(Ok(()), |write| self.write(&write))
    }

    /// Logs a write that has been made, or else tells what its error means.
    fn settle(
        &self,
        write: &Write,
        stored: Result<Arc<Object>, ApiError>,
    ) -> Result<Arc<Object>, ReconcileError> {
        let stored = stored.map_err(|error| self.scope().classify(write, error))?;
        if !matches!(write, Write::PatchStatus { .. }) {
            self.operator.writer().log(format_args!("{}d {stored}", write.action()));
        }
        Ok(stored)
    }

    /// The context of a memo's step, with reads and times of its own.
    pub(super) fn for_step(&self, reader: Option<Arc<Reader>>) -> Self {
        let reader =
            reader.map_or_else(|| self.reader_since(self.since()), |it| it.within(self.permits()));
        Self { reader, due: Cell::new(None), wants_retry: false.into(), ..*self }
    }

    /// A failure that a pause, or a wait for something on its way, brought about is no failure.
    /// The driver asks this of every error, and so must whoever writes one into a status.
    pub fn classify(&self, error: ReconcileError) -> ReconcileError {
        match error {
            _ if self.scope().met_pause() => ReconcileError::Paused,
            ReconcileError::Failed(_) if self.reader.is_waiting() => ReconcileError::Waiting,
            other => other,
        }
    }

    pub(crate) fn end_with(&self, last_write: LastWrite) {
        self.reconcile.last_write.replace(Some(last_write));
    }

    pub(crate) fn scope(&self) -> &Arc<WriteScope> {
        &self.reconcile.scope
    }

    pub(super) fn permits(&self) -> &Arc<Permits> {
        &self.reconcile.permits
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due.get()
    }

    pub(super) fn wants_retry(&self) -> bool {
        self.wants_retry.get()
    }
}

impl<O: Operator> Context<'_, O> {
    /// Gives `work` the object that the item stands for, unless that is gone or paused.
    pub fn with_object(
        &self,
        source: &Source,
        work: impl FnOnce(Arc<Object>) -> Result<(), ReconcileError>,
    ) -> Result<Action, ReconcileError> {
        let Some(object) = self.object(source, Object::same_content)? else {
            return Ok(Action::Forget);
        };
        work(object).map(|()| Action::AwaitChange)
    }

    /// The object that the item stands for. It is an error if that is paused.
    pub fn object(
        &self,
        source: &Source,
        predicate: Predicate,
    ) -> Result<Option<Arc<Object>>, ReconcileError> {
        if self.reconcile.is_first {
            log_cause("the first look at it");
        }
        // An informer that fails says so itself, once for all of its objects.
        let object = self.reader.get(source, self.key.clone(), predicate);
        let object = object.map_err(|_| ReconcileError::Waiting)?;
        self.act_for(source, self.key.clone());
        match object {
            Some(object) if is_paused(&object) => {
                tracing::info!("{object} is paused");
                Err(ReconcileError::Paused)
            }
            object => Ok(object),
        }
    }
}
