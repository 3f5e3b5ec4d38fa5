//! The manifests of an Argo CD Application, as its repo-server and controller would make them.
//!
//! The work has two steps, so that only what has changed need be rendered:
//!
//! 1. A [`Planner`] fetches the sources, and finds each one's type, options and input files. The
//!    result is a [`Plan`]. Two plans with one fingerprint give the same manifests.
//! 2. A [`Renderer`] copies those files, and no others, for Helm or Kustomize to work on. So an
//!    input that a plan has missed is an error.
//!
//! It knows nothing of the API server. An [`Installation`] hands it what Argo CD keeps there.

mod application;
mod capabilities;
mod environment;
mod fetch;
mod inputs;
mod memo;
mod plan;
mod project;
mod render;
mod settings;
mod source;

use std::fmt::Display;

pub use self::application::{Application, Destination};
pub use self::capabilities::{Capabilities, GroupKind, kube_version};
pub use self::fetch::{ChartRepository, Downloads, Reach};
pub use self::inputs::Search;
pub use self::plan::{Installation, KUSTOMIZATIONS, Plan, Planner};
pub use self::project::Project;
pub use self::render::{Attempt, Document, Manifests, Renderer, Resource, ResourceId};
pub use self::settings::Settings;
pub use self::source::Source;

/// Why there are no manifests.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Error {
    /// Argo CD would fail too.
    #[error("{0}")]
    Invalid(String),
    /// Argo CD might succeed, but strew cannot tell with what.
    #[error("{cause}")]
    Unchecked { cause: String, remedy: String },
}

impl Error {
    pub fn invalid(cause: impl Display) -> Self {
        Self::Invalid(cause.to_string())
    }

    pub fn unchecked(cause: impl Display, remedy: impl Display) -> Self {
        Self::Unchecked { cause: cause.to_string(), remedy: remedy.to_string() }
    }

    /// Says what it is about, before its cause.
    pub fn about(self, subject: impl Display) -> Self {
        self.reworded(|cause| format!("{subject}: {cause}"))
    }

    pub fn reworded(self, reword: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(reword(cause)),
            Self::Unchecked { cause, remedy } => Self::Unchecked { cause: reword(cause), remedy },
        }
    }

    /// A fault of this machine's, and not of the source's.
    fn local(cause: impl Display) -> Self {
        Self::unchecked(cause, "check the checkout, --cache-dir and the temporary directory")
    }
}

type Result<T, E = Error> = std::result::Result<T, E>;
