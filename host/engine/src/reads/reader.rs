use std::any::Any;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use strew_sources::{Cancellation, Window};

use super::secrets::Secrets;
use super::{Citation, Evidence, Notes, Poll, ReadError, Reads, Wake, Waker};
use crate::driver::Permits;
use crate::modules::Version;
use crate::{
    ApiError, Engine, Fact, Filter, Informer, Key, Object, Predicate, Purpose, Recorder, Source,
    Store,
};

/// Reads objects and sources for one work item, and notes every read.
pub struct Reader {
    store: Arc<Store>,
    window: Window,
    timeout: Duration,
    cancellation: Cancellation,
    pub(super) waker: Arc<Waker>,
    /// In a controller: its share of the workers that may wait on sources.
    permits: Mutex<Option<Arc<Permits>>>,
    notes: Mutex<Notes>,
    purpose: Purpose,
    recorder: Option<Arc<Recorder>>,
    facts: Mutex<Vec<Fact>>,
    doubts: Mutex<BTreeSet<String>>,
    /// Kept only by a reader whose answers are to be compared with another's.
    answers: Option<Mutex<Vec<Answer>>>,
    pub(crate) secrets: Secrets,
    /// Every call of a module asks for these, and one read will do.
    pub(crate) implicit: OnceLock<Result<Vec<Arc<Version>>, ReadError>>,
}

/// One read, and what it gave.
struct Answer {
    source: Source,
    filter: Filter,
    /// None if it failed.
    found: Option<Vec<Arc<Object>>>,
}

impl Reader {
    pub(crate) fn new(engine: &Engine, since: Instant, wake: Wake) -> Self {
        Self::with_timeout(engine, since, wake, engine.modules.limits().deadline)
    }

    pub(crate) fn with_timeout(
        engine: &Engine,
        since: Instant,
        wake: Wake,
        timeout: Duration,
    ) -> Self {
        Self {
            permits: Mutex::default(),
            store: engine.store.clone(),
            window: Window { not_before: since, deadline: Instant::now() + timeout },
            timeout,
            cancellation: Cancellation::default(),
            waker: Waker::new(wake),
            notes: Mutex::default(),
            purpose: engine.purpose,
            recorder: engine.recorder.clone(),
            facts: Mutex::default(),
            doubts: Mutex::default(),
            answers: None,
            secrets: Secrets::default(),
            implicit: OnceLock::new(),
        }
    }

    /// Has its reads count against these permits from now on.
    pub(crate) fn within(self: Arc<Self>, permits: &Arc<Permits>) -> Arc<Self> {
        *self.permits.lock() = Some(permits.clone());
        self
    }

    pub(crate) fn keeping_answers(self) -> Self {
        Self { answers: Some(Mutex::default()), ..self }
    }

    /// Whether each read of a [comparable reader](Engine::comparable_reader) gives this one the
    /// same answer. If so, the same work would have the same result here.
    pub fn sees_the_same_as(&self, other: &Self) -> bool {
        let is_same = |Answer { source, filter, found }: &Answer| match (
            self.list(source, filter.clone(), Object::same_content).ok(),
            found,
        ) {
            (Some(own), Some(found)) => {
                own.len() == found.len() && own.iter().zip(found).all(|(a, b)| a.same_content(b))
            }
            (own, found) => own.is_none() && found.is_none(),
        };
        other.answers.as_ref().is_some_and(|answers| answers.lock().iter().all(is_same))
    }

    fn keep_answer(&self, source: &Source, filter: Filter, found: Option<&[Arc<Object>]>) {
        if let Some(answers) = &self.answers {
            answers.lock().push(Answer {
                source: source.clone(),
                filter,
                found: found.map(Vec::from),
            });
        }
    }

    /// Whether a module has been shown what a Secret holds.
    pub fn has_read_secrets(&self) -> bool {
        self.secrets.any_shown()
    }

    /// Call it before asking a server that may be slow. It fails while too many workers wait for
    /// that server already, and then the work is woken when one has finished.
    pub fn approach(&self, url: &str) -> Result<(), ReadError> {
        let permits = self.permits.lock().clone();
        if permits.is_none_or(|permits| permits.take(url, &self.waker)) {
            return Ok(());
        }
        self.wait();
        Err(ReadError::SlowServer)
    }

    /// Tells later whether what has been read, so far or from now on, has changed.
    pub fn evidence(&self) -> Evidence {
        Evidence(self.waker.clone())
    }

    pub fn get(
        &self,
        source: &Source,
        key: Key,
        predicate: Predicate,
    ) -> Result<Option<Arc<Object>>, ReadError> {
        Ok(self.list(source, Filter::Key(key), predicate)?.pop())
    }

    /// Sorted by namespace and name. A source that cannot be read is an error, never empty.
    pub fn list(
        &self,
        source: &Source,
        filter: Filter,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>, ReadError> {
        self.list_of(&self.store.open(source), filter, predicate)
    }

    /// A source's informer, for a [`Fact`] that is worked out later.
    pub fn informer(&self, source: &Source) -> Arc<Informer> {
        self.store.open(source)
    }

    /// False if there are only files and they hold nothing of the source, so that nothing is known.
    pub fn describes(&self, source: &Source) -> bool {
        let described = self.store.describes(source);
        self.recorder.iter().for_each(|recorder| recorder.log_source(source, described, &[]));
        if !described {
            self.keep_answer(source, Filter::All, Some(&[]));
        }
        described
    }

    /// Call it before selecting from a source. Missing data must not look like an empty fleet.
    pub fn expect(&self, source: &Source, complaint: impl Display) -> Result<(), ReadError> {
        if !self.describes(source) {
            let error = ReadError::Undescribed(complaint.to_string());
            if self.purpose == Purpose::Compare {
                return Err(error);
            }
            tracing::warn!("{error}");
        }
        Ok(())
    }

    /// Has [`Self::mask`] hide a credential from now on.
    pub fn hide(&self, secret: &[u8]) {
        self.secrets.hide(secret);
    }

    /// What it masks, for later work that is handed its results.
    pub fn hidden(&self) -> BTreeSet<Vec<u8>> {
        self.secrets.hidden()
    }

    /// A text without what this work has seen of Secrets.
    pub fn mask(&self, text: &str) -> String {
        self.secrets.mask(text)
    }

    /// Notes that something was read which is too damaged to justify a deletion.
    pub fn doubt(&self, why: String) {
        self.doubts.lock().insert(why);
    }

    pub fn take_doubts(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.doubts.lock())
    }

    pub fn purpose(&self) -> Purpose {
        self.purpose
    }

    /// Keeps a fact, if it will be asked for.
    pub fn note(&self, fact: impl FnOnce() -> Fact) {
        if self.purpose == Purpose::Explain {
            self.facts.lock().push(fact());
        }
    }

    /// See [`Reads::is_waiting`].
    pub fn is_waiting(&self) -> bool {
        self.notes.lock().waiting
    }

    /// Whether the API server let the work down, so that its failure is not its own.
    pub fn met_outage(&self) -> bool {
        self.notes.lock().outage
    }

    pub fn note_outage(&self) {
        self.notes.lock().outage = true;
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
        Reads { waker: self.waker.clone(), notes, timeout: self.timeout }
    }

    /// For an informer that may be another store's.
    pub fn list_of(
        &self,
        informer: &Arc<Informer>,
        filter: Filter,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>, ReadError> {
        let asked = self.answers.is_some().then(|| filter.clone());
        let found = self.consult(informer, filter, predicate);
        if let Some(filter) = asked {
            self.keep_answer(&informer.source, filter, found.as_deref().ok());
        }
        found.inspect(|found| {
            self.recorder
                .iter()
                .for_each(|recorder| recorder.log_source(&informer.source, false, found));
        })
    }

    /// A read that a recording leaves out.
    pub(crate) fn consult(
        &self,
        informer: &Arc<Informer>,
        filter: Filter,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>, ReadError> {
        // A kind that is slow to list, as behind a conversion webhook that hangs, is a slow source.
        let may_wait = !informer.is_listing() || self.approach(&informer.source.kind.name).is_ok();
        let deadline = if may_wait { self.window.deadline } else { Instant::now() };
        let (answer, registration) = informer.read(filter, predicate, self.waker.clone(), deadline);
        self.notes.lock().registrations.push(registration);
        if answer.as_ref().is_err_and(|error| error.api_error().is_none_or(ApiError::is_outage)) {
            self.note_outage();
        }
        answer
    }

    /// Once the work is cancelled, it has no time left.
    pub fn window(&self) -> Window {
        match self.cancellation.is_cancelled() {
            true => Window { deadline: Instant::now(), ..self.window },
            false => self.window,
        }
    }

    /// Stops the work's modules, and the programs that it has started.
    pub fn cancellation(&self) -> &Cancellation {
        &self.cancellation
    }

    /// Notes a read of a source that has to be polled, and how to tell that its answer has changed.
    pub(crate) fn poll(
        &self,
        url: String,
        interval: Duration,
        has_changed: impl FnMut(Window) -> bool + Send + 'static,
    ) {
        let has_changed = Box::new(has_changed);
        self.notes.lock().polls.push(Poll {
            url: Some(url),
            interval,
            last: Instant::now(),
            has_changed,
        });
    }

    pub(crate) fn polls(&self) -> usize {
        self.notes.lock().polls.len()
    }

    /// Sets the interval of the polls after the first `earlier`, or a timer if there are none.
    pub(crate) fn set_poll_interval(&self, earlier: usize, interval: Duration) {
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

    pub(crate) fn cite(&self, citation: &Arc<Citation>) {
        let mut notes = self.notes.lock();
        if !notes.citations().any(|earlier| *earlier == **citation) {
            notes.kept.push(citation.clone());
            self.note(|| Fact::Used(citation.0.clone()));
        }
    }

    pub(crate) fn take_facts(&self) -> Vec<Fact> {
        std::mem::take(&mut self.facts.lock())
    }

    /// Notes that the work cannot go on yet. Call its waker when it can.
    pub(crate) fn wait(&self) {
        self.notes.lock().waiting = true;
    }

    pub(crate) fn waker(&self) -> Weak<Waker> {
        Arc::downgrade(&self.waker)
    }
}
