//! Registries of images and charts, as Warehouses poll them and steps copy between them, and of
//! modules.
//!
//! Every answer is shared among those who have the same credentials for the same repository.

mod chart_index;
mod charts;
mod images;
mod manifest;
mod modules;
mod session;
mod signatures;
mod transfer;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::chart_index::ChartRelease;
pub use self::images::{Freshness, Image, Platform};
pub use self::modules::{ModuleError, ModuleImage, ModuleRegistries};
use self::session::Session;
pub use self::signatures::PublicKey;
pub use self::transfer::Artifact;
use crate::http::{self, Http};
use crate::shared::Shared;
use crate::{RateLimiter, Window};

const MAX_TAG_PAGES: usize = 10_000;

/// A user's name and password.
pub type Login = Option<(String, String)>;

/// It has no `Debug`, on purpose.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Repository {
    /// A host and perhaps a port.
    pub registry: String,
    pub path: String,
    pub login: Login,
    /// Accept any certificate.
    pub insecure: bool,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Http(#[from] http::Error),
    #[error("the server replied {status} about {subject}{}", if matches!(status, 401 | 403) { ": check the credentials" } else { "" })]
    Refused { status: u16, subject: String },
    #[error("{0}")]
    Unusable(String),
    #[error("tag {0:?}: {1}")]
    Tag(String, Box<Error>),
}

/// Which registries may be spoken to without TLS.
enum PlainHttp {
    /// Those on this machine or a private network, if TLS fails.
    Nearby,
    Only(Vec<String>),
}

pub struct Client {
    http: Arc<Http>,
    plain_http: PlainHttp,
    requests_per_second: f64,
    /// By registry.
    limiters: Mutex<HashMap<String, Option<RateLimiter>>>,
    sessions: Shared<Session, Error>,
    tags: Shared<Arc<[String]>, Error>,
    /// By tag, and by digest.
    images: Shared<Arc<Image>, Error>,
    indexes: Shared<Arc<chart_index::Index>, Error>,
}

#[derive(Deserialize)]
struct TagPage {
    tags: Option<Vec<String>>,
}

impl Client {
    /// The rate is for each registry. It remembers `images` of them.
    pub fn new(http: Arc<Http>, requests_per_second: f64, images: usize) -> Self {
        let (sessions, tags, indexes) = (Shared::new(1024), Shared::new(4096), Shared::new(256));
        Self {
            http,
            plain_http: PlainHttp::Nearby,
            requests_per_second,
            limiters: Mutex::default(),
            sessions,
            tags,
            images: Shared::new(images),
            indexes,
        }
    }

    /// All of them, or an error.
    pub fn tags(&self, repository: &Repository, window: Window) -> Result<Arc<[String]>, Error> {
        self.tags.since(repository, window.not_before, || {
            let (reading, mut all) = (self.reading(repository, window), Vec::new());
            let mut place = "tags/list?n=1000".to_owned();
            for _ in 0..MAX_TAG_PAGES {
                let reply = reading.get(&place)?;
                all.extend(
                    parse::<TagPage>(&reply.body, "a list of tags")?.tags.unwrap_or_default(),
                );
                let links = reply.header("link").into_iter().flat_map(|links| links.split(','));
                match links
                    .filter(|link| link.contains("next"))
                    .find_map(|link| Some(link.split_once('<')?.1.split_once('>')?.0))
                {
                    Some(next) => place = next.to_owned(),
                    None => return Ok(all.into()),
                }
            }
            Err(Error::Unusable(format!("the list of tags has more than {MAX_TAG_PAGES} pages")))
        })
    }
}

/// What Docker and Helm file their logins to a registry under.
pub fn login_name(registry: &str) -> &str {
    let is_docker_hub =
        matches!(registry, "docker.io" | "index.docker.io" | "registry-1.docker.io");
    if is_docker_hub { "https://index.docker.io/v1/" } else { registry }
}

/// Registries and the tools that fill them are written in Go, and so is what reads them elsewhere.
fn parse<T: DeserializeOwned>(json: &[u8], what: &str) -> Result<T, Error> {
    go_json::from_slice(json)
        .map_err(|_| Error::Unusable(format!("the server's reply is not {what}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_to_docker_hub_is_filed_where_helm_looks_for_it() {
        let names = ["docker.io", "registry-1.docker.io", "ghcr.io"].map(login_name);
        let hub = "https://index.docker.io/v1/";
        assert_eq!(names, [hub, hub, "ghcr.io"]);
    }
}
