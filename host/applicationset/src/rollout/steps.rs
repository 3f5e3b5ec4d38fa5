//! The steps of a rollout, and which Applications each selects.

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_engine::{Object, StringMap};

/// One of `spec.strategy.rollingSync.steps`.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    match_expressions: Vec<Expression>,
    max_update: Option<MaxUpdate>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Expression {
    key: String,
    /// `In` or `NotIn`. Any other is kept, to be reported.
    operator: String,
    values: Vec<String>,
}

/// How many of a step's Applications may be updating at once.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a number or a percentage")]
enum MaxUpdate {
    Count(i64),
    /// It ought to be a percentage.
    Text(String),
}

/// What a step makes of an Application's labels.
enum Match<'a> {
    Selected,
    Rejected,
    /// The step has this unknown operator for one of the labels, and so rejects it.
    InvalidOperator(&'a str),
}

/// A set's steps, matched against its Applications.
pub struct Steps<'a> {
    steps: &'a [Step],
    /// The indexes of the steps that select each Application. It belongs to the first.
    pub(super) selections: BTreeMap<&'a str, Vec<usize>>,
    /// The unknown operators that an Application has met, each with its step's index.
    pub(super) invalid_operators: Vec<(usize, &'a str)>,
}

impl<'a> Steps<'a> {
    pub fn new(steps: &'a [Step], applications: impl Iterator<Item = &'a Object>) -> Self {
        let (mut selections, mut invalid_operators) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for application in applications {
            for (index, step) in steps.iter().enumerate() {
                match step.matches(&application.metadata.labels) {
                    Match::Selected => {
                        selections.entry(application.name()).or_default().push(index)
                    }
                    Match::InvalidOperator(name) if !invalid_operators.contains(&(index, name)) => {
                        invalid_operators.push((index, name));
                    }
                    Match::InvalidOperator(_) | Match::Rejected => {}
                }
            }
        }
        Self { steps, selections, invalid_operators }
    }

    /// The index of the step that an Application belongs to.
    pub fn step_of(&self, name: &str) -> Option<usize> {
        self.selections.get(name)?.first().copied()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &'a Step> + Clone {
        self.steps.iter()
    }

    /// The names of the Applications that a step selects, in order. Some may belong to an earlier one.
    pub(super) fn selected_by(&self, index: usize) -> impl Iterator<Item = &'a str> {
        self.selections
            .iter()
            .filter(move |(_, steps)| steps.contains(&index))
            .map(|(name, _)| *name)
    }
}

impl Step {
    /// How many may be updating at once, if the step has this many Applications. As in Argo CD, a
    /// percentage rounds down, and any text but `0%` lets at least one go.
    pub(super) fn limit(&self, applications: usize) -> usize {
        let at_least_zero = |number: i64| usize::try_from(number).unwrap_or(0);
        match &self.max_update {
            None => usize::MAX,
            Some(MaxUpdate::Count(count)) => at_least_zero(*count),
            Some(MaxUpdate::Text(text)) if text == "0%" => 0,
            Some(MaxUpdate::Text(text)) => {
                (applications.saturating_mul(percentage(text).map_or(0, at_least_zero)) / 100)
                    .max(1)
            }
        }
    }

    /// Its `maxUpdate`, if that is neither a number nor a percentage.
    pub(super) fn invalid_max_update(&self) -> Option<&str> {
        match &self.max_update {
            Some(MaxUpdate::Text(text)) if percentage(text).is_none() => Some(text),
            _ => None,
        }
    }

    /// The first expression that fails decides. Only `In` fails for a label that is absent.
    fn matches(&self, labels: &StringMap) -> Match<'_> {
        for Expression { key, operator, values } in &self.match_expressions {
            let is_listed = labels.get(key).map(|own| values.iter().any(|value| value == own));
            match (operator.as_str(), is_listed) {
                ("In", None | Some(false)) | ("NotIn", Some(true)) => return Match::Rejected,
                ("In" | "NotIn", _) | (_, None) => {}
                (unknown, Some(_)) => return Match::InvalidOperator(unknown),
            }
        }
        Match::Selected
    }
}

fn percentage(text: &str) -> Option<i64> {
    text.strip_suffix('%')?.parse().ok()
}
