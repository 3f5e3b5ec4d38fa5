//! Tells the annotations that a person set with kubectl from those that came with a manifest.

use std::collections::BTreeSet;

use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{ApiError, ApiServer};
use crate::{Key, Kind, Object};

/// The field managers of the commands that change an object in place.
const BY_HAND: [&str; 3] = ["kubectl-annotate", "kubectl-edit", "kubectl-patch"];

#[derive(Deserialize)]
struct Managed {
    metadata: ObjectMeta,
}

impl ApiServer {
    /// An object, and the keys of those of its annotations that applying a manifest would leave.
    pub(crate) async fn get_with_manual_annotations(
        &self,
        kind: &Kind,
        key: &Key,
    ) -> Result<(Object, BTreeSet<String>), ApiError> {
        let json = self.send(Method::GET, &self.object_path(kind, key).await?, "").await?;
        let entries = serde_json::from_str::<Managed>(&json)?.metadata.managed_fields;
        let mut keys = BTreeSet::new();
        for entry in entries.into_iter().flatten() {
            let is_manual = entry.manager.is_some_and(|name| BY_HAND.contains(&&*name));
            let fields = entry.fields_v1.filter(|_| is_manual).unwrap_or_default().0;
            let owned = fields["f:metadata"]["f:annotations"].as_object().into_iter().flatten();
            keys.extend(owned.filter_map(|(field, _)| Some(field.strip_prefix("f:")?.to_owned())));
        }
        Ok((Object::parse(kind.clone(), &json)?, keys))
    }
}
