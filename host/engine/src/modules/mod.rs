//! Finds the modules that serve a parent: built-ins, the operator's, and its own namespace's.
//!
//! Each lookup is a read like any other, so a new version of a module wakes its users.

mod built_in;
mod code;
mod error;
mod files;
mod loader;
mod manifest;
mod version;

use std::io;
use std::sync::Arc;

use go_labels::{Condition, Selector};
use strew_sandbox::{BuiltInModule, Grants, Limits, Sandbox, World};
use strew_sources::registry::{ModuleRegistries, PublicKey};

pub use self::code::module_config_map;
pub use self::error::ModuleError;
pub use self::files::{ModuleFile, ModuleFiles};
use self::loader::Loader;
pub(crate) use self::manifest::Mode;
pub use self::manifest::{Manifest, MatchableKinds};
pub(crate) use self::version::{Loaded, Version};
use crate::{
    Events, Filter, Index, Informer, Key, Kind, Metrics, Object, ReadError, Reader, Source, Store,
};

/// Marks a ConfigMap as a module. Its value is the module's world.
pub const MODULE_LABEL: &str = "strew.dev/module";

/// Transforms and replacements, which no parent asks for by name.
const IMPLICIT: &str = "implicit";

static BY_ROLE: Index = Index {
    name: "module role",
    values: |definition| {
        let hints = manifest::Hints::of(definition);
        let roles = [
            (IMPLICIT, hints.is_transform || hints.may_replace),
            (World::Gate.name(), hints.is_gate && hints.may_match),
            (World::Functions.name(), hints.world == Some(World::Functions) && !hints.may_replace),
        ];
        let held = roles.into_iter().filter(|(_, holds)| *holds);
        held.map(|(role, _)| format!("{}/{role}", definition.namespace())).collect()
    },
};

/// Which modules there are, and what the operator decides about custom ones.
#[derive(Clone)]
pub struct ModuleSettings {
    /// The engine is handed these, so that it is not built again whenever one of them changes.
    pub built_ins: Vec<BuiltInModule>,
    /// The steps that the built-in module `steps` answers to.
    pub built_in_steps: &'static [&'static str],
    pub kinds: MatchableKinds,
    /// The operator's namespace.
    pub namespace: String,
    pub files: ModuleFiles,
    /// The other namespaces whose modules are loaded; `*` is all.
    pub tenants: Vec<String>,
    /// The most that those may be granted.
    pub ceiling: Arc<Grants>,
    /// The operator's transforms without which nothing is written.
    pub required: Vec<String>,
    /// If there are any, a ConfigMap's code must be an image that one of them signed.
    pub keys: Vec<PublicKey>,
    pub registries: ModuleRegistries,
}

pub struct Modules {
    loader: Arc<Loader>,
    files: Option<Arc<Informer>>,
    own: Arc<Informer>,
    /// One for each namespace, or one for all.
    tenants: Vec<Arc<Informer>>,
}

impl Modules {
    /// Over a store that watches, files are reloaded when they change, and each custom module is
    /// loaded in the background as soon as it appears.
    pub fn new(
        sandbox: Arc<Sandbox>,
        store: Arc<Store>,
        metrics: Metrics,
        settings: ModuleSettings,
    ) -> io::Result<Self> {
        let open = |namespace| store.open(&Self::source(namespace));
        let tenants = match settings.tenants.iter().any(|name| name == "*") {
            true => vec![open(None)],
            false => settings.tenants.iter().map(|name| open(Some(name))).collect(),
        };
        let modules = Self {
            files: settings
                .files
                .clone()
                .collect(store.is_watching(), sandbox.limits().module_size)?,
            own: open(Some(&settings.namespace)),
            loader: Loader::start(sandbox, store.clone(), metrics, settings.clone())?,
            tenants,
        };
        if store.is_watching() {
            for informer in modules.files.iter().chain([&modules.own]) {
                modules.loader.follow(informer, false);
            }
            modules.tenants.iter().for_each(|informer| modules.loader.follow(informer, true));
        }
        Ok(modules)
    }

    /// The ConfigMaps of one namespace, or of all, that define modules.
    pub fn source(namespace: Option<&str>) -> Source {
        let labelled = Selector::on(MODULE_LABEL, Condition::Present);
        Source::new(Kind::CONFIG_MAP, namespace).labelled(labelled)
    }

    /// Whether the operator's modules are known, without which no parent can be evaluated.
    pub fn is_synced(&self) -> bool {
        self.files.iter().chain([&self.own]).all(|informer| informer.is_synced())
    }

    pub(crate) fn is_built_in_step(&self, name: &str) -> bool {
        self.loader.settings.built_in_steps.contains(&name)
    }

    /// The built-in step whose name is a few slips of the keyboard from this one.
    pub(crate) fn built_in_step_like(&self, name: &str) -> Option<&'static str> {
        let distance = |step: &&str| strsim::damerau_levenshtein(name, step);
        let steps = self.loader.settings.built_in_steps.iter().copied();
        steps.min_by_key(distance).filter(|nearest| distance(nearest) <= 3)
    }

    pub fn limits(&self) -> &Limits {
        self.loader.sandbox.limits()
    }

    /// From now on a version that cannot be loaded is an Event on its ConfigMap.
    pub fn announce_through(&self, events: Events) {
        self.loader.announce_through(events);
    }

    /// Every custom module that has been looked at, as a ConfigMap that needs no file or registry.
    pub fn export(&self) -> Vec<Object> {
        self.loader.export()
    }

    /// Whether two engines have the same custom modules.
    pub fn same_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|modules| {
            let informers = modules.files.iter().chain([&modules.own]).chain(&modules.tenants);
            let limit = modules.limits().module_size;
            let gist = |it: Arc<Object>| {
                let content = match files::code_of(&it, limit) {
                    Some(code) => [code.unwrap_or_default(), manifest::text_of(&it)].concat(),
                    None => it.fields().flat_map(|(_, json)| json.bytes()).collect(),
                };
                (it.key(), it.label(MODULE_LABEL).map(str::to_owned), content)
            };
            informers.flat_map(|informer| informer.peek()).map(gist).collect::<Vec<_>>()
        });
        own == others
    }

    /// Whether code of the users' own may read objects for a parent that does not name it, or drop
    /// its children. A transform that only configures a built-in does neither.
    pub fn may_intervene(&self, reader: &Reader, namespace: &str) -> Result<bool, ReadError> {
        let has_own_code = |version: &Arc<Version>| version.best_manifest().builtin.is_none();
        Ok(self.implicit(reader, namespace)?.iter().any(has_own_code)
            || !self.libraries(reader, namespace)?.is_empty())
    }

    pub(crate) fn required(&self) -> &[String] {
        &self.loader.settings.required
    }

    pub(crate) fn built_in(&self, name: &str) -> Result<Arc<Loaded>, ModuleError> {
        self.loader.built_ins.get(name)
    }

    /// The module of this name, or its last good version.
    pub(crate) fn named(
        &self,
        reader: &Reader,
        namespace: &str,
        name: &str,
    ) -> Result<Arc<Loaded>, ModuleError> {
        self.serving(reader, &*self.latest(reader, namespace, name)?)
    }

    /// The operator's win a clash of names.
    pub(crate) fn latest(
        &self,
        reader: &Reader,
        namespace: &str,
        name: &str,
    ) -> Result<Arc<Version>, ModuleError> {
        for (informer, namespace) in self.search_path(namespace) {
            let key = Filter::Key(Key::new(namespace, name));
            if let Some(definition) = reader.consult(informer, key, same_module)?.pop() {
                return Ok(self.loader.version(definition));
            }
        }
        Err(ModuleError::Missing {
            name: name.to_owned(),
            namespace: self.loader.settings.namespace.clone(),
            tenant: self.tenant_informer(namespace).map(|_| namespace.to_owned()),
        })
    }

    /// The transforms and replacements that concern a namespace, the operator's first.
    pub(crate) fn implicit(
        &self,
        reader: &Reader,
        namespace: &str,
    ) -> Result<Vec<Arc<Version>>, ReadError> {
        reader.implicit.get_or_init(|| self.in_role(reader, namespace, IMPLICIT)).clone()
    }

    /// The `functions` modules that serve a namespace, the operator's first.
    pub(crate) fn libraries(
        &self,
        reader: &Reader,
        namespace: &str,
    ) -> Result<Vec<Arc<Version>>, ReadError> {
        self.in_role(reader, namespace, World::Functions.name())
    }

    /// The gates that may hold a namespace's parents without being named, the operator's first.
    pub(crate) fn freezes(
        &self,
        reader: &Reader,
        namespace: &str,
    ) -> Result<Vec<Arc<Version>>, ReadError> {
        self.in_role(reader, namespace, World::Gate.name())
    }

    /// This version, or the last good one if it cannot be loaded.
    pub(crate) fn serving(
        &self,
        reader: &Reader,
        version: &Version,
    ) -> Result<Arc<Loaded>, ModuleError> {
        match self.load(reader, version) {
            Err(error) if !reader.is_waiting() => version.last_good().ok_or(error),
            outcome => outcome,
        }
    }

    pub(crate) fn load(
        &self,
        reader: &Reader,
        version: &Version,
    ) -> Result<Arc<Loaded>, ModuleError> {
        self.loader.outcome(reader, version)
    }

    fn in_role(
        &self,
        reader: &Reader,
        namespace: &str,
        role: &str,
    ) -> Result<Vec<Arc<Version>>, ReadError> {
        let mut found: Vec<Arc<Version>> = Vec::new();
        for (informer, namespace) in self.search_path(namespace) {
            let filter = Filter::Indexed(&BY_ROLE, format!("{namespace}/{role}"));
            for definition in reader.consult(informer, filter, same_module)? {
                if !found.iter().any(|earlier| earlier.definition.name() == definition.name()) {
                    found.push(self.loader.version(definition));
                }
            }
        }
        Ok(found)
    }

    /// Where a parent's modules may be, in order, each with the namespace that they have there.
    fn search_path<'a>(
        &'a self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a Arc<Informer>, &'a str)> {
        let files = self.files.iter().map(|files| (files, ""));
        let own = (&self.own, self.loader.settings.namespace.as_str());
        files
            .chain([own])
            .chain(self.tenant_informer(namespace).map(|informer| (informer, namespace)))
    }

    fn tenant_informer(&self, namespace: &str) -> Option<&Arc<Informer>> {
        let holds = |informer: &&Arc<Informer>| {
            informer.source.namespace.iter().all(|own| own == namespace)
        };
        self.tenants.iter().find(holds).filter(|_| namespace != self.loader.settings.namespace)
    }
}

fn same_module(old: &Object, new: &Object) -> bool {
    let label = |definition| Object::label(definition, MODULE_LABEL);
    old.metadata.uid == new.metadata.uid
        && label(old) == label(new)
        && old.fields().eq(new.fields())
}
