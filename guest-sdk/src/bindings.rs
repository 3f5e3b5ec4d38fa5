//! The generated bindings, and the glue that the export macros expand to. Not a public API.

#![allow(missing_docs, unsafe_code, clippy::missing_safety_doc)]

use std::marker::PhantomData;

pub use capabilities::strew::module::*;

use crate::{
    Context, Error, Expression, Functions, Generated, Generator, Result, Template, Transform,
};

mod capabilities {
    wit_bindgen::generate!({
        path: "../wit/0.1.0",
        world: "provided",
        additional_derives: [PartialEq, serde::Serialize, serde::Deserialize],
        generate_unused_types: true,
    });
}

macro_rules! exporting_world {
    ($name:ident, $world:tt, $macro_name:tt $(, $interface:tt: $module:ident)*) => {
        pub mod $name {
            wit_bindgen::generate!({
                path: "../wit/0.1.0",
                world: $world,
                pub_export_macro: true,
                export_macro_name: $macro_name,
                with: {
                    "strew:module/types@0.1.0": crate::bindings::types,
                    "strew:module/selectors@0.1.0": crate::bindings::selectors,
                    "strew:module/objects@0.1.0": crate::bindings::objects,
                    "strew:module/clusters@0.1.0": crate::bindings::clusters,
                    "strew:module/git@0.1.0": crate::bindings::git,
                    "strew:module/http@0.1.0": crate::bindings::http,
                    "strew:module/dns@0.1.0": crate::bindings::dns,
                    "strew:module/generators@0.1.0": crate::bindings::generators,
                    "strew:module/templates@0.1.0": crate::bindings::templates,
                    "strew:module/library@0.1.0": crate::bindings::library,
                    "strew:module/cipher@0.1.0": crate::bindings::cipher,
                    "strew:module/clock@0.1.0": crate::bindings::clock,
                    "strew:module/random@0.1.0": crate::bindings::random,
                    "strew:module/log@0.1.0": crate::bindings::log,
                    $($interface: crate::bindings::$module,)*
                },
            });
        }
    };
}

exporting_world!(generator, "generator", "export_generator");
exporting_world!(template, "template", "export_template");
exporting_world!(transform, "transform", "export_transform");
exporting_world!(expression, "expression", "export_expression");
exporting_world!(functions, "functions", "export_functions");
exporting_world!(
    step, "step", "export_step",
    "strew:module/steps@0.1.0": steps,
    "strew:module/workspace@0.1.0": workspace,
    "strew:module/repositories@0.1.0": repositories,
    "strew:module/tools@0.1.0": tools,
    "strew:module/network@0.1.0": network,
    "strew:module/changes@0.1.0": changes
);

/// Adapts an author's implementation to the generated `Guest` traits.
pub struct Exported<T>(PhantomData<T>);

impl<T: Generator> generator::exports::strew::module::generate::Guest for Exported<T> {
    fn generate(request: types::GeneratorRequest) -> Result<Generated> {
        report_panics();
        let types::GeneratorRequest { parent, spec, dialect, inherited, row_limit } = request;
        let context = Context { parent, dialect, inherited, row_limit: row_limit as usize };
        T::generate(crate::row::parse_spec(&spec)?, &context)
    }
}

impl<T: Template> template::exports::strew::module::render::Guest for Exported<T> {
    fn render(request: types::TemplateRequest) -> Result<Vec<Result<String>>> {
        report_panics();
        let mut template = T::parse(&request.document, &request.dialect)?;
        Ok(request.rows.iter().map(|row| template.render(row)).collect())
    }
}

impl<T: Transform> transform::exports::strew::module::judge::Guest for Exported<T> {
    fn judge(
        parent: types::Parent,
        config: String,
        candidates: Vec<types::Candidate>,
    ) -> Result<Vec<Result<types::Verdict>>> {
        report_panics();
        let mut transform = T::new(crate::row::parse_spec(&config)?, &parent)?;
        Ok(candidates.iter().map(|candidate| transform.transform(candidate)).collect())
    }
}

impl<T: Expression> expression::exports::strew::module::evaluate::Guest for Exported<T> {
    fn evaluate(expression: String, inputs: Vec<String>) -> Result<Vec<Result<Vec<String>>>> {
        report_panics();
        let mut expression = T::parse(&expression)?;
        Ok(inputs.iter().map(|input| expression.evaluate(input)).collect())
    }
}

impl<T: Functions> functions::exports::strew::module::provide::Guest for Exported<T> {
    fn names() -> Vec<String> {
        T::NAMES.iter().map(|&name| name.to_owned()).collect()
    }

    fn call(name: String, arguments: Vec<String>) -> Result<String, Error> {
        report_panics();
        let arguments = arguments.iter().map(|argument| serde_json::from_str(argument));
        Ok(T::call(&name, arguments.collect::<Result<_, _>>()?)?.to_string())
    }
}

impl<T: crate::step::Step> step::exports::strew::module::perform::Guest for Exported<T> {
    fn perform(request: steps::StepRequest) -> Result<steps::Outcome> {
        report_panics();
        T::perform_as(&request.uses, &request.config, &request.context)
    }
}

/// Without this the host would see only an `unreachable` instruction.
fn report_panics() {
    #[cfg(target_arch = "wasm32")]
    std::panic::set_hook(Box::new(|panic| log::abort(&panic.to_string())));
}
