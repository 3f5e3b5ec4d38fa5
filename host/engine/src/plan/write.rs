//! The requests that change a cluster.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::Object;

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
        // A field whose text is as it was need not be parsed.
        let [before, mut revised] = [&*live, revised].map(|state| {
            let mut state = state.clone();
            state.retain(|field| live.raw(field) != revised.raw(field));
            to_value(&state)
        });
        // Else the loss of the last entry would take those too that the cache has not seen.
        for (field, map) in
            [("labels", &live.metadata.labels), ("annotations", &live.metadata.annotations)]
        {
            if !map.is_empty() && revised["metadata"][field].is_null() {
                revised["metadata"][field] = json!({});
            }
        }
        let mut patch = difference(&before, &revised);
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

    /// What it does, for people.
    pub(crate) fn action(&self) -> &'static str {
        match self {
            Self::Create(_) => "create",
            Self::Replace(_) | Self::Patch { .. } | Self::PatchStatus { .. } => "update",
            Self::Delete(_) | Self::DeleteLike(_) => "delete",
        }
    }

    /// What it does, in metrics.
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
    fn removing_the_only_label_or_annotation_spares_those_that_were_added_meanwhile() {
        for field in ["labels", "annotations"] {
            let live = json!({"metadata": {"uid": "u", field: {"only": "x"}}});
            let expected = json!({"metadata": {"uid": "u", field: {"only": null}}});
            assert_eq!(patch(live, json!({"metadata": {"uid": "u"}})), expected);
        }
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
