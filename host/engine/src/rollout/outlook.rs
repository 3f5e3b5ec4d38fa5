//! What a preview says of how a change would reach the fleet.

use std::sync::Arc;

use jiff::Timestamp;
use strew_sandbox::gate::GatePhase;

use super::gates::Inquiry;
use super::machine::Question;
use super::{Gated, Strategy, Wave};
use crate::{Purpose, Reader, Rendering};

impl Rendering {
    /// Notes a freeze that holds the parent now, the waves that a new revision would take, and the
    /// gates that would keep those from starting now.
    pub fn foresee(
        &mut self,
        gated: &dyn Gated,
        reader: &Arc<Reader>,
        staged: Option<(&Strategy, &[Wave])>,
    ) {
        if reader.purpose() != Purpose::Compare {
            return;
        }
        let closure = |inquiry: Inquiry| inquiry.put(gated, reader).0.closure();
        self.freeze = closure(Inquiry::freeze(gated.parent()));
        let Some((strategy, waves)) = staged else { return };
        let shown = waves.iter().enumerate().filter(|(_, it)| it.is_declared || !it.is_empty());
        let shown = shown.map(|(index, wave)| {
            let approval =
                if strategy.needs_approval(index, wave) { ", after approval" } else { "" };
            format!("{} ({}{approval})", wave.name, wave.members().len())
        });
        let shown = Vec::from_iter(shown).join(", then ");
        self.staging.push(format!("a new revision goes by waves: {shown}"));
        for wave in waves.iter().filter(|it| !it.is_empty() && !strategy.gates.is_empty()) {
            let (phase, since) = (GatePhase::Before, Timestamp::now());
            let question = Question { phase, wave, since, is_last: false };
            let closed = closure(Inquiry::of(gated.parent(), &strategy.gates, "", &question));
            self.staging
                .extend(closed.map(|why| format!("wave {} would wait now: {why}", wave.name)));
        }
    }
}
