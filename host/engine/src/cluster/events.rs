//! Kubernetes Events, thinned out as client-go thins them, so that a fan-out of thousands does not
//! double the writes.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::Method;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::{ApiError, ApiServer, Writer, now};
use crate::supervisor::{self, Restart};
use crate::{Key, Kind, Object, StringMap};

/// What events.k8s.io allows in a note.
const NOTE_BYTES: usize = 1024;
/// An object may have this many events at once, and then one for each `REFILL`.
const BURST: u32 = 25;
const REFILL: Duration = Duration::from_secs(300);
/// This many messages for one reason, each within `SIMILAR_FOR` of the last, become one event.
const SIMILAR: usize = 10;
const SIMILAR_FOR: Duration = Duration::from_secs(600);
const QUEUE: usize = 1000;

/// Records events in the background. They are hints, so one that cannot be sent is dropped.
pub struct Events {
    writer: Arc<Writer>,
    api: EventApi,
    component: &'static str,

    histories: Mutex<HashMap<Subject, History>>,
    queue: mpsc::Sender<Pending>,
}

/// The group that events are written through. RBAC tells the two apart; readers need not.
#[derive(Clone, Copy)]
pub enum EventApi {
    Core,
    /// `events.k8s.io`
    Events,
}

/// A UID, a severity and a hash of annotations. A flood of good news crowds out no warning.
type Subject = (Box<str>, &'static str, u64);

struct Pending {
    kind: Kind,
    key: Key,
    event: Value,
    /// The patch to try first, if the event has been sent before.
    repeat: Option<Value>,
}

/// The recent events of one object.
struct History {
    /// The budget is full again at this moment.
    refilled: Instant,
    reasons: HashMap<&'static str, Series>,
}

struct Series {
    last: Instant,
    messages: HashSet<String>,
    /// The name and count of the event that was sent for a message, or for the combined ones.
    sent: HashMap<Option<String>, (Option<String>, u32)>,
}

/// An event that is worth a write.
#[derive(Debug, PartialEq)]
struct Admitted {
    name: String,
    repeats: bool,
    count: u32,
    message: String,
}

impl Events {
    pub fn start(writer: Arc<Writer>, api: EventApi, component: &'static str) -> Self {
        let ((queue, pending), server) = (mpsc::channel(QUEUE), writer.api.clone());
        let pending = Arc::new(tokio::sync::Mutex::new(pending));
        // The task ends when this is dropped and the last Event has been sent.
        supervisor::spawn_task(
            "the Events sender",
            Restart::OnPanic,
            writer.api.runtime(),
            move || {
                let (server, pending) = (server.clone(), pending.clone());
                async move { send_all(&server, &mut *pending.lock().await).await }
            },
        );
        Self { writer, api, component, histories: Mutex::default(), queue }
    }

    pub fn normal(&self, about: &Object, reason: &'static str, message: String) {
        self.annotated(about, reason, message, &StringMap::default());
    }

    /// A normal event that has details for programs.
    pub fn annotated(
        &self,
        about: &Object,
        reason: &'static str,
        message: String,
        annotations: &StringMap,
    ) {
        self.record("Normal", about, reason, message, annotations);
    }

    pub fn warning(&self, about: &Object, reason: &'static str, message: String) {
        self.record("Warning", about, reason, message, &StringMap::default());
    }

    fn record(
        &self,
        severity: &'static str,
        about: &Object,
        reason: &'static str,
        message: String,
        annotations: &StringMap,
    ) {
        if self.writer.is_dry_run() {
            return;
        }
        let (moment, metadata) = (Instant::now(), &about.metadata);
        let mut histories = self.histories.lock();
        if histories.len() == histories.capacity() {
            histories.retain(|_, history| moment < history.refilled + SIMILAR_FOR);
        }
        // Events that differ in their details must not be counted as one.
        let uid = metadata.uid.as_deref().unwrap_or_default();
        let details = histories.hasher().hash_one(annotations.iter().collect::<Vec<_>>());
        let history = histories.entry((uid.into(), severity, details));
        let history = history.or_insert_with(|| History::new(moment));
        let fresh_name =
            || format!("{:.235}.{:x}", about.name(), jiff::Timestamp::now().as_nanosecond());
        let Some(admitted) = history.admit(reason, message, moment, fresh_name) else { return };
        let Admitted { name, repeats, count, message } = admitted;
        let subject = json!({
            "apiVersion": about.kind.api_version, "kind": about.kind.name,
            "namespace": about.namespace(), "name": about.name(),
            "uid": metadata.uid, "resourceVersion": metadata.resource_version,
        });
        let (group, mut event, repeat) = match self.api {
            EventApi::Core => (
                "v1",
                json!({
                    "involvedObject": subject, "message": message, "count": count,
                    "firstTimestamp": now(), "lastTimestamp": now(),
                    "source": {"component": self.component}, "reportingComponent": self.component,
                }),
                json!({"count": count, "message": message, "lastTimestamp": now()}),
            ),
            EventApi::Events => {
                let time = format!("{:.6}", jiff::Timestamp::now());
                let host = rustix::system::uname().nodename().to_string_lossy().into_owned();
                let event = json!({
                    "regarding": subject, "action": reason, "eventTime": time,
                    "note": message[..message.floor_char_boundary(NOTE_BYTES)],
                    "reportingController": self.component,
                    "reportingInstance": format!("{}-{host}", self.component),
                });
                let series = json!({"series": {"count": count, "lastObservedTime": time}});
                ("events.k8s.io/v1", event, series)
            }
        };
        (event["type"], event["reason"]) = (severity.into(), reason.into());
        event["metadata"] = json!({"name": name, "annotations": annotations});
        let (kind, key) = (Kind::known(group, "Event"), Key::new(about.namespace(), &name));
        self.queue.try_send(Pending { kind, key, event, repeat: repeats.then_some(repeat) }).ok();
    }
}

impl History {
    fn new(now: Instant) -> Self {
        Self { refilled: now, reasons: HashMap::new() }
    }

    fn admit(
        &mut self,
        reason: &'static str,
        message: String,
        now: Instant,
        fresh_name: impl FnOnce() -> String,
    ) -> Option<Admitted> {
        self.reasons.retain(|_, series| now - series.last <= SIMILAR_FOR);
        let fresh = || Series { last: now, messages: HashSet::new(), sent: HashMap::new() };
        let series = self.reasons.entry(reason).or_insert_with(fresh);
        series.last = now;
        if series.messages.len() < SIMILAR {
            series.messages.insert(message.clone());
        }
        let (identity, message) = match series.messages.len() {
            SIMILAR => (None, format!("(combined from similar events): {message}")),
            _ => (Some(message.clone()), message),
        };
        let (name, count) = series.sent.entry(identity).or_default();
        *count += 1;

        let refilled = self.refilled.max(now) + REFILL;
        if refilled > now + REFILL * BURST {
            return None;
        }
        self.refilled = refilled;
        let repeats = name.is_some();
        Some(Admitted {
            name: name.get_or_insert_with(fresh_name).clone(),
            repeats,
            count: *count,
            message,
        })
    }
}

async fn send_all(api: &ApiServer, queue: &mut mpsc::Receiver<Pending>) {
    while let Some(event) = queue.recv().await {
        if let Err(error) = send(api, event).await {
            tracing::warn!("could not record an event: {error}");
        }
    }
}

async fn send(api: &ApiServer, pending: Pending) -> Result<(), ApiError> {
    let Pending { kind, key, event, repeat } = pending;
    if let Some(patch) = repeat {
        match api
            .send(Method::PATCH, &api.object_path(&kind, &key).await?, &patch.to_string())
            .await
        {
            // Events expire.
            Err(ApiError::Refused { code: 404, .. }) => {}
            outcome => return outcome.map(drop),
        }
    }
    let path = api.collection_path(&kind, &key.namespace).await?;
    api.send(Method::POST, &path, &event.to_string()).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_becomes_nine_events_and_a_tenth_that_counts_until_the_budget_is_spent() {
        let start = Instant::now();
        let mut history = History::new(start);
        let mut admit = |number: u32, at| {
            history.admit("created", format!("app {number}"), at, || format!("event-{number}"))
        };
        let admitted: Vec<_> = (1..=1000).filter_map(|number| admit(number, start)).collect();

        assert_eq!(admitted.len(), 25);
        assert_eq!(admitted.iter().filter(|event| !event.repeats).count(), 10);
        assert_eq!(admitted[8].message, "app 9");
        let message = "(combined from similar events): app 1001".to_owned();
        let later = Admitted { name: "event-10".into(), repeats: true, count: 992, message };
        assert_eq!(admit(1001, start + REFILL), Some(later));
    }
}
