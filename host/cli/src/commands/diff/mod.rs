mod base;

use std::collections::HashSet;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Args;
use strew_engine::{Object, Purpose};
use strew_sources::git::Checkout;

use self::base::Base;
use crate::apis::APIS;
use crate::compare::{Comparison, Side};
use crate::diagnostic::Diagnostic;
use crate::input::{File, Input};
use crate::predict::{Sources, children_of, report_input, report_problems};
use crate::report::Format;
use crate::{logging, output};

#[derive(Args)]
pub struct Diff {
    /// Compare with a revision of the checkout you stand in, or with a file or folder in the first PATH's place
    #[arg(long, value_name = "REV|PATH", required_unless_present = "live")]
    base: Option<String>,

    /// A shell command whose output is more input, such as `helm template .`; it runs on both sides
    #[arg(long, value_name = "CMD")]
    build: Option<String>,

    /// Exit with 2 if more objects than this would be deleted
    #[arg(long, value_name = "N")]
    max_deletions: Option<usize>,

    /// How the report is written
    #[arg(short, long, default_value = "text")]
    output: Format,

    #[command(flatten)]
    sources: Sources,
}

impl Diff {
    pub fn run(self) -> Result<ExitCode> {
        let sources = &self.sources;
        ensure!(
            sources.live || self.build.is_some() || !sources.input.paths.is_empty(),
            "name a PATH, or use --build"
        );
        let base = self
            .base
            .as_deref()
            .map(|name| Base::find(name, sources, self.build.is_some()))
            .transpose()?;
        let mut input = sources.input.read_with(None, self.built(Path::new("."))?)?;
        let mut earlier =
            base.as_ref().map(|base| base.read(self.built(&base.directory())?)).transpose()?;
        let earlier_parents = earlier.as_ref().map_or(0, |it| it.parents.len());
        let is_usable = |input: &Input| {
            report_input(input, sources.live || earlier_parents > 0)
                && input.broken_parents.is_empty()
        };
        if !is_usable(&input)
            || earlier
                .as_ref()
                .is_some_and(|it| !report_input(it, true) || !it.broken_parents.is_empty())
        {
            return Ok(ExitCode::from(2));
        }

        let mut before = Side::default();
        if let (Some(base), Some(earlier)) = (&base, &mut earlier) {
            before = evaluate(&base.sources, earlier, base.checkouts()?, false)?;
            before.mark_removed(earlier, &input);
            seed(&mut input, &before);
        }
        let after = evaluate(sources, &mut input, sources.checkouts()?, base.is_none())?;
        let comparison = Comparison::of(&before, &after);
        output::print(|out| self.output.write(&comparison, out))?;

        let deletions = comparison.deletions();
        let excess = self.max_deletions.filter(|limit| deletions > *limit);
        if let Some(limit) = excess {
            Diagnostic::new(format!(
                "{deletions} objects would be deleted, and --max-deletions is {limit}"
            ))
            .print();
        }
        let failed = before.has_failed || after.has_failed || excess.is_some();
        let code = if failed { 2 } else { u8::from(!comparison.changes.is_empty()) };
        // The process is about to end, and freeing two fleets takes a while.
        std::mem::forget((before, after, comparison));
        Ok(ExitCode::from(code))
    }

    fn built(&self, directory: &Path) -> Result<Option<File>> {
        let Some(command) = &self.build else { return Ok(None) };
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", command]).current_dir(directory).stderr(Stdio::inherit()).output();
        let output =
            output.with_context(|| format!("cannot run --build in {}", directory.display()))?;
        ensure!(
            output.status.success(),
            "--build failed in {}: {}",
            directory.display(),
            output.status
        );
        Ok(Some(File::named("the output of --build".into(), output.stdout)))
    }
}

fn evaluate(
    sources: &Sources,
    input: &mut Input,
    checkouts: Vec<Checkout>,
    against_cluster: bool,
) -> Result<Side> {
    let context = sources.render_context(input, checkouts, Purpose::Compare, None)?;
    if against_cluster && input.parents.is_empty() {
        input.parents = sources.live_parents(&context.engine)?;
    }
    let renderings = sources.predict(&context, input)?;
    let has_failed = report_problems(&renderings, input) | children_of(&renderings, input).1;
    let mut side = Side { has_failed, ..Side::new(renderings) };
    if sources.live && against_cluster {
        let parents: Vec<_> = side.touching_existing().collect();
        // Remarks on the cluster's parents would read as remarks on the change.
        let deployed =
            logging::without_remarks(|| sources.predict_deployed(&parents, &context.namespace))?;
        side.set_deployed(deployed);
    }
    std::mem::forget(context);
    Ok(side)
}

/// The earlier side's objects are what the later side finds in place. So sync policies, ignored
/// fields and the brake have their say as they would in a cluster.
fn seed(input: &mut Input, before: &Side) {
    let written: HashSet<_> =
        input.objects.iter().map(|object| (object.kind.clone(), object.key())).collect();
    let is_new =
        |object: &&std::sync::Arc<Object>| !written.contains(&(object.kind.clone(), object.key()));
    for rendering in before.remaining() {
        for child in rendering.objects.iter().filter(is_new) {
            let mut child = Object::clone(child);
            APIS.iter().for_each(|api| api.adopt(&mut child, &rendering.parent));
            input.objects.push(child);
        }
    }
}
