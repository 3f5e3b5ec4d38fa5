//! Gives the same input to KubeRocketCI's own operator and to strew, each on an API server of its
//! own, and compares what they make. It also times an image tag's way to its Application.

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Instant;

use clap::Parser;
use serde_json::{Value, json};
use strew_test_support::tenant::*;
use strew_test_support::*;

const STAGES: [&str; 3] = ["dev", "qa", "prod"];

#[derive(Parser)]
struct Arguments {
    /// The CD pipeline operator's binary
    #[arg(long)]
    peer: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    time_tags();
    let Some(peer) = Arguments::parse().peer else { return ExitCode::SUCCESS };
    let mut go = Command::new(peer);
    go.env_clear().arg("--health-probe-bind-address=0");
    let mut own = strew();
    own.args(["run", "pipeline", "--health-probe-bind-address=0"]);
    let [expected, found] = [go, own].map(made_by);
    let differences = expected.iter().zip(&found).filter(|(expected, found)| expected != found);
    let differences = differences
        .inspect(|(expected, found)| println!("differs\n  Go:    {expected}\n  strew: {found}"))
        .count();
    println!(
        "{} objects of the operator's, {} of strew's, {differences} differences",
        expected.len(),
        found.len()
    );
    ExitCode::from(u8::from(expected != found))
}

fn time_tags() {
    let plane = ControlPlane::start(Crds::Own);
    let tenant = Tenant::on(&plane, "krci");
    tenant.0.apply(&[app_project("krci"), pipeline(), tenant.stage("dev", 0)]);
    let mut command = strew();
    command.args(["run", "--metrics-addr=0", "--probe-addr=127.0.0.1:0"]);
    let _controller = tenant.0.launch(command.env("KUBECONFIG", tenant.0.admin_kubeconfig()));
    becomes(|| tenant.0.applications().len(), 1);
    let time = |tag: u32| {
        let (element, started) =
            (with(tenant.elements().remove(0), &format!("imageTag: '{tag}'")), Instant::now());
        tenant.0.patch(
            "ApplicationSet",
            "shop",
            &json!({"spec": {"generators": [{"list": {"elements": [element]}}]}}).to_string(),
        );
        becomes(
            || {
                tenant.0.get("Application", "shop-dev-cart")["spec"]["source"]["targetRevision"]
                    .take()
            },
            format!("build/{tag}"),
        );
        started.elapsed()
    };
    println!(
        "the slowest of 20 image tags reached its Application in {:.0?}",
        (0..20).map(time).max().unwrap()
    );
}

/// The objects after three Stages are made, and again after the last is deleted.
fn made_by(mut operator: Command) -> Vec<Value> {
    let plane = ControlPlane::start(Crds::Upstream);
    let tenant = Tenant::on(&plane, "krci");
    operator.env("KUBECONFIG", tenant.0.admin_kubeconfig()).env("WATCH_NAMESPACE", "krci");
    let _operator = Controller::start(
        operator.env("ENABLE_WEBHOOKS", "false").env("SECRET_MANAGER", "own"),
        plane.scratch(),
    );
    tenant.0.apply(&[argo_secret("regcred", "none", json!({"key": "value"})), pipeline()]);
    tenant.await_result("CDPipeline", "shop", "success", "");
    for (order, (name, trigger)) in
        STAGES.into_iter().zip(["Auto", "Auto-stable", "Manual"]).enumerate()
    {
        tenant.0.apply(&[with(
            tenant.stage(name, order),
            &format!("spec: {{triggerType: {trigger}, {ZERO_VALUES}}}"),
        )]);
        tenant.await_result("Stage", &format!("shop-{name}"), "success", "");
    }
    let objects = |stages: &[&str]| {
        let kinds = ["CDPipeline", "Stage", "ApplicationSet", "CodebaseImageStream"];
        let mut objects = Vec::from_iter(kinds.into_iter().flat_map(|kind| tenant.0.list(kind)));
        for (stage, target) in stages.iter().map(|stage| (stage, tenant.target(stage))) {
            objects.extend([
                target.get("Namespace", &target.name),
                target.get("RoleBinding", "tenant-admin"),
            ]);
            objects.extend([
                target.get("Secret", "regcred"),
                tenant.0.get("ConfigMap", &format!("shop-{stage}")),
            ]);
        }
        objects.into_iter().map(comparable).collect::<Vec<_>>()
    };
    let made = objects(&STAGES);
    tenant.0.delete("Stage", "shop-prod");
    becomes(|| [tenant.0.list("Stage").len(), tenant.0.list("CodebaseImageStream").len()], [2, 3]);
    [made, objects(&STAGES[..2])].concat()
}

/// Without what the server assigns, and the differences that docs/guides/pipelines.md lists.
fn comparable(mut object: Value) -> Value {
    for owner in object["metadata"]
        .get_mut("ownerReferences")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
    {
        owner["uid"] = Value::Null;
    }
    if object["kind"] == "Stage" {
        object = with(object, "metadata: {annotations: null}");
    }
    let assigned = "{uid: null, resourceVersion: null, generation: null, creationTimestamp: null, managedFields: null}";
    let listed = "{templatePatch: null, template: {spec: {source: {targetRevision: null}}}}";
    with(
        object,
        &format!("{{metadata: {assigned}, spec: {listed}, status: {{last_time_updated: null}}}}"),
    )
}
