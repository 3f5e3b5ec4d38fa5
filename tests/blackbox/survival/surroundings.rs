use std::sync::Arc;

use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use parking_lot::Mutex;
use prost::Message;
use reqwest::Method;
use serde_json::Value;
use strew_test_support::axum::Router;
use strew_test_support::axum::body::Bytes;
use strew_test_support::axum::routing::post;
use strew_test_support::*;

#[test]
fn each_reconcile_reaches_a_collector_as_a_span_by_the_time_strew_has_stopped() {
    let received = Arc::<Mutex<Vec<_>>>::default();
    let inbox = received.clone();
    let take = async move |body: Bytes| {
        inbox.lock().extend(ExportTraceServiceRequest::decode(body).unwrap().resource_spans);
    };
    let collector = Server::http(Router::new().route("/v1/traces", post(take)));
    let namespace = Namespace::default();
    namespace.apply(&[cluster("east", "prod"), set("s", "clusters: {}", "{{.name}}")]);
    let controller =
        namespace.launch(namespace.controller().env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url));
    namespace.await_up_to_date("s");
    controller.await_idle(1);
    assert_eq!(controller.terminate(), Some(0));

    let received = received.lock();
    assert!(format!("{:?}", received[0].resource).contains("\"strew\""));
    let span = &received[0].scope_spans[0].spans[0];
    assert_eq!(span.name, "reconcile");
    assert!(format!("{:?}", span.attributes).contains(&format!("{}/s", namespace.name)));
    assert!(span.events.iter().any(|event| event.name == r#"created Application "s-east""#));
    assert!(!format!("{received:?}").contains("s3cret"));
}

#[test]
fn an_api_whose_crds_come_later_is_served_then() {
    let plane = ControlPlane::start(Crds::Own);
    let namespace = Namespace::on(&plane);
    let path =
        "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applicationsets.argoproj.io";
    let crd = plane.expect(Method::DELETE, path, &Value::Null);
    let served = || plane.request(Method::GET, "/apis/argoproj.io/v1alpha1", &Value::Null).1;
    becomes(|| served().to_string().contains("applicationsets"), false);
    becomes(|| plane.request(Method::GET, path, &Value::Null).0, 404);

    let mut command = strew();
    command.args(["run", "--metrics-addr=0", "--probe-addr=0"]);
    let controller =
        Controller::start(command.env("KUBECONFIG", namespace.admin_kubeconfig()), plane.scratch());
    controller.await_log("doing without ApplicationSet");
    plane.install_crds(&[with(
        crd,
        "{metadata: {deletionTimestamp: null, finalizers: null}, status: null}",
    )]);
    namespace.apply(&[list_set("s", &["a"])]);
    becomes(|| namespace.applications(), ["s-a"]);
    assert_eq!(controller.terminate(), Some(0));
}
