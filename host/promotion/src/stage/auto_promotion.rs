//! Creates the Promotions that auto-promotion decides on.

use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Object, ReconcileError, Source, Write};
use strew_sandbox::Error;

use super::StageReconcile;
use crate::decisions::auto_promotion::should_promote;
use crate::events::Event;
use crate::model::{Freight, FreightRequest, Promotion};
use crate::{Operator, PROMOTION, Result, keys, names, promotion, try_all};

impl StageReconcile<'_> {
    pub(super) fn auto_promote(&self, promotions: &[Promotion]) -> Result<(), ReconcileError> {
        if !self.status.auto_promotion_enabled {
            return Ok(());
        }
        try_all(&self.stage.spec.requested_freight, |request| self.serve(request, promotions))
    }

    fn serve(
        &self,
        request: &FreightRequest,
        promotions: &[Promotion],
    ) -> Result<(), ReconcileError> {
        let offer = self.lookup.offer(self.stage, request, self.now)?;
        if let Some(delay) = offer.changes_in {
            self.context.requeue_after(delay);
        }
        if let Some(freight) = offer.candidate()?
            && should_promote(self.stage, &self.status, &freight, promotions)
            // A Promotion whose creation got no reply may not be in the cache yet.
            && should_promote(self.stage, &self.status, &freight, &self.live_promotions()?)
        {
            self.promote(&freight)?;
        }
        Ok(())
    }

    fn promote(&self, freight: &Freight) -> Result<(), ReconcileError> {
        let promotion = promotion::compose(self.lookup, self.stage, freight.name())?;
        let promotion = self.context.write_and_read(&Write::Create(Arc::new(promotion)))?;
        let (origin, stage) = (&freight.origin, self.stage.name());
        let message =
            format!("Automatically promoted Freight from origin \"{origin}\" for Stage {stage:?}");
        self.announce_creation(&promotion, freight, message);
        Ok(())
    }

    pub(super) fn announce_creation(&self, promotion: &Object, freight: &Freight, message: String) {
        let Operator { services, events, .. } = &**self.context.operator;
        Event::of_promotion(promotion, self.stage.name(), Some(freight), &self.actor())
            .with(
                "applications",
                &promotion::applications(services, promotion, self.stage, freight),
            )
            .send(events, "PromotionCreated", message);
    }

    pub(super) fn live_promotions(&self) -> Result<Vec<Promotion>> {
        let labels = Selector::equals(keys::STAGE, &names::label_value(self.stage.name()));
        let source = Source::new(PROMOTION, Some(self.stage.namespace())).labelled(labels);
        let found = self.context.operator.writer.list_live(&source).map_err(Error::unavailable)?;
        found.into_iter().map(Arc::new).map(Promotion::parse).collect()
    }
}
