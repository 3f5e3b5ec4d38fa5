//! Moves Freight and shows where it is, with the caller's own rights.

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::Args;
use jiff::Timestamp;
use serde_json::json;
use strew_engine::{ApiServer, Key, Kind, Object, Source, Write, Writer};
use strew_promotion::{FREIGHT, Freight, PROMOTION, Promotion, PromotionPhase, STAGE, Stage};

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

struct Project {
    name: String,
    writer: Writer,
    _runtime: tokio::runtime::Runtime,
}

impl Promote {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let stage = project.stage(&self.stage)?;
        let freight = match &self.freight {
            Some(name) => project.freight(name)?,
            None => stage
                .newest_available(project.list(FREIGHT)?, Timestamp::now())
                .map_err(plain)?
                .with_context(|| format!("no Freight is available to Stage {}", self.stage))?,
        };
        stage.admits(&freight, Timestamp::now()).map_err(plain)?;
        // The admission webhook gives it its name and steps.
        let mut promotion = Object::blank(PROMOTION, &project.name, "");
        promotion.metadata.generate_name = Some("promo-".into());
        promotion.set("spec", &json!({"stage": self.stage, "freight": freight.name()}));
        let promotion = project
            .writer
            .write_and_read(&Write::Create(Arc::new(promotion)))
            .context("cannot create the Promotion")?;
        output::print(|out| writeln!(out, "{}", promotion.name()))?;
        if self.wait { project.follow(&promotion.key()) } else { Ok(ExitCode::SUCCESS) }
    }
}

impl Approve {
    pub fn run(self) -> Result<ExitCode> {
        let project = self.options.open()?;
        let (stage, freight) = (project.stage(&self.stage)?, project.freight(&self.freight)?);
        // The right to write Freight's status would let anyone approve for any Stage.
        if !project.writer.may(strew_promotion::promoting(&project.name, &self.stage))? {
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
            .try_for_each(|write| project.writer.write(write))
            .context("cannot approve the Freight")?;
        tracing::info!("{} is approved for {}", label(&freight), self.stage);
        Ok(ExitCode::SUCCESS)
    }
}

impl ProjectOptions {
    /// Prints a row for each Stage. Exits 1 if an object is malformed, having shown the others.
    pub fn show(self) -> Result<ExitCode> {
        let project = self.open()?;
        let stages = project.list(STAGE)?;
        if stages.is_empty() {
            bail!("namespace {} has no Stages: name a Project with --project", project.name);
        }
        let mut errors = Vec::new();
        let freight: Vec<_> = (project.list(FREIGHT)?.into_iter())
            .filter_map(|object| Freight::parse(object).map_err(|error| errors.push(error)).ok())
            .collect();
        let rows = stages.into_iter().map(|object| match Stage::parse(object.clone()) {
            Ok(stage) => row(&stage, &freight),
            Err(error) => {
                errors.push(error);
                [object.name(), "", "", "", "", "malformed"].map(str::to_owned)
            }
        });
        let rows: Vec<_> = rows.collect();
        let headings = ["STAGE", "FREIGHT", "ARTIFACTS", "HEALTH", "VERIFICATION", "NOTE"];
        output::print(|out| output::columns(headings, rows.into_iter(), out))?;
        errors.iter().for_each(|error| tracing::error!("{}", error.message));
        Ok(ExitCode::from(u8::from(!errors.is_empty())))
    }

    fn open(self) -> Result<Project> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let api: ApiServer = runtime.block_on(self.connection.connect())?;
        let name = self.project.unwrap_or_else(|| api.default_namespace().to_owned());
        Ok(Project { name, writer: Writer::direct(api), _runtime: runtime })
    }
}

impl Project {
    fn list(&self, kind: Kind) -> Result<Vec<Arc<Object>>> {
        let objects = self.writer.list_live(&Source::new(kind, Some(&self.name)))?;
        Ok(objects.into_iter().map(Arc::new).collect())
    }

    fn stage(&self, name: &str) -> Result<Stage> {
        let found = self.list(STAGE)?.into_iter().find(|stage| stage.name() == name);
        let found =
            found.with_context(|| format!("Project {} has no Stage {name:?}", self.name))?;
        Stage::parse(found).map_err(plain)
    }

    /// Finds Freight by its alias, or else by the start of its name. Only what matches is parsed.
    fn freight(&self, name: &str) -> Result<Freight> {
        let has_alias =
            |it: &Arc<Object>| it.get::<String>("alias").is_ok_and(|alias| alias == name);
        let (mut matching, mut others): (Vec<_>, Vec<_>) =
            self.list(FREIGHT)?.into_iter().partition(has_alias);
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
        found.pop().with_context(|| format!("Project {} has no Freight {name:?}", self.name))
    }

    /// Logs a Promotion's progress until it ends.
    fn follow(&self, key: &Key) -> Result<ExitCode> {
        let mut said = String::new();
        loop {
            let promotion =
                self.writer.get_live(&PROMOTION, key)?.context("the Promotion was deleted")?;
            let status = Promotion::parse(Arc::new(promotion)).map_err(plain)?.status;
            let news = format!("{}: {}", status.phase.or_pending(), status.message);
            if said != news {
                tracing::info!("{}", news.trim_end_matches(": "));
                said = news;
            }
            if status.phase.is_terminal() {
                return Ok(ExitCode::from(u8::from(status.phase != PromotionPhase::Succeeded)));
            }
            std::thread::sleep(POLL);
        }
    }
}

fn row(stage: &Stage, freight: &[Freight]) -> [String; 6] {
    let status = &stage.status;
    let names = status.freight().map(|held| {
        let found = freight.iter().find(|it| it.name() == held.name);
        found.map_or_else(|| format!("{:.7}", held.name), label)
    });
    let artifacts = status.freight().flat_map(|held| held.contents.summaries());
    let note = match status.conditions.get("Ready") {
        Some(ready) if !status.conditions.is_true("Ready") => ready.message.as_str(),
        _ if stage.is_control_flow() => "control flow",
        _ => "",
    };
    [
        stage.name().to_owned(),
        names.collect::<Vec<_>>().join(", "),
        artifacts.collect::<Vec<_>>().join(", "),
        status.health.as_ref().map(|health| health.status.to_string()).unwrap_or_default(),
        status.verification().map(|latest| latest.phase.to_string()).unwrap_or_default(),
        note.to_owned(),
    ]
}

fn plain(error: strew_sandbox::Error) -> anyhow::Error {
    anyhow::Error::msg(error.message)
}

fn label(freight: &Freight) -> String {
    match &*freight.alias {
        "" => format!("{:.7}", freight.name()),
        alias => format!("{alias} ({:.7})", freight.name()),
    }
}
