//! Why there is no object of some name.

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
        let mut guesses = Vec::new();
        for rendering @ Rendering { parent, facts, .. } in &fleet.renderings {
            for fact in facts {
                match fact {
                    Fact::Transformed { before, account, .. } if target.is(before) => {
                        self.say("because", format!("{parent} wants it, and {account}"));
                    }
                    // A row that was dropped never got a name, but most names hold their cluster's.
                    Fact::Dropped(row) => {
                        let mut clusters = row
                            .provenance
                            .iter()
                            .filter_map(|it| it.strip_prefix("cluster ")?.split(' ').next());
                        if let Some(cluster) = clusters
                            .find(|it| format!("-{}-", target.name).contains(&format!("-{it}-")))
                        {
                            guesses.push(format!(
                                "{parent} leaves cluster {cluster} out: {}",
                                row.reason
                            ));
                        }
                    }
                    _ => {}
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
