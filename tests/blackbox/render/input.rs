use serde_json::json;
use strew_test_support::*;

use super::render;

fn fleet() -> [serde_json::Value; 2] {
    [cluster("a", "dev"), set("s", "clusters: {selector: {matchLabels: {env: dev}}}", "{{.name}}")]
}

#[test]
fn the_readme_example_renders() {
    let outcome =
        Outcome::of(strew().current_dir(project("")).args(["render", "examples/fleet"]), "");
    let names = ["prod-eu", "prod-us", "staging"];
    let expected: Vec<_> = ["ingress", "monitoring"]
        .iter()
        .flat_map(|chart| names.map(|name| format!("{chart}-{name}")))
        .collect();
    assert_eq!(outcome.exits(0).names(), expected);
    assert_eq!(outcome.objects()[2]["spec"]["syncPolicy"], json!({"automated": {"prune": true}}));
    assert_eq!(outcome.stderr, "");
}

#[test]
fn every_way_of_saving_the_objects_gives_the_same_result() {
    let text = stream(&fleet());
    let list = json!({"apiVersion": "v1", "kind": "List", "items": fleet()});
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let expected = render(&fleet(), &[]).stdout;
    assert!(expected.contains("name: s-a"));
    for (name, content) in [
        ("list.yml", stream([&list]).into_bytes()),
        ("list.json", format!("{list:#}").into_bytes()),
        ("stream.json", fleet().map(|object| object.to_string()).join("\n").into_bytes()),
        ("windows.YAML", format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes()),
        ("carriage-returns.yaml", text.replace('\n', "\r").into_bytes()),
        ("powershell.yaml", utf16),
        ("padded.yaml", format!("# only a comment\n---\n{text}---\n\n").into_bytes()),
    ] {
        let folder = Folder::with(&[]);
        folder.write(&format!("deep/{name}"), content);
        assert_eq!(folder.render(&["."]).exits(0).stdout, expected, "{name}");
    }
}

#[test]
fn string_data_wins_over_data() {
    let [secret, set] = fleet();
    let both = with(
        secret,
        "{data: {name: b2xk, server: aHR0cHM6Ly9iLnRlc3Q=}, stringData: {name: new, server: null}}",
    );
    let set = with(set, "spec: {template: {spec: {destination: {server: '{{.server}}'}}}}");
    let application = render(&[both, set], &[]).exits(0).objects().remove(0);
    assert_eq!(
        (name_of(&application), &application["spec"]["destination"]["server"]),
        ("s-new".into(), &json!("https://b.test"))
    );
}

#[test]
fn the_namespace_flag_places_objects_that_name_none() {
    let namespace = |arguments| {
        render(&fleet(), arguments).exits(0).objects()[0]["metadata"]["namespace"].clone()
    };
    assert_eq!([namespace(&[]), namespace(&["-n", "gitops"])], ["argocd", "gitops"]);
}

#[test]
fn argo_cds_namespace_is_that_of_the_clusters_unless_it_is_given() {
    let [secret, set] = fleet();
    let objects =
        [with(secret, "metadata: {namespace: gitops}"), with(set, "metadata: {namespace: team}")];
    assert_eq!(render(&objects, &[]).exits(0).names(), ["s-a"]);
    assert!(
        render(&objects, &["--argocd-namespace=other"])
            .says("in namespace other")
            .names()
            .is_empty()
    );
}

#[test]
fn a_repository_renders_as_it_lies() {
    let patch = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: s}\n";
    let repository = Repository::with(&[
        ("fleet/all.yaml", &stream(&fleet())),
        ("chart/Chart.yaml", "apiVersion: v2\nname: chart\n"),
        (
            "chart/templates/set.yaml",
            "{{- if .Values.on }}\napiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n{{- end }}\n",
        ),
        ("overlay/kustomization.yaml", "patches: [{path: patch.yaml}]\n"),
        ("overlay/patch.yaml", patch),
        ("ansible/play.yml", "- hosts: {{ all }\n"),
        (".github/ci.yaml", patch),
        (".gitignore", "build/\n"),
        ("build/old.yaml", patch),
        ("README.md", "kind: ApplicationSet"),
    ]);
    let outcome = repository.0.render(&[".", "fleet/all.yaml"]);
    assert_eq!(outcome.exits(0).names(), ["s-a"]);
    outcome.says("note: skipped 1 chart template, 1 Kustomize patch, 3 unrelated files, 1 file of another type, 2 hidden paths, 1 path that git ignores");
    outcome
        .says("helm template ./chart | strew render -")
        .says("kustomize build ./overlay | strew render -");
}

#[test]
fn input_that_a_tool_must_build_first_gets_the_command() {
    let folder = Folder::with(&[
        ("my chart/Chart.yaml", ""),
        (
            "my chart/templates/set.yaml",
            "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\n{{ end }}",
        ),
        (
            "policies/generator.yaml",
            "apiVersion: policy.open-cluster-management.io/v1\nkind: PolicyGenerator\n",
        ),
    ]);
    folder.render(&["my chart"]).exits(2).says("run: helm template 'my chart' | strew render -");
    folder
        .render(&["policies"])
        .exits(2)
        .says("(cd policies && PolicyGenerator generator.yaml) | strew render -");
}

#[test]
fn two_definitions_of_a_set_are_an_error_until_one_is_excluded() {
    let [first, second] = [["a"], ["b"]].map(|elements| stream(&[list_set("s", &elements)]));
    let folder = Folder::with(&[("sets/dev/s.yaml", &first), ("sets/prod/s.yaml", &second)]);
    folder
        .render(&["sets"])
        .exits(2)
        .says("argocd/s is defined more than once")
        .says("sets/dev/s.yaml:")
        .says("sets/prod/s.yaml:");
    for pattern in ["prod", "sets/prod", "sets/prod/", "**/prod/*.yaml"] {
        assert_eq!(
            folder.render(&["sets", "--exclude", pattern]).exits(0).names(),
            ["s-a"],
            "{pattern}"
        );
    }
}

#[test]
fn two_definitions_of_something_that_is_read_are_a_warning() {
    let unread = |value| config_map("unread", json!({"key": value}));
    let folder = Folder::with(&[
        ("1.yaml", &stream(&[cluster("a", "prod"), unread("1")])),
        ("2.yaml", &stream(fleet().iter().chain([&unread("2")]))),
    ]);
    let outcome = folder.render(&["1.yaml", "2.yaml"]);
    assert_eq!(
        outcome
            .exits(0)
            .says("Secret argocd/a differs between 1.yaml and 2.yaml")
            .hides("unread")
            .names(),
        ["s-a"]
    );
}

#[test]
fn a_cluster_whose_kind_is_misspelt_does_not_go_missing_in_silence() {
    for kind in ["secret", "Secret.", "Ｓｅｃｒｅｔ"] {
        let misspelt = with(cluster("b", "dev"), &format!("kind: {kind}"));
        let outcome = Outcome::of_rendering(&stream(fleet().iter().chain([&misspelt])), &[]);
        outcome.exits(2).says("no kind is spelt this way").hides("s3cret");
    }
}

#[test]
fn missing_or_empty_input_is_unusable() {
    let folder = Folder::with(&[("empty.yaml", "")]);
    folder.render(&["absent.yaml"]).exits(2).says("cannot read absent.yaml");
    folder.render(&["empty.yaml"]).exits(2).says("the input holds no ApplicationSet");
}

#[test]
fn settings_apply_to_applications_that_exist_already() {
    let existing = yaml("
        apiVersion: argoproj.io/v1alpha1
        kind: Application
        metadata:
          name: s-a
          labels: {kept: live, dropped: live}
          ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: s, controller: true}]
        spec: {project: old}");
    let result = |parameters, arguments| {
        let objects = [
            existing.clone(),
            list_set("s", &["a"]),
            config_map("argocd-cmd-params-cm", parameters),
        ];
        let application = render(&objects, arguments).exits(0).objects().remove(0);
        json!([application["metadata"]["labels"], application["spec"]["project"]])
    };
    assert_eq!(result(json!({}), &[]), json!([null, "default"]));
    assert_eq!(
        result(json!({}), &["--preserved-labels=kept"]),
        json!([{"kept": "live"}, "default"])
    );
    assert_eq!(
        result(json!({"applicationsetcontroller.global.preserved.labels": "x, kept"}), &[]),
        json!([{"kept": "live"}, "default"])
    );
    assert_eq!(result(json!({"applicationsetcontroller.policy": "create-only"}), &[])[1], "old");
    assert_eq!(
        result(json!({"applicationsetcontroller.policy": "create-only"}), &["--policy=sync"])[1],
        "default"
    );
}
