use std::fmt::Display;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::{ComponentNamedList, InstancePre, Lift, Lower};
use wasmtime::{PoolConcurrencyLimitError, Store, Trap, UpdateDeadline};

use crate::instance::{Aborted, Instance};
use crate::limits::Exceeded;
use crate::step::{Outcome, StepRequest};
use crate::{
    Call, Candidate, Error, Generated, GeneratorRequest, Parent, Permit, Sandbox, TemplateRequest,
    Usage, Verdict, World,
};

/// A compiled component. Each call to it gets a fresh instance.
#[derive(Clone)]
pub struct Module {
    pub(crate) name: Arc<str>,
    pub(crate) digest: Arc<str>,
    pub(crate) world: World,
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
        let generated: Generated = self.invoke(caller, World::Generator, "generate", (request,))?;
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
        let results = self.invoke(caller, World::Template, "render", (request,))?;
        self.one_each(caller, request.rows.len(), results)
    }

    /// Gives one result for each candidate.
    pub fn transform(
        &self,
        caller: &Call,
        parent: &Parent,
        config: &str,
        candidates: &[Candidate],
    ) -> Result<Vec<Result<Verdict, Error>>, Error> {
        let results =
            self.invoke(caller, World::Transform, "judge", (parent, config, candidates))?;
        self.one_each(caller, candidates.len(), results)
    }

    /// Gives one result for each input.
    pub fn evaluate(
        &self,
        caller: &Call,
        expression: &str,
        inputs: &[String],
    ) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        let results = self.invoke(caller, World::Expression, "evaluate", (expression, inputs))?;
        self.one_each(caller, inputs.len(), results)
    }

    pub fn perform(&self, caller: &Call, request: &StepRequest) -> Result<Outcome, Error> {
        self.invoke(caller, World::Step, "perform", (request,))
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

    pub fn call(&self, caller: &Call, name: &str, arguments: &[String]) -> Result<String, Error> {
        self.invoke(caller, World::Functions, "call", (name, arguments))
    }

    pub fn function_names(&self, caller: &Call) -> Result<Vec<String>, Error> {
        self.enter(caller, World::Functions, "names", (), Ok)
    }

    fn invoke<P, T>(&self, caller: &Call, world: World, name: &str, input: P) -> Result<T, Error>
    where
        P: ComponentNamedList + Lower,
        T: Lift,
    {
        self.enter(caller, world, name, input, |returned: Result<T, Error>| returned)
    }

    fn enter<P: ComponentNamedList + Lower, R: Lift, T>(
        &self,
        caller: &Call,
        world: World,
        name: &str,
        input: P,
        check: impl FnOnce(R) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.world != world {
            return Err(self.fault(format_args!("is a {} module, not a {world}", self.world)));
        }
        let limits = self.sandbox.limits();
        if caller.depth() >= limits.depth {
            return Err(self.fault(Exceeded::Depth(limits.depth)));
        }
        let instance = Instance::new(self.name.clone(), caller.enter(self), limits.clone());
        let mut store = Store::new(self.prepared.engine(), instance);
        store.limiter(|instance| instance);
        store.set_hostcall_fuel(limits.output);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check_time()?;
            Ok(UpdateDeadline::Continue(1))
        });

        let (_ticking, started) = (self.sandbox.ticker.run(), Instant::now());
        let outcome = self.run(&mut store, name, input).map_err(|trap| self.explain(&trap));
        let (outcome, instance) = (outcome.and_then(check), store.data_mut());
        instance.log_standard_error();
        let (succeeded, time, memory) = (outcome.is_ok(), started.elapsed(), instance.memory);
        caller.host().observe(&Usage { module: &self.name, succeeded, time, memory });
        outcome
            .map_err(|error| Error { message: instance.mask(error.message), ..error }.shortened())
    }

    fn run<P, T>(&self, store: &mut Store<Instance>, name: &str, input: P) -> wasmtime::Result<T>
    where
        P: ComponentNamedList + Lower,
        T: Lift,
    {
        store.data().check_time()?;
        let component = self.prepared.component();
        let interface = component.get_export_index(None, self.world.interface().as_str());
        let function = (component.get_export_index(interface.as_ref(), name))
            .ok_or_else(|| wasmtime::format_err!("it does not export {name}"))?;
        let instance = self.prepared.instantiate(&mut *store)?;
        let function = instance.get_typed_func::<P, (T,)>(&mut *store, function)?;
        Ok(function.call(store, input)?.0)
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

impl Error {
    /// A module's message ends up in a status, which has to fit in the API server.
    pub fn shortened(mut self) -> Self {
        const KEPT: usize = 4096;
        if self.message.len() > 2 * KEPT {
            let start = self.message.floor_char_boundary(KEPT);
            let end = self.message.ceil_char_boundary(self.message.len() - KEPT);
            self.message.replace_range(start..end, " [...] ");
        }
        self
    }
}
