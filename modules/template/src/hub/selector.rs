//! Label selectors as text, such as `env in (dev,test),!legacy`.

use std::cmp::Ordering;

use go_labels::is_label_key;
use go_template::{Map, Value};
use strew_sdk::{Condition, Requirement, Selector};

#[derive(Default)]
pub struct Selection {
    pub selector: Selector,
    /// `key>1` and `key<9`, which the host's selectors cannot say.
    bounds: Vec<(String, Ordering, i64)>,
}

impl Selection {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut selection = Self::default();
        if text.trim().is_empty() {
            return Ok(selection);
        }
        let mut in_list = false;
        let terms = text.split(|mark| {
            in_list = mark == '(' || (in_list && mark != ')');
            mark == ',' && !in_list
        });
        for term in terms {
            let requirement = selection.requirement(term.trim());
            let requirement = requirement.ok_or_else(|| {
                format!("unable to parse requirement: {term:?} is not a valid label selector")
            })?;
            selection.selector.0.push(requirement);
        }
        selection.selector.0.sort_by(|left, right| left.key.cmp(&right.key));
        selection
            .selector
            .check_values()
            .map_err(|cause| format!("unable to parse requirement: {cause}"))?;
        Ok(selection)
    }

    pub fn is_within_bounds(&self, labels: &Map) -> bool {
        self.bounds.iter().all(|(key, side, bound)| match labels.get(key) {
            Some(Value::String(text)) => {
                go_strconv::parse_int(text, 10).is_ok_and(|it| it.cmp(bound) == *side)
            }
            _ => false,
        })
    }

    fn requirement(&mut self, term: &str) -> Option<Requirement> {
        let (key, condition) = match term.strip_prefix('!') {
            Some(key) => (key.trim(), Condition::Absent),
            None => {
                let end = term.find(|mark: char| mark.is_whitespace() || "=!<>(".contains(mark));
                let (key, rest) = term.split_at(end.unwrap_or(term.len()));
                (key, self.condition(key, rest.trim())?)
            }
        };
        is_label_key(key).then(|| Requirement { key: key.to_owned(), condition })
    }

    fn condition(&mut self, key: &str, text: &str) -> Option<Condition> {
        let operators = ["==", "=", "!=", "in", "notin", ">", "<"];
        let found = operators.into_iter().find_map(|it| Some((it, text.strip_prefix(it)?.trim())));
        let Some((operator, operand)) = found else {
            return text.is_empty().then_some(Condition::Present);
        };
        let list = || {
            let inner = operand.strip_prefix('(')?.strip_suffix(')')?;
            let mut values: Vec<_> =
                inner.split(',').map(|value| value.trim().to_owned()).collect();
            values.sort();
            Some(values)
        };
        Some(match operator {
            "==" | "=" => Condition::AnyOf(vec![operand.to_owned()]),
            "!=" => Condition::NoneOf(vec![operand.to_owned()]),
            "in" => Condition::AnyOf(list()?),
            "notin" => Condition::NoneOf(list()?),
            _ => {
                let side = if operator == ">" { Ordering::Greater } else { Ordering::Less };
                self.bounds.push((key.to_owned(), side, operand.parse().ok()?));
                Condition::Present
            }
        })
    }
}
