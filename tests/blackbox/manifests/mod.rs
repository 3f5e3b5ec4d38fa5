//! Previews down to the manifests, in checkouts as users have them, with the real Helm and Kustomize.

mod bases;
mod changes;
mod commands;
mod failures;
mod pull_requests;
mod recorded;
mod reports;
mod roots;
mod safety;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use strew_test_support::*;

const URL: &str = "https://git.example.com/apps.git";

const CHART: [(&str, &str); 3] = [
    ("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0, appVersion: '1.0'}"),
    ("chart/values.yaml", "replicas: 1"),
    (
        "chart/templates/web.yaml",
        "apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: {{ .Values.replicas }}
  template: {spec: {containers: [{name: web, image: 'web:{{ .Values.tag | default .Chart.AppVersion }}'}]}}
",
    ),
];

/// A checkout of [`URL`], whose branch `main` is the earlier side.
struct GitOps {
    repository: Repository,
    scratch: Folder,
}

impl GitOps {
    fn with(files: &[(&str, &str)]) -> Self {
        let repository = Repository::with(files);
        repository.git(&["remote", "add", "origin", URL]);
        Self { repository, scratch: Folder::with(&[]) }
    }

    /// With the chart, and these objects in `argocd/all.yaml`.
    fn of(objects: &[Value], files: &[(&str, &str)]) -> Self {
        Self::with(&[&CHART[..], &[("argocd/all.yaml", &stream(objects))], files].concat())
    }

    /// Changes a file of the working tree.
    fn write(&self, name: &str, text: &str) -> &Self {
        self.repository.0.write(name, text);
        self
    }

    fn define(&self, objects: &[Value]) -> &Self {
        self.write("argocd/all.yaml", &stream(objects))
    }

    fn replace(&self, name: &str, old: &str, new: &str) -> &Self {
        let text = fs::read_to_string(self.repository.path().join(name)).unwrap();
        assert!(text.contains(old), "{text}");
        self.write(name, &text.replace(old, new))
    }

    fn remove(&self, name: &str) -> &Self {
        self.repository.git(&["rm", "-rf", name]);
        self
    }

    fn undo(&self) -> &Self {
        self.repository.git(&["reset", "--hard"]);
        self.repository.git(&["clean", "-fd"]);
        self
    }

    fn command(&self) -> Command {
        let mut command = strew_with_tools(&self.scratch);
        command.current_dir(self.repository.path());
        command
    }

    fn strew(&self, arguments: &[&str]) -> Outcome {
        Outcome::of(self.command().args(arguments), "")
    }

    fn diff(&self, flags: &[&str]) -> Outcome {
        self.strew(&[&["diff", ".", "--base=main"], flags].concat())
    }

    fn report(&self, flags: &[&str]) -> Value {
        let outcome = self.diff(&[&["-o=json"], flags].concat());
        outcome.stdout.parse().unwrap_or_else(|_| panic!("{}", outcome.stderr))
    }
}

/// An Application with a patch, in YAML, to its source.
fn sourced(name: &str, path: &str, patch: &str) -> Value {
    with(application(name, path), &format!("spec: {{source: {patch}}}"))
}

/// The clusters `a`, `b` and `c`, and a set that deploys one source to each, as the release `web`.
fn on_three_clusters(source: &str) -> Vec<Value> {
    let spec = json!({
        "source": with(json!({"path": "chart", "helm": {"releaseName": "web"}}), source),
        "destination": {"server": null, "name": "{{.name}}", "namespace": "home"},
    });
    let set = set("web", "clusters: {selector: {matchLabels: {env: prod}}}", "{{.name}}");
    let set = with(set, &json!({"spec": {"template": {"spec": spec}}}).to_string());
    [set].into_iter().chain(["a", "b", "c"].map(|name| cluster(name, "prod"))).collect()
}

/// A ConfigMap, as the text of a file.
fn manifest(name: &str, value: &str) -> String {
    stream(&[config_map(name, json!({"key": value}))])
}
