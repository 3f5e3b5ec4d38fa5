use super::*;

#[test]
fn freight_flows_through_a_gate_and_waits_out_its_soak_time() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    project.auto_promote("glob:*");
    project.apply(&[
        stage("test", DIRECT, NOTHING),
        stage("gate", "{stages: [test]}", ""),
        stage("uat", "{stages: [gate]}", NOTHING),
        stage("soon", "{stages: [uat], requiredSoakTime: 3s}", NOTHING),
        stage("late", "{stages: [uat], requiredSoakTime: 1h}", NOTHING),
        stage("both", "{stages: [soon, late], availabilityStrategy: All}", NOTHING),
    ]);
    let freight = project.supply();
    project.await_verified("soon", &freight);
    let marks = namespace.get("Freight", &freight)["status"].take();
    let since = |stage: &str| {
        marks["currentlyIn"][stage]["since"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap()
    };
    assert!(since("soon").as_second() - since("uat").as_second() >= 3, "{marks}");
    assert_eq!(
        Vec::from_iter(marks["currentlyIn"].as_object().unwrap().keys()),
        ["soon", "test", "uat"]
    );
    assert_eq!(namespace.list("Promotion").len(), 3);
    namespace.strew(&["promote", "late"], &[]).exits(2).says("no Freight is available");

    namespace.strew(&["approve", "late", &freight[..7]], &[]).exits(0);
    project.await_verified("both", &freight);
    assert_says(&namespace.await_event("FreightApproved"), "kubernetes:admin");
    let alias = project.await_text("Freight", &freight, "/alias");
    namespace
        .strew(&["status"], &[])
        .exits(0)
        .prints(&alias)
        .prints("app:1.0.0")
        .prints("control flow");

    namespace.delete(STAGE, "late");
    becomes(|| namespace.get(STAGE, "late"), Value::Null);
    assert!(!namespace.get("Freight", &freight)["status"].to_string().contains("\"late\""));
}

#[test]
fn choosing_older_freight_holds_auto_promotion_until_the_newest_is_chosen() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    project.auto_promote("test");
    project.apply(&[stage("test", DIRECT, NOTHING)]);
    let old = project.supply();
    project.await_verified("test", &old);
    let new = project.release("1.1.0");
    project.await_verified("test", &new);

    namespace.strew(&["promote", "test", &old, "--wait"], &[]).exits(0).says("Succeeded");
    project.await_words(
        STAGE,
        "test",
        "/status/autoPromotionHolds/Warehouse~1app/freightName",
        &old,
    );
    let newer = project.release("1.2.0");
    project.annotate(STAGE, "test", "refresh", "look");
    project.await_words(STAGE, "test", "/status/lastHandledRefresh", "look");
    assert_eq!(namespace.list("Promotion").len(), 3);

    project.await_success(&project.promote("test", &newer));
    becomes(|| namespace.get(STAGE, "test")["status"]["autoPromotionHolds"].take(), Value::Null);
    let newest = project.release("1.3.0");
    becomes(|| project.history("test", "app"), [&*newest, &newer, &old, &new, &old]);
}

#[test]
fn a_failed_auto_promotion_is_not_repeated() {
    let world = World::default();
    let project = Project::new(&world);
    let (controller, namespace) = (project.start(), &project.namespace);
    project.auto_promote("test");
    project.apply(&[stage("test", DIRECT, "[{uses: fail, config: {message: no way}}]")]);
    let freight = project.supply();
    assert_says(&project.await_reason(STAGE, "test", "Ready", "LastPromotionFailed"), "no way");
    controller.await_idle(1);
    assert_eq!(namespace.list("Promotion").len(), 1);
    namespace.strew(&["promote", "test", &freight, "--wait"], &[]).exits(1).says("no way");
}

#[test]
fn verification_follows_its_analysis_run_and_can_be_repeated_and_aborted() {
    let world = World::default();
    let project = Project::new(&world);
    let namespace = &project.namespace;
    let kinds = ["AnalysisRun", "AnalysisTemplate"];
    namespace
        .plane
        .install_crds(&kinds.map(|kind| open_crd("argoproj.io/v1alpha1", kind, "Namespaced")));
    let _controller = project.start();
    let template = "{metadata: {name: smoke}, spec: {args: [{name: tag}], metrics: [{name: up, provider: {web: {url: u}}}]}}";
    let verification = "spec: {verification: {analysisTemplates: [{name: smoke}], args: [{name: tag, value: 'v${{ imageFrom(\"$REGISTRY/app\").Tag }}'}]}}";
    project.apply(&[
        with(json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AnalysisTemplate"}), template),
        with(stage("test", DIRECT, NOTHING), verification),
    ]);
    let freight = project.supply();
    project.promote("test", &freight);
    let latest = |field: &str, words: &str| {
        let pointer = format!("/status/freightHistory/0/verificationHistory/0/{field}");
        project.await_words(STAGE, "test", &pointer, words)
    };
    let report = |phase: &str| {
        latest("phase", "Pending");
        project.set_status("AnalysisRun", &latest("analysisRun/name", ""), json!({"phase": phase}));
        latest("phase", phase);
    };

    let run = namespace.get("AnalysisRun", &latest("analysisRun/name", ""));
    assert_eq!(run["spec"]["args"], json!([{"name": "tag", "value": "v1.0.0"}]));
    assert_eq!(run["metadata"]["ownerReferences"][0]["name"], freight);
    report("Failed");
    project.await_reason(STAGE, "test", "Ready", "VerificationFailed");
    assert!(namespace.get("Freight", &freight)["status"]["verifiedIn"].is_null());

    project.annotate(STAGE, "test", "reverify", &latest("id", ""));
    report("Running");
    project.annotate(STAGE, "test", "abort", &latest("id", ""));
    latest("message", "aborted by user");
    assert_eq!(latest("actor", ""), "kubernetes:admin");
    assert_eq!(
        namespace.get("AnalysisRun", &latest("analysisRun/name", ""))["spec"]["terminate"],
        true
    );

    project.annotate(STAGE, "test", "reverify", &latest("id", ""));
    report("Running");
    let queued = project.promote("test", &project.release("1.1.0"));
    project.await_words("Promotion", &queued, "/status/message", "to finish verifying");
    project.set_status(
        "AnalysisRun",
        &latest("analysisRun/name", ""),
        json!({"phase": "Successful"}),
    );
    project.await_verified("test", &freight);
    project.await_success(&queued);

    becomes(|| namespace.list("AnalysisRun").len(), 4);
    namespace.delete(STAGE, "test");
    becomes(|| namespace.list("AnalysisRun").len(), 0);
}

#[test]
fn freight_is_verified_only_once_its_application_is_healthy() {
    let world = World::default();
    let project = Project::new(&world);
    let (_controller, namespace) = (project.start(), &project.namespace);
    namespace.apply(&[application(&project, "test")]);
    let promotion = attempt(&project, "test", &format!("[{SYNC}]"));
    world.sync(namespace, "test", "Degraded");
    let freight = project.await_success(&promotion)["freight"]["name"].take();
    let freight = freight.as_str().unwrap();
    project.await_words(STAGE, "test", "/status/health/issues/0", "Degraded");
    assert!(namespace.get("Freight", freight)["status"]["verifiedIn"].is_null());

    project.set_status("Application", "test", json!({"health": {"status": "Healthy"}}));
    project.await_verified("test", freight);
}

#[test]
fn freight_soaks_in_a_control_flow_stage_from_when_it_passes_through() {
    let world = World::default();
    let project = Project::new(&world);
    let _controller = project.start();
    project.auto_promote("glob:*");
    let below =
        |name, time| stage(name, &format!("{{stages: [gate], requiredSoakTime: {time}}}"), NOTHING);
    project.apply(&[stage("gate", DIRECT, ""), below("soon", "2s"), below("later", "1h")]);
    let freight = project.supply();
    project.await_verified("soon", &freight);
    let marks = project.namespace.get("Freight", &freight)["status"]["verifiedIn"].take();
    assert_eq!((&marks["gate"]["longestSoak"], &marks["later"]), (&json!("2s"), &Value::Null));
}
