//! One watch request, and the events that it delivers.

use std::ops::Range;
use std::time::Duration;

use http::Method;
use http_body_util::BodyExt;
use kube::client::Body;
use serde::Deserialize;
use tokio::time::Instant;

use super::client::Pool;
use super::paths::escape;
use super::{ApiError, ApiServer, as_text};
use crate::backoff::jitter;
use crate::object::Untyped;
use crate::{Kind, Object, Source};

/// The server is asked to end each watch after a time in this range. Doing so is its sign of life.
const LIFETIME: Range<Duration> = Duration::from_secs(25)..Duration::from_secs(35);
/// A watch that has been silent for this long past its lifetime is on a dead connection.
const GRACE: Duration = Duration::from_secs(8);
/// client-go's pings find a dead connection within 45 s.
const _: () = assert!(LIFETIME.end.as_secs() + GRACE.as_secs() < 45);

/// A watch that the server has accepted.
pub(crate) struct Watch<'a> {
    pool: Pool<'a>,
    kind: Kind,
    body: Body,
    /// What has been received, of which the bytes before `consumed` have been delivered.
    buffer: Vec<u8>,
    consumed: usize,
    /// When the server should end it.
    ends: Instant,
}

pub(crate) struct WatchEvent {
    pub(crate) r#type: EventType,
    /// A bookmark's has only a resourceVersion, and a deletion's is its last state.
    pub(crate) object: Object,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum EventType {
    Added,
    Modified,
    Deleted,
    Bookmark,
    /// It is never delivered, since it ends the watch with its error.
    Error,
}

#[derive(Deserialize)]
struct Line {
    r#type: EventType,
    object: Untyped,
}

impl ApiServer {
    /// Starts to watch for the changes after `version`.
    pub(crate) async fn watch(
        &self,
        source: &Source,
        version: &str,
    ) -> Result<Watch<'_>, ApiError> {
        let seconds = jitter(LIFETIME).as_secs();
        let path = format!(
            "{}watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
            self.query(source).await?,
            escape(version),
        );
        let (request, pool) = (self.request(Method::GET, &path, "").await?, self.client.pool());
        let lifetime = Duration::from_secs(seconds);
        let body = pool.within(lifetime + GRACE, pool.send(request)).await?.into_body();
        // The time that the request was queued for is no part of its lifetime.
        let ends = Instant::now() + lifetime;
        Ok(Watch { pool, kind: source.kind.clone(), body, buffer: Vec::new(), consumed: 0, ends })
    }
}

impl Watch<'_> {
    /// Gives the next event, or None once the server has ended the watch.
    pub(crate) async fn next(&mut self) -> Result<Option<WatchEvent>, ApiError> {
        let mut searched = self.consumed;
        loop {
            if let Some(offset) = memchr::memchr(b'\n', &self.buffer[searched..]) {
                let start = std::mem::replace(&mut self.consumed, searched + offset + 1);
                return self.parse(&self.buffer[start..self.consumed]).map(Some);
            }
            self.buffer.drain(..std::mem::take(&mut self.consumed));
            searched = self.buffer.len();
            if !self.receive().await? {
                // The server ends each event with a newline, so any rest was cut off.
                return Ok(None);
            }
        }
    }

    /// Adds to the buffer, and says whether the watch is still open.
    async fn receive(&mut self) -> Result<bool, ApiError> {
        // A backlog of events can outlast the lifetime, on a connection that is alive.
        let timeout = self.ends.saturating_duration_since(Instant::now()) + GRACE;
        let frame = async { Ok(self.body.frame().await.transpose()?) };
        let Some(frame) = self.pool.within(timeout, frame).await? else { return Ok(false) };
        if let Some(data) = frame.data_ref() {
            self.buffer.extend_from_slice(data);
        }
        Ok(true)
    }

    fn parse(&self, line: &[u8]) -> Result<WatchEvent, ApiError> {
        let Line { r#type, object } = serde_json::from_str(as_text(line)?)?;
        let object = object.of_kind(self.kind.clone());
        match r#type {
            EventType::Error => {
                Err(kube::Error::Api(serde_json::from_str(&object.to_json())?).into())
            }
            _ => Ok(WatchEvent { r#type, object }),
        }
    }
}
