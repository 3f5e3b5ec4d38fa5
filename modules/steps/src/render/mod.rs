//! The steps for Helm and Kustomize. The host runs the programs, and these lay out what they print.

mod helm;
mod images;
mod kustomize;

use std::collections::BTreeMap;

use serde::Deserialize;
use strew_sdk::step::workspace;
use strew_sdk::{Error, Result};

pub use self::helm::{HelmTemplate, HelmUpdateChart};
pub use self::images::KustomizeSetImage;
pub use self::kustomize::KustomizeBuild;

/// What a file is named after.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    api_version: String,
    kind: String,
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    name: String,
    namespace: Option<String>,
    annotations: Option<BTreeMap<String, serde_json::Value>>,
}

impl Resource {
    fn of(yaml: &str) -> Self {
        let value = go_yaml::from_slice(yaml.as_bytes()).unwrap_or_default();
        serde_json::from_value(value).unwrap_or_default()
    }

    fn group_and_version(&self) -> (&str, &str) {
        self.api_version.rsplit_once('/').unwrap_or(("", &self.api_version))
    }

    fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }
}

fn is_one_file(out_path: &str) -> bool {
    out_path.ends_with(".yaml") || out_path.ends_with(".yml")
}

/// Writes a file whose name is made of the parts that are not empty.
fn write_named(directory: &str, parts: &[&str], joint: &str, content: &str) -> Result<()> {
    let parts: Vec<_> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
    let name = parts.join(joint).to_lowercase() + ".yaml";
    if name.contains(['/', '\\']) {
        return Err(Error::invalid(format_args!("unsafe generated resource filename {name:?}")));
    }
    workspace::write(&format!("{directory}/{name}"), content)
}
