//! The commands that ask something of Kargo's controllers by an annotation. As with Kargo's API,
//! the caller needs the right to patch the object.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use strew_engine::{Key, Kind, Object, Write};
use strew_promotion::{
    CLUSTER_CONFIG, PROJECT_CONFIG, PROMOTION, Promotion, STAGE, WAREHOUSE, requests,
};

use super::{Project, ProjectOptions, plain};

#[derive(Args)]
pub struct Abort {
    what: Abortable,

    /// The Promotion's name, or that of the Stage that is verifying
    name: String,

    #[command(flatten)]
    options: ProjectOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Abortable {
    Promotion,
    Verification,
}

#[derive(Args)]
pub struct Refresh {
    kind: Refreshable,

    /// Its name, which a config does not need
    #[arg(required_if_eq_any([("kind", "warehouse"), ("kind", "stage"), ("kind", "promotion")]))]
    name: Option<String>,

    #[command(flatten)]
    options: ProjectOptions,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "lower")]
enum Refreshable {
    Warehouse,
    Stage,
    Promotion,
    ProjectConfig,
    ClusterConfig,
}

#[derive(Args)]
pub struct Verify {
    /// The Stage whose current Freight is verified again
    stage: String,

    #[command(flatten)]
    options: ProjectOptions,
}

impl Abort {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let write = match self.what {
            Abortable::Promotion => Promotion::parse(project.get(PROMOTION, &self.name)?)
                .and_then(|it| requests::abort_promotion(&it)),
            Abortable::Verification => requests::abort_verification(&project.stage(&self.name)?),
        };
        project.ask(&write.map_err(plain)?, "abort")
    }
}

impl Refresh {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let (kind, usual_name) = match self.kind {
            Refreshable::Warehouse => (WAREHOUSE, ""),
            Refreshable::Stage => (STAGE, ""),
            Refreshable::Promotion => (PROMOTION, ""),
            Refreshable::ProjectConfig => (PROJECT_CONFIG, &*project.0.namespace),
            Refreshable::ClusterConfig => (CLUSTER_CONFIG, "cluster"),
        };
        let object = project.get(kind, self.name.as_deref().unwrap_or(usual_name))?;
        project.ask(&requests::refresh(&object), "refresh")
    }
}

impl Verify {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let write = requests::verify_again(&project.stage(&self.stage)?).map_err(plain)?;
        project.ask(&write, "verify again")
    }
}

impl Project {
    pub(super) fn get(&self, kind: Kind, name: &str) -> Result<Arc<Object>> {
        let key = Key::new(if kind == CLUSTER_CONFIG { "" } else { &self.0.namespace }, name);
        let found = self.0.writer.get_live(&kind, &key)?;
        Ok(Arc::new(found.with_context(|| format!("there is no {kind} {key}"))?))
    }

    fn ask(&self, write: &Write, what: &str) -> Result<ExitCode> {
        let object = write.object();
        self.0.writer.write(write).with_context(|| format!("cannot ask {object} to {what}"))?;
        tracing::info!("{object} has been asked to {what}");
        Ok(ExitCode::SUCCESS)
    }
}
