use serde::Deserialize;
use strew_engine::{CacheTransform, Key, Object, Reader, Source};
use strew_sandbox::Error;

use super::integrity::Integrity;
use crate::APP_PROJECT;

/// What is kept of a project. One whose spec cannot be read may be asking for signatures.
type Demand = Result<Option<Integrity>, String>;

static WHO_SIGNS: CacheTransform = CacheTransform {
    name: "project",
    apply: |project, _| {
        let demand: Demand = project.spec().map(Spec::integrity).map_err(|error| error.message);
        project.retain(|_| false);
        project.set("demand", &demand);
    },
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    signature_keys: Option<Vec<SignatureKey>>,
    source_integrity: Option<Integrity>,
}

#[derive(Deserialize)]
struct SignatureKey {
    #[serde(rename = "keyID")]
    id: String,
}

impl Spec {
    fn integrity(self) -> Option<Integrity> {
        let keys: Vec<_> = self.signature_keys.into_iter().flatten().map(|key| key.id).collect();
        let older = (!keys.is_empty()).then(|| Integrity::of_keys(keys));
        self.source_integrity.filter(|integrity| integrity.git.is_some()).or(older)
    }
}

pub fn source(namespace: &str) -> Source {
    Source::new(APP_PROJECT, Some(namespace)).transformed(&WHO_SIGNS)
}

pub fn exists(reader: &Reader, namespace: &str, name: &str) -> Result<bool, Error> {
    Ok(!name.is_empty() && find(reader, namespace, name)?.is_some())
}

/// What a project asks of the commits that its sets read. No project asks nothing.
pub fn integrity(reader: &Reader, namespace: &str, name: &str) -> Result<Option<Integrity>, Error> {
    if name.is_empty() {
        return Ok(None);
    }
    match find(reader, namespace, name)? {
        None => Err(Error::invalid(format_args!("the template's project {name} does not exist"))),
        Some(Ok(Some(_)) | Err(_)) if reader.is_offline() => {
            tracing::info!("project {name} asks for signed commits, which is not checked offline");
            Ok(None)
        }
        Some(demand) => {
            demand.map_err(|cause| Error::invalid(format_args!("project {name}: {cause}")))
        }
    }
}

fn find(reader: &Reader, namespace: &str, name: &str) -> Result<Option<Demand>, Error> {
    let source = source(namespace);
    let same = |old: &Object, new: &Object| old.raw("demand") == new.raw("demand");
    Ok(match reader.get(&source, Key::new(namespace, name), same)? {
        Some(project) => project.get("demand").map_err(Error::invalid)?,
        None if !reader.describes(&source) => {
            tracing::info!("projects are not checked, since the files hold no AppProject");
            Some(Ok(None))
        }
        // Argo CD makes this one itself, so no repository holds it.
        None if name == "default" && reader.is_offline() => Some(Ok(None)),
        None => None,
    })
}
