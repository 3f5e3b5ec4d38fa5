//! Finds the manifests in a GitOps repository as it lies.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use strew_manifests::KUSTOMIZATIONS;

use super::listing::list;
use super::skipped::{Reason, Skipped};
use crate::apis::parent_kinds;

/// What a kustomization can do without changing its resources.
const HARMLESS: [&str; 4] = ["apiVersion", "kind", "metadata", "resources"];

#[derive(Default)]
pub struct Walk {
    /// Each with whether the user named it.
    pub files: Vec<(PathBuf, bool)>,
    pub skipped: Skipped,
    pub pipelines: Vec<Pipeline>,
    pub kustomizations: Vec<PathBuf>,
    seen: HashSet<PathBuf>,
}

/// A directory that holds parents which a tool has to build.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pipeline {
    pub command: String,
    pub directory: PathBuf,
    /// Whether the tool is a generator that strew can be asked to run.
    pub is_generator: bool,
    /// The real path of each file and folder that the tool is known to read. They may lie elsewhere.
    pub inputs: Vec<PathBuf>,
}

impl Pipeline {
    pub fn new(tool: &str, directory: &Path) -> Self {
        let real = Path::new(".").join(directory).canonicalize();
        let command = format!("{tool} {}", shell_word(directory));
        let directory = real.unwrap_or_else(|_| directory.to_owned());
        Self { command, directory, is_generator: false, inputs: Vec::new() }
    }

    /// Whether a folder is this one's, or among its inputs.
    pub fn covers(&self, folder: &Path) -> bool {
        self.directory == folder || self.inputs.iter().any(|input| folder.starts_with(input))
    }
}

impl Walk {
    /// Adds a file, or what [`list`] finds in a folder.
    pub fn add(
        &mut self,
        root: &Path,
        typed: &Path,
        excluded: &[String],
        boundary: Option<&Path>,
    ) -> Result<()> {
        if !root.is_dir() {
            self.keep(root.to_owned(), true);
            return Ok(());
        }
        let files = list(root, typed, excluded, boundary, &mut self.skipped)?;
        let mut patches = HashSet::new();
        for kustomization in
            files.iter().filter(|file| KUSTOMIZATIONS.iter().any(|name| file.ends_with(name)))
        {
            patches.extend(self.patches_of(kustomization));
            self.kustomizations.push(kustomization.clone());
        }
        for file in files {
            if !has_manifest_ending(&file) {
                self.skipped.add(Reason::OtherEnding, file);
            } else if let Some(chart) = chart_of(&file) {
                self.skipped.add(Reason::ChartTemplate, &file);
                self.suggest("helm template", chart, &file);
            } else if fs::canonicalize(&file).is_ok_and(|real| patches.contains(&real)) {
                self.skipped.add(Reason::Patch, file);
            } else {
                self.keep(file, false);
            }
        }
        Ok(())
    }

    /// A file that two paths or a link lead to is still one definition.
    fn keep(&mut self, file: PathBuf, named: bool) {
        if self.seen.insert(fs::canonicalize(&file).unwrap_or_else(|_| file.clone())) {
            self.files.push((file, named));
        }
    }

    fn patches_of(&mut self, kustomization: &Path) -> Vec<PathBuf> {
        let read = || go_yaml::from_slice(&fs::read(kustomization).ok()?).ok();
        let (Some(Value::Object(settings)), Some(directory)) = (read(), kustomization.parent())
        else {
            return Vec::new();
        };
        let paths = |fields: &[&str]| -> Vec<PathBuf> {
            let entries =
                fields.iter().filter_map(|field| settings.get(*field)?.as_array()).flatten();
            let paths = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
            paths.filter_map(|path| fs::canonicalize(directory.join(path)).ok()).collect()
        };
        let patches = paths(&["patches", "patchesStrategicMerge", "patchesJson6902"]);
        if settings.keys().any(|key| !HARMLESS.contains(&key.as_str())) {
            for file in patches
                .iter()
                .chain(&paths(&["resources"]))
                .map(PathBuf::as_path)
                .chain([kustomization])
            {
                self.suggest("kustomize build", directory, file);
            }
        }
        patches
    }

    /// Notes the command that builds a directory, if this file of it has to do with parents.
    fn suggest(&mut self, tool: &str, directory: &Path, file: &Path) {
        if mentions_parent(file) {
            self.pipelines.push(Pipeline::new(tool, directory));
        }
    }
}

pub(super) fn has_manifest_ending(file: &Path) -> bool {
    let ending = file.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

pub(super) fn mentions_parent(file: &Path) -> bool {
    fs::read_to_string(file).is_ok_and(|text| {
        parent_kinds()
            .any(|kind| text.contains(&format!("kind: {kind}")) && text.contains(kind.group()))
    })
}

/// The chart whose `templates` folder a file is in.
fn chart_of(file: &Path) -> Option<&Path> {
    let folders = file.ancestors().filter(|folder| folder.ends_with("templates"));
    folders.filter_map(Path::parent).find(|chart| chart.join("Chart.yaml").exists())
}

/// A path as it must be typed into a shell.
pub fn shell_word(path: &Path) -> String {
    let path = if path.as_os_str().is_empty() { ".".into() } else { path.to_string_lossy() };
    shlex::try_quote(&path).map_or_else(|_| path.to_string(), |word| word.into_owned())
}
