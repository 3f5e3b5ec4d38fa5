//! Runs one module as the controller would: in the sandbox, within its grants.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use bytesize::ByteSize;
use clap::Args;
use serde::Deserialize;
use serde_json::{Value, json};
use strew_applicationset::{APPLICATION_SET, Options, SetScope};
use strew_engine::{
    Cost, Evaluation, GateQuery, Metadata, Object, Recorder, Store, StringMap, TEMPLATE_ANNOTATION,
};
use strew_promotion::Trial;
use strew_sandbox::gate::GatePhase;
use strew_sandbox::{
    Candidate, Dialect, Error, GeneratorName, ReviewResult, Row, Target, TemplateRequest, Verdict,
    World,
};
use strew_sources::git::{Checkout, User};

use super::{Located, Parts};
use crate::diagnostic::Diagnostic;
use crate::engine::{EngineOptions, Limiting, Setting, assignment};
use crate::input::InputOptions;
use crate::{arguments, output, predict};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    module: Located,

    /// A generator's spec, a transform's objects, a template's {document, rows}, a function's
    /// {function, arguments} or a step's {config, stage, freight} or a gate's {wave, clusters}; one in each document
    /// [default: the module's input.yaml]
    #[arg(short, long, value_name = "FILE")]
    input: Option<PathBuf>,

    /// Files of the objects and clusters that it reads [default: the module's fixtures folder]
    #[arg(short, long, value_name = "PATH")]
    fixture: Vec<PathBuf>,

    /// Answer a git URL from a local directory
    #[arg(long = "repo", value_name = "URL=DIR", value_parser = assignment::<PathBuf>)]
    repositories: Vec<(String, PathBuf)>,

    /// The namespace of its parent, and of fixtures that name none
    #[arg(short, long, value_name = "NS", default_value = "argocd")]
    namespace: String,

    /// The directory whose `work` folder a step sees, and may change [default: an empty one]
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,

    #[command(flatten)]
    limiting: Limiting,
}

/// The controller's settings, as the environment has them.
#[derive(clap::Parser)]
struct Promoting {
    #[command(flatten)]
    settings: strew_promotion::Settings,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Filling {
    document: Value,
    rows: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invocation {
    function: String,
    #[serde(default)]
    arguments: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Wave {
    wave: String,
    revision: String,
    /// Each one's labels, by its name.
    clusters: std::collections::BTreeMap<String, StringMap>,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let (name, Parts { world, when, .. }, path) =
            (self.module.name()?, self.module.read()?, &self.module.path);
        let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
        let input = self.input.unwrap_or_else(|| folder.join("input.yaml"));
        let text = std::fs::read(&input)
            .with_context(|| format!("cannot read the input, {}", input.display()))?;
        let documents = go_yaml::documents(&text).map(|document| Ok(document?.value));
        let documents: Vec<_> =
            documents.collect::<Result<_>>().with_context(|| input.display().to_string())?;

        let usual = Vec::from_iter(Some(folder.join("fixtures")).filter(|it| it.is_dir()));
        let paths = if self.fixture.is_empty() { usual } else { self.fixture };
        let fixtures =
            InputOptions { paths, namespace: Some(self.namespace.clone()), ..Default::default() }
                .read()?;
        if !predict::report_input(&fixtures, true) {
            return Ok(ExitCode::from(2));
        }
        let (recorder, store) = (Recorder::blank(), Store::of_files(fixtures.objects, None));
        let checkouts =
            self.repositories.into_iter().map(|(url, folder)| Checkout::new(url, folder)).collect();
        let git = Some(self.limiting.git(checkouts, User::Person)?);
        let modules = vec![(name.clone(), path.clone())];
        let engine = EngineOptions { modules, limiting: self.limiting, ..EngineOptions::usual()? }
            .build(Setting {
                git,
                recorder: Some(recorder.clone()),
                ..Setting::new(store, &self.namespace, User::Person)
            })?;

        let settings = Arc::new(Options::default().resolve(&self.namespace, None)?);
        let metadata =
            Metadata { name: "test".into(), namespace: self.namespace, ..Metadata::default() };
        let mut parent = Object::new(APPLICATION_SET, metadata);
        if world == World::Template {
            parent.metadata.annotations.insert(TEMPLATE_ANNOTATION, &name);
        }
        let scratch = tempfile::tempdir()?;
        let directory = self.directory.as_deref().unwrap_or(scratch.path());
        let trial = || {
            let settings = arguments::parse_from::<Promoting>(&[])?.settings;
            Ok(Trial::new(engine.clone(), settings, parent.namespace(), directory))
        };
        let mut results = Vec::new();
        for document in documents {
            let evaluation = SetScope::evaluation(
                &engine,
                &settings,
                &engine.untracked_reader(Instant::now()),
                &parent,
                "",
            );
            results.extend(crate::parallel::on_deep_stack(|| {
                call(&evaluation, trial, &name, (world, when), document)
            })??);
        }

        let printed: Vec<_> = results.iter().flatten().collect();
        output::print(|out| output::yaml(&printed, out))?;
        account(&recorder);
        for Error { message, pointer, .. } in
            results.iter().filter_map(|result| result.as_ref().err())
        {
            let place = pointer.as_ref().map(|at| format!(" (at {at})")).unwrap_or_default();
            Diagnostic::new(format!("{message}{place}")).print();
        }
        Ok(ExitCode::from(u8::from(printed.len() < results.len())))
    }
}

/// The outer error is the input's, and an inner one the module's.
fn call<'a>(
    evaluation: &Evaluation,
    trial: impl FnOnce() -> Result<Trial<'a>>,
    name: &str,
    (world, phase): (World, GatePhase),
    input: Value,
) -> Result<Vec<Result<Value, Error>>> {
    let (dialect, parse) = (Dialect::Go(Vec::new()), |json: String| {
        serde_json::from_str(&json).map_err(Error::invalid)
    });
    let results = match world {
        World::Generator => {
            let generated = evaluation.generate_with(
                GeneratorName::Custom(name.into()),
                input.to_string(),
                &dialect,
            );
            generated.map(|generated| {
                generated.rows.into_iter().map(|row| parse(row.parameters)).collect()
            })
        }
        World::Template => {
            let Filling { document, rows } = serde_json::from_value(input).context("the input")?;
            let row = |row: &Value| Row {
                parameters: row.to_string(),
                typed: Vec::new(),
                provenance: Vec::new(),
            };
            let request = TemplateRequest {
                dialect,
                document: document.to_string(),
                rows: rows.iter().map(row).collect(),
            };
            evaluation
                .render(&request)
                .map(|all| all.into_iter().map(|json| parse(json?)).collect())
        }
        World::Transform => {
            let candidates = [Candidate { object: input.to_string(), parameters: "{}".into() }];
            let show = |review| {
                let ReviewResult { verdict, warnings } = review?;
                warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
                Ok(match verdict {
                    Verdict::Keep => json!({"verdict": "keep"}),
                    Verdict::Change(json) => json!({"verdict": "change", "object": parse(json)?}),
                    Verdict::Drop => json!({"verdict": "drop"}),
                    Verdict::Deny(reason) => json!({"verdict": "deny", "reason": reason}),
                })
            };
            evaluation
                .transform_with(name, &candidates)
                .map(|all| all.into_iter().map(show).collect())
        }
        World::Functions => {
            let Invocation { function, arguments } =
                serde_json::from_value(input).context("the input")?;
            let arguments: Vec<_> = arguments.iter().map(Value::to_string).collect();
            Ok(vec![evaluation.call_function(&function, &arguments).and_then(parse)])
        }
        World::Gate => {
            let Wave { wave, revision, clusters } =
                serde_json::from_value(input).context("the input")?;
            let clusters =
                clusters.into_iter().map(|(name, labels)| Target { name, labels: labels.pairs() });
            let (clusters, since) = (clusters.collect(), jiff::Timestamp::now());
            let decision =
                evaluation.check_with(name, &GateQuery { phase, revision, wave, clusters, since });
            Ok(vec![decision.map(|it| json!({"state": it.state, "reason": it.reason}))])
        }
        World::Step => Ok(vec![trial()?.perform(name, input)]),
        World::Expression => bail!(
            "an expression module runs only in a built-in's place: try it with `strew render`"
        ),
    };
    Ok(results.unwrap_or_else(|error| vec![Err(error)]))
}

fn account(recorder: &Recorder) {
    for exchange in recorder.recording().exchanges {
        let outcome = match exchange.answer.get("Ok") {
            Some(Value::Array(items)) => format!("{} found", items.len()),
            Some(Value::Null) => "none".to_owned(),
            Some(answer) => answer
                .get("status")
                .map_or("answered".to_owned(), |status| format!("status {status}")),
            None => "failed".to_owned(),
        };
        tracing::info!("read {}: {outcome}", exchange.question);
    }
    for Cost { module, time, memory } in recorder.take_costs() {
        tracing::info!("{module} took {time:.1?} and {} of memory", ByteSize(memory as u64));
    }
}
