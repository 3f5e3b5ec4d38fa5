//! Why objects could not be read.

use std::sync::Arc;

use strew_sandbox::Error;

use crate::ApiError;

/// A read that has no answer. Each may pass by itself, and none means "empty".
#[derive(Clone, Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {objects}: {cause}")]
    Api {
        objects: String,
        #[source]
        cause: ApiError,
    },
    /// The objects come from a folder or a recording, or their watch has stopped.
    #[error("cannot read {objects}: {cause}")]
    Local {
        objects: String,
        #[source]
        cause: Arc<dyn std::error::Error + Send + Sync>,
    },
    #[error("cannot read {objects}: the API server has not listed them yet")]
    NotListed { objects: String },
    #[error("its server is slow, and other work is waiting for it")]
    SlowServer,
    /// There are only files, and they say nothing of what was selected from.
    #[error("{0}: add them, or use --live or `strew snapshot`")]
    Undescribed(String),
}

impl ReadError {
    /// The API server's own answer, if it gave one.
    pub fn api_error(&self) -> Option<&ApiError> {
        match self {
            Self::Api { cause, .. } => Some(cause),
            _ => None,
        }
    }

    pub fn is_forbidden(&self) -> bool {
        matches!(self.api_error(), Some(ApiError::Refused { code: 403, .. }))
    }
}

/// What a module, or a user, is told.
impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::unavailable(error)
    }
}
