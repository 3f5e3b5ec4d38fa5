//! Compares what is wanted with what exists. Nothing here touches a cluster.

use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Object;

/// What may be done besides creating.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub update: bool,
    pub delete: bool,
}

/// What it would take to give one parent the children that it wants.
#[derive(Default)]
pub struct Plan {
    /// In the order in which the children were wanted.
    pub changes: Vec<Change>,
    /// Its children that are no longer wanted. Prune them only once every change has succeeded.
    pub prunes: Vec<Arc<Object>>,
}

pub enum Change {
    Create(Arc<Object>),
    Update {
        live: Arc<Object>,
        revised: Box<Object>,
    },
    /// The object exists, and is not this parent's to change.
    Conflict(String),
}

impl Plan {
    /// `wanted` must come from a complete evaluation. Children that are `spared` are left alone.
    ///
    /// `namesake` finds an object that the parent does not own. `revise` gives what a live object
    /// should become, unless it is that already, or says why it must not be touched.
    pub fn new<'a, E>(
        wanted: impl Iterator<Item = &'a Arc<Object>>,
        spared: impl Iterator<Item = &'a Arc<Object>>,
        owned: &[Arc<Object>],
        policy: Policy,
        namesake: impl Fn(&Object) -> Result<Option<Arc<Object>>, E>,
        revise: impl Fn(&Object, &Object) -> Result<Option<Object>, String>,
    ) -> Result<Self, E> {
        let identity = |object: &'a Object| (object.namespace(), object.name());
        let mut kept: HashSet<_> = spared.map(|object| identity(object)).collect();
        let mut plan = Self::default();
        for wanted in wanted {
            kept.insert(identity(wanted));
            let place =
                owned.binary_search_by(|own| (own.namespace(), own.name()).cmp(&identity(wanted)));
            let live = match place {
                Ok(_) if !policy.update => continue,
                Ok(place) => Some(owned[place].clone()),
                Err(_) => namesake(wanted)?,
            };
            plan.changes.extend(match live {
                None => Some(Change::Create(wanted.clone())),
                Some(live) => match revise(wanted, &live) {
                    Ok(revised) => {
                        revised.map(|revised| Change::Update { live, revised: revised.into() })
                    }
                    Err(reason) => Some(Change::Conflict(reason)),
                },
            });
        }
        let unwanted = owned.iter().filter(|own| !kept.contains(&(own.namespace(), own.name())));
        plan.prunes.extend(unwanted.filter(|_| policy.delete).cloned());
        Ok(plan)
    }
}

/// One request to the API server. Each fails if it is not meeting the object that it was made for.
#[derive(Clone)]
pub enum Write {
    Create(Arc<Object>),
    /// All but the status, on condition that the resourceVersion is still this object's.
    Replace(Arc<Object>),
    Patch {
        live: Arc<Object>,
        patch: Value,
    },
    PatchStatus {
        live: Arc<Object>,
        patch: Value,
    },
    Delete(Arc<Object>),
    /// All of this one's kind and namespace that have its labels.
    DeleteLike(Arc<Object>),
}

impl Write {
    /// Changes only what differs, so that whatever the cache left out of `live` survives.
    pub fn update(live: Arc<Object>, revised: &Object) -> Self {
        let mut revised = to_value(revised);
        // Else the loss of the last label would take those too that the cache left out.
        if !live.metadata.labels.is_empty() && revised["metadata"]["labels"].is_null() {
            revised["metadata"]["labels"] = json!({});
        }
        let mut patch = difference(&to_value(&*live), &revised);
        let is_guarded = rests_on_what_was_seen(&patch);
        patch["metadata"]["uid"] = json!(live.metadata.uid);
        if is_guarded {
            patch["metadata"]["resourceVersion"] = json!(live.metadata.resource_version);
        }
        Self::Patch { live, patch }
    }

    /// The write that makes an edit, unless it changes nothing.
    pub fn edit(live: &Arc<Object>, edit: impl FnOnce(&mut Object)) -> Option<Self> {
        let mut revised = Object::clone(live);
        edit(&mut revised);
        (!revised.same_content(live)).then(|| Self::update(live.clone(), &revised))
    }

    /// The write that turns one status into another, unless they are equal.
    pub fn status<S: Serialize + PartialEq>(live: &Arc<Object>, old: &S, new: &S) -> Option<Self> {
        (old != new).then(|| {
            let status = difference(&to_value(old), &to_value(new));
            let patch = json!({"metadata": {"uid": live.metadata.uid}, "status": status});
            Self::PatchStatus { live: live.clone(), patch }
        })
    }

    pub(crate) fn verb(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Replace(_) => "update",
            Self::Patch { .. } => "patch",
            Self::PatchStatus { .. } => "status",
            Self::Delete(_) | Self::DeleteLike(_) => "delete",
        }
    }

    pub fn object(&self) -> &Arc<Object> {
        let (Self::Create(object)
        | Self::Replace(object)
        | Self::Patch { live: object, .. }
        | Self::PatchStatus { live: object, .. }
        | Self::Delete(object)
        | Self::DeleteLike(object)) = self;
        object
    }
}

/// A merge patch replaces a list whole, with whatever others have since put in it, and a field
/// beside `spec` is a request that the status called for. Other patches need not conflict with a
/// status that changes all the time.
fn rests_on_what_was_seen(patch: &Value) -> bool {
    fn has_list(value: &Value) -> bool {
        value.is_array() || value.as_object().is_some_and(|map| map.values().any(has_list))
    }
    let mut fields = patch.as_object().into_iter().flat_map(|map| map.keys());
    has_list(patch)
        || patch["metadata"]
            .get("finalizers")
            .or(patch["metadata"].get("ownerReferences"))
            .is_some()
        || fields.any(|field| field != "metadata" && field != "spec")
}

fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}

/// The JSON merge patch (RFC 7386) from one value to another.
fn difference(old: &Value, new: &Value) -> Value {
    let (Value::Object(old), Value::Object(new)) = (old, new) else { return new.clone() };
    let removed =
        old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), Value::Null));
    let changed = new.iter().filter_map(|(key, value)| match old.get(key) {
        Some(before) if before == value => None,
        before => Some((key.clone(), difference(before.unwrap_or(&Value::Null), value))),
    });
    removed.chain(changed).collect::<Map<_, _>>().into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    fn object(written: Value) -> Arc<Object> {
        Arc::new(Object::parse(Kind::CONFIG_MAP, &written.to_string()).unwrap())
    }

    fn patch(live: Value, revised: Value) -> Value {
        let Write::Patch { patch, .. } = Write::update(object(live), &object(revised)) else {
            panic!("an update is a patch");
        };
        patch
    }

    #[test]
    fn a_patch_holds_only_the_differences_and_the_uid() {
        let metadata = json!({"name": "a", "uid": "u", "resourceVersion": "7"});
        let live = json!({"metadata": metadata, "spec": {"same": [1], "gone": 2, "other": 3}});
        let revised = json!({"metadata": metadata, "spec": {"same": [1], "other": 4}});
        let expected = json!({"metadata": {"uid": "u"}, "spec": {"gone": null, "other": 4}});
        assert_eq!(patch(live, revised), expected);
    }

    #[test]
    fn a_list_or_a_request_is_tied_to_the_version_that_was_seen() {
        let metadata = json!({"uid": "u", "resourceVersion": "7"});
        for (field, value) in [("spec", json!({"list": [1]})), ("operation", json!({"sync": {}}))] {
            let revised = json!({"metadata": metadata, field: value});
            assert_eq!(patch(json!({"metadata": metadata}), revised.clone()), revised);
        }
    }

    #[test]
    fn a_change_of_finalizers_is_tied_to_the_version_that_was_seen() {
        let live = json!({"metadata": {"uid": "u", "resourceVersion": "7", "finalizers": ["f"]}});
        let revised = json!({"metadata": {"uid": "u", "resourceVersion": "7"}});
        let expected =
            json!({"metadata": {"uid": "u", "resourceVersion": "7", "finalizers": null}});
        assert_eq!(patch(live, revised), expected);
    }
}
