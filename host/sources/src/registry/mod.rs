//! Registries of images and charts, as Warehouses poll them and steps copy between them.
//!
//! Every answer is shared among those who have the same credentials for the same repository.

mod charts;
mod images;
mod manifest;
mod session;
mod transfer;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;

pub use self::charts::ChartRelease;
pub use self::images::{Freshness, Image, Platform};
use self::session::Session;
pub use self::transfer::Artifact;
use crate::http::{self, Http};
use crate::shared::Shared;
use crate::{RateLimiter, Window};

const MAX_TAG_PAGES: usize = 10_000;

/// It has no `Debug`, on purpose.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Repository {
    /// A host and perhaps a port.
    pub registry: String,
    pub path: String,
    pub login: Option<(String, String)>,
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
}

pub struct Client {
    http: Arc<Http>,
    requests_per_second: f64,
    /// By registry.
    limiters: Mutex<HashMap<String, Option<RateLimiter>>>,
    sessions: Shared<Session, Error>,
    tags: Shared<Arc<[String]>, Error>,
    /// By tag, and by digest.
    images: Shared<Arc<Image>, Error>,
    indexes: Shared<Arc<charts::Index>, Error>,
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

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8], what: &str) -> Result<T, Error> {
    serde_json::from_slice(json)
        .map_err(|_| Error::Unusable(format!("the server's reply is not {what}")))
}
