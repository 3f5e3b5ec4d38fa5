//! Gathers a chart with the charts that it depends on, as `helm dependency build` would leave it.
//! strew fetches them, so that Helm needs no network and sees no login.

use std::sync::Arc;

use go_semver::{Constraints, Version};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use strew_sources::git::Node;

use crate::fetch::{Tree, join, packaged_chart_name, relative, window};
use crate::inputs::{Inputs, Item};
use crate::plan::{Part, Planner};
use crate::source::decode;
use crate::{Error, Result};

/// A `Chart.yaml`, a `requirements.yaml`, or the lock file of either.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirements {
    dependencies: Vec<Dependency>,
    digest: String,
}

/// Its fields are in Helm's order, since a lock file holds the digest of their JSON.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Dependency {
    name: String,
    #[serde(deserialize_with = "text", skip_serializing_if = "String::is_empty")]
    version: String,
    repository: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    condition: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    enabled: bool,
    #[serde(rename = "import-values", skip_serializing_if = "Vec::is_empty")]
    import_values: Vec<Value>,
    #[serde(skip_serializing_if = "String::is_empty")]
    alias: String,
}

/// One chart in a tree.
struct Chart<'a> {
    planner: &'a Planner,
    tree: &'a Tree,
    folder: &'a str,
    project: &'a str,
}

impl Planner {
    /// Every file of a chart is an input, since any template can read it through `.Files`.
    pub(in crate::plan) fn chart(&self, tree: &Tree, folder: &str, project: &str) -> Arc<Inputs> {
        self.share(tree, folder, Part::Chart(project.to_owned()), |inputs| {
            inputs.add_all(tree, folder);
            let built = Chart { planner: self, tree, folder, project }.build(inputs);
            inputs.attempt(built);
        })
    }
}

impl Chart<'_> {
    fn build(&self, inputs: &mut Inputs) -> Result<()> {
        let chart = self.read("Chart.yaml")?.ok_or(Error::invalid("there is no Chart.yaml"))?;
        let (mut wanted, lock) = match self.read("requirements.yaml")? {
            Some(older) => (older.dependencies, self.read("requirements.lock")?),
            None => (chart.dependencies, self.read("Chart.lock")?),
        };
        let present = if wanted.is_empty() { Vec::new() } else { self.subcharts()? };
        if wanted.iter().all(|it| present.iter().any(|(_, name)| *name == it.name)) {
            return Ok(());
        }
        for dependency in &mut wanted {
            dependency.repository = self.url_of(&dependency.repository)?;
        }
        let pinned = lock.map_or_else(|| Ok(wanted.clone()), |lock| lock.pinned(&wanted))?;
        // Helm replaces the packaged charts that were there.
        for (path, name) in present.iter().filter(|(path, _)| path.ends_with(".tgz")) {
            if !pinned.iter().any(|it| it.name == *name && it.repository.is_empty()) {
                inputs.remove(&self.tree.place(path));
            }
        }
        for (index, dependency) in pinned.iter().enumerate() {
            let place = self.tree.place(&join(self.folder, &format!("charts/dependency-{index}")));
            let added = self.add(dependency, place, inputs);
            inputs.attempt(
                added.map_err(|it| it.about(format_args!("dependency {}", dependency.name))),
            );
        }
        Ok(())
    }

    fn add(&self, dependency: &Dependency, place: String, inputs: &mut Inputs) -> Result<()> {
        let Dependency { name, version, repository, .. } = dependency;
        if let Some(path) = repository.strip_prefix("file://") {
            let folder = relative(self.folder, path).filter(|_| !path.starts_with('/'));
            let folder = folder.ok_or(Error::invalid("it is outside the repository"))?;
            inputs.include(self.planner.folder(self.tree, &folder));
            let up = "../".repeat(place.matches('/').count());
            inputs.insert(place, Item::Link(format!("{up}{}", self.tree.place(&folder))));
            let found =
                self.field(&folder, "version")?.ok_or(Error::invalid("it has no Chart.yaml"))?;
            let range = Constraints::parse(version).map_err(Error::invalid)?;
            if !Version::parse(&found).is_ok_and(|found| range.check(&found)) {
                return Err(Error::invalid(format_args!(
                    "its version is {found}, and not {version}"
                )));
            }
        } else if !repository.is_empty() {
            let from = self.planner.chart_repository(repository, self.project)?;
            let fetched = self.planner.downloads.chart(&from, name, version)?;
            inputs.include(self.planner.folder(&fetched.mounted_at(place), ""));
        }
        Ok(())
    }

    /// The path and the name of each chart that is in its folder `charts`.
    fn subcharts(&self) -> Result<Vec<(String, String)>> {
        let Some((charts, _)) = self.tree.find(&join(self.folder, "charts")) else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        for (entry, _) in self.tree.children(&charts).filter(|(it, _)| !it.starts_with(['_', '.']))
        {
            let path = join(&charts, entry);
            let name = match self.tree.find(&path) {
                Some((_, Node::Directory)) => self.field(&path, "name")?,
                Some((_, Node::File(content))) => {
                    packaged_chart_name(&content.read(window()).map_err(Error::local)?)
                }
                _ => None,
            };
            found.extend(name.map(|name| (path, name)));
        }
        Ok(found)
    }

    fn url_of(&self, repository: &str) -> Result<String> {
        let Some(name) = repository.strip_prefix('@').or(repository.strip_prefix("alias:")) else {
            return Ok(repository.to_owned());
        };
        self.planner.installation.repository_named(name)?.ok_or_else(|| {
            Error::unchecked(
                format_args!("no repository is known by the name {name}"),
                "add its repository Secret to the files",
            )
        })
    }

    fn read(&self, name: &str) -> Result<Option<Requirements>> {
        let Some((path, content)) = self.tree.file(&join(self.folder, name)) else {
            return Ok(None);
        };
        match &*self.planner.document(&path, content)? {
            Value::Null => Ok(Some(Requirements::default())),
            document => decode(document.clone()).map_err(|error| error.about(path)),
        }
    }

    /// A field of the `Chart.yaml` in another folder.
    fn field(&self, folder: &str, name: &str) -> Result<Option<String>> {
        let Some((path, content)) = self.tree.file(&join(folder, "Chart.yaml")) else {
            return Ok(None);
        };
        Ok(text(&self.planner.document(&path, content)?[name]).ok())
    }
}

impl Requirements {
    /// What a lock file pins, if Helm would accept it for these dependencies.
    fn pinned(self, wanted: &[Dependency]) -> Result<Vec<Dependency>> {
        let digest = |json: serde_json::Result<String>| {
            let escaped = [('<', "\\u003c"), ('>', "\\u003e"), ('&', "\\u0026")];
            let json = escaped
                .iter()
                .fold(json.unwrap_or_default(), |it, (from, to)| it.replace(*from, to));
            format!("sha256:{}", hex::encode(Sha256::digest(json)))
        };
        #[derive(Serialize)]
        struct Helm2<'a> {
            dependencies: &'a [Dependency],
        }
        let accepted = [
            serde_json::to_string(&[wanted, &self.dependencies]),
            serde_json::to_string(&Helm2 { dependencies: wanted }),
        ];
        if !accepted.map(digest).contains(&self.digest) {
            return Err(Error::invalid(
                "the lock file is out of sync with the dependencies: run `helm dependency update`",
            ));
        }
        match self.dependencies.iter().find(|it| it.repository.starts_with("http://")) {
            Some(Dependency { name, .. }) => Err(Error::invalid(format_args!(
                "dependency {name}: Argo CD cannot build a locked dependency from plain HTTP"
            ))),
            None => Ok(self.dependencies),
        }
    }
}

/// Helm reads `version: 1.2` as text too.
fn text<'de, D: serde::Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(field)? {
        Value::String(text) => text,
        other => other.to_string(),
    })
}
