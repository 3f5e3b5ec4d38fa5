use std::io;
use std::sync::Arc;
use std::time::Duration;

use strew_engine::supervisor::Restart;
use strew_engine::{ApiError, ApiServer, Controller, Engine, EventApi, Events, Informer, Writer};

use crate::decisions::verification::Rollouts;
use crate::heartbeat::Heartbeat;
use crate::lookup::everywhere;
use crate::metrics::{Metrics, StatusCollector};
use crate::promotion::{Promotions, sweeper};
use crate::services::{ArgoCd, Services};
use crate::stage::Stages;
use crate::warehouse::Warehouses;
use crate::{
    ANALYSIS_RUN, APPLICATION, Admission, FREIGHT, PROJECT_CONFIG, PROMOTION, Receivers, STAGE,
    Settings, WAREHOUSE, malformed, management,
};

pub(crate) type Context<'a> = strew_engine::Context<'a, Operator>;

/// The controllers of Kargo's kinds, and what they share.
pub struct Operator {
    pub(crate) services: Arc<Services>,
    pub(crate) writer: Arc<Writer>,
    pub(crate) events: Events,
    pub(crate) rollouts: Rollouts,
    pub(crate) metrics: Metrics,
    heartbeat: Heartbeat,
    /// The informers, which run from the start so that a replica that takes over is ready at once.
    caches: [Arc<Informer>; 5],
}

impl Operator {
    /// Starts to watch, but not to write. `argocd_api` is Argo CD's cluster, if that is not `api`.
    pub async fn new(
        engine: Arc<Engine>,
        api: &ApiServer,
        writer: Arc<Writer>,
        argocd_api: Option<ApiServer>,
        settings: Settings,
    ) -> Result<Arc<Self>, ApiError> {
        let has_rollouts = settings.rollouts_integration_enabled == Some(true)
            && engine.awaited.is_offered(api, &ANALYSIS_RUN).await?;
        let rollouts = if has_rollouts { Rollouts::Enabled } else { Rollouts::Disabled };
        let has_argocd = settings.wants_argocd()
            && engine.awaited.is_offered(argocd_api.as_ref().unwrap_or(api), &APPLICATION).await?;
        let local = argocd_api.map(|api| Arc::new(writer.for_server(api)));

        let caches = [WAREHOUSE, STAGE, PROMOTION, FREIGHT, PROJECT_CONFIG]
            .map(|kind| engine.store.open(&everywhere(kind)));
        if !writer.is_dry_run() {
            sweeper::start(&engine);
        }
        let mut services =
            Services { writer: Some(writer.clone()), ..Services::new(engine, settings) };
        if services.settings.local_cluster_creds_fallback == Some(true) {
            services.fallback = local.as_ref().map(|local| local.store().clone());
        }
        if has_argocd {
            let writer = local.unwrap_or_else(|| writer.clone());
            services.argocd = Some(ArgoCd {
                applications: writer.store().open(&services.application_source()),
                writer: Some(writer),
            });
        }
        let events = Events::start(writer.clone(), EventApi::Core, "strew");
        let [warehouses, stages, ..] = caches.clone();
        let collector = StatusCollector { stages, warehouses, settings: services.settings.clone() };
        let metrics = Metrics::register(&services.engine.metrics, collector);
        let heartbeat = Heartbeat::new(&services.settings);
        Ok(Arc::new(Self {
            services: Arc::new(services),
            writer,
            events,
            rollouts,
            metrics,
            heartbeat,
            caches,
        }))
    }

    pub fn is_ready(&self) -> bool {
        self.caches
            .iter()
            .chain(self.services.argocd.iter().map(|argocd| &argocd.applications))
            .all(|cache| cache.is_synced())
    }

    /// Every replica answers webhooks, whether it leads or not.
    pub fn admission(self: &Arc<Self>) -> Admission {
        Admission(self.clone())
    }

    pub fn receivers(self: &Arc<Self>) -> Receivers {
        Receivers(self.clone())
    }

    /// Tells Kargo's interface at once that this controller has gone.
    pub fn stop(&self) {
        self.heartbeat.stop(&self.writer);
    }

    pub fn start(self: Arc<Self>) -> io::Result<()> {
        let ([warehouses, stages, promotions, freight, _], Services { settings, .. }) =
            (&self.caches, &*self.services);
        Controller::serve(
            &self,
            Warehouses,
            std::slice::from_ref(warehouses),
            settings.concurrent_warehouses.get(),
        )?;
        Controller::serve(
            &self,
            Stages,
            std::slice::from_ref(stages),
            settings.concurrent_stages.get(),
        )?;
        malformed::report_freight(freight, self.clone());
        // A step's effects cannot be withheld.
        if !self.writer.is_dry_run() {
            Controller::serve(
                &self,
                Promotions,
                std::slice::from_ref(promotions),
                settings.concurrent_promotions.get(),
            )?;
            let own = self.clone();
            strew_engine::supervisor::spawn_thread("heartbeat", Restart::Always, move || {
                own.heartbeat.beat_forever(&own.writer);
            })?;
        }
        if settings.manages() {
            management::start(&self)?;
        }
        Ok(())
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.services.settings
    }
}

impl strew_engine::Operator for Operator {
    /// A Stage's queue stands still meanwhile.
    const OUTAGE_BACKOFF: Duration = Duration::from_secs(15);

    fn api(&self) -> &str {
        "promotion"
    }

    fn events(&self) -> Option<&Events> {
        Some(&self.events)
    }

    fn engine(&self) -> &Engine {
        &self.services.engine
    }

    fn writer(&self) -> &Writer {
        &self.writer
    }
}
