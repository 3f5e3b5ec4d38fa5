//! The flags about manifests, and what both sides of a comparison share to render them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use clap::Args;
use strew_applicationset::Surroundings;
use strew_engine::Object;
use strew_manifests::{Downloads, Reach, Renderer, Search};
use strew_sources::http::Http;
use strew_sources::tools::Programs;

use crate::apis::parent_kinds;
use crate::engine::Limiting;
use crate::input::Files;
use crate::login;

/// Text that marks Argo CD's own Secrets and ConfigMaps, and modules.
const SETTINGS_MARKERS: [&str; 4] = [
    "argocd.argoproj.io/secret-type",
    "argocd-cm",
    "strew.dev/module",
    "open-cluster-management.io/",
];

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Manifests")]
pub struct ManifestOptions {
    /// Start from this Application or parent, and count only what it leads to [default: found]
    #[arg(long = "root", value_name = "APP")]
    pub roots: Vec<String>,

    /// The Helm to run [default: helm]
    #[arg(long, value_name = "PATH")]
    helm: Option<PathBuf>,

    /// The Kustomize to run [default: kustomize]
    #[arg(long, value_name = "PATH")]
    kustomize: Option<PathBuf>,

    /// The version of Kubernetes, for clusters whose own is not known [default: Helm's]
    #[arg(long, value_name = "VERSION", value_parser = strew_manifests::kube_version)]
    kube_version: Option<String>,

    /// What such clusters serve besides built-in kinds, as GROUP/VERSION or GROUP/VERSION/KIND
    #[arg(long, value_name = "APIS", value_delimiter = ',')]
    api_versions: Vec<String>,
}

pub struct Toolbox {
    pub renderer: Renderer,
    /// Finds the sources that may hold something which strew evaluates.
    pub(super) markers: Search,
    pub(super) options: ManifestOptions,
    downloads: Arc<Downloads>,
    local_downloads: Arc<Downloads>,
}

impl Toolbox {
    pub fn new(options: &ManifestOptions, limiting: &Limiting, reach: Reach) -> Result<Self> {
        let (cache, output_limit, usual) =
            (limiting.cache()?, limiting.limits().output, Programs::default());
        let programs = Programs {
            helm: options.helm.clone().unwrap_or(usual.helm),
            kustomize: options.kustomize.clone().unwrap_or(usual.kustomize),
        };
        let http = Arc::new(Http::new(output_limit));
        let downloads = |reach| Arc::new(Downloads::new(reach, &cache, http.clone()));
        let markers = parent_kinds().map(|kind| &*kind.api_version).chain(SETTINGS_MARKERS);
        Ok(Self {
            renderer: Renderer::new(programs, output_limit, &cache),
            markers: Search::new(markers.map(str::to_owned).collect()),
            options: options.clone(),
            downloads: downloads(reach),
            local_downloads: downloads(Reach::Local),
        })
    }

    pub(super) fn surroundings(&self, files: &Files) -> Surroundings {
        let ManifestOptions { kube_version, api_versions, .. } = &self.options;
        let objects = files.contents.iter().flat_map(|it| &it.manifests).map(|it| &it.object);
        Surroundings {
            downloads: self.downloads.clone(),
            assumed: strew_applicationset::capabilities_of(
                kube_version.clone(),
                api_versions,
                objects,
            )
            .into(),
            registry_logins: |host| {
                login::to_registry(host).inspect_err(|error| tracing::warn!("{error:#}")).ok()?
            },
        }
    }

    /// The same, but nothing is fetched.
    pub(super) fn local(&self, surroundings: &Surroundings) -> Surroundings {
        Surroundings { downloads: self.local_downloads.clone(), ..surroundings.clone() }
    }
}

impl ManifestOptions {
    /// Whether `--root` names an object.
    pub(super) fn names(&self, object: &Object) -> bool {
        self.roots.iter().any(|name| is_called(object, name))
    }
}

/// `name` is `NAME` or `NAMESPACE/NAME`.
pub fn is_called(object: &Object, name: &str) -> bool {
    match name.split_once('/') {
        Some((namespace, name)) => object.namespace() == namespace && object.name() == name,
        None => object.name() == name,
    }
}
