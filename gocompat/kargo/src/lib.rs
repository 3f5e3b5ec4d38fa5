//! What Kargo's controller and its steps must agree on, and that needs no cluster.

pub mod application;
mod artifacts;
pub mod template;
pub mod urls;

pub use artifacts::{
    Artifact, Artifacts, Chart, Commit, Discovered, DiscoveredCharts, DiscoveredCommit,
    DiscoveredCommits, DiscoveredImage, DiscoveredImages, FreightReference, Image, ObservedRefs,
    Origin, is_zero,
};

/// A step's alias is `TASK::STEP` if it came from a task. Gives the two, or no task.
pub fn split_alias(alias: &str) -> (&str, &str) {
    alias.split_once("::").filter(|(_, step)| !step.contains("::")).unwrap_or(("", alias))
}
