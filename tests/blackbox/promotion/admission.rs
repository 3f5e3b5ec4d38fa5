use reqwest::Method;

use super::*;

#[test]
fn a_wrong_object_is_refused_with_its_cause() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    let promotion = attempt(&project, "test", NOTHING);
    let freight = project.supply();
    project.await_verified("test", &freight);
    project.apply(&[stage("prod", "{stages: [nowhere]}", NOTHING), stage("gate", DIRECT, "")]);

    let warehouse = |subscriptions: &str| {
        object("Warehouse", "wrong", &format!("spec: {{subscriptions: [{subscriptions}]}}"))
    };
    let promote = |stage: &str| {
        object("Promotion", "mine", &format!("spec: {{stage: {stage}, freight: '{freight}'}}"))
    };
    let origin = "origin: {kind: Warehouse, name: app}";
    let cases = [
        (warehouse("{git: {repoURL: $GIT}}, {git: {repoURL: $GIT/}}"), "has the same repository"),
        (warehouse("{image: {repoURL: a/b, constraint: nonsense}}"), "spec.subscriptions[0].image"),
        (warehouse("{image: {repoURL: a/b, discoveryLimit: 101}}"), "discoveryLimit"),
        (
            stage("wrong", DIRECT, "[{uses: fail, as: a}, {uses: fail, as: a}]"),
            "has the same alias",
        ),
        (stage("wrong", DIRECT, "[{task: {name: a}, config: {b: 1}}]"), "config"),
        (object("ProjectConfig", "other", "spec: {}"), "must match project name"),
        (
            object(
                "Freight",
                "mine",
                &format!("{{{origin}, images: [{{repoURL: other, tag: a}}]}}"),
            ),
            "no artifact found",
        ),
        (
            object("Freight", &freight, &format!("{{{origin}, images: [{{repoURL: other}}]}}")),
            "immutable",
        ),
        (object("Promotion", &promotion, "spec: {stage: prod}"), "immutable"),
        (promote("prod"), "not available"),
        (promote("gate"), "defines no promotion steps"),
        (promote("nowhere"), "could not find Stage"),
    ];
    for (object, words) in cases {
        assert_says(&project.try_apply(&object).unwrap_err(), words);
    }
    let path = format!("{}/{freight}", namespace.path("Freight"));
    assert_says(
        &namespace.plane.request(Method::DELETE, &path, &Value::Null).1.to_string(),
        "in-use by stages",
    );
}

#[test]
fn a_promotion_gets_its_stages_steps_whatever_it_brings() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    let freight = project.supply();
    project.apply(&[stage("test", DIRECT, NOTHING)]);
    let own = yaml(
        "{metadata: {generateName: mine-}, spec: {stage: test, origin: {kind: Warehouse, name: app}, steps: [{uses: fail}]}}",
    );
    let own = with(own, &format!("{{apiVersion: {VERSION}, kind: Promotion}}"));
    let name = name_of(&project.submit(&own, ""));
    assert!(name.starts_with("test.") && name.ends_with(&freight[..7]), "{name}");
    assert_eq!(project.await_success(&name)["state"], json!({"step-1": {"done": true}}));
}
