//! The freeze: gates that hold the writes of every parent that they match.

use super::Guards;
use crate::metrics::Series;
use crate::rollout::{GateMemo, Inquiry};
use crate::{Context, Gated, Operator, ReconcileError};

/// The reason of the Event, and the type of the condition, that tell of a freeze.
pub const FROZEN: &str = "Frozen";

#[derive(Default)]
pub(super) struct Freeze {
    answer: GateMemo,
    /// Why the parent is frozen, if it is.
    pub(super) state: Option<(String, Series)>,
}

impl Guards {
    /// Why no plan gets through, as of the last [`Context::check_freeze`].
    pub fn freeze(&self) -> Option<&str> {
        self.freeze.state.as_ref().map(|(why, _)| why.as_str())
    }
}

impl<O: Operator, K> Context<'_, O, K> {
    /// Asks the gates that match a parent, and says whether that has frozen or thawed it.
    pub fn check_freeze(
        &self,
        guards: &mut Guards,
        gated: &dyn Gated,
    ) -> Result<bool, ReconcileError> {
        let (Freeze { answer, state }, parent) = (&mut guards.freeze, gated.parent());
        let why = answer.ask(self, gated, Inquiry::freeze(parent))?.closure();
        let why = why.map(|why| format!("its writes are held: {why}"));
        let is_news = state.take().is_some() != why.is_some();
        if is_news {
            let (reason, message) = match &why {
                Some(why) => (FROZEN, why.as_str()),
                None => ("Thawed", "its writes are no longer held"),
            };
            tracing::info!("{message}");
            self.operator.events().iter().for_each(|it| it.normal(parent, reason, message.into()));
        }
        *state = why.map(|why| (why, self.operator.engine().metrics.freeze(parent)));
        Ok(is_news)
    }
}
