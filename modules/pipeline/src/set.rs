//! A pipeline's ApplicationSet, before any Stage has added to it.

use strew_sdk::{Parent, Value, json};

const REVISION: &str =
    r#"{{ if eq .versionType "semver" }}build/{{ .imageTag }}{{ else }}{{ .imageTag }}{{ end }}"#;

pub fn application_set(pipeline: &Parent, gitops_url: &str) -> Value {
    let Parent { name, namespace, .. } = pipeline;
    let metadata = json!({
        "name": format!("{name}-{}", "{{ .stage }}-{{ .codebase }}"),
        "finalizers": ["resources-finalizer.argocd.argoproj.io"],
        "labels": {
            "app.edp.epam.com/app-name": "{{ .codebase }}",
            "app.edp.epam.com/pipeline": name,
            "app.edp.epam.com/stage": "{{ .stage }}",
        },
    });
    let destination = json!({"name": "{{ .cluster }}", "namespace": "{{ .namespace }}"});
    json!({"spec": {
        "generators": [],
        "goTemplate": true,
        "goTemplateOptions": ["missingkey=error"],
        "template": {
            "metadata": metadata,
            "spec": {"project": namespace, "destination": destination, "source": chart()},
        },
        "templatePatch": custom_values_patch(name, gitops_url),
    }})
}

fn chart() -> Value {
    json!({
        "repoURL": "{{ .repoURL }}",
        "path": "deploy-templates",
        "targetRevision": REVISION,
        "helm": {
            "releaseName": "{{ .codebase }}",
            "parameters": [
                {"name": "image.tag", "value": "{{ .imageTag }}"},
                {"name": "image.repository", "value": "{{ .imageRepository }}"},
                {"name": "image.digest", "value": "{{ .imageDigest }}"},
            ],
        },
    })
}

/// Has an element with `customValues` take a values file from the GitOps repository.
fn custom_values_patch(pipeline: &str, gitops_url: &str) -> String {
    include_str!("patch.yaml.tmpl")
        .replace("@REVISION@", REVISION)
        .replace("@PIPELINE@", pipeline)
        .replace("@GITOPS@", &json!(gitops_url).to_string())
}
