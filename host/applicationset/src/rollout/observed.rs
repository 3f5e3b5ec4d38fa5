//! What a rollout knows of one live Application.

use serde::{Deserialize, Serialize};
use strew_engine::Object;
use strew_sandbox::Error;

use crate::application::live::State;
use crate::application::progress::Progress;

/// A live Application of the set.
#[derive(Default)]
pub struct Observed {
    pub(super) name: String,
    /// Whether this reconcile changes its spec.
    pub(super) spec_changes: bool,
    pub(super) is_synced: bool,
    pub(super) is_healthy: bool,
    pub(super) is_degraded: bool,
    /// Argo CD could not compare it, and reports a branch in place of a commit.
    pub(super) is_unknown: bool,
    pub(super) sources: Vec<TrackedSource>,
    pub(super) progress: Progress,
}

/// A branch, tag or version range that one of an Application's sources follows.
#[derive(Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TrackedSource {
    #[serde(rename = "repoURL")]
    pub repository: String,
    pub chart: String,
    pub target_revision: String,
}

#[derive(Deserialize)]
struct Spec {
    source: Option<TrackedSource>,
    sources: Option<Vec<TrackedSource>>,
}

impl Observed {
    /// Reads an Application in the cache. A status that does not parse is an error: taken for
    /// empty, it would have the Application synced again.
    pub fn new(live: &Object, spec_changes: bool) -> Result<Self, Error> {
        let (State { sync, health }, progress) = (State::of(live)?, Progress::of(live)?);
        // The error's pointer would be taken for one into the set.
        let Spec { source, sources } =
            live.spec().map_err(|error| Error::invalid(error.message).context(live))?;
        Ok(Self {
            name: live.name().to_owned(),
            spec_changes,
            is_synced: sync.status == "Synced",
            is_healthy: health.status == "Healthy",
            is_degraded: health.status == "Degraded",
            is_unknown: !matches!(&*sync.status, "Synced" | "OutOfSync"),
            sources: sources.unwrap_or_else(|| Vec::from_iter(source)),
            progress,
        })
    }

    /// Its name, if this reconcile changes its spec.
    pub fn respecified(&self) -> Option<&str> {
        self.spec_changes.then_some(&self.name)
    }

    /// Whether its revisions are commits of the sources that it has now.
    pub(super) fn is_compared(&self) -> bool {
        !self.is_unknown && !self.progress.lagging
    }

    /// Each source, with the revision that Argo CD last saw there.
    pub(super) fn revisions(&self) -> impl Iterator<Item = (&TrackedSource, &str)> {
        self.sources.iter().zip(self.progress.revisions.iter().map(String::as_str))
    }
}
