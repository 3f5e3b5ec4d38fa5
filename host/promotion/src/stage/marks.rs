//! What a Stage writes on Freight: that it has it, and that it has verified it.

use strew_engine::{Halt, Object};

use super::Round;
use crate::FREIGHT;
use crate::events::Event;
use crate::model::{
    CurrentStage, Freight, FreightStatus, Verification, VerificationPhase, Verified,
};

impl Round<'_> {
    pub(super) fn mark_current(&self) -> Result<(), Halt> {
        let name = self.stage.name();
        for gone in
            self.lookup.freight_in(name)?.iter().filter(|freight| !self.status.has(freight.name()))
        {
            self.mark(gone, |status| status.leave(name))?;
        }
        self.current_freight()?.iter().try_for_each(|freight| {
            self.mark(freight, |status| {
                status
                    .currently_in
                    .entry(name.to_owned())
                    .or_insert_with(|| CurrentStage { since: strew_engine::now() });
            })
        })
    }

    pub(super) fn mark_verified(&self) -> Result<(), Halt> {
        match self.status.verification() {
            Some(success @ Verification { phase: VerificationPhase::Successful, .. })
                if self.status.is_healthy() =>
            {
                self.current_freight()?
                    .iter()
                    .try_for_each(|freight| self.vouch_for(freight, success))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn mark_all_verified(&self) -> Result<(), Halt> {
        let now = strew_engine::now();
        let success = Verification {
            phase: VerificationPhase::Successful,
            start_time: now.clone(),
            finish_time: now,
            ..Verification::default()
        };
        for request in &self.stage.spec.requested_freight {
            for (freight, wait) in self.lookup.offers(self.stage, request)? {
                if !wait.is_zero() {
                    self.pass.revisit_in(wait);
                } else if !freight.status.verified_in.contains_key(self.stage.name()) {
                    self.vouch_for(&freight, &success)?;
                    self.announce(&freight, &success)
                        .send_verification(&self.pass.operator.events, &success);
                }
            }
        }
        Ok(())
    }

    pub(super) fn remove_marks(&self) -> Result<(), Halt> {
        let name = self.stage.name();
        self.lookup.all(FREIGHT, Object::same_content)?.into_iter().try_for_each(|freight| {
            self.mark(&Freight::parse(freight)?, |status| {
                status.currently_in.remove(name);
                status.verified_in.remove(name);
                status.approved_for.remove(name);
            })
        })
    }

    /// Freight that was deleted under the Stage is left out, so that newer Freight can still come.
    pub(super) fn current_freight(&self) -> crate::Result<Vec<Freight>> {
        let found = self
            .status
            .freight()
            .map(|held| self.lookup.get(FREIGHT, &held.name, Object::same_content));
        found.filter_map(Result::transpose).map(|freight| Freight::parse(freight?)).collect()
    }

    pub(super) fn announce<'f>(
        &self,
        freight: &'f Freight,
        verification: &Verification,
    ) -> Event<'f> {
        let cause = self
            .status
            .last_promotion
            .as_ref()
            .filter(|_| verification.analysis_run.is_some() && verification.actor.is_empty());
        Event::of_freight(freight, self.stage.name(), &self.actor())
            .with("promotion-name", cause.map_or("", |last| &last.name))
    }

    fn vouch_for(&self, freight: &Freight, success: &Verification) -> Result<(), Halt> {
        self.mark(freight, |status| {
            let verified =
                || Verified { verified_at: success.finish_time.clone(), longest_soak: None };
            status.verified_in.entry(self.stage.name().to_owned()).or_insert_with(verified);
        })
    }

    fn mark(&self, freight: &Freight, edit: impl FnOnce(&mut FreightStatus)) -> Result<(), Halt> {
        freight.status_edit(edit).iter().try_for_each(|write| self.pass.write(write))
    }
}
