use serde_json::{Value, json};
use strew_test_support::tenant::*;
use strew_test_support::*;

fn render(objects: &[Value]) -> Outcome {
    Outcome::of_rendering(&stream(objects), &["-n", "krci"])
}

fn everything() -> Vec<Value> {
    [example("catalog"), example("shop")].concat()
}

fn of_kind(outcome: &Outcome, kind: &str) -> Value {
    outcome.exits(0).objects().into_iter().find(|object| object["kind"] == kind).unwrap()
}

#[test]
fn a_pipeline_gives_its_set_and_that_sets_applications() {
    let outcome = Outcome::of(strew().arg("render").arg(project("examples/pipeline")), "");
    assert_eq!(name_of(&of_kind(&outcome, "ApplicationSet")), "shop");
    let source = &of_kind(&outcome, "Application")["spec"]["source"];
    assert_eq!(source["repoURL"], "ssh://git@git.example.com:22/shop/cart");
}

#[test]
fn both_names_of_semantic_versioning_get_the_build_prefix() {
    for (versioning, revision) in
        [("semver", "build/NaN"), ("edp", "build/NaN"), ("default", "NaN")]
    {
        let mut objects = everything();
        objects[2]["spec"]["versioning"]["type"] = versioning.into();
        assert_eq!(
            of_kind(&render(&objects), "Application")["spec"]["source"]["targetRevision"],
            revision
        );
    }
}

#[test]
fn custom_values_add_the_gitops_source_in_either_spelling() {
    let mut set = of_kind(&render(&everything()), "ApplicationSet");
    set["spec"]["generators"][0]["list"]["elements"][0]["customValues"] = true.into();
    let patch = set["spec"]["templatePatch"].as_str().unwrap().to_owned();
    for patch in [patch.replace("repoURL:", "RepoURL:"), patch] {
        set["spec"]["templatePatch"] = patch.into();
        let sources = of_kind(&render(&[everything(), vec![set.clone()]].concat()), "Application")
            ["spec"]["sources"]
            .take();
        assert_eq!(
            sources[0],
            json!({"ref": "values", "repoURL": "ssh://git@git.example.com:22/platform/gitops", "targetRevision": "main"})
        );
        assert_eq!(sources[1]["helm"]["valueFiles"], json!(["$values/shop/dev/cart-values.yaml"]));
    }
}

#[test]
fn a_missing_codebase_is_named_at_the_line_that_wants_it() {
    let mut objects = everything();
    objects.remove(2);
    assert!(render(&objects).exits(1).says("Codebase cart").says("- cart").objects().is_empty());
}

#[test]
fn a_custom_module_can_stand_in_with_the_grants_that_it_needs() {
    let with_grants = |kinds: &[&str]| {
        let objects: Value = kinds
            .iter()
            .map(|kind| json!({"apiVersion": "v2.edp.epam.com/v1", "kind": kind}))
            .collect();
        let own = module_config_map(
            "own",
            module("pipeline"),
            &json!({"grants": {"objects": objects}}).to_string(),
        );
        Outcome::of_rendering(
            &stream(&[everything(), vec![own]].concat()),
            &["-n", "krci", "--pipeline-module=own"],
        )
    };
    with_grants(&["Codebase"]).exits(1).says("GitServer");
    let granted = with_grants(&["Codebase", "GitServer", "CodebaseImageStream"]);
    assert_eq!(granted.exits(0).objects(), render(&everything()).objects());
}
