//! Reading objects from the API server, past every cache.

use http::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::paths::escape;
use super::{ApiError, ApiServer};
use crate::{Key, Kind, Object, Source};

const PAGE: usize = 500;

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    resource_version: String,
    r#continue: String,
}

impl ApiServer {
    /// The object as it is at this moment.
    pub async fn get(&self, kind: &Kind, key: &Key) -> Result<Option<Object>, ApiError> {
        match self.send(Method::GET, &self.object_path(kind, key).await?, "").await {
            Err(ApiError::Refused { code: 404, .. }) => Ok(None),
            reply => Ok(Some(Object::parse(kind.clone(), &reply?)?)),
        }
    }

    /// The same, for a thread that runs no async tasks.
    pub fn get_blocking(&self, kind: &Kind, key: &Key) -> Result<Option<Object>, ApiError> {
        self.runtime().block_on(self.get(kind, key))
    }

    /// Every object, transformed, and the resourceVersion of the listing.
    pub(crate) async fn list(&self, source: &Source) -> Result<(Vec<Object>, String), ApiError> {
        let mut objects = Vec::new();
        let version = self.list_each(source, |object| objects.push(source.cut(object))).await?;
        Ok((objects, version))
    }

    /// Passes on every object as it arrives, and gives the resourceVersion of the listing. It asks
    /// for the latest state: a lagging server's cache could lack objects, which would look like
    /// their deletion.
    pub(crate) async fn list_each(
        &self,
        source: &Source,
        mut take: impl FnMut(Object),
    ) -> Result<String, ApiError> {
        let (query, mut next) = (self.query(source).await?, String::new());
        loop {
            let path = format!("{query}limit={PAGE}&continue={}", escape(&next));
            let reply = self.send(Method::GET, &path, "").await?;
            let page: Page = serde_json::from_str(&reply)?;
            for item in page.items.unwrap_or_default() {
                take(Object::parse(source.kind.clone(), item.get())?);
            }
            next = page.metadata.r#continue;
            if next.is_empty() {
                return Ok(page.metadata.resource_version);
            }
        }
    }

    /// The source's path and selectors, ready for more parameters.
    pub(super) async fn query(&self, source: &Source) -> Result<String, ApiError> {
        let namespace = source.namespace.as_deref().unwrap_or_default();
        let mut query = self.collection_path(&source.kind, namespace).await? + "?";
        if !source.labels.is_empty() {
            query += &format!("labelSelector={}&", escape(&source.labels.to_string()));
        }
        if let Some(name) = &source.name {
            let name = name.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
            query += &format!("fieldSelector=metadata.name%3D{}&", escape(&name));
        }
        Ok(query)
    }
}
