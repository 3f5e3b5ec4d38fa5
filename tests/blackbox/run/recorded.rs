use strew_test_support::cases::Suite;
use strew_test_support::*;

fn check(suite: &Suite, namespace: &Namespace) {
    let server = GitServer::http(&suite.repository);
    suite.install(namespace, &server.url);
    let _controller = namespace.launch(namespace.controller().envs(suite.forge.environment()));
    suite.assert_as_recorded(&suite.reconcile(namespace, &server.url));
}

#[test]
fn our_cases_reconcile_as_in_argo_cd_under_strews_own_crds() {
    check(&Suite::own(), &Namespace::on(&ControlPlane::start(Crds::Own)));
}

#[test]
fn upstreams_examples_and_a_real_fleet_reconcile_as_in_argo_cd() {
    needed_upstream();
    check(&Suite::real_world(), &Namespace::default());
    check(&Suite::examples(), &Namespace::default());
}

#[test]
fn render_reads_what_the_files_lack_from_the_cluster() {
    let namespace = Namespace::default();
    namespace.apply(&[cluster("live", "dev"), cluster("relabelled", "dev")]);
    let files = stream(&[
        super::by_environment("s", "dev"),
        cluster("new", "dev"),
        cluster("relabelled", "prod"),
    ]);
    let kubeconfig = format!("--kubeconfig={}", namespace.kubeconfig().display());
    let outcome = Outcome::of_rendering(&files, &["--live", "-n", &namespace.name, &kubeconfig]);
    assert_eq!(outcome.exits(0).names(), ["s-live", "s-new"]);
    assert!(namespace.applications().is_empty());

    Outcome::of_rendering(&files, &["--live", "-n", "not-ours", &kubeconfig])
        .exits(2)
        .says("forbidden");
}

#[test]
fn what_kubectl_exports_renders_to_what_is_running() {
    let (namespace, _controller) =
        super::settled(&[cluster("a", "dev"), super::by_environment("s", "dev")], &[]);
    let mut kubectl = std::process::Command::new(provision("kubernetes", "kubectl"));
    kubectl
        .env("KUBECONFIG", namespace.admin_kubeconfig())
        .arg(format!("--cache-dir={}.d", namespace.plane.scratch().display()));
    let exported = succeed(kubectl.args([
        "get",
        "applicationsets,secrets,appprojects",
        "--output=yaml",
        "--show-managed-fields",
    ]));
    let rendered = Outcome::of_rendering(&exported, &[]).exits(0).objects();
    assert_eq!(
        rendered.iter().map(|each| &each["spec"]).collect::<Vec<_>>(),
        [&namespace.get("Application", "s-a")["spec"]]
    );
}
