//! Shows how the parents of every API stand.

mod parents;
mod stages;
mod waiting;

use std::collections::HashMap;
use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};
use serde::Serialize;
use strew_engine::{ApiError, Kind, Object, Source};
use strew_promotion::{FREIGHT, Freight, PROMOTION, Promotion, STAGE, Stage};

pub use self::parents::ParentRow;
use self::stages::StageRow;
use self::waiting::{Cargo, WaitingRow};
use super::session::Session;
use crate::apis::APIS;
use crate::connect::Connection;
use crate::{escape, output};

/// With `--watch`, changes are gathered for this long.
const QUIET: Duration = Duration::from_millis(500);

#[derive(Args)]
pub struct Status {
    /// The namespace, or Kargo Project [default: the kubeconfig context's namespace]
    #[arg(short, short_alias = 'p', long, alias = "project", value_name = "NAME")]
    namespace: Option<String>,

    /// Show every namespace
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,

    /// Print it again whenever it changes
    #[arg(short, long)]
    watch: bool,

    #[arg(short, long, value_name = "FORMAT", default_value = "table")]
    output: Format,

    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    Table,
    Json,
}

/// The objects of each kind that could be listed, sorted by namespace and name.
type Listed = HashMap<Kind, Vec<Arc<Object>>>;

#[derive(Serialize)]
struct Report {
    stages: Vec<StageRow>,
    waiting: Vec<WaitingRow>,
    parents: Vec<ParentRow>,
    /// What is wrong with the objects that could not be read.
    errors: Vec<String>,
}

impl Status {
    /// Exits 1 if an object is malformed, having shown the others.
    pub fn run(self) -> Result<ExitCode> {
        let session = Session::open(&self.connection, self.namespace.clone())?;
        let namespace = Some(&*session.namespace).filter(|_| !self.all_namespaces);
        let kargo = [STAGE, FREIGHT, PROMOTION].map(|kind| Source::new(kind, namespace));
        let sources = APIS.iter().flat_map(|api| api.reported(namespace)).chain(kargo);
        let (mut listed, mut readable) = (Listed::new(), Vec::new());
        for source in sources {
            match session.writer.list_live(&source) {
                Ok(objects) => {
                    listed.insert(source.kind.clone(), objects.into_iter().map(Arc::new).collect());
                    readable.push(source);
                }
                Err(ApiError::NoSuchKind(_)) => {}
                Err(error @ ApiError::Refused { code: 403, .. }) => {
                    tracing::warn!("no {} is shown: {error}", source.kind);
                }
                Err(error) => return Err(error).context(format!("cannot list {}", source.kind)),
            }
        }
        let report = Report::of(&listed);
        if self.watch {
            return self.follow(&session, &readable, listed);
        }
        if report.stages.is_empty() && report.parents.is_empty() {
            let place = namespace.map_or("the cluster".into(), |name| format!("namespace {name}"));
            let lack = format!(
                "{place} has no Stages, Warehouses, ApplicationSets, Policies or CDPipelines"
            );
            match self.output {
                Format::Table => bail!("{lack}: name a namespace or a Project with -n, or use -A"),
                Format::Json => tracing::info!("{lack}"),
            }
        }
        self.print(&report)?;
        Ok(ExitCode::from(u8::from(!report.errors.is_empty())))
    }

    fn follow(
        &self,
        session: &Session,
        sources: &[Source],
        mut listed: Listed,
    ) -> Result<ExitCode> {
        let (changed, changes) = mpsc::sync_channel(1);
        let informers = Vec::from_iter(sources.iter().map(|it| session.writer.store().open(it)));
        for informer in &informers {
            let changed = changed.clone();
            informer.follow(move |_, _| _ = changed.try_send(()));
        }
        let mut shown = String::new();
        loop {
            let report = Report::of(&listed);
            let latest = serde_json::to_string(&report)?;
            if latest != shown {
                // Unlike a single report, this ends when its reader does.
                let mut out = io::stdout().lock();
                let gap = if shown.is_empty() { "" } else { "\n" };
                if write!(out, "{gap}").and_then(|()| self.write(&report, &mut out)).is_err() {
                    return Ok(ExitCode::SUCCESS);
                }
                report.errors.iter().for_each(|error| tracing::error!("{error}"));
                shown = latest;
            }
            changes.recv()?;
            std::thread::sleep(QUIET);
            for (source, informer) in
                sources.iter().zip(&informers).filter(|(_, it)| it.is_synced())
            {
                listed.insert(source.kind.clone(), informer.peek());
            }
        }
    }

    fn print(&self, report: &Report) -> Result<()> {
        output::print(|out| self.write(report, out))?;
        report.errors.iter().for_each(|error| tracing::error!("{error}"));
        Ok(())
    }

    fn write(&self, report: &Report, out: &mut dyn Write) -> io::Result<()> {
        if let Format::Json = self.output {
            return write_json(report, out);
        }
        if !report.stages.is_empty() {
            stages::write_table(&report.stages, self.all_namespaces, out)?;
        }
        if !report.waiting.is_empty() {
            writeln!(out)?;
            waiting::write_table(&report.waiting, self.all_namespaces, out)?;
        }
        if !report.parents.is_empty() {
            write!(out, "{}", if report.stages.is_empty() { "" } else { "\n" })?;
            parents::write_table(&report.parents, out)?;
        }
        Ok(())
    }
}

impl Report {
    fn of(listed: &Listed) -> Self {
        let (all, mut errors) = (|kind: &Kind| listed.get(kind).into_iter().flatten(), Vec::new());
        let mut projects = HashMap::<_, Cargo>::new();
        for freight in Freight::newest_first(all(&FREIGHT).cloned().collect()) {
            match freight {
                Ok(it) => projects.entry(it.namespace().to_owned()).or_default().freight.push(it),
                Err(error) => errors.push(error.message),
            }
        }
        for promotion in all(&PROMOTION).cloned().map(Promotion::parse) {
            match promotion {
                Ok(it) => {
                    projects.entry(it.namespace().to_owned()).or_default().promotions.push(it)
                }
                Err(error) => errors.push(error.message),
            }
        }
        let (mut stages, mut well_formed) = (Vec::new(), Vec::new());
        for object in all(&STAGE) {
            let freight = projects.get(object.namespace()).map_or(&[][..], |it| &it.freight);
            match Stage::parse(object.clone()) {
                Ok(stage) => {
                    stages.push(StageRow::of(&stage, freight));
                    well_formed.push(stage);
                }
                Err(error) => {
                    stages.push(StageRow::malformed(object));
                    errors.push(error.message);
                }
            }
        }
        let waiting = waiting::rows(&well_formed, &projects);
        let mut parents = Vec::new();
        for (api, source) in
            APIS.iter().flat_map(|api| api.reported(None).into_iter().map(move |it| (api, it)))
        {
            parents.extend(all(&source.kind).map(|parent| {
                ParentRow::of(*api, parent).unwrap_or_else(|error| {
                    errors.push(error.message.clone());
                    ParentRow::malformed(parent, error.message)
                })
            }));
        }
        Self { stages, waiting, parents, errors }
    }
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", escape::json(&serde_json::to_string_pretty(value)?))
}
