use serde_json::Value;
use strew_test_support::*;

use super::settled;

const LEASE: &str = "58ac56fa.applicationsets.argoproj.io";
const ELECT: &str = "--enable-leader-election";

#[test]
fn a_standby_is_ready_but_silent_until_the_leader_has_gone() {
    let (namespace, leader) = settled(&[list_set("s", &["a"])], &[ELECT]);
    let standby = namespace.start(&[ELECT]);
    standby.await_log("waiting to become the leader");
    namespace.apply(&[list_set("s", &["b"])]);
    becomes(|| namespace.applications(), ["s-b"]);
    assert_eq!([&leader, &standby].map(|replica| replica.metric("strew_leader", "")), [1.0, 0.0]);
    assert_eq!(standby.metric("strew_reconciles_total", ""), 0.0);

    assert_eq!(leader.terminate(), Some(0));
    namespace.apply(&[list_set("s", &["c"])]);
    becomes(|| namespace.applications(), ["s-c"]);
    assert_eq!(namespace.get("Lease", LEASE)["spec"]["leaseTransitions"], 1);
}

#[test]
fn a_leader_whose_lease_is_taken_stops_and_a_lapsed_lease_is_taken_over() {
    let (namespace, mut leader) = settled(&[list_set("s", &["a"])], &[ELECT]);
    namespace.patch("Lease", LEASE, "spec: {holderIdentity: another, leaseDurationSeconds: 1}");
    assert_eq!(leader.await_exit(), Some(1));
    namespace.start(&[ELECT]).await_log("became the leader");
}

#[test]
fn logs_are_json_lines_that_name_the_set() {
    let (namespace, controller) = settled(&[list_set("s", &["a"])], &[]);
    let lines: Vec<Value> =
        controller.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let created =
        lines.iter().find(|line| line["message"] == r#"created Application "s-a""#).unwrap();
    assert_eq!(created["span"]["key"], format!("{}/s", namespace.name));
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let namespace = Namespace::default();
    let start = |flag: &str| Outcome::of(namespace.controller().arg(flag), "");
    start("--policy=delete-all").exits(2).says("possible values: sync, create-only");
    start("--modules-dir=/no/such/folder").exits(2).says("/no/such/folder");
    start("--kubeconfig=/no/such/file").exits(2).says("/no/such/file");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    start(&format!("--metrics-addr={}", taken.local_addr().unwrap()))
        .exits(2)
        .says("cannot serve metrics");
}

#[test]
fn the_charts_arguments_start_a_leader() {
    let namespace = Namespace::default();
    let arguments = namespace.get("Deployment", "strew")["spec"]["template"]["spec"]["containers"]
        [0]["args"]
        .take();
    let mut command = strew();
    command
        .args(serde_json::from_value::<Vec<String>>(arguments).unwrap())
        .args(["--metrics-addr=0", "--probe-addr=0"]);
    Controller::start(command.env("KUBECONFIG", namespace.kubeconfig()), namespace.plane.scratch())
        .await_log("became the leader");
}
