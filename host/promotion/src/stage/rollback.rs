//! Creates the Promotion that takes a Stage back to its stable Freight.

use std::sync::Arc;

use strew_engine::{Object, ReconcileError, Write};

use super::StageReconcile;
use crate::decisions::rollback::{self, Rollback};
use crate::model::{AutoRollback, Freight, Promotion};
use crate::{FREIGHT, keys, promotion};

impl StageReconcile<'_> {
    /// Says whether a rollback is due, so that auto-promotion has to wait.
    pub(super) fn roll_back(
        &mut self,
        policy: &AutoRollback,
        promotions: &[Promotion],
    ) -> Result<bool, ReconcileError> {
        rollback::record_stable(&mut self.status);
        let Some(due) = rollback::due(policy, &self.status, promotions, self.now) else {
            return Ok(false);
        };
        self.context.requeue_after(due.expires_in);
        // A failure that is not stored yet could come out otherwise after a crash.
        let is_ripe = |promotions: &[Promotion]| {
            rollback::is_idle(self.stage, promotions)
                && rollback::due(policy, &self.stage.status, promotions, self.now).as_ref()
                    == Some(&due)
        };
        // A Promotion whose creation got no reply may not be in the cache yet.
        if is_ripe(promotions) && is_ripe(&self.live_promotions()?) {
            self.create_rollback(&due)?;
        }
        Ok(true)
    }

    fn create_rollback(
        &self,
        Rollback { origin, from, to, cause, .. }: &Rollback,
    ) -> Result<(), ReconcileError> {
        let stable = self.lookup.require(FREIGHT, to, Object::same_content);
        let stable =
            stable.and_then(Freight::parse).map_err(|it| it.context("cannot roll back"))?;
        let mut promotion = promotion::compose(self.lookup, self.stage, to)?;
        for (key, value) in
            [(keys::ROLLBACK, "true"), (keys::ROLLBACK_OF, from), (keys::HOLD, origin)]
        {
            promotion.metadata.annotations.insert(key, value);
        }
        let promotion = self.context.write_and_read(&Write::Create(Arc::new(promotion)))?;
        let message = format!("Rolling back from Freight {from} to {to}, because {cause}");
        tracing::warn!("{message}");
        self.context.operator.events.warning(self.stage, "RollingBack", message.clone());
        self.announce_creation(&promotion, &stable, message);
        Ok(())
    }
}
