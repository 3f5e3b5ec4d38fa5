//! Chart repositories that are an `index.yaml`.

use std::io::Write;
use std::sync::Arc;

use super::chart_index::{self, ChartRelease};
use super::{Client, Error};
use crate::Window;
use crate::http::{self, Request};

const MAX_INDEX: u64 = 128 << 20;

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
            let reply = self.get_url(Request::new("GET", url.clone()), login, insecure, window)?;
            reply.copy_to(&mut yaml, MAX_INDEX)?;
            chart_index::parse(&yaml).map(Arc::new).map_err(|cause| {
                Error::Unusable(format!("the reply is not a chart index: {cause}"))
            })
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
        // Some servers call an archive's own compression its encoding, and it must stay packed.
        let request = Request::new("GET", url.to_owned()).with("accept-encoding", "identity");
        Ok(self.get_url(request, login, insecure, window)?.copy_to(sink, limit).map(drop)?)
    }

    fn get_url(
        &self,
        mut request: Request,
        login: Option<&(String, String)>,
        insecure: bool,
        window: Window,
    ) -> Result<http::Incoming, Error> {
        let file = request.url.split('?').next().and_then(|path| path.rsplit('/').next());
        let subject = file.unwrap_or_default().to_owned();
        let basic = login.map(|(user, password)| http::basic(user, password));
        request.headers.extend(basic.map(|it| ("authorization".into(), it)));
        let reply = self.follow(request, login, insecure, None, window)?;
        match reply.head.status {
            200 => Ok(reply),
            status => Err(Error::Refused { status, subject }),
        }
    }
}
