//! Where an object stands in an app of apps: what renders it, and what it renders.

use std::collections::HashSet;

use strew_engine::Object;
use strew_manifests::Attempt;

use super::Answer;
use crate::fleet::{deploys, title};
use crate::input::identity;

impl Answer<'_> {
    /// An Application that no parent makes.
    pub(super) fn plain(&mut self, application: &Object, field: Option<&str>) {
        self.lines.push(match self.fleet.makers.get(&identity(application)) {
            Some(maker) => format!("{application} is rendered by {}", title(maker)),
            None if self.fleet.input.place_of(application).is_none() => {
                format!("{application} is in the cluster")
            }
            None => format!("{application} is written in the files{}", self.place(application, "")),
        });
        if let Some(path) = field {
            self.written_field(application, path);
        }
    }

    /// Goes up from an object to its root.
    pub(super) fn ancestors(&mut self, object: &Object) {
        let fleet = self.fleet;
        let above = |object: &Object| {
            let makes = |it: &&strew_engine::Rendering| {
                it.objects.iter().any(|it| identity(it) == identity(object))
            };
            let parent = fleet.renderings.iter().find(makes).map(|it| (&it.parent, "made"));
            parent.or_else(|| Some((fleet.makers.get(&identity(object))?, "rendered")))
        };
        let (mut seen, mut below) = (HashSet::from([identity(object)]), object);
        while let Some((maker, how)) =
            above(below).filter(|(maker, _)| seen.insert(identity(maker)))
        {
            // The first step up from a child is in the answer's first line.
            if !std::ptr::eq(below, object) || !self.lines[0].contains(&title(maker)) {
                let written = if fleet.makers.contains_key(&identity(maker)) {
                    String::new()
                } else {
                    self.place(maker, "")
                };
                self.say("above", format!("{below} is {how} by {}{written}", title(maker)));
            }
            below = maker;
        }
    }

    /// Goes down from an Application: its sources, and what comes of them.
    pub(super) fn descendants(&mut self, application: &Object) {
        let fleet = self.fleet;
        let is_own = |object: &&std::sync::Arc<Object>| {
            deploys(object)
                && fleet
                    .makers
                    .get(&identity(object))
                    .is_some_and(|it| it.key() == application.key())
        };
        let plan = fleet.plan(application);
        for source in plan.iter().flat_map(|plan| &plan.application.sources) {
            self.say("source", source.label());
        }
        let rendered: Vec<_> =
            fleet.definitions.values().filter(is_own).map(ToString::to_string).collect();
        self.list("renders", rendered.into_iter());
        let Some(renderer) = self.renderer else { return };
        match plan.and_then(|plan| renderer.render(&plan, Attempt::First)) {
            Ok(manifests) => manifests.resources.iter().for_each(|it| self.say("deploys", &it.id)),
            Err(error) => self.say("fails", error),
        }
    }
}
