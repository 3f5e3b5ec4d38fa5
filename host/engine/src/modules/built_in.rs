use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use heck::ToLowerCamelCase;
use strew_sandbox::{BuiltInModule, Sandbox};

use super::{Loaded, ModuleError, ModuleSettings};

type Outcome = OnceLock<Result<Arc<Loaded>, ModuleError>>;

/// The built-in modules. Each is loaded when it is first needed.
pub(super) struct BuiltIns {
    sandbox: Arc<Sandbox>,
    /// By their names in camel case, as generators' kinds are spelt.
    modules: HashMap<String, (BuiltInModule, Outcome)>,
    steps: &'static [&'static str],
}

impl BuiltIns {
    pub(super) fn new(sandbox: Arc<Sandbox>, settings: &ModuleSettings) -> Self {
        let modules = settings.built_ins.iter().copied();
        let modules = modules.map(|each| (each.name.to_lower_camel_case(), (each, Outcome::new())));
        Self { sandbox, modules: modules.collect(), steps: settings.built_in_steps }
    }

    pub(super) fn get(&self, name: &str) -> Result<Arc<Loaded>, ModuleError> {
        let (embedded, outcome) = self.entry(name)?;
        let load = || match self.sandbox.load_built_in(name, embedded) {
            Ok(module) => Ok(Loaded::new(module, Arc::default(), String::new())),
            Err(error) => {
                Err(ModuleError::BuiltInUnloadable { name: name.into(), source: error.into() })
            }
        };
        outcome.get_or_init(load).clone()
    }

    pub(super) fn check_name(&self, name: &str) -> Result<(), ModuleError> {
        if self.steps.contains(&name) { Ok(()) } else { self.entry(name).map(drop) }
    }

    fn entry(&self, name: &str) -> Result<&(BuiltInModule, Outcome), ModuleError> {
        self.modules.get(name).ok_or_else(|| {
            let mut known: Vec<_> = self.modules.keys().cloned().collect();
            known.sort_unstable();
            ModuleError::NoSuchBuiltIn { name: name.into(), known }
        })
    }
}
