//! Works out how each source of an Application would be rendered, and from which files.

mod directory;
mod helm;
mod jsonnet;
mod kustomize;
mod source;

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use strew_sources::git::{Content, Credentials, Git, Remote};
use strew_sources::tools::{HelmTemplate, KustomizeBuild, KustomizeEdit};

pub use self::directory::ManifestFile;
pub use self::kustomize::KUSTOMIZATIONS;
use self::source::Planning;
use crate::fetch::{Tree, window};
use crate::inputs::{Digest, Inputs};
use crate::memo::Memo;
use crate::{
    Application, Capabilities, ChartRepository, Downloads, Error, Result, Search, Settings, Source,
};

/// What a render needs of the Argo CD that an Application belongs to.
pub trait Installation: Send + Sync {
    fn git(&self) -> &Git;

    fn git_credentials(&self, url: &str, project: &str) -> Result<Credentials>;

    /// How to get into the chart repository or registry at a URL.
    fn chart_repository(&self, url: &str, project: &str) -> Result<ChartRepository>;

    /// The URL of the repository that has this name, for a dependency on `@NAME`.
    fn repository_named(&self, name: &str) -> Result<Option<String>>;

    /// Runs a Jsonnet file of a bundle, and gives its JSON.
    fn jsonnet(&self, path: &str, bundle: String) -> Result<String>;
}

/// Plans the Applications of one installation.
pub struct Planner {
    pub(crate) installation: Arc<dyn Installation>,
    pub(crate) settings: Settings,
    downloads: Arc<Downloads>,
    /// By URL, revision, tag prefix and project.
    commits: Memo<[String; 4], Result<Tree>>,
    /// By URL and project.
    chart_repositories: Memo<[String; 2], Result<ChartRepository>>,
    /// What Applications share, by its tree, its folder and what it is.
    shared: Memo<((usize, String), String, Part), Arc<Inputs>>,
    /// By the ID of a file's content.
    documents: Memo<String, Result<Arc<Value>>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Part {
    Folder,
    /// Each of these fetches with the logins of the project that it names.
    Chart(String),
    Kustomization(String),
}

/// How one Application would be rendered.
pub struct Plan {
    pub application: Application,
    pub(crate) planner: Arc<Planner>,
    pub(crate) capabilities: Arc<Capabilities>,
    /// One for each source that has manifests.
    pub(crate) jobs: Vec<Job>,
    fingerprint: Digest,
}

/// How one source would be rendered.
pub struct Job {
    /// Equal keys give equal documents, with the same tools.
    pub key: Digest,
    pub recipe: Recipe,
    pub inputs: Arc<Inputs>,
    /// Names the source in a message.
    pub label: String,
    /// What files that have been given a place of strew's choice are called by the user.
    pub aliases: Vec<(String, String)>,
}

#[derive(Serialize)]
pub enum Recipe {
    Directory(Vec<ManifestFile>),
    Helm(Box<HelmTemplate>),
    Kustomize {
        folder: String,
        edits: Vec<KustomizeEdit>,
        build: KustomizeBuild,
    },
    /// There is no way to render it. This is all that it says, so that a change is noticed.
    None(Box<Source>),
}

impl Planner {
    pub fn new(
        installation: Arc<dyn Installation>,
        settings: Settings,
        downloads: Arc<Downloads>,
    ) -> Arc<Self> {
        let (commits, chart_repositories, shared, documents) = Default::default();
        Arc::new(Self {
            installation,
            settings,
            downloads,
            commits,
            chart_repositories,
            shared,
            documents,
        })
    }

    /// It does not fail: what stands in the way of a render is part of the plan.
    pub fn plan(
        self: &Arc<Self>,
        application: Application,
        capabilities: Arc<Capabilities>,
    ) -> Plan {
        let plan_source = |source| Planning::job(self, &application, &capabilities, source);
        let jobs: Vec<_> = application.sources.iter().filter_map(plan_source).collect();
        let keys: Vec<_> = jobs.iter().map(|job| job.key).collect();
        let Application { instance, destination, .. } = &application;
        let Settings { tracking, filter, .. } = &self.settings;
        let place = (destination.address(), &destination.namespace);
        let fingerprint = Digest::of(&(keys, instance, place, tracking, filter));
        Plan { application, planner: self.clone(), capabilities, jobs, fingerprint }
    }

    fn commit(&self, url: &str, revision: &str, tag_prefix: &str, project: &str) -> Result<Tree> {
        self.commits.get([url, revision, tag_prefix, project].map(str::to_owned), || {
            let git = self.installation.git();
            let credentials = match git.is_local(url) {
                true => Credentials::default(),
                false => self.installation.git_credentials(url, project)?,
            };
            self.downloads.commit(
                git,
                Remote { url: url.into(), credentials },
                revision,
                tag_prefix,
            )
        })
    }

    fn chart_repository(&self, url: &str, project: &str) -> Result<ChartRepository> {
        let find = || self.installation.chart_repository(url, project);
        self.chart_repositories.get([url, project].map(str::to_owned), find)
    }

    /// Gathers inputs that many Applications may share.
    fn share(
        &self,
        tree: &Tree,
        folder: &str,
        part: Part,
        gather: impl FnOnce(&mut Inputs),
    ) -> Arc<Inputs> {
        self.shared.get_without_waiting((tree.identity(), folder.to_owned(), part), || {
            let mut inputs = Inputs::default();
            gather(&mut inputs);
            inputs.finish()
        })
    }

    /// A folder with all that it holds.
    fn folder(&self, tree: &Tree, folder: &str) -> Arc<Inputs> {
        self.share(tree, folder, Part::Folder, |inputs| inputs.add_all(tree, folder))
    }

    /// The first YAML document of a file.
    fn document(&self, path: &str, content: &Content) -> Result<Arc<Value>> {
        let id = content.id(window()).map_err(Error::local)?;
        let parse = || {
            let bytes = content.read(window()).map_err(Error::local)?;
            go_yaml::from_slice(&bytes).map(Arc::new).map_err(Error::invalid)
        };
        self.documents.get(id.to_owned(), parse).map_err(|error| error.about(path))
    }
}

impl Plan {
    /// Whether the two would give the same manifests, or fail in the same way.
    pub fn has_same_inputs(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }

    /// The plan of what its source is hydrated from, if it is.
    pub fn dry(&self) -> Option<Self> {
        Some(self.planner.plan(self.application.dry()?, self.capabilities.clone()))
    }

    /// Why it cannot be rendered, if that is known without trying.
    pub fn obstacle(&self) -> Option<Error> {
        self.jobs.iter().find_map(|job| Some(job.inputs.problem.clone()?.about(&job.label)))
    }

    /// Whether only a render can show that it has all the files that its tool asks for.
    pub fn is_uncertain(&self) -> bool {
        self.jobs.iter().any(|job| job.inputs.is_uncertain)
    }

    /// Whether two renders of it can differ.
    pub fn may_be_random(&self) -> bool {
        self.jobs.iter().any(Job::runs_helm)
    }

    /// Its inputs that lie in local checkouts.
    pub fn local_paths(&self) -> impl Iterator<Item = &Path> {
        self.jobs.iter().flat_map(|job| job.inputs.local_paths())
    }

    /// Its sources in git that no local checkout answers.
    pub fn remote_sources(&self) -> impl Iterator<Item = &Source> {
        let git = self.planner.installation.git();
        self.application
            .sources
            .iter()
            .filter(|it| it.chart.is_empty() && !git.is_local(&it.repo_url))
    }

    /// Whether any of its inputs or options holds one of the words.
    pub fn mentions(&self, search: &Search) -> bool {
        let options = serde_json::to_vec(&self.application.sources).unwrap_or_default();
        search.finds_in_bytes(&options) || self.jobs.iter().any(|job| search.finds_in(&job.inputs))
    }
}

impl Job {
    pub fn runs_helm(&self) -> bool {
        matches!(self.recipe, Recipe::Helm(_)) || self.inputs.has_chart
    }
}
