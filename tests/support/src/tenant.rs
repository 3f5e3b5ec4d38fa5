//! A namespace of KubeRocketCI's, with the catalog of `examples/pipeline` in it.

use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use crate::{ControlPlane, Controller, Namespace, documents, eventually, project, strew, with};

/// The Go operator writes these into the spec of a Stage that lacks them.
pub const ZERO_VALUES: &str = "source: {type: default, library: {}}, qualityGates: [{qualityGateType: manual, stepName: approve, autotestName: null, branchName: null}]";

pub struct Tenant<'a>(pub Namespace<'a>);

impl Default for Tenant<'static> {
    fn default() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        Self::on(
            ControlPlane::shared(),
            &format!("tenant-{}", COUNT.fetch_add(1, Ordering::Relaxed)),
        )
    }
}

pub fn example(file: &str) -> Vec<Value> {
    documents(&std::fs::read_to_string(project(&format!("examples/pipeline/{file}.yaml"))).unwrap())
}

/// The pipeline `shop`, of the application `cart`.
pub fn pipeline() -> Value {
    example("shop").remove(0)
}

impl<'a> Tenant<'a> {
    pub fn on(plane: &'a ControlPlane, name: &str) -> Self {
        let namespace = Namespace::create(plane, name.into());
        namespace.install_chart("pipeline");
        namespace.apply(&example("catalog"));
        Self(namespace)
    }

    /// `strew run pipeline`, as the chart's ServiceAccount.
    pub fn operator(&self) -> Command {
        let mut command = strew();
        command.args(["run", "pipeline", "--zap-encoder=json", "--metrics-secure=false"]);
        command.args(
            ["metrics", "health-probe", "webhook"]
                .map(|what| format!("--{what}-bind-address=127.0.0.1:0")),
        );
        command.env("KUBECONFIG", self.0.kubeconfig()).env("ENABLE_WEBHOOKS", "false");
        command
    }

    pub fn start(&self) -> Controller {
        self.0.launch(&mut self.operator())
    }

    /// The Stage `shop-NAME`, which deploys to [`Self::target`].
    pub fn stage(&self, name: &str, order: usize) -> Value {
        let spec = json!({"name": name, "order": order, "namespace": self.target(name).name});
        with(
            example("shop").remove(1),
            &json!({"metadata": {"name": format!("shop-{name}")}, "spec": spec}).to_string(),
        )
    }

    pub fn target(&self, stage: &str) -> Namespace<'a> {
        Namespace { name: format!("{}-{stage}", self.0.name), plane: self.0.plane }
    }

    pub fn elements(&self) -> Vec<Value> {
        let set = self.0.get("ApplicationSet", "shop");
        set["spec"]["generators"][0]["list"]["elements"].as_array().cloned().unwrap_or_default()
    }

    /// Waits for `success`, or for `error` with this in its message.
    #[track_caller]
    pub fn await_result(&self, kind: &str, name: &str, result: &str, message: &str) {
        eventually(|| {
            let status = self.0.get(kind, name)["status"].take();
            let says = status["detailed_message"].as_str().unwrap_or_default().contains(message);
            (status["result"] == result && says).then_some(()).ok_or(format!("{name}: {status}"))
        });
    }
}

/// A Secret by which Stages reach another API server.
pub fn cluster_secret(name: &str, plane: &ControlPlane) -> Value {
    let file = std::fs::read_to_string(plane.kubeconfig("default", crate::ADMIN_TOKEN)).unwrap();
    let mut config: Value = serde_json::from_str(&file).unwrap();
    config["clusters"][0]["cluster"] = json!({"server": config["clusters"][0]["cluster"]["server"], "insecure-skip-tls-verify": true});
    let metadata = json!({"name": name, "labels": {"app.edp.epam.com/secret-type": "cluster"}});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"config": config.to_string()}})
}
