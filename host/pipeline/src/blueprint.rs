//! Asks the module what a pipeline's ApplicationSet and a Stage's elements should hold.

use std::sync::Arc;

use serde_json::{Value, json};
use strew_engine::{Engine, Evaluation, Fact, Metadata, Object, OnlyObjects, Reader};
use strew_sandbox::{Dialect, Error, GeneratorName, Row};

use crate::elements::Element;
use crate::spec::{Pipeline, Stage};
use crate::{APPLICATION_SET, Options};

const BUILT_IN: &str = "pipeline";

pub struct Blueprint<'a> {
    pub engine: &'a Arc<Engine>,
    pub options: &'a Options,
    pub reader: &'a Arc<Reader>,
    pub pipeline: &'a Pipeline,
}

impl Blueprint<'_> {
    /// The module gives its spec, labels and annotations. Its name is always the pipeline's.
    /// None if a transform drops it.
    pub fn application_set(&self) -> Result<Option<Object>, Error> {
        let rows = self.ask(json!({"make": "applicationSet"}))?;
        let [row] = rows.as_slice() else {
            return Err(self.misbehaved(format!("{} ApplicationSets, not one", rows.len())));
        };
        let given = Object::parse(APPLICATION_SET, &row.parameters).ok();
        let given = given.filter(|set| set.raw("spec").is_some_and(|spec| spec.starts_with('{')));
        let given =
            given.ok_or_else(|| self.misbehaved("no valid ApplicationSet with a spec".into()))?;
        let pipeline = &self.pipeline.object;
        let mut set = Object::blank(APPLICATION_SET, pipeline.namespace(), pipeline.name());
        set.copy_field("spec", &given);
        let Metadata { labels, annotations, .. } = given.metadata;
        (set.metadata.labels, set.metadata.annotations) = (labels, annotations);
        self.reader.note(|| {
            let row = Row { parameters: "{}".into(), ..row.clone() };
            Fact::Made {
                object: set.key(),
                row,
                generator: Some("/spec".into()),
                templates: Vec::new(),
            }
        });
        self.evaluation().apply_transforms_to(set, "{}".into())
    }

    /// Argo CD's clusters and repository credentials are not a pipeline's to read.
    pub fn evaluation(&self) -> Evaluation {
        Evaluation::new(self.engine, self.reader, &self.pipeline.object, OnlyObjects)
    }

    pub fn elements(&self, stage: &Stage, set: &Object) -> Result<Vec<Element>, Error> {
        let mut stage_spec = spec_of(&stage.object);
        stage_spec["clusterName"] = json!(stage.spec.cluster_name);
        let template = &spec_of(set)["template"];
        let rows =
            self.ask(json!({"make": "elements", "stage": stage_spec, "template": template}))?;
        let name = &stage.spec.name;
        let element = |row: &Row| {
            let parsed = serde_json::from_str::<Element>(&row.parameters).ok();
            // Any other could never be told apart, or removed with its Stage.
            parsed.filter(|each| each.stage() == name && !each.codebase().is_empty()).ok_or_else(
                || {
                    self.misbehaved(format!(
                        "an element that lacks a codebase, or the stage {name:?}"
                    ))
                },
            )
        };
        rows.iter().map(element).collect()
    }

    fn ask(&self, mut spec: Value) -> Result<Vec<Row>, Error> {
        spec["pipeline"] = spec_of(&self.pipeline.object);
        let name = match &self.options.pipeline_module {
            Some(custom) => GeneratorName::Custom(custom.clone()),
            None => GeneratorName::BuiltIn(BUILT_IN.to_owned()),
        };
        let generated =
            self.evaluation().generate_with(name, spec.to_string(), &Dialect::Go(Vec::new()));
        generated.map(|generated| generated.rows).map_err(|error| {
            let within =
                error.pointer.as_deref().and_then(|pointer| pointer.strip_prefix("/pipeline"));
            Error { pointer: within.map(|pointer| format!("/spec{pointer}")), ..error }
        })
    }

    fn misbehaved(&self, result: String) -> Error {
        let module = self.options.pipeline_module.as_deref().unwrap_or(BUILT_IN);
        Error::invalid(format_args!("module {module} gave {result}"))
    }
}

/// It has been parsed as a struct before, so it is an object.
fn spec_of(object: &Object) -> Value {
    Value::Object(object.get("spec").unwrap_or_default())
}
