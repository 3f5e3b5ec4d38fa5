//! Takes a Promotion from the queue to its end.

mod compose;
mod step;
pub mod sweeper;
mod work_dir;

use std::sync::Arc;
use std::time::Instant;

use serde_json::json;
use strew_engine::{ApiError, Halt, Key, Next, Object, Reads, Reconciler, Turn, Write, now};
use strew_sandbox::Error;

pub use self::compose::{attach, compose};
use self::step::Attempt;
pub use self::step::request;
use self::work_dir::{Progress, WorkDir};
use crate::events::Event;
use crate::lookup::{Lookup, everywhere};
use crate::model::{Freight, FreightCollection, Phase, Promotion, PromotionStatus, Request, Stage};
use crate::operator::{Operator, Pass};
use crate::{FREIGHT, PROMOTION, STAGE, keys, names};

pub struct Promotions(pub Arc<Operator>);

#[derive(Default)]
pub struct State {
    watching: Option<Reads>,
    work_dir: Option<WorkDir>,
    pause: Option<Pause>,
}

/// A step that is not over runs again at a time, or when something that it read changes.
struct Pause {
    until: Instant,
    reads: Reads,
}

/// One turn of a Promotion that is not over.
struct Course<'a> {
    pass: &'a Pass<'a>,
    lookup: Lookup<'a>,
    /// As it was last read or written.
    promotion: Promotion,
}

impl Reconciler for Promotions {
    const NAME: &str = "promotion";
    type Key = Key;
    type State = State;

    fn reconcile(&self, turn: &Turn<Key>, State { watching, work_dir, pause }: &mut State) -> Next {
        Pass::run(&self.0, turn, &everywhere(PROMOTION), watching, |pass, object| {
            let promotion = Promotion::parse(object)
                .inspect_err(|error| tracing::error!("{}", error.message))?;
            if promotion.status.phase.is_over()
                || promotion.metadata.is_terminating()
                || !self.0.settings().serves(&promotion)
            {
                (*work_dir, *pause) = (None, None);
                return Ok(());
            }
            let path = WorkDir::path_of(&promotion);
            work_dir.take_if(|work_dir| work_dir.path() != path);
            let lookup = Lookup { reader: &pass.reader, project: &turn.key.namespace };
            let outcome = Course { pass, lookup, promotion }
                .run(work_dir.get_or_insert_with(|| WorkDir::new(path)), pause);
            if let Err(Halt::Failed(error)) = &outcome {
                tracing::warn!("{}", error.message);
            }
            outcome
        })
    }
}

impl Course<'_> {
    fn run(&mut self, work_dir: &mut WorkDir, pause: &mut Option<Pause>) -> Result<(), Halt> {
        if let Some(request) = self.abort_request() {
            return self.abort(request);
        }
        let stage = self
            .lookup
            .get(STAGE, &self.promotion.spec.stage, Object::same_content)?
            .map(Stage::parse)
            .transpose()?;
        let is_current = |stage: &&Stage| {
            stage.status.current_promotion.iter().any(|it| it.name == self.promotion.name())
        };
        let Some(stage) = stage.as_ref().filter(is_current) else {
            let (phase, message) = (
                self.promotion.status.phase.max(Phase::Pending),
                self.what_it_waits_for(stage.as_ref()),
            );
            return self.publish(PromotionStatus {
                phase,
                message,
                ..self.promotion.status.clone()
            });
        };
        let is_refreshed = self
            .promotion
            .annotation(keys::REFRESH)
            .is_some_and(|token| token != self.promotion.status.last_handled_refresh);
        if let Some(pause) = pause
            .as_ref()
            .filter(|it| !is_refreshed && !it.reads.is_stale() && Instant::now() < it.until)
        {
            self.pass.revisit_in(pause.until - Instant::now());
            return Ok(());
        }
        *pause = None;

        // A cache that lags must not have steps run for a Promotion that is over.
        let live = self
            .pass
            .operator
            .writer
            .get_live(&PROMOTION, &self.promotion.key())
            .map_err(Error::unavailable)?;
        if live.is_none_or(|live| {
            live.metadata.resource_version != self.promotion.metadata.resource_version
        }) {
            return Err(Halt::Outdated);
        }
        let found = self.freight()?.ok_or_else(|| {
            format!(
                "Freight {:?} not found in namespace {:?}",
                self.promotion.spec.freight, self.lookup.project
            )
        });
        match found.and_then(|freight| stage.admits(&freight).map(|()| freight)) {
            Ok(freight) => self.run_steps(stage, &freight, work_dir, pause),
            Err(message) => self.finish(
                PromotionStatus { phase: Phase::Errored, message, ..self.promotion.status.clone() },
                Some(stage),
                None,
            ),
        }
    }

    fn what_it_waits_for(&self, stage: Option<&Stage>) -> String {
        let name = &self.promotion.spec.stage;
        match stage.map(|stage| (stage, &stage.status.current_promotion)) {
            None => format!("Waiting for Stage {name:?}, which does not exist"),
            Some((stage, _)) if stage.is_control_flow() => {
                format!("Waiting for Stage {name:?}, which has no steps and so takes no Promotions")
            }
            Some((_, Some(current))) => {
                format!("Waiting for Promotion {:?} to finish", current.name)
            }
            Some((stage, _))
                if stage.status.verification().is_some_and(|it| !it.phase.is_final()) =>
            {
                format!("Waiting for Stage {name:?} to finish verifying its current Freight")
            }
            Some(_) => format!("Waiting for Stage {name:?} to start it"),
        }
    }

    fn run_steps(
        &mut self,
        stage: &Stage,
        freight: &Freight,
        work_dir: &mut WorkDir,
        pause: &mut Option<Pause>,
    ) -> Result<(), Halt> {
        let directory = format!("work directory {}", work_dir.path().display());
        let on_disk = |error| Error::unavailable(error).context(&directory);
        let mut progress = match work_dir.resume() {
            Some(progress) => progress,
            None => {
                let progress = self.beginning(stage, freight);
                work_dir.start_over().and_then(|()| work_dir.save(&progress)).map_err(on_disk)?;
                progress
            }
        };
        let steps = self.promotion.spec.steps.clone();
        while let Some(step) = steps.get(progress.status.current_step) {
            self.publish(progress.status.clone())?;
            if self.abort_request().is_some() || self.promotion.status.phase.is_over() {
                return Ok(());
            }
            let reader = self.pass.operator.services.engine.step_reader(self.pass.turn.wake());
            let attempt = Attempt {
                services: &self.pass.operator.services,
                reader: &reader,
                promotion: &self.promotion,
                stage,
                freight,
                directory: work_dir.path(),
                step,
            };
            work_dir.begin_step().map_err(on_disk)?;
            let wait = attempt.run(&mut progress);
            work_dir.save(&progress).map_err(on_disk)?;
            if let Some(wait) = wait {
                self.publish(progress.status)?;
                *pause = Some(Pause { until: Instant::now() + wait, reads: reader.finish() });
                self.pass.revisit_in(wait);
                return Ok(());
            }
        }
        let mut status = progress.status;
        // The first of the worst.
        let worst = status
            .decisive_steps()
            .min_by_key(|step| std::cmp::Reverse(step.status))
            .filter(|step| step.status > Phase::Skipped);
        (status.phase, status.message) = worst
            .map_or((Phase::Succeeded, String::new()), |step| (step.status, step.message.clone()));
        status.current_step = steps.len().saturating_sub(1);
        self.finish(status, Some(stage), None)
    }

    /// What earlier steps put out is kept, so that one can find the pull request that it opened.
    fn beginning(&self, stage: &Stage, freight: &Freight) -> Progress {
        let (before, requests) = (&self.promotion.status, &stage.spec.requested_freight);
        let inherited = stage
            .status
            .last_promotion
            .as_ref()
            .and_then(|last| last.status.freight_collection.as_ref());
        let mut items = inherited.map(|collection| collection.items.clone()).unwrap_or_default();
        items.retain(|_, held| requests.iter().any(|request| request.origin == held.origin));
        items.insert(freight.origin.to_string(), freight.reference());
        let id = names::collection(items.values().map(|held| held.name.as_str()));
        let status = PromotionStatus {
            phase: Phase::Running,
            started_at: if before.started_at.is_empty() {
                now()
            } else {
                before.started_at.clone()
            },
            freight: Some(freight.reference()),
            freight_collection: Some(FreightCollection {
                id,
                items,
                verification_history: Vec::new(),
            }),
            state: before.state.clone(),
            ..PromotionStatus::default()
        };
        Progress { status, outputs: before.state.clone(), secrets: Default::default() }
    }

    fn abort_request(&self) -> Option<Request> {
        Request::on(&self.promotion, keys::ABORT).filter(|request| request.action == "terminate")
    }

    fn abort(&mut self, request: Request) -> Result<(), Halt> {
        let actor =
            Some(request.actor).filter(|actor| !actor.is_empty()).unwrap_or_else(|| self.actor());
        let mut status = PromotionStatus {
            phase: Phase::Aborted,
            message: format!("Promotion terminated by {actor}"),
            ..self.promotion.status.clone()
        };
        for running in
            status.step_execution_metadata.iter_mut().filter(|step| step.status == Phase::Running)
        {
            (running.status, running.finished_at) = (Phase::Aborted, now());
        }
        self.finish(status, None, Some(actor))
    }

    fn finish(
        &mut self,
        status: PromotionStatus,
        stage: Option<&Stage>,
        actor: Option<String>,
    ) -> Result<(), Halt> {
        self.publish(PromotionStatus { finished_at: now(), ..status })?;
        let (PromotionStatus { phase, message, .. }, freight) =
            (&self.promotion.status, self.freight()?);
        let event = Event::of_promotion(
            &self.promotion,
            &self.promotion.spec.stage,
            freight.as_ref(),
            &actor.unwrap_or_else(|| self.actor()),
        );
        let is_verified = stage.is_some_and(|stage| stage.spec.verification.is_some());
        let (event, reason, message) = match phase {
            Phase::Succeeded => (
                event.with("verification-pending", &is_verified.to_string()),
                "PromotionSucceeded",
                "Promotion Succeeded".to_owned(),
            ),
            Phase::Aborted => (event, "PromotionAborted", message.clone()),
            Phase::Failed => (event, "PromotionFailed", format!("Promotion Failed: {message}")),
            _ => (event, "PromotionErrored", format!("Promotion Errored: {message}")),
        };
        tracing::info!("{message}");
        event.send(&self.pass.operator.events, reason, message);
        Ok(())
    }

    fn publish(&mut self, mut status: PromotionStatus) -> Result<(), Halt> {
        status.last_handled_refresh =
            self.promotion.annotation(keys::REFRESH).unwrap_or_default().to_owned();
        let (Some(write), writer) =
            (self.promotion.status_write(&status), &self.pass.operator.writer)
        else {
            return Ok(());
        };
        let stored = match writer.write_and_read(&write) {
            // It never will fit, and the Stage's queue would wait for ever.
            Err(error @ ApiError::Refused { code: 413 | 422, .. }) => {
                let status = json!({"phase": Phase::Errored, "message": format!("error updating status: {error}"), "finishedAt": now()});
                writer.write_and_read(&Write::PatchStatus {
                    live: write.object().clone(),
                    patch: json!({"status": status}),
                })
            }
            other => other,
        };
        self.promotion = Promotion::parse(
            stored.map_err(|error| Halt::refused("update", &self.promotion, error))?,
        )?;
        Ok(())
    }

    /// Asks the API server, since an approval may be only a moment older than the Promotion.
    fn freight(&self) -> crate::Result<Option<Freight>> {
        let found = self
            .pass
            .operator
            .writer
            .get_live(&FREIGHT, &Key::new(self.lookup.project, &self.promotion.spec.freight));
        found
            .map_err(Error::unavailable)?
            .map(|freight| Freight::parse(Arc::new(freight)))
            .transpose()
    }

    fn actor(&self) -> String {
        self.pass.operator.settings().actor("promotion")
    }
}
