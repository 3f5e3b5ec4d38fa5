//! Asks a Stage's gates: before a Promotion starts, and to verify what it has brought.

use std::sync::Arc;

use strew_engine::rollout::{Answer, GateMemo, Inquiry};
use strew_engine::{Evaluation, Gated, Guards, Object, Reader, ReconcileError};
use strew_sandbox::Target;
use strew_sandbox::gate::GatePhase;

use super::StageReconcile;
use crate::Result;
use crate::decisions::{rollback, verification};
use crate::model::{Promotion, Stage, Verification, age, created};
use crate::scope::ProjectScope;
use crate::services::Services;

/// The gates' last answers.
#[derive(Default)]
pub struct Answers {
    freeze: Guards,
    pub(super) before: GateMemo,
    pub(super) during: GateMemo,
}

struct GatedStage<'a> {
    services: &'a Arc<Services>,
    stage: &'a Stage,
}

impl StageReconcile<'_> {
    /// Why the Promotion whose turn it is may not start, if there is one and it may not.
    pub(super) fn closure(
        &mut self,
        next: Option<&Promotion>,
    ) -> Result<Option<String>, ReconcileError> {
        let (context, stage) = (self.context, self.stage);
        let gated = GatedStage { services: &context.operator.services, stage };
        context.check_freeze(&mut self.answers.freeze, &gated)?;
        let (gates, mut memo) = (stage.gates()?, std::mem::take(&mut self.answers.before));
        let Some(next) = next else { return Ok(None) };
        // The failure that a rollback is to end may be the very thing that closes a named gate.
        if self.answers.freeze.freeze().is_some()
            || gates.is_empty()
            || rollback::is_rollback(&self.status, next)
        {
            return Ok(self.answers.freeze.freeze().map(str::to_owned));
        }
        let since = created(next).map(Into::into).unwrap_or_default();
        let inquiry = Inquiry::named(stage, gates, GatePhase::Before, &next.spec.freight, since);
        let answer = memo.ask(context, &gated, inquiry);
        self.answers.before = memo;
        Ok(answer?.closure())
    }

    /// Brings a verification up to date with the gates. None once they have passed it.
    pub(super) fn verify_by_gates(
        &mut self,
        running: &Verification,
        mut memo: GateMemo,
    ) -> Result<Option<Verification>, ReconcileError> {
        let (context, stage) = (self.context, self.stage);
        let left = stage.verification_time()?.saturating_sub(age(running.start_time, self.now));
        let collection = self.status.freight_history.first().map_or("", |current| &current.id);
        let since = running.start_time.map(Into::into).unwrap_or_default();
        let inquiry = Inquiry::named(stage, stage.gates()?, GatePhase::During, collection, since);
        let gated = GatedStage { services: &context.operator.services, stage };
        let answer = memo.ask(context, &gated, inquiry.last(left.is_zero()));
        self.answers.during = memo;
        let answer = answer?;
        if !left.is_zero() && answer != Answer::Absent {
            context.requeue_after(left);
        }
        Ok(verification::gated(running.clone(), answer, left.is_zero(), self.now))
    }
}

impl Gated for GatedStage<'_> {
    fn parent(&self) -> &Object {
        self.stage
    }

    fn evaluation(&self, reader: &Arc<Reader>) -> Evaluation {
        ProjectScope::evaluation(self.services, reader, self.stage, None)
    }

    fn cluster_of(&self, _: &Reader, _: &str) -> Result<Option<Target>> {
        Ok(None)
    }
}
