//! Makes Freight of chosen artifacts.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use strew_engine::Write;
use strew_promotion::{FREIGHT, Freight, WAREHOUSE, Warehouse};

use super::{ProjectOptions, label, plain};
use crate::output;

#[derive(Args)]
pub struct Assemble {
    /// The Warehouse that has discovered the artifacts
    warehouse: String,

    /// A repository's URL or a chart's name, and a tag, version or commit [default: the newest of each]
    #[arg(value_name = "REPOSITORY=VERSION", value_parser = pick)]
    picks: Vec<(String, String)>,

    /// The Freight's alias [default: a random one]
    #[arg(long, value_name = "NAME")]
    alias: Option<String>,

    #[command(flatten)]
    options: ProjectOptions,
}

impl Assemble {
    /// Prints the Freight's name, whether it is new or was there already.
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let warehouse =
            Warehouse::parse(project.get(WAREHOUSE, &self.warehouse)?).map_err(plain)?;
        let others = project.0.list(FREIGHT)?;
        let is_taken = |alias: &str| {
            others.iter().any(|it| it.get::<&str>("alias").is_ok_and(|it| it == alias))
        };
        let wanted =
            warehouse.assemble(&self.picks, self.alias.as_deref(), is_taken).map_err(plain)?;
        let (stored, news) = match others.iter().find(|other| other.name() == wanted.name()) {
            Some(same) => (same.clone(), "has these artifacts already"),
            None => {
                let created = project.0.writer.write_and_read(&Write::Create(Arc::new(wanted)));
                (created.context("cannot create the Freight")?, "has been created")
            }
        };
        let freight = Freight::parse(stored).map_err(plain)?;
        tracing::info!("{} {news}", label(&freight));
        output::print(|out| writeln!(out, "{}", freight.name())).map(|()| ExitCode::SUCCESS)
    }
}

fn pick(text: &str) -> Result<(String, String), &'static str> {
    let pick = text
        .rsplit_once('=')
        .filter(|(subject, version)| !subject.is_empty() && !version.is_empty());
    pick.map(|(subject, version)| (subject.into(), version.into()))
        .ok_or("expected REPOSITORY=VERSION")
}
