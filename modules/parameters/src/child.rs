use serde::Deserialize;
use strew_sdk::host::generators::{self, Name};
use strew_sdk::{Context, Error, Generated, Map, Result, ResultExt, Row, Value, json};

use crate::step;

/// Any other key of an entry is passed over, as Argo CD passes over it.
const KINDS: [&str; 9] = [
    "clusterDecisionResource",
    "clusters",
    "git",
    "list",
    "matrix",
    "merge",
    "plugin",
    "pullRequest",
    "scmProvider",
];

/// One entry of a combinator's `generators`: a generator, and perhaps a selector for its rows.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct Child {
    pub kind: String,
    pub spec: Value,
    pub selector: Option<Value>,
}

impl TryFrom<Map<String, Value>> for Child {
    type Error = String;

    fn try_from(mut entry: Map<String, Value>) -> Result<Self, String> {
        entry.retain(|_, value| !value.is_null());
        let selector = entry.remove("selector");
        let unknown = entry.keys().find(|key| !KINDS.contains(&key.as_str())).cloned();
        let mut generators = entry.into_iter().filter(|(key, _)| KINDS.contains(&key.as_str()));
        match (generators.next(), generators.next()) {
            (Some((kind, mut spec)), None) => {
                if let Some(spec) = spec.as_object_mut() {
                    spec.remove("template");
                }
                let mut child = Self { kind, spec, selector };
                if child.is_combinator() {
                    crate::nested::normalize(&mut child.spec);
                }
                Ok(child)
            }
            (None, _) => Err(match unknown {
                Some(key) => format!("{key:?} is not a known generator"),
                None => "the entry is of no known kind".to_owned(),
            }),
            (Some((first, _)), Some((second, _))) => {
                Err(format!("an entry holds one generator, but this has {first} and {second}"))
            }
        }
    }
}

impl Child {
    /// Whether the generator has children of its own.
    pub fn is_combinator(&self) -> bool {
        matches!(self.kind.as_str(), "matrix" | "merge")
    }

    /// Runs the generator. Errors point into the entry.
    pub fn generate(&self, context: &Context, inherited: Option<&Row>) -> Result<Generated> {
        let run = |name: &str, spec: &Value| {
            generators::generate(&Name::BuiltIn(name.to_owned()), spec, &context.dialect, inherited)
        };
        match &self.selector {
            Some(selector) => {
                run("selector", &json!({&self.kind: self.spec, "selector": selector}))
            }
            None => run(&self.kind, &self.spec).at(step(&self.kind)),
        }
    }

    /// Runs the generator once it is filled with what enclosing matrices have handed down.
    pub fn generate_inheriting(&self, context: &Context) -> Result<Generated> {
        let Some(inherited) = &context.inherited else { return self.generate(context, None) };
        let filled = self.interpolate(std::slice::from_ref(inherited), context)?.pop();
        let filled = filled.ok_or_else(|| Error::invalid("the template module gave no result"))?;
        filled.generate(self, inherited, context)
    }
}
