mod access;
mod lifecycle;
mod process;
mod render;
mod safety;

use serde_json::Value;
use strew_test_support::tenant::*;
use strew_test_support::*;

/// A tenant whose pipeline has these Stages, all of which have succeeded.
fn deployed(stages: &[&str]) -> (Tenant<'static>, Controller) {
    let tenant = Tenant::default();
    let controller = tenant.start();
    deploy(&tenant, stages);
    (tenant, controller)
}

fn deploy(tenant: &Tenant, stages: &[&str]) {
    tenant.0.apply(&[pipeline()]);
    stages
        .iter()
        .enumerate()
        .for_each(|(order, name)| tenant.0.apply(&[tenant.stage(name, order)]));
    stages
        .iter()
        .for_each(|name| tenant.await_result("Stage", &format!("shop-{name}"), "success", ""));
}

fn exists(namespace: &Namespace) -> bool {
    let found: Value = namespace.get("Namespace", &namespace.name);
    found["status"]["phase"] == "Active"
}
