//! What a change does to the objects that choose clusters, and how far that could be predicted.

use std::collections::HashMap;

use serde_json::Value;
use strew_engine::{Forecast, Outlook};

use super::failures::ADD_FLEET;
use super::{Comparison, some_of};
use crate::finding::{Class, Finding, Inputs};
use crate::input::identity;

impl Comparison {
    pub fn add_forecasts(&mut self, before: &[Forecast], after: &[Forecast]) {
        let assumptions = before.iter().chain(after).flat_map(|it| &it.assumptions);
        assumptions.for_each(|assumption| tracing::info!("{assumption}"));
        let earlier: HashMap<_, _> = before.iter().map(|it| (identity(&it.subject), it)).collect();
        for new in after {
            let old = earlier.get(&identity(&new.subject)).copied();
            let is_edited = old.is_none_or(|it| spec(it) != spec(new));
            let is_news =
                |it: &&String| is_edited || old.is_some_and(|old| !old.warnings.contains(*it));
            let warnings = new.warnings.iter().filter(is_news);
            self.findings.extend(warnings.map(|warning| Finding::warning(&new.subject, warning)));
            self.findings.extend(finding(old, new, is_edited));
        }
    }
}

fn spec(forecast: &Forecast) -> Value {
    forecast.subject.get("spec").unwrap_or_default()
}

fn finding(old: Option<&Forecast>, new: &Forecast, is_edited: bool) -> Option<Finding> {
    let (subject, was) = (&new.subject, old.map(|it| &it.outlook));
    let failure = |cause: String| Finding::new(Class::Failed, subject, cause, Inputs::Changed);
    Some(match (&new.outlook, was) {
        (Outlook::Exact, _) => return None,
        (Outlook::Estimate, _) => Finding::warning(
            subject,
            "it takes only some of its clusters, so its decisions are an estimate",
        ),
        (Outlook::Misconfigured(cause), Some(Outlook::Misconfigured(_))) => {
            let cause = format!("it is misconfigured: {cause}");
            Finding::new(Class::AlreadyFailing, subject, cause, is_edited.into())
        }
        (Outlook::Misconfigured(cause), _) => {
            let had = old.iter().flat_map(|it| &it.clusters);
            let lost = had.filter(|it| new.clusters.binary_search(it).is_err()).map(String::as_str);
            failure(match some_of(Vec::from_iter(lost).into_iter()) {
                lost if lost.is_empty() => {
                    format!("it is misconfigured, and would choose no cluster: {cause}")
                }
                lost => format!(
                    "it is misconfigured, so all that it places would be removed from {lost}: {cause}"
                ),
            })
        }
        (Outlook::Unknown(cause), Some(Outlook::Unknown(_))) if !is_edited => Finding::new(
            Class::NotChecked,
            subject,
            format!("its decisions cannot be predicted, as {cause}"),
            old.is_some_and(|old| old.fleet != new.fleet).into(),
        ),
        (Outlook::Unknown(cause), _) => {
            failure(format!("its decisions cannot be predicted, as {cause}"))
        }
        (Outlook::NoFleet, Some(_)) if is_edited && old?.known == new.known => Finding {
            remedy: Some(ADD_FLEET.into()),
            ..failure("it has changed, and the files hold no cluster that it could choose".into())
        },
        (Outlook::Skipped(cause), Some(_)) if is_edited => Finding::warning(
            subject,
            format!("it has changed, but keeps its decisions, as {cause}"),
        ),
        (Outlook::NoFleet | Outlook::Skipped(_), _) => return None,
    })
}
