use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use http::Method;
use k8s_openapi::api::authentication::v1::UserInfo;
use k8s_openapi::api::authorization::v1::ResourceAttributes;
use kube::config::{KubeConfigOptions, Kubeconfig};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;
use tokio::sync::RwLock;

use super::{ApiError, ApiServer, RateLimiter, WriteScope};
use crate::{
    Engine, Evidence, Informer, Key, Kind, Metrics, Object, Shard, Source, Store, Write, shard,
};

/// A worker waits this long for another cluster that is down.
const REMOTE_CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Carries out writes, and shows their results to the store at once.
#[derive(Clone)]
pub struct Writer {
    pub(super) api: ApiServer,
    store: Arc<Store>,
    metrics: Metrics,
    /// Each write in flight, to any cluster, holds it for reading.
    open: Arc<RwLock<bool>>,
    options: Arc<OnceLock<WriteOptions>>,
    /// A shadow's writes go no further than their scope.
    is_shadow: bool,
    /// The reconcile whose writes these are, if any.
    scope: Option<Arc<WriteScope>>,
    /// If there is one, no write starts once it is stale.
    evidence: Option<Evidence>,
}

/// How writes are made. By default they are real, and as fast as the server takes them.
#[derive(Default)]
pub struct WriteOptions {
    pub rate_limiter: Option<RateLimiter>,
    /// The API server checks each write, and keeps none.
    pub dry_run: bool,
}

impl Writer {
    pub fn new(api: ApiServer, engine: &Engine) -> Self {
        Self {
            api,
            store: engine.store.clone(),
            metrics: engine.metrics.clone(),
            open: Arc::new(RwLock::new(true)),
            options: Arc::default(),
            is_shadow: engine.shadow.is_some(),
            scope: None,
            evidence: None,
        }
    }

    /// For a command that makes a few requests, and runs no modules.
    pub fn direct(api: ApiServer) -> Self {
        let (store, open) = (Store::watching(api.clone()), Arc::new(RwLock::new(true)));
        Self {
            api,
            store,
            metrics: Metrics::default(),
            open,
            options: Arc::default(),
            is_shadow: false,
            scope: None,
            evidence: None,
        }
    }

    /// A writer to the cluster of a kubeconfig, which closes with this one. It sends nothing yet.
    pub fn for_cluster(&self, kubeconfig: Kubeconfig) -> Result<Self, ApiError> {
        let api = self.api.runtime().block_on(async {
            let config =
                kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default())
                    .await;
            let mut config = config.map_err(ApiError::unreachable)?;
            config.connect_timeout = Some(REMOTE_CONNECT_TIMEOUT);
            ApiServer::new(config)
        })?;
        Ok(self.for_server(api))
    }

    /// A writer to another cluster, which closes with this one.
    pub fn for_server(&self, api: ApiServer) -> Self {
        let api = ApiServer { lease_deadline: self.api.lease_deadline.clone(), ..api };
        Self { store: Store::watching(api.clone()), api, options: Arc::default(), ..self.clone() }
    }

    /// The same writer, for one reconcile.
    pub(crate) fn within(&self, scope: Arc<WriteScope>) -> Self {
        Self { scope: Some(scope), ..self.clone() }
    }

    /// The same writer, for writes that are right only while these reads hold.
    pub(crate) fn while_fresh(self, evidence: Evidence) -> Self {
        Self { evidence: Some(evidence), ..self }
    }

    pub(crate) fn api(&self) -> &ApiServer {
        &self.api
    }

    /// The cache of its cluster.
    pub fn store(&self) -> &Arc<Store> {
        &self.store
    }

    /// It can be set once, before the first write.
    pub fn set_options(&self, options: WriteOptions) {
        self.options.get_or_init(|| options);
    }

    /// Whether its writes leave no trace.
    pub fn is_dry_run(&self) -> bool {
        self.is_shadow || self.options.get().is_some_and(|options| options.dry_run)
    }

    /// Logs a write that has succeeded. The reconcile's span adds its cause, commits and modules.
    pub fn log(&self, what: impl std::fmt::Display) {
        match self.is_dry_run() {
            false => tracing::info!("{what}"),
            true if self.is_shadow => tracing::debug!("{what} (in shadow)"),
            true => tracing::info!("{what} (dry run)"),
        }
    }

    pub fn write(&self, write: &Write) -> Result<(), ApiError> {
        self.write_and_read(write).map(drop)
    }

    /// Gives the object as the API server stored it, or as it was if nothing is stored.
    pub fn write_and_read(&self, write: &Write) -> Result<Arc<Object>, ApiError> {
        let (writer, write) = (self.clone(), write.clone());
        self.await_task(async move { writer.send(&write).await })
    }

    /// Starts the writes in order, `concurrency` at a time, and gives each one's result.
    pub(crate) fn write_all(
        &self,
        writes: &[Write],
        concurrency: usize,
    ) -> Vec<Result<Arc<Object>, ApiError>> {
        if writes.is_empty() {
            return Vec::new();
        }
        let (writer, writes) = (self.clone(), writes.to_vec());
        self.await_task(async move {
            let send = |write| async { writer.send(&{ write }).await };
            stream::iter(writes).map(send).buffered(concurrency).collect().await
        })
    }

    /// Polled from a worker, a request would cross between threads at each of its steps.
    fn await_task<T: Send + 'static>(&self, task: impl Future<Output = T> + Send + 'static) -> T {
        let runtime = self.api.runtime();
        let outcome = runtime.block_on(runtime.spawn(task));
        outcome.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
    }

    /// Asks the API server, not the cache. No change of the answer wakes anyone.
    pub fn get_live(&self, kind: &Kind, key: &Key) -> Result<Option<Object>, ApiError> {
        let (api, kind, key) = (self.api.clone(), kind.clone(), key.clone());
        self.await_task(async move { api.get(&kind, &key).await })
    }

    /// As [`Self::get_live`], for all of a source.
    pub fn list_live(&self, source: &Source) -> Result<Vec<Object>, ApiError> {
        Ok(self.api.runtime().block_on(self.api.list(source))?.0)
    }

    /// Whether RBAC lets a user do something to a resource.
    pub fn permits(&self, user: &UserInfo, action: ResourceAttributes) -> Result<bool, ApiError> {
        self.api.runtime().block_on(self.api.permits(user, action))
    }

    /// Whether RBAC lets this writer do something to a resource.
    pub fn may(&self, action: ResourceAttributes) -> Result<bool, ApiError> {
        self.api.runtime().block_on(self.api.may(action))
    }

    /// Fails unless the API server answers, and accepts the login.
    pub fn reach(&self) -> Result<(), ApiError> {
        self.api.runtime().block_on(self.api.send(Method::GET, "/api", "")).map(drop)
    }

    /// Asks the API server, not the cache, whether the object still exists and is not being deleted.
    pub fn confirm_alive(&self, object: &Object) -> Result<bool, ApiError> {
        let live = self.get_live(&object.kind, &object.key())?;
        let alive = |live: Object| {
            live.metadata.uid == object.metadata.uid && !live.metadata.is_terminating()
        };
        Ok(live.is_some_and(alive))
    }

    /// Lets the writes in flight finish, and refuses all later ones.
    pub async fn close(&self) {
        *self.open.write().await = false;
    }

    /// A shard's children bear its name, which no caller sees.
    pub(crate) async fn send(&self, write: &Write) -> Result<Arc<Object>, ApiError> {
        let shard = self.store.shard.as_ref().filter(|shard| shard.marks(&write.object().kind));
        let (Some(shard), Write::Create(child) | Write::Replace(child)) = (shard, write) else {
            return self.carry_out(write).await;
        };
        let mut marked = Object::clone(child);
        marked.metadata.labels.insert(shard::HOLDER, shard.name());
        let outcome = match write {
            Write::Create(_) => self.carry_out(&Write::Create(marked.into())).await,
            _ => self.carry_out(&Write::Replace(marked.into())).await,
        };
        if let (Write::Create(_), Err(ApiError::Refused { code: 409, .. })) = (write, &outcome) {
            self.take_in(shard, child).await?;
        }
        let mut stored = Arc::unwrap_or_clone(outcome?);
        shard::unmark(&mut stored);
        Ok(stored.into())
    }

    /// Brings a namesake that the shard could not see into its cache, for the next reconcile to find.
    async fn take_in(&self, shard: &Shard, wanted: &Object) -> Result<(), ApiError> {
        let Some(live) = self.api.get(&wanted.kind, &wanted.key()).await? else { return Ok(()) };
        if let (Some(other), Some(own)) = (live.metadata.controller(), wanted.metadata.controller())
            && (&other.kind, &other.name) != (&own.kind, &own.name)
        {
            return Err(ApiError::Refused { code: 422, message: other.objection(&live.key()) });
        }
        self.carry_out(&shard.claim(live)).await.map(drop)
    }

    fn check_guards(&self) -> Result<(), ApiError> {
        let is_allowed = self.scope.as_ref().is_none_or(|scope| scope.allows_write())
            && self.evidence.as_ref().is_none_or(|evidence| !evidence.is_stale());
        if is_allowed { Ok(()) } else { Err(ApiError::Guarded) }
    }

    async fn carry_out(&self, write: &Write) -> Result<Arc<Object>, ApiError> {
        self.check_guards()?;
        if self.is_shadow {
            self.scope.iter().for_each(|scope| scope.withhold(write));
            return Ok(write.object().clone());
        }
        let WriteOptions { rate_limiter, dry_run } =
            self.options.get_or_init(WriteOptions::default);
        if let Some(wait) = rate_limiter
            .as_ref()
            .map(|rate_limiter| rate_limiter.reserve(Instant::now()))
            .filter(|wait| !wait.is_zero())
        {
            tokio::time::sleep(wait).await;
            self.check_guards()?;
        }
        let open = self.open.read().await;
        if !*open {
            return Err(ApiError::Stopped);
        }
        let object = write.object();
        let own_path = async || self.api.object_path(&object.kind, &object.key()).await;
        let (method, path, body) = match write {
            Write::Create(_) => {
                let path = self.api.collection_path(&object.kind, object.namespace()).await?;
                (Method::POST, path, object.to_json())
            }
            Write::Replace(_) => (Method::PUT, own_path().await?, object.to_json()),
            Write::Patch { patch, .. } => (Method::PATCH, own_path().await?, patch.to_string()),
            Write::PatchStatus { patch, .. } => {
                (Method::PATCH, own_path().await? + "/status", patch.to_string())
            }
            Write::DeleteLike(_) => {
                let path = self.api.collection_path(&object.kind, object.namespace()).await?;
                let labels =
                    object.metadata.labels.iter().map(|(key, value)| format!("{key}={value}"));
                let selector = labels.collect::<Vec<_>>().join(",");
                let selector = utf8_percent_encode(&selector, NON_ALPHANUMERIC);
                let options = json!({"dryRun": dry_run.then_some(["All"])});
                (Method::DELETE, format!("{path}?labelSelector={selector}"), options.to_string())
            }
            Write::Delete(_) => {
                // The version too, since it may have been given another owner since it was seen.
                let seen = &object.metadata;
                let preconditions =
                    json!({"uid": seen.uid, "resourceVersion": seen.resource_version});
                // A deletion that has a body takes no option from its query.
                let options =
                    json!({"preconditions": preconditions, "dryRun": dry_run.then_some(["All"])});
                (Method::DELETE, own_path().await?, options.to_string())
            }
        };
        let path = if *dry_run && method != Method::DELETE { path + "?dryRun=All" } else { path };
        let reply = self.api.send(method, &path, &body).await;
        self.metrics.count_write(&object.kind, write.verb(), reply.is_ok());
        let reply = reply?;
        match write {
            _ if *dry_run => {}
            Write::DeleteLike(_) => {}
            Write::Delete(_) => self.store.remember(object, Informer::remember_deletion),
            _ => {
                let written = Object::parse(object.kind.clone(), &reply)?;
                self.store.remember(&written, Informer::remember);
                return Ok(Arc::new(written));
            }
        }
        Ok(object.clone())
    }
}
