//! Compares what people write themselves: plain Applications, parents and projects.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use strew_applicationset::{as_written, is_application};
use strew_engine::Object;

use super::{Action, Change, Comparison, Field, Mask, fields};
use crate::apis::all_kinds;
use crate::fleet::{Fleet, title};
use crate::input::{Identity, identity};

/// The parent of an object that no Application renders.
const FILES: &str = "the files";

impl Comparison {
    /// `live` has the cluster's own copies of the later definitions, if it is the earlier side.
    pub fn add_definitions(&mut self, before: &Fleet, after: &Fleet, live: &[Arc<Object>]) {
        let live: BTreeMap<_, _> = live.iter().map(|object| (identity(object), object)).collect();
        let generated = after.renderings.iter().flat_map(|rendering| &rendering.objects);
        let generated: HashSet<_> = generated.map(|object| identity(object)).collect();
        let explained: HashSet<_> =
            self.changes.iter().map(|change| change.parent.clone()).collect();
        let (mask, mut applications) = (Mask::of(&[]), Vec::new());
        let all: BTreeSet<&Identity> =
            before.definitions.keys().chain(after.definitions.keys()).collect();
        for identity in all {
            let new = after.definitions.get(identity).map(|it| written(it));
            let old = before.definitions.get(identity).map(|it| written(it));
            let old = old.or_else(|| Some(as_if_written(live.get(identity)?, new.as_ref()?)));
            let maker = after.makers.get(identity).or(before.makers.get(identity));
            let parent = maker.map_or(FILES.to_owned(), |maker| title(maker));
            match (&old, &new) {
                (_, Some(_)) if generated.contains(identity) => {}
                (Some(old), Some(new)) if fields::are_equal(old, new) => {
                    self.unchanged += usize::from(is_application(&identity.0));
                }
                _ => {
                    let Some(change) = Change::new(parent, [old.as_ref(), new.as_ref()], &mask)
                    else {
                        continue;
                    };
                    match is_application(&identity.0) {
                        true => applications.push(change),
                        false => self.add_parent(change, &explained),
                    }
                }
            }
        }
        self.add_changes(applications);
        super::sort(&mut self.parents);
    }

    /// What shows in the changes of a parent's children is not told twice.
    fn add_parent(&mut self, mut change: Change, explained: &HashSet<String>) {
        change.find_fields();
        change.cluster = None;
        if explained.contains(&format!("{} {}", change.kind, change.title())) {
            let templates = || all_kinds().flat_map(|kinds| kinds.templates);
            let is_own =
                |field: &&Field| !templates().any(|template| field.path.starts_with(template));
            change.fields = change.fields.iter().filter(is_own).cloned().collect();
            if change.action != Action::Change || change.fields.is_empty() {
                return;
            }
        }
        self.parents.push(change);
    }
}

fn written(object: &Object) -> Arc<Object> {
    Arc::new(if is_application(&object.kind) { as_written(object) } else { object.definition() })
}

/// A live object without the metadata that others have added to what was applied.
fn as_if_written(live: &Object, file: &Object) -> Arc<Object> {
    let mut object = Arc::unwrap_or_clone(written(live));
    let (own, wanted) = (&mut object.metadata, &file.metadata);
    own.labels = own.labels.iter().filter(|(key, _)| wanted.labels.get(key).is_some()).collect();
    own.annotations =
        own.annotations.iter().filter(|(key, _)| wanted.annotations.get(key).is_some()).collect();
    own.finalizers.retain(|finalizer| wanted.finalizers.contains(finalizer));
    object.kind = file.kind.clone();
    Arc::new(object)
}
