//! The controller: keeps each set's Applications and status as they should be.
//!
//! A pass has three stages, and each is redone only if what it read has changed: expanding (which
//! calls modules), validating, and applying.

mod apply;
mod status;

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use strew_engine::{
    ApiServer, Collection, Controller, Engine, Events, Key, Memo, Next, Object, Reader, Reads,
    Reconciler, Source, Turn, Write, Writer,
};
use strew_sandbox::{Error, ErrorKind};

use self::apply::{Halt, Pass};
use self::status::{Outcome, Reason, Status};
use crate::application::live;
use crate::argocd::{clusters, projects};
use crate::expand::{Expansion, Failure, expand};
use crate::set::{Handling, REFRESH_ANNOTATION};
use crate::validate::Invalid;
use crate::{APPLICATION_SET, Settings};

/// Upstream's, which is the only one that its Role may update.
pub const LEASE: &str = "58ac56fa.applicationsets.argoproj.io";

/// A set that failed is evaluated again after this long at most.
const RETRY: Duration = Duration::from_secs(180);
/// Changes of health and sync state are gathered for this long into one write of the set's status.
const STATUS_DELAY: Duration = Duration::from_secs(1);

/// The controller's settings that change only how it works.
#[derive(Args, Clone)]
#[command(next_help_heading = "ApplicationSets")]
pub struct Tuning {
    /// How many sets are reconciled at once
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = value_parser!(u16).range(1..))]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_CONCURRENT_RECONCILIATIONS")]
    concurrent_reconciliations: u16,

    /// How many Applications of one set are written at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u16).range(1..=200))]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_CONCURRENT_APPLICATION_UPDATES")]
    concurrent_application_updates: u16,

    /// How many Applications a set's status lists; 0 is all
    #[arg(long, value_name = "N", default_value_t = 5000)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_MAX_RESOURCES_STATUS_COUNT")]
    max_resources_status_count: usize,

    /// How often git is polled for a generator without requeueAfterSeconds
    #[arg(long, value_name = "DURATION", default_value = "3m", value_parser = humantime::parse_duration)]
    #[arg(env = "ARGOCD_APPLICATIONSET_CONTROLLER_REQUEUE_AFTER")]
    requeue_after: Duration,
}

pub struct Operator {
    engine: Arc<Engine>,
    settings: Arc<Settings>,
    tuning: Tuning,
    writer: Arc<Writer>,
    events: Events,
    sets: Source,
    /// Watched from the start, so that a replica that takes over is ready at once.
    caches: [Arc<Collection>; 4],
}

#[derive(Default)]
pub struct SetState {
    expansion: Memo<Result<Expansion, Failure>>,
    invalid: Memo<Result<Invalid, Error>>,
    /// What the last pass looked at, which wakes the next.
    watching: Vec<Reads>,
    outages: u32,
    interval: Option<Duration>,
}

impl Operator {
    /// Starts to watch, but not to write.
    pub fn new(
        engine: Arc<Engine>,
        api: ApiServer,
        writer: Arc<Writer>,
        settings: Settings,
        tuning: Tuning,
    ) -> Self {
        let namespace = &settings.namespace;
        let sets = Source::new(APPLICATION_SET, Some(namespace));
        let sources = [
            sets.clone(),
            live::source(namespace),
            clusters::source(namespace),
            projects::source(namespace),
        ];
        Self {
            caches: sources.map(|source| engine.store.open(&source)),
            events: Events::start(api, "applicationset-controller"),
            settings: Arc::new(Settings { git_interval: tuning.requeue_after, ..settings }),
            engine,
            tuning,
            writer,
            sets,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.caches.iter().all(|cache| cache.is_synced())
    }

    pub fn start(self: Arc<Self>) -> io::Result<()> {
        let controller = Controller::default();
        controller.start(
            self.clone(),
            self.tuning.concurrent_reconciliations.into(),
            &self.engine.metrics,
        )?;
        // A set that has had a turn is woken by its own reads.
        self.engine.store.open(&self.sets).follow(move |old, new| {
            if let (None, Some(set)) = (old, new) {
                controller.wake(&set.key());
            }
        });
        Ok(())
    }

    fn pass(&self, turn: &Turn<Key>, reader: &Reader, state: &mut SetState) -> Next {
        let set = match reader.get(&self.sets, turn.key.clone(), Object::same_content) {
            Ok(Some(set)) => set,
            Ok(None) => return Next::Forget,
            Err(_) => return Next::Wait(None),
        };
        let pass = Pass { operator: self, reader, set: &set };
        if set.metadata.is_terminating() {
            let Err(halt) = pass.finalize() else { return Next::Wait(None) };
            if let Halt::Failed(_, message) = halt {
                tracing::warn!("cannot finish deleting the set: {message}");
            }
            return Next::Retry(None);
        }

        let (expansion, evidence) = state.expansion.refresh(|| {
            state.invalid.invalidate();
            self.expand(turn, &set, &mut state.outages, &mut state.interval)
        });
        let due = evidence.next_poll();
        let (outcome, next) = match expansion {
            Err(_) if evidence.is_waiting() => return Next::Wait(due),
            Err(failure) => (Outcome::of(failure), Next::Wait(due)),
            Ok(expansion) => {
                let (invalid, _) = state.invalid.refresh(|| {
                    let reader = self.engine.reader(turn.since, turn.wake());
                    (
                        Invalid::among(&expansion.wanted, &set, &reader, &self.settings.namespace),
                        reader.finish(),
                    )
                });
                match invalid
                    .as_ref()
                    .map(|invalid| (pass.apply(expansion, invalid, evidence), invalid.summary()))
                {
                    Err(error) => (
                        Outcome::Failed(Reason::Validating, error.message.clone()),
                        Next::Wait(due),
                    ),
                    Ok((Err(Halt::Outdated), _)) => return Next::Retry(due),
                    Ok((Err(Halt::Failed(reason, message)), _)) => {
                        (Outcome::Failed(reason, message), Next::Retry(due))
                    }
                    Ok((Ok(()), Some(summary))) => {
                        (Outcome::Failed(Reason::Validating, summary), Next::Wait(due))
                    }
                    Ok((Ok(()), None)) => (Outcome::UpToDate, Next::Wait(due)),
                }
            }
        };
        let slow_reader = self.engine.reader(turn.since, turn.wake_within(STATUS_DELAY));
        let reported = self.report(&set, &outcome, &slow_reader);
        state.watching.push(slow_reader.finish());
        if reported { next } else { Next::Retry(due) }
    }

    fn expand(
        &self,
        turn: &Turn<Key>,
        set: &Arc<Object>,
        outages: &mut u32,
        interval: &mut Option<Duration>,
    ) -> (Result<Expansion, Failure>, Reads) {
        let reader = self.engine.reader(turn.since, turn.wake());
        let current = reader.get(&self.sets, set.key(), same_blueprint);
        let expansion =
            expand(&self.engine, &self.settings, &reader, set, Some(set.as_controller()));
        let mut reads = reader.finish();
        if !matches!(current, Ok(Some(current)) if same_blueprint(set, &current)) {
            reads.invalidate();
        }
        match expansion.as_ref().map_err(|failure| failure.error().kind) {
            Ok(_) => (*outages, *interval) = (0, reads.shortest_interval()),
            Err(kind) => {
                let mut delay = interval.map_or(RETRY, |interval| interval.min(RETRY));
                if kind == ErrorKind::Unavailable {
                    *outages += 1;
                    delay = delay.min(Duration::from_secs(1 << (*outages).min(8)));
                }
                reads.expire_after(delay);
            }
        }
        (expansion, reads)
    }

    /// Writes the status if it differs, and says whether it is now right.
    fn report(&self, set: &Arc<Object>, outcome: &Outcome, reader: &Reader) -> bool {
        let Ok(owned) =
            reader.list(&live::source(set.namespace()), live::owned_by(set), live::same_state)
        else {
            return true;
        };
        let old: Status = set.get("status").unwrap_or_default();
        let rolling = Handling::of(set).is_ok_and(|handling| handling.is_rolling());
        let new = old.after(outcome, &owned, self.tuning.max_resources_status_count, rolling);
        let Some(write) = Write::status(set, &old, &new) else { return true };
        if let Outcome::Failed(_, message) = outcome {
            tracing::error!("{message}");
        }
        let written = self.writer.write(&write);
        written.inspect_err(|error| tracing::warn!("cannot write the status: {error}")).is_ok()
    }
}

impl Reconciler for Operator {
    const NAME: &str = "applicationset";

    type Key = Key;
    type State = SetState;

    fn reconcile(&self, turn: &Turn<Key>, state: &mut SetState) -> Next {
        // These keep their watches open until this pass has its own.
        let _earlier = std::mem::take(&mut state.watching);
        let reader = self.engine.reader(Instant::now(), turn.wake());
        let next = self.pass(turn, &reader, state);
        state.watching.push(reader.finish());
        next
    }
}

/// Asking for a refresh counts as a change, and its acknowledgement does not.
fn same_blueprint(old: &Object, new: &Object) -> bool {
    let [asked_before, asked] =
        [old, new].map(|set| set.metadata.annotations.get(REFRESH_ANNOTATION));
    old.metadata.uid == new.metadata.uid
        && old.raw("spec") == new.raw("spec")
        && (asked.is_none() || asked == asked_before)
}
