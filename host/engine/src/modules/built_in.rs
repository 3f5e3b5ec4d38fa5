use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use heck::ToLowerCamelCase;
use strew_sandbox::{Error, Sandbox};

use super::Loaded;

type Outcome = OnceLock<Result<Arc<Loaded>, Error>>;

/// Each is compiled when it is first needed.
pub(super) struct BuiltIns {
    sandbox: Arc<Sandbox>,
    /// By their names in camel case, as generators' kinds are spelt.
    modules: HashMap<String, (&'static strew_builtins::Module, Outcome)>,
}

impl BuiltIns {
    pub(super) fn new(sandbox: Arc<Sandbox>) -> Self {
        let modules = strew_builtins::MODULES.iter();
        let modules = modules.map(|each| (each.name.to_lower_camel_case(), (each, Outcome::new())));
        Self { sandbox, modules: modules.collect() }
    }

    pub(super) fn get(&self, name: &str) -> Result<Arc<Loaded>, Error> {
        let (embedded, outcome) = self.entry(name)?;
        let load = || match self.sandbox.load_built_in(name, embedded.wasm, embedded.digest) {
            Ok(module) => Ok(Loaded::new(module, Arc::default())),
            Err(error) => {
                Err(Error::invalid(format_args!("built-in {name} cannot be loaded: {error}")))
            }
        };
        outcome.get_or_init(load).clone()
    }

    pub(super) fn check_name(&self, name: &str) -> Result<(), Error> {
        if strew_builtins::STEPS.contains(&name) { Ok(()) } else { self.entry(name).map(drop) }
    }

    fn entry(&self, name: &str) -> Result<&(&'static strew_builtins::Module, Outcome), Error> {
        self.modules.get(name).ok_or_else(|| {
            let mut names: Vec<_> = self.modules.keys().map(String::as_str).collect();
            names.sort_unstable();
            let names = names.join(", ");
            Error::invalid(format_args!("strew has no built-in module {name:?}, only {names}"))
        })
    }
}
