mod deletion;
mod failures;
mod lifecycle;
mod modules;
mod process;
mod quiet;
mod recorded;
mod status;

use serde_json::Value;
use strew_test_support::*;

const NONE: [&str; 0] = [];

/// A namespace with these objects in it, and a controller that has brought each set up to date.
fn settled(objects: &[Value], flags: &[&str]) -> (Namespace<'static>, Controller) {
    let namespace = Namespace::default();
    namespace.apply(objects);
    let controller = namespace.start(flags);
    for set in objects.iter().filter(|object| object["kind"] == "ApplicationSet") {
        namespace.await_up_to_date(&name_of(set));
    }
    (namespace, controller)
}

/// Sets of `list_set` have the path `app` until this changes it.
fn moved(set: Value) -> Value {
    with(set, "spec: {template: {spec: {source: {path: moved}}}}")
}

fn path_of(namespace: &Namespace, application: &str) -> Value {
    namespace.get("Application", application)["spec"]["source"]["path"].take()
}

/// Has the controller make a whole pass over a set, and waits for its end.
fn refresh(namespace: &Namespace, set: &str) {
    namespace.patch(
        "ApplicationSet",
        set,
        "metadata: {annotations: {argocd.argoproj.io/application-set-refresh: 'true'}}",
    );
    becomes(|| namespace.get("ApplicationSet", set)["metadata"]["annotations"].is_null(), true);
}

fn by_environment(name: &str, environment: &str) -> Value {
    let clusters = format!("clusters: {{selector: {{matchLabels: {{env: {environment}}}}}}}");
    with(
        set(name, &clusters, "{{.name}}"),
        "spec: {template: {spec: {destination: {server: '{{.server}}'}}}}",
    )
}
