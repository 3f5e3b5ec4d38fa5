//! A parent, as its modules are shown it.

use strew_sandbox::Parent;

use crate::{CONTROLS, Object};

pub fn as_shown(parent: &Object) -> Parent {
    let mut shown = Object::new(parent.kind.clone(), parent.metadata.clone());
    shown.remove_copies();
    let mut metadata = shown.metadata;
    // Else each pause or approval would have the parent evaluated again.
    CONTROLS.iter().for_each(|key| metadata.annotations.remove(key));
    Parent {
        api_version: parent.kind.api_version.to_string(),
        kind: parent.kind.name.to_string(),
        namespace: parent.namespace().to_owned(),
        name: parent.name().to_owned(),
        uid: metadata.uid.unwrap_or_default().into(),
        labels: metadata.labels.pairs(),
        annotations: metadata.annotations.pairs(),
    }
}
