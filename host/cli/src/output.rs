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
            Self::Json => json(&objects, out),
            Self::Name => objects
                .iter()
                .try_for_each(|object| writeln!(out, "{}", escape::line(&qualified_name(object)))),
            Self::Table => table(children, out),
        }
    }
}

pub fn yaml(documents: &[impl Serialize + Sync], out: &mut dyn Write) -> io::Result<()> {
    each_in_parallel(documents, out, |_, value| Ok(format!("---\n{}", yaml_document(&value))))
}

/// YAML writes a change of direction as it is. A document that holds one is therefore written as
/// JSON, which is YAML too, and has an escape for any character.
pub fn yaml_document(value: &Value) -> String {
    let yaml = go_yaml::to_string(value);
    if escape::is_inert(&yaml) { yaml } else { escape::json(&format!("{value:#}\n")).into_owned() }
}

fn json(objects: &[&Object], out: &mut dyn Write) -> io::Result<()> {
    write!(out, "{{\n  \"apiVersion\": \"v1\",\n  \"kind\": \"List\",\n  \"items\": [")?;
    each_in_parallel(objects, out, |index, value| {
        let item = escape::json(&format!("\n{value:#}")).replace('\n', "\n    ");
        Ok(if index == 0 { item } else { format!(",{item}") })
    })?;
    writeln!(out, "\n  ]\n}}")
}

fn each_in_parallel(
    documents: &[impl Serialize + Sync],
    out: &mut dyn Write,
    text: impl Fn(usize, Value) -> serde_json::Result<String> + Sync,
) -> io::Result<()> {
    for (number, chunk) in documents.chunks(CHUNK).enumerate() {
        let numbered = chunk.par_iter().enumerate();
        let texts =
            numbered.map(|(index, each)| text(number * CHUNK + index, serde_json::to_value(each)?));
        let texts: Vec<String> = texts.collect::<serde_json::Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

/// As `kubectl get -o name` has it.
fn qualified_name(object: &Object) -> String {
    let kind = object.kind.name.to_lowercase();
    match object.kind.group() {
        "" => format!("{kind}/{}", object.name()),
        group => format!("{kind}.{group}/{}", object.name()),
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
