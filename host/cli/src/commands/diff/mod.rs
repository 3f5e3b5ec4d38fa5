//! What a change would do to every cluster.

mod base;
mod blind_spots;
mod revision;

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use clap::Args;
use strew_engine::{Object, Purpose, Source};
use strew_manifests::Reach;

use self::base::Base;
use self::blind_spots::Unread;
use crate::compare::{Comparison, Depth, Side};
use crate::diagnostic::Diagnostic;
use crate::finding::{Class, Finding, Inputs};
use crate::fleet::{
    self, Claims, Evaluation, Fleet, LiveParents, ManifestOptions, OWN_FILES, Toolbox,
};
use crate::input::{File, Files, Origin};
use crate::logging::remarks;
use crate::output;
use crate::predict::{Sources, children_of, list_all, report_problems, report_problems_of};
use crate::report::Format;

#[derive(Args)]
pub struct Diff {
    /// Compare with a revision of the first PATH's checkout, or with a file or folder in that PATH's place
    #[arg(long, value_name = "REV|PATH", required_unless_present = "live")]
    base: Option<String>,

    /// Compare with the commit at which the checkout left that revision, as REV...HEAD does
    #[arg(long, requires = "base")]
    merge_base: bool,

    /// A shell command whose output is more input, such as `helm template .`; it runs on both sides
    #[arg(long, value_name = "CMD")]
    build: Option<String>,

    /// Exit with 2 if more Applications and other children than this would be deleted
    #[arg(long, value_name = "N")]
    max_deletions: Option<usize>,

    /// Exit with 2 if more of the Applications' resources than this would be pruned
    #[arg(long, value_name = "N")]
    max_prunes: Option<usize>,

    /// Exit with 2 if something whose inputs have changed could not be checked
    #[arg(long)]
    strict: bool,

    /// How the report is written
    #[arg(short, long, default_value = "text")]
    output: Format,

    /// Render the Applications whose inputs have changed, and not only name them [default: true]
    #[arg(long, help_heading = "Manifests")]
    manifests: Option<bool>,

    #[command(flatten)]
    rendering: ManifestOptions,
    #[command(flatten)]
    sources: Sources,
}

/// The two sides, evaluated.
struct Sides {
    fleets: [Fleet; 2],
    files: [Files; 2],
    changed_files: BTreeSet<PathBuf>,
    /// See [`Base::unversioned_modules`].
    unversioned_modules: Vec<PathBuf>,
}

impl Diff {
    pub fn run(mut self) -> Result<ExitCode> {
        self.sources.input.directories_win = true;
        let sources = &self.sources;
        ensure!(
            sources.live || self.build.is_some() || !sources.input.paths.is_empty(),
            "name a PATH, or use --build"
        );
        ensure!(
            self.renders() || self.max_prunes.is_none(),
            "--max-prunes cannot count with --manifests=false"
        );
        let reach = if self.renders() { Reach::Network } else { Reach::Local };
        let toolbox = Toolbox::new(&self.rendering, &sources.engine.limiting, reach)?;
        let find = |name| Base::find(name, self.merge_base, sources, self.build.is_some());
        let base = self.base.as_deref().map(find).transpose()?;
        let sides = match &base {
            Some(base) => self.against_base(base, &toolbox)?,
            None => self.against_cluster(&toolbox)?,
        };
        let Some(comparison) = self.compare(&sides, &toolbox)? else {
            return Ok(ExitCode::from(2));
        };
        output::print(|out| self.output.write(&comparison, out))?;
        let code = self.verdict(&comparison);
        // The process is about to end, and freeing two fleets takes a while.
        std::mem::forget((sides, comparison, toolbox));
        Ok(ExitCode::from(code))
    }

    fn renders(&self) -> bool {
        self.manifests != Some(false)
    }

    fn against_base(&self, base: &Base, toolbox: &Toolbox) -> Result<Sides> {
        let files = self.sources.input.files(None, self.built(Path::new("."))?)?;
        let old_files = base.files(self.built(&base.directory())?, &files)?;
        let [old_git, git] =
            base.checkouts(&self.sources)?.map(|checkouts| self.sources.git(checkouts));
        let (purpose, live, git) = (Purpose::Compare, LiveParents::Always, git?);
        let old = Evaluation {
            sources: &base.sources,
            toolbox,
            files: &old_files,
            git: old_git?,
            purpose,
            earlier: None,
            live,
            is_paired: true,
        };
        let mut claims = Claims::default();
        // The later side may claim more of the files, and then the earlier one has to yield them too.
        let mut fleets = loop {
            let before = old.follow(&mut claims)?;
            let new = Evaluation {
                sources: &self.sources,
                files: &files,
                git: git.clone(),
                earlier: Some(&before),
                ..old
            };
            let after = new.follow(&mut claims)?;
            if old.is_current(&before, &claims) {
                break [before, after];
            }
        };
        self.sources.predict_pairs(&mut fleets)?;
        let (changed_files, unversioned_modules) =
            (base.changed_files()?, base.unversioned_modules.clone());
        Ok(Sides { fleets, files: [old_files, files], changed_files, unversioned_modules })
    }

    fn against_cluster(&self, toolbox: &Toolbox) -> Result<Sides> {
        let sources = &self.sources;
        let (files, none) =
            (sources.input.files(None, self.built(Path::new("."))?)?, Files::default());
        let (git, live) = (sources.git(fleet::checkouts(sources)?)?, LiveParents::IfFilesHaveNone);
        let new = Evaluation {
            sources,
            toolbox,
            files: &files,
            git,
            purpose: Purpose::Compare,
            earlier: None,
            live,
            is_paired: false,
        };
        let after = new.follow(&mut Claims::default())?;

        let (pushed, changed_files) = base::last_pushed(sources)?;
        let sources = &sources.in_namespace(&after.context.namespace);
        let old = Evaluation {
            sources,
            files: &none,
            git: sources.git(pushed)?,
            live: LiveParents::Never,
            ..new
        };
        let fleets = [remarks::hold(|| old.unfollowed()).0?, after];
        Ok(Sides { fleets, files: [none, files], changed_files, unversioned_modules: Vec::new() })
    }

    /// None if the input cannot be used, which has been reported.
    fn compare(&self, sides: &Sides, toolbox: &Toolbox) -> Result<Option<Comparison>> {
        let fleets @ [before, after] = sides.fleets.each_ref();
        after.remark(&self.sources);
        let own = after
            .context
            .engine
            .git
            .checkouts()
            .iter()
            .filter(|it| it.url().starts_with(OWN_FILES));
        let roots = own.map(|checkout| checkout.directory().to_owned()).collect();
        let mut unread = Unread { files: sides.changed_files.clone(), roots, findings: Vec::new() };
        if unread.check_broken(&before.input, &after.input) {
            return Ok(None);
        }
        Fleet::check_roots(&self.rendering, &fleets)?;
        let has_generators =
            fleets.iter().flat_map(|it| &it.input.pipelines).any(|it| it.is_generator);
        if before.is_empty() && after.is_empty() && !has_generators {
            after.input.all_broken().for_each(Diagnostic::print);
            after.report_emptiness();
            return Ok(None);
        }

        let (earlier, mut later) = (Side::new(&before.renderings), Side::new(&after.renderings));
        let mut live_definitions = Vec::new();
        if self.base.is_none() {
            let parents: Vec<_> = later.touching_existing().collect();
            // Remarks on the cluster's parents would read as remarks on the change.
            let (deployed, _) =
                remarks::hold(|| self.sources.predict_deployed(&parents, &after.context.namespace));
            later.set_deployed(deployed?);
            live_definitions = definitions_in_cluster(before, after)?;
        }
        report_problems(
            after.renderings.iter().filter(|it| earlier.is_broken_by(it)),
            &after.input,
        );
        for rendering in after.renderings.iter().filter(|it| !earlier.is_broken_by(it)) {
            let problems = later.new_failures(&earlier, rendering);
            report_problems_of(&rendering.parent, &problems, &after.input);
        }
        let mut comparison = Comparison::of(&earlier, &later, &after.removed);
        comparison.findings.extend(contests(before, after));
        comparison.add_definitions(before, after, &live_definitions);
        comparison.add_forecasts(&before.context.forecasts, &after.context.forecasts);
        comparison.add_prunes();

        sides.files.iter().zip(fleets).for_each(|(files, fleet)| unread.account_for(files, fleet));
        let depth = if self.renders() { Depth::Manifests } else { Depth::Applications };
        let remote_paths = comparison.add_manifests(
            fleets,
            [&earlier, &later],
            &toolbox.renderer,
            depth,
            &mut unread.files,
        )?;
        unread.check_modules(&sides.unversioned_modules);
        let engine = &self.sources.engine;
        for path in engine.modules.iter().map(|(_, path)| path).chain(&engine.modules_dir) {
            path.canonicalize().into_iter().for_each(|path| _ = unread.take_below(&path));
        }
        unread.check_pipelines(fleets.map(|fleet| &*fleet.input.pipelines), self.build.as_deref());
        unread.check_remotes(&remote_paths);
        unread.report(&mut comparison);

        let (tools, renders) = (toolbox.renderer.tools(), toolbox.renderer.runs());
        Ok(Some(Comparison {
            warnings: remarks::warnings(),
            roots: after.roots(),
            tools,
            renders,
            ..comparison
        }))
    }

    /// Gives the exit code, and says why if that is 2.
    fn verdict(&self, comparison: &Comparison) -> u8 {
        let limits = [
            (
                comparison.deletions(),
                "objects would be deleted",
                "--max-deletions",
                self.max_deletions,
            ),
            (comparison.prunes(), "resources would be pruned", "--max-prunes", self.max_prunes),
        ];
        let excesses = limits.into_iter().filter_map(|(count, what, flag, limit)| {
            limit
                .filter(|limit| count > *limit)
                .map(|limit| format!("{count} {what}, and {flag} is {limit}"))
        });
        let mut reasons: Vec<_> = excesses.collect();
        let fatal: Vec<_> =
            comparison.findings.iter().filter(|it| it.code(self.strict) == 2).collect();
        for alike in fatal.chunk_by(|one, other| one.class == other.class) {
            let Finding { class, subject, cause, .. } = alike[0];
            let others = if alike.len() > 1 {
                format!(" (and {} more)", alike.len() - 1)
            } else {
                String::new()
            };
            let flag = if *class == Class::NotChecked { ", and --strict is given" } else { "" };
            // A parent's failure has been shown with its place in the files.
            if !comparison.failed.contains(subject) || alike.len() > 1 {
                reasons.push(format!("{}{flag}: {subject}{others}: {cause}", class.label()));
            }
        }
        reasons.iter().for_each(|reason| Diagnostic::new(reason.clone()).print());
        let has_changes = comparison.all().next().is_some();
        let codes = comparison.findings.iter().map(|finding| finding.code(self.strict));
        codes.fold(if reasons.is_empty() { has_changes.into() } else { 2 }, u8::max)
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
        Ok(Some(File::new("the output of --build".into(), output.stdout, Origin::Named)))
    }
}

/// The cluster's objects of the kinds, and in the namespaces, that the files define.
fn definitions_in_cluster(cluster: &Fleet, files: &Fleet) -> Result<Vec<Arc<Object>>> {
    let sources: HashSet<_> = files
        .definitions
        .keys()
        .map(|(kind, key)| Source::new(kind.clone(), Some(&key.namespace)))
        .collect();
    list_all(&cluster.context.engine, sources.into_iter())
}

/// A finding for each object that two parents want.
fn contests(before: &Fleet, after: &Fleet) -> Vec<Finding> {
    let [old, new] = [before, after].map(|fleet| children_of(&fleet.renderings, &fleet.input).1);
    let old: HashSet<_> = old.iter().map(Diagnostic::message).collect();
    let finding = |contest: &Diagnostic| {
        let (parent, cause) = contest.message().split_once(": ").unwrap_or_default();
        if old.contains(contest.message()) {
            return Finding::new(Class::AlreadyFailing, parent, cause, Inputs::Unchanged);
        }
        contest.print();
        Finding::new(Class::Failed, parent, cause, Inputs::Changed)
    };
    new.iter().map(finding).collect()
}
