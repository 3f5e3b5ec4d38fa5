//! The expr language, with the functions that Kargo adds to it.

mod cluster;
mod freight;
mod record;
mod request;
mod semver;

use std::collections::BTreeMap;
use std::time::UNIX_EPOCH;

use go_expr::{Error, Host, Program, Value};
use go_kargo::{Discovered, split_alias};
use go_time::{Location, RFC3339, Time};
use serde::Deserialize;
use strew_sdk::Expression;
use strew_sdk::host::clock;

use crate::cluster::Namespaces;
use crate::freight::Cargo;
use crate::request::Request;

struct Expr(Program);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    variables: serde_json::Map<String, serde_json::Value>,
    /// More variables, which are times in RFC 3339.
    times: BTreeMap<String, String>,
    /// Give the value as a template inserts it: a string as it is, anything else as JSON.
    as_text: bool,
    // Each of these brings the functions that read it.
    namespaces: Option<Namespaces>,
    cargo: Option<Cargo>,
    discovered: Option<Discovered>,
    progress: Option<Progress>,
    request: Option<Request>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Progress {
    alias: String,
    has_failures: bool,
    /// By alias.
    statuses: BTreeMap<String, String>,
}

impl Expression for Expr {
    fn parse(expression: &str) -> strew_sdk::Result<Self> {
        Program::parse(expression).map(Self).map_err(strew_sdk::Error::invalid)
    }

    fn evaluate(&mut self, input: &str) -> strew_sdk::Result<Vec<String>> {
        let json = self.run(serde_json::from_str(input)?).map_err(strew_sdk::Error::invalid)?;
        Ok(vec![json])
    }
}

impl Expr {
    fn run(&self, mut input: Input) -> go_expr::Result<String> {
        let given = std::mem::take(&mut input.variables).into_iter();
        let mut variables: Vec<_> = given.map(|(name, value)| (name, value.into())).collect();
        for (name, text) in &input.times {
            variables.push((name.clone(), time(text)?));
        }
        match self.0.run(&Value::map_of(variables, Value::Nil), &input)? {
            value @ Value::Text(_) => value.to_json(),
            value if input.as_text => Value::from(value.to_json()?).to_json(),
            value => value.to_json(),
        }
    }
}

impl Host for Input {
    fn now(&self) -> i64 {
        clock::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Option<go_expr::Result<Value>> {
        (quoting(name, arguments).or_else(|| semver::call(name, arguments)))
            .or_else(|| self.progress.as_ref()?.call(name, arguments).map(Ok))
            .or_else(|| self.request.as_ref()?.call(name, arguments).map(Ok))
            .or_else(|| self.namespaces.as_ref()?.call(name, arguments))
            .or_else(|| {
                self.cargo.as_ref()?.call(&self.namespaces.as_ref()?.project, name, arguments)
            })
            .or_else(|| freight::newest(self.discovered.as_ref()?, name, arguments))
    }
}

impl Progress {
    fn call(&self, name: &str, arguments: &[Value]) -> Option<Value> {
        Some(match (name, arguments) {
            ("always", []) => true.into(),
            ("failure", []) => self.has_failures.into(),
            ("success", []) => (!self.has_failures).into(),
            ("status", [Value::Text(step)]) if !step.is_empty() => {
                let wanted = (split_alias(&self.alias).0, &**step);
                let found = self.statuses.iter().find(|(alias, _)| split_alias(alias) == wanted);
                found.map_or("", |(_, status)| status).into()
            }
            _ => return None,
        })
    }
}

/// A finished template loses its outer quotes, and is then left as text.
fn quoting(name: &str, arguments: &[Value]) -> Option<go_expr::Result<Value>> {
    let inner = match (name, arguments) {
        ("quote", [Value::Text(text)]) => return Some(Ok(go_strconv::quote(&**text).into())),
        ("quote" | "unsafeQuote", [value]) => value.to_json(),
        ("asJSON", [value]) => value.to_indented_json().map(|json| json + "\n"),
        ("asYAML", [value]) => value.to_json().and_then(|json| {
            let plain: serde_json::Value = serde_json::from_str(&json).map_err(Error::new)?;
            Ok(go_yaml::v3::to_string(&(&plain).into(), 4))
        }),
        _ => return None,
    };
    Some(inner.map(|inner| format!("\"{inner}\"").into()))
}

fn time(text: &str) -> go_expr::Result<Value> {
    Time::parse(RFC3339, text.as_bytes(), &Location::Utc).map(Value::Time).map_err(Error::new)
}

strew_sdk::expression!(Expr);
