//! Chart repositories that are an `index.yaml`.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use go_yaml::{Body, Node};

use super::{Client, Error, session};
use crate::Window;
use crate::http::Request;

const MAX_INDEX: u64 = 128 << 20;

/// Each chart's releases.
pub(super) type Index = BTreeMap<String, Vec<ChartRelease>>;

#[derive(Clone)]
pub struct ChartRelease {
    pub version: String,
    /// Where its archive is. It may be relative to the repository.
    pub url: Box<str>,
}

impl Client {
    pub fn chart_releases(
        &self,
        url: &str,
        chart: &str,
        login: Option<&(String, String)>,
        insecure: bool,
        window: Window,
    ) -> Result<Vec<ChartRelease>, Error> {
        let url = format!("{}/index.yaml", url.trim_end_matches('/'));
        let index = self.indexes.since((&url, login, insecure), window.not_before, || {
            let mut yaml = Vec::new();
            self.copy_url(&url, login, insecure, &mut yaml, MAX_INDEX, window)?;
            parse(&yaml)
                .map(Arc::new)
                .ok_or(Error::Unusable("the reply is not a chart index".into()))
        })?;
        Ok(index.get(chart).cloned().unwrap_or_default())
    }

    /// Copies what a URL holds, if that is no more than `limit` bytes.
    pub fn copy_url(
        &self,
        url: &str,
        login: Option<&(String, String)>,
        insecure: bool,
        sink: &mut impl Write,
        limit: u64,
        window: Window,
    ) -> Result<(), Error> {
        let request = login.into_iter().fold(Request::new("GET", url.to_owned()), |request, it| {
            request.with("authorization", &session::basic(it))
        });
        let reply = self.follow(request, insecure, None, window)?;
        if reply.head.status != 200 {
            let file = url.split('?').next().and_then(|path| path.rsplit('/').next());
            let subject = file.unwrap_or_default().to_owned();
            return Err(Error::Refused { status: reply.head.status, subject });
        }
        Ok(reply.copy_to(sink, limit).map(drop)?)
    }
}

fn parse(yaml: &[u8]) -> Option<Index> {
    let root = Node::parse(str::from_utf8(yaml).ok()?).ok()?;
    let Body::Map(charts) = &root.get("entries")?.body else { return Some(Index::new()) };
    let release = |entry: &Node| {
        let url = entry.get("urls").and_then(|urls| items(urls).first()?.text());
        let version = entry.get("version")?.text()?.to_owned();
        Some(ChartRelease { version, url: url.unwrap_or_default().into() })
    };
    let releases = |entries: &Node| items(entries).iter().filter_map(release).collect();
    charts.iter().map(|(name, all)| Some((name.text()?.to_owned(), releases(all)))).collect()
}

fn items(list: &Node) -> &[Node] {
    if let Body::List(items) = &list.body { items } else { &[] }
}
