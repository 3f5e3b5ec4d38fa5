//! One source of an Application, as a user writes it.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strew_sources::git::redact;

use crate::{Error, Result};

/// The one field below which a null means something.
const VALUES_OBJECT: &str = "valuesObject";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub path: String,
    pub target_revision: String,
    pub tag_prefix: String,
    pub chart: String,
    /// The name by which other sources take value files from it.
    #[serde(rename = "ref")]
    pub reference: String,
    pub(crate) helm: Option<Box<Helm>>,
    pub(crate) kustomize: Option<Box<Kustomize>>,
    pub(crate) directory: Option<Box<Directory>>,
    pub(crate) plugin: Option<Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Helm {
    pub value_files: Vec<String>,
    pub parameters: Vec<HelmParameter>,
    pub file_parameters: Vec<FileParameter>,
    pub values: String,
    pub values_object: Option<Value>,
    pub release_name: String,
    pub namespace: String,
    pub version: String,
    pub kube_version: String,
    pub api_versions: Vec<String>,
    pub pass_credentials: bool,
    pub ignore_missing_value_files: bool,
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HelmParameter {
    pub name: String,
    pub value: String,
    pub force_string: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileParameter {
    pub name: String,
    pub path: String,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kustomize {
    pub name_prefix: String,
    pub name_suffix: String,
    pub namespace: String,
    pub images: Vec<String>,
    pub replicas: Vec<Replicas>,
    pub common_labels: BTreeMap<String, String>,
    pub common_annotations: BTreeMap<String, String>,
    pub patches: Vec<Value>,
    pub components: Vec<String>,
    pub version: String,
    pub kube_version: String,
    pub api_versions: Vec<String>,
    pub ignore_missing_components: bool,
    pub force_common_labels: bool,
    pub force_common_annotations: bool,
    pub common_annotations_envsubst: bool,
    pub label_without_selector: bool,
    pub label_include_templates: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Replicas {
    pub name: String,
    /// A number, or a string that holds one.
    pub count: Value,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Directory {
    pub recurse: bool,
    pub include: String,
    pub exclude: String,
    pub disable_extension_filter: bool,
    pub jsonnet: Jsonnet,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Jsonnet {
    pub ext_vars: Vec<JsonnetVariable>,
    pub tlas: Vec<JsonnetVariable>,
    pub libs: Vec<String>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JsonnetVariable {
    pub name: String,
    pub value: String,
    pub code: bool,
}

impl Source {
    /// Drops the blocks that ask for nothing, so that they force no type.
    pub(crate) fn normalize(&mut self) {
        self.helm.take_if(|helm| **helm == Helm::default());
        self.directory.take_if(|directory| **directory == Directory::default());
        self.kustomize.take_if(|kustomize| kustomize.asks_nothing());
    }

    /// Applies an override file. It cannot say where the source is.
    pub(crate) fn overridden(&self, mut patch: Value) -> Result<Self> {
        // A null removes a field from the JSON, but Argo CD reads that into the struct that has it.
        drop_nulls(&mut patch);
        let mut merged = serde_json::to_value(self).map_err(Error::invalid)?;
        if !patch.is_null() {
            merge(&mut merged, patch);
        }
        let Self { repo_url, path, target_revision, chart, .. } = self.clone();
        Ok(Self { repo_url, path, target_revision, chart, ..decode(merged)? })
    }

    /// A few words that tell it from the Application's other sources.
    pub fn label(&self) -> String {
        let url = redact(&self.repo_url);
        match (&*self.chart, &*self.path) {
            ("", "") => url,
            ("", path) => format!("{path} in {url}"),
            (chart, _) => format!("chart {chart} {} from {url}", self.target_revision),
        }
    }
}

impl Kustomize {
    /// The switches that only qualify another field do not count.
    fn asks_nothing(&self) -> bool {
        Self::default()
            == Self {
                force_common_labels: false,
                force_common_annotations: false,
                common_annotations_envsubst: false,
                label_without_selector: false,
                label_include_templates: false,
                ..self.clone()
            }
    }
}

/// Reads fields as the API server keeps them, without nulls. An error names the field at fault,
/// and quotes no value.
pub fn decode<T: DeserializeOwned>(mut value: Value) -> Result<T> {
    drop_nulls(&mut value);
    serde_path_to_error::deserialize(value).map_err(|error| {
        let cause = error.inner().to_string();
        let expected = cause.rsplit_once(", expected ").map_or("something else", |(_, it)| it);
        Error::invalid(format_args!("{} must be {expected}", error.path()))
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            let typed = fields.iter_mut().filter(|(key, _)| *key != VALUES_OBJECT);
            typed.for_each(|(_, field)| drop_nulls(field));
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// A JSON merge patch.
fn merge(target: &mut Value, patch: Value) {
    let Value::Object(fields) = patch else { return *target = patch };
    if !target.is_object() {
        *target = Value::Object(Default::default());
    }
    for (key, field) in fields {
        match (field, target.as_object_mut()) {
            (Value::Null, Some(target)) => _ = target.remove(&key),
            (field, _) => merge(&mut target[key], field),
        }
    }
}
