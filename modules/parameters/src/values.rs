use std::collections::BTreeMap;

use serde::Deserialize;
use strew_sdk::host::templates;
use strew_sdk::{Context, Result, ResultExt, Row};

use crate::{ParameterSet, is_go, step};

/// A generator's `values`: templates that are filled with each row and then added to it.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Option<BTreeMap<String, Option<String>>>")]
pub struct Values(BTreeMap<String, String>);

/// The API server drops a value that is null, so it is dropped from a file too.
impl From<Option<BTreeMap<String, Option<String>>>> for Values {
    fn from(written: Option<BTreeMap<String, Option<String>>>) -> Self {
        Self(written.into_iter().flatten().filter_map(|(key, text)| Some((key, text?))).collect())
    }
}

impl Values {
    /// Each value sees the row as it was, so that none can build on another.
    pub fn add_to(&self, sets: &mut [ParameterSet], context: &Context) -> Result<()> {
        let values = &self.0;
        if values.is_empty() {
            return Ok(());
        }
        let texts: Vec<&str> = values.values().map(String::as_str).collect();
        let filled = fill(&texts, sets, context).map_err(|mut error| {
            let index = error.pointer.take().and_then(|pointer| pointer.get(1..)?.parse().ok());
            let key = index.and_then(|index| values.keys().nth(index));
            error.at(key.map(|key| step(key)).unwrap_or_default())
        });
        for (set, texts) in sets.iter_mut().zip(filled.context("values").at("/values")?) {
            add(set, values.keys().cloned().zip(texts), context);
        }
        Ok(())
    }

    /// For the one generator whose values are not templates.
    pub fn add_as_written(&self, set: &mut ParameterSet, context: &Context) {
        if !self.0.is_empty() {
            add(set, self.0.clone().into_iter(), context);
        }
    }

    /// Adds the values, and makes rows of the result.
    pub fn finish(&self, mut sets: Vec<ParameterSet>, context: &Context) -> Result<Vec<Row>> {
        self.add_to(&mut sets, context)?;
        sets.into_iter().map(|set| set.to_row()).collect()
    }
}

fn add(set: &mut ParameterSet, pairs: impl Iterator<Item = (String, String)>, context: &Context) {
    if is_go(context) {
        set.insert("values", pairs.collect::<strew_sdk::Value>());
        set.typed.push("/values".to_owned());
    } else {
        pairs.for_each(|(key, text)| set.insert(format!("values.{key}"), text));
    }
}

fn fill(texts: &[&str], sets: &[ParameterSet], context: &Context) -> Result<Vec<Vec<String>>> {
    if sets.is_empty() || !texts.iter().any(|text| text.contains("{{")) {
        return Ok(vec![texts.iter().map(|&text| text.to_owned()).collect(); sets.len()]);
    }
    let rows: Vec<Row> = sets.iter().map(ParameterSet::to_row).collect::<Result<_>>()?;
    let rendered = templates::render(&texts, &context.dialect, &rows)?;
    rendered.into_iter().map(|json| Ok(serde_json::from_str(&json?)?)).collect()
}
