//! An Open Cluster Management hub, and the manifests that tests put on it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use crate::{ControlPlane, Controller, Namespace, becomes, name_of, strew, with, yaml};

pub const GROUP: &str = "policy.open-cluster-management.io";
/// The annotation that has the scheduler leave a Placement's decisions alone.
pub const UNSCHEDULED: &str = "cluster.open-cluster-management.io/experimental-scheduling-disable";

/// A namespace for root Policies, and two clusters. A propagator works across the whole API
/// server, so there is one hub at a time.
pub struct Hub<'a> {
    pub home: Namespace<'a>,
    pub clusters: [Namespace<'a>; 2],
    _turn: MutexGuard<'static, ()>,
}

impl Default for Hub<'static> {
    fn default() -> Self {
        Self::on(ControlPlane::shared())
    }
}

impl<'a> Hub<'a> {
    pub fn on(plane: &'a ControlPlane) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let (_turn, number) = (TURN.lock(), COUNT.fetch_add(1, Ordering::Relaxed));
        let home = Namespace::create(plane, format!("hub-{number}"));
        home.install_chart("policy");
        let clusters =
            ["a", "b"].map(|letter| Namespace::create(plane, format!("hub-{number}-{letter}")));
        clusters.iter().for_each(|cluster| home.apply(&[managed_cluster(&cluster.name, "dev")]));
        Self { home, clusters, _turn }
    }

    /// `strew run policy`, as the chart's ServiceAccount.
    pub fn propagator(&self) -> Command {
        let mut command = strew();
        command.args([
            "run",
            "policy",
            "--log-encoder=json",
            "--leader-elect=false",
            "--enable-webhooks=false",
        ]);
        command.args(
            ["metrics", "health-probe", "webhook"]
                .map(|what| format!("--{what}-bind-address=127.0.0.1:0")),
        );
        command.env("KUBECONFIG", self.home.kubeconfig());
        command
    }

    pub fn start(&self, flags: &[&str]) -> Controller {
        self.home.launch(self.propagator().args(flags))
    }

    /// Applies a Policy, and places it on both clusters through the Placement of its name.
    pub fn place(&self, policy: &Value) {
        let name = name_of(policy);
        self.home.apply(&[policy.clone(), binding(&name, "Policy", &name)]);
        self.decide(&name, &[0, 1]);
    }

    /// Has a Placement choose these of the clusters.
    pub fn decide(&self, placement: &str, clusters: &[usize]) {
        let names: Vec<_> =
            clusters.iter().map(|place| self.clusters[*place].name.as_str()).collect();
        decide(&self.home, placement, &names);
    }

    pub fn replica_name(&self, root: &str) -> String {
        format!("{}.{root}", self.home.name)
    }

    /// Null if there is none.
    pub fn replica(&self, cluster: usize, root: &str) -> Value {
        self.clusters[cluster].get("Policy", &self.replica_name(root))
    }

    /// Reports as a cluster's agent does.
    pub fn report(&self, cluster: usize, root: &str, compliant: &str) {
        becomes(|| self.replica(cluster, root).is_object(), true);
        let history = json!([{"lastTimestamp": "2026-01-01T00:00:00Z", "message": compliant, "eventName": "e"}]);
        let status = json!({"compliant": compliant, "details": [{"compliant": compliant, "history": history}]});
        let path = format!("{}/status", self.replica_name(root));
        self.clusters[cluster].patch("Policy", &path, &json!({"status": status}).to_string());
    }
}

/// The next hub's propagator would otherwise take these up.
impl Drop for Hub<'_> {
    fn drop(&mut self) {
        for namespace in self.clusters.iter().chain([&self.home]) {
            for kind in ["Policy", "PolicySet", "PolicyAutomation", "Secret"] {
                namespace.delete_all(kind);
            }
        }
    }
}

pub fn decide(namespace: &Namespace, name: &str, clusters: &[&str]) {
    namespace.apply_with_status(&placement(name, clusters));
}

/// A Placement that is decided by hand, and its decision.
pub fn placement(name: &str, clusters: &[&str]) -> [Value; 2] {
    let api_version = "cluster.open-cluster-management.io/v1beta1";
    let decisions: Value =
        clusters.iter().map(|name| json!({"clusterName": name, "reason": ""})).collect();
    let labels = json!({"cluster.open-cluster-management.io/placement": name});
    [
        json!({"apiVersion": api_version, "kind": "Placement", "metadata": {"name": name, "annotations": {UNSCHEDULED: "true"}}, "spec": {}}),
        json!({"apiVersion": api_version, "kind": "PlacementDecision", "metadata": {"name": name, "labels": labels}, "status": {"decisions": decisions}}),
    ]
}

/// An object of the scheduler's, whose other fields are given as YAML.
pub fn scheduling(kind: &str, name: &str, fields: &str) -> Value {
    let version = match kind {
        "ManagedCluster" => "v1",
        "AddOnPlacementScore" => "v1alpha1",
        "ManagedClusterSet" | "ManagedClusterSetBinding" => "v1beta2",
        _ => "v1beta1",
    };
    let api_version = format!("cluster.open-cluster-management.io/{version}");
    with(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}), fields)
}

/// A Placement of the clusters that have these labels, which are given as YAML.
pub fn selecting(name: &str, labels: &str) -> Value {
    let predicate =
        format!("requiredClusterSelector: {{labelSelector: {{matchLabels: {labels}}}}}");
    scheduling("Placement", name, &format!("spec: {{predicates: [{predicate}]}}"))
}

/// Ties a subject to the Placement that has the binding's name.
pub fn binding(name: &str, kind: &str, subject: &str) -> Value {
    json!({
        "apiVersion": format!("{GROUP}/v1"), "kind": "PlacementBinding", "metadata": {"name": name},
        "placementRef": {"apiGroup": "cluster.open-cluster-management.io", "kind": "Placement", "name": name},
        "subjects": [{"apiGroup": GROUP, "kind": kind, "name": subject}],
    })
}

pub fn managed_cluster(name: &str, environment: &str) -> Value {
    json!({
        "apiVersion": "cluster.open-cluster-management.io/v1", "kind": "ManagedCluster",
        "metadata": {"name": name, "labels": {"env": environment}}, "spec": {"hubAcceptsClient": true},
    })
}

/// Hub templates, each with the `value` that the real propagator left in its replica.
pub const RECORDED_TEMPLATES: &str = "tests/cases/recorded/hub-templates.yaml";

/// One ConfigurationPolicy, whose `spec.value` is this text.
pub fn policy(name: &str, value: &str) -> Value {
    let definition = json!({"apiVersion": format!("{GROUP}/v1"), "kind": "ConfigurationPolicy", "metadata": {"name": name}, "spec": {"value": value}});
    json!({
        "apiVersion": format!("{GROUP}/v1"), "kind": "Policy", "metadata": {"name": name},
        "spec": {"disabled": false, "remediationAction": "inform", "policy-templates": [{"objectDefinition": definition}]},
    })
}

pub fn policy_set(name: &str, spec: &str) -> Value {
    json!({"apiVersion": format!("{GROUP}/v1beta1"), "kind": "PolicySet", "metadata": {"name": name}, "spec": yaml(spec)})
}

pub fn value_of(policy: &Value) -> Value {
    policy["spec"]["policy-templates"][0]["objectDefinition"]["spec"]["value"].clone()
}

/// Empty if its template was filled.
pub fn error_of(policy: &Value) -> String {
    let annotations =
        &policy["spec"]["policy-templates"][0]["objectDefinition"]["metadata"]["annotations"];
    annotations[format!("{GROUP}/hub-templates-error")].as_str().unwrap_or_default().to_owned()
}

/// A folder with a new certificate for 127.0.0.1, and that certificate.
pub fn tls_identity(plane: &ControlPlane) -> (PathBuf, String) {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let folder = plane.scratch().with_extension("tls");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("tls.crt"), identity.cert.pem()).unwrap();
    std::fs::write(folder.join("tls.key"), identity.signing_key.serialize_pem()).unwrap();
    (folder, identity.cert.pem())
}

/// The ConfigMaps that the recorded hub templates look up.
pub fn looked_up() -> [Value; 5] {
    let maps = [
        ("a", "{tier: web}", "{100: x, when: 2025-03-01}"),
        ("a-b", "{tier: db, odd: ''}", "\nfirst: yes\n"),
        ("a.b", "{tier: web, odd: '1'}", "{a: [010, 1e3, ~]}"),
        ("a10", "{tier: db}", "a: |\n\n  text\n"),
        ("a2", "{tier: cache}", ""),
    ];
    maps.map(|(name, labels, text)| {
        let map = crate::config_map(name, json!({"doc": text, "9": "1.0"}));
        with(map, &format!("metadata: {{labels: {labels}}}"))
    })
}
