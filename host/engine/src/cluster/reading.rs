use std::pin::pin;
use std::time::Duration;

use futures::AsyncBufReadExt;
use http::Method;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::paths::escape;
use super::{ApiError, ApiServer, TIMEOUT};
use crate::object::Untyped;
use crate::{Key, Kind, Object, Source};

const PAGE: usize = 500;
/// The server ends a watch after this long, so a longer silence is a dead connection.
const WATCH: Duration = Duration::from_secs(300);

pub(crate) struct WatchEvent {
    pub(crate) object: Object,
    /// None for a bookmark, which carries only a resourceVersion.
    pub(crate) exists: Option<bool>,
}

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

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    object: Untyped,
}

impl ApiServer {
    /// The object as it is at this moment, past every cache.
    pub async fn get(&self, kind: &Kind, key: &Key) -> Result<Option<Object>, ApiError> {
        match self.send(Method::GET, &self.object_path(kind, key).await?, "").await {
            Err(ApiError::Refused { code: 404, .. }) => Ok(None),
            reply => Ok(Some(Object::parse(kind.clone(), &reply?)?)),
        }
    }

    /// Every object, trimmed, and the resourceVersion of the listing. It asks for the latest state:
    /// a lagging server's cache could lack objects, which would look like their deletion.
    pub(crate) async fn list(&self, source: &Source) -> Result<(Vec<Object>, String), ApiError> {
        let query = self.query(source).await?;
        let (mut objects, mut next) = (Vec::new(), String::new());
        loop {
            let path = format!("{query}limit={PAGE}&continue={}", escape(&next));
            let reply = self.send(Method::GET, &path, "").await?;
            let page: Page = serde_json::from_str(&reply)?;
            for item in page.items.unwrap_or_default() {
                objects.push(source.cut(Object::parse(source.kind.clone(), item.get())?));
            }
            next = page.metadata.r#continue;
            if next.is_empty() {
                return Ok((objects, page.metadata.resource_version));
            }
        }
    }

    /// Passes on the changes after `version`, until the server ends the watch.
    pub(crate) async fn watch(
        &self,
        source: &Source,
        version: &str,
        mut take: impl FnMut(WatchEvent),
    ) -> Result<(), ApiError> {
        let path = format!(
            "{}watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
            self.query(source).await?,
            WATCH.as_secs(),
            escape(version),
        );
        let watch = async {
            let mut stream = pin!(
                self.client.request_stream(self.request(Method::GET, &path, "").await?).await?
            );
            let mut text = String::new();
            while stream.read_line(&mut text).await.map_err(ApiError::unreachable)? > 0 {
                let Line { r#type, object } = serde_json::from_str(&text)?;
                let object = object.of_kind(source.kind.clone());
                if r#type == "ERROR" {
                    return Err(kube::Error::Api(serde_json::from_str(&object.to_json())?).into());
                }
                let exists = (r#type != "BOOKMARK").then_some(r#type != "DELETED");
                take(WatchEvent { object, exists });
                text.clear();
            }
            Ok(())
        };
        tokio::time::timeout(WATCH + TIMEOUT, watch).await.map_err(ApiError::unreachable)?
    }

    /// The source's path and selectors, ready for more parameters.
    async fn query(&self, source: &Source) -> Result<String, ApiError> {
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
