//! Short ways to write the objects that most tests need.

use base64::prelude::*;
use serde_json::{Value, json};

pub const LOCAL_SERVER: &str = "https://kubernetes.default.svc";

pub fn documents(yaml: &str) -> Vec<Value> {
    go_yaml::documents(yaml.as_bytes()).map(|document| document.unwrap().value).collect()
}

#[track_caller]
pub fn yaml(text: &str) -> Value {
    go_yaml::from_slice(text.as_bytes()).unwrap()
}

pub fn stream<'a>(objects: impl IntoIterator<Item = &'a Value>) -> String {
    objects.into_iter().map(|object| format!("---\n{}", go_yaml::to_string(object))).collect()
}

pub fn name_of(object: &Value) -> String {
    object["metadata"]["name"].as_str().unwrap().to_owned()
}

/// An object with a merge patch, written in YAML, applied to it.
#[track_caller]
pub fn with(mut object: Value, patch: &str) -> Value {
    fn merge(target: &mut Value, patch: Value) {
        match (target, patch) {
            (Value::Object(target), Value::Object(patch)) => {
                for (key, value) in patch {
                    match value {
                        Value::Null => drop(target.remove(&key)),
                        value => merge(target.entry(key).or_insert(Value::Null), value),
                    }
                }
            }
            (target, patch) => *target = patch,
        }
    }
    merge(&mut object, yaml(patch));
    object
}

/// A Go-template set with one generator, whose Applications are named `NAME-SUFFIX`.
#[track_caller]
pub fn set(name: &str, generator: &str, suffix: &str) -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "ApplicationSet",
        "metadata": {"name": name},
        "spec": {
            "goTemplate": true,
            "generators": [yaml(generator)],
            "template": {
                "metadata": {"name": format!("{name}-{suffix}")},
                "spec": {
                    "project": "default",
                    "source": {"repoURL": "https://git.example.com/apps.git", "path": "app"},
                    "destination": {"server": LOCAL_SERVER},
                },
            },
        },
    })
}

/// An Application whose one source is a folder of `https://git.example.com/apps.git`.
pub fn application(name: &str, path: &str) -> Value {
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name, "finalizers": ["resources-finalizer.argocd.argoproj.io"]},
        "spec": {
            "project": "default",
            "source": {"repoURL": "https://git.example.com/apps.git", "path": path},
            "destination": {"server": LOCAL_SERVER, "namespace": "home"},
        },
    })
}

pub fn list_set(name: &str, elements: &[&str]) -> Value {
    let elements: Vec<_> = elements.iter().map(|element| json!({"id": element})).collect();
    set(name, &json!({"list": {"elements": elements}}).to_string(), "{{.id}}")
}

/// One Application for each directory under `apps`, looked for every second.
pub fn git_set(name: &str, url: &str) -> Value {
    let git = json!({"repoURL": url, "revision": "HEAD", "directories": [{"path": "apps/*"}], "requeueAfterSeconds": 1});
    set(name, &json!({"git": git}).to_string(), "{{.path.basename}}")
}

/// A set whose module is given `{do: ACTION}`. What the module saw lands in the annotation `seen`.
pub fn module_set(name: &str, module: &str, action: &str) -> Value {
    let plugin = format!(
        "plugin: {{configMapRef: {{name: {module}}}, input: {{parameters: {{do: {action}}}}}}}"
    );
    with(
        set(name, &plugin, "{{.id}}"),
        "spec: {template: {metadata: {annotations: {seen: '{{toJson .seen}}'}}}}",
    )
}

pub fn seen(application: &Value) -> Value {
    serde_json::from_str(application["metadata"]["annotations"]["seen"].as_str().unwrap()).unwrap()
}

pub fn module_config_map(name: &str, wasm: &[u8], manifest: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": name, "labels": {"strew.dev/module": "generator"}},
        "binaryData": {"module.wasm": BASE64_STANDARD.encode(wasm)},
        "data": {"module.yaml": manifest},
    })
}

/// A module of another kind than a generator. Without code, its manifest must name some.
pub fn module_of(kind: &str, name: &str, wasm: Option<&[u8]>, manifest: &str) -> Value {
    let mut module = module_config_map(name, wasm.unwrap_or_default(), manifest);
    module["metadata"]["labels"]["strew.dev/module"] = kind.into();
    if wasm.is_none() { with(module, "binaryData: null") } else { module }
}

/// A transform with one CEL rule of its own name. `more` are further settings, each after a comma.
pub fn cel_rule(name: &str, expression: &str, more: &str) -> Value {
    let rule = json!({"name": name, "expression": expression, "message": "no"});
    module_of(
        "transform",
        name,
        None,
        &format!("{{builtin: cel, config: {{rules: [{rule}]}}{more}}}"),
    )
}

pub fn merge_patch(name: &str, patch: &str, more: &str) -> Value {
    module_of(
        "transform",
        name,
        None,
        &format!("{{builtin: patch, config: {{merge: {patch}}}{more}}}"),
    )
}

pub fn in_namespace(object: Value, namespace: &str) -> Value {
    with(object, &format!("metadata: {{namespace: {namespace}}}"))
}

pub fn annotated(object: Value, key: &str, value: &str) -> Value {
    with(object, &json!({"metadata": {"annotations": {key: value}}}).to_string())
}

pub fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data})
}

pub fn argo_secret(name: &str, secret_type: &str, data: Value) -> Value {
    let metadata = json!({"name": name, "labels": {"argocd.argoproj.io/secret-type": secret_type}});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data})
}

pub fn cluster(name: &str, environment: &str) -> Value {
    let data = json!({"name": name, "server": format!("https://{name}.test"), "config": r#"{"bearerToken":"s3cret"}"#});
    with(
        argo_secret(name, "cluster", data),
        &format!("metadata: {{labels: {{env: {environment}}}}}"),
    )
}

pub fn app_project(name: &str) -> Value {
    let spec = json!({"sourceRepos": ["*"], "destinations": [{"server": "*", "name": "*", "namespace": "*"}]});
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": name}, "spec": spec})
}

/// A CRD that takes any fields, to stand in for another project's.
pub fn open_crd(api_version: &str, kind: &str, scope: &str) -> Value {
    let ((group, version), plural) =
        (api_version.split_once('/').unwrap(), kind.to_lowercase() + "s");
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {
            "group": group, "names": {"kind": kind, "plural": plural}, "scope": scope,
            "versions": [{"name": version, "served": true, "storage": true, "schema": schema}],
        },
    })
}

/// Each place where two values differ.
pub fn differences(expected: &Value, found: &Value) -> Vec<String> {
    fn walk(path: String, expected: &Value, found: &Value, all: &mut Vec<String>) {
        match (expected.as_object(), found.as_object()) {
            (Some(left), Some(right)) => {
                let keys: std::collections::BTreeSet<_> = left.keys().chain(right.keys()).collect();
                keys.into_iter().for_each(|key| {
                    walk(format!("{path}/{key}"), &expected[key], &found[key], all)
                });
            }
            _ if expected != found => {
                all.push(format!("{path}\n  expected: {expected}\n  found:    {found}"))
            }
            _ => {}
        }
    }
    let mut all = Vec::new();
    walk(String::new(), expected, found, &mut all);
    all
}
