//! Chooses the module that answers a call, and makes the call.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use strew_sandbox::{
    Call, Candidate, Error, Generated, GeneratorInput, GeneratorName, GeneratorRequest, Module,
    ReviewResult, TemplateRequest,
};

use super::host::Evaluating;
use crate::modules::Loaded;

impl Evaluating {
    /// A built-in, or the module that the operator has put in its place.
    pub(super) fn built_in(&self, call: &Call, name: &str) -> Result<Arc<Loaded>, Error> {
        Ok(self.replacement(call, name)?.map_or_else(|| self.engine.modules.built_in(name), Ok)?)
    }

    /// A replacement that calls the built-in gets the real one, and so can wrap it.
    pub(super) fn replacement(
        &self,
        call: &Call,
        name: &str,
    ) -> Result<Option<Arc<Loaded>>, Error> {
        let modules = &self.engine.modules;
        let mut claimants = modules.implicit(&self.reader, &self.parent.namespace)?;
        claimants.retain(|version| version.replaces(name));
        match &claimants[..] {
            [only] if !call.is_within(&only.name) => {
                Ok(modules.serving(&self.reader, only).map(Some)?)
            }
            [] | [_] => Ok(None),
            [first, second, ..] => Err(Error::unavailable(format_args!(
                "modules {} and {} both replace {name}",
                first.name, second.name
            ))),
        }
    }

    pub(super) fn named(&self, name: &str) -> Result<Arc<Loaded>, Error> {
        Ok(self.engine.modules.named(&self.reader, &self.parent.namespace, name)?)
    }

    /// A step that no module provides is most likely a misspelt built-in.
    pub(super) fn custom_step(&self, name: &str) -> Result<Arc<Loaded>, Error> {
        let modules = &self.engine.modules;
        modules.named(&self.reader, &self.parent.namespace, name).map_err(|error| {
            let is_missing = matches!(error, crate::modules::ModuleError::Missing { .. });
            match modules.built_in_step_like(name).filter(|_| is_missing) {
                Some(nearest) => Error::from(error)
                    .context(format_args!("the nearest built-in step is {nearest}")),
                None => error.into(),
            }
        })
    }

    pub(super) fn run_generator(
        &self,
        call: &Call,
        input: GeneratorInput,
    ) -> Result<Generated, Error> {
        let GeneratorInput { name, spec, dialect, inherited } = input;
        let loaded = match &name {
            GeneratorName::BuiltIn(name) => self.built_in(call, name)?,
            GeneratorName::Custom(name) => self.named(name)?,
        };
        let row_limit = self.engine.modules.limits().objects;
        let request =
            GeneratorRequest { parent: self.parent.clone(), spec, dialect, inherited, row_limit };

        let earlier_polls = self.reader.polls();
        let generated = self.invoke(&loaded, &request, |module| module.generate(call, &request))?;
        if let Some(seconds) = generated.refresh_seconds {
            self.reader.set_poll_interval(earlier_polls, Duration::from_secs(seconds.into()));
        }
        Ok(generated)
    }

    /// The parent's own template module may call the usual one.
    pub(super) fn template_module(&self, call: &Call) -> Result<Arc<Loaded>, Error> {
        let mut annotations = self.parent.annotations.iter();
        let chosen = annotations.find(|(key, _)| key == super::TEMPLATE_ANNOTATION);
        let chosen = chosen.map(|(_, name)| self.named(name)).transpose()?;
        let chosen = chosen.filter(|chosen| !call.is_within(chosen.module.name()));
        chosen.map_or_else(|| self.built_in(call, "template"), Ok)
    }

    pub(super) fn run_template(
        &self,
        call: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let loaded = self.template_module(call)?;
        let filled = self.invoke(&loaded, request, |module| module.render(call, request));
        let rows = filled.map_err(|error| self.with_outage(error))?.into_iter();
        Ok(rows.map(|row| row.map_err(|error| self.with_outage(error))).collect())
    }

    pub(super) fn run_transform(
        &self,
        call: &Call,
        loaded: &Loaded,
        config: &str,
        candidates: &[Candidate],
    ) -> Result<Vec<Result<ReviewResult, Error>>, Error> {
        self.invoke(loaded, &(&self.parent, config, candidates), |module| {
            module.transform(call, &self.parent, config, candidates)
        })
    }

    pub(super) fn run_function(
        &self,
        call: &Call,
        built_in: Option<&str>,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let unknown = || Error::invalid(format_args!("no module has a function {name:?}"));
        let loaded = match built_in {
            Some(module) => self.built_in(call, module)?,
            None => self.provider(call, name)?.ok_or_else(unknown)?,
        };
        self.reader.cite(&loaded.citation);
        let results = loaded.module.call(call, name, calls)?;
        for (arguments, result) in calls.iter().zip(&results) {
            self.record_call(&loaded, &(name, arguments), result);
        }
        Ok(results)
    }

    /// The custom module that has a function. The operator's wins over a tenant's. One that cannot
    /// be loaded may have been meant, and so is an error unless another has the function.
    pub(super) fn provider(
        &self,
        call: &Call,
        function: &str,
    ) -> Result<Option<Arc<Loaded>>, Error> {
        if let Some(known) = self.providers.lock().get(function) {
            return Ok(known.clone());
        }
        let modules = &self.engine.modules;
        let libraries = modules.libraries(&self.reader, &self.parent.namespace)?;
        let mut found = None;
        for peers in
            libraries.chunk_by(|left, right| left.tenancy.is_some() == right.tenancy.is_some())
        {
            let mut fault = None;
            for version in peers {
                let offer = modules.serving(&self.reader, version).map_err(Error::from).and_then(
                    |loaded| Ok(has_function(&loaded, call, function)?.then_some(loaded)),
                );
                match (offer, &found) {
                    (Ok(None), _) => {}
                    (Ok(offer), None) => found = offer,
                    (Ok(Some(second)), Some(first)) => {
                        let [first, second] = [first, &second].map(|each| each.module.name());
                        return Err(Error::unavailable(format_args!(
                            "modules {first} and {second} both have a function {function}"
                        )));
                    }
                    (Err(error), _) => fault = Some(error),
                }
            }
            match (&found, fault) {
                (Some(_), _) => break,
                (None, Some(fault)) => return Err(fault),
                (None, None) => {}
            }
        }
        self.providers.lock().insert(function.to_owned(), found.clone());
        Ok(found)
    }

    pub(super) fn invoke<T: Serialize>(
        &self,
        loaded: &Loaded,
        input: &impl Serialize,
        call: impl FnOnce(&Module) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.reader.cite(&loaded.citation);
        let output = call(&loaded.module);
        self.record_call(loaded, input, &output);
        output
    }

    fn record_call(&self, loaded: &Loaded, input: &impl Serialize, output: &impl Serialize) {
        if let Some(recorder) = self.engine.recorder.as_ref().filter(|_| loaded.module.is_custom())
        {
            recorder.log_call(loaded.module.name(), input, output);
        }
    }
}

fn has_function(loaded: &Loaded, call: &Call, function: &str) -> Result<bool, Error> {
    let names = match loaded.function_names.get() {
        Some(names) => names,
        None => {
            let names = loaded.module.function_names(call)?;
            loaded.function_names.get_or_init(|| names)
        }
    };
    Ok(names.iter().any(|name| name == function))
}
