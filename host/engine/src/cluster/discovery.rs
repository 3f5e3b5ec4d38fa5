//! All that a server says of itself: its version and its kinds.

use futures::future::try_join_all;
use http::Method;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroupList, APIResourceList};
use k8s_openapi::apimachinery::pkg::version::Info;
use serde::de::DeserializeOwned;

use super::{ApiError, ApiServer};
use crate::Kind;

pub struct Discovery {
    /// Such as `v1.34.3+k3s1`.
    pub version: String,
    /// Each kind in each of its versions, with whether it is namespaced.
    pub kinds: Vec<(Kind, bool)>,
}

impl ApiServer {
    /// Blocks. A group whose own server is down is left out, with a warning.
    pub fn discover(&self) -> Result<Discovery, ApiError> {
        self.runtime().block_on(async {
            let info: Info = self.fetch("/version").await?;
            let APIGroupList { groups, .. } = self.fetch("/apis").await?;
            let versions = groups.into_iter().flat_map(|group| group.versions);
            let paths = versions.map(|version| format!("/apis/{}", version.group_version));
            let paths = paths.chain(["/api/v1".to_owned()]);
            let kinds = try_join_all(paths.map(|path| self.kinds_at(path))).await?.concat();
            Ok(Discovery { version: info.git_version, kinds })
        })
    }

    async fn kinds_at(&self, path: String) -> Result<Vec<(Kind, bool)>, ApiError> {
        let APIResourceList { group_version, resources } = match self.fetch(&path).await {
            Err(ApiError::Refused { code: 404 | 503, message }) => {
                tracing::warn!("the kinds at {path} are not known: {message}");
                return Ok(Vec::new());
            }
            listed => listed?,
        };
        let whole = resources.into_iter().filter(|resource| !resource.name.contains('/'));
        Ok(whole.map(|it| (Kind::new(&group_version, &it.kind), it.namespaced)).collect())
    }

    async fn fetch<T: DeserializeOwned>(&self, path: &str) -> Result<T, ApiError> {
        Ok(serde_json::from_str(&self.send(Method::GET, path, "").await?)?)
    }
}
