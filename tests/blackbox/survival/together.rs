//! `strew run` without an API.

use std::process::Command;
use std::time::Duration;

use strew_test_support::faults::Proxy;
use strew_test_support::*;

fn bare_run() -> Command {
    let mut command = strew();
    command.args(["run", "--metrics-addr=127.0.0.1:0", "--probe-addr=127.0.0.1:0"]);
    command
}

#[test]
fn all_apis_in_one_process_share_a_watch_of_applications_but_no_controllers_name() {
    // Policies and promotions are served in every namespace.
    let plane = ControlPlane::bare(Crds::Own);
    let namespace = Namespace::on(&plane);
    let controller = namespace.launch(bare_run().env("KUBECONFIG", namespace.admin_kubeconfig()));
    controller.await_log("running applicationset, policy, pipeline, promotion");

    namespace.apply(&[list_set("s", &["a"])]);
    becomes(|| namespace.applications(), ["s-a"]);
    // Only the watch can tell the set of this edit.
    namespace.patch("Application", "s-a", "spec: {project: other}");
    becomes(|| namespace.get("Application", "s-a")["spec"]["project"].take(), "default");

    let applications = r#"kind="Application","#;
    assert_eq!(controller.metric("strew_watches", applications), 1.0);
    assert_eq!(controller.metric("strew_watch_lists_total", applications), 1.0);

    let has_workers = |name: &str| {
        let labels = format!(r#"controller="{name}""#);
        controller.metric("controller_runtime_max_concurrent_reconciles", &labels) > 0.0
    };
    becomes(|| ["stage", "promotion-stage"].map(has_workers), [true, true]);
}

#[test]
fn its_writes_are_rate_limited() {
    let help = Outcome::of(strew().args(["run", "--help"]), "").exits(0).stdout.clone();
    assert!(help.contains("[default: 200]") && help.contains("[default: 400]"), "{help}");

    let namespace = Namespace::default();
    let proxy = Proxy::to(namespace.plane);
    let mut command = bare_run();
    command.args(["--apis=applicationset", "--client-qps=5", "--client-burst=1"]);
    command.env("KUBECONFIG", proxy.kubeconfig(namespace.plane, &namespace.kubeconfig()));
    let _controller = namespace.launch(&mut command);

    let asked = std::time::Instant::now();
    namespace.apply(&[list_set("s", &["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"])]);
    becomes(|| namespace.applications().len(), 11);
    assert!(proxy.writes()[10].at - asked >= Duration::from_secs(2));
}
