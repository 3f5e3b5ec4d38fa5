//! One row for each parent.

use std::io::{self, Write};

use jiff::Timestamp;
use serde::Serialize;
use strew_engine::rollout::{Phase, Record, Strategy, WaveRecord};
use strew_engine::{FROZEN, Object, is_paused};
use strew_sandbox::Error;

use crate::apis::{Api, ParentStatus};
use crate::output;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ParentRow {
    kind: String,
    namespace: String,
    name: String,
    /// The first of the rest that calls for attention, in one word.
    state: String,
    message: String,
    paused: bool,
    #[serde(flatten)]
    pub reported: ParentStatus,
    pub rollout: Option<Rollout>,
}

/// The part of a rollout's record that programs may rely on.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    pub revision: String,
    pub good_revision: Option<String>,
    pub phase: Phase,
    pub wave: String,
    pub message: String,
    started: Timestamp,
    changed: Timestamp,
    pub waves: Vec<WaveRecord>,
}

impl ParentRow {
    pub fn of(api: &dyn Api, parent: &Object) -> Result<Self, Error> {
        let mut reported = api.parent_status(parent)?;
        let refusal = Strategy::of(parent).err().map(|error| error.message);
        reported.error = refusal.or(reported.error);
        let (paused, rollout) = (is_paused(parent), Record::of(parent)?.map(Rollout::from));
        let unfinished = rollout.as_ref().filter(|it| it.phase != Phase::Complete);
        let concerns = [
            paused.then(|| ("Paused".to_owned(), "nothing is written for it")),
            reported.held_deletions.as_deref().map(|why| ("DeletionsHeld".into(), why)),
            reported.error.as_deref().map(|why| ("Error".into(), why)),
            reported.freeze.as_deref().map(|why| (FROZEN.into(), why)),
            unfinished.map(|it| (it.phase.to_string(), &*it.message)),
            reported.is_unseen.then(|| ("Pending".into(), "no controller has reported on it")),
        ];
        let (state, message) = concerns.into_iter().flatten().next().unwrap_or(("OK".into(), ""));
        Ok(Self {
            state,
            message: message.into(),
            paused,
            reported,
            rollout,
            ..Self::named(parent)
        })
    }

    pub fn malformed(parent: &Object, message: String) -> Self {
        Self { state: "Malformed".into(), message, ..Self::named(parent) }
    }

    fn named(parent: &Object) -> Self {
        let (namespace, name) = (parent.namespace().into(), parent.name().into());
        Self { kind: parent.kind.to_string(), namespace, name, ..Self::default() }
    }
}

impl From<Record> for Rollout {
    fn from(
        Record { revision, good, phase, wave, message, started, changed, waves, .. }: Record,
    ) -> Self {
        Self { revision, good_revision: good, phase, wave, message, started, changed, waves }
    }
}

pub fn write_table(rows: &[ParentRow], out: &mut dyn Write) -> io::Result<()> {
    let cells = |row: &ParentRow| {
        let wave = row.rollout.as_ref().and_then(|rollout| {
            let wave = rollout.waves.iter().find(|wave| wave.name == rollout.wave)?;
            Some(format!("{} ({}/{} healthy)", wave.name, wave.healthy, wave.size()))
        });
        let ParentRow { kind, namespace, name, state, message, .. } = row;
        [kind, namespace, name, state, &wave.unwrap_or_default(), message].map(String::clone)
    };
    let headings = ["KIND", "NAMESPACE", "NAME", "STATE", "WAVE", "MESSAGE"];
    output::columns(headings, rows.iter().map(cells), out)
}
