//! Tells the user what is wrong with the files, and with what came of them.

use strew_engine::{Forecast, Kind, Object, Outlook, Rendering};
use strew_sandbox::Error;

use crate::apis::parent_kinds;
use crate::diagnostic::Diagnostic;
use crate::input::Input;
use crate::output::Child;

/// More faults of one parent than this are counted, not shown.
const PROBLEMS_SHOWN: usize = 5;

/// Says whether there is anything to go on with.
pub fn report_input(input: &Input, may_lack_parents: bool) -> bool {
    input.broken.iter().chain(&input.broken_parents).for_each(Diagnostic::print);
    let pipelines = input.pipelines.iter().map(|it| format!("{} | strew render -", it.command));
    let is_whole = input.broken.is_empty() && input.broken_parents.is_empty();
    if !input.parents.is_empty() || (may_lack_parents && is_whole) {
        pipelines.for_each(|pipeline| {
            tracing::info!("to see what that tool makes of its files, run: {pipeline}")
        });
        return input.broken.is_empty();
    }
    if is_whole {
        report_nothing(input, &[]);
    }
    false
}

/// Says that there is no parent, nor any of some other kinds, and what would give one.
pub fn report_nothing(input: &Input, others: &[&str]) {
    let kinds: Vec<_> =
        parent_kinds().map(|kind| &*kind.name).chain(others.iter().copied()).collect();
    let nothing = Diagnostic::new(format!("the input holds no {}", kinds.join(" or ")));
    let advice = input.pipelines.iter().map(|it| format!("run: {} | strew render -", it.command));
    advice.fold(nothing, Diagnostic::help).print();
}

/// Says whether there were any.
pub fn report_problems<'a>(
    renderings: impl IntoIterator<Item = &'a Rendering>,
    input: &Input,
) -> bool {
    let mut has_any = false;
    for rendering in renderings {
        let problems: Vec<_> = rendering.all_problems().collect();
        has_any |= !problems.is_empty();
        report_problems_of(&rendering.parent, &problems, input);
    }
    has_any
}

pub fn report_problems_of(parent: &Object, problems: &[Error], input: &Input) {
    for problem in problems.iter().take(PROBLEMS_SHOWN) {
        let pointer = problem.pointer.as_deref().unwrap_or_default();
        about(parent, &problem.message, pointer, problem.position, input).print();
    }
    if let more @ 1.. = problems.len().saturating_sub(PROBLEMS_SHOWN) {
        Diagnostic::new(format!("{parent}: and {more} more")).print();
    }
}

/// Says how far the forecasts hold, and whether one that the user's own files define has failed.
pub fn report_forecasts(forecasts: &[Forecast], input: &Input) -> bool {
    let mut has_failed = false;
    for Forecast { subject, outlook, assumptions, warnings, .. } in forecasts {
        assumptions.iter().for_each(|assumption| tracing::info!("{assumption}"));
        let is_own = input.place_of(subject).is_some_and(|place| !place.file.yields());
        warnings.iter().filter(|_| is_own).for_each(|it| tracing::warn!("{subject}: {it}"));
        let failure = match outlook {
            Outlook::Misconfigured(cause) => {
                format!("it is misconfigured, so what it places would be removed: {cause}")
            }
            Outlook::Unknown(cause) => format!("its decisions cannot be predicted: {cause}"),
            Outlook::Estimate => {
                tracing::info!(
                    "{subject} takes only some clusters, so its decisions are an estimate"
                );
                continue;
            }
            Outlook::Exact | Outlook::Skipped(_) | Outlook::NoFleet => continue,
        };
        has_failed |= is_own;
        match is_own {
            true => about(subject, &failure, "/spec", None, input).print(),
            false => tracing::warn!("{subject}: {failure}"),
        }
    }
    has_failed
}

/// Every object, sorted, and an error for each that two parents want. Only one can own it.
pub fn children_of(renderings: &[Rendering], input: &Input) -> (Vec<Child>, Vec<Diagnostic>) {
    fn identity(child: &Child) -> (&Kind, &str, &str) {
        (&child.object.kind, child.object.namespace(), child.object.name())
    }
    let children = renderings.iter().flat_map(|Rendering { parent, objects, .. }| {
        objects.iter().map(|object| Child { object: object.clone(), parent: parent.clone() })
    });
    let mut children: Vec<_> = children.collect();
    let mut contests = Vec::new();
    children.sort_by(|left, right| identity(left).cmp(&identity(right)));
    children.dedup_by(|later, first| {
        let clash = identity(later) == identity(first);
        if clash {
            let message = format!(
                "{} is also wanted by {}, and only one can own it",
                later.object, first.parent
            );
            contests.push(about(
                &later.parent,
                &message,
                "/spec/template/metadata/name",
                None,
                input,
            ));
        }
        clash
    });
    (children, contests)
}

fn about(
    parent: &Object,
    message: &str,
    pointer: &str,
    within: Option<strew_sandbox::Position>,
    input: &Input,
) -> Diagnostic {
    let diagnostic = Diagnostic::new(format!("{parent}: {message}"));
    match input.place_of(parent) {
        Some(place) => diagnostic.at(place, pointer, within),
        None => diagnostic,
    }
}
