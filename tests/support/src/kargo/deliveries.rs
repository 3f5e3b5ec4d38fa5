//! Sends the same requests to strew's webhook receivers or to Kargo's, and notes what comes of each.

use aws_lc_rs::hmac;
use serde_json::{Map, Value, json};

use super::{Project, object};
use crate::*;

pub const BASE_URL: &str = "https://hooks.example.com/kargo/";
pub const SECRET: &str = "the-secret";
const REFRESH: &str = "kargo.akuity.io/refresh";

fn cases() -> Value {
    yaml(&std::fs::read_to_string(project("tests/cases/promotion/deliveries.yaml")).unwrap())
}

/// The Secret `hooks`, which suits every kind of receiver.
pub fn secret(value: &str) -> Value {
    let data = json!({"secret": value, "secret-token": value, "auth-header": value});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "hooks"}, "stringData": data})
}

/// Call it before there are admission webhooks. The Project's namespace is also the system's.
pub fn install(project: &Project) {
    let (mut cases, namespace) = (cases(), &project.namespace);
    for (name, subscription) in cases["warehouses"].as_object().unwrap() {
        let labels = json!({"own-name": name, "kargo.akuity.io/shard": "nobody"});
        let fields = json!({"metadata": {"labels": labels}, "spec": {"shard": "nobody", "subscriptions": [subscription]}});
        namespace.apply(&[object("Warehouse", name, &fields.to_string())]);
    }
    let waiting = "{metadata: {labels: {kargo.akuity.io/shard: nobody}}, spec: {stage: s, freight: f, steps: [{uses: git-wait-for-pr, as: wait}]}}";
    namespace.apply(&[secret(SECRET), object("Promotion", "waiting", waiting)]);
    let state = json!({"wait": {"pr": {"url": "https://git.example.com/shop/app/pull/7"}}});
    project.set_status("Promotion", "waiting", json!({"phase": "Running", "state": state}));

    let fields = cases["receivers"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .flat_map(|it| it.as_object_mut().unwrap());
    fields
        .filter(|(key, _)| *key != "name")
        .for_each(|(_, it)| it["secretRef"] = json!({"name": "hooks"}));
    let own = json!({"spec": {"webhookReceivers": cases["receivers"]}});
    let shared = "spec: {webhookReceivers: [{name: everyone, github: {secretRef: {name: hooks}}}]}";
    namespace.apply(&[
        object("ProjectConfig", &namespace.name, &own.to_string()),
        object("ClusterConfig", "cluster", shared),
    ]);
}

/// Gives the receivers' addresses, and each request's status with the objects that it refreshed.
pub fn deliver_all(project: &Project, server: &str) -> Value {
    let namespace = &project.namespace;
    let addresses =
        [("ProjectConfig", &*namespace.name), ("ClusterConfig", "cluster")].map(|(kind, name)| {
            project.await_reason(kind, name, "Ready", "Synced");
            namespace.get(kind, name)["status"]["webhookReceivers"].as_array().unwrap().clone()
        });
    let addresses = addresses.concat();
    let path_of = |name: &Value| {
        addresses.iter().find(|it| it["name"] == *name).map(|it| it["path"].as_str().unwrap())
    };
    // The server's cache may not have the addresses yet.
    for name in ["generic", "everyone"] {
        eventually(|| match try_send(server, path_of(&json!(name)).unwrap(), &json!({})) {
            Ok(404) => Err("its path is unknown".to_owned()),
            reply => reply.map_err(|error| error.to_string()),
        });
    }
    let mut results = Map::new();
    for (name, case) in cases()["deliveries"].as_object().unwrap() {
        let status = send(server, path_of(&case["to"]).or(case["path"].as_str()).unwrap(), case);
        let all = ["Warehouse", "Promotion"].into_iter().flat_map(|kind| namespace.list(kind));
        let refreshed =
            all.filter(|it| it["metadata"]["annotations"][REFRESH].is_string()).map(|it| {
                let patch = json!({"metadata": {"annotations": {REFRESH: null}}});
                namespace.patch(it["kind"].as_str().unwrap(), &name_of(&it), &patch.to_string());
                name_of(&it)
            });
        results.insert(
            name.clone(),
            format!("{status}: {}", Vec::from_iter(refreshed).join(" ")).into(),
        );
    }
    json!({"addresses": addresses, "deliveries": results})
}

/// Sends a request, which is given as the cases are, and gives the reply's status.
pub fn send(server: &str, path: &str, case: &Value) -> u16 {
    try_send(server, path, case).unwrap()
}

fn try_send(server: &str, path: &str, case: &Value) -> reqwest::Result<u16> {
    let text = |field: &str| case[field].as_str();
    let padding = case["padding"].as_u64().map(|size| " ".repeat(size as usize));
    let body = text("text")
        .map(str::to_owned)
        .or(padding)
        .or(case.get("body").map(Value::to_string))
        .unwrap_or_default();
    let url = format!("http://{server}{path}{}", text("query").unwrap_or_default());
    let mut request = reqwest::blocking::Client::new().post(url);
    for (name, value) in case["headers"].as_object().into_iter().flatten() {
        request = request.header(name, value.as_str().unwrap());
    }
    if let Some(header) = text("sign") {
        let key = hmac::Key::new(hmac::HMAC_SHA256, text("key").unwrap_or(SECRET).as_bytes());
        let prefix = if header.starts_with("X-Hub") { "sha256=" } else { "" };
        request = request
            .header(header, format!("{prefix}{}", hex::encode(hmac::sign(&key, body.as_bytes()))));
    }
    Ok(request.body(body).send()?.status().as_u16())
}
