//! What was read to make an object, and the other way round: what an input or a placement leads to.

use std::collections::BTreeSet;

use strew_engine::{Forecast, Object, Outlook, Read, Rendering};

use super::Answer;
use crate::predict::Target;

impl Answer<'_> {
    /// What was read for one child, and how its evaluation failed if it did.
    pub(super) fn reads_of(&mut self, rendering: &Rendering, child: &Object) {
        let own =
            rendering.reads().filter(|it| it.child.as_ref().is_none_or(|it| *it == child.key()));
        let lines: BTreeSet<_> = own.map(|read| self.describe(read)).collect();
        self.list("reads", lines.into_iter());
        if let Some(problem) = rendering.failing.get(child.namespace()) {
            self.say("fails", &problem.message);
        }
    }

    /// All that is made from an object which is only read, such as a ConfigMap.
    pub(super) fn readers(&mut self, target: &Target) {
        let (mut found, mut readers) = (BTreeSet::new(), BTreeSet::new());
        for rendering @ Rendering { parent, .. } in &self.fleet.renderings {
            for read in rendering.reads().filter(|read| target.names(&read.kind, &read.key)) {
                found.insert(self.describe(read));
                readers.insert(match &read.child {
                    Some(child) => format!("{parent}, for cluster {}", child.namespace),
                    None => parent.to_string(),
                });
            }
        }
        self.is_found = !readers.is_empty();
        self.lines.push(match readers.len() {
            0 => format!("no template or generator reads {target}"),
            _ => format!("templates or generators read {}", Vec::from_iter(found).join(" and ")),
        });
        self.list("read by", readers.into_iter());
    }

    /// What a placement chooses, or what it makes of one cluster.
    pub(super) fn forecast(&mut self, forecast: &Forecast, cluster: Option<&str>) {
        let Forecast { subject, outlook, clusters, left_out, .. } = forecast;
        let title = format!("{subject}{}", self.place(subject, ""));
        if let Some(cluster) = cluster {
            self.is_found = clusters.iter().any(|chosen| chosen == cluster);
            let verb = if self.is_found { "chooses" } else { "does not choose" };
            self.lines.push(format!("{title} {verb} cluster {cluster}"));
            if !self.is_found {
                self.say(
                    "because",
                    forecast.why_not(cluster).unwrap_or("no cluster has that name".into()),
                );
            }
        } else {
            self.lines.push(format!("{title} chooses {} clusters", clusters.len()));
            self.list("chooses", clusters.iter().cloned());
            let reasons = left_out.iter().map(|(reason, all)| match all.len() - 1 {
                0 => format!("{}: {subject} {reason}", all[0]),
                more => format!("{} and {more} more: {subject} {reason}", all[0]),
            });
            self.list("not", reasons);
        }
        match outlook {
            Outlook::Exact => {}
            Outlook::Estimate => self.say("note", "that is an estimate"),
            Outlook::NoFleet => {
                self.say("note", "that is not predicted: the files hold no cluster")
            }
            Outlook::Misconfigured(cause) => {
                self.say("note", format!("it is misconfigured: {cause}"))
            }
            Outlook::Skipped(cause) | Outlook::Unknown(cause) => {
                self.say("note", format!("that is not predicted: {cause}"))
            }
        }
        let followers = self.fleet.renderings.iter().filter(|it| follows(it, forecast));
        self.list("places", Vec::from_iter(followers.map(|it| it.parent.to_string())).into_iter());
    }

    fn describe(&self, Read { kind, key, exists, .. }: &Read) -> String {
        let object = Object::blank(kind.clone(), &key.namespace, &key.name);
        match exists {
            true => format!("{object}{}", self.place(&object, "")),
            false => format!("{object}, which does not exist"),
        }
    }
}

/// Whether a parent goes by a forecast: it has read the subject, or what that is expected to write.
pub(super) fn follows(rendering: &Rendering, Forecast { subject, objects, .. }: &Forecast) -> bool {
    let mut shared = rendering.reads().filter(|read| read.child.is_none());
    shared.any(|read| read.is_of(subject) || objects.iter().any(|object| read.is_of(object)))
}
