use std::fmt::{self, Display};
use std::sync::Arc;

use wasmtime::component::{Component, ComponentNamedList, InstancePre, Lift, Lower};
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::bindings::WIT_VERSION;
use crate::instance::{Aborted, Instance};
use crate::limits::Exceeded;
use crate::{
    Call, Candidate, Error, Generated, GeneratorRequest, Grants, Parent, Sandbox, TemplateRequest,
    Verdict,
};

/// A compiled component. Each call to it gets a fresh instance.
pub struct Module {
    pub(crate) name: Arc<str>,
    pub(crate) world: World,
    /// None for a built-in, which may read whatever its caller may.
    pub(crate) grants: Option<Arc<Grants>>,
    pub(crate) prepared: InstancePre<Instance>,
    pub(crate) sandbox: Arc<Sandbox>,
}

/// What a module is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    Generator,
    Template,
    Transform,
    Expression,
    Functions,
}

impl World {
    pub(crate) fn of(component: &Component) -> Option<Self> {
        [Self::Generator, Self::Template, Self::Transform, Self::Expression, Self::Functions]
            .into_iter()
            .find(|world| component.get_export_index(None, world.interface().as_str()).is_some())
    }

    fn interface(self) -> String {
        let name = match self {
            Self::Generator => "generate",
            Self::Template => "render",
            Self::Transform => "judge",
            Self::Expression => "evaluate",
            Self::Functions => "provide",
        };
        format!("strew:module/{name}@{WIT_VERSION}")
    }
}

impl Display for World {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Generator => "generator",
            Self::Template => "template",
            Self::Transform => "transform",
            Self::Expression => "expression",
            Self::Functions => "functions",
        })
    }
}

impl Module {
    pub fn name(&self) -> &str {
        &self.name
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
        self.one_each(
            request.rows.len(),
            self.invoke(caller, World::Template, "render", (request,))?,
        )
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
        self.one_each(candidates.len(), results)
    }

    /// Gives one result for each input.
    pub fn evaluate(
        &self,
        caller: &Call,
        expression: &str,
        inputs: &[String],
    ) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        let results = self.invoke(caller, World::Expression, "evaluate", (expression, inputs))?;
        self.one_each(inputs.len(), results)
    }

    /// A missing result would look like an object that is no longer wanted.
    fn one_each<T>(&self, asked: usize, results: Vec<T>) -> Result<Vec<T>, Error> {
        match results.len() {
            given if given == asked => Ok(results),
            given => Err(self.fault(format_args!("gave {given} results for {asked} rows"))),
        }
    }

    pub fn call(&self, caller: &Call, name: &str, arguments: &[String]) -> Result<String, Error> {
        self.invoke(caller, World::Functions, "call", (name, arguments))
    }

    fn invoke<P, T>(&self, caller: &Call, world: World, name: &str, input: P) -> Result<T, Error>
    where
        P: ComponentNamedList + Lower,
        T: Lift,
    {
        if self.world != world {
            return Err(self.fault(format_args!("is a {} module, not a {world}", self.world)));
        }
        let limits = self.sandbox.limits();
        if caller.depth() >= limits.depth {
            return Err(self.fault(Exceeded::Depth(limits.depth)));
        }
        let instance = Instance::new(self.name.clone(), caller.enter(self), limits.clone());
        let mut store = Store::new(&self.sandbox.engine, instance);
        store.limiter(|instance| instance);
        store.set_hostcall_fuel(limits.output);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check_time()?;
            Ok(UpdateDeadline::Continue(1))
        });

        let _ticking = self.sandbox.ticker.run();
        let outcome = self.run::<P, Result<T, Error>>(&mut store, name, input);
        store.data_mut().log_standard_error();
        outcome.map_err(|trap| self.explain(&trap))?.map_err(Error::shortened)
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
        if let Some(exceeded @ Exceeded::Deadline(_)) = trap.downcast_ref() {
            Error::unavailable(self.fault(exceeded).message)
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
