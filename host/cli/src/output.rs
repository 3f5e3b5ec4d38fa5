use std::io::{self, BufWriter, Write};
use std::sync::Arc;

use anyhow::Result;
use clap::ValueEnum;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::Value;
use strew_engine::Object;
use tabwriter::TabWriter;

use crate::apis::APIS;
use crate::escape;

/// Enough to keep every core busy, without holding all of the text at once.
const CHUNK: usize = 1024;

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Yaml,
    /// One v1 List
    Json,
    Name,
    Table,
}

/// An object, and the parent that it comes from.
pub struct Child {
    pub object: Arc<Object>,
    pub parent: Arc<Object>,
}

/// Writes to standard output. A reader that stops early, as `head` does, is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => Ok(outcome?),
    }
}

impl Format {
    pub fn write(self, children: &[Child], out: &mut dyn Write) -> io::Result<()> {
        let objects: Vec<&Object> = children.iter().map(|child| &*child.object).collect();
        match self {
            Self::Yaml => yaml(&objects, out),
            Self::Json => json_list(&objects, |object| serde_json::to_value(object), out),
            Self::Name => objects.iter().try_for_each(|object| {
                writeln!(
                    out,
                    "{}",
                    escape::line(&qualified_name(
                        object.kind.group(),
                        &object.kind.name,
                        object.name()
                    ))
                )
            }),
            Self::Table => table(children, out),
        }
    }
}

pub fn yaml(documents: &[impl Serialize + Sync], out: &mut dyn Write) -> io::Result<()> {
    each_in_parallel(documents, out, |_, each| {
        Ok(format!("---\n{}", yaml_document(&serde_json::to_value(each)?)))
    })
}

/// YAML writes a change of direction as it is. A document that holds one is therefore written as
/// JSON, which is YAML too, and has an escape for any character.
pub fn yaml_document(value: &Value) -> String {
    let yaml = go_yaml::to_string(value);
    if escape::is_inert(&yaml) { yaml } else { escape::json(&format!("{value:#}\n")).into_owned() }
}

/// Prints items as one v1 List.
pub fn json_list<T: Sync>(
    items: &[T],
    value: impl Fn(&T) -> serde_json::Result<Value> + Sync,
    out: &mut dyn Write,
) -> io::Result<()> {
    write!(out, "{{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [")?;
    each_in_parallel(items, out, |index, each| {
        let item = escape::json(&format!("\n{:#}", value(each)?)).replace('\n', "\n    ");
        Ok(if index == 0 { item } else { format!(",{item}") })
    })?;
    writeln!(out, "\n  ]\n}}")
}

fn each_in_parallel<T: Sync>(
    documents: &[T],
    out: &mut dyn Write,
    text: impl Fn(usize, &T) -> serde_json::Result<String> + Sync,
) -> io::Result<()> {
    for (number, chunk) in documents.chunks(CHUNK).enumerate() {
        let numbered = chunk.par_iter().enumerate();
        let texts = numbered.map(|(index, each)| text(number * CHUNK + index, each));
        let texts: Vec<String> = texts.collect::<serde_json::Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

/// As `kubectl get -o name` has it.
pub fn qualified_name(group: &str, kind: &str, name: &str) -> String {
    match (kind.to_lowercase(), group) {
        (kind, "") => format!("{kind}/{name}"),
        (kind, group) => format!("{kind}.{group}/{name}"),
    }
}

fn table(children: &[Child], out: &mut dyn Write) -> io::Result<()> {
    let row = |Child { object, parent }: &Child| {
        let [destination, source] =
            APIS.iter().find_map(|api| api.summary(object)).unwrap_or_default();
        [object.namespace().into(), object.name().into(), parent.name().into(), destination, source]
    };
    columns(["NAMESPACE", "NAME", "PARENT", "DESTINATION", "SOURCE"], children.iter().map(row), out)
}

pub fn columns<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = TabWriter::new(out).padding(3);
    writeln!(table, "{}", headings.join("\t"))?;
    for row in rows {
        writeln!(table, "{}", row.map(|cell| escape::line(&cell)).join("\t"))?;
    }
    table.flush()
}
