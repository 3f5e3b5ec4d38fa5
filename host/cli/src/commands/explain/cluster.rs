//! What a cluster gets, and why it gets no more.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use strew_applicationset::is_application;
use strew_engine::{Fact, Object, Rendering};

use super::Answer;
use super::reads::follows;
use crate::apis::APIS;
use crate::fleet::{nearest, title};

/// What some parents have for one cluster.
#[derive(Default)]
struct Share<'a> {
    objects: Vec<&'a Arc<Object>>,
    /// Why this cluster was left out.
    reasons: Vec<String>,
    /// Why every cluster was.
    general: Vec<String>,
}

impl<'a> Answer<'a> {
    /// All that a cluster gets, from every parent and plain Application.
    pub(super) fn cluster(&mut self, cluster: &str) {
        let fleet = self.fleet;
        let (mut gets, mut lacks, mut generated) = (Vec::new(), Vec::new(), HashSet::new());
        for rendering in &fleet.renderings {
            let (Share { objects, reasons, .. }, parent) =
                (self.share(&[rendering], cluster), &rendering.parent);
            lacks.extend(
                reasons.first().filter(|_| objects.is_empty()).map(|it| format!("{parent}: {it}")),
            );
            gets.extend(
                objects.into_iter().map(|object| (object, format!("{object}, from {parent}"))),
            );
            generated.extend(rendering.objects.iter().map(Arc::as_ptr));
        }
        let plain =
            fleet.applications().into_values().filter(|it| !generated.contains(&Arc::as_ptr(it)));
        gets.extend(
            plain.filter(|it| self.clusters_of(it).contains(cluster)).map(|it| (it, title(it))),
        );

        self.is_found = !gets.is_empty();
        self.lines.push(match gets.len() {
            0 => format!("cluster {cluster} gets nothing"),
            count => format!("cluster {cluster} gets {count} objects"),
        });
        for (object, line) in &gets {
            self.say("gets", line);
            if self.renderer.is_some() && is_application(&object.kind) {
                self.descendants(object);
            }
        }
        lacks.iter().for_each(|reason| self.say("not from", reason));
        if gets.is_empty() && lacks.is_empty() {
            let made = fleet.renderings.iter().flat_map(|rendering| &rendering.objects);
            let known: BTreeSet<_> = made
                .chain(fleet.applications().into_values())
                .flat_map(|it| self.clusters_of(it))
                .collect();
            nearest(cluster, known.iter().map(String::as_str))
                .inspect(|name| self.say("nearest", name));
        }
    }

    /// What a cluster gets from one parent. `family` is that parent, and the parents that it makes.
    pub(super) fn cluster_from(&mut self, family: &[&'a Rendering], cluster: &str) {
        let (Share { objects, reasons, general }, parent) =
            (self.share(family, cluster), &family[0].parent);
        if !objects.is_empty() {
            self.lines
                .push(format!("cluster {cluster} gets {} objects from {parent}", objects.len()));
            return self.list("gets", objects.iter().map(ToString::to_string));
        }
        self.is_found = false;
        self.lines.push(format!(
            "cluster {cluster} gets nothing from {parent}{}",
            self.place(parent, "")
        ));
        let mut reasons = if reasons.is_empty() { general } else { reasons };
        reasons.dedup();
        if reasons.is_empty() {
            reasons.push("no generator or binding leads to a cluster of that name".into());
        }
        self.list("because", reasons.into_iter());
    }

    fn share(&self, family: &[&'a Rendering], cluster: &str) -> Share<'a> {
        let mark = format!("cluster {cluster}");
        let concerns = |provenance: &[String]| {
            provenance.iter().any(|it| *it == mark || it.starts_with(&format!("{mark} ")))
        };
        let is_there = |object: &Object| self.clusters_of(object).contains(cluster);
        let mut share = Share::default();
        for rendering in family {
            let mut keys = HashSet::new();
            for fact in &rendering.facts {
                for row in fact.dropped(Some(cluster)) {
                    if concerns(&row.provenance) {
                        share.reasons.push(row.reason);
                    } else if row.provenance.is_empty() {
                        share.general.push(row.reason);
                    }
                }
                match fact {
                    Fact::Made { object, row, .. } if concerns(&row.provenance) => {
                        _ = keys.insert(object)
                    }
                    Fact::Transformed { before, account, .. }
                        if keys.contains(&before.key()) || is_there(before) =>
                    {
                        share.reasons.push(account.clone());
                    }
                    _ => {}
                }
            }
            share.objects.extend(
                rendering.objects.iter().filter(|it| keys.contains(&it.key()) || is_there(it)),
            );
            let placements =
                self.fleet.context.forecasts.iter().filter(|it| follows(rendering, it));
            share.reasons.extend(placements.filter_map(|forecast| forecast.why_not(cluster)));
            let failure = rendering.problems.first().filter(|_| share.reasons.is_empty());
            let failure = rendering.failing.get(cluster).or(failure);
            share.reasons.extend(failure.map(|problem| format!("it fails: {}", problem.message)));
        }
        share
    }

    /// What an object calls its cluster, and that cluster's name.
    fn clusters_of(&self, object: &Object) -> BTreeSet<String> {
        let named = is_application(&object.kind).then(|| self.fleet.cluster_of(object)).flatten();
        APIS.iter().filter_map(|api| api.cluster_of(object)).chain(named).collect()
    }
}
