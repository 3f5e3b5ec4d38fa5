//! A Placement's CEL expressions, with the libraries that its scheduler gives them.

mod check;
mod library;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use cel::{Context, Program};
use strew_sdk::{Value, json};

use crate::fleet::{Cluster, Fleet};
use crate::prediction::Stop;

const VARIABLE: &str = "managedCluster";

pub struct Expression {
    pub source: String,
    program: Program,
    functions: Context<'static, 'static>,
}

/// Why an expression does not select a cluster.
pub enum Failure {
    False,
    Error(String),
}

impl Expression {
    pub fn compile(source: &str, fleet: &Fleet) -> Result<Self, Stop> {
        let unusable = |cause| Stop::Unknown(format!("CEL cannot be set up: {cause}"));
        let language = Arc::new(library::language().map_err(unusable)?);
        let faulty = |cause| Stop::Misconfigured(format!("`{source}` does not compile: {cause}"));
        let program = language.compile(source).map_err(|errors| {
            faulty(errors.errors.first().map(|error| error.msg.clone()).unwrap_or_default())
        })?;
        check::check(program.expression()).map_err(|fault| match fault {
            check::Fault::Invalid(cause) => faulty(cause),
            check::Fault::Unsupported(function) => {
                Stop::Unknown(format!("`{source}` calls {function}, which strew does not have"))
            }
        })?;
        if source.contains("status") {
            fleet.expect_statuses("the clusters' statuses")?;
        }
        let scores = if source.contains("scores") { &fleet.scores[..] } else { &[] };
        let functions = library::functions(language, scores).map_err(unusable)?;
        Ok(Self { source: source.to_owned(), program, functions })
    }

    pub fn test(&self, cluster: &Cluster) -> Result<(), Failure> {
        let mut scope = self.functions.new_inner_scope();
        scope.add_variable_from_value(VARIABLE, from_json(as_scheduler_has_it(cluster), whole));
        match self.program.execute(&scope) {
            Ok(cel::Value::Bool(true)) => Ok(()),
            Ok(cel::Value::Bool(false)) => Err(Failure::False),
            Ok(_) => Err(Failure::Error("it gives neither true nor false".into())),
            Err(cause) => Err(Failure::Error(cause.to_string())),
        }
    }
}

/// The scheduler converts a Go struct, in which some fields are never absent and the kind is.
fn as_scheduler_has_it(cluster: &Cluster) -> Value {
    let mut written: Value = serde_json::from_str(cluster.json.get()).unwrap_or_default();
    let mut object = json!({"spec": {"hubAcceptsClient": false}, "status": {"version": {}}});
    object["metadata"] = written["metadata"].take();
    for part in ["spec", "status"] {
        if let (Some(fields), Value::Object(own)) =
            (object[part].as_object_mut(), written[part].take())
        {
            fields.extend(own);
        }
    }
    object
}

/// An object's whole numbers are `int`.
fn whole(number: &serde_json::Number) -> cel::Value {
    number.as_i64().map_or_else(|| fractional(number), cel::Value::Int)
}

fn fractional(number: &serde_json::Number) -> cel::Value {
    cel::Value::Float(number.as_f64().unwrap_or_default())
}

fn from_json(json: Value, number: fn(&serde_json::Number) -> cel::Value) -> cel::Value {
    let convert = |inner| from_json(inner, number);
    match json {
        Value::Object(fields) => {
            HashMap::<_, _>::from_iter(fields.into_iter().map(|(key, it)| (key, convert(it))))
                .into()
        }
        Value::Array(items) => Vec::from_iter(items.into_iter().map(convert)).into(),
        Value::Number(written) => number(&written),
        Value::String(text) => text.into(),
        Value::Bool(flag) => flag.into(),
        Value::Null => cel::Value::Null,
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::False => f.write_str("which is false"),
            Self::Error(cause) => write!(f, "which fails: {cause}"),
        }
    }
}
