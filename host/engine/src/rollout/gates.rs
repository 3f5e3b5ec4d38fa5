//! Asks gates for a controller, and keeps their answer for as long as it holds.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use strew_sandbox::gate::{GateDecision, GatePhase, GateState};
use strew_sandbox::{Error, Parent, Target};

use super::machine::Question;
use crate::{
    Context, Evaluation, GateQuery, Memo, Object, Operator, Reader, ReconcileError, as_shown,
};

/// How soon a gate that has failed, or waits without saying for how long, is asked again.
const RETRY: Duration = Duration::from_secs(15);

/// How an API puts a parent before gates.
pub trait Gated {
    fn parent(&self) -> &Object;

    fn evaluation(&self, reader: &Arc<Reader>) -> Evaluation;

    /// The cluster of a wave's member, if it is known.
    fn cluster_of(&self, reader: &Reader, member: &str) -> Result<Option<Target>, Error>;
}

/// What all of a phase's gates say together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// No gate is for this phase.
    Absent,
    Open,
    Wait(String),
    Fail(String),
}

/// Which gates are asked, and about what.
#[derive(Clone, PartialEq)]
pub struct Inquiry {
    parent: Parent,
    /// None asks those whose `match` selects the parent.
    gates: Option<Vec<String>>,
    phase: GatePhase,
    revision: String,
    wave: String,
    members: Arc<Vec<String>>,
    since: Timestamp,
    is_last: bool,
}

/// The last answer of some gates.
#[derive(Default)]
pub struct GateMemo(Memo<(Inquiry, Answer)>);

impl Answer {
    /// Why the gates are not open, if they are not.
    pub fn closure(self) -> Option<String> {
        match self {
            Self::Absent | Self::Open => None,
            Self::Wait(why) | Self::Fail(why) => Some(why),
        }
    }
}

impl Inquiry {
    /// For a parent that has no waves, and so stands for the only one.
    pub fn named(
        parent: &Object,
        gates: Vec<String>,
        phase: GatePhase,
        revision: &str,
        since: Timestamp,
    ) -> Self {
        Self {
            parent: as_shown(parent),
            gates: Some(gates),
            phase,
            revision: revision.to_owned(),
            wave: parent.name().to_owned(),
            members: Arc::default(),
            since,
            is_last: false,
        }
    }

    /// An answer that ends a soak is never one from earlier in it.
    pub fn last(self, is_last: bool) -> Self {
        Self { is_last, ..self }
    }

    /// Whether a freeze holds the parent's writes.
    pub(crate) fn freeze(parent: &Object) -> Self {
        let named = Self::named(parent, Vec::new(), GatePhase::Before, "", Timestamp::UNIX_EPOCH);
        Self { gates: None, wave: String::new(), ..named }
    }

    pub(super) fn of(parent: &Object, gates: &[String], revision: &str, asked: &Question) -> Self {
        Self {
            wave: asked.wave.name.clone(),
            members: asked.wave.awaited().clone(),
            ..Self::named(parent, gates.to_vec(), asked.phase, revision, asked.since)
                .last(asked.is_last)
        }
    }

    /// The gates' answer, and how soon it may change. A gate that cannot be asked waits.
    pub(crate) fn put(
        &self,
        gated: &dyn Gated,
        reader: &Arc<Reader>,
    ) -> (Answer, Option<Duration>) {
        let decisions = match self.decisions(gated, reader) {
            Ok(decisions) => decisions,
            Err(error) => {
                let why = format!("the gates cannot be asked: {}", error.message);
                return (Answer::Wait(why), Some(RETRY));
            }
        };
        let recheck = decisions.iter().filter_map(|(_, it)| match it.recheck_seconds {
            Some(seconds) => Some(Duration::from_secs(seconds.max(1).into())),
            None => (it.state != GateState::Open).then_some(RETRY),
        });
        let worst = decisions.iter().rev().max_by_key(|(_, decision)| decision.state);
        let answer =
            worst.map_or(
                Answer::Absent,
                |(name, GateDecision { state, reason, .. })| match state {
                    GateState::Open => Answer::Open,
                    GateState::Wait => Answer::Wait(format!("gate {name} is closed: {reason}")),
                    GateState::Fail => Answer::Fail(format!("gate {name} failed: {reason}")),
                },
            );
        (answer, recheck.min())
    }

    fn decisions(
        &self,
        gated: &dyn Gated,
        reader: &Arc<Reader>,
    ) -> Result<Vec<(String, GateDecision)>, Error> {
        let clusters =
            self.members.iter().filter_map(|it| gated.cluster_of(reader, it).transpose());
        let mut clusters = clusters.collect::<Result<Vec<_>, _>>()?;
        clusters.sort_by(|left, right| left.name.cmp(&right.name));
        clusters.dedup();
        let Self { phase, revision, wave, since, .. } = self.clone();
        let (query, evaluation) =
            (GateQuery { phase, revision, wave, clusters, since }, gated.evaluation(reader));
        match &self.gates {
            Some(names) => Ok(evaluation.ask_named_gates(names, &query)),
            None => evaluation.ask_matching_gates(gated.parent(), &query),
        }
    }
}

impl GateMemo {
    pub fn ask<O: Operator, K>(
        &mut self,
        context: &Context<O, K>,
        gated: &dyn Gated,
        inquiry: Inquiry,
    ) -> Result<Answer, ReconcileError> {
        if self.0.peek().is_some_and(|(earlier, _)| *earlier != inquiry) {
            self.0.invalidate();
        }
        let answered = context.memo(&mut self.0, |context| {
            let (answer, recheck) = inquiry.put(gated, &context.reader);
            if context.reader.is_waiting() {
                return Err(ReconcileError::Waiting);
            }
            recheck.into_iter().for_each(|delay| context.requeue_after(delay));
            Ok((inquiry, answer))
        });
        answered.map(|(_, answer)| answer.clone())
    }
}
