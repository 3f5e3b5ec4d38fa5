//! Git servers' webhooks. An event asks the sets that it concerns to refresh, through their
//! annotation, so that a replica that does not lead can take it too.

mod event;
mod interest;

use std::io;
use std::sync::Arc;
use std::time::Instant;

use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use strew_engine::{Controller, Memo, Next, Object, Reader, Reconciler, Turn, Write};
use strew_sandbox::Error;

use self::event::{Event, Secrets};
use self::interest::Search;
use crate::Operator;
use crate::argocd::{SetScope, webhook_secret};
use crate::set::{Blueprint, REFRESH_ANNOTATION};

const QUEUE_LENGTH: usize = 50_000;

pub struct Webhook {
    operator: Arc<Operator>,
    queue: Controller<Event>,
    secrets: Mutex<Memo<Result<Arc<Secrets>, Error>>>,
}

impl Webhook {
    /// GitHub sends at most 25 MB, and Argo CD's API server takes this much.
    pub const BODY_LIMIT: usize = 50 << 20;

    pub fn start(operator: Arc<Operator>) -> io::Result<Arc<Self>> {
        let webhook =
            Arc::new(Self { operator, queue: Controller::default(), secrets: Mutex::default() });
        let Operator { engine, tuning, .. } = &*webhook.operator;
        webhook.queue.start(webhook.clone(), tuning.webhook_parallelism_limit.into(), engine)?;
        Ok(webhook)
    }

    /// Answers a `POST`. It may block.
    pub fn receive(&self, headers: &HeaderMap, body: &[u8]) -> (StatusCode, String) {
        let unavailable = |why: &str| (StatusCode::SERVICE_UNAVAILABLE, why.to_owned());
        let Ok(secrets) = self
            .secrets()
            .inspect_err(|error| tracing::warn!("cannot check a webhook: {}", error.message))
        else {
            return unavailable("The webhook's secrets cannot be read");
        };
        match Event::parse(headers, body, &secrets) {
            Err(refusal) => return (StatusCode::BAD_REQUEST, refusal.to_string()),
            Ok(Some(_)) if self.queue.busy() >= QUEUE_LENGTH => {
                return unavailable("Queue is full, discarding webhook payload");
            }
            Ok(event) => event.iter().for_each(|event| self.queue.wake(event)),
        }
        (StatusCode::OK, String::new())
    }

    fn secrets(&self) -> Result<Arc<Secrets>, Error> {
        let read = |reader: &Reader| {
            let secret = |key| webhook_secret(reader, &self.operator.settings.namespace, key);
            Ok(Arc::new(Secrets {
                github: secret("webhook.github.secret")?,
                gitlab: secret("webhook.gitlab.secret")?,
                azure_username: secret("webhook.azuredevops.username")?,
                azure_password: secret("webhook.azuredevops.password")?,
            }))
        };
        let mut kept = self.secrets.lock();
        let (secrets, _) = kept.refresh(|| {
            let reader = self.operator.engine.untracked_reader(Instant::now());
            (read(&reader), reader.finish())
        });
        secrets.clone()
    }

    fn concerns(&self, turn: &Turn<Event>, set: &Object) -> bool {
        let Operator { engine, settings, .. } = &*self.operator;
        let Ok(blueprint) = Blueprint::of(set) else { return false };
        let reader = engine.untracked_reader(turn.since);
        let evaluation = SetScope::evaluation(engine, settings, &reader, set, blueprint.project());
        let search = Search { event: &turn.key, evaluation, dialect: blueprint.dialect() };
        blueprint.generators.iter().flatten().any(|entry| search.concerns(entry, &[]))
    }
}

impl Reconciler for Webhook {
    const NAME: &str = "applicationset-webhook";

    type Key = Event;
    type State = ();

    fn reconcile(&self, turn: &Turn<Event>, (): &mut ()) -> Next {
        if !self.operator.is_ready() {
            return Next::Retry(None);
        }
        let mut next = Next::Forget;
        let sets = self.operator.all_sets();
        for set in
            sets.iter().filter(|set| !strew_engine::is_paused(set) && self.concerns(turn, set))
        {
            // Each request differs from the last, so one that comes during a refresh causes another.
            let again = set.metadata.annotations.get(REFRESH_ANNOTATION) == Some("true");
            let request = Write::edit(set, |set| {
                set.metadata
                    .annotations
                    .insert(REFRESH_ANNOTATION, if again { "again" } else { "true" })
            });
            match request.map(|write| self.operator.writer.write(&write)) {
                Some(Err(error)) if !error.is_stale_view() => {
                    tracing::warn!("cannot ask {set} to refresh: {error}");
                    next = Next::Retry(None);
                }
                _ => tracing::info!("asked {set} to refresh"),
            }
        }
        next
    }
}
