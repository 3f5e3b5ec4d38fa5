use std::fmt::Display;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::InstancePre;
use wasmtime::{PoolConcurrencyLimitError, Store, Trap, UpdateDeadline};

use crate::gate::{GateDecision, GateRequest};
use crate::instance::{Aborted, Instance};
use crate::limits::Exceeded;
use crate::step::{Outcome, StepRequest};
use crate::wit::{Exports, Guest, Returned};
use crate::{
    Call, Candidate, Error, Generated, GeneratorRequest, Parent, Permit, ReviewResult, Sandbox,
    TemplateRequest, Usage, World,
};

/// A compiled component. Each call to it gets a fresh instance.
#[derive(Clone)]
pub struct Module {
    pub(crate) name: Arc<str>,
    pub(crate) digest: Arc<str>,
    pub(crate) world: World,
    /// The full name of the interface that it exports, and how that version is called.
    pub(crate) interface: Arc<str>,
    pub(crate) exports: &'static dyn Exports,
    /// None for a built-in, which may read whatever its caller may.
    pub(crate) permit: Option<Arc<Permit>>,
    pub(crate) prepared: InstancePre<Instance>,
    pub(crate) sandbox: Arc<Sandbox>,
}

impl Module {
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The SHA-256 of its code.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    pub fn world(&self) -> World {
        self.world
    }

    pub fn is_custom(&self) -> bool {
        self.permit.is_some()
    }

    /// The same code as a custom module, which may do only what it is permitted.
    pub fn restricted(&self, name: &str, permit: Permit) -> Self {
        Self { name: name.into(), permit: Some(Arc::new(permit)), ..self.clone() }
    }

    pub fn generate(&self, caller: &Call, request: &GeneratorRequest) -> Result<Generated, Error> {
        let generated = self.invoke(caller, World::Generator, |guest| {
            self.exports.generate(guest, request.clone())
        })?;
        let limit = self.sandbox.limits().objects;
        if generated.rows.len() > limit as usize {
            return Err(self.fault(Exceeded::Rows(limit)));
        }
        Ok(generated)
    }

    /// Gives one result for each row.
    pub fn render(
        &self,
        caller: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let results = self
            .invoke(caller, World::Template, |guest| self.exports.render(guest, request.clone()))?;
        self.one_each(caller, request.rows.len(), results)
    }

    /// Gives one result for each candidate.
    pub fn transform(
        &self,
        caller: &Call,
        parent: &Parent,
        config: &str,
        candidates: &[Candidate],
    ) -> Result<Vec<Result<ReviewResult, Error>>, Error> {
        let results = self.invoke(caller, World::Transform, |guest| {
            guest.store.data_mut().candidates =
                candidates.iter().map(|it| it.object.clone()).collect();
            self.exports.review(guest, parent.clone(), config, candidates.to_vec())
        })?;
        self.one_each(caller, candidates.len(), results)
    }

    /// Gives one result for each input.
    pub fn evaluate(
        &self,
        caller: &Call,
        expression: &str,
        inputs: &[String],
    ) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        let results = self.invoke(caller, World::Expression, |guest| {
            self.exports.evaluate(guest, expression, inputs)
        })?;
        self.one_each(caller, inputs.len(), results)
    }

    pub fn perform(&self, caller: &Call, request: &StepRequest) -> Result<Outcome, Error> {
        self.invoke(caller, World::Step, |guest| self.exports.run(guest, request.clone()))
    }

    pub fn check(&self, caller: &Call, request: &GateRequest) -> Result<GateDecision, Error> {
        self.invoke(caller, World::Gate, |guest| self.exports.check(guest, request.clone()))
    }

    /// A missing result would look like an object that is no longer wanted.
    fn one_each<T>(
        &self,
        caller: &Call,
        asked: usize,
        mut results: Vec<Result<T, Error>>,
    ) -> Result<Vec<Result<T, Error>>, Error> {
        if self.is_custom() {
            for error in results.iter_mut().filter_map(|result| result.as_mut().err()) {
                error.message = caller.host().mask(&error.message);
            }
        }
        match results.len() {
            given if given == asked => Ok(results),
            given => Err(self.fault(format_args!("gave {given} results for {asked} rows"))),
        }
    }

    /// Gives one result for each list of arguments.
    pub fn call(
        &self,
        caller: &Call,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let mut all = Vec::with_capacity(calls.len());
        for calls in calls.chunks(self.exports.most_calls()) {
            let results = self
                .invoke(caller, World::Functions, |guest| self.exports.call(guest, name, calls))?;
            all.extend(self.one_each(caller, calls.len(), results)?);
        }
        Ok(all.into_iter().map(|result| result.map_err(Error::shortened)).collect())
    }

    pub fn function_names(&self, caller: &Call) -> Result<Vec<String>, Error> {
        self.invoke(caller, World::Functions, |guest| guest.call("names", ()).map(Ok))
    }

    fn invoke<T>(
        &self,
        caller: &Call,
        world: World,
        export: impl FnOnce(Guest) -> Returned<T>,
    ) -> Result<T, Error> {
        if self.world != world {
            return Err(self.fault(format_args!("is a {} module, not a {world}", self.world)));
        }
        let limits = self.sandbox.limits();
        if caller.depth() >= limits.depth {
            return Err(self.fault(Exceeded::Depth(limits.depth)));
        }
        let mut store = Store::new(self.prepared.engine(), Instance::new(self, caller));
        store.limiter(|instance| instance);
        store.set_hostcall_fuel(limits.output);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check_time()?;
            Ok(UpdateDeadline::Continue(1))
        });

        let (_ticking, started) = (self.sandbox.ticker.run(), Instant::now());
        let outcome = self.instantiate(&mut store).and_then(export);
        let (outcome, instance) =
            (outcome.unwrap_or_else(|trap| Err(self.explain(&trap))), store.data_mut());
        instance.log_standard_error();
        let (succeeded, time, memory) = (outcome.is_ok(), started.elapsed(), instance.memory);
        caller.host().observe(&Usage { module: &self.name, succeeded, time, memory });
        outcome
            .map_err(|error| Error { message: instance.mask(error.message), ..error }.shortened())
    }

    fn instantiate<'a>(&self, store: &'a mut Store<Instance>) -> wasmtime::Result<Guest<'a>> {
        store.data().check_time()?;
        let interface = self.prepared.component().get_export_index(None, &*self.interface);
        Ok(Guest { instance: self.prepared.instantiate(&mut *store)?, store, interface })
    }

    fn explain(&self, trap: &wasmtime::Error) -> Error {
        let cause = trap.root_cause().to_string();
        if let Some(exceeded @ (Exceeded::Deadline(_) | Exceeded::StepDeadline(_))) =
            trap.downcast_ref()
        {
            Error::unavailable(self.fault(exceeded).message)
        } else if trap.is::<PoolConcurrencyLimitError>() {
            Error::unavailable(self.fault("found no room beside those that are running").message)
        } else if trap.is::<Exceeded>() || trap.is::<Aborted>() {
            self.fault(cause)
        } else if trap.downcast_ref() == Some(&Trap::StackOverflow) {
            self.fault("overflowed its stack")
        } else if cause.contains("fuel allocated for hostcalls") {
            // wasmtime has no type for this one.
            self.fault(Exceeded::Output(self.sandbox.limits().output))
        } else {
            self.fault(format_args!("trapped: {cause}"))
        }
    }

    fn fault(&self, what: impl Display) -> Error {
        Error::invalid(format_args!("module {} {what}", self.name))
    }
}
