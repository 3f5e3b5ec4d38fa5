//! Charts from repositories and registries, and other artifacts from registries.

use std::io::Seek;

use go_semver::{Constraints, Version};
use strew_sources::registry::{self, Repository};
use url::Url;

use super::archive::{self, Layout, MAX_UNPACKED_BYTES};
use super::{Downloads, Tree, failure, shown};
use crate::inputs::Digest;
use crate::{Error, Result};

const CHART_CONFIG: &str = "application/vnd.cncf.helm.config.v1+json";
const CHART_LAYER: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";
const CONTENT_LAYERS: [&str; 3] = [
    "application/vnd.oci.image.layer.v1.tar",
    "application/vnd.oci.image.layer.v1.tar+gzip",
    CHART_LAYER,
];
const MAX_LAYERS: usize = 10;

/// A chart repository or a place in a registry, and how to get in. It has no `Debug`, on purpose.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct ChartRepository {
    /// One with `oci://`, or with no scheme, is in a registry.
    pub url: String,
    pub login: Option<(String, String)>,
    /// Accept any certificate.
    pub insecure: bool,
    /// Send the login to wherever the index says that a chart is.
    pub passes_login: bool,
}

impl Downloads {
    /// A chart, unpacked, at a version or at the highest in a range.
    pub(crate) fn chart(&self, from: &ChartRepository, name: &str, version: &str) -> Result<Tree> {
        self.charts.get((from.clone(), name.into(), version.into()), || {
            self.may_fetch(&from.url)?;
            match from.url.starts_with("http://") || from.url.starts_with("https://") {
                true => self.indexed_chart(from, name, version),
                false => self.registry_chart(from, name, version),
            }?
            .validated()
        })
    }

    /// An artifact, unpacked, by its tag, its digest or a range of versions.
    pub(crate) fn artifact(&self, from: &ChartRepository, version: &str) -> Result<Tree> {
        self.charts.get((from.clone(), String::new(), version.into()), || {
            self.may_fetch(&from.url)?;
            let repository = from.in_registry("");
            let tag = self.choose_tag(from, &repository, version)?;
            self.unpack_artifact(from, &repository, &tag)?.validated()
        })
    }

    fn indexed_chart(&self, from: &ChartRepository, name: &str, wanted: &str) -> Result<Tree> {
        let ChartRepository { url, login, insecure, passes_login } = from;
        let folder =
            |version: &str| self.cache.join(Digest::of(&(url, login, name, version)).hex());
        if let Some(kept) = archive::kept(&folder(wanted))? {
            return Ok(Tree::new(kept, wanted.into()));
        }
        let releases =
            self.client.chart_releases(url, name, login.as_ref(), *insecure, self.window());
        let releases = releases.map_err(|error| failure(url, error))?;
        let versions = || releases.iter().map(|release| release.version.as_str());
        let in_range = || highest(&range(wanted).ok()?, versions());
        let version = versions().find(|it| *it == wanted).or_else(in_range);
        let release = releases.iter().find(|release| Some(&*release.version) == version);
        let release = release.ok_or_else(|| no_version(url, name, wanted))?;

        let unpacked = archive::unpack(&folder(&release.version), Layout::Chart, || {
            let root =
                Url::parse(&format!("{}/", url.trim_end_matches('/'))).map_err(Error::invalid)?;
            let place = root.join(&release.url).map_err(Error::invalid)?;
            let login = login.as_ref().filter(|_| *passes_login || place.origin() == root.origin());
            let mut file = tempfile::tempfile().map_err(Error::local)?;
            self.client
                .copy_url(
                    place.as_str(),
                    login,
                    *insecure,
                    &mut file,
                    MAX_UNPACKED_BYTES,
                    self.window(),
                )
                .map_err(|error| failure(place.as_str(), error))?;
            file.rewind().map(|()| file).map_err(Error::local)
        })?;
        // Argo CD does not look up what parses as a version, though Helm takes `1.2` for a range.
        let revision = if Version::parse(wanted).is_ok() { wanted } else { &release.version };
        Ok(Tree::new(unpacked, revision.into()))
    }

    fn registry_chart(&self, from: &ChartRepository, name: &str, wanted: &str) -> Result<Tree> {
        let repository = from.in_registry(name);
        let version =
            self.choose_tag(from, &repository, if wanted.is_empty() { "*" } else { wanted })?;
        Ok(Tree { revision: version.clone(), ..self.unpack_artifact(from, &repository, &version)? })
    }

    /// The highest version among the tags if `wanted` is a range, and otherwise `wanted`.
    fn choose_tag(
        &self,
        from: &ChartRepository,
        repository: &Repository,
        wanted: &str,
    ) -> Result<String> {
        let (Err(_), Ok(range)) = (Version::parse(wanted), Constraints::parse(wanted)) else {
            return Ok(wanted.to_owned());
        };
        let tags =
            self.client.tags(repository, self.window()).map_err(|it| failure(&from.url, it))?;
        // A tag cannot hold a `+`, so Helm writes `_` for it.
        let versions: Vec<_> = tags.iter().map(|tag| tag.replace('_', "+")).collect();
        let found = highest(&range, versions.iter().map(String::as_str));
        found.map(str::to_owned).ok_or_else(|| no_version(&from.url, &repository.path, wanted))
    }

    fn unpack_artifact(
        &self,
        from: &ChartRepository,
        repository: &Repository,
        tag: &str,
    ) -> Result<Tree> {
        let failed = |error: registry::Error| failure(&from.url, error);
        let artifact = self.client.artifact((repository, &tag.replace('+', "_")), self.window());
        let artifact = artifact.map_err(failed)?;
        let is_content = |layer: &&String| match &*artifact.config {
            CHART_CONFIG => *layer == CHART_LAYER,
            _ => ["tar", "tar+gzip", "tar.gzip"].iter().any(|ending| layer.ends_with(ending)),
        };
        let layer = match artifact.layers.iter().filter(is_content).collect::<Vec<_>>()[..] {
            _ if artifact.layers.len() > MAX_LAYERS => {
                Err(format!("more than {MAX_LAYERS} layers"))
            }
            [layer] if CONTENT_LAYERS.contains(&layer.as_str()) => Ok(layer),
            [layer] => Err(format!("a layer of the type {layer}, which Argo CD does not read")),
            ref layers => Err(format!("{} layers of content, and not one", layers.len())),
        };
        let layer = layer.map_err(|it| Error::invalid(format_args!("the artifact has {it}")))?;
        let layout = match layer.as_str() {
            CHART_LAYER => Layout::Chart,
            _ if layer.ends_with("gzip") => Layout::Compressed,
            _ => Layout::Plain,
        };
        let folder = self.cache.join(Digest::of(&artifact.digest).hex());
        let unpacked = archive::unpack(&folder, layout, || {
            let pinned = (repository, artifact.digest.as_str());
            self.client
                .download(pinned, Some(layer), MAX_UNPACKED_BYTES, self.window())
                .map_err(failed)
        })?;
        Ok(Tree::new(unpacked, artifact.digest))
    }
}

impl ChartRepository {
    /// The registry's host, if it is in one.
    pub fn registry(&self) -> Option<&str> {
        let address = self.url.trim_start_matches("oci://");
        address.split('/').next().filter(|_| !address.contains("://"))
    }

    fn in_registry(&self, name: &str) -> Repository {
        let address =
            super::join(self.url.trim_start_matches("oci://").trim_end_matches('/'), name);
        let (registry, path) = address.split_once('/').unwrap_or((&address, ""));
        Repository {
            // Docker Hub's API is not at its own name.
            registry: if registry == "docker.io" { "registry-1.docker.io" } else { registry }
                .into(),
            path: path.into(),
            login: self.login.clone(),
            insecure: self.insecure,
        }
    }
}

/// No version at all is the latest.
fn range(text: &str) -> Result<Constraints, go_semver::Error> {
    Constraints::parse(if text.is_empty() { "*" } else { text })
}

pub(super) fn highest<'a>(
    range: &Constraints,
    versions: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let parsed = versions.filter_map(|text| Some((Version::parse(text).ok()?, text)));
    let allowed = parsed.filter(|(version, _)| range.check(version));
    allowed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, text)| text)
}

fn no_version(url: &str, name: &str, wanted: &str) -> Error {
    Error::invalid(format_args!("{} has no version {wanted} of {name}", shown(url)))
}
