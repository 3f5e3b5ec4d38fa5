use super::*;

#[test]
fn an_unreachable_repository_is_retried_and_leaves_freight_alone() {
    let world = World::default();
    let project = Project::new(&world);
    let controller = project.start();
    let namespace = &project.namespace;
    project.apply(&[object("Warehouse", "app", "spec: {subscriptions: [{git: {repoURL: $GIT}}]}")]);
    let first = project.await_text("Warehouse", "app", "/status/lastFreightID");
    let known = || {
        let discovered = namespace.get("Warehouse", "app")["status"]["discoveredArtifacts"].take();
        (discovered, namespace.list("Freight"))
    };
    let before = known();

    world.git.set_down(true);
    project.annotate("Warehouse", "app", "refresh", "now");
    let cause = project.await_reason("Warehouse", "app", "Healthy", "DiscoveryFailed");
    assert_says(&cause, "503");
    assert_eq!(known(), before);
    assert_says(&namespace.await_event("DiscoveryFailed"), "503");
    let errors = || controller.metric("controller_runtime_reconcile_errors_total", "warehouse");
    let so_far = errors();
    becomes(|| errors() > so_far, true);

    let commit = world.repository.commit(&[("README", "New")]);
    world.git.set_down(false);
    becomes(|| namespace.list("Freight").len(), 2);
    let newest = namespace.list("Freight").into_iter().find(|it| name_of(it) != first).unwrap();
    assert_eq!(newest["commits"][0]["id"], commit);
    namespace.await_event("FreightCreated");
    controller.await_log("recovered");
}

#[test]
fn projects_share_a_poll_only_if_they_share_its_credentials() {
    let world = World::default();
    let project = Project::new(&world);
    let warehouse =
        |name: &str| object("Warehouse", name, "spec: {subscriptions: [{git: {repoURL: $GIT}}]}");
    let names: Vec<_> = (0..12).map(|index| format!("app-{index}")).collect();
    names.iter().for_each(|name| project.apply(&[warehouse(name)]));
    let _controller = project.start();
    becomes(|| project.namespace.list("Freight").len(), names.len());
    assert!(world.git.listings() < names.len() / 2, "{} listings", world.git.listings());

    let stranger = project.beside(&format!("{}-stranger", project.namespace.name));
    Namespace::create(project.namespace.plane, stranger.namespace.name.clone());
    let reader =
        json!({"kind": "ServiceAccount", "name": "strew", "namespace": project.namespace.name});
    let role = json!({"kind": "ClusterRole", "name": "kargo-controller-read-secrets"});
    let binding = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "RoleBinding", "metadata": {"name": "read"}, "roleRef": role, "subjects": [reader]});
    stranger.apply(&[binding, warehouse("app")]);
    let cause = stranger.await_reason("Warehouse", "app", "Healthy", "DiscoveryFailed");
    assert_says(&cause, "Username");
    assert!(stranger.namespace.list("Freight").is_empty());

    stranger.apply(&world.credentials());
    becomes(|| stranger.namespace.list("Freight").len(), 1);
}
