use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};
use strew_engine::{Engine, Object};
use strew_sandbox::Error;
use strew_sandbox::step::StepContext;

use crate::promotion::request;
use crate::scope::ProjectScope;
use crate::services::{ArgoCd, Services};
use crate::step_host::StepHost;
use crate::{PROMOTION, Result, Settings};

/// Runs steps with no cluster. Files, git and HTTP are real; changes to objects are only logged.
pub struct Trial<'a> {
    services: Arc<Services>,
    project: &'a str,
    directory: &'a Path,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Input {
    config: Value,
    stage: Option<String>,
    #[serde(default)]
    freight: Vec<go_kargo::FreightReference>,
    #[serde(default)]
    previous_output: Value,
}

impl<'a> Trial<'a> {
    /// Makes a trial whose steps' files go under `work` in the directory.
    pub fn new(
        engine: Arc<Engine>,
        settings: Settings,
        project: &'a str,
        directory: &'a Path,
    ) -> Self {
        let mut services = Services::new(engine, settings);
        services.argocd = Some(ArgoCd {
            applications: services.engine.store.open(&services.application_source()),
            writer: None,
        });
        Self { services: Arc::new(services), project, directory }
    }

    pub fn perform(&self, uses: &str, input: Value) -> Result<Value> {
        let Input { config, stage, freight, previous_output } =
            serde_path_to_error::deserialize(input)
                .map_err(|error| Error::invalid(error).context("the input"))?;
        let (stage, reader) = (
            stage.unwrap_or_else(|| "test".into()),
            self.services.engine.untracked_reader(Instant::now()),
        );
        let parent = Object::blank(PROMOTION, self.project, "trial");
        let step_host =
            StepHost::open(&self.services, &reader, self.directory, self.project, &stage)?;
        let context = StepContext {
            project: self.project.to_owned(),
            stage,
            promotion: parent.name().to_owned(),
            alias: "step-1".into(),
            actor: String::new(),
            ui_url: String::new(),
            target: freight.first().map(|it| it.name.clone()).unwrap_or_default(),
            freight: json!(freight).to_string(),
            previous_output: previous_output.to_string(),
        };
        let outcome = ProjectScope::evaluation(&self.services, &reader, &parent, Some(step_host))
            .perform(&request(&self.services, uses, config, context))?;
        let output: Value = serde_json::from_str(outcome.output.as_deref().unwrap_or("{}"))
            .map_err(Error::invalid)?;
        Ok(json!({"status": outcome.status, "message": outcome.message, "output": output}))
    }
}
