mod brake;
mod deletion;
mod failures;
mod flags;
mod ignoring;
mod lifecycle;
mod modules;
mod process;
mod providers;
mod quiet;
mod recorded;
mod rollouts;
mod shadow;
mod signatures;
mod status;
mod trouble;
mod webhooks;

use serde_json::Value;
use strew_test_support::*;

const NONE: [&str; 0] = [];

/// A namespace with these objects in it, and a controller that has brought each set up to date.
pub fn settled(objects: &[Value], flags: &[&str]) -> (Namespace<'static>, Controller) {
    let namespace = Namespace::default();
    namespace.apply(objects);
    let controller = namespace.start(flags);
    for set in objects.iter().filter(|object| object["kind"] == "ApplicationSet") {
        namespace.await_up_to_date(&name_of(set));
    }
    (namespace, controller)
}

/// Sets of `list_set` have the path `app` until this changes it.
pub fn moved(set: Value) -> Value {
    with(set, "spec: {template: {spec: {source: {path: moved}}}}")
}

pub fn path_of(namespace: &Namespace, application: &str) -> Value {
    namespace.get("Application", application)["spec"]["source"]["path"].take()
}

pub fn by_environment(name: &str, environment: &str) -> Value {
    let clusters = format!("clusters: {{selector: {{matchLabels: {{env: {environment}}}}}}}");
    with(
        set(name, &clusters, "{{.name}}"),
        "spec: {template: {spec: {destination: {server: '{{.server}}'}}}}",
    )
}
