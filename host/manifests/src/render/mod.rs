//! Carries out plans. Equal jobs share one render, and what a tool has rendered is kept on disk.

mod cache;
mod directory;
mod document;
mod resources;
mod tracking;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use strew_sources::tools::{self, Confinement, HelmTemplate, Network, Programs, Runner, Tool};

use self::cache::Cache;
pub use self::document::Document;
pub use self::resources::{Manifests, Resource, ResourceId};
use crate::fetch::window;
use crate::inputs::Digest;
use crate::memo::Memo;
use crate::plan::{Job, Recipe};
use crate::{Error, Plan, Result};

type Documents = Arc<[Arc<Document>]>;

/// Which render of a job is meant. Whatever differs between the two is random.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Attempt {
    First,
    Second,
}

pub struct Renderer {
    programs: Programs,
    /// The most bytes that a tool may print.
    output_limit: usize,
    cache: Cache,
    rendered: Memo<(Digest, Attempt), Result<Documents>>,
    versions: Mutex<BTreeMap<Tool, Result<String>>>,
    runs: AtomicUsize,
}

impl Renderer {
    pub fn new(programs: Programs, output_limit: usize, cache: &Path) -> Self {
        let (rendered, versions, runs) = Default::default();
        Self {
            programs,
            output_limit,
            cache: Cache::new(cache.join("manifests")),
            rendered,
            versions,
            runs,
        }
    }

    /// One source that fails, fails them all.
    pub fn render(&self, plan: &Plan, attempt: Attempt) -> Result<Manifests> {
        plan.obstacle().map_or(Ok(()), Err)?;
        let mut documents = Vec::new();
        for job in &plan.jobs {
            remark_on_guesses(plan, job);
            let attempt = if job.runs_helm() { attempt } else { Attempt::First };
            let rendered =
                self.rendered.get((job.key, attempt), || self.documents(plan, job, attempt));
            let with_aliases = |cause| {
                job.aliases.iter().fold(cause, |it: String, (place, name)| it.replace(place, name))
            };
            documents.extend_from_slice(
                &rendered.map_err(|it| it.reworded(with_aliases).about(&job.label))?,
            );
        }
        Manifests::new(plan, documents)
    }

    /// Each tool that has been used, with its version.
    pub fn tools(&self) -> BTreeMap<String, String> {
        let versions = self.versions.lock();
        versions
            .iter()
            .filter_map(|(tool, it)| Some((tool.to_string(), it.clone().ok()?)))
            .collect()
    }

    /// How often a tool has rendered a source. What was shared or cached does not count.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    fn documents(&self, plan: &Plan, job: &Job, attempt: Attempt) -> Result<Documents> {
        match &job.recipe {
            Recipe::Directory(files) => directory::read(files, &*plan.planner.installation),
            Recipe::Helm(release) => {
                self.with_tools(job, &[Tool::Helm], attempt, |it| template(it, release))
            }
            Recipe::Kustomize { folder, edits, build } => {
                let mut tools = vec![Tool::Kustomize];
                tools.extend(build.helm.is_some().then_some(Tool::Helm));
                tools.extend(build.policy_generator.then_some(Tool::PolicyGenerator));
                self.with_tools(job, &tools, attempt, |runner| {
                    edits.iter().try_for_each(|edit| runner.kustomize_edit(folder, edit))?;
                    runner.kustomize_build(folder, build)
                })
            }
            Recipe::None(_) => Err(Error::invalid("it cannot be rendered")),
        }
    }

    fn with_tools(
        &self,
        job: &Job,
        tools: &[Tool],
        attempt: Attempt,
        command: impl FnOnce(&Runner) -> Result<String, tools::Error>,
    ) -> Result<Documents> {
        let versions = tools.iter().map(|&tool| self.version(tool)).collect::<Result<Vec<_>>>()?;
        let key = Digest::of(&(job.key, versions, attempt == Attempt::First));
        let output = self.cache.get_or_insert(key, || {
            self.runs.fetch_add(1, Ordering::Relaxed);
            self.in_copy(|work| job.inputs.copy_to(work), command)
        });
        let output = output.map_err(|error| match error {
            Error::Invalid(cause) if job.inputs.is_uncertain && cause.contains("no such file") => {
                Error::unchecked(
                    cause,
                    "if the file exists, strew could not tell that it is an input",
                )
            }
            other => other,
        })?;
        Document::all_of(output.as_bytes())
    }

    fn version(&self, tool: Tool) -> Result<String> {
        let ask = || self.in_copy(|_| Ok(()), |runner| runner.version(tool));
        let unusable =
            |error: Error| Error::unchecked(error, format!("install it, or give --{tool} PATH"));
        self.versions.lock().entry(tool).or_insert_with(|| ask().map_err(unusable)).clone()
    }

    /// Runs a command in a new directory, which `fill` is given first.
    fn in_copy(
        &self,
        fill: impl FnOnce(&Path) -> Result<()>,
        command: impl FnOnce(&Runner) -> Result<String, tools::Error>,
    ) -> Result<String> {
        let scratch = tempfile::tempdir().map_err(Error::local)?;
        let root = scratch.path().canonicalize().map_err(Error::local)?;
        let [work, home] = ["work", "home"].map(|name| root.join(name));
        [&work, &home].into_iter().try_for_each(fs::create_dir).map_err(Error::local)?;
        fill(&work)?;
        let runner = Runner {
            cancellation: &Default::default(),
            programs: &self.programs,
            work: &work,
            home: &home,
            confinement: Confinement::WherePossible,
            network: Network::Denied,
            output_limit: self.output_limit,
            window: window(),
        };
        command(&runner).map_err(|error| match error {
            tools::Error::Failed(said) => Error::Invalid(tidy(&said, &work)),
            tools::Error::Timeout(_) => {
                Error::unchecked(error, "Argo CD allows 90 s too: make it smaller")
            }
            other => Error::local(other),
        })
    }
}

/// Helm has no network here, so a schema that refers to a URL cannot be checked.
fn template(runner: &Runner, release: &HelmTemplate) -> Result<String, tools::Error> {
    match runner.helm_template(release) {
        Err(tools::Error::Failed(said))
            if said.contains("schema") && said.contains("Get \"http") =>
        {
            tracing::warn!("values are not checked against a chart's schema that refers to a URL");
            runner.helm_template(&HelmTemplate { schema_validation: false, ..release.clone() })
        }
        outcome => outcome,
    }
}

/// What a tool said, without the copy's path, its warnings, or an object that it quotes whole.
fn tidy(said: &str, work: &Path) -> String {
    let work = work.display();
    let said = said.replace(&format!("{work}/source/"), "").replace(&format!("{work}/"), "");
    let error = said.find("Error: ").map_or(&*said, |start| &said[start + "Error: ".len()..]);
    // Kustomize prints an object as Go's or JSON's braces, or as YAML.
    match ["{", "apiVersion:"].iter().filter_map(|start| error.find(start)).min() {
        Some(quote) if error.contains("Secret") => format!("{}(a Secret)", &error[..quote]),
        _ => error.to_owned(),
    }
}

fn remark_on_guesses(plan: &Plan, job: &Job) {
    if job.runs_helm() && plan.capabilities.is_guess {
        tracing::warn!(
            "where a cluster's own version and kinds are not known, charts get Helm's default \
             version, the built-in kinds and the files' CRDs: add a snapshot, or give --kube-version"
        );
    }
    if matches!(job.recipe, Recipe::Kustomize { .. }) && !plan.planner.settings.is_known {
        tracing::info!(
            "there is no argocd-cm, so Kustomize may render charts and read outside its folder"
        );
    }
    let asked = plan.application.sources.iter().filter_map(|source| source.kustomize.as_ref());
    for version in asked.map(|it| &it.version).filter(|version| !version.is_empty()) {
        tracing::warn!("a source asks for Kustomize {version}, and gets the one that is installed");
    }
}
