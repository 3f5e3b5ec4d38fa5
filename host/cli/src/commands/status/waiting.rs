//! What waits at each of Kargo's Stages, and why.

use std::collections::HashMap;
use std::io::{self, Write};

use jiff::Timestamp;
use serde::Serialize;
use strew_promotion::{Freight, Promotion, Stage};

use crate::commands::freight::label;
use crate::output;

#[derive(Serialize)]
pub struct WaitingRow {
    project: String,
    stage: String,
    /// `Promotion`, `Freight` or `Hold`.
    kind: &'static str,
    name: String,
    why: String,
}

/// One Project's objects.
#[derive(Default)]
pub struct Cargo {
    /// The newest first.
    pub freight: Vec<Freight>,
    pub promotions: Vec<Promotion>,
}

pub fn rows(stages: &[Stage], projects: &HashMap<String, Cargo>) -> Vec<WaitingRow> {
    let mut rows = Vec::new();
    for (stage, cargo) in stages.iter().filter_map(|it| Some((it, projects.get(it.namespace())?))) {
        let mut add = |kind, name, why| {
            rows.push(WaitingRow {
                project: stage.namespace().into(),
                stage: stage.name().into(),
                kind,
                name,
                why,
            });
        };
        let own = cargo.promotions.iter().filter(|it| it.spec.stage == stage.name());
        let unfinished = Vec::from_iter(own.filter(|it| !it.status.phase.is_terminal()));
        unfinished.iter().for_each(|it| add("Promotion", it.name().to_owned(), progress(it)));
        for (origin, hold) in &stage.status.effective_auto_promotion_holds {
            let why = format!(
                "Promotion {} holds auto-promotion until the newest Freight is promoted",
                hold.promotion_name
            );
            add("Hold", origin.clone(), why);
        }
        for request in stage.spec.requested_freight.iter().filter(|_| !stage.is_control_flow()) {
            let is_dealt_with = |newest: &&Freight| {
                stage.status.freight().any(|held| held.name == newest.name())
                    || unfinished.iter().any(|it| it.spec.freight == newest.name())
            };
            let newest = cargo.freight.iter().find(|it| it.origin == request.origin);
            if let Some(newest) = newest.filter(|newest| !is_dealt_with(newest)) {
                add(
                    "Freight",
                    label(newest),
                    stage.why_not_promoted(newest, &cargo.promotions, Timestamp::now()),
                );
            }
        }
    }
    rows
}

fn progress(Promotion { spec, status, .. }: &Promotion) -> String {
    let step = spec.steps.get(status.current_step).filter(|_| status.started_at.is_some());
    let step = step.map(|it| {
        format!(" at step {} of {} ({})", status.current_step + 1, spec.steps.len(), it.uses)
    });
    let state =
        format!("{}{}: {}", status.phase.or_pending(), step.unwrap_or_default(), status.message);
    state.trim_end_matches(": ").to_owned()
}

pub fn write_table(
    rows: &[WaitingRow],
    names_projects: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let cells = |WaitingRow { project, stage, kind, name, why }: &WaitingRow| {
        let stage = if names_projects { format!("{project}/{stage}") } else { stage.clone() };
        [stage, format!("{kind} {name}"), why.clone()]
    };
    output::columns(["AT", "WAITING", "WHY"], rows.iter().map(cells), out)
}
