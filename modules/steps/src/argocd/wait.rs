use std::collections::BTreeMap;

use go_kargo::application::{Application, refresh_patch};
use serde::{Deserialize, Serialize};
use strew_sdk::step::{Outcome, StepContext};
use strew_sdk::{LabelSelector, Result};

use super::Choice;
use crate::Perform;
use crate::config::{Several, Text, fault_among};

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Goal {
    Health,
    Sync,
    Operation,
    Suspended,
    Degraded,
}

configs! {
    pub struct Wait { apps: Several<App> }
    struct App {} + { name: Text, namespace: Text, selector: Option<LabelSelector>, wait_for: Several<Goal> }
}

/// The step's output, which is also its memory.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Seen {
    health_status: BTreeMap<String, String>,
}

impl Perform for Wait {
    fn fault(&self) -> Option<String> {
        fault_among("apps", &self.apps, |app| app.choice().fault())
    }

    fn perform(self, context: &StepContext) -> Result<Outcome> {
        let mut seen: Seen = serde_json::from_str(&context.previous_output).unwrap_or_default();
        let mut wait = None;
        for app in self.apps.iter() {
            for application in app.choice().find()? {
                let key =
                    format!("{}/{}", application.metadata.namespace, application.metadata.name);
                let lacking = app.lacking(&application, seen.health_status.get(&key));
                let health = &application.status.health.status;
                seen.health_status.extend((!health.is_empty()).then(|| (key, health.clone())));
                match lacking {
                    Ok(lacking) => {
                        wait = wait
                            .or(lacking.map(|goal| format!("waiting for {application} to {goal}")))
                    }
                    Err(reason) => return Outcome::errored(reason).with_output(&seen),
                }
            }
        }
        wait.map_or_else(Outcome::succeeded, Outcome::waiting).with_output(&seen)
    }
}

impl App {
    fn choice(&self) -> Choice<'_> {
        Choice { name: &self.name, namespace: &self.namespace, selector: &self.selector }
    }

    /// What the Application has yet to do, or why it never will.
    fn lacking(
        &self,
        application: &Application,
        earlier: Option<&String>,
    ) -> Result<Option<String>, String> {
        let goals = if self.wait_for.is_empty() {
            &[Goal::Health, Goal::Sync, Goal::Operation][..]
        } else {
            &self.wait_for
        };
        let (status, health) = (&application.status, application.status.health.status.as_str());
        application.faults().next().map_or(Ok(()), Err)?;
        let is_operating = application.operation.is_some()
            || status.operation_state.as_ref().is_some_and(|it| it.finished_at.is_none());
        if goals.contains(&Goal::Operation) && is_operating {
            return Ok(Some("finish its operation".into()));
        }
        let healths = [
            (Goal::Health, "Healthy"),
            (Goal::Suspended, "Suspended"),
            (Goal::Degraded, "Degraded"),
        ];
        let wanted: Vec<_> = healths
            .iter()
            .filter(|(goal, _)| goals.contains(goal))
            .map(|(_, name)| *name)
            .collect();
        if !wanted.is_empty() && application.has_stale_health() {
            // Argo CD gets to it by itself in the end, so a refusal only costs time.
            super::patch(application, &refresh_patch()).ok();
            return Ok(Some("be assessed after its operation".into()));
        }
        match earlier.filter(|earlier| !matches!(earlier.as_str(), "Degraded" | "Unknown")) {
            Some(earlier) if goals.contains(&Goal::Health) && health == "Degraded" => {
                Err(format!("{application} health has regressed from {earlier} to {health}"))
            }
            _ if !wanted.is_empty() && !wanted.contains(&health) => {
                Ok(Some(format!("be {}", wanted.join(" or "))))
            }
            _ => Ok((goals.contains(&Goal::Sync) && status.sync.status != "Synced")
                .then(|| "be Synced".into())),
        }
    }
}
