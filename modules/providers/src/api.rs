//! Requests to a provider. Only a 404 ever means "absent": any other surprise is an error.

use std::fmt::{Display, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use strew_sdk::host::http::{Request, Response, Session};
use strew_sdk::{Error, Result, Value};

use crate::batch::Batcher;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// A provider's API, logged in to.
pub struct Api {
    pub(crate) session: Session,
    block: Value,
    batcher: Batcher,
}

/// A `GET` that is being put together. Whatever goes in is escaped.
#[derive(Clone)]
pub(crate) struct Get<'a> {
    api: &'a Api,
    url: String,
}

/// A response that knows what was asked, for errors.
pub(crate) struct Reply {
    url: String,
    pub response: Response,
}

impl Api {
    pub(crate) fn open(provider: &str, block: &Value) -> Result<Self> {
        let session = Session::open(provider, block)?;
        let session =
            session.ok_or_else(|| Error::invalid(format_args!("{provider} has no API")))?;
        Ok(Self { session, block: block.clone(), batcher: Batcher::default() })
    }

    /// Gives what `read` makes of each item, in order, with their requests made concurrently.
    pub fn each<I, T>(&self, items: &[I], read: impl Fn(&I) -> Result<T>) -> Result<Vec<T>> {
        self.batcher.each(items, read)
    }

    pub(crate) fn send(&self, request: Request) -> Result<Reply> {
        let request = request.within(&self.session);
        Ok(Reply { response: self.batcher.send(&request)?, url: request.url })
    }

    /// Another service, with the same settings.
    pub(crate) fn sibling(&self, provider: &str) -> Result<Self> {
        Self::open(provider, &self.block)
    }

    pub(crate) fn at<const N: usize>(&self, segments: [&str; N]) -> Get<'_> {
        Get { api: self, url: self.session.url.clone() }.then(segments)
    }
}

impl Get<'_> {
    pub fn then<'s>(mut self, segments: impl IntoIterator<Item = &'s str>) -> Self {
        for segment in segments {
            write!(self.url, "/{}", utf8_percent_encode(segment, RESERVED)).ok();
        }
        self
    }

    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        let joint = if self.url.contains('?') { '&' } else { '?' };
        let value = value.to_string();
        write!(self.url, "{joint}{key}={}", utf8_percent_encode(&value, RESERVED)).ok();
        self
    }

    /// A URL that the provider gave. The host sends credentials only to the provider's origin.
    pub fn moved_to(&self, url: String) -> Self {
        Self { url, api: self.api }
    }

    pub fn send(&self) -> Result<Reply> {
        // No escape keeps this step from leading to another of the provider's endpoints.
        if self.url.split(['/', '?']).any(|segment| segment == "..") {
            return Err(Error::invalid("a name or path must not contain `..`"));
        }
        let request = Request::get(&self.url).header("accept", "application/json");
        self.api.send(request)
    }

    pub fn get<T: DeserializeOwned>(&self) -> Result<T> {
        self.send()?.json()
    }

    pub fn find<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.send()?.found().map(|reply| reply.json()).transpose()
    }

    pub fn exists(&self) -> Result<bool> {
        Ok(self.send()?.found().map(|reply| reply.check()).transpose()?.is_some())
    }

    /// For a listing that has to exist.
    pub fn required<T>(&self, found: Option<T>) -> Result<T> {
        found.ok_or_else(|| refusal(&self.url, 404))
    }

    /// Every item of a listing, or None if its first page is not found. `read` gives a page's
    /// items and the request for the next.
    pub fn pages<T>(
        &self,
        mut read: impl FnMut(&Reply) -> Result<(Vec<T>, Option<Self>)>,
    ) -> Result<Option<Vec<T>>> {
        let Some(mut reply) = self.send()?.found() else { return Ok(None) };
        let mut all = Vec::new();
        loop {
            let (items, next) = read(&reply)?;
            let is_empty = items.is_empty();
            all.extend(items);
            let Some(next) = next else { return Ok(Some(all)) };
            let following = next.send()?;
            if next.url == reply.url
                || (!is_empty && following.response.body == reply.response.body)
            {
                return Err(following.fault("repeats the page before it"));
            }
            reply = following;
        }
    }

    /// A listing by `page=N`, as GitHub, GitLab and Gitea have it.
    pub fn numbered_pages<T: DeserializeOwned>(
        &self,
        size_key: &str,
        size: usize,
    ) -> Result<Option<Vec<T>>> {
        let first = self.clone().with(size_key, size);
        let (mut page, mut seen, mut first_total) = (1, 0, None);
        first.pages(|reply| {
            let items = reply.json::<Option<Vec<T>>>()?.unwrap_or_default();
            let header = |name| reply.response.header(name).filter(|value| !value.is_empty());
            let total = header("x-total").or(header("x-total-count"));
            let total = total.and_then(|total| total.parse::<usize>().ok());
            // Items have then moved between pages, and one may have been passed over.
            if *first_total.get_or_insert(total) != total {
                return Err(reply.fault("changed while it was being listed"));
            }
            (page, seen) = (page + 1, seen + items.len());
            let announced = header("x-next-page").is_some()
                || header("link").is_some_and(|links| links.contains(r#"rel="next""#));
            // Some of Gitea's listings give only a total, and a full page that is unchanged
            // is revalidated with its old links.
            let likely = items.len() == size || (!items.is_empty() && total > Some(seen));
            Ok((items, (announced || likely).then(|| first.clone().with("page", page))))
        })
    }
}

impl Reply {
    pub fn found(self) -> Option<Self> {
        (self.response.status != 404).then_some(self)
    }

    pub fn check(&self) -> Result<()> {
        match self.response.status {
            200 => Ok(()),
            status => Err(refusal(&self.url, status)),
        }
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        self.check()?;
        serde_json::from_slice(self.body()).map_err(|error| {
            // serde's own message may quote the reply, which is not for every reader of a status.
            self.fault(match error.to_string() {
                message if message.starts_with("missing field") => format!("has a {message}"),
                _ => format!("is not the expected JSON, from byte {}", error.column()),
            })
        })
    }

    /// The body of a refusal, where the provider explains itself.
    pub fn explanation<T: DeserializeOwned>(&self) -> Option<T> {
        (self.response.status >= 400).then(|| serde_json::from_slice(self.body()).ok())?
    }

    /// Azure DevOps may start its JSON with a byte order mark.
    fn body(&self) -> &[u8] {
        self.response.body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.response.body)
    }

    pub fn fault(&self, what: impl Display) -> Error {
        Error::unavailable(format_args!("the reply to {} {what}", self.url))
    }
}

fn refusal(url: &str, status: u16) -> Error {
    let hint = match status {
        203 | 401 | 403 => ": check the credentials",
        404 => ": check the name, and that the credentials may see it",
        _ => "",
    };
    Error::unavailable(format_args!("{url} replied {status}{hint}"))
}
