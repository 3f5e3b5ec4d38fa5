//! One row for each of Kargo's Stages.

use std::io::{self, Write};

use serde::Serialize;
use strew_engine::Object;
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

impl StageRow {
    pub fn malformed(stage: &Object) -> Self {
        Self { note: "malformed".into(), ..Self::named(stage) }
    }

    fn named(stage: &Object) -> Self {
        Self { project: stage.namespace().into(), name: stage.name().into(), ..Self::default() }
    }

    pub fn of(stage: &Stage, freight: &[Freight]) -> Self {
        let status = &stage.status;
        let freight = status.freight().map(|held| {
            let found = freight.iter().find(|it| it.name() == held.name);
            found.map_or_else(|| format!("{:.7}", held.name), label)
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
            ..Self::named(stage)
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
