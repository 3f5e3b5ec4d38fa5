//! The versions of the contract that strew loads.
//!
//! Each has a file, which holds no logic: it converts to and from the model, passes imports on to
//! the [`Instance`], and calls exports. A released version's WIT never changes.

/// Implements an interface of imports by passing each call on to a method of the instance.
macro_rules! forward {
    ($($interface:ident { $(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $method:ident;)* })+) => {$(
        impl $interface::Host for Instance {$(
            fn $name(&mut self, $($argument: $type),*) -> $result {
                self.$method($($argument.convert()),*).convert()
            }
        )*}
    )+};
}

mod steps_v0_2_0;
mod v0_1_0;
mod v0_2_0;

use wasmtime::Store;
use wasmtime::component::{ComponentExportIndex, ComponentNamedList, Lift, Linker, Lower};

use crate::gate::{GateDecision, GateRequest};
use crate::instance::Instance;
use crate::step::{Outcome, StepRequest};
use crate::{
    Candidate, Error, Generated, GeneratorRequest, Parent, ReviewResult, TemplateRequest, World,
};

/// One version of one WIT package.
pub(crate) struct Package {
    pub name: &'static str,
    pub version: &'static str,
    /// The interface that a module of each world exports.
    pub worlds: &'static [(World, &'static str)],
    pub exports: &'static dyn Exports,
}

pub(crate) static PACKAGES: [Package; 3] =
    [v0_1_0::PACKAGE, v0_2_0::PACKAGE, steps_v0_2_0::PACKAGE];

/// The outer error is a trap, and the inner one is the module's own.
pub(crate) type Returned<T> = wasmtime::Result<Result<T, Error>>;
/// One result for each item of a batch.
pub(crate) type Each<T> = Vec<Result<T, Error>>;

/// How one version's exports are called. A package has only those of its own worlds.
#[allow(unused_variables)]
pub(crate) trait Exports: Sync {
    fn generate(&self, guest: Guest, request: GeneratorRequest) -> Returned<Generated> {
        lacking()
    }

    fn render(&self, guest: Guest, request: TemplateRequest) -> Returned<Each<String>> {
        lacking()
    }

    fn review(
        &self,
        guest: Guest,
        parent: Parent,
        config: &str,
        candidates: Vec<Candidate>,
    ) -> Returned<Each<ReviewResult>> {
        lacking()
    }

    fn evaluate(
        &self,
        guest: Guest,
        expression: &str,
        inputs: &[String],
    ) -> Returned<Each<Vec<String>>> {
        lacking()
    }

    /// How many calls of a function one instance takes.
    fn most_calls(&self) -> usize {
        usize::MAX
    }

    fn call(&self, guest: Guest, name: &str, calls: &[Vec<String>]) -> Returned<Each<String>> {
        lacking()
    }

    fn check(&self, guest: Guest, request: GateRequest) -> Returned<GateDecision> {
        lacking()
    }

    fn run(&self, guest: Guest, request: StepRequest) -> Returned<Outcome> {
        lacking()
    }
}

fn lacking<T>() -> Returned<T> {
    wasmtime::bail!("its version of the contract has no such export")
}

/// The exported interface of a fresh instance.
pub(crate) struct Guest<'a> {
    pub store: &'a mut Store<Instance>,
    pub instance: wasmtime::component::Instance,
    pub interface: Option<ComponentExportIndex>,
}

impl Guest<'_> {
    pub(crate) fn call<P, R>(self, name: &str, parameters: P) -> wasmtime::Result<R>
    where
        P: ComponentNamedList + Lower,
        R: Lift,
    {
        let Self { store, instance, interface } = self;
        let function = (instance.get_export_index(&mut *store, interface.as_ref(), name))
            .ok_or_else(|| wasmtime::format_err!("it does not export {name}"))?;
        let function = instance.get_typed_func::<P, (R,)>(&mut *store, function)?;
        Ok(function.call(store, parameters)?.0)
    }
}

/// Adds the imports of every version.
pub(crate) fn add_to_linker(linker: &mut Linker<Instance>) -> wasmtime::Result<()> {
    v0_1_0::add_to_linker(linker)?;
    v0_2_0::add_to_linker(linker)
}
