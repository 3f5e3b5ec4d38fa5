//! What a controller serves over HTTP, and where.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;

use super::tls::{Identity, Profile};
use super::{Process, listen, probes, profile};
use crate::apis::Manager;

/// Where each of a controller's servers listens. Each upstream has its own flags for these.
pub struct Endpoints {
    /// With TLS, only those whom RBAC allows to get `/metrics` are answered.
    pub metrics: Endpoint,
    /// How many scrapes are answered at once, if there is a limit.
    pub max_scrapes: Option<u16>,
    pub webhooks: Endpoint,
    /// For the senders of Kargo's webhook receivers, which are outside the cluster.
    pub receivers: Endpoint,
    pub probes: Endpoint,
    pub profiler: Profiler,
}

pub struct Endpoint {
    /// As Go writes it: `:8080` is every interface, and `0` is nowhere.
    pub address: String,
    /// Without one, it is plain HTTP.
    pub identity: Option<Identity>,
}

/// Where `/debug/pprof` is served.
pub enum Profiler {
    /// Beside the metrics, while this file says `true`.
    Switched(PathBuf),
    At(Endpoint),
}

impl Endpoints {
    /// The probes, and nothing else.
    pub fn probes_at(address: String) -> Self {
        Self {
            metrics: Endpoint::off(),
            max_scrapes: None,
            webhooks: Endpoint::off(),
            receivers: Endpoint::off(),
            probes: Endpoint::plain(address),
            profiler: Profiler::At(Endpoint::off()),
        }
    }

    /// Every replica serves these, whether it leads or not. The probes come last, so that a
    /// process is not ready before it listens everywhere.
    pub async fn serve(
        self,
        process: &Process,
        tls: &Profile,
        managers: &[Arc<dyn Manager>],
    ) -> Result<()> {
        let scraped = managers.to_vec();
        let mut metrics =
            probes::metrics(process.engine.metrics.clone(), self.max_scrapes, move |text| {
                scraped.iter().try_for_each(|manager| manager.write_metrics(text))
            });
        if self.metrics.identity.is_some() {
            metrics = probes::under_rbac(metrics, process.api.clone());
        }
        match self.profiler {
            Profiler::Switched(file) => metrics = metrics.merge(profile::profiles(Some(file))),
            Profiler::At(own) => own.serve("profiles", tls, || Ok(profile::profiles(None))).await?,
        }
        self.metrics.serve("metrics", tls, || Ok(metrics)).await?;

        let webhooks = || {
            let mut all = managers.iter().cloned();
            all.try_fold(Router::new(), |routes, manager| Ok(routes.merge(manager.webhooks()?)))
        };
        self.webhooks.serve("webhooks", tls, webhooks).await?;

        let receivers = managers.iter().cloned().find_map(Manager::receivers);
        self.receivers.serve("receivers", tls, || Ok(receivers.unwrap_or_default())).await?;

        let (engine, probed) = (process.engine.clone(), managers.to_vec());
        let is_synced =
            move || engine.modules.is_synced() && probed.iter().all(|manager| manager.is_synced());
        self.probes.serve("probes", tls, || Ok(probes::probes(is_synced))).await
    }
}

impl Endpoint {
    const NOWHERE: &str = "0";

    pub fn plain(address: String) -> Self {
        Self { address, identity: None }
    }

    pub fn secure(address: String, identity: Identity) -> Self {
        Self { address, identity: Some(identity) }
    }

    pub fn off() -> Self {
        Self::plain(Self::NOWHERE.into())
    }

    /// `routes` may start work of its own, so it is not called for an endpoint that is off.
    async fn serve(
        self,
        what: &str,
        tls: &Profile,
        routes: impl FnOnce() -> Result<Router>,
    ) -> Result<()> {
        match self.identity {
            _ if self.address == Self::NOWHERE => Ok(()),
            Some(identity) => {
                listen::secure(what, &self.address, identity, tls.clone(), routes()?).await
            }
            None => listen::plain(what, &self.address, routes()?).await,
        }
    }
}
