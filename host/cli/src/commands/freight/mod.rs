//! Moves Freight, with the caller's own rights.

mod assemble;
mod history;
mod requests;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use jiff::Timestamp;
use serde_json::json;
use strew_engine::{Key, Object, Write};
use strew_promotion::{FREIGHT, Freight, PROMOTION, Promotion, PromotionPhase, STAGE, Stage};

pub use self::assemble::Assemble;
pub use self::history::History;
pub use self::requests::{Abort, Refresh, Verify};
use super::session::{Session, plain};
use crate::connect::Connection;
use crate::output;

const POLL: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct ProjectOptions {
    /// The Project [default: the kubeconfig context's namespace]
    #[arg(short = 'n', short_alias = 'p', long, alias = "namespace", value_name = "NAME")]
    project: Option<String>,

    #[command(flatten)]
    connection: Connection,
}

#[derive(Args)]
pub struct Promote {
    /// The Stage to promote to
    stage: String,

    /// The Freight's alias, name or the start of its name [default: the newest that is available]
    freight: Option<String>,

    /// Promote to each Stage that takes the Freight from this one [default Freight: its current]
    #[arg(long)]
    downstream: bool,

    /// Wait until the Promotion is over, and exit 1 unless it succeeded
    #[arg(short, long)]
    wait: bool,

    #[command(flatten)]
    options: ProjectOptions,
}

#[derive(Args)]
pub struct Approve {
    /// The Stage that may then take it
    stage: String,

    /// The Freight's alias, name or the start of its name
    freight: String,

    #[command(flatten)]
    options: ProjectOptions,
}

struct Project(Session);

impl Promote {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let stage = project.stage(&self.stage)?;
        let freight = match &self.freight {
            Some(name) => project.freight(name)?,
            None if self.downstream => match Vec::from_iter(stage.status.freight())[..] {
                [only] => project.freight(&only.name)?,
                _ => bail!(
                    "Stage {} does not have exactly one piece of Freight: name one",
                    self.stage
                ),
            },
            None => stage
                .newest_available(project.0.list(FREIGHT)?, Timestamp::now())
                .map_err(plain)?
                .with_context(|| format!("no Freight is available to Stage {}", self.stage))?,
        };
        let targets =
            if self.downstream { project.downstream(&stage, &freight)? } else { vec![stage] };
        // All or none: a refusal half-way would leave the Stages on different Freight.
        targets.iter().try_for_each(|it| it.admits(&freight, Timestamp::now())).map_err(plain)?;
        let promotions = targets.iter().map(|target| project.promote(target, &freight));
        let mut has_failed = false;
        for promotion in promotions.collect::<Result<Vec<_>>>()?.iter().filter(|_| self.wait) {
            has_failed |= project.follow(promotion)? != PromotionPhase::Succeeded;
        }
        Ok(ExitCode::from(u8::from(has_failed)))
    }
}

impl Approve {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let (stage, freight) = (project.stage(&self.stage)?, project.freight(&self.freight)?);
        // The right to write Freight's status would let anyone approve for any Stage.
        if !project.0.writer.may(strew_promotion::promoting(&project.0.namespace, &self.stage))? {
            bail!(
                "you are not permitted to promote to Stage {}, nor to approve for it",
                self.stage
            );
        }
        if stage.request_for(&freight.origin).is_none() {
            bail!("Stage {} requests nothing from {}", self.stage, freight.origin);
        }
        freight
            .approval(&self.stage, Timestamp::now())
            .iter()
            .try_for_each(|write| project.0.writer.write(write))
            .context("cannot approve the Freight")?;
        tracing::info!("{} is approved for {}", label(&freight), self.stage);
        Ok(ExitCode::SUCCESS)
    }
}

impl ProjectOptions {
    fn open(self) -> Result<Project> {
        Session::open(&self.connection, self.project).map(Project)
    }
}

impl Project {
    fn stage(&self, name: &str) -> Result<Stage> {
        let found = self.0.list(STAGE)?.into_iter().find(|stage| stage.name() == name);
        let found =
            found.with_context(|| format!("Project {} has no Stage {name:?}", self.0.namespace))?;
        Stage::parse(found).map_err(plain)
    }

    /// Finds Freight by its alias, or else by the start of its name. Only what matches is parsed.
    fn freight(&self, name: &str) -> Result<Freight> {
        let has_alias =
            |it: &Arc<Object>| it.get::<String>("alias").is_ok_and(|alias| alias == name);
        let (mut matching, mut others): (Vec<_>, Vec<_>) =
            self.0.list(FREIGHT)?.into_iter().partition(has_alias);
        if matching.is_empty() && !name.is_empty() {
            others.retain(|it| it.name().starts_with(name));
            matching = others;
        }
        let found: Result<Vec<_>, _> = matching.into_iter().map(Freight::parse).collect();
        let mut found = found.map_err(plain)?;
        if found.len() > 1 {
            let labels: Vec<_> = found.iter().map(label).collect();
            bail!("{name:?} could be any of {}", labels.join(", "));
        }
        found.pop().with_context(|| format!("Project {} has no Freight {name:?}", self.0.namespace))
    }

    /// The Stages with steps that take Freight from this one, if the caller may promote to them all.
    fn downstream(&self, upstream: &Stage, freight: &Freight) -> Result<Vec<Stage>> {
        let mut stages = self
            .0
            .list(STAGE)?
            .into_iter()
            .map(Stage::parse)
            .collect::<Result<Vec<_>, _>>()
            .map_err(plain)?;
        stages.retain(|stage| {
            let request = stage.request_for(&freight.origin);
            !stage.is_control_flow()
                && request
                    .is_some_and(|it| it.sources.stages.iter().any(|it| it == upstream.name()))
        });
        ensure!(
            !stages.is_empty(),
            "no Stage with steps takes {} from {}",
            label(freight),
            upstream.name()
        );
        for name in stages.iter().map(|stage| stage.name()) {
            let may = self.0.writer.may(strew_promotion::promoting(&self.0.namespace, name))?;
            ensure!(may, "you are not permitted to promote to Stage {name}");
        }
        Ok(stages)
    }

    /// Creates a Promotion, and prints its name.
    fn promote(&self, stage: &Stage, freight: &Freight) -> Result<Key> {
        // The admission webhook gives it its name and steps.
        let mut promotion = Object::blank(PROMOTION, &self.0.namespace, "");
        promotion.metadata.generate_name = Some("promo-".into());
        promotion.set("spec", &json!({"stage": stage.name(), "freight": freight.name()}));
        let promotion = self.0.writer.write_and_read(&Write::Create(Arc::new(promotion)));
        let promotion = promotion.context("cannot create the Promotion")?;
        output::print(|out| writeln!(out, "{}", promotion.name()))?;
        Ok(promotion.key())
    }

    /// Logs a Promotion's progress until it ends.
    fn follow(&self, key: &Key) -> Result<PromotionPhase> {
        let mut said = String::new();
        loop {
            let promotion =
                self.0.writer.get_live(&PROMOTION, key)?.context("the Promotion was deleted")?;
            let status = Promotion::parse(Arc::new(promotion)).map_err(plain)?.status;
            let news = format!("{}: {}", status.phase.or_pending(), status.message);
            if said != news {
                tracing::info!("{}", news.trim_end_matches(": "));
                said = news;
            }
            if status.phase.is_terminal() {
                return Ok(status.phase);
            }
            std::thread::sleep(POLL);
        }
    }
}

pub fn label(freight: &Freight) -> String {
    match &*freight.alias {
        "" => format!("{:.7}", freight.name()),
        alias => format!("{alias} ({:.7})", freight.name()),
    }
}
