//! Auto-promotion, and the holds that a person's choice of older Freight puts on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Halt, Source, Write};
use strew_sandbox::Error;

use super::Round;
use crate::events::Event;
use crate::model::{Freight, Hold, Phase, Promotion, Stage, created};
use crate::{PROMOTION, keys, names, promotion};

impl Round<'_> {
    pub(super) fn settle_hold(&mut self, promotion: &Promotion) {
        apply(&mut self.status.auto_promotion_holds, self.stage, promotion);
    }

    pub(super) fn note_holds(&mut self, promotions: &[Promotion]) {
        let (status, requests) = (&mut self.status, &self.stage.spec.requested_freight);
        let is_enabled = status.auto_promotion_enabled;
        status
            .auto_promotion_holds
            .retain(|_, hold| is_enabled && requests.iter().any(|it| it.origin == hold.origin));
        status.effective_auto_promotion_holds = status.auto_promotion_holds.clone();
        for promotion in
            promotions.iter().filter(|it| is_enabled && self.stage.has_yet_to_record(it))
        {
            apply(&mut status.effective_auto_promotion_holds, self.stage, promotion);
        }
    }

    pub(super) fn auto_promote(&self, promotions: &[Promotion]) -> Result<(), Halt> {
        for request in
            self.stage.spec.requested_freight.iter().filter(|_| self.status.auto_promotion_enabled)
        {
            let (candidate, changes_in) = self.lookup.candidate(self.stage, request)?;
            changes_in.into_iter().for_each(|wait| self.pass.revisit_in(wait));
            let is_held = self
                .status
                .effective_auto_promotion_holds
                .contains_key(&request.origin.to_string());
            if let Some(freight) = candidate.filter(|freight| !is_held && self.wants(freight, promotions))
                // A Promotion whose creation got no reply may not be in the cache yet.
                && self.wants(&freight, &self.live_promotions()?)
            {
                let write = Write::Create(Arc::new(promotion::compose(
                    self.lookup,
                    self.stage,
                    freight.name(),
                )?));
                let promotion = self.pass.write_and_read(&write)?;
                let message = format!(
                    "Automatically promoted Freight from origin \"{}\" for Stage {:?}",
                    request.origin,
                    self.stage.name()
                );
                Event::of_promotion(&promotion, self.stage.name(), Some(&freight), &self.actor())
                    .send(&self.pass.operator.events, "PromotionCreated", message);
            }
        }
        Ok(())
    }

    /// Not if it is here, is on its way, or failed the last time.
    fn wants(&self, freight: &Freight, promotions: &[Promotion]) -> bool {
        let mut own =
            promotions.iter().filter(|promotion| promotion.spec.freight == freight.name());
        !self.status.has(freight.name())
            && own
                .clone()
                .max_by_key(|it| (created(it), it.name()))
                .is_none_or(|last| last.status.phase == Phase::Succeeded)
            && own.all(|it| {
                it.status.phase.is_over()
                    && !(it.status.phase == Phase::Succeeded && self.stage.has_yet_to_record(it))
            })
    }

    fn live_promotions(&self) -> crate::Result<Vec<Promotion>> {
        let labels = Selector::equals(keys::STAGE, &names::label_value(self.stage.name()));
        let found = self
            .pass
            .operator
            .writer
            .list_live(&Source::new(PROMOTION, Some(self.stage.namespace())).labelled(labels));
        found
            .map_err(Error::unavailable)?
            .into_iter()
            .map(|promotion| Promotion::parse(Arc::new(promotion)))
            .collect()
    }
}

fn apply(holds: &mut BTreeMap<String, Hold>, stage: &Stage, promotion: &Promotion) {
    for request in
        stage.spec.requested_freight.iter().filter(|_| promotion.status.phase != Phase::Aborted)
    {
        let origin = request.origin.to_string();
        if promotion.annotation(keys::HOLD) == Some(&origin) {
            let hold = Hold {
                freight_name: promotion.spec.freight.clone(),
                origin: request.origin.clone(),
                promotion_name: promotion.name().to_owned(),
                actor: promotion.annotation(keys::CREATE_ACTOR).unwrap_or_default().to_owned(),
                created_at: created(promotion).to_owned(),
            };
            holds.insert(origin, hold);
        } else if promotion.annotation(keys::RESUME) == Some(&origin) {
            holds.remove(&origin);
        }
    }
}
