//! One evaluation in a file, and out of it again.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use clap::{Args, Parser};
use serde_json::Value;
use strew_engine::{
    MODULE_LABEL, ModuleFile, Object, Purpose, Recorder, Rendering, Store, StringMap,
    module_config_map,
};
use strew_recording::{FORMAT, Recording};
use strew_sources::git::User;

use crate::apis::{ClusterOptions, RenderContext, RenderOptions};
use crate::arguments::{self, Remembered};
use crate::compare::{Comparison, Side};
use crate::diagnostic::Diagnostic;
use crate::engine::{EngineOptions, Limiting, Setting, Trust, assignment};
use crate::output::{self, Child, Format};
use crate::predict::{self, Sources, Target};
use crate::{escape, report};

#[derive(Args)]
pub struct Record {
    /// The parent, such as applicationset/addons
    #[arg(value_name = "KIND/NAME")]
    parent: Target,

    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    clusters: Remembered<ClusterOptions>,
}

#[derive(Args)]
pub struct Replay {
    /// A file that `strew record` printed
    recording: PathBuf,

    /// Use this build of a module in place of the recorded one
    #[arg(long = "module", value_name = "NAME=FILE", value_parser = assignment::<PathBuf>)]
    modules: Vec<(String, PathBuf)>,

    /// How objects are printed
    #[arg(short, long, default_value = "yaml")]
    output: Format,

    #[command(flatten)]
    limiting: Limiting,
}

/// The flags that a recording keeps.
#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    apis: RenderOptions,
    #[command(flatten)]
    trust: Remembered<Trust>,
    #[command(flatten)]
    clusters: ClusterOptions,
}

impl Record {
    /// Evaluates twice: on the world, and then on what it read with the secrets taken out. Only
    /// the second's results are kept, so nothing that was made from a secret is.
    pub fn run(self) -> Result<ExitCode> {
        let (sources, recorder) = (&self.sources, Recorder::blank());
        let Some((input, context)) = sources.open(Purpose::Make, Some(recorder.clone()))? else {
            return Ok(ExitCode::from(2));
        };
        let parent = self.parent.among(&input.parents, |parent| parent)?;
        let parent = parent.with_context(|| format!("the input holds no {}", self.parent))?;
        let context = RenderContext { clusters: self.clusters.value.into(), ..context };
        predict::alone(parent.clone(), sources.apis.value.clone(), &context)?;

        let mut recorded_parent = parent.definition();
        recorded_parent.remove_copies();
        let read = strew_engine::redact(Recording {
            strew_recording: FORMAT,
            parent: serde_json::to_value(recorded_parent)?,
            namespace: context.namespace.clone(),
            flags: [&sources.apis.flags[..], &sources.engine.trust.flags, &self.clusters.flags]
                .concat(),
            offline: context.engine.store.is_offline(),
            modules: values(&context.engine.modules.export())?,
            ..recorder.recording()
        })?;
        let (rendering, again) = play(&read, sources.engine.limiting.clone())?;
        let mut recording = Recording { exchanges: again.exchanges, calls: again.calls, ..read };
        recording.sources.retain(|source, _| again.sources.contains_key(source));
        recording.objects = values(&rendering.objects)?;
        recording.problems = messages(&rendering);
        recording
            .problems
            .iter()
            .for_each(|problem| tracing::warn!("recorded a problem: {problem}"));
        let json = serde_json::to_string_pretty(&recording)?;
        output::print(|out| writeln!(out, "{}", escape::json(&json)))?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Replay {
    pub fn run(self) -> Result<ExitCode> {
        let file = self.recording.display();
        let bytes =
            std::fs::read(&self.recording).with_context(|| format!("cannot read {file}"))?;
        let mut recording =
            Recording::parse(&encoding_rs::UTF_8.decode(&bytes).0).context(file.to_string())?;
        for (name, path) in &self.modules {
            rebuild(
                &mut recording,
                name,
                &ModuleFile::at(path),
                self.limiting.limits().module_size,
            )?;
        }
        let (rendering, _) = play(&recording, self.limiting)?;
        let (parent, problems) = (&rendering.parent, messages(&rendering));
        problems.iter().for_each(|problem| Diagnostic::new(format!("{parent}: {problem}")).print());
        let children =
            rendering.objects.iter().map(|it| Child { object: it.clone(), parent: parent.clone() });
        output::print(|out| self.output.write(&children.collect::<Vec<_>>(), out))?;

        if values(&rendering.objects)? == recording.objects && problems == recording.problems {
            tracing::info!("that is what was recorded");
            return Ok(ExitCode::SUCCESS);
        }
        tracing::warn!("that is not what was recorded");
        recording
            .problems
            .iter()
            .for_each(|problem| tracing::info!("a problem was recorded: {problem}"));
        if problems.is_empty() {
            let objects =
                recording.objects.iter().map(|value| Object::from_value(value).map(Arc::new));
            let before = Rendering {
                objects: objects.collect::<Result<_, _>>()?,
                ..Rendering::of(parent.clone())
            };
            let mut pruned = before.objects.clone();
            pruned.retain(|old| !rendering.objects.iter().any(|new| new.key() == old.key()));
            let sides = [[before], [Rendering { pruned, ..rendering }]];
            let [before, after] = sides.each_ref().map(|side| Side::new(side));
            let comparison = Comparison::of(&before, &after, &Default::default());
            report::text(&comparison, &mut anstream::stderr())?;
        }
        Ok(ExitCode::FAILURE)
    }
}

/// Gives the result, and what was asked of the recording on the way.
fn play(recording: &Recording, limiting: Limiting) -> Result<(Rendering, Recording)> {
    let Flags { apis, trust, clusters } =
        arguments::parse_from(&recording.flags).context("the recorded flags")?;
    let modules = recording.modules.iter().map(Object::from_value).collect::<Result<_, _>>()?;
    let (recorder, namespace) = (Recorder::playing(recording), recording.namespace.clone());
    let engine = EngineOptions { limiting, trust, ..EngineOptions::usual()? }.build(Setting {
        module_store: Store::of_files(modules, None),
        recorder: Some(recorder.clone()),
        ..Setting::new(Store::recorded(recording), &namespace, User::Tenants)
    })?;
    let parent = Arc::new(Object::from_value(&recording.parent)?);
    let rendering = predict::alone(
        parent,
        apis,
        &RenderContext { engine, namespace, forecasts: Arc::default(), clusters: clusters.into() },
    )?;
    Ok((rendering, recorder.recording()))
}

/// Puts new code in a recorded module, and its `module.yaml` too if there is one.
fn rebuild(
    recording: &mut Recording,
    name: &str,
    file: &ModuleFile,
    size_limit: usize,
) -> Result<()> {
    let Some(recorded) = recording.modules.iter_mut().rfind(|it| it["metadata"]["name"] == name)
    else {
        bail!("--module {name}: the recording holds no module of that name");
    };
    let old = Object::from_value(recorded)?;
    let code = file.read_code(size_limit)?;
    let manifest = match file.manifest.exists() {
        true => super::module::manifest_text(file)?,
        false => old.get::<StringMap>("data")?.get("module.yaml").unwrap_or_default().to_owned(),
    };
    let wasm =
        strew_sandbox::decompress(&code, size_limit).with_context(|| format!("--module {name}"))?;
    let mut new = module_config_map(
        name,
        old.label(MODULE_LABEL).unwrap_or_default(),
        Some(&wasm),
        &manifest,
    );
    new.metadata = old.metadata;
    *recorded = serde_json::to_value(new)?;
    Ok(())
}

fn values(objects: &[impl serde::Serialize]) -> serde_json::Result<Vec<Value>> {
    objects.iter().map(serde_json::to_value).collect()
}

fn messages(rendering: &Rendering) -> Vec<String> {
    rendering.all_problems().map(|problem| problem.message).collect()
}
