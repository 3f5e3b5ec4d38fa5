use std::collections::BTreeMap;

use go_yaml::{Body, Node};
use serde::Deserialize;
use strew_sdk::step::tools::{self, Platform, Release};
use strew_sdk::step::{Outcome, StepContext, workspace};
use strew_sdk::{Error, Result, ResultExt};

use super::{Resource, is_one_file, write_named};
use crate::config::{Several, Text, given, strings};
use crate::{Perform, edited};

/// What Helm's library, and so Kargo, assumes. Helm's program assumes a later one.
const KUBE_VERSION: &str = "v1.20.0";
const SOURCE: &str = "---\n# Source: ";

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Layout {
    #[default]
    Helm,
    Flat,
}

configs! {
    pub struct HelmTemplate { path: Text, out_path: Text, release_name: Text } + {
        out_layout: Layout,
        use_release_name: bool,
        namespace: String,
        values_files: Vec<Text>,
        ignore_missing_value_files: bool,
        set_values: Vec<Setting>,
        build_dependencies: bool,
        #[serde(rename = "includeCRDs")]
        include_crds: bool,
        disable_hooks: bool,
        skip_tests: bool,
        kube_version: String,
        api_versions: Vec<Text>,
    }
    struct Setting { key: Text, value: String } + { literal: bool }
    pub struct HelmUpdateChart { path: Text } + { charts: Several<Dependency> }
    struct Dependency { repository: Text, name: Text, version: Text }
}

impl Perform for HelmTemplate {
    fn perform(self, context: &StepContext) -> Result<Outcome> {
        if self.build_dependencies {
            tools::helm_dependencies(&self.path, false)
                .context("failed to build chart dependencies")?;
        }
        let manifests =
            tools::helm_template(&self.release(context)).context("failed to render chart")?;
        match self.out_layout {
            _ if is_one_file(&self.out_path) => workspace::write(&self.out_path, &manifests),
            Layout::Helm => self.write_by_source(&manifests),
            Layout::Flat => self.write_flat(&manifests),
        }?;
        Ok(Outcome::succeeded())
    }
}

impl HelmTemplate {
    fn release(&self, context: &StepContext) -> Release {
        let mut values_files = strings(&self.values_files);
        values_files.retain(|path| {
            !self.ignore_missing_value_files || workspace::inspect(path) != Ok(None)
        });
        let settings = |literal: bool| {
            let chosen = self.set_values.iter().filter(|setting| setting.literal == literal);
            chosen.map(|Setting { key, value, .. }| format!("{key}={value}")).collect()
        };
        Release {
            chart: self.path.to_string(),
            name: self.release_name.to_string(),
            namespace: given(&self.namespace).unwrap_or(&context.project).into(),
            values_files,
            values: settings(false),
            literal_values: settings(true),
            include_crds: self.include_crds,
            hooks: !self.disable_hooks,
            tests: !self.skip_tests,
            platform: Platform {
                kube_version: Some(given(&self.kube_version).unwrap_or(KUBE_VERSION).into()),
                api_versions: strings(&self.api_versions),
            },
        }
    }

    fn write_by_source(&self, manifests: &str) -> Result<()> {
        let mut files = BTreeMap::<_, String>::new();
        for (source, manifest) in by_source(manifests) {
            *files.entry(source).or_default() += &format!("{SOURCE}{source}\n{manifest}");
        }
        files.iter().try_for_each(|(source, text)| {
            // Helm leaves CRDs outside the release's folder.
            let is_named = self.use_release_name && source.contains("/templates/");
            let release = if is_named { &self.release_name } else { "." };
            workspace::write(&format!("{}/{release}/{source}", self.out_path), text)
        })
    }

    fn write_flat(&self, manifests: &str) -> Result<()> {
        let mut unnamed = 0..;
        for (index, (source, manifest)) in by_source(manifests).enumerate() {
            let is_hook = Resource::of(manifest)
                .metadata
                .annotations
                .is_some_and(|all| all.contains_key("helm.sh/hook"));
            // Kargo's files start as its reader of documents happens to leave them.
            let heading = match index {
                _ if is_hook => String::new(),
                0 => format!("{SOURCE}{source}\n"),
                _ => format!("# Source: {source}\n"),
            };
            for document in format!("{heading}{manifest}")
                .split("\n---\n")
                .map(str::trim)
                .filter(|it| !it.is_empty())
            {
                let resource = Resource::of(document);
                let group = resource.group_and_version().0.replace('.', "_");
                let number;
                let parts = match (resource.kind.as_str(), resource.metadata.name.as_str()) {
                    ("", _) | (_, "") => {
                        number = unnamed.next().unwrap_or(0_usize).to_string();
                        ["resource", &number, "", ""]
                    }
                    (kind, name) => [&group, kind, resource.namespace(), name],
                };
                write_named(&self.out_path, &parts, "-", document)?;
            }
        }
        Ok(())
    }
}

/// Each manifest, and the template that it came from. Helm prints a CRD's file as it is, so that
/// may hold headings of its own. Helm's lie in the chart's folder, which the first one names.
fn by_source(manifests: &str) -> impl Iterator<Item = (&str, &str)> {
    let steps = |at: usize| manifests[at + SOURCE.len()..].lines().next().unwrap_or("").split('/');
    let starts = manifests.match_indices(SOURCE).map(|(at, _)| at);
    let mut starts: Vec<_> =
        starts.filter(|at| *at == 0 || manifests[..*at].ends_with('\n')).collect();
    let chart = starts.first().and_then(|first| steps(*first).next());
    starts.retain(|at| steps(*at).next() == chart && steps(*at).all(|step| step != ".."));
    starts.push(manifests.len());
    (1..starts.len()).filter_map(move |next| {
        manifests[starts[next - 1] + SOURCE.len()..starts[next]].split_once('\n')
    })
}

impl Perform for HelmUpdateChart {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        self.set_versions()?;
        let lock = format!("{}/Chart.lock", self.path);
        let read = || workspace::inspect(&lock)?.map(|_| workspace::read_text(&lock)).transpose();
        let earlier = read()?;
        tools::helm_dependencies(&self.path, true)?;
        let (before, after) = (versions(earlier.as_deref())?, versions(read()?.as_deref())?);
        if before == after {
            // Or its timestamp alone would make a commit.
            earlier.map_or(Ok(()), |earlier| workspace::write(&lock, earlier))?;
            return Ok(Outcome::succeeded());
        }
        let changed = after.iter().filter_map(|(name, new)| match before.get(name) {
            Some(old) => (old != new).then(|| format!("{name}: {old} -> {new}")),
            None => Some(format!("{name}: {new}")),
        });
        let removed = before
            .keys()
            .filter(|name| !after.contains_key(*name))
            .map(|name| format!("{name}: removed"));
        edited(format!("Updated chart dependencies for {}\n", self.path), changed.chain(removed))
    }
}

impl HelmUpdateChart {
    fn set_versions(&self) -> Result<()> {
        let path = format!("{}/Chart.yaml", self.path);
        let mut text = workspace::read_text(&path)?;
        let declared = dependencies(&text)?;
        for Dependency { repository, name, version } in self.charts.iter() {
            let index = declared.iter().position(|it| it[0] == **name && it[1] == **repository);
            let missing = || {
                format!(
                    "no dependency in Chart.yaml matches update with repository {:?} and name {:?}",
                    &**repository, &**name
                )
            };
            let index = index.ok_or_else(missing)?;
            if declared[index][2] != **version {
                let key = format!("dependencies.{index}.version");
                strew_edits::yaml::set(&mut text, &key, &(**version).into())
                    .map_err(Error::invalid)?;
            }
        }
        workspace::write(&path, text)
    }
}

/// The name, repository and version of each.
fn dependencies(yaml: &str) -> Result<Vec<[String; 3]>> {
    let root = Node::parse(yaml).map_err(Error::invalid)?;
    let Some(Body::List(items)) = root.get("dependencies").map(|list| &list.body) else {
        return Ok(Vec::new());
    };
    let read = |item: &Node| {
        ["name", "repository", "version"]
            .map(|field| item.get(field).and_then(Node::text).unwrap_or_default().into())
    };
    Ok(items.iter().map(read).collect())
}

fn versions(lock: Option<&str>) -> Result<BTreeMap<String, String>> {
    Ok(dependencies(lock.unwrap_or_default())?
        .into_iter()
        .map(|[name, _, version]| (name, version))
        .collect())
}
