//! One state of a custom module's definition, and what became of loading it.

use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use strew_sandbox::{Module, Tenancy};

use super::ModuleError;
use super::manifest::{self, Hints, Manifest};
use crate::Object;
use crate::reads::{Citation, Waker};

pub(crate) struct Version {
    /// A ConfigMap, or an object like one that stands for a file.
    pub(crate) definition: Arc<Object>,
    /// A tenant's has its namespace in front.
    pub(crate) name: String,
    pub(crate) manifest: Result<Arc<Manifest>, String>,
    pub(crate) hints: Hints,
    pub(crate) tenancy: Option<Tenancy>,
    pub(super) state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    /// None until the first attempt has ended.
    pub(super) outcome: Option<Result<Arc<Loaded>, ModuleError>>,
    /// An earlier version's, kept for as long as this one is not loaded.
    pub(super) last_good: Option<Arc<Loaded>>,
    /// The work that is woken when the outcome changes.
    pub(super) waiting: Vec<Weak<Waker>>,
}

/// A module that is ready to be called.
pub(crate) struct Loaded {
    pub(crate) module: Module,
    pub(crate) manifest: Arc<Manifest>,
    /// That of its ConfigMap, or else the operator's. Empty for a built-in.
    pub(crate) namespace: String,
    pub(crate) citation: Arc<Citation>,
    /// Asked for when a template first needs them.
    pub(crate) function_names: OnceLock<Vec<String>>,
}

impl Version {
    pub(super) fn new(
        definition: Arc<Object>,
        tenancy: Option<Tenancy>,
        earlier: Option<&Self>,
        kinds: &super::MatchableKinds,
    ) -> Self {
        // A ConfigMap that was deleted has taken its code with it.
        let earlier = earlier.filter(|it| it.definition.metadata.uid == definition.metadata.uid);
        let last_good = earlier.and_then(|earlier| {
            let state = earlier.state.lock();
            state.outcome.clone().and_then(Result::ok).or_else(|| state.last_good.clone())
        });
        Self {
            name: if tenancy.is_some() {
                definition.key().to_string()
            } else {
                definition.name().into()
            },
            manifest: Manifest::parse(&manifest::text_of(&definition), kinds).map(Arc::new),
            hints: Hints::of(&definition),
            state: Mutex::new(State { last_good, ..State::default() }),
            definition,
            tenancy,
        }
    }

    pub(crate) fn last_good(&self) -> Option<Arc<Loaded>> {
        self.state.lock().last_good.clone()
    }

    /// Its own manifest, or the last good version's if that cannot be read. Failing both, one that
    /// matches everything.
    pub(crate) fn best_manifest(&self) -> Arc<Manifest> {
        let last_good = || self.last_good().map(|good| good.manifest.clone());
        self.manifest.clone().ok().or_else(last_good).unwrap_or_default()
    }

    /// Whether it stands in for this built-in, or may be meant to.
    pub(crate) fn replaces(&self, built_in: &str) -> bool {
        let last_good = || self.last_good()?.manifest.replaces.clone();
        self.hints.may_replace
            && self.tenancy.is_none()
            && self.hints.replaces.clone().or_else(last_good).is_none_or(|name| name == built_in)
    }
}

impl Loaded {
    pub(super) fn new(module: Module, manifest: Arc<Manifest>, namespace: String) -> Arc<Self> {
        let citation = Citation(format!("{}@sha256:{:.12}", module.name(), module.digest())).into();
        Arc::new(Self { module, manifest, namespace, citation, function_names: OnceLock::new() })
    }
}
