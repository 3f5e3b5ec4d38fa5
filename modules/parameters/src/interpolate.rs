//! Fills a generator's spec with the rows of the generators before it in a matrix.

use strew_sdk::host::templates;
use strew_sdk::{Context, Dialect, Error, Generated, Result, ResultExt, Row, Value};

use crate::{Child, step};

/// A child's spec, as one row leaves it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Interpolated {
    Spec(Value),
    /// A combinator whose spec needs its own children's parameters too, so it must fill them itself.
    Deferred,
}

impl Interpolated {
    pub fn generate(self, child: &Child, row: &Row, context: &Context) -> Result<Generated> {
        match self {
            Self::Spec(spec) => {
                let (kind, selector) = (child.kind.clone(), child.selector.clone());
                Child { kind, spec, selector }.generate(context, None)
            }
            Self::Deferred => child.generate(context, Some(row)),
        }
    }
}

impl Child {
    /// The spec for each row.
    pub fn interpolate(&self, rows: &[Row], context: &Context) -> Result<Vec<Interpolated>> {
        let mut spec = self.spec.clone();
        let mut values = Vec::new();
        take_values(&self.kind, &mut spec, "", &mut values);
        let within = step(&self.kind);

        let mut specs = Vec::with_capacity(rows.len());
        for (row, filled) in rows.iter().zip(templates::render(&spec, &context.dialect, rows)?) {
            specs.push(match filled {
                _ if row.parameters == "{}" => Interpolated::Spec(spec.clone()),
                Ok(json) => Interpolated::Spec(serde_json::from_str(&json)?),
                Err(_) if self.is_combinator() => Interpolated::Deferred,
                Err(error) => return Err(error.at(&within)),
            });
        }
        for PendingValue { generator, key, text } in values {
            let at = format!("{within}{generator}/values{}", step(&key));
            for (spec, text) in specs.iter_mut().zip(fill_early(&text, rows, context).at(at)?) {
                if let Interpolated::Spec(spec) = spec
                    && let Some(Value::Object(values)) =
                        spec.pointer_mut(&format!("{generator}/values"))
                {
                    values.insert(key.clone(), text.into());
                }
            }
        }
        Ok(specs)
    }
}

/// One of a generator's `values`, which may be meant for that generator's own parameters.
struct PendingValue {
    /// A JSON pointer to the generator.
    generator: String,
    key: String,
    text: String,
}

fn take_values(kind: &str, spec: &mut Value, pointer: &str, taken: &mut Vec<PendingValue>) {
    if let ("matrix" | "merge", Some(Value::Array(entries))) = (kind, spec.get_mut("generators")) {
        for (index, entry) in entries.iter_mut().enumerate() {
            for (kind, spec) in entry.as_object_mut().into_iter().flatten() {
                take_values(kind, spec, &format!("{pointer}/generators/{index}/{kind}"), taken);
            }
        }
    } else if let Some(Value::Object(values)) = spec.get_mut("values") {
        values.retain(|key, value| {
            let Some(text) = value.as_str().or(value.is_null().then_some("")) else { return true };
            let (generator, key, text) = (pointer.to_owned(), key.clone(), text.to_owned());
            taken.push(PendingValue { generator, key, text });
            false
        });
    }
}

/// Fills a value where the row has every key that it asks for, and leaves it for later elsewhere.
fn fill_early(text: &str, rows: &[Row], context: &Context) -> Result<Vec<String>> {
    if !text.contains("{{") {
        return Ok(vec![text.to_owned(); rows.len()]);
    }
    let strict = match &context.dialect {
        Dialect::Go(_) => Dialect::Go(vec!["missingkey=error".to_owned()]),
        other => other.clone(),
    };
    let filled = rows.iter().zip(templates::render(&text, &strict, rows)?);
    filled
        .map(|(row, filled)| match filled {
            _ if row.parameters == "{}" => Ok(text.to_owned()),
            Ok(json) => Ok(serde_json::from_str(&json)?),
            Err(error) if lacks_a_key(&error) => Ok(text.to_owned()),
            Err(error) => Err(error),
        })
        .collect()
}

fn lacks_a_key(error: &Error) -> bool {
    ["map has no entry for key", "can't evaluate field"]
        .iter()
        .any(|wording| error.message.contains(wording))
}
