//! Accounts for each file that has changed, so that none goes unmentioned.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::compare::Comparison;
use crate::diagnostic::Diagnostic;
use crate::finding::{Class, Finding, Inputs};
use crate::fleet::{Fleet, is_definition};
use crate::input::{Contents, Files, Input, Pipeline};

/// The endings of files that are likely to be deployed somehow.
const MANIFEST_ENDINGS: [&str; 6] = ["yaml", "yml", "json", "jsonnet", "libsonnet", "tpl"];

const GENERATED: &str =
    "its Policies are made by a PolicyGenerator, which strew runs only if asked";

/// The changed files that nothing has been found to read.
pub struct Unread {
    pub files: BTreeSet<PathBuf>,
    /// The top of each checkout, from which messages name files.
    pub roots: Vec<PathBuf>,
    pub findings: Vec<Finding>,
}

impl Unread {
    /// Takes out the files that hold something which a fleet has evaluated or read.
    pub fn account_for(&mut self, files: &Files, fleet: &Fleet) {
        for Contents { file, manifests, .. } in &files.contents {
            let is_used = manifests.iter().map(|manifest| &manifest.object).any(|object| {
                fleet.input.place_of(object).is_some_and(|place| place.file.path == file.path)
                    && (is_definition(object) || fleet.context.engine.store.has_read(object))
            });
            if let Some(path) = file.path.as_ref().filter(|_| is_used || file.yields()) {
                self.files.remove(path);
            }
        }
    }

    /// Takes out the files below a folder, and says whether there were any.
    pub fn take_below(&mut self, folder: &Path) -> bool {
        self.files.extract_if(.., |file| file.starts_with(folder)).count() > 0
    }

    /// Notes the modules whose code git ignores. Their sources may lie anywhere.
    pub fn check_modules(&mut self, unversioned: &[PathBuf]) {
        for folder in unversioned {
            let inputs = if self.take_below(folder) { Inputs::Changed } else { Inputs::Unknown };
            self.findings.push(Finding::not_checked(
                format_args!("the module in {}", self.name(folder)),
                "git ignores its code, so both sides ran the same",
                "build it in a checkout of each side, and give the earlier one to --base",
                inputs,
            ));
        }
    }

    /// Notes the folders whose parents a tool has to build, before the change and after it.
    /// `build` is the user's command. Unless it is one that strew suggests, it is taken to build all.
    pub fn check_pipelines(&mut self, [before, after]: [&[Pipeline]; 2], build: Option<&str>) {
        let builds = |it: &Pipeline| build.is_some_and(|build| build.contains(&it.command));
        let builds_all = build.is_some() && !after.iter().any(builds);
        let mut folders = BTreeMap::new();
        for pipeline in before.iter().filter(|it| it.is_generator).chain(after) {
            let mut paths = pipeline.inputs.iter().chain([&pipeline.directory]);
            let has_changed = paths.any(|path| self.files.iter().any(|it| it.starts_with(path)));
            let (latest, any_changed) =
                folders.entry(&pipeline.directory).or_insert((pipeline, false));
            (*latest, *any_changed) = (pipeline, *any_changed || has_changed);
        }
        for Pipeline { directory, inputs, .. } in
            before.iter().filter(|it| it.is_generator).chain(after)
        {
            inputs.iter().chain([directory]).for_each(|path| _ = self.take_below(path));
        }
        for (pipeline, has_changed) in
            folders.into_values().filter(|it| !builds_all && !builds(it.0))
        {
            let option =
                format!("--build {}", shlex::try_quote(&pipeline.command).unwrap_or_default());
            let (cause, remedy) = match pipeline.is_generator {
                false => (
                    "it holds parents that a tool has to build, and no root renders it",
                    format!("add {option}"),
                ),
                true if has_changed => (GENERATED, format!("add --policy-generator, or {option}")),
                true => (GENERATED, "add --policy-generator".into()),
            };
            let name = self.name(&pipeline.directory);
            self.findings.push(Finding::not_checked(name, cause, remedy, has_changed.into()));
        }
    }

    /// Notes the changed folders that a source names, but in a repository by another URL.
    pub fn check_remotes(&mut self, urls_by_path: &BTreeMap<String, String>) {
        for (path, url) in urls_by_path {
            let Some(path) = go_glob::clean(path).filter(|path| !path.is_empty()) else { continue };
            if self.roots.clone().iter().any(|root| self.take_below(&root.join(&path))) {
                let cause = format!("it has changed here, but Applications read it from {url}");
                let remedy = format!("if that is this checkout, add --repo {url}=.");
                self.findings.push(Finding::not_checked(path, cause, remedy, Inputs::Changed));
            }
        }
    }

    /// Lists the files that could not be read, if the change has not broken them. Says whether it has.
    pub fn check_broken(&mut self, before: &Input, after: &Input) -> bool {
        let paths = |it: &Diagnostic| Vec::from_iter(it.files().into_keys().map(Path::to_owned));
        let [old, new] = [before, after].map(|input| {
            BTreeSet::from_iter(input.all_broken().map(paths).filter(|paths| !paths.is_empty()))
        });
        let finding = |class, diagnostic: &Diagnostic, inputs| {
            let names = Vec::from_iter(diagnostic.files().into_values()).join(" and ");
            let subject = if names.is_empty() { "the earlier files" } else { &names };
            let remedy = diagnostic.advice().map(str::to_owned);
            Finding { remedy, ..Finding::new(class, subject, diagnostic.message(), inputs) }
        };
        let (known, fresh): (Vec<_>, Vec<_>) =
            after.all_broken().partition(|it| old.contains(&paths(it)));
        fresh.iter().for_each(|diagnostic| diagnostic.print());
        let mut read = Vec::new();
        for diagnostic in known {
            let has_changed = paths(diagnostic).iter().any(|path| self.files.contains(path));
            let inputs = if has_changed { Inputs::Changed } else { Inputs::Unknown };
            self.findings.push(finding(Class::AlreadyFailing, diagnostic, inputs));
            read.extend(paths(diagnostic));
        }
        self.files.retain(|file| !read.contains(file));
        let mended = before.all_broken().filter(|it| !new.contains(&paths(it)));
        self.findings.extend(mended.map(|it| finding(Class::Mended, it, Inputs::Changed)));
        !fresh.is_empty()
    }

    /// Adds its findings. If any file is left, it may be an input of whatever could not be checked.
    pub fn report(self, comparison: &mut Comparison) {
        let may_be_deployed = |file: &&PathBuf| {
            let name = self.name(file);
            let holds_objects =
                || fs::read_to_string(file).is_ok_and(|it| it.contains("apiVersion"));
            !name.ends_with(".md") && (!name.starts_with('.') || holds_objects())
        };
        let left: Vec<_> = self.files.iter().filter(may_be_deployed).collect();
        // A folder here is a submodule.
        let is_manifest = |file: &&&PathBuf| {
            file.is_dir()
                || file
                    .extension()
                    .is_some_and(|ending| MANIFEST_ENDINGS.iter().any(|it| ending == *it))
        };
        let cause =
            "it has changed, but is in no Application's source and holds no object that was used";
        let warnings: Vec<_> = left
            .iter()
            .filter(is_manifest)
            .map(|file| Finding::warning(self.name(file), cause))
            .collect();
        let settle = |finding: Finding| match finding.inputs {
            Inputs::Unknown => Finding { inputs: (!left.is_empty()).into(), ..finding },
            _ => finding,
        };
        let all = std::mem::take(&mut comparison.findings).into_iter().chain(self.findings);
        comparison.findings = all.map(settle).chain(warnings).collect();
    }

    fn name(&self, path: &Path) -> String {
        let within =
            self.roots.iter().find_map(|root| path.strip_prefix(root).ok()).unwrap_or(path);
        if within.as_os_str().is_empty() { ".".into() } else { within.display().to_string() }
    }
}
