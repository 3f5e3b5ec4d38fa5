//! Tells the failures that a change causes from those that were there before it.

use std::collections::{BTreeMap, HashSet};

use strew_engine::Rendering;
use strew_sandbox::{Error, ErrorKind};

use super::{Comparison, Side, some_of};
use crate::finding::{Class, Finding, Inputs};
use crate::input::{Identity, identity};

pub(super) const ADD_FLEET: &str = "add the output of `strew snapshot` to the PATHs, or use --live";

impl Side<'_> {
    /// Whether a parent of the later side fails in a way that it did not on this one. What strew
    /// could not read always counts, since Argo CD may have no such trouble.
    pub fn is_broken_by(&self, later: &Rendering) -> bool {
        let old = self.rendering_of(&later.parent);
        let known: HashSet<_> =
            old.iter().flat_map(|it| &it.problems).map(|it| &it.message).collect();
        let made_nothing = old.is_some_and(|it| it.objects.is_empty() && !it.problems.is_empty());
        let is_old =
            |message| known.contains(message) || (made_nothing && later.objects.is_empty());
        later.problems.iter().any(|it| it.kind == ErrorKind::Unavailable || !is_old(&it.message))
    }

    /// The problems of the clusters on which one of this side's parents newly fails.
    pub fn new_failures(&self, earlier: &Self, rendering: &Rendering) -> Vec<Error> {
        let all = rendering.failing.iter();
        let new = all.filter(|(it, problem)| {
            self.class_of(earlier, rendering, it, problem) == Class::Failed
        });
        new.map(|(it, problem)| problem.clone().context(format_args!("cluster {it}"))).collect()
    }

    /// A cluster that failed before is no news, even if in other words: an edit moves a template's lines.
    fn class_of(
        &self,
        earlier: &Self,
        rendering: &Rendering,
        cluster: &str,
        problem: &Error,
    ) -> Class {
        let deployed = self.deployed.as_ref().and_then(|all| all.get(&identity(&rendering.parent)));
        let old = earlier.rendering_of(&rendering.parent).or(deployed);
        let old = old.and_then(|old| old.failing.get(cluster));
        let is_unread = |problem: &Error| problem.kind == ErrorKind::Unavailable;
        match old.map(is_unread).filter(|was_unread| *was_unread == is_unread(problem)) {
            None => Class::Failed,
            Some(true) => Class::NotChecked,
            Some(false) => Class::AlreadyFailing,
        }
    }
}

impl Comparison {
    /// A parent that newly fails says nothing of its children, or of theirs. Gives those parents.
    pub(super) fn set_failures_aside(
        &mut self,
        before: &Side,
        after: &Side,
        removed: &HashSet<Identity>,
    ) -> HashSet<Identity> {
        let mut unknown = HashSet::new();
        let mut add = |class, Rendering { parent, problems, objects, .. }: &Rendering, inputs| {
            let mut cause = problems[0].message.clone();
            cause.extend(
                (problems.len() > 1).then(|| format!(" (and {} more)", problems.len() - 1)),
            );
            self.findings.insert(Finding::new(class, parent, cause, inputs));
            if class == Class::Failed {
                unknown.insert(identity(parent));
            }
            if class == Class::Failed || (class == Class::AlreadyFailing && objects.is_empty()) {
                self.failed.insert(parent.to_string());
            }
        };
        for rendering in after.renderings.iter().filter(|it| !it.problems.is_empty()) {
            match before.is_broken_by(rendering) {
                true => add(Class::Failed, rendering, Inputs::Changed),
                // The children that it once made are still there, and are not known.
                false => add(Class::AlreadyFailing, rendering, Inputs::Unknown),
            }
        }
        for rendering in before.renderings.iter().filter(|it| !it.problems.is_empty()) {
            let later = after.rendering_of(&rendering.parent);
            if rendering.problems.iter().any(|problem| problem.kind == ErrorKind::Unavailable) {
                if later.is_none_or(|it| it.problems.is_empty()) {
                    add(Class::Failed, rendering, Inputs::Changed);
                }
            } else if removed.contains(&identity(&rendering.parent)) {
                add(Class::AlreadyFailing, rendering, Inputs::Changed);
            } else if later.is_some_and(|it| it.problems.is_empty()) {
                add(Class::Mended, rendering, Inputs::Changed);
            }
        }
        let all = before.renderings.iter().chain(after.renderings);
        let makers: Vec<_> = all.filter(|it| unknown.contains(&identity(&it.parent))).collect();
        unknown.extend(makers.iter().flat_map(|maker| &maker.objects).map(|made| identity(made)));
        unknown
    }

    /// A failure on one cluster says nothing against what the parent does on the others.
    pub(super) fn add_cluster_failures(
        &mut self,
        rendering: &Rendering,
        before: &Side,
        after: &Side,
    ) {
        let mut by_class = BTreeMap::<_, Vec<_>>::new();
        for (cluster, problem) in &rendering.failing {
            let class = after.class_of(before, rendering, cluster, problem);
            by_class.entry(class).or_default().push((cluster.as_str(), problem));
        }
        let earlier = before.rendering_of(&rendering.parent);
        if let Some(earlier) = earlier.filter(|it| !it.failing.is_empty()) {
            let served: HashSet<_> = rendering.objects.iter().map(|it| it.namespace()).collect();
            let all = earlier.failing.iter().map(|(cluster, problem)| (cluster.as_str(), problem));
            let mended =
                all.filter(|(it, _)| served.contains(it) && !rendering.failing.contains_key(*it));
            mended.for_each(|it| by_class.entry(Class::Mended).or_default().push(it));
        }
        for (class, failures) in by_class {
            let (first, problem) = failures[0];
            let mut cause = format!("cluster {first}: {}", problem.message);
            if let others @ [_, ..] = &failures[1..] {
                cause += &format!(" (also on {})", some_of(others.iter().map(|(it, _)| *it)));
            }
            let inputs = match class {
                Class::Failed | Class::Mended => Inputs::Changed,
                _ => earlier.is_some_and(|it| is_edited(it, rendering)).into(),
            };
            self.findings.insert(Finding::new(class, &rendering.parent, cause, inputs));
        }
    }

    /// Missing data must not look like an empty fleet. It fails the check if the change moves a
    /// parent from where it was, since then any number of children may be deleted.
    pub(super) fn add_unknown_placements(
        &mut self,
        before: &Side,
        after: &Side,
        removed: &HashSet<Identity>,
    ) {
        let gone = before.renderings.iter().filter(|it| removed.contains(&identity(&it.parent)));
        let kept = after.renderings.iter().filter(|it| it.problems.is_empty());
        let kept = kept.map(|it| (before.rendering_of(&it.parent), Some(it)));
        for (old, new) in gone.map(|it| (Some(it), None)).chain(kept) {
            let [was, is] = [old, new].map(|side| side?.unknown_placement.as_ref());
            let (Some(placement), Some(Rendering { parent, .. })) = (was.or(is), new.or(old))
            else {
                continue;
            };
            let finding = if was.is_some() && was != is {
                let cause = format!(
                    "it leaves {placement}, and the files do not say which clusters those are"
                );
                Finding::new(Class::Failed, parent, cause, Inputs::Changed)
            } else {
                let has_changed =
                    was != is || old.zip(new).is_none_or(|(old, new)| is_edited(old, new));
                let cause = "the files do not say which clusters it is placed on";
                Finding::new(Class::NotChecked, parent, cause, has_changed.into())
            };
            self.findings.insert(Finding { remedy: Some(ADD_FLEET.into()), ..finding });
        }
    }
}

fn is_edited(before: &Rendering, after: &Rendering) -> bool {
    !before.parent.definition().same_content(&after.parent.definition())
}
