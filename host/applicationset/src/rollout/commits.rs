//! What a set's revision is made of: its Applications' specs, and a commit for each source.
//!
//! Applications see a new commit one by one. The first to report it begins a revision, and every
//! sync of that revision is pinned to it, so that no wave gets what the earlier ones have not had.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use strew_engine::rollout::fingerprint;

use super::{ApplicationStatus, Observed};

/// It is kept in the rollout's record, which has to fit an annotation, so it holds fingerprints.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Basis {
    /// Of the wanted specs, as they were when one last changed.
    pub specs: String,
    /// By source: its commit, and then those that it has superseded.
    commits: BTreeMap<String, Vec<String>>,
}

/// The commits that a revision's syncs are pinned to, by the fingerprint of their source.
pub struct Pins(HashMap<String, String>);

impl Basis {
    /// Takes in what the Applications report, and says whether a known source has a new commit.
    pub fn follow(&mut self, applications: &[Observed]) -> bool {
        let mut reports = BTreeMap::<_, Vec<_>>::new();
        for application in applications {
            for source in &application.sources {
                reports.entry(short(source)).or_default();
            }
            for (source, commit) in application.revisions().filter(|_| application.is_compared()) {
                let report = (application.progress.reconciled.as_deref(), short(&commit));
                reports.entry(short(source)).or_default().push(report);
            }
        }
        let (earlier, mut has_moved) = (std::mem::take(&mut self.commits), false);
        for (source, reports) in reports {
            let known = earlier.get(&source).map_or(&[][..], Vec::as_slice);
            let commits = next_commits(known, &reports);
            has_moved |= !known.is_empty() && known.first() != commits.first();
            self.commits.extend((!commits.is_empty()).then_some((source, commits)));
        }
        has_moved
    }

    /// Finds each commit's full name among those that are reported or have been recorded.
    pub fn pins(&self, applications: &[Observed], recorded: &[ApplicationStatus]) -> Pins {
        let reported = applications.iter().flat_map(|it| &it.progress.revisions);
        let all = BTreeSet::from_iter(
            reported.chain(recorded.iter().flat_map(|it| &it.target_revisions)),
        );
        let names: HashMap<_, _> = all.into_iter().map(|commit| (short(commit), commit)).collect();
        let pins = self.commits.iter().filter_map(|(source, commits)| {
            Some((source.clone(), names.get(commits.first()?)?.to_string()))
        });
        Pins(pins.collect())
    }
}

impl Pins {
    /// A commit for each of an Application's sources, or none while one of them is unknown.
    pub fn of(&self, application: &Observed) -> Vec<String> {
        let pins = application.sources.iter().map(|source| self.0.get(&short(source)).cloned());
        pins.collect::<Option<_>>().unwrap_or_default()
    }
}

/// A source's commit, and then the superseded ones, given when each report was made.
fn next_commits(known: &[String], reports: &[(Option<&str>, String)]) -> Vec<String> {
    let unknown = reports.iter().filter(|(_, commit)| !known.contains(commit)).max();
    // A branch may be forced back, which shows when no Application has its last commit any more.
    let is_abandoned = !reports.iter().any(|(_, commit)| Some(commit) == known.first());
    let Some((_, newest)) = unknown.or(reports.iter().max().filter(|_| is_abandoned)) else {
        return known.to_vec();
    };
    let superseded = reports.iter().map(|(_, commit)| commit).chain(known.first());
    let superseded = BTreeSet::from_iter(superseded.filter(|commit| *commit != newest));
    std::iter::once(newest).chain(superseded).cloned().collect()
}

fn short(value: &impl Serialize) -> String {
    format!("{:.10}", fingerprint(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_report_of_a_commit_moves_its_source_and_late_ones_of_the_old_do_not() {
        for (known, reported, expected) in [
            ("", "a", "a"),
            ("", "b a", "a b"),
            ("a", "a b", "b a"),
            ("b a", "b a", "b a"),
            ("b a", "c a b", "c a b"),
            ("b a", "", "b a"),
            ("b a", "a a", "a b"),
        ] {
            let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
            let times = ["1", "2", "3"].into_iter().map(Some);
            let reports = Vec::from_iter(times.zip(words(reported)));
            assert_eq!(
                next_commits(&words(known), &reports),
                words(expected),
                "{known}: {reported}"
            );
        }
    }
}
