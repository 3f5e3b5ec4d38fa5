use std::sync::Arc;

use serde_json::{Map, Value};
use strew_engine::{
    CacheTransform, Engine, Filter, Informer, Key, Object, Reader, Source, Store, Writer,
};
use strew_sandbox::Error;
use strew_sources::registry;

use crate::step_host::branches::BranchLocks;
use crate::{APPLICATION, Result, Settings};

/// Drops an Application's resources and history, which make up most of it and say nothing of whether
/// a Promotion has landed.
static WITHOUT_INVENTORY: CacheTransform = CacheTransform {
    name: "without inventory",
    apply: |application, _| {
        // A malformed status stays as it is, for whoever reads it to report.
        let Ok(mut status) = application.status::<Map<String, Value>>() else { return };
        status.retain(|field, _| !matches!(field.as_str(), "resources" | "history"));
        if let Some(Value::Object(result)) =
            status.get_mut("operationState").and_then(|it| it.get_mut("syncResult"))
        {
            result.remove("resources");
        }
        application.set("status", &status);
    },
};

/// The clients and settings that Warehouses and steps work with, in a controller or in a trial.
pub struct Services {
    pub engine: Arc<Engine>,
    pub settings: Settings,
    pub registries: registry::Client,
    pub branches: Arc<BranchLocks>,
    /// The writer to the control plane. A trial has none, and only logs its changes.
    pub writer: Option<Arc<Writer>>,
    pub argocd: Option<ArgoCd>,
    /// Another cluster that may have credentials.
    pub fallback: Option<Arc<Store>>,
}

pub struct ArgoCd {
    pub applications: Arc<Informer>,
    pub writer: Option<Arc<Writer>>,
}

impl Settings {
    /// Whether Applications are to be synced and watched, where the cluster has them.
    pub fn wants_argocd(&self) -> bool {
        self.argocd_integration_enabled != Some(false)
    }

    /// The Applications that the controller then watches.
    pub fn application_source(&self) -> Source {
        let only = self.watch_applications_namespace_only == Some(true);
        Source::new(APPLICATION, only.then_some(&self.argocd_namespace))
            .transformed(&WITHOUT_INVENTORY)
    }
}

impl Services {
    pub fn new(engine: Arc<Engine>, settings: Settings) -> Self {
        let registries = registry::Client::new(
            engine.http.clone(),
            settings.image_registry_rate_limit,
            settings.max_image_cache_entries,
        );
        Self {
            engine,
            settings,
            registries,
            branches: Arc::default(),
            writer: None,
            argocd: None,
            fallback: None,
        }
    }

    pub fn application_source(&self) -> Source {
        self.settings.application_source()
    }

    pub fn argocd(&self) -> Result<&ArgoCd> {
        self.argocd
            .as_ref()
            .ok_or_else(|| Error::invalid("Argo CD integration is disabled on this controller"))
    }

    pub fn applications(
        &self,
        reader: &Reader,
        namespace: &str,
        filter: Filter,
    ) -> Result<Vec<Arc<Object>>> {
        if let Some(only) = self.application_source().namespace.filter(|only| only != namespace) {
            return Err(Error::invalid(format_args!(
                "this controller watches Applications only in namespace {only:?}, not in {namespace:?}"
            )));
        }
        let mut found =
            reader.list_of(&self.argocd()?.applications, filter, Object::same_content)?;
        found.retain(|application| application.namespace() == namespace);
        Ok(found)
    }

    pub fn application(
        &self,
        reader: &Reader,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Arc<Object>>> {
        Ok(self.applications(reader, namespace, Filter::Key(Key::new(namespace, name)))?.pop())
    }
}
