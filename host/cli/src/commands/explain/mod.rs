//! Why an object exists, or does not.

mod absence;
mod chain;
mod cluster;
mod field;
mod reads;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::Value;
use strew_applicationset::is_application;
use strew_engine::{Fact, Key, Kind, Object, Purpose, Rendering, dotted};
use strew_manifests::{Reach, Renderer};
use strew_policy::Clusters;
use strew_sandbox::Row;
use strew_sources::git::redact_within;

use crate::compare::{Mask, leaves};
use crate::escape;
use crate::fleet::{Fleet, ManifestOptions};
use crate::output;
use crate::predict::{Sources, Target, report_forecasts, report_problems};

/// More of one parent's objects, or of its dropped rows, than this are counted.
const ROWS_SHOWN: usize = 20;

#[derive(Args)]
pub struct Explain {
    /// An object, a parent, a cluster or an input, such as app/web-prod, cluster/prod or configmap/sizes
    #[arg(value_name = "KIND/NAME")]
    target: Target,

    /// One of the object's fields, such as spec.source.targetRevision
    #[arg(long, value_name = "PATH")]
    field: Option<String>,

    /// For a parent or a placement: what this cluster gets, or why it gets nothing
    #[arg(long, value_name = "NAME", conflicts_with = "field")]
    cluster: Option<String>,

    /// List the resources that an Application deploys, and fetch what they need
    #[arg(long, help_heading = "Manifests")]
    manifests: bool,

    #[command(flatten)]
    rendering: ManifestOptions,
    #[command(flatten)]
    sources: Sources,
}

/// An answer: a sentence, and then lines that each have a label.
struct Answer<'a> {
    fleet: &'a Fleet,
    /// Given if resources are to be listed.
    renderer: Option<&'a Renderer>,
    lines: Vec<String>,
    /// Whether the thing that was asked about exists.
    is_found: bool,
}

/// How one object came about.
struct Origin<'a> {
    row: &'a Row,
    generator: Option<&'a str>,
    templates: &'a [String],
}

impl Explain {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.sources.input.paths.is_empty() && !self.sources.live {
            self.sources.input.paths.push(".".into());
        }
        let asked = (self.target.kind == Target::CLUSTER).then_some(&self.target.name);
        if let Some(cluster) = asked.or(self.cluster.as_ref()) {
            self.sources.clusters = Clusters::IfPlaced(cluster.clone());
        }
        let reach = if self.manifests { Reach::Network } else { Reach::Local };
        let Some((fleet, toolbox)) =
            Fleet::open(&self.sources, &self.rendering, reach, Purpose::Explain)?
        else {
            return Ok(ExitCode::from(2));
        };
        fleet.findings.iter().for_each(|it| tracing::warn!("{}: {}", it.subject, it.cause));
        report_forecasts(&fleet.context.forecasts, &fleet.input);
        let renderer = self.manifests.then_some(&toolbox.renderer);
        let mut answer = Answer { fleet: &fleet, renderer, lines: Vec::new(), is_found: true };
        self.ask(&mut answer)?;
        output::print(|out| {
            answer
                .lines
                .iter()
                .try_for_each(|line| writeln!(out, "{}", escape::line(&redact_within(line))))
        })?;
        Ok(ExitCode::from(u8::from(!answer.is_found)))
    }

    fn ask(&self, answer: &mut Answer) -> Result<()> {
        let (fleet @ Fleet { renderings, input, .. }, target) = (answer.fleet, &self.target);
        if target.kind == Target::CLUSTER {
            ensure!(
                self.field.is_none() && self.cluster.is_none(),
                "--field and --cluster are for an object"
            );
            answer.cluster(&target.name);
            return Ok(());
        }
        if let Some(forecast) = target.among(&*fleet.context.forecasts, |it| &it.subject)? {
            ensure!(self.field.is_none(), "--field is for an object that a parent makes");
            answer.forecast(forecast, self.cluster.as_deref());
            return Ok(());
        } else if [Kind::CONFIG_MAP, Kind::SECRET].iter().any(|kind| kind.name == target.kind) {
            ensure!(self.field.is_none(), "--field is for an object that a parent makes");
            answer.readers(target);
            return Ok(());
        }
        let children =
            renderings.iter().flat_map(|it| it.objects.iter().map(move |object| (it, object)));
        let child = target.among(children, |(_, object)| object)?;
        let parent = target.among(renderings, |rendering| &rendering.parent)?;
        let plain = target.among(fleet.applications().into_values(), |application| application)?;
        let object = match (child, parent, plain, &self.cluster) {
            (Some((rendering, object)), .., None) => {
                answer.object(rendering, object, self.field.as_deref());
                object
            }
            (_, Some(rendering), _, cluster) => {
                ensure!(self.field.is_none(), "--field is for an object that a parent makes");
                report_problems([rendering], input);
                let is_made = |it: &&Rendering| {
                    rendering.objects.iter().any(|made| Arc::ptr_eq(made, &it.parent))
                };
                let family: Vec<_> =
                    [rendering].into_iter().chain(renderings.iter().filter(is_made)).collect();
                match cluster {
                    Some(cluster) => answer.cluster_from(&family, cluster),
                    None => answer.parent(rendering),
                }
                &rendering.parent
            }
            (_, _, Some(application), None) => {
                answer.plain(application, self.field.as_deref());
                application
            }
            (None, None, None, _) => {
                report_problems(renderings, input);
                answer.absence(target);
                return Ok(());
            }
            _ => bail!("--cluster is for a parent, such as an ApplicationSet or a Policy"),
        };
        answer.ancestors(object);
        if is_application(&object.kind) && self.field.is_none() {
            answer.descendants(object);
        }
        Ok(())
    }
}

impl Answer<'_> {
    fn object(&mut self, rendering: &Rendering, object: &Object, field: Option<&str>) {
        let parent = &rendering.parent;
        self.lines.push(format!("{object} is made by {parent}{}", self.place(parent, "")));
        let origin = origin(rendering, &object.key());
        if let Some(Origin { row, generator, .. }) = origin {
            generator.inspect(|at| {
                self.say("generator", format!("{}{}", dotted(at), self.place(parent, at)))
            });
            row.provenance.iter().for_each(|source| self.say("row", source));
        }
        match field {
            Some(path) => self.field(rendering, object, origin.as_ref(), path),
            None => {
                if let Some(origin) = &origin {
                    parameters(rendering, origin.row)
                        .iter()
                        .for_each(|(key, value)| self.say("parameter", format!("{key} = {value}")));
                    let written = serde_json::to_value(parent).unwrap_or_default();
                    for at in origin
                        .templates
                        .iter()
                        .filter(|at| !at.is_empty() && written.pointer(at).is_some())
                    {
                        self.say("template", format!("{}{}", dotted(at), self.place(parent, at)));
                    }
                }
                verdicts(rendering, &object.key())
                    .for_each(|(.., account)| self.say("verdict", account));
                self.reads_of(rendering, object);
            }
        }
        self.citations(rendering);
    }

    fn parent(&mut self, rendering: &Rendering) {
        let Rendering { parent, objects, facts, .. } = rendering;
        self.lines.push(format!(
            "{parent}{} makes {} objects",
            self.place(parent, ""),
            objects.len()
        ));
        let made = objects.iter().map(|object| match origin(rendering, &object.key()) {
            Some(Origin { row, .. }) if !row.provenance.is_empty() => {
                format!("{object}, for {}", row.provenance.join(", "))
            }
            _ => object.to_string(),
        });
        self.list("makes", made);
        let dropped = facts.iter().flat_map(|fact| fact.dropped(None));
        let dropped = dropped.filter(|row| !row.provenance.is_empty());
        let dropped = dropped.map(|row| format!("{}: {}", row.provenance.join(", "), row.reason));
        self.list("note", dropped.collect::<Vec<_>>().into_iter());
        self.citations(rendering);
    }

    fn citations(&mut self, rendering: &Rendering) {
        let mut used: Vec<_> = rendering
            .facts
            .iter()
            .filter_map(|it| if let Fact::Used(what) = it { Some(what) } else { None })
            .collect();
        used.sort();
        used.dedup();
        used.into_iter().for_each(|what| self.say("using", what));
    }

    fn list(&mut self, label: &str, items: impl ExactSizeIterator<Item = String>) {
        let more = items.len().saturating_sub(ROWS_SHOWN);
        items
            .take(ROWS_SHOWN)
            .chain((more > 0).then(|| format!("and {more} more")))
            .for_each(|it| self.say(label, it));
    }

    fn say(&mut self, label: &str, text: impl std::fmt::Display) {
        self.lines.push(format!("  {label:<10} {text}"));
    }

    /// ` (FILE:LINE)`, if the parent is in a file.
    fn place(&self, parent: &Object, pointer: &str) -> String {
        let place = self.fleet.input.place_of(parent);
        place
            .map(|place| {
                format!(
                    " ({}:{})",
                    place.file.name.trim_start_matches("./"),
                    place.position(pointer).line
                )
            })
            .unwrap_or_default()
    }
}

fn origin<'a>(rendering: &'a Rendering, key: &Key) -> Option<Origin<'a>> {
    rendering.facts.iter().find_map(|fact| match fact {
        Fact::Made { object, row, generator, templates } if object == key => {
            Some(Origin { row, generator: generator.as_deref(), templates })
        }
        _ => None,
    })
}

/// For each transform: the object before and after, and what it did.
fn verdicts<'a>(
    rendering: &'a Rendering,
    key: &'a Key,
) -> impl DoubleEndedIterator<Item = (&'a Object, &'a Object, &'a str)> {
    rendering.facts.iter().filter_map(move |fact| match fact {
        Fact::Transformed { before, after, account } if before.key() == *key => {
            Some((&**before, &**after, &**account))
        }
        _ => None,
    })
}

/// A row's values by their dotted names.
fn parameters(rendering: &Rendering, row: &Row) -> Vec<(String, String)> {
    let mut values = serde_json::from_str::<Value>(&row.parameters).unwrap_or_default();
    Mask::of(&[rendering]).apply_to(&mut values);
    leaves(&values).into_iter().map(|(path, value)| (path, value.to_string())).collect()
}
