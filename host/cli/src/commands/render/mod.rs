//! What the controllers would make, and what Argo CD would then deploy.

mod manifests;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Args;
use strew_engine::{Purpose, Rendering};
use strew_manifests::Reach;

use crate::apis::{ClusterOptions, RenderContext};
use crate::diagnostic::Diagnostic;
use crate::finding::Class;
use crate::fleet::{Fleet, ManifestOptions, deploys};
use crate::input::Input;
use crate::output::{self, Child, Format};
use crate::predict::{Sources, children_of, report_forecasts, report_problems};

#[derive(Args)]
pub struct Render {
    /// How objects are printed
    #[arg(short, long, default_value = "yaml")]
    output: Format,

    /// Print the manifests of these Applications, or of all
    #[arg(long, value_name = "APP", num_args = 0.., action = clap::ArgAction::Append, help_heading = "Manifests")]
    #[arg(conflicts_with = "clusters")]
    manifests: Option<Vec<String>>,

    /// Write them to DIR/CLUSTER/APP, a file for each; DIR must be empty
    #[arg(
        long,
        value_name = "DIR",
        requires = "manifests",
        conflicts_with = "output",
        help_heading = "Manifests"
    )]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    rendering: ManifestOptions,
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    clusters: ClusterOptions,
}

impl Render {
    pub fn run(mut self) -> Result<ExitCode> {
        self.sources.clusters = std::mem::take(&mut self.clusters).into();
        let ManifestOptions { roots, policy_generator, .. } = &self.rendering;
        if self.manifests.is_none() && roots.is_empty() && policy_generator.is_none() {
            ensure!(
                self.rendering == ManifestOptions::default(),
                "flags about manifests need --manifests, --root or --policy-generator"
            );
            return self.print_children();
        }
        // The flag takes any number of names, so it also takes a PATH that comes after it.
        if let Some(names) = self.manifests.as_mut().filter(|_| self.sources.input.paths.is_empty())
        {
            self.sources
                .input
                .paths
                .extend(names.pop_if(|it| it == "-" || Path::new(it).exists()).map(PathBuf::from));
        }
        let Some((fleet, toolbox)) =
            Fleet::open(&self.sources, &self.rendering, Reach::Network, Purpose::Make)?
        else {
            return Ok(ExitCode::from(2));
        };
        let (mut children, mut has_failed) =
            checked_children(&fleet.renderings, &fleet.context, &fleet.input);
        let mut findings = fleet.findings.clone();
        if let Some(names) = &self.manifests {
            let destination = self.out_dir.as_deref();
            let failures =
                manifests::write(&fleet, &toolbox.renderer, names, self.output, destination)?;
            findings
                .retain(|unfollowed| !failures.iter().any(|it| it.subject == unfollowed.subject));
            findings.extend(failures);
        } else {
            // Without --root, what a generator makes is input like any other, and is not printed.
            let made = fleet
                .definitions
                .iter()
                .filter(|(_, it)| deploys(it) && !self.rendering.roots.is_empty());
            children.extend(made.filter_map(|(identity, object)| {
                Some(Child { object: object.clone(), parent: fleet.makers.get(identity)?.clone() })
            }));
            children.sort_by_key(|child| (child.object.kind.clone(), child.object.key()));
            output::print(|out| self.output.write(&children, out))?;
        }
        for finding in findings {
            let label = if finding.class == Class::NotChecked { "not checked: " } else { "" };
            let diagnostic =
                Diagnostic::new(format!("{label}{}: {}", finding.subject, finding.cause));
            finding.remedy.into_iter().fold(diagnostic, Diagnostic::help).print();
            has_failed = true;
        }
        let code = if fleet.input.all_broken().next().is_some() { 2 } else { u8::from(has_failed) };
        // The process is about to end, and freeing a fleet takes a while.
        std::mem::forget((children, fleet, toolbox));
        Ok(ExitCode::from(code))
    }

    /// Prints what the parents in the files make, as the files lie.
    fn print_children(self) -> Result<ExitCode> {
        let Some((input, context)) = self.sources.open(Purpose::Make, None)? else {
            return Ok(ExitCode::from(2));
        };
        let renderings = self.sources.predict(&context, input.parents.clone())?;
        self.sources.remark_on_reads(&context.engine, &input);
        let (children, has_failed) = checked_children(&renderings, &context, &input);
        output::print(|out| self.output.write(&children, out))?;
        // The process is about to end, and freeing a fleet takes a while.
        std::mem::forget((children, renderings));
        Ok(ExitCode::from(if input.broken_parents.is_empty() { u8::from(has_failed) } else { 2 }))
    }
}

/// Also says whether anything is wrong with them, which has then been reported.
fn checked_children(
    renderings: &[Rendering],
    context: &RenderContext,
    input: &Input,
) -> (Vec<Child>, bool) {
    let has_problems =
        report_forecasts(&context.forecasts, input) | report_problems(renderings, input);
    let (children, contests) = children_of(renderings, input);
    contests.iter().for_each(Diagnostic::print);
    (children, has_problems || !contests.is_empty())
}
