//! What can be wrong with a rollout's steps.

use std::fmt;

use super::Steps;

/// The cause of the condition `InvalidRolloutConfig`. It displays as Argo CD's message does.
///
/// Steps are given by their indexes.
#[derive(Clone, Debug)]
pub enum ConfigError {
    /// Steps, each with an operator that is neither `In` nor `NotIn`.
    InvalidOperators(Vec<(usize, String)>),
    /// Applications, each with the steps that select it.
    SelectedTwice(Vec<(String, Vec<usize>)>),
    /// Steps, each with a `maxUpdate` that is neither a number nor a percentage.
    InvalidMaxUpdates(Vec<(usize, String)>),
    /// Steps that select no Application.
    EmptySteps(Vec<usize>),
}

impl ConfigError {
    /// The gravest error, which is the only one that Argo CD reports.
    pub(super) fn of(steps: &Steps) -> Option<Self> {
        let is_empty = |index: usize| steps.selected_by(index).next().is_none();
        let operators =
            steps.invalid_operators.iter().map(|&(index, name)| (index, name.to_owned()));
        let shared = steps.selections.iter().filter(|(_, steps)| steps.len() > 1);
        let shared = shared.map(|(&name, steps)| (name.to_owned(), steps.clone()));
        let limits = steps.iter().enumerate().filter(|&(index, _)| !is_empty(index));
        let limits =
            limits.filter_map(|(index, step)| Some((index, step.invalid_max_update()?.to_owned())));
        let empty = (0..steps.iter().count()).filter(|&index| is_empty(index));
        (any(operators).map(Self::InvalidOperators))
            .or_else(|| any(shared).map(Self::SelectedTwice))
            .or_else(|| any(limits).map(Self::InvalidMaxUpdates))
            .or_else(|| any(empty).map(Self::EmptySteps))
    }
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::InvalidOperators(all) => {
                let [subject, has] =
                    if all.len() == 1 { ["Step", "has"] } else { ["Steps", "have"] };
                let [steps, operators] = columns(all);
                write!(
                    f,
                    "{subject} {steps} {has} invalid matchExpression operators: {operators}. "
                )?;
                f.write_str("Supported Operators are 'In' and 'NotIn'")
            }
            Self::SelectedTwice(all) => {
                let (names, steps): (Vec<_>, Vec<_>) =
                    all.iter().map(|(name, steps)| (name.as_str(), numbers(steps, "-"))).unzip();
                let (names, steps) = (names.join("', '"), steps.join("), ("));
                match all.len() {
                    1 => {
                        write!(f, "Application '{names}' is selected by multiple steps: ({steps})")
                    }
                    _ => write!(
                        f,
                        "Applications '{names}' are selected by multiple steps: [({steps})]"
                    ),
                }
            }
            Self::InvalidMaxUpdates(all) => {
                let [steps, values] = columns(all);
                match all.len() {
                    1 => write!(f, "Step {steps} has an invalid maxUpdate value: {values}"),
                    _ => write!(f, "Steps {steps} have invalid maxUpdate values: [{values}]"),
                }
            }
            Self::EmptySteps(steps) => {
                write!(
                    f,
                    "Steps [{}] have no applications matching their criteria",
                    numbers(steps, " ")
                )
            }
        }
    }
}

/// The items, unless there are none.
fn any<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

/// The steps' numbers and their texts, each as a list.
fn columns(steps: &[(usize, String)]) -> [String; 2] {
    let (indexes, texts): (Vec<_>, Vec<_>) = steps.iter().cloned().unzip();
    [numbers(&indexes, ", "), texts.join(", ")]
}

/// Users count steps from 1.
fn numbers(indexes: &[usize], separator: &str) -> String {
    indexes.iter().map(|index| (index + 1).to_string()).collect::<Vec<_>>().join(separator)
}
