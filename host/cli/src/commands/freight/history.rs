//! Shows what has been promoted to a Stage.

use std::collections::HashMap;
use std::process::ExitCode;

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use strew_promotion::{FREIGHT, Freight, PROMOTION, Promotion};

use super::{ProjectOptions, label, plain};
use crate::commands::status::{Format, write_json};
use crate::output;

#[derive(Args)]
pub struct History {
    stage: String,

    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    #[command(flatten)]
    options: ProjectOptions,
}

#[derive(Serialize)]
struct Entry {
    promotion: String,
    started: String,
    freight: String,
    artifacts: Vec<String>,
    actor: String,
    phase: String,
    /// How the latest verification of what it brought ended, if the Stage still remembers.
    verification: String,
    message: String,
}

impl History {
    /// Prints the Promotions that have not been pruned, the newest first.
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let stage = project.stage(&self.stage)?;
        let freight = project.0.list(FREIGHT)?.into_iter().flat_map(Freight::parse);
        let labels: HashMap<_, _> = freight.map(|it| (it.name().to_owned(), label(&it))).collect();
        let mut collections = stage.status.freight_history.iter().peekable();
        let mut entries = Vec::new();
        for object in project.0.list(PROMOTION)?.into_iter().rev() {
            if object.get::<serde_json::Value>("spec")?["stage"] != *self.stage {
                continue;
            }
            let promotion = Promotion::parse(object).map_err(plain)?;
            let Promotion { spec, status, .. } = &promotion;
            let brought = status
                .freight_collection
                .as_ref()
                .filter(|_| status.phase == strew_promotion::PromotionPhase::Succeeded);
            let collection =
                collections.next_if(|it| brought.is_some_and(|brought| brought.id == it.id));
            let verification = collection.and_then(|it| it.verification_history.first());
            let messages = [Some(&status.message), verification.map(|it| &it.message)];
            entries.push(Entry {
                promotion: promotion.name().to_owned(),
                started: status.started_at.map(String::from).unwrap_or_default(),
                freight: labels
                    .get(&spec.freight)
                    .cloned()
                    .unwrap_or_else(|| format!("{:.7}", spec.freight)),
                artifacts: status.freight.iter().flat_map(|it| it.contents.summaries()).collect(),
                actor: promotion.cause().to_owned(),
                phase: status.phase.or_pending().to_string(),
                verification: verification.map(|it| it.phase.to_string()).unwrap_or_default(),
                message: messages
                    .into_iter()
                    .flatten()
                    .find(|it| !it.is_empty())
                    .cloned()
                    .unwrap_or_default(),
            });
        }
        output::print(|out| match self.output {
            Format::Json => write_json(&entries, out),
            Format::Table => {
                let cells = |Entry {
                                 started,
                                 freight,
                                 artifacts,
                                 actor,
                                 phase,
                                 verification,
                                 message,
                                 ..
                             }: &Entry| {
                    [started, freight, &artifacts.join(", "), actor, phase, verification, message]
                        .map(String::clone)
                };
                let headings =
                    ["STARTED", "FREIGHT", "ARTIFACTS", "BY", "PHASE", "VERIFICATION", "MESSAGE"];
                output::columns(headings, entries.iter().map(cells), out)
            }
        })?;
        Ok(ExitCode::SUCCESS)
    }
}
