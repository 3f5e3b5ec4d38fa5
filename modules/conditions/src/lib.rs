//! CEL expressions that must be true or false, for transforms' rules and gates' conditions.

use std::sync::Arc;

use cel::{Context, Env, Program, extensions};
use strew_sdk::{Error, Result, Value};

/// CEL with its string, list and math extensions.
pub struct Language(Arc<Env>);

pub struct Condition(Program);

/// The values that conditions can name.
pub struct Variables(Context<'static, 'static>);

impl Language {
    pub fn new() -> Result<Self> {
        let mut language = Env::stdlib();
        for extension in [extensions::strings, extensions::lists, extensions::math] {
            language.add_extension(extension).map_err(Error::invalid)?;
        }
        Ok(Self(Arc::new(language)))
    }

    pub fn compile(&self, expression: &str) -> Result<Condition> {
        self.0.compile(expression).map(Condition).map_err(Error::invalid)
    }

    pub fn variables<'a>(&self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Variables {
        let mut context = Context::with_env(self.0.clone());
        for (name, value) in values {
            context.add_variable_from_value(name, typed(value));
        }
        Variables(context)
    }
}

impl Condition {
    pub fn names(&self, variable: &str) -> bool {
        self.0.references().has_variable(variable)
    }

    pub fn holds(&self, variables: &Variables) -> Result<bool> {
        match self.0.execute(&variables.0).map_err(Error::invalid)? {
            cel::Value::Bool(holds) => Ok(holds),
            _ => Err(Error::invalid("it gives neither true nor false")),
        }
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
