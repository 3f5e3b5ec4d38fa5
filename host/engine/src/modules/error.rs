//! Why a module cannot be called.

use std::io;
use std::sync::Arc;

use strew_sandbox::{Error, LoadError, World};
use strew_sources::registry;

use super::MODULE_LABEL;
use super::code::FILE_NAME;
use crate::ReadError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ModuleError {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(
        "there is no module {name:?}: namespace {namespace} has no ConfigMap of that name with the \
         label {MODULE_LABEL}{} and no file was given for it",
        .tenant.as_ref().map_or(",".into(), |tenant| format!(", nor has namespace {tenant},"))
    )]
    Missing { name: String, namespace: String, tenant: Option<String> },
    #[error("module {0} is being compiled")]
    Compiling(String),
    #[error("module {name} cannot be loaded: {source}")]
    Unloadable { name: String, source: Arc<LoadFailure> },
    #[error("strew has no built-in module {name:?}, only {}", .known.join(", "))]
    NoSuchBuiltIn { name: String, known: Vec<String> },
    #[error("built-in {name} cannot be loaded: {source}")]
    BuiltInUnloadable { name: String, source: Arc<LoadError> },
}

/// What is wrong with one version of a custom module.
#[derive(Debug, thiserror::Error)]
pub enum LoadFailure {
    #[error("{0}")]
    Manifest(String),
    #[error("only the operator's modules may replace a built-in")]
    TenantReplaces,
    #[error(transparent)]
    BuiltIn(#[from] ModuleError),
    #[error("it is a {0} module, so its label {MODULE_LABEL} must say that")]
    WrongLabel(World),
    #[error("it is a {0} module, but its module.yaml is for another kind")]
    WrongManifest(World),
    #[error(transparent)]
    File(#[from] io::Error),
    #[error("signatures are required (--module-key), so it must name an image")]
    Unsigned,
    #[error("it has no {FILE_NAME} under binaryData, and names no image or builtin")]
    NoCode,
    #[error("its image has no host")]
    NoHost(#[from] url::ParseError),
    /// The tenant may not reach the image's registry.
    #[error("{}", .0.message)]
    Denied(Error),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("there is no {0} with a .dockerconfigjson")]
    NoPullSecret(String),
    #[error("{secret} has no name and password for {host}")]
    NoLogin { secret: String, host: String },
    #[error("cannot pull {image}: {source}")]
    Pull { image: String, source: registry::ModuleError },
    #[error(transparent)]
    Code(#[from] LoadError),
    #[error("strew tried, and it panicked")]
    Panicked,
}

/// What a calling module, or a user, is told. A custom module that cannot be had is an outage,
/// since no parent is at fault and none of its objects may change.
impl From<ModuleError> for Error {
    fn from(error: ModuleError) -> Self {
        match error {
            ModuleError::NoSuchBuiltIn { .. } | ModuleError::BuiltInUnloadable { .. } => {
                Self::invalid(error)
            }
            _ => Self::unavailable(error).shortened(),
        }
    }
}
