//! The list element that deploys one application in one Stage.

use serde::Deserialize;
use strew_sdk::{Result, Row, Value, json};

use crate::catalog::Catalog;

/// Two names for one way of versioning, whose git tags start with `build/`.
const SEMANTIC: [&str; 2] = ["semver", "edp"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    name: String,
    namespace: String,
    cluster_name: String,
}

pub fn element(
    catalog: &Catalog,
    stage: &Stage,
    application: &str,
    template: &Value,
) -> Result<Row> {
    let codebase = catalog.codebase(application)?;
    let path = &codebase.spec.git_url_path;
    let element = json!({
        "stage": stage.name,
        "cluster": stage.cluster_name,
        "namespace": stage.namespace,
        "codebase": application,
        "repoURL": catalog.repository_url(&codebase)?,
        "gitUrlPath": path.strip_prefix('/').unwrap_or(path),
        "versionType": as_known_to(template, &codebase.spec.versioning.r#type),
        "imageRepository": catalog.image_repository(&codebase)?,
        // Deployment pipelines fill these in.
        "imageTag": "NaN",
        "imageDigest": "",
        "customValues": false,
    });
    Ok(Row::new(&element)?.from_source(codebase.title()))
}

/// A template tests for one of the two names, depending on its age, and is never rewritten.
fn as_known_to<'a>(template: &Value, version_type: &'a str) -> &'a str {
    let revision = template["spec"]["source"]["targetRevision"].as_str().unwrap_or_default();
    let is_tested = |name: &&str| revision.contains(&format!("\"{name}\""));
    if !SEMANTIC.contains(&version_type) || is_tested(&version_type) {
        return version_type;
    }
    SEMANTIC.into_iter().find(is_tested).unwrap_or(version_type)
}
