//! A pull request's files run no program of their own, and reach no credential.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use strew_test_support::axum::Router;
use strew_test_support::*;

use super::{GitOps, sourced};

const FORMATS: [&str; 4] = ["text", "json", "markdown", "html"];

#[test]
fn no_kustomization_runs_a_program() {
    let options = "--enable-alpha-plugins --enable-exec --enable-helm --helm-command=./run.sh";
    let settings = config_map("argocd-cm", json!({"kustomize.buildOptions": options}));
    let gitops = GitOps::of(
        &[settings, application("web", "app")],
        &[("app/kustomization.yaml", "resources: []")],
    );
    // Its output would show, even if it could write nowhere.
    let script = gitops.repository.0.write(
        "app/run.sh",
        "#!/bin/sh\necho '{apiVersion: v1, kind: ConfigMap, metadata: {name: '$((6 * 7))x'}}'",
    );
    fs::set_permissions(script, Permissions::from_mode(0o755)).unwrap();
    gitops.write("app/plugin.yaml", "{apiVersion: example.com/v1, kind: Runs, metadata: {name: a, annotations: {config.kubernetes.io/function: 'exec: {path: ./run.sh}'}}}");
    let outcome =
        gitops.write("app/kustomization.yaml", "generators: [plugin.yaml]").diff(&["--strict"]);
    outcome
        .exits(2)
        .prints("the Kustomize plugin Runs")
        .says("--enable-exec in kustomize.buildOptions is not passed")
        .hides("42x");

    gitops
        .write("app/charts/c/Chart.yaml", "{apiVersion: v2, name: c, version: 1.0.0}")
        .write("app/charts/c/values.yaml", "{}");
    let smuggled = "helmCharts: [{name: c, releaseName: '--post-renderer=./run.sh'}]";
    gitops.write("app/kustomization.yaml", smuggled).diff(&[]).exits(2).hides("42x");
}

#[test]
fn no_source_reads_a_file_or_a_variable_of_the_users() {
    let home = Folder::with(&[("token.yaml", "tag: hunter2")]);
    let secret = home.path().join("token.yaml").display().to_string();
    let climb = format!("{}{secret}", "../".repeat(12));
    let gitops = GitOps::of(&[], &[]);
    let code = |text: String| {
        format!(
            "{{ apiVersion: 'v1', kind: 'ConfigMap', metadata: {{ name: 'a' }}, data: {{ a: {text} }} }}"
        )
    };
    gitops.write("code/a.jsonnet", &code(format!("importstr '{secret}'")));
    gitops.write(
        "built/kustomization.yaml",
        &format!("configMapGenerator: [{{name: a, files: ['{secret}']}}]"),
    );
    gitops.write(
        "climbing/kustomization.yaml",
        &format!("configMapGenerator: [{{name: a, files: ['{climb}']}}]"),
    );
    let helm = |name, helm| sourced(name, "chart", &json!({"helm": helm}).to_string());
    gitops.define(&[
        application("code", "code"),
        application("built", "built"),
        application("climbing", "climbing"),
        helm("absolute", json!({"valueFiles": [secret]})),
        helm("relative", json!({"valueFiles": [climb]})),
        helm("url", json!({"valueFiles": [format!("file://{secret}")]})),
        helm(
            "named",
            json!({"fileParameters": [{"name": format!("tag={secret},x"), "path": "values.yaml"}]}),
        ),
        helm("variable", json!({"parameters": [{"name": "tag", "value": "is$TOKEN"}]})),
        sourced(
            "local",
            ".",
            &json!({"repoURL": format!("file://{}", home.path().display())}).to_string(),
        ),
    ]);
    let outcome = Outcome::of(
        gitops.command().env("TOKEN", "hunter2").args(["render", ".", "--manifests"]),
        "",
    );
    assert_eq!(outcome.exits(1).hides("hunter2").names(), ["variable"]);

    gitops
        .define(&[application("web", "chart")])
        .repository
        .0
        .link("chart/templates/stolen.yaml", &secret);
    gitops
        .strew(&["render", "argocd", "--manifests"])
        .exits(1)
        .says("leads out of the repository")
        .hides("hunter2");
}

#[test]
fn a_tool_has_no_network() {
    let requests = Arc::new(AtomicUsize::new(0));
    let counted = requests.clone();
    let server = Server::http(
        Router::new().fallback(async move || counted.fetch_add(1, Ordering::Relaxed).to_string()),
    );
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    gitops.write(
        "chart/values.schema.json",
        &json!({"$ref": format!("{}/schema.json", server.url)}).to_string(),
    );
    gitops.diff(&[]).exits(0).says("values are not checked against a chart's schema");
    assert_eq!(requests.load(Ordering::Relaxed), 0);
}

#[test]
fn a_secrets_data_is_masked_in_every_format() {
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {password: '{{ .Values.password }}'}, data: {key: '{{ b64enc .Values.password }}'}}";
    let files =
        [("chart/templates/secret.yaml", secret), ("chart/values.yaml", "password: hunter2-old")];
    let gitops = GitOps::of(&[application("web", "chart")], &files);
    gitops
        .write("chart/values.yaml", "password: hunter2-new")
        .write("chart/templates/new.yaml", &secret.replace("name: s", "name: t"));
    for format in FORMATS {
        gitops
            .diff(&["-o", format])
            .exits(1)
            .prints("(masked, after)")
            .prints("password")
            .hides("hunter2")
            .hides("aHVudGVyMi");
    }
    gitops
        .write("chart/templates/new.yaml", &secret.replace("'}}", "'"))
        .diff(&[])
        .exits(2)
        .hides("hunter2")
        .hides("aHVudGVyMi");
}

#[test]
fn a_login_in_a_url_reaches_no_report() {
    let server = GitServer::http(&Repository::with(&[]));
    server.set_down(true);
    let url = server.url.replace("://", "://ci:hunter2@");
    let gitops = GitOps::of(&[application("web", "chart")], &[]);
    gitops.define(&[
        sourced(
            "web",
            "chart",
            &json!({"helm": {"valueFiles": [format!("{url}/values.yaml")]}}).to_string(),
        ),
        sourced("git", "app", &json!({"repoURL": url}).to_string()),
        sourced(
            "chart",
            "",
            &json!({"repoURL": url, "chart": "c", "targetRevision": "1.0.0"}).to_string(),
        ),
    ]);
    for format in FORMATS {
        gitops.diff(&["-o", format]).exits(1).prints("503").hides("hunter2");
    }
}
