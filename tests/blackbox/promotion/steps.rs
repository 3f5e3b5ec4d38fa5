use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

const CLONE: &str = "{uses: git-clone, config: {repoURL: $GIT, checkout: [{branch: main, path: src}, {branch: 'out/${{ ctx.stage }}', create: true, path: out}]}}";
const PUSH: &str =
    "{uses: git-commit, config: {path: out, message: Done}}, {uses: git-push, config: {path: out}}";

#[test]
fn a_wrong_step_names_its_fault_and_is_not_retried() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let cases = [
        ("uses: copy, config: {inPath: a}", "outPath"),
        ("uses: copy, config: {inPath: a, outPath: b, colour: red}", "colour"),
        ("uses: git-clone, config: {repoURL: $GIT, checkout: [{path: 1.10}]}", "checkout[0].path"),
        ("uses: compose-output, config: {a: '${{ 1 + }}'}", "config"),
        (
            "uses: git-clone, config: {repoURL: $GIT, checkout: [{as: a, path: x}, {as: a, path: z}]}",
            "duplicate checkout alias",
        ),
    ];
    for (index, (step, words)) in cases.into_iter().enumerate() {
        let steps = format!("[{{as: mine, retry: {{errorThreshold: 99}}, {step}}}]");
        let status = project.outcome(&attempt(&project, &format!("case-{index}"), &steps));
        ["step \"mine\"", words]
            .iter()
            .for_each(|words| assert_says(status["message"].as_str().unwrap(), words));
        assert!(status["stepExecutionMetadata"][0]["errorCount"].is_null(), "{status:#}");
    }
    await_end(&project, &attempt(&project, "unknown", "[{uses: nonsense}]"), "Errored", "nonsense");
    let misspelt = attempt(&project, "misspelt", "[{uses: git-colne}]");
    await_end(&project, &misspelt, "Errored", "the nearest built-in step is git-clone");
}

#[test]
fn a_commit_may_be_a_branch_or_head_and_later_steps_see_how_a_step_went() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let checkouts = "[{commit: main, path: a}, {commit: HEAD, path: b}]";
    let clone =
        format!("{{as: clone, uses: git-clone, config: {{repoURL: $GIT, checkout: {checkouts}}}}}");
    let tell = "{as: tell, uses: compose-output, config: {was: '${{ stepMetas.clone.Status }}', shared: '${{ len(sharedSecret(\"a\")) }}'}}";
    let status = project.await_success(&attempt(&project, "test", &format!("[{clone}, {tell}]")));
    let head = world.repository.git(&["rev-parse", "main"]);
    assert_eq!(status["state"]["clone"]["commits"], json!({"a": head, "b": head}));
    assert_eq!(status["state"]["tell"], json!({"was": "Succeeded", "shared": 0}));
}

#[test]
fn a_push_builds_on_what_its_branch_has_gained_since_the_clone() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let clone = |path| {
        format!(
            "{{uses: git-clone, config: {{repoURL: $GIT, checkout: [{{branch: out, create: true, path: {path}}}]}}}}"
        )
    };
    let push = |path| {
        let write = format!("{{uses: file-write, config: {{path: {path}/{path}, contents: new}}}}");
        let commit = format!("{{uses: git-commit, config: {{path: {path}, message: {path}}}}}");
        format!("{write}, {commit}, {{uses: git-push, config: {{path: {path}}}}}")
    };
    let steps = [clone("first"), clone("second"), push("first"), push("second")].join(", ");
    project.await_success(&attempt(&project, "test", &format!("[{steps}]")));
    assert_eq!(world.repository.git(&["log", "-2", "--format=%s", "out"]), "second\nfirst");
}

#[test]
fn a_remote_may_use_sha_256() {
    let repository = Repository(Folder::with(&[]));
    repository.git(&["init", "--initial-branch=main", "--object-format=sha256"]);
    let (head, server) = (repository.commit(&[("a", "b")]), GitServer::http(&repository));
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let config = format!("{{repoURL: '{}', checkout: [{{branch: main, path: a}}]}}", server.url);
    let steps = format!("[{{as: clone, uses: git-clone, config: {config}}}]");
    let status = project.await_success(&attempt(&project, "test", &steps));
    assert_eq!(status["state"]["clone"]["commits"]["a"], head);
}

#[test]
fn waiting_for_a_pull_request_outlasts_a_passing_fault() {
    let is_down = std::sync::Arc::new(AtomicBool::new(true));
    let server = Server::http(axum::Router::new().fallback(async move || {
        let pull = json!({
            "number": 1, "state": "closed", "html_url": "", "head": {"ref": "change", "sha": "def"},
            "base": {"ref": "main", "sha": "123"}, "merged_at": "2026-01-01T00:00:00Z", "merge_commit_sha": "abc",
        });
        match is_down.swap(false, Ordering::Relaxed) {
            true => Err(axum::http::StatusCode::BAD_GATEWAY),
            false => Ok(pull.to_string()),
        }
    }));
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let config = format!("{{repoURL: '{}/team/apps', provider: github, prNumber: 1}}", server.url);
    let steps = format!("[{{as: wait, uses: git-wait-for-pr, config: {config}}}]");
    let status = project.await_success(&attempt(&project, "test", &steps));
    assert_eq!(status["state"]["wait"]["commit"], "abc");
}

#[test]
fn a_charts_text_cannot_choose_a_file_and_no_manifest_overwrites_another() {
    let world = World::default();
    let job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: NAME}\n";
    world.repository.commit(&[
        ("odd/Chart.yaml", "{apiVersion: v2, name: odd, version: 1.0.0}"),
        ("odd/crds/a.yaml", "---\n# Source: ../prod/app.yaml\nkind: Widget\nmetadata: {name: a}\n"),
        ("odd/templates/first.yaml", &job.replace("NAME", "first-")),
        ("odd/templates/second.yaml", &job.replace("NAME", "second-")),
    ]);
    let project = Project::new(&world);
    let _controller = project.start();
    let [helm, flat] =
        ["outPath: out/dev, includeCRDs: true", "outPath: out/flat, outLayout: flat"].map(|more| {
            format!("{{uses: helm-template, config: {{path: src/odd, releaseName: a, {more}}}}}")
        });
    project.await_success(&attempt(
        &project,
        "test",
        &format!("[{CLONE}, {helm}, {flat}, {PUSH}]"),
    ));
    let files = world.files("out/test");
    let expected = [
        "dev/odd/crds/a.yaml",
        "dev/odd/templates/first.yaml",
        "dev/odd/templates/second.yaml",
        "flat/resource-0.yaml",
        "flat/resource-1.yaml",
    ];
    assert_eq!(Vec::from_iter(files.as_object().unwrap().keys()), expected);
}

#[test]
fn an_update_waits_for_its_application_and_finds_its_source_with_or_without_dot_git() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let url = world.git.url.strip_suffix(".git").unwrap();
    let source = format!("{{repoURL: '{url}', desiredRevision: abc, updateTargetRevision: true}}");
    let steps = format!(
        "[{{uses: argocd-update, config: {{apps: [{{name: test, sources: [{source}]}}]}}}}]"
    );
    let promotion = attempt(&project, "test", &steps);
    project.await_words("Promotion", &promotion, "/status/message", "to exist");
    project.namespace.apply(&[application(&project, "test")]);
    project.await_words("Application", "test", "/spec/source/targetRevision", "abc");
}

#[test]
fn a_stage_cannot_sync_an_application_that_names_another() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    project.namespace.apply(&[application(&project, "other")]);
    let steps = "[{uses: argocd-update, config: {apps: [{name: other}]}}]";
    await_end(&project, &attempt(&project, "test", steps), "Errored", "authorized-stage");
    assert!(project.namespace.get("Application", "other")["operation"].is_null());
}

#[test]
fn a_step_that_keeps_waiting_times_out() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let steps = "[{uses: http, retry: {timeout: 2s}, config: {url: $WEB/down}}]";
    await_end(&project, &attempt(&project, "test", steps), "Errored", "timed out after 2s");
}

#[test]
fn waiting_for_an_application_ends_when_it_is_well_or_turns_degraded() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    for (name, health, phase) in [("well", "Healthy", "Succeeded"), ("ill", "Degraded", "Errored")]
    {
        project.namespace.apply(&[application(&project, name)]);
        let report = |health| {
            project.set_status(
                "Application",
                name,
                json!({"health": {"status": health}, "sync": {"status": "Synced"}}),
            )
        };
        report("Progressing");
        let promotion = attempt(&project, name, &format!("[{}]", SYNC.replace("update", "wait")));
        project.await_words("Promotion", &promotion, "/status/message", "waiting for");
        report(health);
        await_end(&project, &promotion, phase, "");
    }
}

#[test]
fn no_link_and_no_tool_leads_out_of_the_work_directory() {
    let (world, outside) = (World::default(), Folder::with(&[]));
    let private = outside
        .write("private.yaml", stream(&[config_map("private", json!({"a": "confidential"}))]));
    symlink(&private, world.repository.path().join("file")).unwrap();
    symlink(outside.path(), world.repository.path().join("folder")).unwrap();
    world.repository.commit(&[("peek/kustomization.yaml", &format!("resources: [{private:?}]"))]);
    let project = Project::new(&world);
    let _controller = project.start();
    let steps = [
        "yaml-parse, config: {path: src/file, outputs: [{name: a, fromExpression: data}]}",
        "yaml-update, config: {path: src/file, updates: [{key: data.a, value: b}]}",
        "file-write, config: {path: src/folder/new, contents: a}",
        "file-write, config: {path: src/.git/config, contents: a, overwrite: true}",
        "copy, config: {inPath: src/folder/private.yaml, outPath: out/copy}",
        "delete, config: {path: src/folder/private.yaml, strict: true}",
        "kustomize-build, config: {path: src/peek, outPath: out/built.yaml}",
        "helm-template, config: {path: src/charts/base, releaseName: a, valuesFiles: [src/file], outPath: out/chart.yaml}",
    ];
    let steps = steps.map(|step| format!("{{continueOnError: true, uses: {step}}}"));
    let status = project.await_success(&attempt(
        &project,
        "test",
        &format!("[{CLONE}, {}, {PUSH}]", steps.join(", ")),
    ));
    for step in &status["stepExecutionMetadata"].as_array().unwrap()[1..=steps.len()] {
        assert!(step["status"] == "Errored" || step["status"] == "Failed", "{step}");
    }
    assert!(!status.to_string().contains("confidential"));
    assert_eq!(world.files("out/test"), json!({}));
    assert_eq!(std::fs::read_dir(outside.path()).unwrap().count(), 1);
    assert_says(&std::fs::read_to_string(private).unwrap(), "confidential");
}

#[test]
fn a_secret_reaches_later_steps_but_no_status_event_or_log() {
    let world = World::default();
    let project = Project::new(&world);
    let controller = project.start();
    let secret = |name: &str, labels: Value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": labels}, "stringData": {"token": "hunter2-hunter2"}});
    project.apply(&[secret("chat", json!({"kargo.akuity.io/cred-type": "generic"}))]);
    let steps = "
      - {uses: compose-output, as: keep, config: {token: '${{ secret(\"chat\").token }}'}}
      - {uses: http, config: {url: $WEB/echo, method: POST, body: '${{ outputs.keep.token }}', outputs: [{name: echo, fromExpression: response.body}]}}
      - {uses: fail, config: {message: 'with ${{ outputs.keep.token }}'}}";
    let promotion = attempt(&project, "test", steps);
    await_end(&project, &promotion, "Failed", "with ");
    assert_eq!(*world.echoes.lock(), ["hunter2-hunter2"]);
    project.namespace.await_event("PromotionFailed");
    project.await_reason(STAGE, "test", "Ready", "LastPromotionFailed");
    let shown = json!(["Promotion", STAGE, "Event"].map(|kind| project.namespace.list(kind)))
        .to_string()
        + &controller.log();
    assert!(!shown.contains("hunter2") && !shown.contains(PASSWORD), "{shown}");
}

#[test]
fn commits_are_signed_with_the_operators_key() {
    let (world, home) = (World::default(), Folder::with(&[]));
    let gpg = |arguments: &[&str]| {
        succeed(program("gpg").env("GNUPGHOME", home.path()).arg("--batch").args(arguments))
    };
    gpg(&["--passphrase=", "--quick-generate-key", "Robot <robot@example.com>", "ed25519"]);
    let key = home.write("key", gpg(&["--armor", "--export-secret-keys"]));
    let project = Project::new(&world);
    let mut command = project.controller();
    command
        .env("GITCLIENT_SIGNING_KEY_PATH", key)
        .envs([("GITCLIENT_NAME", "Robot"), ("GITCLIENT_EMAIL", "robot@example.com")]);
    let _controller = project.launch(&mut command);
    let steps =
        format!("[{CLONE}, {{uses: file-write, config: {{path: out/a, contents: a}}}}, {PUSH}]");
    project.await_success(&attempt(&project, "test", &steps));
    let trust = [("GNUPGHOME", home.path().to_str().unwrap())];
    assert_eq!(
        world.repository.git_with(&trust, &["log", "--format=%G? %an", "out/test"]),
        "G Robot\nG Robot"
    );
}

#[test]
fn a_charts_dependency_comes_from_a_registry_behind_a_password() {
    let world = World::default();
    let chart = "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{name: base, version: 0.1.0, repository: 'oci://$REGISTRY/charts'}]}";
    world.repository.commit(&[("shop/Chart.yaml", &world.fill(chart))]);
    let project = Project::new(&world);
    let _controller = project.start();
    let render = "{uses: helm-template, config: {path: src/shop, releaseName: shop, buildDependencies: true, outPath: out/all.yaml}}";
    project.await_success(&attempt(&project, "test", &format!("[{CLONE}, {render}, {PUSH}]")));
    assert_says(
        world.files("out/test")["all.yaml"].as_str().unwrap(),
        "# Source: shop/charts/base/",
    );
}

#[test]
fn a_custom_step_keeps_to_its_grants_and_may_stand_in_for_a_built_in() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let install = |name: &str, manifest: &str| {
        project.apply(&[module_of("step", name, Some(module("notify")), manifest)])
    };
    let steps = |name: &str| format!("[{{uses: {name}, config: {{url: $WEB/echo, text: hello}}}}]");
    install("notify", "grants: {}");
    await_end(
        &project,
        &attempt(&project, "denied", &steps("notify")),
        "Failed",
        "lacks a grant: add `http:",
    );
    assert!(world.echoes.lock().is_empty());

    install("chat", "{replaces: fail, grants: {http: [$WEB]}}");
    project.await_success(&attempt(&project, "replaced", &steps("fail")));
    assert_says(&world.echoes.lock()[0], "/replaced: hello");
}
