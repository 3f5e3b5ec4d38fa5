//! Reconciles a Stage: reads what its decisions need, and writes what they decide.

mod analysis;
mod applications;
mod auto_promotion;
mod gates;
mod marks;
mod rollback;
mod verification;

use std::sync::Arc;

use jiff::Timestamp;
use strew_engine::{Action, Key, Object, ReconcileError, Reconciler, Write};

use self::gates::Answers;
use crate::conditions::RECONCILING;
use crate::decisions::verification::Rollouts;
use crate::decisions::{holds, queue, readiness};
use crate::lookup::{Lookup, everywhere};
use crate::model::{Stage, StageStatus};
use crate::operator::{Context, Operator};
use crate::{ANALYSIS_RUN, STAGE, keys, names};

pub struct Stages;

/// One reconcile of a Stage, and the status that it is building.
struct StageReconcile<'a> {
    context: &'a Context<'a>,
    lookup: Lookup<'a>,
    stage: &'a Stage,
    status: StageStatus,
    answers: &'a mut Answers,
    now: Timestamp,
}

impl Reconciler for Stages {
    const NAME: &str = "stage";

    type Operator = Operator;
    type Key = Key;
    type State = Answers;

    fn reconcile(
        &self,
        context: &Context,
        answers: &mut Answers,
    ) -> Result<Action, ReconcileError> {
        context.with_object(&everywhere(STAGE), |object| reconcile(context, object, answers))
    }
}

fn reconcile(
    context: &Context,
    object: Arc<Object>,
    answers: &mut Answers,
) -> Result<(), ReconcileError> {
    if !context.operator.settings().serves(&object) {
        return Ok(());
    }
    let has_finalizer = object.metadata.has_finalizer(keys::FINALIZER);
    if object.metadata.is_terminating() {
        return if has_finalizer { finalize(context, &object) } else { Ok(()) };
    }
    let stage = Stage::parse(object)?;
    if !has_finalizer && !context.operator.writer.is_dry_run() {
        return context.edit(&stage.object, |it| it.metadata.add_finalizer(keys::FINALIZER));
    }
    let lookup = Lookup { reader: &context.reader, project: stage.namespace() };
    let (status, now) = (stage.status.clone(), Timestamp::now());
    StageReconcile { context, lookup, stage: &stage, status, answers, now }.run()
}

/// Removes what a Stage has left behind. That takes only its name, so a malformed one can go too.
fn finalize(context: &Context, stage: &Arc<Object>) -> Result<(), ReconcileError> {
    marks::clear(context, stage)?;
    if context.operator.rollouts == Rollouts::Enabled {
        let mut runs = Object::blank(ANALYSIS_RUN, stage.namespace(), "*");
        runs.metadata.labels.insert(keys::STAGE, &names::label_value(stage.name()));
        context.write(&Write::DeleteLike(Arc::new(runs)))?;
    }
    context.edit(stage, |stage| stage.metadata.remove_finalizer(keys::FINALIZER))
}

impl StageReconcile<'_> {
    fn run(mut self) -> Result<(), ReconcileError> {
        let result =
            if self.stage.is_control_flow() { self.control_flow() } else { self.regular() };
        let result = result.map_err(|error| self.context.classify(error));
        match &result {
            Ok(()) => self.status.conditions.remove(RECONCILING),
            Err(ReconcileError::Failed(error)) => {
                readiness::report_error(&mut self.status, &error.to_string());
            }
            Err(_) => return result,
        }
        if let Some(token) = self.stage.annotation(keys::REFRESH) {
            self.status.last_handled_refresh = token.to_owned();
        }
        self.status.conditions.stamp(&self.stage.status.conditions, self.stage, self.now);
        if let Some(write) = self.stage.status_write(&self.status) {
            self.context.write(&write)?;
        }
        result
    }

    /// The next Promotion is admitted only after verification has had its chance to start, so that
    /// no Freight passes through the Stage unverified.
    fn regular(&mut self) -> Result<(), ReconcileError> {
        let policy = self.lookup.policy_for(self.stage)?;
        self.status.auto_promotion_enabled = policy.auto_promotion_enabled;
        let promotions = self.lookup.promotions(self.stage.name())?;
        queue::record_finished(self.stage, &mut self.status, &promotions);
        self.mark_current()?;
        self.assess_health();
        self.verify()?;
        self.mark_verified()?;
        match self.closure(queue::about_to_start(&self.status, &promotions))? {
            Some(why) => queue::hold_back(&mut self.status, &why),
            None => queue::admit_next(&mut self.status, &promotions),
        }
        self.annotate_applications()?;
        readiness::summarize(self.stage, &mut self.status);
        holds::update(self.stage, &mut self.status, &promotions);
        match policy.auto_rollback {
            Some(rollback) if self.roll_back(&rollback, &promotions)? => Ok(()),
            _ => self.auto_promote(&promotions),
        }
    }

    /// A Stage without steps verifies whatever reaches it.
    fn control_flow(&mut self) -> Result<(), ReconcileError> {
        self.stage.gates()?;
        self.status = readiness::of_control_flow(self.stage);
        self.annotate_applications()?;
        self.mark_current()?;
        self.mark_available_verified()
    }

    fn actor(&self) -> String {
        self.context.operator.settings().actor("stage")
    }
}
