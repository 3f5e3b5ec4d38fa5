//! Results that are kept between reconciles.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Context, LONGEST_BACKOFF, Operator, ReconcileError};
use crate::backoff::Backoff;
use crate::reads::Freshness;
use crate::{Reader, Reads};

/// A costly step is tried again after an outage no sooner than this.
const FIRST_RETRY: Duration = Duration::from_secs(1);
/// How often a shadow wants a withheld write again, if nothing wakes it sooner.
const SHADOW_RETRY: Duration = Duration::from_secs(15);

/// The result of a costly step, kept for as long as the reads behind it hold. A failure is kept
/// too, until it is time for another try.
pub struct Memo<T> {
    kept: Option<(Result<T, ReconcileError>, Reads)>,
    /// How many tries in a row have met an outage.
    outages: u32,
    /// How often the last success polled. A failure is not left for longer.
    poll_interval: Option<Duration>,
}

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { kept: None, outages: 0, poll_interval: None }
    }
}

impl<T> Memo<T> {
    /// Has the step done again.
    pub fn invalidate(&mut self) {
        self.kept.iter().for_each(|(_, reads)| reads.invalidate());
    }

    /// The kept success, unless a watched read behind it has changed.
    pub fn peek(&self) -> Option<&T> {
        let (result, reads) = self.kept.as_ref()?;
        result.as_ref().ok().filter(|_| !reads.is_stale())
    }

    fn back_off(&mut self, reads: &mut Reads, outage_backoff: Option<Duration>) {
        let mut wait = self.poll_interval.map_or(LONGEST_BACKOFF, |it| it.min(LONGEST_BACKOFF));
        if let Some(longest) = outage_backoff {
            wait = Backoff { first: FIRST_RETRY, longest: longest.min(wait) }.after(self.outages);
            self.outages = self.outages.saturating_add(1);
        }
        reads.expire_at(Instant::now() + wait);
    }
}

impl<O: Operator, K> Context<'_, O, K> {
    /// Does a step only if what it read last time has changed, or if it may now succeed. Its git
    /// and HTTP reads are polled from here on.
    ///
    /// The step must read through the context that it is given. If it asks that one for a requeue,
    /// the result lasts until then, even if it is a failure.
    pub fn memo<'m, T>(
        &self,
        memo: &'m mut Memo<T>,
        step: impl FnOnce(&Self) -> Result<T, ReconcileError>,
    ) -> Result<&'m T, ReconcileError> {
        self.memo_with(memo, None, step)
    }

    /// The same, for a step that may have been begun with a reader from [`Self::reader_for`]. What
    /// that has read counts as the step's.
    pub fn memo_with<'m, T>(
        &self,
        memo: &'m mut Memo<T>,
        reader: Option<Arc<Reader>>,
        step: impl FnOnce(&Self) -> Result<T, ReconcileError>,
    ) -> Result<&'m T, ReconcileError> {
        let freshness = memo.kept.as_mut().map(|(_, reads)| reads.poll(self.permits()));
        let kept = match (freshness, memo.kept.take()) {
            (Some(Freshness::Fresh), Some(kept)) => kept,
            (Some(Freshness::Unknown), kept) => {
                memo.kept = kept;
                return Err(ReconcileError::Waiting);
            }
            // The old reads outlive the step, so that their watches are reused, not reopened.
            (_, old) => {
                old.iter().for_each(|(_, reads)| reads.log_cause());
                self.compute(memo, self.for_step(reader), step)
            }
        };
        let (result, reads) = memo.kept.insert(kept);
        reads.log_citations();
        reads.next_poll().into_iter().for_each(|due| self.requeue_at(due));
        result.as_ref().map_err(Clone::clone)
    }

    fn compute<T>(
        &self,
        memo: &mut Memo<T>,
        inner: Self,
        step: impl FnOnce(&Self) -> Result<T, ReconcileError>,
    ) -> (Result<T, ReconcileError>, Reads) {
        let withheld = self.scope().withheld_count();
        let result = step(&inner);
        let result = result.map_err(|error| inner.classify(error));
        let mut reads = inner.reader.finish();
        match (&result, inner.due()) {
            (Ok(_), _) if inner.wants_retry() => memo.back_off(&mut reads, Some(O::OUTAGE_BACKOFF)),
            (Ok(_), _) => (memo.outages, memo.poll_interval) = (0, reads.shortest_interval()),
            (Err(ReconcileError::Failed(_)), Some(_)) => {}
            (Err(ReconcileError::Failed(failure)), None) => {
                memo.back_off(&mut reads, failure.is_transient().then_some(O::OUTAGE_BACKOFF));
            }
            (Err(_), _) => reads.invalidate(),
        }
        inner.due().into_iter().for_each(|due| reads.expire_at(due));
        // A write that was only noted has to be wanted again, or it would seem to be agreed on.
        if self.scope().withheld_count() > withheld {
            reads.invalidate();
            reads.expire_at(Instant::now() + SHADOW_RETRY);
        }
        (result, reads)
    }
}
