//! The `cel` transform: denies an object unless each of some CEL expressions is true of it.

use serde::Deserialize;
use strew_conditions::{Condition, Language};
use strew_sdk::{Parent, Result, ResultExt, Review, Transform, Value, Verdict, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    expression: String,
    message: Option<String>,
    /// Breaking it is reported, and stops nothing.
    #[serde(default)]
    warn: bool,
}

struct Rules {
    language: Language,
    parent: Parent,
    rules: Vec<(Rule, Condition)>,
}

impl Transform for Rules {
    type Config = Config;

    fn new(config: Config, parent: &Parent) -> Result<Self> {
        let language = Language::new()?;
        let compile = |rule: Rule| {
            let condition =
                language.compile(&rule.expression).context(format_args!("rule {}", rule.name))?;
            Ok((rule, condition))
        };
        let rules = config.rules.into_iter().map(compile).collect::<Result<_>>()?;
        Ok(Self { language, parent: parent.clone(), rules })
    }

    fn review(&mut self, review: &mut Review) -> Result<Verdict> {
        let variables = self.language.variables(self.values(review)?);
        for (Rule { name, expression, message, warn }, condition) in &self.rules {
            let complaint = match condition.holds(&variables).context(format_args!("rule {name}")) {
                Ok(true) => continue,
                Ok(false) => match message {
                    Some(message) => format!("rule {name}: {message}"),
                    None => format!("rule {name}: {expression} is false"),
                },
                Err(error) if *warn => error.message,
                Err(error) => return Err(error),
            };
            match warn {
                true => review.warn(complaint),
                false => return Ok(Verdict::Deny(complaint)),
            }
        }
        Ok(Verdict::Keep)
    }
}

impl Rules {
    /// The cluster and the live object are read only if a rule names them.
    fn values(&self, review: &Review) -> Result<Vec<(&'static str, Value)>> {
        let (Parent { kind, namespace, name, .. }, more) = (&self.parent, review.parent);
        let parent = json!({
            "kind": kind, "namespace": namespace, "name": name,
            "uid": more.uid, "labels": more.labels, "annotations": more.annotations,
        });
        let mut values = vec![
            ("object", review.candidate.object()?),
            ("parameters", review.candidate.parameters()?),
            ("parent", parent),
        ];
        let is_named = |name| self.rules.iter().any(|(_, condition)| condition.names(name));
        if is_named("cluster") {
            values.push(("cluster", json!(review.cluster()?)));
        }
        if is_named("oldObject") {
            values.push(("oldObject", review.live()?.unwrap_or_default()));
        }
        Ok(values)
    }
}

strew_sdk::transform!(Rules);

#[cfg(test)]
mod tests {
    use strew_sdk::testing::FakeHost;

    use super::*;

    fn review(expression: &str) -> Result<Verdict> {
        let config = json!({"rules": [{"name": "r", "expression": expression}]});
        FakeHost::new()
            .transform::<Rules>(config, json!({"spec": {"limit": 3, "url": "HTTPS://a"}}))
    }

    #[test]
    fn numbers_and_strings_behave_as_in_kubernetes() {
        let rule = "object.spec.limit + 1 == 4 && object.spec.url.lowerAscii().matches('^https:')";
        assert_eq!(review(rule), Ok(Verdict::Keep));
        assert_eq!(
            review("has(object.status)"),
            Ok(Verdict::Deny("rule r: has(object.status) is false".into()))
        );
    }

    #[test]
    fn a_rule_that_cannot_be_decided_allows_nothing() {
        for rule in ["object.absent == 1", "object.spec.limit", "1 +"] {
            assert!(review(rule).unwrap_err().message.starts_with("rule r: "), "{rule}");
        }
    }
}
