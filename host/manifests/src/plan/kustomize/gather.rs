//! Finds every file that a kustomization reads, and fetches those that are elsewhere.
//!
//! Kustomize has many fields that name a file, and plugins' settings have more. So any text in them
//! that names a file counts: one too many costs a render, and one too few fails it.

use std::sync::Arc;

use serde_json::Value;
use strew_sources::git::Node;

use super::KUSTOMIZATIONS;
use super::remote::Remote;
use crate::fetch::{Tree, join, relative, window};
use crate::inputs::{Digest, Inputs, Item};
use crate::plan::{Part, Planner};
use crate::{Error, Result};

/// Kustomizations may include one another this deep.
const MAX_DEPTH: usize = 64;
/// The fields that may name a folder or a repository. Kustomize reads keys in any case.
const RESOURCE_FIELDS: [&str; 3] = ["resources", "bases", "components"];
/// These may too, and what they lead to is a plugin's settings.
const PLUGIN_FIELDS: [&str; 3] = ["generators", "transformers", "validators"];
/// The fields in which a URL stands for a file.
const FILE_FIELDS: [&str; 9] = [
    "path",
    "files",
    "envs",
    "env",
    "crds",
    "configurations",
    "patchesstrategicmerge",
    "valuesfile",
    "additionalvaluesfiles",
];

/// One kustomization whose inputs are being gathered.
#[derive(Clone, Copy)]
pub struct Gathering<'a> {
    planner: &'a Planner,
    tree: &'a Tree,
    folder: &'a str,
    project: &'a str,
    /// The kustomization that includes it.
    above: Option<&'a Gathering<'a>>,
}

impl<'a> Gathering<'a> {
    pub fn new(planner: &'a Planner, tree: &'a Tree, folder: &'a str, project: &'a str) -> Self {
        Self { planner, tree, folder, project, above: None }
    }

    pub fn shared(&self) -> Arc<Inputs> {
        let part = Part::Kustomization(self.project.to_owned());
        self.planner.share(self.tree, self.folder, part, |inputs| self.gather(&[], inputs))
    }

    /// `patches` are added to the kustomization's own.
    pub fn gather(&self, patches: &[Value], inputs: &mut Inputs) {
        inputs.add(self.tree, self.folder);
        for name in KUSTOMIZATIONS {
            let Some((path, Node::File(content))) = inputs.add(self.tree, &join(self.folder, name))
            else {
                continue;
            };
            let Some(written) = inputs.attempt(self.planner.document(&path, content)) else {
                continue;
            };
            let mut kustomization = Value::clone(&written);
            if let Some(fields) = kustomization.as_object_mut().filter(|_| !patches.is_empty()) {
                let own =
                    fields.get("patches").and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
                fields.insert("patches".into(), [own, patches].concat().into());
            }
            self.visit("", &mut kustomization, inputs);
            self.add_charts(&kustomization, inputs);
            if kustomization != *written {
                let text = go_yaml::to_string(&kustomization);
                inputs.insert(self.tree.place(&path), Item::Text(text.into_bytes().into()));
            }
        }
    }

    /// Adds a file, a kustomization or something remote. The entry is changed to lead to the copy.
    pub fn add_resource(&self, entry: &mut String, inputs: &mut Inputs) {
        match self.add_local(entry, inputs) {
            Some((folder, Node::Directory)) => self.include(self.tree, &folder, inputs),
            Some(_) => {}
            None => {
                let Some(remote) = Remote::parse(entry) else {
                    // `kustomize edit` takes a pattern for a component.
                    return inputs.is_uncertain |= entry.contains(['*', '?', '[']);
                };
                let fetched = self.add_remote(entry, &remote, inputs);
                *entry = inputs.attempt(fetched).unwrap_or_else(|| entry.clone());
            }
        }
    }

    /// `field` is the nearest key above the value, in lower case.
    fn visit(&self, field: &str, value: &mut Value, inputs: &mut Inputs) {
        match value {
            Value::Object(fields) => {
                // These are a chart's values, and only text to Kustomize.
                for (key, value) in fields.iter_mut().filter(|(key, _)| *key != "valuesInline") {
                    let key = key.to_lowercase();
                    let is_misplaced = !field.is_empty() && is_top_field(&key);
                    self.visit(if is_misplaced { "-" } else { &key }, value, inputs);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|it| self.visit(field, it, inputs)),
            Value::String(entry) if RESOURCE_FIELDS.contains(&field) => {
                self.add_resource(entry, inputs)
            }
            Value::String(entry) if PLUGIN_FIELDS.contains(&field) => {
                self.add_plugins(entry, inputs)
            }
            Value::String(text) => {
                // A generator's file may come after its key.
                let start =
                    if field == "files" { text.find('=').map_or(0, |at| at + 1) } else { 0 };
                let path = &text[start..];
                if FILE_FIELDS.contains(&field) && Remote::is_web(path) {
                    let name = self.download(path, inputs);
                    text.replace_range(start.., &inputs.attempt(name).unwrap_or_default());
                } else if relative(self.folder, path)
                    .is_some_and(|it| self.tree.file(&it).is_some())
                {
                    self.add_local(path, inputs);
                }
            }
            _ => {}
        }
    }

    /// An entry is a file or a folder of plugins' settings, or the settings themselves.
    fn add_plugins(&self, entry: &mut String, inputs: &mut Inputs) {
        // Another kustomization may make or change the settings, so only a build shows what they read.
        inputs.is_uncertain = true;
        let text = match self.add_local(entry, inputs) {
            Some((_, Node::File(content))) => content.read(window()).unwrap_or_default(),
            _ if entry.contains('\n') => entry.clone().into_bytes(),
            _ => return self.add_resource(entry, inputs),
        };
        for mut settings in go_yaml::documents(&text).flatten().map(|document| document.value) {
            if settings["kind"] == "HelmChartInflationGenerator" {
                self.add_chart(&settings, &settings, inputs);
            } else if settings["kind"] == "PolicyGenerator" {
                self.add_generator(&settings, inputs);
            } else if settings["apiVersion"] != "builtin" {
                let kind = settings["kind"].as_str().unwrap_or_default();
                inputs.include(self.planner.folder(self.tree, self.folder));
                inputs.fail(Error::unchecked(
                    format_args!("it needs the Kustomize plugin {kind}, which strew does not run"),
                    "review it with `argocd app diff`",
                ));
            }
            self.visit("-", &mut settings, inputs);
        }
    }

    /// Its inputs lie below the kustomization, but one that is a kustomization may lead elsewhere.
    fn add_generator(&self, settings: &Value, inputs: &mut Inputs) {
        inputs.include(self.planner.folder(self.tree, self.folder));
        inputs.has_generator = true;
        if !self.planner.settings.build.policy_generator {
            inputs.fail(Error::unchecked(
                "it needs the Kustomize plugin PolicyGenerator, which strew runs only if asked",
                "install the plugin, and add --policy-generator",
            ));
        }
        let policies = settings["policies"].as_array().into_iter().flatten();
        let manifests = policies.filter_map(|policy| policy["manifests"].as_array()).flatten();
        for path in manifests.filter_map(|manifest| manifest["path"].as_str()) {
            if let Some((folder, Node::Directory)) = self.add_local(path, inputs) {
                self.include(self.tree, &folder, inputs);
            }
        }
    }

    fn add_charts(&self, kustomization: &Value, inputs: &mut Inputs) {
        for chart in kustomization["helmCharts"].as_array().into_iter().flatten() {
            self.add_chart(chart, &kustomization["helmGlobals"], inputs);
        }
        let is_older = kustomization.get("helmChartInflationGenerator").is_some();
        inputs.is_uncertain |= is_older;
        inputs.has_chart |= is_older;
    }

    /// Puts a chart where Kustomize looks before it would pull one.
    fn add_chart(&self, chart: &Value, globals: &Value, inputs: &mut Inputs) {
        inputs.has_chart = true;
        let [name, url, version] =
            ["name", "repo", "version"].map(|key| chart[key].as_str().unwrap_or_default());
        let home = globals["chartHome"].as_str().unwrap_or("charts");
        let path = match url.is_empty() || version.is_empty() {
            true => format!("{home}/{name}"),
            false => format!("{home}/{name}-{version}/{name}"),
        };
        let Some(path) = relative(self.folder, &path) else { return };
        if self.tree.find(&path).is_some() {
            inputs.include(self.planner.folder(self.tree, &path));
        } else if !url.is_empty() && self.planner.settings.build.helm.is_some() {
            let from = self.planner.chart_repository(url, self.project);
            let fetched = from.and_then(|from| self.planner.downloads.chart(&from, name, version));
            if let Some(fetched) = inputs.attempt(fetched) {
                inputs
                    .include(self.planner.folder(&fetched.mounted_at(self.tree.place(&path)), ""));
            }
        }
    }

    fn add_local(&self, entry: &str, inputs: &mut Inputs) -> Option<(String, Node<'a>)> {
        inputs.add(self.tree, &relative(self.folder, entry).filter(|_| !entry.starts_with('/'))?)
    }

    /// Gives the path from this folder to the copy.
    fn add_remote(&self, entry: &str, remote: &Remote, inputs: &mut Inputs) -> Result<String> {
        let Remote::Git { url, path, revision } = remote else {
            return self.download(entry, inputs);
        };
        let tree = self.planner.commit(url, revision, "", self.project)?;
        let tree = tree.mounted_at(format!("remote/{}", &Digest::of(&(url, revision)).hex()[..16]));
        let missing = || Error::invalid(format_args!("a remote base has no folder {path}"));
        let found = relative("", path).and_then(|path| inputs.add(&tree, &path));
        let (folder, _) = found.ok_or_else(missing)?;
        self.include(&tree, &folder, inputs);
        let up = "../".repeat(self.tree.place(self.folder).split('/').count());
        Ok(format!("{up}{}", tree.place(&folder)))
    }

    /// The copy keeps the file's name, which a generator takes for its key.
    fn download(&self, url: &str, inputs: &mut Inputs) -> Result<String> {
        let name = url.split('?').next().and_then(|path| path.rsplit('/').next());
        let name = name.filter(|name| !matches!(*name, "" | "." | "..")).unwrap_or("file");
        let path = format!(".downloads/{}/{name}", &Digest::of(&url).hex()[..16]);
        let bytes = self.planner.downloads.file(url)?;
        inputs.insert(self.tree.place(&join(self.folder, &path)), Item::Text(bytes));
        Ok(path)
    }

    fn include(&self, tree: &Tree, folder: &str, inputs: &mut Inputs) {
        let chain = || std::iter::successors(Some(self), |gathering| gathering.above);
        let is_cycle =
            chain().any(|it| it.folder == folder && it.tree.identity() == tree.identity());
        match (is_cycle, chain().count()) {
            (true, _) => inputs
                .fail(Error::invalid(format_args!("the kustomization {folder} includes itself"))),
            (_, MAX_DEPTH..) => {
                inputs.fail(Error::invalid(format_args!(
                    "kustomizations nest more than {MAX_DEPTH} deep"
                )));
            }
            _ => inputs.include(Gathering { tree, folder, above: Some(self), ..*self }.shared()),
        }
    }
}

fn is_top_field(key: &str) -> bool {
    RESOURCE_FIELDS.contains(&key) || PLUGIN_FIELDS.contains(&key)
}
