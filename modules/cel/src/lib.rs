//! The `cel` transform: denies an object unless each of some CEL expressions is true of it.

use std::sync::Arc;

use cel::{Context, Env, Program, extensions};
use serde::Deserialize;
use strew_sdk::{Candidate, Error, Parent, Result, ResultExt, Transform, Value, Verdict, json};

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
}

struct Rules {
    language: Arc<Env>,
    parent: cel::Value,
    rules: Vec<(Rule, Program)>,
}

impl Transform for Rules {
    type Config = Config;

    fn new(config: Config, parent: &Parent) -> Result<Self> {
        let mut language = Env::stdlib();
        for extension in [extensions::strings, extensions::lists, extensions::math] {
            language.add_extension(extension).map_err(Error::invalid)?;
        }
        let compile = |rule: Rule| {
            let program = language.compile(&rule.expression).map_err(Error::invalid);
            let program = program.context(format_args!("rule {}", rule.name))?;
            Ok((rule, program))
        };
        let rules = config.rules.into_iter().map(compile).collect::<Result<_>>()?;
        let parent =
            json!({"kind": parent.kind, "namespace": parent.namespace, "name": parent.name});
        Ok(Self { language: Arc::new(language), parent: typed(parent), rules })
    }

    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        let mut context = Context::with_env(self.language.clone());
        context.add_variable_from_value("object", typed(candidate.object()?));
        context.add_variable_from_value("parameters", typed(candidate.parameters()?));
        context.add_variable_from_value("parent", self.parent.clone());
        for (Rule { name, expression, message }, program) in &self.rules {
            let fault = match program.execute(&context) {
                Ok(cel::Value::Bool(true)) => continue,
                Ok(cel::Value::Bool(false)) => {
                    let reason =
                        message.clone().unwrap_or_else(|| format!("{expression} is false"));
                    return Ok(Verdict::Deny(format!("rule {name}: {reason}")));
                }
                Ok(_) => "it gives neither true nor false".to_owned(),
                Err(cause) => cause.to_string(),
            };
            return Err(Error::invalid(format_args!("rule {name}: {fault}")));
        }
        Ok(Verdict::Keep)
    }
}

/// Whole numbers are `int`, as in Kubernetes. Through serde they would be `uint`.
fn typed(value: Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => items.into_iter().map(typed).collect::<Vec<_>>().into(),
        Value::Object(entries) => {
            let entries = entries.into_iter().map(|(key, value)| (key, typed(value)));
            entries.collect::<std::collections::HashMap<_, _>>().into()
        }
    }
}

strew_sdk::transform!(Rules);

#[cfg(test)]
mod tests {
    use strew_sdk::testing::FakeHost;

    use super::*;

    fn judge(expression: &str) -> Result<Verdict> {
        let config = json!({"rules": [{"name": "r", "expression": expression}]});
        FakeHost::new()
            .transform::<Rules>(config, json!({"spec": {"limit": 3, "url": "HTTPS://a"}}))
    }

    #[test]
    fn numbers_and_strings_behave_as_in_kubernetes() {
        let rule = "object.spec.limit + 1 == 4 && object.spec.url.lowerAscii().matches('^https:')";
        assert_eq!(judge(rule), Ok(Verdict::Keep));
        assert_eq!(
            judge("has(object.status)"),
            Ok(Verdict::Deny("rule r: has(object.status) is false".into()))
        );
    }

    #[test]
    fn a_rule_that_cannot_be_decided_allows_nothing() {
        for rule in ["object.absent == 1", "object.spec.limit", "1 +"] {
            assert!(judge(rule).unwrap_err().message.starts_with("rule r: "), "{rule}");
        }
    }
}
