//! Loads each version of a custom module once.

use std::collections::HashMap;
use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use strew_sandbox::{Permit, Sandbox, Tenancy};

use super::built_in::BuiltIns;
use super::error::LoadFailure;
use super::{Loaded, ModuleError, ModuleSettings, Version, code, manifest, same_module};
use crate::backoff::{Backoff, Retries};
use crate::supervisor::Restart;
use crate::{Events, Informer, Key, Kind, Metrics, Object, Reader, Store, supervisor};

const BACKOFF: Backoff =
    Backoff { first: Duration::from_secs(1), longest: Duration::from_secs(300) };

pub(super) struct Loader {
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) built_ins: BuiltIns,
    pub(super) settings: ModuleSettings,
    pub(super) store: Arc<Store>,
    metrics: Metrics,
    /// The latest of each module.
    versions: Mutex<HashMap<Key, Arc<Version>>>,
    /// Loading can take many seconds, which a reconcile worker must not spend. The operator's
    /// modules have the first, so that they never wait for a tenant's.
    queues: OnceLock<[Sender<Weak<Version>>; 2]>,
    events: OnceLock<Events>,
}

/// A version whose image is to be pulled again.
struct Retry {
    due: Instant,
    backoff: Retries,
    version: Weak<Version>,
}

impl Loader {
    pub(super) fn start(
        sandbox: Arc<Sandbox>,
        store: Arc<Store>,
        metrics: Metrics,
        settings: ModuleSettings,
    ) -> io::Result<Arc<Self>> {
        let built_ins = BuiltIns::new(sandbox.clone(), &settings);
        let (versions, queues, events) = Default::default();
        let loader = Arc::new(Self {
            sandbox,
            built_ins,
            settings,
            store,
            metrics,
            versions,
            queues,
            events,
        });
        if loader.store.is_watching() {
            let spawn = |name| {
                let ((queue, arrivals), loader) = (mpsc::channel(), loader.clone());
                let mut retries = Vec::new();
                supervisor::spawn_thread(name, Restart::Always, move || {
                    loader.work(&arrivals, &mut retries)
                })?;
                io::Result::Ok(queue)
            };
            loader.queues.set([spawn("module loader")?, spawn("tenant module loader")?]).ok();
        }
        Ok(loader)
    }

    /// Keeps up with the operator's definitions in an informer, or with the tenants'.
    pub(super) fn follow(self: &Arc<Self>, informer: &Informer, of_tenants: bool) {
        let loader = self.clone();
        informer.follow(move |old, new| match (old, new) {
            (Some(any), _) | (_, Some(any)) if loader.tenancy(any).is_some() != of_tenants => {}
            (_, Some(new)) => drop(loader.version(Arc::new(new.clone()))),
            (old, None) => {
                if let Some(gone) = old.and_then(|old| loader.versions.lock().remove(&old.key())) {
                    loader.metrics.set_module_failed(&gone.name, None);
                }
            }
        });
    }

    pub(super) fn version(&self, definition: Arc<Object>) -> Arc<Version> {
        let mut versions = self.versions.lock();
        let key = definition.key();
        if let Some(known) = versions.get(&key) {
            // Work that read an earlier state is about to be redone, and must not undo a later one.
            let is_outdated = definition.metadata.version() < known.definition.metadata.version();
            if is_outdated
                || Arc::ptr_eq(&known.definition, &definition)
                || same_module(&known.definition, &definition)
            {
                return known.clone();
            }
        }
        let (tenancy, earlier) = (self.tenancy(&definition), versions.get(&key).map(Arc::as_ref));
        let version = Arc::new(Version::new(definition, tenancy, earlier, &self.settings.kinds));
        versions.insert(key, version.clone());
        if let Some(queues) = self.queues.get() {
            queues[usize::from(version.tenancy.is_some())].send(Arc::downgrade(&version)).ok();
        }
        version
    }

    /// In a controller this never waits: the reader is woken when there is more to say.
    pub(super) fn outcome(
        &self,
        reader: &Reader,
        version: &Version,
    ) -> Result<Arc<Loaded>, ModuleError> {
        let mut state = version.state.lock();
        if self.queues.get().is_none() {
            return state.outcome.get_or_insert_with(|| self.load(version)).clone();
        }
        let outcome = state.outcome.clone().unwrap_or_else(|| {
            reader.wait();
            Err(ModuleError::Compiling(version.name.clone()))
        });
        if outcome.is_err() {
            if state.waiting.len() == state.waiting.capacity() {
                state.waiting.retain(|waker| waker.strong_count() > 0);
            }
            state.waiting.push(reader.waker());
        }
        outcome
    }

    pub(super) fn announce_through(&self, events: Events) {
        self.events.get_or_init(|| events);
        self.all().iter().for_each(|version| self.announce(version));
    }

    pub(super) fn export(&self) -> Vec<Object> {
        let mut versions = self.all();
        // A file comes last, and so takes the place of a ConfigMap of its name.
        versions.sort_by_key(|version| std::cmp::Reverse(version.definition.key()));
        versions.iter().map(|version| code::export(self, version)).collect()
    }

    fn all(&self) -> Vec<Arc<Version>> {
        self.versions.lock().values().cloned().collect()
    }

    fn tenancy(&self, definition: &Object) -> Option<Tenancy> {
        let namespace = definition.namespace();
        (!namespace.is_empty() && namespace != self.settings.namespace).then(|| Tenancy {
            namespace: namespace.into(),
            ceiling: self.settings.ceiling.clone(),
        })
    }

    /// An image is tried again, since its registry, pull Secret or signature may yet appear.
    fn work(&self, arrivals: &Receiver<Weak<Version>>, retries: &mut Vec<Retry>) {
        loop {
            retries.sort_by_key(|retry| std::cmp::Reverse(retry.due));
            let wait =
                retries.last().map(|retry| retry.due.saturating_duration_since(Instant::now()));
            let (mut backoff, version) = match arrivals.recv_timeout(wait.unwrap_or(Duration::MAX))
            {
                Ok(version) => (Retries::new(BACKOFF), version),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let Some(Retry { backoff, version, .. }) = retries.pop() else { continue };
                    (backoff, version)
                }
            };
            let Some(current) = version.upgrade() else { continue };
            if !self.settle(&current)
                && current.manifest.as_ref().is_ok_and(|it| it.image.is_some())
            {
                retries.push(Retry {
                    due: Instant::now() + backoff.next_delay(),
                    backoff,
                    version,
                });
            }
        }
    }

    /// Makes one attempt, tells whom it concerns, and says whether it succeeded.
    fn settle(&self, version: &Version) -> bool {
        let outcome = self.load(version);
        let mut state = version.state.lock();
        match (&outcome, &state.outcome) {
            (Err(error), Some(Err(earlier))) if error.to_string() == earlier.to_string() => {
                return false;
            }
            (Err(error), _) => tracing::warn!("{}", complaint(error, state.last_good.is_some())),
            (Ok(loaded), _) => {
                tracing::info!(
                    module = version.name,
                    digest = loaded.module.digest(),
                    "loaded a module"
                );
                state.last_good = None;
            }
        }
        let succeeded = state.outcome.insert(outcome).is_ok();
        let waiting = std::mem::take(&mut state.waiting);
        drop(state);
        self.metrics.set_module_failed(&version.name, Some(!succeeded));
        self.announce(version);
        let cause: Arc<str> = format!("module {}", version.name).into();
        waiting.iter().filter_map(Weak::upgrade).for_each(|waker| waker.wake(&cause));
        succeeded
    }

    fn announce(&self, version: &Version) {
        let state = version.state.lock();
        if let (Some(events), Some(Err(error))) = (self.events.get(), &state.outcome)
            && version.definition.kind == Kind::CONFIG_MAP
        {
            let message = complaint(error, state.last_good.is_some());
            events.warning(&version.definition, "ModuleLoadFailed", message);
        }
    }

    fn load(&self, version: &Version) -> Result<Arc<Loaded>, ModuleError> {
        // A module that makes the compiler panic must fail only its own parents.
        let outcome = supervisor::catch_panic(|| self.try_load(version));
        outcome.unwrap_or(Err(LoadFailure::Panicked)).map_err(|cause| ModuleError::Unloadable {
            name: version.name.clone(),
            source: cause.into(),
        })
    }

    fn try_load(&self, version: &Version) -> Result<Arc<Loaded>, LoadFailure> {
        let manifest = version.manifest.clone().map_err(LoadFailure::Manifest)?;
        if let Some(replaced) = &manifest.replaces {
            if version.tenancy.is_some() {
                return Err(LoadFailure::TenantReplaces);
            }
            self.built_ins.check_name(replaced)?;
        }
        let module = match &manifest.builtin {
            Some(name) => self.built_ins.get(manifest::built_in(name).0)?.module.clone(),
            None => self.sandbox.load(&version.name, &code::fetch(self, version, &manifest)?)?,
        };
        let world = module.world();
        if version.hints.world != Some(world) {
            return Err(LoadFailure::WrongLabel(world));
        }
        if manifest.kind.is_some_and(|kind| kind != world)
            || (version.hints.is_gate && world != strew_sandbox::World::Gate)
            || (version.hints.is_transform && world != strew_sandbox::World::Transform)
        {
            return Err(LoadFailure::WrongManifest(world));
        }
        let permit = Permit { grants: manifest.grants(), tenancy: version.tenancy.clone() };
        let namespace =
            version.tenancy.as_ref().map_or(&self.settings.namespace, |it| &it.namespace);
        Ok(Loaded::new(module.restricted(&version.name, permit), manifest, namespace.clone()))
    }
}

fn complaint(error: &ModuleError, has_last_good: bool) -> String {
    let comfort = if has_last_good { "; the last good version serves until a restart" } else { "" };
    format!("{}{comfort}", strew_sandbox::Error::from(error.clone()).message)
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use strew_sandbox::Limits;
    use strew_sources::registry::ModuleRegistries;

    use super::*;
    use crate::reads::Waker;
    use crate::supervisor::tests::{failure_of, restarts_of};
    use crate::testing::{FakeApiServer, eventually};

    fn empty_module(name: &str) -> Arc<Object> {
        let definition = json!({"metadata": {"name": name, "namespace": "strew"}});
        Object::parse(Kind::CONFIG_MAP, &definition.to_string()).unwrap().into()
    }

    #[test]
    fn the_loader_goes_on_to_the_next_module_after_a_panic() {
        let server = FakeApiServer::default();
        let settings = ModuleSettings {
            built_ins: Vec::new(),
            built_in_steps: &[],
            kinds: Default::default(),
            namespace: "strew".into(),
            files: Default::default(),
            tenants: Vec::new(),
            ceiling: Default::default(),
            required: Vec::new(),
            keys: Vec::new(),
            registries: ModuleRegistries { plain_http: Vec::new(), timeout: Duration::ZERO },
        };
        // No cache can be made there, and none is needed.
        let sandbox =
            Sandbox::new(Limits::default(), "/dev/null".as_ref(), supervisor::spawn_ticker)
                .unwrap();
        let store = Store::watching(server.api());
        let loader = Loader::start(sandbox, store, Metrics::default(), settings).unwrap();

        let first = Arc::new(Version::new(empty_module("first"), None, None, &Default::default()));
        let faulty = Waker::new(Arc::new(|| panic!("a bug")));
        first.state.lock().waiting.push(Arc::downgrade(&faulty));
        loader.queues.get().unwrap()[0].send(Arc::downgrade(&first)).unwrap();
        let second = loader.version(empty_module("second"));

        eventually(|| second.state.lock().outcome.is_some());
        assert_eq!((restarts_of("module loader"), failure_of("module loader")), (1, None));
    }
}
