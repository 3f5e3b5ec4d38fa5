//! Compiles custom modules, once for each version.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Weak};
use std::{io, thread};

use parking_lot::Mutex;
use serde::Deserialize;
use strew_sandbox::{Error, Grants, Module, Sandbox};

use super::{Loaded, files, same_module};
use crate::reads::Alarm;
use crate::{Key, Kind, Object, Reader, StringMap};

pub(super) struct Compiler {
    sandbox: Arc<Sandbox>,
    /// The latest version of each module that some parent is using.
    versions: Mutex<HashMap<Key, Weak<Version>>>,
    /// Compiling can take many seconds, which a reconcile worker must not spend.
    background: Option<Sender<Weak<Version>>>,
}

struct Version {
    definition: Arc<Object>,
    loaded: Loaded,
    waiting: Mutex<Vec<Arc<Alarm>>>,
}

/// `module.yaml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    grants: Option<Grants>,
}

impl Compiler {
    pub(super) fn new(sandbox: Arc<Sandbox>, in_background: bool) -> io::Result<Self> {
        let background = in_background.then(|| start_thread(sandbox.clone())).transpose()?;
        Ok(Self { sandbox, versions: Mutex::default(), background })
    }

    pub(super) fn get(
        &self,
        reader: &Reader,
        definition: Arc<Object>,
    ) -> Result<Arc<Module>, Error> {
        let version = self.version(definition);
        reader.keep(version.clone());
        if self.background.is_some() {
            let mut waiting = version.waiting.lock();
            if version.loaded.get().is_none() {
                waiting.push(reader.wait());
                let name = version.definition.name();
                return Err(Error::unavailable(format_args!("module {name} is being compiled")));
            }
        }
        version.load(&self.sandbox).clone()
    }

    fn version(&self, definition: Arc<Object>) -> Arc<Version> {
        let mut versions = self.versions.lock();
        let is_current = |known: &Arc<Version>| {
            Arc::ptr_eq(&known.definition, &definition)
                || same_module(&known.definition, &definition)
        };
        let key = definition.key();
        if let Some(known) = versions.get(&key).and_then(Weak::upgrade).filter(is_current) {
            return known;
        }
        let version =
            Arc::new(Version { definition, loaded: Loaded::new(), waiting: Mutex::default() });
        versions.retain(|_, version| version.strong_count() > 0);
        versions.insert(key, Arc::downgrade(&version));
        if let Some(background) = &self.background {
            background.send(Arc::downgrade(&version)).ok();
        }
        version
    }
}

fn start_thread(sandbox: Arc<Sandbox>) -> io::Result<Sender<Weak<Version>>> {
    let (sender, versions) = mpsc::channel::<Weak<Version>>();
    thread::Builder::new().name("compiler".into()).spawn(move || {
        for version in versions.iter().filter_map(|version| version.upgrade()) {
            match version.load(&sandbox) {
                Ok(module) => tracing::info!(module = module.name(), "loaded a module"),
                Err(error) => tracing::warn!("{}", error.message),
            }
            std::mem::take(&mut *version.waiting.lock()).iter().for_each(|alarm| alarm.ring());
        }
    })?;
    Ok(sender)
}

impl Version {
    fn load(&self, sandbox: &Arc<Sandbox>) -> &Result<Arc<Module>, Error> {
        let name = self.definition.name();
        let load = || {
            let (wasm, manifest) = match self.definition.kind.is(&Kind::CONFIG_MAP) {
                true => from_config_map(&self.definition)?,
                false => files::read(&self.definition, sandbox.limits().module_size)?,
            };
            let grants =
                parse_manifest(&manifest).map_err(|cause| format!("module.yaml: {cause}"))?;
            sandbox.load(name, &wasm, grants).map_err(|cause| cause.to_string())
        };
        self.loaded.get_or_init(|| {
            let refused =
                |cause| Error::invalid(format_args!("module {name} cannot be loaded: {cause}"));
            load().map(Arc::new).map_err(refused)
        })
    }
}

fn from_config_map(config_map: &Object) -> Result<(Vec<u8>, Vec<u8>), String> {
    let mut binary = config_map.decoded("binaryData");
    let wasm =
        binary.remove("module.wasm").ok_or("its ConfigMap has no module.wasm under binaryData")?;
    let text: StringMap = config_map.get("data").unwrap_or_default();
    let manifest = text.get("module.yaml").map(Vec::from).or_else(|| binary.remove("module.yaml"));
    Ok((wasm, manifest.unwrap_or_default()))
}

fn parse_manifest(yaml: &[u8]) -> Result<Grants, Box<dyn std::error::Error>> {
    let manifest: Option<Manifest> = serde_json::from_value(go_yaml::from_slice(yaml)?)?;
    Ok(manifest.unwrap_or_default().grants.unwrap_or_default())
}
