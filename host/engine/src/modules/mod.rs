//! Finds a module by name: a built-in, a file of the operator's, or a ConfigMap.

mod custom;
mod files;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use go_labels::{Condition, Selector};
use heck::ToLowerCamelCase;
use strew_sandbox::{Error, Limits, Module, Sandbox};

use self::custom::Compiler;
pub use self::files::ModuleFiles;
use crate::{Collection, Filter, Key, Kind, Object, Reader, Source, Store};

/// Marks a ConfigMap as a module. Its value is the module's world.
pub const MODULE_LABEL: &str = "strew.dev/module";

pub struct Modules {
    sandbox: Arc<Sandbox>,
    /// Each is compiled when it is first needed.
    /// By their names in camel case, as generators' kinds are spelt.
    built_in: HashMap<String, (&'static strew_builtins::Module, Loaded)>,
    files: Arc<Collection>,
    namespace: String,
    config_maps: Source,
    compiler: Compiler,
}

type Loaded = OnceLock<Result<Arc<Module>, Error>>;

impl Modules {
    /// Module ConfigMaps are read from `namespace`. Over a store that watches, files are reloaded
    /// when they change and custom modules are compiled in the background.
    pub fn new(
        sandbox: Arc<Sandbox>,
        store: &Store,
        namespace: &str,
        files: ModuleFiles,
    ) -> std::io::Result<Self> {
        let built_in = strew_builtins::MODULES
            .iter()
            .map(|each| (each.name.to_lower_camel_case(), (each, Loaded::new())));
        let labelled = Selector::on(MODULE_LABEL, Condition::Present);
        Ok(Self {
            built_in: built_in.collect(),
            files: files.collect(store.is_watching())?,
            namespace: namespace.to_owned(),
            config_maps: Source::new(Kind::CONFIG_MAP, Some(namespace)).labelled(labelled),
            compiler: Compiler::new(sandbox.clone(), store.is_watching())?,
            sandbox,
        })
    }

    pub fn limits(&self) -> &Limits {
        self.sandbox.limits()
    }

    /// None if there is no such built-in.
    pub(crate) fn built_in(&self, name: &str) -> Option<Result<Arc<Module>, Error>> {
        let (embedded, loaded) = self.built_in.get(name)?;
        let load = || match self.sandbox.load_unrestricted(name, embedded.wasm, embedded.digest) {
            Ok(module) => Ok(Arc::new(module)),
            Err(error) => {
                Err(Error::invalid(format_args!("built-in {name} cannot be loaded: {error}")))
            }
        };
        Some(loaded.get_or_init(load).clone())
    }

    /// This is a read like any other, so a new version of the module wakes its users.
    pub(crate) fn custom(&self, reader: &Reader, name: &str) -> Result<Arc<Module>, Error> {
        let file = Filter::Key(Key::new("", name));
        let definition = match reader.list_of(&self.files, file, Object::same_content)?.pop() {
            Some(file) => Some(file),
            None => reader.get(&self.config_maps, Key::new(&self.namespace, name), same_module)?,
        };
        let definition = definition.ok_or_else(|| {
            Error::invalid(format_args!(
                "there is no module {name:?}: namespace {} has no ConfigMap of that name with the \
                 label {MODULE_LABEL}, and no file was given for it",
                self.namespace
            ))
        })?;
        self.compiler.get(reader, definition)
    }
}

fn same_module(old: &Object, new: &Object) -> bool {
    old.fields().eq(new.fields())
}
