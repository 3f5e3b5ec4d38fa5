//! What the export macros expand to.

use std::marker::PhantomData;

use strew_convert::Convert;

use super::wit::{step_types, types};
use super::{expression, functions, gate, generator, step, template, transform};
use crate::row::parse_spec;
use crate::{Context, Expression, Functions, Generator, Template, Transform, calls};

type Result<T> = std::result::Result<T, types::Error>;

/// Adapts an author's implementation to the generated `Guest` traits.
pub struct Exported<T>(PhantomData<T>);

impl<T: Generator> generator::exports::strew::module::generate::Guest for Exported<T> {
    fn generate(request: types::GeneratorRequest) -> Result<types::Generated> {
        let ((parent, metadata), row_limit) =
            (request.parent.convert(), request.row_limit as usize);
        let (dialect, inherited) = (request.dialect, request.inherited).convert();
        let context = Context { parent, metadata, dialect, inherited, row_limit };
        run(|| T::generate(parse_spec(&request.spec)?, &context))
    }
}

impl<T: Template> template::exports::strew::module::render::Guest for Exported<T> {
    fn render(request: types::TemplateRequest) -> Result<Vec<Result<String>>> {
        let (dialect, rows) = (request.dialect, request.rows).convert();
        run(|| calls::render::<T>(&request.document, &dialect, rows))
    }
}

impl<T: Transform> transform::exports::strew::module::review::Guest for Exported<T> {
    fn review(
        parent: types::Parent,
        config: String,
        candidates: Vec<types::Candidate>,
    ) -> Result<Vec<Result<types::ReviewResult>>> {
        let results: Vec<Result<_>> =
            run(|| calls::review::<T>(parent.convert(), &config, candidates.convert()))?;
        let record = |(verdict, warnings)| types::ReviewResult { verdict, warnings };
        Ok(results.into_iter().map(|result| result.map(record)).collect())
    }
}

impl<T: Expression> expression::exports::strew::module::evaluate::Guest for Exported<T> {
    fn evaluate(expression: String, inputs: Vec<String>) -> Result<Vec<Result<Vec<String>>>> {
        run(|| calls::evaluate::<T>(&expression, &inputs))
    }
}

impl<T: Functions> functions::exports::strew::module::provide::Guest for Exported<T> {
    fn names() -> Vec<String> {
        T::NAMES.iter().map(|&name| name.to_owned()).collect()
    }

    fn call(name: String, all: Vec<Vec<String>>) -> Vec<Result<String>> {
        all.iter().map(|arguments| run(|| calls::call::<T>(&name, arguments))).collect()
    }
}

impl<T: crate::gate::Gate> gate::exports::strew::module::check::Guest for Exported<T> {
    fn check(request: types::GateRequest) -> Result<types::GateDecision> {
        run(|| T::check(parse_spec(&request.config)?, &request.convert()))
    }
}

impl<T: crate::step::Step> step::exports::strew::steps::run::Guest for Exported<T> {
    fn run(request: step_types::StepRequest) -> Result<step_types::Outcome> {
        run(|| T::perform_as(&request.uses, &request.config, &request.context.convert()))
    }
}

/// Runs an author's code. Without the hook, the host would see a panic only as a trap.
fn run<A: Convert<B>, B>(work: impl FnOnce() -> crate::Result<A>) -> Result<B> {
    #[cfg(target_arch = "wasm32")]
    std::panic::set_hook(Box::new(|panic| super::wit::log::abort(&panic.to_string())));
    work().convert()
}
