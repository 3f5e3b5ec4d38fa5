//! A release engineer's daily commands.

use super::*;

#[test]
fn freight_is_assembled_promoted_downstream_and_verified_again() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    let strew = |arguments: &[&str]| namespace.strew(arguments, &[]);
    project.supply();
    ["8.0.0", "9.0.0"]
        .into_iter()
        .for_each(|tag| _ = world.registry.push_image("app", tag, "2024-06-01T00:00:00Z"));
    strew(&["refresh", "warehouse", "app"]).exits(0);
    project.await_words(
        "Warehouse",
        "app",
        "/status/discoveredArtifacts/images/0/references/0/tag",
        "9.0.0",
    );
    let pick = |tag| world.fill(&format!("$REGISTRY/app={tag}"));
    strew(&["assemble", "app", &pick("7.7.7")]).exits(2).says("has not discovered 7.7.7");
    let freight = strew(&["assemble", "app", &pick("8.0.0"), "--alias", "chosen"])
        .exits(0)
        .stdout
        .trim()
        .to_owned();
    assert_eq!(namespace.get("Freight", &freight)["images"][0]["tag"], "8.0.0");
    strew(&["assemble", "app", &pick("8.0.0")]).exits(0).prints(&freight).says("already");

    let below = ["east", "west"].map(|name| stage(name, "{stages: [dev]}", NOTHING));
    project.apply(&[&below[..], &[stage("dev", DIRECT, NOTHING)]].concat());
    strew(&["promote", "--downstream", "dev", "chosen"])
        .exits(2)
        .says("neither approved, nor verified");
    strew(&["status"]).exits(0).prints("waits for `strew promote`").prints("Warehouse");
    project.promote("dev", "chosen");
    project.await_verified("dev", &freight);
    assert_eq!(
        strew(&["promote", "--downstream", "--wait", "dev"]).exits(0).stdout.lines().count(),
        2
    );
    project.await_verified("west", &freight);

    let verifications = || {
        let history = namespace.get(STAGE, "dev")["status"]["freightHistory"].take();
        Vec::from_iter(
            history
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["verificationHistory"].as_array().map_or(0, Vec::len)),
        )
    };
    strew(&["verify", "dev"]).exits(0);
    becomes(verifications, [2]);
    project.promote("dev", "chosen");
    becomes(verifications, [1, 2]);
    let history = yaml(&strew(&["history", "dev", "-o", "json"]).exits(0).stdout);
    assert_eq!(
        [&history[1]["verification"], &history[1]["actor"]],
        ["Successful", "kubernetes:admin"]
    );
}

#[test]
fn a_promotion_and_a_verification_are_aborted_only_by_those_who_may() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    let strew = |arguments: &[&str]| namespace.strew(arguments, &[]);
    project.apply(&[application(&project, "stuck")]);
    let promotion = attempt(&project, "stuck", &format!("[{SYNC}]"));
    project.await_words("Promotion", &promotion, "/status/phase", "Running");
    strew(&["status"]).prints("Running at step 1 of 1 (argocd-update)");
    let created = eventually(|| {
        namespace.list("Event").into_iter().find(|it| it["reason"] == "PromotionCreated").ok_or(())
    });
    let applications = json!([{"Namespace": namespace.name, "Name": "stuck"}]);
    assert_eq!(
        yaml(
            created["metadata"]["annotations"]["event.kargo.akuity.io/applications"]
                .as_str()
                .unwrap()
        ),
        applications
    );

    let rbac = "apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: viewer}";
    namespace.apply(&[
        yaml("{apiVersion: v1, kind: ServiceAccount, metadata: {name: viewer}}"),
        yaml(&format!("{{{rbac}, kind: Role, rules: [{{apiGroups: [kargo.akuity.io], resources: ['*'], verbs: [get, list]}}]}}")),
        yaml(&format!("{{{rbac}, kind: RoleBinding, roleRef: {{kind: Role, name: viewer}}, subjects: [{{kind: ServiceAccount, name: viewer}}]}}")),
    ]);
    for arguments in [["abort", "promotion", &promotion], ["refresh", "stage", "stuck"]] {
        let mut viewer = strew_test_support::strew();
        Outcome::of(
            viewer.env("KUBECONFIG", namespace.kubeconfig_of("viewer")).args(arguments),
            "",
        )
        .exits(2)
        .says("forbidden");
    }
    strew(&["abort", "promotion", &promotion]).exits(0);
    await_end(&project, &promotion, "Aborted", "kubernetes:admin");
    strew(&["abort", "promotion", &promotion]).exits(2).says("is over");

    let manifest = "{builtin: window, when: during, config: {from: '2020-01-01T00:00:00Z', until: '2100-01-01T00:00:00Z'}}";
    project.apply(&[
        rollouts::gate("g", manifest),
        annotated(stage("dev", DIRECT, NOTHING), "strew.dev/gates", "g"),
    ]);
    strew(&["abort", "verification", "dev"]).exits(2).says("is not verifying");
    project.promote("dev", &project.supply());
    assert_says(&project.await_reason(STAGE, "dev", "Verified", "VerificationRunning"), "gate");
    strew(&["verify", "dev"]).exits(2).says("is still verifying");
    strew(&["abort", "verification", "dev"]).exits(0);
    project.await_reason(STAGE, "dev", "Verified", "VerificationFailed");
}

#[test]
fn the_heartbeat_goes_with_the_controller_and_an_unknown_type_of_key_is_refused() {
    let world = World::default();
    let project = Project::new(&world);
    let lease = || project.namespace.get("Lease", &format!("kargo-controller-{}", project.shard));
    let controller = project.namespace.launch(&mut project.controller());
    becomes(|| lease().is_object(), true);
    assert_eq!((controller.terminate(), lease()), (Some(0), Value::Null));
    Outcome::of(project.controller().env("GITCLIENT_SIGNING_KEY_TYPE", "ssh"), "")
        .exits(2)
        .says("ssh");
}
