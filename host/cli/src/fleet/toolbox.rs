//! The flags about manifests, and what both sides of a comparison share to render them.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Args;
use strew_applicationset::Surroundings;
use strew_engine::Object;
use strew_manifests::{Downloads, Reach, Renderer, Search};
use strew_sources::http::Http;
use strew_sources::tools::{POLICY_GENERATOR, Programs};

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

    /// Have Kustomize run the PolicyGenerator: this program, or else the plugin that is installed
    #[arg(long, value_name = "PATH", num_args = 0..=1, require_equals = true)]
    pub policy_generator: Option<Option<PathBuf>>,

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
            policy_generator: options.policy_generator.clone().map(find_generator).transpose()?,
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
            runs_policy_generator: self.options.policy_generator.is_some(),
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

/// The program that was named, or else the one where Kustomize would look.
fn find_generator(named: Option<PathBuf>) -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
    let settings =
        || variable("XDG_CONFIG_HOME").or_else(|| Some(dirs::home_dir()?.join(".config")));
    let plugins =
        || variable("KUSTOMIZE_PLUGIN_HOME").or_else(|| Some(settings()?.join("kustomize/plugin")));
    let path = named.unwrap_or_else(|| plugins().unwrap_or_default().join(POLICY_GENERATOR));
    let lack = || {
        format!(
            "--policy-generator: there is no {}: install it there, or give its path after =",
            path.display()
        )
    };
    path.canonicalize().ok().filter(|real| real.is_file()).with_context(lack)
}

/// `name` is `NAME` or `NAMESPACE/NAME`.
pub fn is_called(object: &Object, name: &str) -> bool {
    match name.split_once('/') {
        Some((namespace, name)) => object.namespace() == namespace && object.name() == name,
        None => object.name() == name,
    }
}
