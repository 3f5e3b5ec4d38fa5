//! The `pipeline` generator: a CDPipeline's ApplicationSet, and each Stage's elements in it.

mod catalog;
mod elements;
mod set;

use serde::Deserialize;
use strew_sdk::{Context, Generated, Generator, Result, Row, Value};

use crate::catalog::Catalog;

#[derive(Deserialize)]
#[serde(tag = "make", rename_all = "camelCase")]
enum Spec {
    ApplicationSet,
    Elements { pipeline: Pipeline, stage: elements::Stage, template: Value },
}

#[derive(Deserialize)]
struct Pipeline {
    applications: Vec<String>,
}

struct Blueprint;

impl Generator for Blueprint {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        let catalog = Catalog { namespace: &context.parent.namespace };
        match spec {
            Spec::ApplicationSet => {
                let set = set::application_set(&context.parent, &catalog.gitops_url()?);
                [Row::new(&set)].into_iter().collect()
            }
            Spec::Elements { pipeline, stage, template } => (pipeline.applications.iter())
                .enumerate()
                .map(|(index, application)| {
                    elements::element(&catalog, &stage, application, &template)
                        .map_err(|error| error.at(format_args!("/pipeline/applications/{index}")))
                })
                .collect(),
        }
    }
}

strew_sdk::generator!(Blueprint);
