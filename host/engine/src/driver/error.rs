//! Why a reconcile did not finish.

use std::sync::Arc;

use strew_sandbox::{Error, ErrorKind};

use crate::{ApiError, Object, ReadError};

#[derive(Clone, Debug, thiserror::Error)]
pub enum ReconcileError {
    /// The cache was behind. That is nobody's fault, and the next reconcile will see more.
    #[error("the cluster has changed since it was read")]
    Conflict,
    /// Something is on its way, and its arrival wakes the work item.
    #[error("it waits for something that is on its way")]
    Waiting,
    #[error("it is paused")]
    Paused,
    /// The only class that people are told of.
    #[error(transparent)]
    Failed(Arc<Failure>),
}

/// What went wrong, for a status, an Event and the log.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Failure {
    reason: Option<&'static str>,
    #[source]
    cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
enum Cause {
    #[error("cannot {verb} {object}: {source}")]
    Request { verb: &'static str, object: String, source: ApiError },
    #[error(transparent)]
    Read(ReadError),
    /// What a module has said, or a fault in the user's input.
    #[error("{}", .0.message)]
    Evaluation(Error),
    #[error(
        "{0} changes back each time that it is updated, so its updates are being slowed: look for \
         a mutating webhook or another controller that edits it"
    )]
    Contested(String),
}

impl ReconcileError {
    /// A request that the API server refused, or did not answer.
    pub fn request(verb: &'static str, object: &Object, source: ApiError) -> Self {
        Cause::Request { verb, object: object.to_string(), source }.into()
    }

    pub(crate) fn contested(object: &Object) -> Self {
        Cause::Contested(object.to_string()).into()
    }

    /// Gives a failure the reason for its Event and its condition, unless it has one.
    pub fn because(self, reason: &'static str) -> Self {
        match self {
            Self::Failed(failure) if failure.reason.is_none() => {
                Self::Failed(Failure { reason: Some(reason), cause: failure.cause.clone() }.into())
            }
            other => other,
        }
    }

    /// Says where a failed request was sent, if not to strew's own cluster.
    pub fn on_cluster(self, cluster: &str) -> Self {
        let Some(Failure { cause: Cause::Request { verb, object, source }, .. }) = self.failure()
        else {
            return self;
        };
        let object = format!("{object} on cluster {cluster}");
        Cause::Request { verb, object, source: source.clone() }.into()
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::Failed(failure) => Some(failure),
            Self::Conflict | Self::Waiting | Self::Paused => None,
        }
    }
}

impl Failure {
    pub fn reason(&self) -> &'static str {
        self.reason.unwrap_or("ReconcileFailed")
    }

    /// Whether it may end with no change to anything that is watched.
    pub fn is_transient(&self) -> bool {
        match &self.cause {
            Cause::Request { .. } | Cause::Read(_) | Cause::Contested(_) => true,
            Cause::Evaluation(error) => error.kind == ErrorKind::Unavailable,
        }
    }

    /// The API server's answer, if a request failed.
    pub fn refusal(&self) -> Option<&ApiError> {
        match &self.cause {
            Cause::Request { source, .. } => Some(source),
            Cause::Read(_) | Cause::Evaluation(_) | Cause::Contested(_) => None,
        }
    }
}

impl From<Cause> for ReconcileError {
    fn from(cause: Cause) -> Self {
        Self::Failed(Arc::new(Failure { reason: None, cause }))
    }
}

impl From<Error> for ReconcileError {
    fn from(error: Error) -> Self {
        Cause::Evaluation(error).into()
    }
}

impl From<ReadError> for ReconcileError {
    fn from(error: ReadError) -> Self {
        Cause::Read(error).into()
    }
}
