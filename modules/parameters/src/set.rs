use strew_sdk::{Map, Result, Row, Value};

use crate::{flatten, go_string, step};

/// A row whose parameters are parsed, so that they can be changed.
#[derive(Clone, Debug, Default)]
pub struct ParameterSet {
    pub parameters: Map<String, Value>,
    pub typed: Vec<String>,
    pub provenance: Vec<String>,
}

impl ParameterSet {
    pub fn new(parameters: Map<String, Value>, source: String) -> Self {
        Self { parameters, typed: Vec::new(), provenance: vec![source] }
    }

    pub fn parse(row: &Row) -> Result<Self> {
        Ok(Self {
            parameters: row.parse()?,
            typed: row.typed.clone(),
            provenance: row.provenance.clone(),
        })
    }

    pub fn to_row(&self) -> Result<Row> {
        Ok(Row {
            typed: self.typed.clone(),
            provenance: self.provenance.clone(),
            ..Row::new(&self.parameters)?
        })
    }

    pub fn insert(&mut self, key: impl Into<String>, value: impl Into<Value>) {
        self.parameters.insert(key.into(), value.into());
    }

    /// Lays `winner` over these parameters, map by map.
    pub fn overlay(&mut self, winner: &Self) {
        // A map that is merged into keeps its Go type; one that is replaced takes the winner's.
        let mut merged = Vec::new();
        let mut marked = |pointer: &str| merged.push(pointer.to_owned());
        overlay(&mut self.parameters, &winner.parameters, "", &mut marked);
        self.typed.retain(|pointer| merged.contains(pointer) || winner.find(pointer).is_none());
        let adopted = winner.typed.iter().filter(|pointer| !merged.contains(pointer));
        self.typed.extend(adopted.cloned());
    }

    /// The parameters as a selector sees them. A typed list is one value there, not one per item.
    pub fn labels(mut self) -> Map<String, Value> {
        self.print_typed();
        flatten(&self.parameters)
    }

    /// Turns into text what Go prints otherwise than it would print the same JSON.
    pub fn print_typed(&mut self) {
        let mut all = Value::Object(std::mem::take(&mut self.parameters));
        for pointer in &self.typed {
            match all.pointer_mut(pointer) {
                Some(list @ Value::Array(_)) => *list = go_string(list).into(),
                Some(list @ Value::Null) => *list = "[]".into(),
                Some(integer @ Value::Number(_)) => *integer = integer.to_string().into(),
                _ => {}
            }
        }
        if let Value::Object(all) = all {
            self.parameters = all;
        }
    }

    /// The value at a JSON pointer.
    pub fn find(&self, pointer: &str) -> Option<&Value> {
        let path = pointer.strip_prefix('/')?;
        let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        self.parameters.get(&first.replace("~1", "/").replace("~0", "~"))?.pointer(rest)
    }
}

/// Maps merge and everything else is replaced, by null too, as mergo does when it overrides.
fn overlay(
    base: &mut Map<String, Value>,
    winner: &Map<String, Value>,
    pointer: &str,
    merged: &mut impl FnMut(&str),
) {
    for (key, new) in winner {
        match (base.get_mut(key), new) {
            (Some(Value::Object(old)), Value::Object(new)) if !old.is_empty() => {
                let pointer = format!("{pointer}{}", step(key));
                merged(&pointer);
                overlay(old, new, &pointer, merged);
            }
            (Some(old), _) => *old = new.clone(),
            (None, _) => {
                base.insert(key.clone(), new.clone());
            }
        }
    }
}
