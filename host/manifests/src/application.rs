//! What an Application asks to have rendered, and where that goes.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::source::decode;
use crate::{Document, Error, Result, Source};

#[derive(Clone)]
pub struct Application {
    /// Without its namespace.
    pub name: String,
    /// Its name, after `NAMESPACE_` if it lives outside Argo CD's namespace.
    pub instance: String,
    pub project: String,
    pub destination: Destination,
    pub sources: Vec<Source>,
    /// Whether they come from the field `sources`, in which one may be only a reference.
    pub has_source_list: bool,
    /// What the source hydrator renders, and commits to its one source.
    dry_source: Option<Source>,
    /// The annotation that says which paths a plugin reads.
    pub generate_paths: Option<String>,
    /// Such as `Prune=false`. A resource's own annotation wins over these.
    pub(crate) sync_options: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub name: String,
    pub server: String,
    pub namespace: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    project: String,
    destination: Destination,
    source: Option<Source>,
    sources: Vec<Source>,
    source_hydrator: Option<Hydrator>,
    sync_policy: SyncPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncPolicy {
    sync_options: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Hydrator {
    dry_source: Source,
    sync_source: SyncSource,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncSource {
    #[serde(rename = "repoURL")]
    repo_url: String,
    path: String,
    target_branch: String,
}

impl Application {
    /// `foreign_namespace` is the Application's own, unless that is Argo CD's.
    pub fn new(name: &str, foreign_namespace: Option<&str>, spec: Value) -> Result<Self> {
        let spec: Spec = decode(spec).map_err(|error| error.about("spec"))?;
        let has_source_list = spec.source_hydrator.is_none() && !spec.sources.is_empty();
        let mut dry_source = spec.source_hydrator.as_ref().map(|it| it.dry_source.clone());
        let mut sources = match (spec.source_hydrator, spec.source) {
            (Some(hydrator), _) => vec![hydrator.synced()],
            _ if has_source_list => spec.sources,
            (None, Some(source)) => vec![source],
            (None, None) => return Err(Error::invalid("it has no source")),
        };
        sources.iter_mut().chain(&mut dry_source).for_each(Source::normalize);
        Ok(Self {
            name: name.to_owned(),
            instance: foreign_namespace.map_or(name.to_owned(), |it| format!("{it}_{name}")),
            project: if spec.project.is_empty() { "default".into() } else { spec.project },
            destination: spec.destination,
            sources,
            has_source_list,
            dry_source,
            generate_paths: None,
            sync_options: spec.sync_policy.sync_options,
        })
    }

    /// The same Application, with the source that its own is hydrated from. None if it has no hydrator.
    pub fn dry(&self) -> Option<Self> {
        Some(Self { sources: vec![self.dry_source.clone()?], dry_source: None, ..self.clone() })
    }

    /// Whether a resource is pruned once it is no longer rendered.
    pub fn prunes(&self, document: &Document) -> bool {
        self.sync_option(document, "Prune") != Some("false")
    }

    /// Whether a resource goes with it, in a cascading deletion.
    pub fn deletes(&self, document: &Document) -> bool {
        !document.outlives_application && self.sync_option(document, "Delete") != Some("false")
    }

    fn sync_option<'a>(&'a self, document: &'a Document, name: &str) -> Option<&'a str> {
        let mut options = document.sync_options.iter().chain(&self.sync_options);
        options.find_map(|option| option.strip_prefix(name)?.strip_prefix('='))
    }

    /// The source that `$NAME` stands for.
    pub(crate) fn referenced(&self, variable: &str) -> Option<&Source> {
        let name = variable.strip_prefix('$').filter(|name| !name.is_empty())?;
        self.sources.iter().find(|source| self.has_source_list && source.reference == name)
    }

    pub(crate) fn validate_references(&self) -> Result<()> {
        let names = self.sources.iter().map(|source| &source.reference);
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        for (index, name) in names.iter().enumerate() {
            if !name.chars().all(|it| it.is_ascii_alphanumeric() || matches!(it, '_' | '-')) {
                let rule = "may hold only letters, digits, '_' and '-'";
                return Err(Error::invalid(format_args!("the ref {name:?} {rule}")));
            }
            if names[..index].contains(name) {
                return Err(Error::invalid(format_args!("two sources have the ref {name}")));
            }
        }
        Ok(())
    }
}

impl Hydrator {
    fn synced(self) -> Source {
        let SyncSource { repo_url, path, target_branch } = self.sync_source;
        let repo_url = if repo_url.is_empty() { self.dry_source.repo_url } else { repo_url };
        Source { repo_url, path, target_revision: target_branch, ..Source::default() }
    }
}

impl Destination {
    /// The server of the cluster that Argo CD runs in.
    pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

    /// The cluster's name, or else its server.
    pub fn cluster(&self) -> &str {
        if self.name.is_empty() { &self.server } else { &self.name }
    }

    /// What tells its cluster from any other: the server, where that is known.
    pub fn address(&self) -> &str {
        if self.server.is_empty() { &self.name } else { self.server.trim_end_matches('/') }
    }

    pub fn is_local(&self) -> bool {
        self.address() == Self::LOCAL_SERVER
    }
}
