//! A template language: fills `${name}` with a row's parameter of that name.
//!
//! A parent chooses it with the annotation `strew.dev/template: starter-template`.

use strew_sdk::{Dialect, Error, Map, Result, Row, Template, Value};

struct Dollars(Value);

impl Template for Dollars {
    fn parse(document: &str, _: &Dialect) -> Result<Self> {
        Ok(Self(document.parse()?))
    }

    fn render(&mut self, row: &Row) -> Result<String> {
        let mut document = self.0.clone();
        fill(&mut document, &row.parse()?)?;
        Ok(document.to_string())
    }
}

fn fill(value: &mut Value, parameters: &Map<String, Value>) -> Result<()> {
    match value {
        Value::String(text) => expand(text, parameters).map(|filled| *text = filled),
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill(item, parameters)),
        Value::Object(fields) => fields.values_mut().try_for_each(|field| fill(field, parameters)),
        _ => Ok(()),
    }
}

fn expand(text: &str, parameters: &Map<String, Value>) -> Result<String> {
    let mut pieces = text.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once('}').ok_or("a ${ is never closed")?;
        let value = parameters.get(name).and_then(Value::as_str);
        filled +=
            value.ok_or_else(|| Error::invalid(format_args!("the row has no text {name:?}")))?;
        filled += rest;
    }
    Ok(filled)
}

strew_sdk::template!(Dollars);

#[cfg(test)]
mod tests {
    use strew_sdk::json;
    use strew_sdk::testing::FakeHost;

    use super::*;

    #[test]
    fn a_name_is_filled_in_and_a_missing_one_is_an_error() {
        let render = |row| FakeHost::new().render::<Dollars>(json!({"name": "web-${id}"}), row);
        assert_eq!(render(json!({"id": "a"})), Ok(json!({"name": "web-a"})));
        assert_eq!(render(json!({})), Err(Error::invalid(r#"the row has no text "id""#)));
    }
}
