//! One row for each of Kargo's Stages.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use strew_engine::{Key, Object};
use strew_promotion::{Freight, Stage};

use crate::commands::freight::label;
use crate::output;

#[derive(Default, Serialize)]
pub struct StageRow {
    project: String,
    name: String,
    freight: Vec<String>,
    artifacts: Vec<String>,
    health: String,
    verification: String,
    note: String,
}

pub fn rows<'a>(
    stages: impl Iterator<Item = &'a Arc<Object>>,
    freight: impl Iterator<Item = &'a Arc<Object>>,
    errors: &mut Vec<String>,
) -> Vec<StageRow> {
    let labels = freight.filter_map(|object| {
        let freight = Freight::parse(object.clone()).map_err(|error| errors.push(error.message));
        Some((object.key(), label(&freight.ok()?)))
    });
    let labels: HashMap<_, _> = labels.collect();
    let row = |object: &Arc<Object>| {
        let (project, name) = (object.namespace().to_owned(), object.name().to_owned());
        let row = StageRow { project, name, ..StageRow::default() };
        match Stage::parse(object.clone()) {
            Ok(stage) => row.filled(&stage, &labels),
            Err(error) => {
                errors.push(error.message);
                StageRow { note: "malformed".into(), ..row }
            }
        }
    };
    stages.map(row).collect()
}

impl StageRow {
    fn filled(self, stage: &Stage, labels: &HashMap<Key, String>) -> Self {
        let status = &stage.status;
        let freight = status.freight().map(|held| {
            let label = labels.get(&Key::new(&self.project, &held.name));
            label.cloned().unwrap_or_else(|| format!("{:.7}", held.name))
        });
        let note = match status.conditions.get("Ready") {
            Some(ready) if !status.conditions.is_true("Ready") => ready.message.as_str(),
            _ if stage.is_control_flow() => "control flow",
            _ => "",
        };
        Self {
            freight: freight.collect(),
            artifacts: status.freight().flat_map(|held| held.contents.summaries()).collect(),
            health: status.health.as_ref().map(|it| it.status.to_string()).unwrap_or_default(),
            verification: status.verification().map(|it| it.phase.to_string()).unwrap_or_default(),
            note: note.to_owned(),
            ..self
        }
    }
}

pub fn write_table(rows: &[StageRow], names_projects: bool, out: &mut dyn Write) -> io::Result<()> {
    let cells = |row: &StageRow| {
        let StageRow { project, name, freight, artifacts, health, verification, note } = row;
        let name = if names_projects { &format!("{project}/{name}") } else { name };
        [name, &freight.join(", "), &artifacts.join(", "), health, verification, note]
            .map(String::clone)
    };
    let headings = ["STAGE", "FREIGHT", "ARTIFACTS", "HEALTH", "VERIFICATION", "NOTE"];
    output::columns(headings, rows.iter().map(cells), out)
}
