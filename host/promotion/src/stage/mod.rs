//! Reconciles a Stage: reads what its decisions need, and writes what they decide.

mod analysis;
mod applications;
mod auto_promotion;
mod marks;
mod verification;

use std::sync::Arc;

use jiff::Timestamp;
use strew_engine::{Halt, Key, Next, Object, Reads, Reconciler, Turn, Write};

use crate::conditions::RECONCILING;
use crate::decisions::verification::Rollouts;
use crate::decisions::{holds, queue, readiness};
use crate::lookup::{Lookup, everywhere};
use crate::model::{Stage, StageStatus};
use crate::operator::{Operator, Pass};
use crate::{ANALYSIS_RUN, STAGE, keys, names};

pub struct Stages(pub Arc<Operator>);

/// One reconcile of a Stage, and the status that it is building.
struct StageReconcile<'a> {
    pass: &'a Pass<'a>,
    lookup: Lookup<'a>,
    stage: &'a Stage,
    status: StageStatus,
    now: Timestamp,
}

impl Reconciler for Stages {
    const NAME: &str = "stage";
    type Key = Key;
    type State = Option<Reads>;

    fn reconcile(&self, turn: &Turn<Key>, watching: &mut Option<Reads>) -> Next {
        Pass::run(&self.0, turn, &everywhere(STAGE), watching, reconcile)
    }
}

fn reconcile(pass: &Pass, object: Arc<Object>) -> Result<(), Halt> {
    if !pass.operator.settings().serves(&object) {
        return Ok(());
    }
    let has_finalizer = object.metadata.has_finalizer(keys::FINALIZER);
    if object.metadata.is_terminating() {
        return if has_finalizer { finalize(pass, &object) } else { Ok(()) };
    }
    let stage = Stage::parse(object).inspect_err(|error| tracing::error!("{}", error.message))?;
    if !has_finalizer && !pass.operator.writer.is_dry_run() {
        return pass.edit(&stage.object, |it| it.metadata.add_finalizer(keys::FINALIZER));
    }
    let lookup = Lookup { reader: &pass.reader, project: stage.namespace() };
    let (status, now) = (stage.status.clone(), Timestamp::now());
    StageReconcile { pass, lookup, stage: &stage, status, now }.run()
}

/// Removes what a Stage has left behind. That takes only its name, so a malformed one can go too.
fn finalize(pass: &Pass, stage: &Arc<Object>) -> Result<(), Halt> {
    marks::clear(pass, stage)?;
    if pass.operator.rollouts == Rollouts::Enabled {
        let mut runs = Object::blank(ANALYSIS_RUN, stage.namespace(), "*");
        runs.metadata.labels.insert(keys::STAGE, &names::label_value(stage.name()));
        pass.write(&Write::DeleteLike(Arc::new(runs)))?;
    }
    pass.edit(stage, |stage| stage.metadata.remove_finalizer(keys::FINALIZER))
}

impl StageReconcile<'_> {
    fn run(mut self) -> Result<(), Halt> {
        let result =
            if self.stage.is_control_flow() { self.control_flow() } else { self.regular() };
        match &result {
            Ok(()) => self.status.conditions.remove(RECONCILING),
            Err(Halt::Failed(error)) => {
                tracing::warn!("{}", error.message);
                readiness::report_error(&mut self.status, &error.message);
            }
            Err(Halt::Outdated | Halt::Waiting) => return result,
        }
        if let Some(token) = self.stage.annotation(keys::REFRESH) {
            self.status.last_handled_refresh = token.to_owned();
        }
        self.status.conditions.stamp(&self.stage.status.conditions, self.stage, self.now);
        if let Some(write) = self.stage.status_write(&self.status) {
            self.pass.write(&write)?;
        }
        result
    }

    /// The next Promotion is admitted only after verification has had its chance to start, so that
    /// no Freight passes through the Stage unverified.
    fn regular(&mut self) -> Result<(), Halt> {
        self.status.auto_promotion_enabled = self.lookup.auto_promotes(self.stage)?;
        let promotions = self.lookup.promotions(self.stage.name())?;
        queue::record_finished(self.stage, &mut self.status, &promotions);
        self.mark_current()?;
        self.assess_health();
        self.verify()?;
        self.mark_verified()?;
        queue::admit_next(&mut self.status, &promotions);
        self.annotate_applications()?;
        readiness::summarize(self.stage, &mut self.status);
        holds::update(self.stage, &mut self.status, &promotions);
        self.auto_promote(&promotions)
    }

    /// A Stage without steps verifies whatever reaches it.
    fn control_flow(&mut self) -> Result<(), Halt> {
        self.status = readiness::of_control_flow(self.stage);
        self.annotate_applications()?;
        self.mark_current()?;
        self.mark_available_verified()
    }

    fn actor(&self) -> String {
        self.pass.operator.settings().actor("stage")
    }
}
