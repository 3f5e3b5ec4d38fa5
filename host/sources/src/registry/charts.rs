//! Chart repositories that are an `index.yaml`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Client, Error, session};
use crate::Window;
use crate::http::Request;

const MAX_INDEX: u64 = 128 << 20;

/// Each chart's versions.
pub(super) type Index = BTreeMap<String, Vec<String>>;

impl Client {
    pub fn chart_versions(
        &self,
        url: &str,
        chart: &str,
        login: Option<&(String, String)>,
        insecure: bool,
        window: Window,
    ) -> Result<Vec<String>, Error> {
        let url = format!("{}/index.yaml", url.trim_end_matches('/'));
        let index = self.indexes.since((&url, login, insecure), window.not_before, || {
            let request =
                login.into_iter().fold(Request::new("GET", url.clone()), |request, it| {
                    request.with("authorization", &session::basic(it))
                });
            match self.follow(request, insecure, None, window)?.read(MAX_INDEX)? {
                reply if reply.status == 200 => parse(&reply.body)
                    .map(Arc::new)
                    .ok_or(Error::Unusable("the reply is not a chart index".into())),
                reply => Err(Error::Refused { status: reply.status, subject: "index.yaml".into() }),
            }
        })?;
        Ok(index.get(chart).cloned().unwrap_or_default())
    }
}

fn parse(yaml: &[u8]) -> Option<Index> {
    let root = go_yaml::Node::parse(str::from_utf8(yaml).ok()?).ok()?;
    let go_yaml::Body::Map(charts) = &root.get("entries")?.body else { return Some(Index::new()) };
    let versions = |releases: &go_yaml::Node| match &releases.body {
        go_yaml::Body::List(releases) => {
            releases.iter().filter_map(|it| it.get("version")?.text()).map(Into::into).collect()
        }
        _ => Vec::new(),
    };
    charts
        .iter()
        .map(|(name, releases)| Some((name.text()?.to_owned(), versions(releases))))
        .collect()
}
