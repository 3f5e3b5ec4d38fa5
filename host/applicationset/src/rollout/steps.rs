//! Which step of a rollout each Application is in.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::Deserialize;
use serde_json::Value;
use strew_engine::Object;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    match_expressions: Vec<Expression>,
    max_update: Value,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Expression {
    key: String,
    operator: String,
    values: Vec<String>,
}

pub struct Stages<'a> {
    pub steps: &'a [Step],
    /// The steps that select each Application. It belongs to the first.
    selections: BTreeMap<&'a str, Vec<usize>>,
    unknown_operators: Vec<(usize, &'a str)>,
}

impl<'a> Stages<'a> {
    pub fn new(steps: &'a [Step], applications: impl Iterator<Item = &'a Object>) -> Self {
        let mut stages = Self { steps, selections: BTreeMap::new(), unknown_operators: Vec::new() };
        for application in applications {
            let selecting: Vec<_> =
                (0..steps.len()).filter(|&step| stages.selects(step, application)).collect();
            if !selecting.is_empty() {
                stages.selections.insert(application.name(), selecting);
            }
        }
        stages
    }

    fn selects(&mut self, step: usize, application: &Object) -> bool {
        self.steps[step].match_expressions.iter().all(|Expression { key, operator, values }| {
            let listed = application
                .metadata
                .labels
                .get(key)
                .map(|own| values.iter().any(|value| value == own));
            match (&**operator, listed) {
                ("In", _) => listed == Some(true),
                (_, None) => true,
                ("NotIn", Some(listed)) => !listed,
                (unknown, Some(_)) => {
                    if !self.unknown_operators.contains(&(step, unknown)) {
                        self.unknown_operators.push((step, unknown));
                    }
                    false
                }
            }
        })
    }

    pub fn step_of(&self, name: &str) -> Option<usize> {
        self.selections.get(name)?.first().copied()
    }

    pub fn members(&self, step: usize) -> impl Iterator<Item = &'a str> {
        self.selections
            .iter()
            .filter(move |(_, steps)| steps.contains(&step))
            .map(|(name, _)| *name)
    }

    /// The gravest mistake in the steps, in Argo CD's words.
    pub fn mistake(&self) -> Option<String> {
        let all = || 0..self.steps.len();
        let numbers = |steps: &[usize], mark| joined(steps.iter().map(|step| step + 1), mark);

        let (steps, operators): (Vec<_>, Vec<_>) = self.unknown_operators.iter().copied().unzip();
        if !steps.is_empty() {
            let [subject, has] = if steps.len() == 1 { ["Step", "has"] } else { ["Steps", "have"] };
            let (steps, operators) = (numbers(&steps, ", "), operators.join(", "));
            return Some(format!(
                "{subject} {steps} {has} invalid matchExpression operators: {operators}. Supported Operators are 'In' and 'NotIn'"
            ));
        }
        let shared = self.selections.iter().filter(|(_, steps)| steps.len() > 1);
        let (names, spans): (Vec<_>, Vec<_>) =
            shared.map(|(name, steps)| (*name, numbers(steps, "-"))).unzip();
        let limits: Vec<_> = all()
            .filter(|&step| {
                self.steps[step].has_invalid_limit() && self.members(step).next().is_some()
            })
            .collect();
        let values =
            joined(limits.iter().filter_map(|&step| self.steps[step].max_update.as_str()), ", ");
        let empty: Vec<_> = all().filter(|&step| self.members(step).next().is_none()).collect();
        Some(match (names.len(), limits.len(), empty.len()) {
            (1, ..) => {
                format!("Application '{}' is selected by multiple steps: ({})", names[0], spans[0])
            }
            (2.., ..) => format!(
                "Applications '{}' are selected by multiple steps: [({})]",
                names.join("', '"),
                spans.join("), (")
            ),
            (0, 1, _) => {
                format!("Step {} has an invalid maxUpdate value: {values}", numbers(&limits, ""))
            }
            (0, 2.., _) => format!(
                "Steps {} have invalid maxUpdate values: [{values}]",
                numbers(&limits, ", ")
            ),
            (0, 0, 1..) => format!(
                "Steps [{}] have no applications matching their criteria",
                numbers(&empty, " ")
            ),
            (0, 0, 0) => return None,
        })
    }
}

impl Step {
    /// How many of the step's Applications may be updating at once.
    pub fn limit(&self, members: usize) -> usize {
        match &self.max_update {
            Value::Number(count) => count.as_u64().unwrap_or(0) as usize,
            Value::String(text) if text == "0%" => 0,
            Value::String(_) => {
                (members.saturating_mul(self.percentage().unwrap_or(0).max(0) as usize) / 100)
                    .max(1)
            }
            _ => usize::MAX,
        }
    }

    fn percentage(&self) -> Option<i64> {
        self.max_update.as_str()?.strip_suffix('%')?.parse().ok()
    }

    fn has_invalid_limit(&self) -> bool {
        self.max_update.is_string() && self.percentage().is_none()
    }
}

fn joined(items: impl Iterator<Item = impl Display>, mark: &str) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(mark)
}
