//! The `list` generator: one row for each element.

use serde::Deserialize;
use strew_parameters::{is_go, step};
use strew_sdk::{Context, Error, Generated, Generator, Map, Result, ResultExt, Row, Value};

type Element = Option<Map<String, Value>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    elements: Option<Vec<Element>>,
    elements_yaml: Option<String>,
}

struct List;

impl Generator for List {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let mut generated = Generated::default();
        for (index, element) in spec.elements.into_iter().flatten().enumerate() {
            let mut element = element.unwrap_or_default();
            if !is_go(context) {
                element = legacy(element).at(format_args!("/elements/{index}"))?;
            }
            generated.rows.push(Row::new(&element)?.from_source(format_args!("element {index}")));
        }
        let written = parse(&spec.elements_yaml.unwrap_or_default());
        for element in written.context("elementsYaml").at("/elementsYaml")? {
            let source = format!("element {}", generated.rows.len());
            generated.rows.push(Row::new(&element.unwrap_or_default())?.from_source(source));
        }
        Ok(generated)
    }
}

/// Legacy templates take strings only, and see `values` as `values.KEY`.
fn legacy(mut element: Map<String, Value>) -> Result<Map<String, Value>> {
    let values = match element.remove("values") {
        None => Map::new(),
        Some(Value::Object(values)) => values,
        Some(_) => return Err(Error::invalid("values must be a map").at("/values")),
    };
    only_strings(&element)?;
    only_strings(&values).at("/values")?;
    element.extend(values.into_iter().map(|(key, value)| (format!("values.{key}"), value)));
    Ok(element)
}

fn only_strings(map: &Map<String, Value>) -> Result<()> {
    let Some((key, _)) = map.iter().find(|(_, value)| !value.is_string()) else { return Ok(()) };
    let message = format!("{key} must be a string: quote it, or set goTemplate: true");
    Err(Error::invalid(message).at(step(key)))
}

fn parse(yaml: &str) -> Result<Vec<Element>> {
    let value = go_yaml::from_slice(yaml.as_bytes()).map_err(Error::invalid)?;
    Ok(serde_json::from_value::<Option<_>>(value)?.unwrap_or_default())
}

strew_sdk::generator!(List);
