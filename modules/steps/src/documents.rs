//! The steps that read and edit JSON, TOML and YAML files.

use std::time::UNIX_EPOCH;

use go_expr::{Bare, Program};
use go_yaml::Node;
use strew_edits::{json, toml, yaml};
use strew_sdk::host::clock;
use strew_sdk::step::{Outcome, StepContext, workspace};
use strew_sdk::{Error, Map, Result, ResultExt, Value};

use crate::config::{Several, Text};
use crate::{Perform, edited};

/// A const parameter cannot be an enum.
pub struct Format;

impl Format {
    pub const JSON: u8 = 0;
    pub const TOML: u8 = 1;
    pub const YAML: u8 = 2;
}

configs! {
    pub struct Parse<const FORMAT> { path: Text, outputs: Several<Output> }
    pub struct Output { name: Text, from_expression: Text }
    pub struct Update<const FORMAT> { path: Text, updates: Several<Change> }
    struct Change { key: Text, value: Value }
    pub struct MergeYaml { in_files: Several<String>, out_file: Text } + { ignore_missing_files: bool }
}

impl<const FORMAT: u8> Perform for Parse<FORMAT> {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let file = workspace::read_text(&self.path)?;
        let text = without_mark(&file);
        let document = match FORMAT {
            _ if text.is_empty() => Err(Error::invalid("it is empty")),
            Format::JSON => {
                serde_json::from_str::<Value>(text).map(Into::into).map_err(Error::invalid)
            }
            Format::TOML => toml::parse(text).map_err(Error::invalid),
            _ => go_yaml::from_slice(text.as_bytes()).map(Into::into).map_err(Error::invalid),
        };
        let document = document.context(format_args!("could not parse {}", self.path))?;
        Outcome::succeeded().with_output(&extract(&self.outputs, &document)?)
    }
}

impl<const FORMAT: u8> Perform for Update<FORMAT> {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let file = workspace::read_text(&self.path)?;
        let (mut text, mut changes) = (without_mark(&file).to_owned(), Vec::new());
        let mark = &file[..file.len() - text.len()];
        let set = match FORMAT {
            Format::JSON => json::set,
            Format::TOML => toml::set,
            _ => yaml::set,
        };
        for Change { key, value } in self.updates.iter() {
            let shown = set(&mut text, key, value)
                .map_err(Error::invalid)
                .context(format_args!("error setting key {key} in {}", self.path))?;
            changes.push(format!("{key}: {shown}"));
        }
        workspace::write(&self.path, format!("{mark}{text}"))?;
        edited(format!("Updated {}\n", self.path), changes)
    }
}

impl Perform for MergeYaml {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let (mut merged, mut read) = (None::<Node>, Vec::new());
        for path in self.in_files.iter() {
            if self.ignore_missing_files && workspace::inspect(path)?.is_none() {
                continue;
            }
            read.push(path.clone());
            match (&mut merged, read_yaml(path)?) {
                (_, empty) if empty.text() == Some("") => {}
                (None, first) => merged = Some(first),
                (Some(merged), patch) => merged.merge(&patch).map_err(|place| {
                    Error::invalid(format_args!(
                        "error merging in file {path}: {place} is of another kind than before"
                    ))
                })?,
            }
        }
        let out = &self.out_file;
        merged.map_or_else(|| workspace::write(out, ""), |merged| write_yaml(out, &merged))?;
        match &read[..] {
            [] => Ok(Outcome::succeeded()),
            [only] => edited(format!("Wrote {only} to {out}"), []),
            _ => edited(format!("Merged {} YAML files to {out}", read.len()), read),
        }
    }
}

pub fn read_yaml(path: &str) -> Result<Node> {
    Node::parse(&workspace::read_text(path)?).map_err(Error::invalid).context(path)
}

pub fn write_yaml(path: &str, root: &Node) -> Result<()> {
    workspace::write(path, yaml::to_string(root).map_err(Error::invalid).context(path)?)
}

pub fn extract(outputs: &[Output], variables: &go_expr::Value) -> Result<Map<String, Value>> {
    let output = |Output { name, from_expression }: &Output| {
        let json = evaluate(from_expression, variables)?.to_json().map_err(Error::invalid)?;
        Ok((name.to_string(), serde_json::from_str(&json)?))
    };
    outputs.iter().map(output).collect()
}

pub fn evaluate(expression: &str, variables: &go_expr::Value) -> Result<go_expr::Value> {
    let now = clock::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
    let value = Program::parse(expression).and_then(|program| program.run(variables, &Bare(now)));
    value
        .map_err(Error::invalid)
        .context(format_args!("error evaluating expression {expression:?}"))
}

fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
