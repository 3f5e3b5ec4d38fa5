//! Creates, reads and terminates the AnalysisRuns that verify a Stage's Freight.

use std::sync::Arc;

use go_labels::Selector;
use serde_json::json;
use strew_engine::rollout::GateMemo;
use strew_engine::{ApiError, Key, Object, ReconcileError, Source, Write};
use strew_sandbox::{Error, ErrorKind};
use uuid::Uuid;

use super::StageReconcile;
use crate::decisions::verification::{self, Action};
use crate::events::Event;
use crate::lookup::everywhere;
use crate::model::{AnalysisRunStatus, Freight, Verification, VerificationPhase, VerificationSpec};
use crate::{ANALYSIS_RUN, Result, keys};

impl StageReconcile<'_> {
    pub(super) fn verify(&mut self) -> Result<(), ReconcileError> {
        let (rollouts, id) = (self.context.operator.rollouts, Uuid::new_v4().to_string());
        let answers = std::mem::take(&mut self.answers.during);
        if let Some(action) = verification::next(self.stage, &self.status, rollouts, id, self.now) {
            let latest = self.carry_out(action, answers)?;
            if latest.phase.is_terminal() {
                self.current_freight()?.iter().for_each(|freight| self.announce(freight, &latest));
            }
            // If nothing ever touches the run, no watch will say so.
            if latest.phase == VerificationPhase::Pending && latest.message.is_empty() {
                self.context.requeue_after(verification::PICK_UP_TIME);
            }
            verification::record(&mut self.status, latest);
        }
        verification::set_condition(&mut self.status);
        Ok(())
    }

    /// Sends the Event that says how a verification of Freight ended.
    pub(super) fn announce(&self, freight: &Freight, verification: &Verification) {
        let follows_promotion =
            verification.analysis_run.is_some() && verification.actor.is_empty();
        let cause = self.status.last_promotion.as_ref().filter(|_| follows_promotion);
        Event::of_freight(freight, self.stage.name(), &self.actor())
            .with("promotion-name", cause.map_or("", |last| &last.name))
            .send_verification(&self.context.operator.events, verification);
    }

    /// Gives the verification as the action leaves it.
    fn carry_out(
        &mut self,
        action: Action,
        answers: GateMemo,
    ) -> Result<Verification, ReconcileError> {
        let now = self.now;
        let errored = |verification, message: String| {
            verification::ended(verification, VerificationPhase::Error, &message, now)
        };
        let vanished = |verification, Key { namespace, name }| {
            let message =
                format!("AnalysisRun {name:?} in namespace {namespace:?} no longer exists");
            errored(verification, message)
        };
        let observed = |verification, run: Arc<Object>| -> Result<Verification> {
            Ok(verification::observed(verification, &run.key(), run.status()?, now))
        };
        Ok(match action {
            Action::Record(ended) => ended,
            Action::Gate(running) => match self.verify_by_gates(&running, answers)? {
                Some(unpassed) => unpassed,
                None => {
                    let next = verification::after_gates(
                        self.stage,
                        running,
                        self.context.operator.rollouts,
                        now,
                    );
                    self.carry_out(next, GateMemo::default())?
                }
            },
            Action::Start(new, spec) => match self.adopt_or_create_run(spec) {
                Ok(run) => observed(new, run)?,
                Err(error) if error.kind == ErrorKind::Unavailable => return Err(error.into()),
                Err(error) => {
                    errored(new, format!("error building AnalysisRun: {}", error.message))
                }
            },
            Action::Follow(running, key) => match self.find_run(&key)? {
                Some(run) => observed(running, run)?,
                None => vanished(running, key),
            },
            Action::Abort(running, key, actor) => match self.find_run(&key)? {
                Some(live) => {
                    let patch = json!({"spec": {"terminate": true}});
                    self.context.write(&Write::Patch { live, patch })?;
                    verification::aborted(running, actor, now)
                }
                None => vanished(running, key),
            },
        })
    }

    fn adopt_or_create_run(&self, spec: &VerificationSpec) -> Result<Arc<Object>> {
        let writer = self.context.writer();
        let collection = self.status.freight_history.first().map_or("", |current| &current.id);
        let source = Source::new(ANALYSIS_RUN, Some(self.stage.namespace()))
            .labelled(Selector::equals(keys::FREIGHT_COLLECTION, collection));
        let runs = writer.list_live(&source).map_err(Error::unavailable)?;
        if let Some(run) = verification::unrecorded_run(self.stage, &self.status, runs) {
            return Ok(Arc::new(run));
        }
        let run = Arc::new(self.analysis_run(spec)?);
        writer.write_and_read(&Write::Create(run)).map_err(|error| match error {
            ApiError::Refused { code: 400 | 422, .. } => Error::invalid(error),
            _ => Error::unavailable(error).context("cannot create an AnalysisRun"),
        })
    }

    /// One that the cache lacks may only be too new for it, so the API server has the last word.
    fn find_run(&self, key: &Key) -> Result<Option<Arc<Object>>> {
        let same_status =
            |old: &Object, new: &Object| old.status::<AnalysisRunStatus>() == new.status();
        if let Some(run) =
            self.context.reader.get(&everywhere(ANALYSIS_RUN), key.clone(), same_status)?
        {
            return Ok(Some(run));
        }
        let live = self.context.operator.writer.get_live(&ANALYSIS_RUN, key);
        Ok(live.map_err(Error::unavailable)?.map(Arc::new))
    }
}
