//! What Argo CD keeps in its own namespace: clusters, projects and repository credentials.

pub mod clusters;
mod gated;
pub mod installation;
mod integrity;
mod plugins;
pub mod projects;
mod providers;
mod repo_server;
mod repositories;
mod scope;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{CacheTransform, Key, Kind, MODULE_LABEL, Object, Reader, Source, StringMap};
use strew_sandbox::Error;

pub use self::gated::GatedSet;
pub use self::providers::Providers;
pub use self::repo_server::RepoServer;
pub use self::repositories::repositories_of_projects;
pub use self::scope::{SetScope, without_refresh};
use crate::{APP_PROJECT, APPLICATION_SET};

const ARGOCD_SECRET: &str = "argocd-secret";

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";

/// A ConfigMap that is asked whether it describes a plugin may turn out to hold a module.
static ONLY_DATA: CacheTransform =
    CacheTransform { name: "only data", apply: |map, _| map.retain(|field| field == "data") };

/// Whether an object that names no namespace is meant for Argo CD's.
pub fn lives_with_argocd(object: &Object) -> bool {
    let labelled = |key| object.metadata.labels.get(key).is_some();
    let configures_a_generator = || {
        let data = object.get::<BTreeMap<String, String>>("data").unwrap_or_default();
        ["baseUrl", "matchKey"].iter().any(|key| data.contains_key(*key))
    };
    object.kind.group() == APPLICATION_SET.group()
        || (object.kind == Kind::SECRET && labelled(SECRET_TYPE))
        || (object.kind == Kind::CONFIG_MAP
            && (labelled(MODULE_LABEL)
                || object.name().starts_with("argocd-")
                || configures_a_generator()))
        || (object.kind == Kind::SECRET && object.name() == ARGOCD_SECRET)
}

/// What describes a fleet, without its credentials.
pub fn fleet(namespace: &str) -> Vec<Source> {
    static SETTINGS: CacheTransform = CacheTransform {
        name: "settings that previews heed",
        apply: |map, _| {
            let data: StringMap = map.get("data").unwrap_or_default();
            let is_heeded = |key: &str| {
                [
                    "applicationsetcontroller.",
                    "cluster.inClusterEnabled",
                    "reposerver.include.hidden.",
                ]
                .iter()
                .any(|prefix| key.starts_with(prefix))
                    || strew_manifests::Settings::reads(key)
            };
            let kept: StringMap = data.iter().filter(|(key, _)| is_heeded(key)).collect();
            map.retain(|_| false);
            map.set("data", &kept);
        },
    };
    let settings =
        |name| Source::new(Kind::CONFIG_MAP, Some(namespace)).named(name).transformed(&SETTINGS);
    vec![
        Source::new(APP_PROJECT, Some(namespace)),
        clusters::exported(namespace),
        settings("argocd-cm"),
        settings(crate::Options::CONFIG_MAP),
    ]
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

/// One of the values with which git servers prove who they are. It may refer to another Secret.
pub fn webhook_secret(reader: &Reader, namespace: &str, key: &str) -> Result<String, Error> {
    let missing = || Error::invalid(format_args!("there is no Secret {namespace}/{ARGOCD_SECRET}"));
    let value =
        Data::of(&*secret(reader, namespace, ARGOCD_SECRET)?.ok_or_else(missing)?).text(key);
    Ok(resolve_reference(reader, namespace, &value)?.unwrap_or(value))
}

/// Argo CD's globs, in which `*` matches slashes too.
pub fn glob(pattern: &str, text: &str) -> bool {
    go_glob::gobwas_match(pattern, text, None)
}

/// The value that `$KEY` or `$SECRET:KEY` stands for, if there is one.
fn resolve_reference(
    reader: &Reader,
    namespace: &str,
    reference: &str,
) -> Result<Option<String>, Error> {
    let Some(path) = reference.strip_prefix('$') else { return Ok(None) };
    let (name, key) = path.split_once(':').unwrap_or((ARGOCD_SECRET, path));
    let data = secret(reader, namespace, name)?.map(|secret| Data::of(&secret));
    Ok(data.filter(|data| data.0.contains_key(key)).map(|data| data.text(key).trim().to_owned()))
}

fn secret(reader: &Reader, namespace: &str, name: &str) -> Result<Option<Arc<Object>>, Error> {
    let same = |old: &Object, new: &Object| {
        same_data(old, new) && old.metadata.labels == new.metadata.labels
    };
    Ok(reader.get(
        &Source::new(Kind::SECRET, Some(namespace)).named(name),
        Key::new(namespace, name),
        same,
    )?)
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

    fn given(&self, key: &str) -> Option<String> {
        Some(self.text(key)).filter(|text| !text.is_empty())
    }

    fn flag(&self, key: &str) -> Result<bool, Error> {
        let malformed =
            |_| Error::invalid(format_args!("{key} in a repository's Secret is not true or false"));
        self.0
            .get(key)
            .map_or(Ok(false), |text| go_strconv::parse_bool(text.trim_ascii()).map_err(malformed))
    }

    fn number(&self, key: &str) -> Result<Option<u64>, Error> {
        let malformed =
            |_| Error::invalid(format_args!("{key} in a repository's Secret is not a number"));
        self.given(key).map(|text| text.trim().parse().map_err(malformed)).transpose()
    }
}

/// A ConfigMap's data, which is empty if it does not exist.
fn config_map(reader: &Reader, namespace: &str, name: &str) -> Result<StringMap, Error> {
    let source = Source::new(Kind::CONFIG_MAP, Some(namespace)).named(name).transformed(&ONLY_DATA);
    let found = reader.get(&source, Key::new(namespace, name), same_data)?;
    Ok(found.and_then(|map| map.get("data").ok()).unwrap_or_default())
}

fn setting(
    reader: &Reader,
    namespace: &str,
    name: &str,
    key: &str,
) -> Result<Option<String>, Error> {
    Ok(config_map(reader, namespace, name)?.get(key).map(str::to_owned))
}

fn same_data(old: &Object, new: &Object) -> bool {
    old.raw("data") == new.raw("data")
}
