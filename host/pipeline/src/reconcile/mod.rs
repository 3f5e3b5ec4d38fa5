//! The three controllers: of CDPipelines, of Stages and of cluster Secrets.

mod cluster_secret;
mod context;
mod pipeline;
mod stage;
mod status;

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use strew_engine::{Controller, Engine, EventApi, Events, Informer, Ownership, Writer};

use self::cluster_secret::ClusterSecrets;
use self::pipeline::Pipelines;
use self::stage::Stages;
pub use self::status::error_of;
use crate::lookup::Territory;
use crate::{APPLICATION_SET, Admission, CD_PIPELINE, IMAGE_STREAM, Options, Provisioning, STAGE};

/// Upstream's, so that either can follow the other.
pub const LEASE: &str = "edp-cd-pipeline-operator-lock";

/// Of each controller. They mostly wait, and may wait long for a cluster that is down.
const WORKERS: usize = 8;

pub struct Operator {
    engine: Arc<Engine>,
    writer: Arc<Writer>,
    events: Events,
    territory: Territory,
    options: Options,
    provisioning: Provisioning,
    /// Stages of one pipeline take turns at their set, and would else mostly meet conflicts.
    set_locks: [Mutex<()>; 16],
    /// Watched from the start, so that a replica that takes over is ready at once.
    caches: [Arc<Informer>; 6],
}

impl Operator {
    /// Starts to watch one namespace, or all, but not to write.
    pub fn new(
        engine: Arc<Engine>,
        writer: Arc<Writer>,
        namespace: Option<String>,
        options: Options,
        provisioning: Provisioning,
    ) -> Self {
        let territory = Territory(namespace);
        // A Stage must see all the others, which may share its namespace.
        engine.divide(Ownership { parents: territory.all(CD_PIPELINE), children: None });
        let sources = [
            territory.all(CD_PIPELINE),
            territory.all(STAGE),
            territory.cluster_secrets(),
            territory.all(APPLICATION_SET),
            territory.all(IMAGE_STREAM),
            territory.config_map_names(),
        ];
        let caches = sources.map(|source| engine.store.open(&source));
        Self {
            events: Events::start(writer.clone(), EventApi::Core, "strew"),
            engine,
            writer,
            territory,
            options,
            provisioning,
            set_locks: Default::default(),
            caches,
        }
    }

    pub fn is_ready(&self) -> bool {
        self.caches.iter().all(|cache| cache.is_synced())
    }

    /// Every replica answers webhooks, whether it leads or not.
    pub fn admission(&self) -> Admission {
        Admission {
            engine: self.engine.clone(),
            writer: self.writer.clone(),
            territory: self.territory.clone(),
        }
    }

    pub fn start(self: Arc<Self>) -> io::Result<()> {
        let [pipelines, stages, secrets, ..] = &self.caches;
        Controller::serve(&self, Pipelines, std::slice::from_ref(pipelines), WORKERS)?;
        Controller::serve(&self, Stages, std::slice::from_ref(stages), WORKERS)?;
        Controller::serve(&self, ClusterSecrets, std::slice::from_ref(secrets), WORKERS)
    }
}
