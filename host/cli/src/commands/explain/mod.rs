//! Why an object exists, or does not.

mod field;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use clap::Args;
use serde_json::Value;
use strew_engine::{Fact, Key, Object, Purpose, Rendering};
use strew_sandbox::Row;
use strew_sources::git::redact_within;

use crate::apis::APIS;
use crate::compare::{Mask, leaves};
use crate::escape;
use crate::input::Input;
use crate::output;
use crate::predict::{Sources, Target, report_problems};

/// More of one parent's objects, or of its dropped rows, than this are counted.
const ROWS_SHOWN: usize = 20;

#[derive(Args)]
pub struct Explain {
    /// An object or its parent, such as application/web-prod or applicationset/web
    #[arg(value_name = "KIND/NAME")]
    target: Target,

    /// One of the object's fields, such as spec.source.targetRevision
    #[arg(long, value_name = "PATH")]
    field: Option<String>,

    /// For a parent: what this cluster gets, or why it gets nothing
    #[arg(long, value_name = "NAME", conflicts_with = "field")]
    cluster: Option<String>,

    #[command(flatten)]
    sources: Sources,
}

/// An answer: a sentence, and then lines that each have a label.
struct Answer<'a> {
    input: &'a Input,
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
        let Some((input, context)) = self.sources.open(Purpose::Explain, None)? else {
            return Ok(ExitCode::from(2));
        };
        let renderings = self.sources.predict(&context, &input)?;
        let children =
            renderings.iter().flat_map(|it| it.objects.iter().map(move |object| (it, object)));
        let child = self.target.among(children, |(_, object)| object)?;
        let parent = self.target.among(&renderings, |rendering| &rendering.parent)?;

        let mut answer = Answer { input: &input, lines: Vec::new(), is_found: true };
        match (child, parent, &self.cluster) {
            (Some((rendering, object)), _, None) => {
                answer.object(rendering, object, self.field.as_deref())
            }
            (_, Some(rendering), cluster) => {
                ensure!(self.field.is_none(), "--field is for an object that a parent makes");
                report_problems(std::slice::from_ref(rendering), &input);
                let is_made = |it: &&Rendering| {
                    rendering.objects.iter().any(|made| Arc::ptr_eq(made, &it.parent))
                };
                let family: Vec<_> =
                    [rendering].into_iter().chain(renderings.iter().filter(is_made)).collect();
                match cluster {
                    Some(cluster) => answer.cluster(&family, cluster),
                    None => answer.parent(rendering),
                }
            }
            (Some(_), None, Some(_)) => {
                bail!("--cluster is for a parent, such as an ApplicationSet or a Policy")
            }
            (None, None, _) => {
                report_problems(&renderings, &input);
                answer.absence(&renderings, &self.target);
            }
        }
        output::print(|out| {
            answer
                .lines
                .iter()
                .try_for_each(|line| writeln!(out, "{}", escape::line(&redact_within(line))))
        })?;
        Ok(ExitCode::from(u8::from(!answer.is_found)))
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
        let dropped = facts.iter().filter_map(|fact| match fact {
            Fact::Dropped(row) if !row.provenance.is_empty() => {
                Some(format!("{}: {}", row.provenance.join(", "), row.reason))
            }
            _ => None,
        });
        self.list("note", dropped.collect::<Vec<_>>().into_iter());
        self.citations(rendering);
    }

    /// `family` is a parent, and the parents that it makes.
    fn cluster(&mut self, family: &[&Rendering], cluster: &str) {
        let mark = format!("cluster {cluster}");
        let concerns = |provenance: &[String]| {
            provenance.iter().any(|it| *it == mark || it.starts_with(&format!("{mark} ")))
        };
        let (mut gets, mut reasons, mut general) = (Vec::new(), Vec::new(), Vec::new());
        for rendering in family {
            let is_there = |object: &Object| {
                APIS.iter().any(|api| api.cluster_of(object).is_some_and(|it| it == cluster))
            };
            let mut keys = std::collections::HashSet::new();
            for fact in &rendering.facts {
                match fact {
                    Fact::Made { object, row, .. } if concerns(&row.provenance) => {
                        _ = keys.insert(object)
                    }
                    Fact::Dropped(row) if concerns(&row.provenance) => {
                        reasons.push(row.reason.clone())
                    }
                    Fact::Dropped(row) if row.provenance.is_empty() => {
                        general.push(row.reason.clone())
                    }
                    Fact::Transformed { before, account, .. }
                        if keys.contains(&before.key()) || is_there(before) =>
                    {
                        reasons.push(account.clone());
                    }
                    _ => {}
                }
            }
            gets.extend(
                rendering
                    .objects
                    .iter()
                    .filter(|object| is_there(object) || keys.contains(&object.key())),
            );
            reasons.extend(
                rendering
                    .problems
                    .first()
                    .filter(|_| reasons.is_empty())
                    .map(|it| format!("it fails: {}", it.message)),
            );
        }
        let parent = &family[0].parent;
        if !gets.is_empty() {
            self.lines.push(format!("{mark} gets {} objects from {parent}", gets.len()));
            return self.list("gets", gets.iter().map(ToString::to_string));
        }
        self.is_found = false;
        self.lines.push(format!("{mark} gets nothing from {parent}{}", self.place(parent, "")));
        let mut reasons = if reasons.is_empty() { general } else { reasons };
        reasons.dedup();
        reasons.extend(
            reasons
                .is_empty()
                .then(|| "no generator or binding leads to a cluster of that name".into()),
        );
        self.list("because", reasons.into_iter());
    }

    fn absence(&mut self, renderings: &[Rendering], target: &Target) {
        self.is_found = false;
        self.lines.push(format!("none of the {} parents makes {target}", renderings.len()));
        for Rendering { parent, facts, .. } in renderings {
            for fact in facts {
                if let Fact::Transformed { before, account, .. } = fact
                    && target.is(before)
                {
                    self.say("because", format!("{parent} wants it, and {account}"));
                }
            }
        }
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
        let place = self.input.place_of(parent);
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

fn dotted(pointer: &str) -> String {
    pointer.trim_start_matches('/').replace('/', ".").replace("~1", "/").replace("~0", "~")
}
