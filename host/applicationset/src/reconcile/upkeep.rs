//! The steps of a set's reconcile. Each is redone only if what it read has changed, so most
//! reconciles, which are only about the status, do none of them.

use std::cell::LazyCell;
use std::sync::Arc;
use std::time::Instant;

use strew_engine::rollout::{ROLLOUT_ANNOTATION, gathering_time, same_but_for_record};
use strew_engine::{
    Certainty, Evidence, Guards, Memo, Object, Packed, Predicate, ReconcileError, as_shown, dotted,
};
use strew_sandbox::Error;

use super::stage::{StagedRollout, Staging};
use super::{Context, Operator, finalizer, reason, roll};
use crate::application::ignore::Tolerated;
use crate::application::{Wanted, live};
use crate::argocd::{GatedSet, without_refresh};
use crate::expand::{Expansion, Failure, expand};
use crate::rollout::{Steps, check};
use crate::set::{Handling, REFRESH_ANNOTATION};
use crate::validate::{Invalid, and_more};

#[derive(Default)]
pub struct Upkeep {
    expanded: Memo<Expanded>,
    validated: Memo<Invalid>,
    applied: Memo<()>,
    tolerated: Tolerated,
    rollout: StagedRollout,
    /// Until when a staged set's changes are gathered.
    quiet_until: Option<Instant>,
    pub guards: Guards,
}

/// An expansion, as it is kept between reconciles.
struct Expanded {
    wanted: Packed<Wanted>,
    count: usize,
    skipped: Vec<Error>,
    certainty: Certainty,
    handling: Handling,
    evidence: Evidence,
}

impl Upkeep {
    /// Expands, validates and applies. Gives what is wrong with the Applications that it left out.
    pub fn run(
        &mut self,
        context: &Context,
        set: &Arc<Object>,
    ) -> Result<Option<ReconcileError>, ReconcileError> {
        let Self { expanded, validated, applied, tolerated, rollout, quiet_until, guards } = self;
        let mut fresh = None;
        let expanded = context.memo(expanded, |context| {
            validated.invalidate();
            *tolerated = Tolerated::default();
            let expansion = fresh.insert(expand_and_requeue(context, set)?);
            Ok(Expanded::pack(expansion, context.reader.evidence()))
        })?;
        let expansion = LazyCell::new(|| fresh.unwrap_or_else(|| expanded.unpack()));
        let invalid = context.memo(validated, |context| {
            applied.invalidate();
            let namespace = &context.operator.settings.namespace;
            let invalid = Invalid::among(&expansion.wanted, set, &context.reader, namespace);
            invalid.map_err(|error| ReconcileError::from(error).because(reason::VALIDATING))
        })?;
        let Operator { engine, settings, .. } = &**context.operator;
        let gated = GatedSet { engine, settings, set, wanted: &|| &[] };
        if context.check_freeze(guards, &gated)? {
            applied.invalidate();
        }
        let has_news = applied.peek().is_none() || rollout.has_reports();
        if let Some(due) = quiet_until.filter(|due| has_news && Instant::now() < *due) {
            context.requeue_at(due);
            return Err(ReconcileError::Waiting);
        }
        if has_news {
            let is_staged = set.annotation(ROLLOUT_ANNOTATION).is_some();
            *quiet_until = is_staged.then(|| Instant::now() + gathering_time(expanded.count));
        }
        let staging = Staging { context, set, wanted: &|| &expansion.wanted };
        let followed = applied.peek().map(|()| rollout.follow_reports(&staging, guards));
        if followed.as_ref().is_some_and(|followed| !matches!(followed, Ok(true))) {
            applied.invalidate();
        }
        followed.transpose().map_err(|error| error.because(reason::ROLLING_OUT))?;
        context.memo(applied, |context| {
            let allowed = context.operator.settings.policy_for(expansion.handling.policy());
            let reason = if allowed.update { reason::UPDATING } else { reason::CREATING };
            let step = Apply { context, set, expansion: &expansion, invalid };
            step.run(tolerated, expanded.evidence.clone(), rollout, guards)
                .map_err(|it| it.because(reason))
        })?;

        let complaint =
            |reason, message| ReconcileError::from(Error::invalid(message)).because(reason);
        Ok(match (&expanded.skipped[..], invalid.summary()) {
            ([first, more @ ..], _) => {
                Some(complaint(reason::RENDERING, and_more(&located(first).message, more.len())))
            }
            ([], summary) => summary.map(|summary| complaint(reason::VALIDATING, summary)),
        })
    }
}

fn expand_and_requeue(context: &Context, set: &Arc<Object>) -> Result<Expansion, ReconcileError> {
    let Operator { engine, settings, tuning, .. } = &**context.operator;
    depend_on(context, set, same_blueprint)?;
    let expansion = expand(engine, settings, &context.reader, set, Some(set.as_controller()));
    let expansion = expansion.map_err(|failure| {
        ReconcileError::from(located(failure.error())).because(match failure {
            Failure::Generating(_) => reason::GENERATING,
            Failure::Rendering(_) => reason::RENDERING,
        })
    })?;
    if expansion.awaits_recovery() {
        context.retry();
    }
    if !tuning.cache_sync_period.is_zero() {
        context.requeue_after(tuning.cache_sync_period);
    }
    Ok(expansion)
}

impl Expanded {
    fn pack(expansion: &Expansion, evidence: Evidence) -> Self {
        Self {
            wanted: Packed::new(&expansion.wanted),
            count: expansion.wanted.len(),
            skipped: expansion.skipped.clone(),
            certainty: expansion.certainty,
            handling: expansion.handling.clone(),
            evidence,
        }
    }

    fn unpack(&self) -> Expansion {
        Expansion {
            wanted: self.wanted.unpack(),
            skipped: self.skipped.clone(),
            certainty: self.certainty,
            handling: self.handling.clone(),
        }
    }
}

struct Apply<'a> {
    context: &'a Context<'a>,
    set: &'a Arc<Object>,
    expansion: &'a Expansion,
    invalid: &'a Invalid,
}

impl Apply<'_> {
    fn run(
        self,
        tolerated: &Tolerated,
        evidence: Evidence,
        rollout: &mut StagedRollout,
        guards: &mut Guards,
    ) -> Result<(), ReconcileError> {
        let Self { context, set, expansion, invalid } = self;
        let (operator, handling) = (context.operator, &expansion.handling);
        let steps = handling.steps().filter(|_| operator.settings.progressive);
        let same: Predicate = match (steps, set.annotation(ROLLOUT_ANNOTATION)) {
            (None, _) => live::same_definition,
            // A rolling sync goes by the set's status too.
            (Some(_), None) => Object::same_content,
            (Some(_), Some(_)) => same_but_for_record,
        };
        depend_on(context, set, same)?;
        let settings = &operator.settings;
        let (wanted, may_update) =
            (&expansion.wanted, settings.policy_for(handling.policy()).update);
        let rolling_out = |error: ReconcileError| error.because(reason::ROLLING_OUT);
        let strategy =
            check(set, steps, may_update, wanted).map_err(|it| rolling_out(it.into()))?;
        if strategy.is_none() {
            rollout.forget(context, set)?;
        }
        finalizer::add(context, &context.latest(set), handling)?;

        let planner = operator.planner(&context.reader, set);
        let mut plan = planner.plan(expansion, invalid, tolerated, evidence)?;
        if let Some(steps) = steps {
            if steps.is_empty() {
                return Err(rolling_out(Error::invalid("No steps defined for rollout").into()));
            }
            let steps = &Steps::new(steps, wanted.iter().map(|wanted| &*wanted.object));
            let (staging, freeze) = (Staging { context, set, wanted: &|| wanted }, guards.freeze());
            match strategy {
                Some(strategy) => rollout.survey(
                    &staging,
                    strategy,
                    steps,
                    expansion.certainty,
                    freeze,
                    &mut plan,
                ),
                None if freeze.is_some() => Ok(()),
                None => roll::roll(context, steps, wanted, &mut plan, may_update),
            }
            .map_err(rolling_out)?;
        }
        context.apply(guards, plan, operator.concurrency())?;
        let acknowledged =
            context.edit(set, |set| set.metadata.annotations.remove(REFRESH_ANNOTATION));
        acknowledged.map_err(|error| error.because(reason::REFRESHING))
    }
}

/// Has a step done again when the set changes in this way, and fails if it has already.
fn depend_on(context: &Context, set: &Object, same: Predicate) -> Result<(), ReconcileError> {
    match context.reader.get(&context.operator.sets, set.key(), same)? {
        Some(current) if same(set, &current) => Ok(()),
        _ => Err(ReconcileError::Waiting),
    }
}

/// Asking for a refresh counts as a change, and its acknowledgement does not.
fn same_blueprint(old: &Object, new: &Object) -> bool {
    let [asked_before, asked] = [old, new].map(|set| set.annotation(REFRESH_ANNOTATION));
    let shown = |set| as_shown(&without_refresh(set));
    old.raw("spec") == new.raw("spec")
        && (old.metadata.same_content(&new.metadata) || shown(old) == shown(new))
        && (asked.is_none() || asked == asked_before)
}

/// A status has no line to show, so its message names the field.
fn located(error: &Error) -> Error {
    let (field, message) = (dotted(error.pointer.as_deref().unwrap_or_default()), &error.message);
    match message.starts_with(&field) {
        true => error.clone(),
        false => Error { message: format!("{message} (at {field})"), ..error.clone() },
    }
}
