//! Shows and steers one parent's staged rollout, with the caller's own rights.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Subcommand};
use strew_engine::rollout::{Phase, ROLLOUT_ANNOTATION, Record, Request, WaveRecord};
use strew_engine::{Key, Object};

use super::session::{Session, plain};
use super::status::{Format, ParentRow, write_json};
use crate::apis::{APIS, Api};
use crate::connect::Connection;
use crate::output;
use crate::predict::Target;

const POLL: Duration = Duration::from_secs(1);

#[derive(Subcommand)]
pub enum Rollout {
    /// Show a rollout's waves
    ///
    /// Exits 0, or 1 if it has halted or was rolled back, or 2 on an error.
    Status {
        #[command(flatten)]
        parent: Parent,

        /// Go on until it is complete, halted or rolled back
        #[arg(short, long)]
        watch: bool,

        #[arg(short, long, value_name = "FORMAT", default_value = "table")]
        output: Format,
    },
    /// Let the wave that waits for approval start
    Approve {
        #[command(flatten)]
        parent: Parent,

        /// Refuse, unless this is the wave that waits
        #[arg(long, value_name = "NAME")]
        wave: Option<String>,
    },
    /// Try a halted or rolled-back revision again
    Retry(Parent),
    /// Take the fleet back to the last good revision
    Rollback(Parent),
}

#[derive(Args)]
pub struct Parent {
    /// The ApplicationSet or Policy, as KIND/NAME or KIND/NAMESPACE/NAME
    #[arg(value_name = "PARENT")]
    target: Target,

    /// Its namespace [default: the kubeconfig context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Refuse, unless this is the revision that is being rolled out
    #[arg(long, value_name = "NAME")]
    revision: Option<String>,

    #[command(flatten)]
    connection: Connection,
}

/// A staged parent, as the API server has it now.
struct Found {
    api: &'static dyn Api,
    object: Arc<Object>,
    record: Option<Record>,
}

impl Rollout {
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Self::Status { parent, watch, output } => parent.show(watch, output),
            Self::Approve { parent, wave } => parent.request(Request::Approve, wave.as_deref()),
            Self::Retry(parent) => parent.request(Request::Retry, None),
            Self::Rollback(parent) => parent.request(Request::Rollback, None),
        }
    }
}

impl Parent {
    fn show(&self, watch: bool, format: Format) -> Result<ExitCode> {
        let (session, mut shown) = (self.connect()?, String::new());
        loop {
            let found = self.find(&session)?;
            let (api, object) = (found.api, found.object.clone());
            let record = match found.current_record() {
                Ok(record) => record,
                Err(lack) if watch => {
                    if shown != lack.to_string() {
                        tracing::info!("{lack}");
                        shown = lack.to_string();
                    }
                    std::thread::sleep(POLL);
                    continue;
                }
                Err(lack) => return Err(lack),
            };
            let row = ParentRow::of(api, &object).map_err(plain)?;
            let latest = serde_json::to_string(&row)?;
            if latest != shown {
                output::print(|out| match format {
                    Format::Json => write_json(&row, out),
                    Format::Table => write_waves(&object, &record, shown.starts_with('{'), out),
                })?;
                let hindrances = [&row.reported.error, &row.reported.freeze];
                hindrances.into_iter().flatten().for_each(|why| tracing::warn!("{why}"));
                shown = latest;
            }
            if !watch || record.phase.is_settled() || record.phase.is_failure() {
                return Ok(ExitCode::from(u8::from(record.phase.is_failure())));
            }
            std::thread::sleep(POLL);
        }
    }

    fn request(&self, request: Request, wave: Option<&str>) -> Result<ExitCode> {
        let session = self.connect()?;
        let found = self.find(&session)?;
        let (record, Found { api, object, .. }) = (found.current_record()?, found);
        let Record { revision, phase, message, .. } = &record;
        let done = match (request, phase) {
            (Request::Approve, Phase::AwaitingApproval) => {
                ensure!(
                    wave.is_none_or(|it| it == record.wave),
                    "the wave that waits is {}",
                    record.wave
                );
                format!("wave {} of revision {revision} is approved", record.wave)
            }
            (Request::Approve, _) => bail!("no wave of {object} waits for approval: {message}"),
            (Request::Retry, Phase::Halted | Phase::RolledBack) => {
                format!("revision {revision} is to be tried again")
            }
            (Request::Retry, _) => bail!("the rollout of {object} has not failed: {message}"),
            (Request::Rollback, Phase::RolledBack) => bail!("{message}"),
            (Request::Rollback, _) => {
                let has_target = record.rollback_target().is_some() || api.children_keep_history();
                ensure!(has_target, "{object} has no good revision to return to");
                format!("revision {revision} is to be rolled back")
            }
        };
        let token = record.token(request, &record.wave);
        let edit =
            |parent: &mut Object| parent.metadata.annotations.insert(request.annotation(), &token);
        let write = strew_engine::Write::edit(&object, edit);
        write
            .iter()
            .try_for_each(|write| session.writer.write(write))
            .with_context(|| format!("cannot annotate {object}"))?;
        tracing::info!("{done}");
        if strew_engine::is_paused(&object) {
            tracing::warn!("{object} is paused, so that waits");
        }
        Ok(ExitCode::SUCCESS)
    }

    fn connect(&self) -> Result<Session> {
        Session::open(&self.connection, self.target.namespace.clone().or(self.namespace.clone()))
    }

    fn find(&self, session: &Session) -> Result<Found> {
        let staged =
            APIS.iter().flat_map(|api| api.kinds().staged.iter().map(move |it| (*api, it)));
        let (api, kind) = staged
            .into_iter()
            .find(|(_, kind)| kind.name == self.target.kind)
            .with_context(|| format!("a {} has no staged rollout", self.target.kind))?;
        let key = Key::new(&session.namespace, &self.target.name);
        let object = session.writer.get_live(kind, &key)?;
        let object = Arc::new(object.with_context(|| format!("there is no {kind} {key}"))?);
        ensure!(
            object.annotation(ROLLOUT_ANNOTATION).is_some(),
            "{object} has no annotation {ROLLOUT_ANNOTATION}"
        );
        let record = Record::of(&object).map_err(plain)?;
        if let Some((meant, Record { revision, .. })) = self.revision.as_ref().zip(record.as_ref())
        {
            ensure!(meant == revision, "the revision of {object} is now {revision}");
        }
        Ok(Found { api, object, record })
    }
}

impl Found {
    /// Just after an edit, the record still speaks of the revision before it.
    fn current_record(&self) -> Result<Record> {
        let Self { api, object, record } = self;
        if let Some(record) =
            record.as_ref().filter(|it| it.observed_generation >= object.metadata.generation)
        {
            return Ok(record.clone());
        }
        let row = ParentRow::of(*api, object).map_err(plain)?;
        let pause = strew_engine::is_paused(object).then(|| "it is paused".to_owned());
        let why = pause.or(row.reported.error).or(row.reported.freeze);
        bail!(
            "the latest rollout of {object} has not begun: {}",
            why.as_deref().unwrap_or("strew has not taken it up yet")
        )
    }
}

fn write_waves(
    parent: &Object,
    record: &Record,
    follows: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Record { revision, phase, message, waves, .. } = record;
    let (gap, message) = (if follows { "\n" } else { "" }, crate::escape::line(message));
    writeln!(out, "{gap}{parent}, revision {}: {phase}\n{message}", crate::escape::line(revision))?;
    let cells = |wave: &WaveRecord| {
        let state = match wave {
            _ if wave.name == record.wave => phase.to_string(),
            WaveRecord { passed: true, .. } => "Passed".into(),
            _ => "NotReached".into(),
        };
        let [waiting, updating, healthy, failed] =
            [wave.waiting, wave.updating, wave.healthy, wave.failed].map(|count| count.to_string());
        [wave.name.clone(), state, waiting, updating, healthy, failed]
    };
    let mut rows = waves.iter().filter(|wave| wave.size() > 0).map(cells).peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    writeln!(out)?;
    output::columns(["WAVE", "STATE", "WAITING", "UPDATING", "HEALTHY", "FAILED"], rows, out)
}
