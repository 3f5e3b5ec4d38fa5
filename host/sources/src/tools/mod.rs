//! Runs Helm and Kustomize on files that anyone may have written.
//!
//! Callers give typed options, never an argument list. A tool has a clean environment and an empty
//! home, and is kept inside its work directory. It runs no plugin but a PolicyGenerator that the
//! user has asked for.

mod confinement;
mod helm;
mod kustomize;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, io};

use serde::Serialize;
use sha2::{Digest, Sha256};

use self::confinement::{Bounds, Unconfined};
pub use self::helm::{HelmLogins, HelmTemplate, Override, ReleaseName};
pub use self::kustomize::{KustomizeBuild, KustomizeEdit, POLICY_GENERATOR};
use crate::git::{self, Invocation, on_path};
use crate::{Cancellation, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tool {
    Helm,
    Kustomize,
    /// A plugin, which only Kustomize runs.
    PolicyGenerator,
}

/// Where the tools are. A bare name is looked for on the `PATH`.
#[derive(Clone)]
pub struct Programs {
    pub helm: PathBuf,
    pub kustomize: PathBuf,
    pub policy_generator: Option<PathBuf>,
}

/// What is done where the kernel cannot keep a tool inside its work directory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confinement {
    /// The tool is not run.
    Required,
    /// The tool runs, and a warning says so.
    WherePossible,
    /// It is never tried.
    Off,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Network {
    Allowed,
    Denied,
}

/// What a chart is told about the cluster that it is rendered for.
#[derive(Clone, Default, Serialize)]
pub struct Capabilities {
    pub kube_version: Option<String>,
    pub api_versions: Arc<[String]>,
}

/// The surroundings in which tools run. Relative paths in their options start at `work`.
pub struct Runner<'a> {
    pub programs: &'a Programs,
    pub work: &'a Path,
    /// It lies outside `work`, so that no file of the user's can configure a tool.
    pub home: &'a Path,
    pub confinement: Confinement,
    pub network: Network,
    /// The most bytes that a tool may print.
    pub output_limit: usize,
    pub window: Window,
    pub cancellation: &'a Cancellation,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} is not installed")]
    Missing(Tool),
    #[error("{0} cannot be kept inside the work directory: {1}")]
    Unconfined(Tool, String),
    #[error("{0} did not finish in time")]
    Timeout(Tool),
    /// What the tool said.
    #[error("{0}")]
    Failed(String),
    #[error("cannot run {0}: {1}")]
    Io(Tool, Arc<io::Error>),
}

impl Runner<'_> {
    /// The version that a tool gives for itself, such as `v5.8.1`.
    pub fn version(&self, tool: Tool) -> Result<String, Error> {
        let arguments = match tool {
            Tool::Helm => &["version", "--short"][..],
            Tool::Kustomize => &["version"],
            Tool::PolicyGenerator => return self.digest_of(tool),
        };
        let arguments: Vec<_> = arguments.iter().map(|&word| word.to_owned()).collect();
        Ok(self.run(tool, self.work, &arguments, None)?.trim().to_owned())
    }

    /// Stands for the version of a program that may have been built without one.
    fn digest_of(&self, tool: Tool) -> Result<String, Error> {
        let program = self.programs.find(tool).ok_or(Error::Missing(tool))?;
        let bytes = std::fs::read(program).map_err(|cause| Error::Io(tool, cause.into()))?;
        Ok(format!("sha256:{:.12}", hex::encode(Sha256::digest(bytes))))
    }

    /// `more` is a further directory that this one run may use.
    fn run(
        &self,
        tool: Tool,
        directory: &Path,
        arguments: &[String],
        more: Option<&Path>,
    ) -> Result<String, Error> {
        let program = self.programs.find(tool).ok_or(Error::Missing(tool))?;
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let mut invocation = Invocation::isolated(&program, self.home, directory, &arguments);
        invocation.limit_output(self.output_limit).stop_on(self.cancellation);
        let helm = self.programs.find(Tool::Helm);
        invocation.env("STREW_HELM", helm.as_ref().unwrap_or(&self.programs.helm));
        let generator = self.programs.find(Tool::PolicyGenerator);
        if generator.is_some() {
            self.admit_only_the_generator(&mut invocation);
        }
        match self.network {
            // Kustomize fetches remote bases with git.
            Network::Allowed => invocation.env("GIT_ALLOW_PROTOCOL", "https:http:ssh:git"),
            Network::Denied => invocation.env("GIT_ALLOW_PROTOCOL", "none").block_proxies(),
        };

        let certificates = ["SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"];
        let certificates = certificates.into_iter().filter_map(env::var_os).map(PathBuf::from);
        let programs =
            [Some(program), helm, generator, on_path(Path::new("git"))].into_iter().flatten();
        let bounds = Bounds {
            readable: programs.chain(certificates).collect(),
            writable: [self.work, self.home].into_iter().chain(more).collect(),
            network: self.network,
        };
        let mut run = || invocation.text(self.window);
        let output = match self.confinement {
            Confinement::Off => run(),
            wanted => match bounds.confine(&mut run) {
                Ok(output) => output,
                Err(Unconfined(cause)) if wanted == Confinement::Required => {
                    return Err(Error::Unconfined(tool, cause));
                }
                Err(Unconfined(cause)) => {
                    tracing::warn!("{tool} is not kept inside its copy of the files: {cause}");
                    run()
                }
            },
        };
        output.map_err(|error| match error {
            git::Error::Timeout => Error::Timeout(tool),
            git::Error::Io(_, cause) => Error::Io(tool, cause),
            said => Error::Failed(said.to_string()),
        })
    }
}

impl Programs {
    fn find(&self, tool: Tool) -> Option<PathBuf> {
        let program = match tool {
            Tool::Helm => &self.helm,
            Tool::Kustomize => &self.kustomize,
            Tool::PolicyGenerator => self.policy_generator.as_ref()?,
        };
        match program.components().count() {
            1 => on_path(program),
            _ => std::path::absolute(program).ok().filter(|path| path.is_file()),
        }
    }
}

impl Default for Programs {
    fn default() -> Self {
        Self { helm: "helm".into(), kustomize: "kustomize".into(), policy_generator: None }
    }
}

impl Capabilities {
    fn flags<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = String> + 'a {
        let version = self.kube_version.iter().map(move |it| format!("{prefix}kube-version={it}"));
        version.chain(self.api_versions.iter().map(move |it| format!("{prefix}api-versions={it}")))
    }
}

/// The flags that are on.
fn switches<const N: usize>(flags: [(&str, bool); N]) -> impl Iterator<Item = String> {
    flags.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.to_owned())
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Helm => "helm",
            Self::Kustomize => "kustomize",
            Self::PolicyGenerator => "policy-generator",
        })
    }
}
