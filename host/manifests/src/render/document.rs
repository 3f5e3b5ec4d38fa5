//! One object, as a tool or a file gave it.

use std::sync::Arc;

use serde_json::Value;

use super::Documents;
use crate::{Capabilities, Error, GroupKind, Result};

pub struct Document {
    pub api_version: String,
    pub kind: GroupKind,
    /// Empty if it names none.
    pub namespace: String,
    /// Empty if it has only a `generateName`.
    pub name: String,
    pub generate_name: String,
    /// Whether it runs during a sync, and so is no part of what Argo CD compares.
    pub is_hook: bool,
    /// Such as `Prune=false`.
    pub(crate) sync_options: Vec<String>,
    /// Whether it stays when its Application is deleted, whatever the sync options say.
    pub(crate) outlives_application: bool,
    /// For a CRD: its kind, if that has no namespace.
    pub(super) defines_cluster_scoped: Option<GroupKind>,
    /// Whether its labels, and its annotations, are such that Argo CD can add its own.
    pub(super) can_be_marked: [bool; 2],
    /// It is kept as text, which is several times smaller than a tree.
    pub json: Box<str>,
}

impl Document {
    /// The objects in what a tool has printed.
    pub(super) fn all_of(output: &[u8]) -> Result<Documents> {
        let mut documents = Vec::new();
        for document in go_yaml::documents(output) {
            let invalid =
                |error| invalid_yaml(&error, &String::from_utf8_lossy(output)).about("its output");
            Self::add(document.map_err(invalid)?.value, &mut documents)?;
        }
        Ok(documents.into())
    }

    /// Adds an object, or the items of a list.
    pub(super) fn add(mut object: Value, documents: &mut Vec<Arc<Self>>) -> Result<()> {
        let is_bare = object.get("spec").is_none() && object.get("status").is_none();
        let is_typed = is_object(&object);
        let objects = match object.get_mut("items").filter(|_| is_typed) {
            Some(Value::Array(items)) => std::mem::take(items),
            Some(Value::Null) if is_bare => Vec::new(),
            _ => vec![object],
        };
        for object in objects {
            documents.push(Arc::new(Self::new(&object)?));
        }
        Ok(())
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    fn new(object: &Value) -> Result<Self> {
        if !is_object(object) {
            return Err(Error::invalid("an object has no kind"));
        }
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (metadata, api_version) = (&object["metadata"], text(&object["apiVersion"]));
        let annotation = |key: &str| metadata["annotations"][key].as_str();
        let options =
            annotation("argocd.argoproj.io/sync-options").into_iter().flat_map(|it| it.split(','));
        let kind = GroupKind::new(&api_version, &text(&object["kind"]));
        let mut defined = Capabilities::default();
        if kind.is_crd() {
            defined.add(Capabilities::lines_of_crd(&object["spec"]).iter().map(String::as_str));
        }
        Ok(Self {
            namespace: text(&metadata["namespace"]),
            name: text(&metadata["name"]),
            generate_name: text(&metadata["generateName"]),
            is_hook: match annotation("argocd.argoproj.io/hook") {
                Some(hook) => hook != "Skip",
                None => annotation("helm.sh/hook").is_some_and(|hook| hook != "crd-install"),
            },
            sync_options: options.map(|option| option.trim().to_owned()).collect(),
            outlives_application: annotation("helm.sh/resource-policy") == Some("keep")
                || kind.is_crd(),
            defines_cluster_scoped: defined.cluster_scoped.pop_first(),
            can_be_marked: ["labels", "annotations"].map(|field| match &metadata[field] {
                Value::Object(map) => map.values().all(Value::is_string),
                other => other.is_null() && (metadata.is_object() || metadata.is_null()),
            }),
            json: object.to_string().into(),
            api_version,
            kind,
        })
    }
}

/// Whether Kubernetes' decoder would take it.
pub(super) fn is_object(value: &Value) -> bool {
    value["kind"].as_str().is_some_and(|kind| !kind.is_empty())
        && value["apiVersion"].as_str().is_none_or(|it| it.matches('/').count() < 2)
}

/// The parser's own words may quote the text, so they are left out where that may hold a Secret.
pub(super) fn invalid_yaml(error: &go_yaml::Error, text: &str) -> Error {
    let line = error.position().map_or(1, |position| position.line);
    match text.contains("Secret") {
        true => Error::invalid(format_args!("it is not valid YAML, at line {line}")),
        false => Error::invalid(format_args!(
            "it is not valid YAML, at line {line}: {}",
            error.problem()
        )),
    }
}
