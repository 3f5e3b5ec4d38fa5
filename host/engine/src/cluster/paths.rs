//! Where on the API server a kind's objects are.

use std::sync::Arc;

use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIResource, APIResourceList};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

use super::{ApiError, ApiServer};
use crate::{Key, Kind};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

impl ApiServer {
    /// The path of a kind's objects in one namespace, or in all if it is empty.
    pub(super) async fn collection_path(
        &self,
        kind: &Kind,
        namespace: &str,
    ) -> Result<String, ApiError> {
        let (group, resource) = (group_path(kind)?, self.resource(kind).await?);
        Ok(if resource.namespaced && !namespace.is_empty() {
            format!("{group}/namespaces/{}/{}", segment(namespace)?, resource.name)
        } else {
            format!("{group}/{}", resource.name)
        })
    }

    pub(super) async fn object_path(&self, kind: &Kind, key: &Key) -> Result<String, ApiError> {
        Ok(format!("{}/{}", self.collection_path(kind, &key.namespace).await?, segment(&key.name)?))
    }

    pub async fn is_namespaced(&self, kind: &Kind) -> Result<bool, ApiError> {
        Ok(self.resource(kind).await?.namespaced)
    }

    /// Whether the server is known to have the kind. It asks nothing.
    pub(crate) fn has_discovered(&self, kind: &Kind) -> bool {
        self.resources.lock().contains_key(kind)
    }

    /// A kind that is missing is asked for anew each time, since its CRD may yet be installed.
    async fn resource(&self, kind: &Kind) -> Result<Arc<APIResource>, ApiError> {
        if let Some(known) = self.resources.lock().get(kind) {
            return Ok(known.clone());
        }
        let discovered: APIResourceList = match self.send(Method::GET, &group_path(kind)?, "").await
        {
            Err(ApiError::Refused { code: 404, .. }) => {
                return Err(ApiError::NoSuchKind(kind.clone()));
            }
            reply => serde_json::from_str(&reply?)?,
        };
        let mut resources = discovered.resources.into_iter();
        let resource = resources.find(|each| {
            (each.kind == kind.name || each.name == kind.name) && !each.name.contains('/')
        });
        let resource = Arc::new(resource.ok_or_else(|| ApiError::NoSuchKind(kind.clone()))?);
        self.resources.lock().insert(kind.clone(), resource.clone());
        Ok(resource)
    }
}

fn group_path(kind: &Kind) -> Result<String, ApiError> {
    Ok(match kind.api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", segment(group)?, segment(version)?),
        None => format!("/api/{}", segment(&kind.api_version)?),
    })
}

/// Templates and modules choose these, so none may change the path's meaning.
fn segment(text: &str) -> Result<PercentEncode<'_>, ApiError> {
    if matches!(text, "" | "." | "..") || text.contains(['/', '%']) {
        return Err(ApiError::Path(text.to_owned()));
    }
    Ok(escape(text))
}

pub(super) fn escape(text: &str) -> PercentEncode<'_> {
    utf8_percent_encode(text, RESERVED)
}
