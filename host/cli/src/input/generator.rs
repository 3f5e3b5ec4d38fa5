//! Finds the generators among the files. What they read is for other clusters, even where it is a
//! Policy or a ConfigMap, so it is not taken as it lies.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use strew_manifests::KUSTOMIZATIONS;

use super::skipped::Reason;
use super::walk::Walk;
use super::{Pipeline, shell_word};
use crate::apis::APIS;

/// Text without which a file holds no generator.
const KEYWORD: &str = "PolicyGenerator";
const BUILD: &str = "kustomize build --enable-alpha-plugins";
/// The fields by which a kustomization leads to more objects.
const INCLUDES: [&str; 3] = ["resources", "bases", "components"];

/// One generator's settings, in use.
struct Generator {
    /// The folder that its paths start from.
    folder: PathBuf,
    inputs: Vec<String>,
    /// The settings' file, if no kustomization names it.
    loose_file: Option<PathBuf>,
}

/// Takes the generators' inputs out of a walk. `original` gives the real path that a file stands for.
pub fn take_from(walk: &mut Walk, original: &impl Fn(&Path) -> Option<PathBuf>) -> Vec<Pipeline> {
    let (mut pipelines, mut all_inputs) = (Vec::new(), BTreeSet::new());
    for Generator { folder, inputs, loose_file } in find(walk) {
        let mut reached = BTreeSet::new();
        inputs.iter().for_each(|input| reach(&folder.join(input), &mut reached));
        // A path that names the folder itself is refused by the generator.
        reached.retain(|input| !real(&folder).starts_with(input));
        let directory = original(&folder.join("file")).and_then(|it| Some(it.parent()?.to_owned()));
        let directory = directory.unwrap_or_else(|| folder.clone());
        let here = real(Path::new("."));
        let typed = shell_word(directory.strip_prefix(here).unwrap_or(&directory));
        let command = match loose_file.as_deref().and_then(Path::file_name) {
            Some(name) => format!("(cd {typed} && {KEYWORD} {})", shell_word(name.as_ref())),
            None => format!("{BUILD} {typed}"),
        };
        let inputs = reached.iter().filter_map(|input| original(input)).collect();
        pipelines.push(Pipeline { command, directory, is_generator: loose_file.is_none(), inputs });
        all_inputs.extend(reached);
    }
    if !all_inputs.is_empty() {
        let is_input = |file: &Path| real(file).ancestors().any(|it| all_inputs.contains(it));
        let taken = walk.files.extract_if(.., |(file, is_named)| !*is_named && is_input(file));
        taken.for_each(|(file, _)| walk.skipped.add(Reason::GeneratorInput, file));
        walk.kustomizations.retain(|file| !is_input(file));
    }
    pipelines
}

fn find(walk: &Walk) -> Vec<Generator> {
    let (mut found, mut named) = (Vec::new(), BTreeSet::new());
    for kustomization in &walk.kustomizations {
        let folder = kustomization.parent().unwrap_or(Path::new("."));
        for entry in entries(kustomization, &["generators"]) {
            let file = folder.join(&entry);
            let inputs = inputs_in(&fs::read_to_string(&file).unwrap_or(entry));
            found.extend(inputs.map(|inputs| Generator {
                folder: folder.into(),
                inputs,
                loose_file: None,
            }));
            named.insert(real(&file));
        }
    }
    for (file, _) in walk.files.iter().filter(|(file, _)| file.is_file()) {
        let inputs = inputs_in(&fs::read_to_string(file).unwrap_or_default());
        if let Some(inputs) = inputs.filter(|_| !named.contains(&real(file))) {
            let folder = Path::new(".").join(file.parent().unwrap_or(file));
            found.push(Generator { folder, inputs, loose_file: Some(file.clone()) });
        }
    }
    found
}

/// None if a text holds no generator.
fn inputs_in(text: &str) -> Option<Vec<String>> {
    let documents =
        go_yaml::documents(text.contains(KEYWORD).then_some(text.as_bytes())?).flatten();
    let each =
        documents.filter_map(|it| APIS.iter().find_map(|api| api.generator_inputs(&it.value)));
    each.reduce(|all, more| [all, more].concat())
}

/// Adds a path, and all that it includes if it is a kustomization.
fn reach(path: &Path, reached: &mut BTreeSet<PathBuf>) {
    if path.exists() && reached.insert(real(path)) {
        let included = KUSTOMIZATIONS.iter().flat_map(|name| entries(&path.join(name), &INCLUDES));
        included.for_each(|entry| reach(&path.join(entry), reached));
    }
}

fn entries(kustomization: &Path, fields: &[&str]) -> Vec<String> {
    let settings = fs::read(kustomization).ok().and_then(|bytes| go_yaml::from_slice(&bytes).ok());
    let settings = settings.unwrap_or_default();
    let all = fields.iter().filter_map(|field| settings[field].as_array()).flatten();
    all.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn real(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}
