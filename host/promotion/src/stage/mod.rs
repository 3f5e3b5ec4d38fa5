//! One turn of a Stage: its queue, its Freight's marks, health, verification, and what comes next.

mod analysis;
mod auto;
mod health;
mod marks;
mod queue;
mod verification;

use std::sync::Arc;

use strew_engine::{Halt, Key, Next, Object, Reads, Reconciler, Turn, Write};

use crate::conditions::ConditionStatus;
use crate::lookup::{Lookup, everywhere};
use crate::model::{Phase, Stage, StageStatus};
use crate::operator::{Operator, Pass};
use crate::{ANALYSIS_RUN, STAGE, keys, names};

pub struct Stages(pub Arc<Operator>);

/// A Stage, and the status that this turn is giving it.
struct Round<'a> {
    pass: &'a Pass<'a>,
    lookup: Lookup<'a>,
    stage: &'a Stage,
    status: StageStatus,
}

impl Reconciler for Stages {
    const NAME: &str = "stage";
    type Key = Key;
    type State = Option<Reads>;

    fn reconcile(&self, turn: &Turn<Key>, watching: &mut Option<Reads>) -> Next {
        Pass::run(&self.0, turn, &everywhere(STAGE), watching, |pass, object| {
            if !self.0.settings().serves(&object) {
                return Ok(());
            }
            let stage =
                Stage::parse(object).inspect_err(|error| tracing::error!("{}", error.message))?;
            let lookup = Lookup { reader: &pass.reader, project: stage.namespace() };
            let round = Round { pass, lookup, stage: &stage, status: stage.status.clone() };
            match (stage.metadata.is_terminating(), stage.metadata.has_finalizer(keys::FINALIZER)) {
                (true, true) => round.clean_up(),
                (true, false) => Ok(()),
                (false, false) if !self.0.writer.is_dry_run() => {
                    pass.edit(&stage.object, |it| it.metadata.add_finalizer(keys::FINALIZER))
                }
                (false, _) => round.run(),
            }
        })
    }
}

impl Round<'_> {
    fn run(mut self) -> Result<(), Halt> {
        let outcome = if self.stage.is_control_flow() { self.pass_along() } else { self.advance() };
        match &outcome {
            Ok(()) => self.status.conditions.remove("Reconciling"),
            Err(Halt::Failed(error)) => {
                tracing::warn!("{}", error.message);
                self.status.conditions.set(
                    "Ready",
                    ConditionStatus::False,
                    "ReconcileError",
                    &error.message,
                );
                self.status.conditions.set(
                    "Reconciling",
                    ConditionStatus::True,
                    "RetryAfterError",
                    "",
                );
            }
            Err(Halt::Outdated | Halt::Waiting) => return outcome,
        }
        if let Some(token) = self.stage.annotation(keys::REFRESH) {
            self.status.last_handled_refresh = token.to_owned();
        }
        self.status.conditions.stamp(&self.stage.status.conditions, self.stage);
        self.stage
            .status_write(&self.status)
            .iter()
            .try_for_each(|write| self.pass.write(write))?;
        outcome
    }

    fn advance(&mut self) -> Result<(), Halt> {
        self.status.auto_promotion_enabled = self.lookup.auto_promotes(self.stage)?;
        let promotions = self.lookup.promotions(self.stage.name())?;
        self.record_finished(&promotions);
        self.mark_current()?;
        self.judge_health()?;
        self.verify()?;
        self.mark_verified()?;
        self.admit_next(&promotions);
        self.list_applications()?;
        self.summarize();
        self.note_holds(&promotions);
        self.auto_promote(&promotions)
    }

    /// A Stage without steps vouches for whatever reaches it.
    fn pass_along(&mut self) -> Result<(), Halt> {
        self.status = StageStatus {
            freight_summary: "N/A".into(),
            observed_generation: self.stage.metadata.generation,
            last_handled_refresh: self.stage.status.last_handled_refresh.clone(),
            ..StageStatus::default()
        };
        self.status.conditions.set("Ready", ConditionStatus::True, "Ready", "");
        self.list_applications()?;
        self.mark_current()?;
        self.mark_all_verified()
    }

    fn summarize(&mut self) {
        let (status, requested) = (&mut self.status, self.stage.spec.requested_freight.len());
        let names: Vec<_> = status.freight().map(|freight| freight.name.clone()).collect();
        status.freight_summary = match &names[..] {
            [only] if requested == 1 => only.clone(),
            _ => format!("{}/{requested} Fulfilled", names.len()),
        };
        let words =
            |name| status.conditions.get(name).map(|it| (it.reason.clone(), it.message.clone()));
        let failure = status
            .last_promotion
            .iter()
            .map(|last| &last.status)
            .find(|last| last.phase != Phase::Succeeded);
        let obstacle = words("Promoting")
            .or_else(|| {
                failure.map(|last| (format!("LastPromotion{:?}", last.phase), last.message.clone()))
            })
            .or_else(|| {
                ["Healthy", "Verified"]
                    .into_iter()
                    .find(|name| !status.conditions.holds(name))
                    .and_then(words)
            });
        match obstacle {
            Some((reason, message)) => {
                status.conditions.set("Ready", ConditionStatus::False, &reason, &message)
            }
            None => {
                status.conditions.set(
                    "Ready",
                    ConditionStatus::True,
                    "Verified",
                    "Freight has been verified",
                );
                status.observed_generation = self.stage.metadata.generation;
            }
        }
    }

    fn clean_up(&self) -> Result<(), Halt> {
        self.remove_marks()?;
        if self.pass.operator.has_rollouts {
            let mut runs = Object::blank(ANALYSIS_RUN, self.stage.namespace(), "*");
            runs.metadata.labels.insert(keys::STAGE, &names::label_value(self.stage.name()));
            self.pass.write(&Write::DeleteLike(Arc::new(runs)))?;
        }
        self.pass.edit(&self.stage.object, |stage| stage.metadata.remove_finalizer(keys::FINALIZER))
    }

    fn actor(&self) -> String {
        self.pass.operator.settings().actor("stage")
    }
}
