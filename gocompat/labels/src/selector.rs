use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;

use crate::{is_label_key, is_label_value};

/// Requirements that must all hold. It displays as the API server's `labelSelector` parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Requirement {
    pub key: String,
    pub condition: Condition,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    AnyOf(Vec<String>),
    /// Also holds where the key is absent.
    NoneOf(Vec<String>),
    Present,
    Absent,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidSelector {
    #[error("{0:?} is not a valid label key")]
    Key(String),
    #[error("{0:?} is not a valid label value")]
    Value(String),
    #[error("{0:?} is not a selector operator: use In, NotIn, Exists or DoesNotExist")]
    Operator(String),
    #[error("the expression on {0:?} needs at least one value")]
    MissingValues(String),
    #[error("the expression on {0:?} takes no values")]
    UnexpectedValues(String),
}

impl Selector {
    pub fn equals(key: &str, value: &str) -> Self {
        Self::on(key, Condition::AnyOf(vec![value.to_owned()]))
    }

    pub fn on(key: &str, condition: Condition) -> Self {
        Self(vec![Requirement { key: key.to_owned(), condition }])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.unmet(label).is_none()
    }

    /// The first requirement that the labels fail.
    pub fn unmet<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> Option<&Requirement> {
        self.0.iter().find(|requirement| !requirement.condition.holds(label(&requirement.key)))
    }

    /// Refuses values that no label could have. Selectors over other text skip this.
    pub fn check_values(&self) -> Result<(), InvalidSelector> {
        let mut values = self.0.iter().flat_map(|requirement| match &requirement.condition {
            Condition::AnyOf(values) | Condition::NoneOf(values) => values.as_slice(),
            Condition::Present | Condition::Absent => &[],
        });
        match values.find(|value| !is_label_value(value)) {
            Some(value) => Err(InvalidSelector::Value(value.clone())),
            None => Ok(()),
        }
    }
}

impl Condition {
    fn holds(&self, value: Option<&str>) -> bool {
        let among = |values: &[String]| values.iter().any(|listed| Some(listed.as_str()) == value);
        match self {
            Self::AnyOf(values) => among(values),
            Self::NoneOf(values) => !among(values),
            Self::Present => value.is_some(),
            Self::Absent => value.is_none(),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Requirement::to_string).collect::<Vec<_>>().join(","))
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let key = &self.key;
        match &self.condition {
            Condition::AnyOf(values) if values.len() == 1 => write!(f, "{key}={}", values[0]),
            Condition::AnyOf(values) => write!(f, "{key} in ({})", values.join(",")),
            Condition::NoneOf(values) => write!(f, "{key} notin ({})", values.join(",")),
            Condition::Present => write!(f, "{key}"),
            Condition::Absent => write!(f, "!{key}"),
        }
    }
}

/// A selector as manifests write it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabelSelector {
    match_labels: Option<BTreeMap<String, String>>,
    match_expressions: Option<Vec<Expression>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Expression {
    key: String,
    operator: String,
    values: Option<Vec<String>>,
}

/// Reads a selector, and refuses a misspelt field, which would have it select everything.
pub fn strict<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Selector, D::Error> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields, rename_all = "camelCase")]
    struct Strict {
        match_labels: Option<BTreeMap<String, String>>,
        match_expressions: Option<Vec<Expression>>,
    }
    let Strict { match_labels, match_expressions } = Strict::deserialize(deserializer)?;
    LabelSelector { match_labels, match_expressions }.try_into().map_err(serde::de::Error::custom)
}

impl TryFrom<LabelSelector> for Selector {
    type Error = InvalidSelector;

    fn try_from(written: LabelSelector) -> Result<Self, InvalidSelector> {
        let labels = (written.match_labels.into_iter().flatten())
            .map(|(key, value)| Ok(Requirement { key, condition: Condition::AnyOf(vec![value]) }));
        let expressions = written.match_expressions.into_iter().flatten().map(Expression::parse);
        let requirements: Vec<_> = labels.chain(expressions).collect::<Result<_, _>>()?;
        match requirements.iter().find(|requirement| !is_label_key(&requirement.key)) {
            Some(requirement) => Err(InvalidSelector::Key(requirement.key.clone())),
            None => Ok(Self(requirements)),
        }
    }
}

impl Expression {
    fn parse(self) -> Result<Requirement, InvalidSelector> {
        let values = self.values.unwrap_or_default();
        let condition = match (self.operator.as_str(), values.is_empty()) {
            ("In", false) => Condition::AnyOf(values),
            ("NotIn", false) => Condition::NoneOf(values),
            ("Exists", true) => Condition::Present,
            ("DoesNotExist", true) => Condition::Absent,
            ("In" | "NotIn", true) => return Err(InvalidSelector::MissingValues(self.key)),
            ("Exists" | "DoesNotExist", false) => {
                return Err(InvalidSelector::UnexpectedValues(self.key));
            }
            _ => return Err(InvalidSelector::Operator(self.operator)),
        };
        Ok(Requirement { key: self.key, condition })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn expression(operator: &str, values: Value) -> Result<Selector, InvalidSelector> {
        let written =
            json!({"matchExpressions": [{"key": "env", "operator": operator, "values": values}]});
        serde_json::from_value::<LabelSelector>(written).unwrap().try_into()
    }

    #[test]
    fn only_negative_operators_match_a_missing_label() {
        for (operator, values, expected) in [
            ("In", json!(["prod"]), [true, false, false]),
            ("NotIn", json!(["prod"]), [false, true, true]),
            ("Exists", Value::Null, [true, true, false]),
            ("DoesNotExist", json!([]), [false, false, true]),
        ] {
            let selector = expression(operator, values).unwrap();
            let found = [Some("prod"), Some("dev"), None].map(|value| selector.matches(|_| value));
            assert_eq!(found, expected, "{selector}");
        }
    }

    #[test]
    fn an_operator_must_fit_its_values() {
        assert_eq!(expression("In", json!([])), Err(InvalidSelector::MissingValues("env".into())));
        assert_eq!(
            expression("Exists", json!(["a"])),
            Err(InvalidSelector::UnexpectedValues("env".into()))
        );
        assert_eq!(expression("in", json!(["a"])), Err(InvalidSelector::Operator("in".into())));
    }
}
