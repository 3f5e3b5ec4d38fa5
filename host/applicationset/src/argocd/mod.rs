//! What Argo CD keeps in its own namespace: clusters, projects and repository credentials.

pub mod clusters;
pub mod projects;
mod repositories;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{
    Engine, GitAccess, Key, Kind, MODULE_LABEL, Object, Reader, Scope, Source, StringMap,
};
use strew_sandbox::{Cluster, Error, Parent};
use strew_sources::git::{Credentials, Remote};

use crate::{APP_PROJECT, APPLICATION_SET, Settings};

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// Whether an object that names no namespace is meant for Argo CD's.
pub fn lives_with_argocd(object: &Object) -> bool {
    let labelled = |key| object.metadata.labels.get(key).is_some();
    object.kind.group() == APPLICATION_SET.group()
        || (object.kind == Kind::SECRET && labelled(SECRET_TYPE))
        || (object.kind == Kind::CONFIG_MAP
            && (labelled(MODULE_LABEL) || object.name().starts_with("argocd-")))
}

/// Argo CD's namespace, if the objects agree on it. Clusters and projects say more than sets do.
pub fn infer_namespace(objects: &[Object]) -> Option<&str> {
    let only_namespace = |of: &dyn Fn(&Object) -> bool| {
        let mut namespaces: BTreeSet<_> =
            objects.iter().filter(|object| of(object)).map(Object::namespace).collect();
        namespaces.pop_first().filter(|_| namespaces.is_empty())
    };
    only_namespace(&|object| object.metadata.labels.get(SECRET_TYPE) == Some("cluster"))
        .or_else(|| only_namespace(&|object| object.kind.is(&APP_PROJECT)))
        .or_else(|| only_namespace(&lives_with_argocd))
}

/// What the modules of one set may see.
pub struct SetScope {
    pub engine: Arc<Engine>,
    pub settings: Arc<Settings>,
    pub set: Key,
    /// Empty if the template's project is itself a template, so that it can vouch for nothing.
    pub project: String,
}

impl Scope for SetScope {
    fn parent(&self) -> Parent {
        Parent {
            api_version: APPLICATION_SET.api_version.into(),
            kind: APPLICATION_SET.name.into(),
            namespace: self.set.namespace.to_string(),
            name: self.set.name.to_string(),
        }
    }

    fn clusters(&self, reader: &Reader, selector: Selector) -> Result<Vec<Cluster>, Error> {
        clusters::select(reader, &self.settings.namespace, selector)
    }

    fn git(&self, reader: &Reader, url: &str) -> Result<GitAccess, Error> {
        let settings = &*self.settings;
        if !self.project.is_empty() {
            projects::admit_git(reader, &settings.namespace, &self.project)?;
        }
        let credentials = match self.engine.git.is_local(url) {
            true => Credentials::default(),
            false => repositories::credentials(reader, &settings.namespace, url, &self.project)?,
        };
        Ok(GitAccess {
            remote: Remote { url: url.to_owned(), credentials },
            submodules: settings.submodules,
            globbing: settings.globbing,
            hidden_directories: settings.hidden_directories,
            interval: settings.git_interval,
        })
    }
}

fn secrets(namespace: &str, secret_type: &str) -> Source {
    Source::new(Kind::SECRET, Some(namespace)).labelled(Selector::equals(SECRET_TYPE, secret_type))
}

/// A Secret's data, as text. A key that is absent reads as empty.
#[derive(Default)]
struct Data(BTreeMap<String, Vec<u8>>);

impl Data {
    fn of(secret: &Object) -> Self {
        Self(secret.decoded("data"))
    }

    fn text(&self, key: &str) -> String {
        String::from_utf8_lossy(self.0.get(key).map_or(&[], Vec::as_slice)).into_owned()
    }
}

/// One value of one of Argo CD's ConfigMaps.
fn setting(
    reader: &Reader,
    namespace: &str,
    config_map: &str,
    key: &str,
) -> Result<Option<String>, Error> {
    let source = Source::new(Kind::CONFIG_MAP, Some(namespace)).named(config_map);
    let found = reader.get(&source, Key::new(namespace, config_map), |old, new| {
        old.raw("data") == new.raw("data")
    })?;
    let data: StringMap = found.and_then(|map| map.get("data").ok()).unwrap_or_default();
    Ok(data.get(key).map(str::to_owned))
}
