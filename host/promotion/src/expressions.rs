//! Fills templates and tests conditions, through the module `expr`.

use go_kargo::{FreightReference, template};
use serde_json::{Map, Value, json};
use strew_engine::Evaluation;
use strew_sandbox::Error;

use crate::model::{Stage, Variable};
use crate::{Result, Settings};

/// What expressions see, in the form that the module takes it.
pub struct Environment<'a> {
    evaluation: &'a Evaluation,
    input: Value,
}

impl<'a> Environment<'a> {
    pub fn new<'f>(
        evaluation: &'a Evaluation,
        settings: &Settings,
        stage: &Stage,
        freight: impl Iterator<Item = &'f FreightReference>,
        context: Value,
    ) -> Self {
        let origins: Vec<_> =
            stage.spec.requested_freight.iter().map(|request| &request.origin).collect();
        let input = json!({
            "asText": true,
            "variables": {"ctx": context, "vars": {}},
            "namespaces": {"project": stage.namespace(), "shared": settings.shared_resources_namespace.as_deref().unwrap_or_default()},
            "cargo": {"origins": origins, "freight": freight.collect::<Vec<_>>()},
        });
        Self { evaluation, input }
    }

    /// One that sees only what the module is given here.
    pub fn of(evaluation: &'a Evaluation, mut input: Value) -> Self {
        input["asText"] = true.into();
        Self { evaluation, input }
    }

    /// Whether a bare expression holds. Unlike [`test`], this takes nothing else for a boolean.
    pub fn holds(&self, expression: &str) -> Result<bool> {
        let mut input = self.input.clone();
        input["asText"] = false.into();
        let json = evaluate(self.evaluation, expression, &[input.to_string()])?.concat();
        json.parse().map_err(|_| Error::invalid("the expression gives no boolean"))
    }

    pub fn set(&mut self, variable: &str, value: impl Into<Value>) {
        self.input["variables"][variable] = value.into();
    }

    /// Defines `success()`, `failure()`, `always()` and `status()`.
    pub fn set_progress(&mut self, alias: &str, has_failures: bool, statuses: Map<String, Value>) {
        self.input["progress"] =
            json!({"alias": alias, "hasFailures": has_failures, "statuses": statuses});
    }

    /// Evaluates variables in order, so that each sees the ones before it.
    pub fn define(&mut self, variables: &[Variable]) -> Result<()> {
        for Variable { name, value } in variables {
            let value = self
                .fill(value.as_str().into())
                .map_err(|error| error.context(format_args!("variable {name:?}")))?;
            self.input["variables"]["vars"][name] = value;
        }
        Ok(())
    }

    pub fn fill(&self, mut document: Value) -> Result<Value> {
        let input = [self.input.to_string()];
        let mut evaluate = |expression: Result<&str, template::Unclosed>| {
            let json =
                evaluate(self.evaluation, expression.map_err(Error::invalid)?, &input)?.concat();
            serde_json::from_str(&json).map_err(Error::invalid)
        };
        template::fill(&mut document, &mut evaluate)
            .map_err(|(path, error)| if path.is_empty() { error } else { error.context(path) })?;
        Ok(document)
    }
}

/// Whether a bare expression holds, for each input. Whatever Go parses as a boolean will do.
pub fn test(
    evaluation: &Evaluation,
    expression: &str,
    inputs: &[String],
) -> Result<Vec<Result<bool>>> {
    let to_bool = |json: Result<Vec<String>>| {
        let json = json?.concat();
        go_strconv::parse_bool(json.trim_matches('"')).map_err(|_| {
            Error::invalid(format_args!("the expression gives {json}, which is no boolean"))
        })
    };
    Ok(evaluation.evaluate("expr", expression, inputs)?.into_iter().map(to_bool).collect())
}

fn evaluate(evaluation: &Evaluation, expression: &str, input: &[String; 1]) -> Result<Vec<String>> {
    evaluation.evaluate("expr", expression, input)?.pop().unwrap_or(Ok(Vec::new()))
}
