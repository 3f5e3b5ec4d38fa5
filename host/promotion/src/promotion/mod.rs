//! Reconciles a Promotion: waits for its Stage, runs its steps, and writes how they went.

mod applications;
mod compose;
mod step;
pub mod sweeper;
mod work_dir;

use std::sync::Arc;
use std::time::Instant;

use jiff::Timestamp;
use serde_json::json;
use strew_engine::{
    Action, ApiError, Key, Object, Reader, Reads, ReconcileError, Reconciler, Write,
};
use strew_sandbox::Error;

pub use self::applications::applications;
pub use self::compose::{attach, compose};
use self::step::StepRunner;
pub use self::step::request;
use self::work_dir::{Progress, WorkDir};
use crate::decisions::lifecycle::{self, Position};
use crate::decisions::steps::{self, CurrentStep};
use crate::events::Event;
use crate::lookup::{Lookup, everywhere};
use crate::model::{Freight, Promotion, PromotionPhase, PromotionStatus, Stage};
use crate::operator::{Context, Operator};
use crate::{FREIGHT, PROMOTION, Result, STAGE, keys};

pub struct Promotions;

#[derive(Default)]
pub struct State {
    work_dir: Option<WorkDir>,
    retry: Option<Retry>,
}

/// When a step that has not finished runs again: at a time, or when something that it read changes.
struct Retry {
    at: Instant,
    reads: Reads,
}

/// One reconcile of a Promotion that has not ended.
struct PromotionReconcile<'a> {
    context: &'a Context<'a>,
    /// The Promotion as it was last read or written.
    promotion: Promotion,
    work_dir: &'a mut WorkDir,
    retry: &'a mut Option<Retry>,
}

impl Reconciler for Promotions {
    const NAME: &str = "promotion";

    type Operator = Operator;
    type Key = Key;
    type State = State;

    fn reconcile(
        &self,
        context: &Context,
        State { work_dir, retry }: &mut State,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&everywhere(PROMOTION), |object| {
            if object.metadata.is_terminating() || !context.operator.settings().serves(&object) {
                (*work_dir, *retry) = (None, None);
                return Ok(());
            }
            let promotion = Promotion::parse(object)?;
            if promotion.status.phase.is_terminal() {
                (*work_dir, *retry) = (None, None);
                return Ok(());
            }
            // Another Promotion may have taken the name.
            let path = WorkDir::path_of(&promotion);
            work_dir.take_if(|work_dir| work_dir.path() != path);
            let work_dir = work_dir.get_or_insert_with(|| WorkDir::new(path));
            PromotionReconcile { context, promotion, work_dir, retry }.run()
        })
    }
}

impl PromotionReconcile<'_> {
    fn run(&mut self) -> Result<(), ReconcileError> {
        if let Some(request) = lifecycle::abort_request(&self.promotion) {
            let actor = if request.actor.is_empty() { self.actor() } else { request.actor };
            let status = lifecycle::aborted(&self.promotion.status, &actor, Timestamp::now());
            return self.finish(status, None, &actor);
        }
        let lookup = Lookup { reader: &self.context.reader, project: self.promotion.namespace() };
        let stage = lookup.get(STAGE, &self.promotion.spec.stage, Object::same_content)?;
        let stage = self.well_formed(stage.map(Stage::parse).transpose())?;
        let stage = match lifecycle::position(&self.promotion, stage.as_ref()) {
            Position::Current(stage) => stage,
            Position::Waiting(message) => return self.wait(message),
        };
        if let Some(retry) = self.retry.as_ref().filter(|retry| !retry.is_due(&self.promotion)) {
            self.context.requeue_after(retry.at.saturating_duration_since(Instant::now()));
            return Ok(());
        }
        *self.retry = None;

        self.check_cache()?;
        let freight = self.live_freight()?;
        let admitted = match self.well_formed(freight.map(Freight::parse).transpose())? {
            Some(freight) => stage.admits(&freight, Timestamp::now()).map(|()| freight),
            None => Err(Error::invalid(format_args!(
                "Freight {:?} not found in namespace {:?}",
                self.promotion.spec.freight,
                self.promotion.namespace()
            ))),
        };
        match admitted {
            Ok(freight) => self.run_steps(stage, &freight),
            Err(Error { message, .. }) => {
                let status = lifecycle::errored(&self.promotion.status, message, Timestamp::now());
                self.finish(status, Some(stage), &self.actor())
            }
        }
    }

    fn run_steps(&mut self, stage: &Stage, freight: &Freight) -> Result<(), ReconcileError> {
        let directory = self.work_dir.path().to_owned();
        let on_disk = |error| {
            Error::unavailable(error)
                .context(format_args!("work directory {}", directory.display()))
        };
        let mut progress = match self.work_dir.resume() {
            Some(progress) => progress,
            None => {
                let status =
                    lifecycle::started(&self.promotion.status, stage, freight, Timestamp::now());
                let progress = Progress::new(status);
                self.work_dir.start_over().map_err(on_disk)?;
                self.work_dir.save(&progress).map_err(on_disk)?;
                progress
            }
        };
        let (services, steps) =
            (&self.context.operator.services, self.promotion.spec.steps.clone());
        while let Some(current) = CurrentStep::of(&steps, &progress.status) {
            self.publish(progress.status.clone())?;
            let promotion = &self.promotion;
            if lifecycle::abort_request(promotion).is_some() || promotion.status.phase.is_terminal()
            {
                return Ok(());
            }
            let reader = &services.engine.step_reader(self.context.wake());
            let _watch = self.cancel_on_abort(reader)?;
            let runner =
                StepRunner { services, reader, promotion, stage, freight, directory: &directory };
            self.work_dir.begin_step().map_err(on_disk)?;
            let next = runner.run(current, &mut progress);
            self.work_dir.save(&progress).map_err(on_disk)?;
            if let steps::Next::RetryIn(delay) = next {
                self.publish(progress.status)?;
                *self.retry = Some(Retry { at: Instant::now() + delay, reads: reader.finish() });
                self.context.requeue_after(delay);
                return Ok(());
            }
        }
        let status = lifecycle::completed(progress.status, Timestamp::now());
        self.finish(status, Some(stage), &self.actor())
    }

    /// Has an abort stop the step that uses a reader, for as long as the result lives.
    fn cancel_on_abort(&self, step: &Reader) -> Result<Arc<Reader>, ReconcileError> {
        let cancellation = step.cancellation().clone();
        let engine = &self.context.operator.services.engine;
        let watch = engine.reader(Instant::now(), Arc::new(move || cancellation.cancel()));
        let is_not_aborted = |_: &Object, new: &Object| lifecycle::abort_request(new).is_none();
        let cached = watch.get(&everywhere(PROMOTION), self.promotion.key(), is_not_aborted)?;
        if cached.is_some_and(|it| lifecycle::abort_request(&it).is_some()) {
            step.cancellation().cancel();
        }
        Ok(watch)
    }

    fn wait(&mut self, message: String) -> Result<(), ReconcileError> {
        // When the wait is over, the step runs at once and replaces the message.
        *self.retry = None;
        self.publish(lifecycle::waiting(&self.promotion.status, message))
    }

    /// Passes a parsed object on. If it is malformed, the Promotion says so and waits for its repair.
    fn well_formed<T>(&mut self, parsed: Result<T>) -> Result<T, ReconcileError> {
        parsed.or_else(|error| {
            self.wait(format!("Waiting, because {}", error.message))?;
            // Freight is read from the API server, so no watch would announce the repair.
            Err(Error::unavailable(error.message).into())
        })
    }

    /// Writes a terminal status, and sends the Event that goes with it.
    fn finish(
        &mut self,
        status: PromotionStatus,
        stage: Option<&Stage>,
        actor: &str,
    ) -> Result<(), ReconcileError> {
        self.publish(status)?;
        // The Promotion has ended, so an Event that lacks the Freight's details is better than none.
        let freight = self.live_freight().and_then(|it| it.map(Freight::parse).transpose());
        let freight = freight.unwrap_or_else(|error| {
            tracing::warn!("the Promotion's Event lacks its Freight: {}", error.message);
            None
        });
        let Promotion { spec, status: PromotionStatus { phase, message, .. }, .. } =
            &self.promotion;
        let mut event = Event::of_promotion(&self.promotion, &spec.stage, freight.as_ref(), actor);
        if let Some((stage, freight)) = stage.zip(freight.as_ref()) {
            let services = &self.context.operator.services;
            event = event
                .with("applications", &applications(services, &self.promotion, stage, freight));
        }
        self.context.operator.metrics.count_promotion(&self.promotion);
        let (reason, message) = match phase {
            PromotionPhase::Succeeded => {
                let is_pending = stage.is_some_and(|stage| stage.spec.verification.is_some());
                event = event.with("verification-pending", &is_pending.to_string());
                ("PromotionSucceeded", "Promotion Succeeded".to_owned())
            }
            PromotionPhase::Aborted => ("PromotionAborted", message.clone()),
            PromotionPhase::Failed => ("PromotionFailed", format!("Promotion Failed: {message}")),
            _ => ("PromotionErrored", format!("Promotion Errored: {message}")),
        };
        tracing::info!("{message}");
        event.send(&self.context.operator.events, reason, message);
        Ok(())
    }

    /// Writes a status, and takes in whatever else the API server's reply shows, such as an abort.
    fn publish(&mut self, mut status: PromotionStatus) -> Result<(), ReconcileError> {
        status.last_handled_refresh =
            self.promotion.annotation(keys::REFRESH).unwrap_or_default().to_owned();
        let Some(write) = self.promotion.status_write(&status) else { return Ok(()) };
        let writer = self.context.writer();
        let stored = match writer.write_and_read(&write) {
            // It never will fit, and the Stage's queue would wait for ever.
            Err(error @ ApiError::Refused { code: 413 | 422, .. }) => {
                let message = format!("error updating status: {error}");
                let status = lifecycle::errored(&Default::default(), message, Timestamp::now());
                let (live, patch) = (write.object().clone(), json!({"status": status}));
                writer.write_and_read(&Write::PatchStatus { live, patch })
            }
            other => other,
        };
        let stored =
            stored.map_err(|error| ReconcileError::request("update", &self.promotion, error))?;
        self.promotion = Promotion::parse(stored)?;
        Ok(())
    }

    /// A cache that lags must not have steps run for a Promotion that has ended.
    fn check_cache(&self) -> Result<(), ReconcileError> {
        let live = self.context.operator.writer.get_live(&PROMOTION, &self.promotion.key());
        let cached = &self.promotion.metadata.resource_version;
        match live.map_err(Error::unavailable)? {
            Some(live) if live.metadata.resource_version == *cached => Ok(()),
            _ => Err(ReconcileError::Conflict),
        }
    }

    /// Asks the API server, since an approval may be only a moment older than the Promotion.
    fn live_freight(&self) -> Result<Option<Arc<Object>>> {
        let key = Key::new(self.promotion.namespace(), &self.promotion.spec.freight);
        let live = self.context.operator.writer.get_live(&FREIGHT, &key);
        Ok(live.map_err(Error::unavailable)?.map(Arc::new))
    }

    fn actor(&self) -> String {
        self.context.operator.settings().actor("promotion")
    }
}

impl Retry {
    fn is_due(&self, promotion: &Promotion) -> bool {
        lifecycle::is_refresh_due(promotion) || self.reads.is_stale() || Instant::now() >= self.at
    }
}
