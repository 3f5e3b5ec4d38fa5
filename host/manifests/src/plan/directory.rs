//! Sources that are a directory of manifests.

use go_glob::gobwas_match;
use serde::Serialize;
use strew_sources::git::{Content, Node};

use super::Recipe;
use super::jsonnet::Bundle;
use super::source::Planning;
use crate::Result;

const ENDINGS: [&str; 4] = [".yaml", ".yml", ".json", ".jsonnet"];

#[derive(Serialize)]
pub struct ManifestFile {
    /// From the repository's root.
    pub path: String,
    #[serde(skip)]
    pub content: Content,
    /// For a Jsonnet file, what it runs with.
    pub bundle: Option<Bundle>,
}

impl Planning<'_> {
    pub(super) fn directory(&mut self) -> Result<Recipe> {
        let (tree, folder) = (self.tree, self.folder);
        let options = self.source.directory.clone().unwrap_or_default();
        let matches =
            |pattern: &str, name| (!pattern.is_empty()).then(|| gobwas_match(pattern, name, None));
        let mut paths = Vec::new();
        for (path, node) in tree.snapshot.below(folder) {
            let name = path[folder.len()..].trim_start_matches('/');
            let is_chosen = !matches!(node, Node::Directory)
                && (options.recurse || !name.contains('/'))
                && (options.disable_extension_filter
                    || ENDINGS.iter().any(|it| name.ends_with(it)))
                && matches(&options.exclude, name) != Some(true)
                && matches(&options.include, name) != Some(false);
            paths.extend(is_chosen.then_some(path));
        }
        // A walk finishes the folder `a` before it comes to `a.yaml`.
        paths.sort_by(|left, right| left.split('/').cmp(right.split('/')));

        let mut files = Vec::new();
        for path in paths {
            let is_jsonnet = path.ends_with(".jsonnet");
            if is_jsonnet && !self.planner.settings.enables("jsonnet") {
                continue;
            }
            // A link to a folder, or to nothing, is passed over.
            let Some((_, Node::File(content))) = self.inputs.add(tree, path) else { continue };
            let bundle = is_jsonnet.then(|| self.bundle(path, &options.jsonnet)).transpose()?;
            files.push(ManifestFile { path: path.to_owned(), content: content.clone(), bundle });
        }
        Ok(Recipe::Directory(files))
    }
}
