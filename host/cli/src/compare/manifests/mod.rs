//! Compares what Applications deploy. Only those whose inputs differ are rendered.

mod application;
mod ownership;
mod pairing;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use strew_applicationset::is_application;
use strew_engine::{Key, Object};
use strew_manifests::Renderer;

use super::resource::Deltas;
use super::{Comparison, Mask, Side, Subject};
use crate::finding::{Finding, Inputs};
use crate::fleet::{Fleet, title};
use crate::parallel::in_parallel;

/// How far a comparison goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// It names the Applications whose inputs differ.
    Applications,
    Manifests,
}

/// One Application, before and after.
#[derive(Default)]
struct Pair {
    states: [Option<Arc<Object>>; 2],
    /// What makes it, if a parent does.
    parent: Option<String>,
    /// The mask of a parent that has read Secrets.
    mask: Option<Arc<Mask>>,
}

/// What the comparisons of all pairs share.
struct Comparing<'a> {
    fleets: [&'a Fleet; 2],
    renderer: &'a Renderer,
    depth: Depth,
    deltas: Deltas,
    /// The changed files that no Application has been found to read.
    unread: Mutex<BTreeSet<PathBuf>>,
    /// Each path that a source names in a repository which is not local, with its URL.
    remote_paths: Mutex<BTreeMap<String, String>>,
}

impl Comparison {
    /// Takes the files that Applications read out of `changed_files`. Gives each path that a source
    /// names in a repository which no checkout answers, with its URL.
    pub fn add_manifests(
        &mut self,
        fleets: [&Fleet; 2],
        sides: [&Side; 2],
        renderer: &Renderer,
        depth: Depth,
        changed_files: &mut BTreeSet<PathBuf>,
    ) -> Result<BTreeMap<String, String>> {
        let pairs = self.pairs(fleets, sides);
        let (deltas, remote_paths) = Default::default();
        let comparing = Comparing {
            fleets,
            renderer,
            depth,
            deltas,
            unread: Mutex::new(std::mem::take(changed_files)),
            remote_paths,
        };
        let mut arrivals = Vec::new();
        for outcome in in_parallel("rendering", &pairs, |pair| comparing.compare(pair))? {
            self.resources.extend(outcome.changes);
            self.findings.extend(outcome.findings);
            self.cluster_names.extend(outcome.cluster);
            arrivals.extend(outcome.arrivals);
        }
        super::sort(&mut self.resources);
        let applications: Vec<_> = pairs.iter().filter_map(|pair| pair.states[1].clone()).collect();
        self.findings.extend(ownership::shared(&arrivals, &applications, fleets[1], renderer)?);

        // Where an Application has been compared, that says more than that it could not be followed.
        let compared: BTreeSet<_> = self.findings.iter().map(|it| it.subject.clone()).collect();
        let unfollowed = fleets[1].findings.iter().filter(|it| !compared.contains(&it.subject));
        self.findings.extend(unfollowed.cloned());
        let followed: BTreeSet<_> = fleets[1].findings.iter().map(|it| &it.subject).collect();
        let widen = |mut finding: Finding| {
            if followed.contains(&finding.subject) {
                finding.inputs = finding.inputs.min(Inputs::Unknown);
            }
            finding
        };
        self.findings = std::mem::take(&mut self.findings).into_iter().map(widen).collect();
        *changed_files = comparing.unread.into_inner();
        Ok(comparing.remote_paths.into_inner())
    }

    /// Every Application stays as it was, unless one of the changes is to it.
    fn pairs(
        &self,
        fleets @ [before, after]: [&Fleet; 2],
        [earlier, later]: [&Side; 2],
    ) -> Vec<Pair> {
        let unchanged = |(key, old): (Key, &Arc<Object>)| {
            (key, Pair { states: [Some(old.clone()), Some(old.clone())], ..Pair::default() })
        };
        let mut pairs: BTreeMap<_, _> = before.applications().into_iter().map(unchanged).collect();
        for application in &before.by_hand {
            pairs.entry(application.key()).or_default().states[1] = None;
        }
        for application in &after.by_hand {
            pairs.entry(application.key()).or_default().states[1] = Some(application.clone());
        }
        let mut deleted = Vec::new();
        for change in &self.changes {
            let Subject::Object { states: [old, new], .. } = &change.subject else { continue };
            let Some(key) =
                new.iter().chain(old).find(|it| is_application(&it.kind)).map(|it| it.key())
            else {
                continue;
            };
            // Another may be created under the same name, and that starts from nothing.
            if new.is_none() {
                pairs.remove(&key);
                deleted.push((key, Pair { states: [old.clone(), None], ..Pair::default() }));
            } else {
                let states = &mut pairs.entry(key).or_default().states;
                *states = [old.clone().or(states[0].take()), new.clone()];
            }
        }

        let mut parents = HashMap::new();
        for (fleet, side) in fleets.into_iter().zip([earlier, later]) {
            for rendering in &fleet.renderings {
                let mask = Some(side.mask(earlier, rendering)).filter(|mask| mask.hides_values());
                let children = rendering.objects.iter().chain(&rendering.pruned);
                let origin = Arc::new((title(&rendering.parent), mask));
                parents.extend(
                    children
                        .filter(|it| is_application(&it.kind))
                        .map(|it| (it.key(), origin.clone())),
                );
            }
        }
        let with_parent = |(key, pair): (Key, Pair)| match parents.get(&key).map(Arc::as_ref) {
            Some((parent, mask)) => {
                Pair { parent: Some(parent.clone()), mask: mask.clone(), ..pair }
            }
            None => pair,
        };
        deleted.into_iter().chain(pairs).map(with_parent).collect()
    }
}
