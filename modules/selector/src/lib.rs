//! An entry's `selector`: runs the generator beside it, and keeps the rows that match.

use strew_parameters::{Child, ParameterSet};
use strew_sdk::{Context, Generated, Generator, LabelSelector, Result, ResultExt, Selector, Value};

struct Select;

impl Generator for Select {
    type Spec = Child;

    fn generate(mut child: Child, context: &Context) -> Result<Generated> {
        let selector = parse(child.selector.take()).context("selector").at("/selector")?;
        let all = child.generate(context, context.inherited.as_ref())?;
        let mut selected = Generated { dropped: all.dropped, ..Generated::default() };
        for row in all.rows {
            let labels = ParameterSet::parse(&row)?.labels();
            match selector.unmet(|key| labels.get(key)?.as_str()) {
                Some(unmet) => {
                    selected.drop_row(row.provenance, format_args!("the selector needs {unmet}"));
                }
                None => selected.rows.push(row),
            }
        }
        Ok(selected)
    }
}

fn parse(written: Option<Value>) -> Result<Selector> {
    let written: Option<LabelSelector> = written.map(serde_json::from_value).transpose()?;
    Ok(written.unwrap_or_default().try_into()?)
}

strew_sdk::generator!(Select);
