//! The stages that follow a set's expansion. Most turns are only about its status, and skip them.

use std::cell::LazyCell;
use std::sync::Arc;

use strew_engine::{Brake, Key, Memo, Object, Packed, Reads, Shadow, Turn};
use strew_sandbox::Error;

use super::Operator;
use super::apply::{Halt, Pass, unreadable};
use super::status::{Outcome, Reason, located};
use crate::application::ignore::Tolerated;
use crate::application::{Wanted, live};
use crate::expand::Expansion;
use crate::set::Handling;
use crate::validate::{Invalid, and_more};

/// An expansion, as it is kept between turns.
pub struct Kept {
    wanted: Packed<Wanted>,
    skipped: Vec<Error>,
    handling: Handling,
}

#[derive(Default)]
pub struct Upkeep {
    invalid: Memo<Result<Invalid, Error>>,
    applied: Memo<Result<Outcome, Halt>>,
    tolerated: Tolerated,
    pub brake: Brake,
}

impl From<Expansion> for Kept {
    fn from(Expansion { wanted, skipped, handling }: Expansion) -> Self {
        Self { wanted: Packed::new(&wanted), skipped, handling }
    }
}

impl Kept {
    fn unpack(&self) -> Expansion {
        let Self { wanted, skipped, handling } = self;
        Expansion { wanted: wanted.unpack(), skipped: skipped.clone(), handling: handling.clone() }
    }
}

impl Upkeep {
    /// For a new expansion.
    pub fn start_over(&mut self) {
        self.invalid.invalidate();
        self.tolerated = Tolerated::default();
    }

    /// `evidence` is what the expansion rests on.
    pub fn run(
        &mut self,
        operator: &Operator,
        turn: &Turn<Key>,
        set: &Arc<Object>,
        kept: &Kept,
        evidence: &Reads,
    ) -> Result<Outcome, Halt> {
        let Operator { engine, settings, sets, .. } = operator;
        let expansion = LazyCell::new(|| kept.unpack());
        let (invalid, _) = self.invalid.refresh(|| {
            self.applied.invalidate();
            let reader = engine.reader(turn.since, turn.wake());
            (Invalid::among(&expansion.wanted, set, &reader, &settings.namespace), reader.finish())
        });
        let invalid =
            invalid.as_ref().map_err(|error| unreadable(Reason::Validating)(error.clone()))?;

        let (outcome, _) = self.applied.refresh(|| {
            let reader = engine.reader(turn.since, turn.wake());
            let current = reader.get(sets, set.key(), live::same_definition);
            let pass = Pass { operator, reader: &reader, set };
            let applied = pass.hold().and_then(|()| {
                pass.apply(&expansion, invalid, evidence, &self.tolerated, &mut self.brake)
            });
            let (reads, hold) = (reader.finish(), self.brake.message(None));
            // Rollouts and holds go by the set's status too, and a shadow must want its writes anew.
            let is_lasting = applied.is_ok()
                && matches!(current, Ok(Some(current)) if live::same_definition(set, &current))
                && !(settings.progressive && kept.handling.steps().is_some())
                && hold.is_none()
                && Shadow::withheld() == 0;
            if !is_lasting {
                reads.invalidate();
            }
            (applied.map(|()| verdict(hold, &kept.skipped, invalid)), reads)
        });
        outcome.clone()
    }
}

fn verdict(hold: Option<&str>, skipped: &[Error], invalid: &Invalid) -> Outcome {
    match (hold, skipped, invalid.summary()) {
        (Some(message), ..) => Outcome::Failed(Reason::Holding, message.to_owned()),
        (None, [first, more @ ..], _) => {
            Outcome::Failed(Reason::Rendering, and_more(&located(first), more.len()))
        }
        (None, [], Some(summary)) => Outcome::Failed(Reason::Validating, summary),
        (None, [], None) => Outcome::UpToDate,
    }
}
