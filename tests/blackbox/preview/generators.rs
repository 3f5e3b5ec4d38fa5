//! Repositories whose Policies a PolicyGenerator makes. Kustomize is real, and a script is the plugin.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;
use strew_test_support::hub::*;
use strew_test_support::*;

use super::placed;

const SETTINGS: &str = "apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: g}
policies: [{name: made, manifests: [path: input, path: overlay]}]
";

/// A plain Policy that reads a ConfigMap, and a generator whose inputs have one of that name.
struct Policies {
    repository: Repository,
    scratch: Folder,
}

impl Policies {
    fn new() -> Self {
        let reading = policy("p", r#"{{hub fromConfigMap "" "settings" "owner" hub}}"#);
        let owned_by = |owner: &str| stream(&[config_map("settings", json!({"owner": owner}))]);
        let made = [
            policy("made", "first"),
            with(binding("made", "Policy", "made"), "placementRef: {name: p}"),
        ];
        let repository = Repository::with(&[
            ("a/hub.yaml", &stream(&placed(reading, "dev"))),
            ("a/settings.yaml", &owned_by("hub")),
            ("base/kustomization.yaml", "resources: [settings.yaml]"),
            ("base/settings.yaml", &owned_by("spoke")),
            ("made/kustomization.yaml", "generators: [generator.yaml]\nnamespace: default"),
            ("made/generator.yaml", SETTINGS),
            ("made/input/policy.yaml", &stream(&made)),
            ("made/overlay/kustomization.yaml", "resources: [../../base]"),
        ]);
        Self { repository, scratch: Folder::with(&[]) }
    }

    /// Installs a plugin where Kustomize looks for it.
    fn install(&self, script: &str) -> PathBuf {
        let path = "plugins/policy.open-cluster-management.io/v1/policygenerator/PolicyGenerator";
        let path = self.scratch.write(path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
        path
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.repository.path().join(file)).unwrap();
        self.repository.0.write(file, text.replace(old, new));
    }

    fn strew(&self, arguments: &[&str]) -> Outcome {
        let mut command = strew_with_tools(&self.scratch);
        command.env("KUSTOMIZE_PLUGIN_HOME", self.scratch.path().join("plugins"));
        Outcome::of(command.current_dir(self.repository.path()).args(arguments), "")
    }

    fn diff(&self, flags: &[&str]) -> Outcome {
        self.strew(&[&["diff", ".", "--base=main"], flags].concat())
    }
}

#[test]
fn a_generators_inputs_are_never_read_as_objects_of_the_hub() {
    let outcome = Policies::new().strew(&["render", "."]);
    let replicas = outcome.exits(0).says("generator inputs").objects();
    assert_eq!(Vec::from_iter(replicas.iter().map(value_of)), ["hub"]);
}

#[test]
fn an_edited_input_is_not_checked_until_the_command_that_is_given_is_run() {
    let policies = Policies::new();
    policies.install("touch ran; cat input/policy.yaml");
    policies.diff(&[]).exits(0).prints("not checked: made");

    policies.edit("base/settings.yaml", "spoke", "other");
    policies.diff(&["--strict"]).exits(2).prints("not checked, with changes: made");
    policies.edit("made/input/policy.yaml", "first", "second");
    let command = "kustomize build --enable-alpha-plugins made";
    policies.diff(&[]).exits(1).prints(&format!("add --policy-generator, or --build '{command}'"));
    assert!(!policies.repository.path().join("made/ran").exists());
    policies.diff(&["--build", command]).exits(1).prints("first → second").hides("not checked");
}

#[test]
fn with_the_flag_the_installed_plugin_makes_the_policies() {
    let policies = Policies::new();
    policies.diff(&["--policy-generator"]).exits(2).says("--policy-generator: there is no");
    let plugin = policies.install("test -f ../base/settings.yaml && cat input/policy.yaml");
    policies.edit("made/input/policy.yaml", "first", "second");
    for flag in
        ["--policy-generator".to_owned(), format!("--policy-generator={}", plugin.display())]
    {
        let outcome = policies.diff(&[&flag]);
        outcome.exits(1).prints("first → second").prints("dev-1/default.made").hides("not checked");
    }
    let rendered = policies.strew(&["render", ".", "--policy-generator"]);
    assert_eq!(rendered.exits(0).names(), ["default.made", "default.p"]);

    // What one plugin has made is not taken from the cache for another.
    policies.install("echo 'no such manifest' >&2; exit 1");
    policies.diff(&["--policy-generator"]).prints("no such manifest").hides("first → second");
}

#[test]
fn a_generator_that_is_deleted_is_not_checked_or_else_deletes_its_replicas() {
    let policies = Policies::new();
    policies.install("cat input/policy.yaml");
    policies.repository.git(&["rm", "-r", "made", "base"]);
    policies.diff(&[]).exits(1).prints("not checked, with changes: made");
    policies
        .diff(&["--policy-generator", "--max-deletions=0"])
        .exits(2)
        .prints("dev-1/default.made");
}

#[test]
fn the_flag_lets_a_kustomization_start_no_container() {
    let policies = Policies::new();
    policies.install("cat input/policy.yaml");
    let function = "{name: g, annotations: {config.kubernetes.io/function: 'container: {image: example.invalid/a}'}}";
    policies.edit("made/generator.yaml", "{name: g}", function);
    policies
        .diff(&["--policy-generator"])
        .exits(2)
        .prints("couldn't execute function: exit status 1");
}
