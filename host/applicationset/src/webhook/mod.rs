//! Git servers' webhooks. An event asks the sets that it concerns to refresh, through their
//! annotation, so that a replica that does not lead can take it too.

mod event;
mod search;

use std::io;
use std::sync::Arc;
use std::time::Instant;

use http::{HeaderMap, StatusCode};
use parking_lot::Mutex;
use strew_engine::{Action, Controller, Object, Reader, Reads, ReconcileError, Reconciler, Write};
use strew_sandbox::Error;

use self::event::{Event, Secrets};
use self::search::Search;
use crate::Operator;
use crate::argocd::{SetScope, webhook_secret};
use crate::set::{Blueprint, REFRESH_ANNOTATION};

const QUEUE_LENGTH: usize = 50_000;

pub struct Webhook {
    operator: Arc<Operator>,
    queue: Controller<Event>,
    secrets: Mutex<Option<(Arc<Secrets>, Reads)>>,
}

/// Asks the sets that an event concerns to refresh.
struct Refresher;

type Context<'a> = strew_engine::Context<'a, Operator, Event>;

impl Webhook {
    /// GitHub sends at most 25 MB, and Argo CD's API server takes this much.
    pub const BODY_LIMIT: usize = 50 << 20;

    pub fn start(operator: Arc<Operator>) -> io::Result<Arc<Self>> {
        let webhook =
            Arc::new(Self { operator, queue: Controller::default(), secrets: Mutex::default() });
        let workers = webhook.operator.tuning.webhook_parallelism_limit.into();
        webhook.queue.start(&webhook.operator, Refresher, workers)?;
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
            Ok::<_, Error>(Arc::new(Secrets {
                github: secret("webhook.github.secret")?,
                gitlab: secret("webhook.gitlab.secret")?,
                azure_username: secret("webhook.azuredevops.username")?,
                azure_password: secret("webhook.azuredevops.password")?,
            }))
        };
        let mut kept = self.secrets.lock();
        if let Some((secrets, _)) = kept.as_ref().filter(|(_, reads)| !reads.is_stale()) {
            return Ok(secrets.clone());
        }
        let reader = self.operator.engine.untracked_reader(Instant::now());
        let secrets = read(&reader)?;
        *kept = Some((secrets.clone(), reader.finish()));
        Ok(secrets)
    }
}

impl Reconciler for Refresher {
    const NAME: &str = "applicationset-webhook";

    type Operator = Operator;
    type Key = Event;
    type State = ();

    fn reconcile(&self, context: &Context, (): &mut ()) -> Result<Action, ReconcileError> {
        if !context.operator.is_ready() {
            return Err(ReconcileError::Conflict);
        }
        let mut sets = context.operator.all_sets();
        sets.retain(|set| !strew_engine::is_paused(set) && concerns(context, set));
        let results: Vec<_> = sets.iter().map(|set| ask_to_refresh(context, set)).collect();
        results.into_iter().try_for_each(|result| result).map(|()| Action::Forget)
    }
}

fn concerns(context: &Context, set: &Object) -> bool {
    let Operator { engine, settings, .. } = &**context.operator;
    let Ok(blueprint) = Blueprint::of(set) else { return false };
    let reader = engine.untracked_reader(context.since());
    let evaluation = SetScope::evaluation(engine, settings, &reader, set, blueprint.project());
    let search = Search { event: context.key, evaluation, dialect: blueprint.dialect() };
    blueprint.generators.iter().flatten().any(|entry| search.concerns(entry, &[]))
}

fn ask_to_refresh(context: &Context, set: &Arc<Object>) -> Result<(), ReconcileError> {
    // Each request differs from the last, so one that comes during a refresh causes another.
    let value = if set.annotation(REFRESH_ANNOTATION) == Some("true") { "again" } else { "true" };
    let request =
        Write::edit(set, |set| set.metadata.annotations.insert(REFRESH_ANNOTATION, value));
    match request.map(|write| context.writer().write(&write)) {
        Some(Err(error)) if !error.is_stale_view() => {
            Err(ReconcileError::request("refresh", set, error))
        }
        _ => {
            tracing::info!("asked {set} to refresh");
            Ok(())
        }
    }
}
