//! Why there is no object of some name.

use std::collections::BTreeSet;

use strew_engine::{Fact, Rendering};

use super::Answer;
use crate::fleet::nearest;
use crate::input::Manifest;
use crate::predict::Target;

impl Answer<'_> {
    pub(super) fn absence(&mut self, target: &Target) {
        let fleet = self.fleet;
        self.is_found = false;
        self.lines.push(format!("none of the {} parents makes {target}", fleet.renderings.len()));
        for Manifest { place, .. } in fleet.undeployed.iter().filter(|it| target.is(&it.object)) {
            self.say(
                "because",
                format!("{} defines it, but no root renders that file", place.file.name),
            );
        }
        // A row that was dropped never got a name, but most names hold their cluster's.
        let (clusters, mut guesses) = (parts_of(&target.name), Vec::new());
        for rendering @ Rendering { parent, facts, .. } in &fleet.renderings {
            for fact in facts {
                if let Fact::Transformed { before, account, .. } = fact
                    && target.is(before)
                {
                    self.say("because", format!("{parent} wants it, and {account}"));
                }
                for cluster in &clusters {
                    let is_about = |source: &String| {
                        source.strip_prefix("cluster ").and_then(|it| it.split(' ').next())
                            == Some(cluster)
                    };
                    let rows = fact.dropped(Some(cluster)).into_iter();
                    guesses.extend(rows.filter(|row| row.provenance.iter().any(is_about)).map(
                        |row| format!("{parent} leaves cluster {cluster} out: {}", row.reason),
                    ));
                }
            }
            guesses.extend(
                rendering
                    .all_problems()
                    .next()
                    .map(|problem| format!("{parent} fails: {}", problem.message)),
            );
        }
        guesses.extend(
            fleet.findings.iter().map(|finding| format!("{}: {}", finding.subject, finding.cause)),
        );
        if self.lines.len() == 1 {
            guesses.dedup();
            self.list("perhaps", guesses.into_iter());
            let made = fleet.renderings.iter().flat_map(|it| it.objects.iter().chain([&it.parent]));
            let alike = made
                .chain(fleet.applications().into_values())
                .filter(|it| it.kind.name == target.kind);
            nearest(&target.name, alike.map(|it| it.name()))
                .inspect(|name| self.say("nearest", name));
        }
    }
}

/// Each run of a name's words: `a`, `a-b` and `b`, for `a-b`.
fn parts_of(name: &str) -> BTreeSet<String> {
    let words = &Vec::from_iter(name.split('-'));
    (1..=words.len()).flat_map(|length| words.windows(length).map(|run| run.join("-"))).collect()
}
