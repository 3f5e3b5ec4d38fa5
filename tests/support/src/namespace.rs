use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use base64::prelude::*;
use parking_lot::Mutex;
use reqwest::Method;
use serde_json::{Value, json};

use crate::control_plane::ADMIN_TOKEN;
use crate::{
    ControlPlane, Controller, Outcome, app_project, argo_secret, becomes, config_map, documents,
    eventually, name_of, project, provision, strew, succeed, with, yaml,
};

pub const REFRESH: &str = "argocd.argoproj.io/application-set-refresh";

/// `helm template` of the release `strew`, with `values` as `--set` takes them.
pub fn chart(namespace: &str, values: &str) -> Outcome {
    let mut helm = Command::new(provision("kubernetes", "helm"));
    helm.args(["template", "strew", "--namespace", namespace, "--set", values]);
    Outcome::of(helm.arg(project("deploy/chart")), "")
}

/// One test's own Argo CD namespace, with the chart installed and the project `default`.
pub struct Namespace<'a> {
    pub name: String,
    pub plane: &'a ControlPlane,
}

impl Default for Namespace<'static> {
    fn default() -> Self {
        Self::on(ControlPlane::shared())
    }
}

impl<'a> Namespace<'a> {
    pub fn on(plane: &'a ControlPlane) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let namespace =
            Self::create(plane, format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        namespace.install_chart("applicationset");
        namespace.apply(&[app_project("default")]);
        namespace
    }

    /// An empty one.
    pub fn create(plane: &'a ControlPlane, name: String) -> Self {
        plane.expect(Method::POST, "/api/v1/namespaces", &json!({"metadata": {"name": name}}));
        Self { name, plane }
    }

    pub fn install_chart(&self, api: &'static str) {
        static CHARTS: Mutex<BTreeMap<&str, String>> = Mutex::new(BTreeMap::new());
        let template = || chart("the-namespace", &format!("api={api}")).exits(0).stdout.clone();
        let chart =
            CHARTS.lock().entry(api).or_insert_with(template).replace("the-namespace", &self.name);
        self.apply(&documents(&chart));
    }

    /// Applies an API's shadow overlay here, and gives its ServiceAccount's kubeconfig.
    pub fn install_shadow(&self, api: &str) -> PathBuf {
        let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
        let mut objects =
            documents(&succeed(kubectl.arg("kustomize").arg(project("deploy/shadow").join(api))));
        for subject in
            objects.iter_mut().filter_map(|object| object.pointer_mut("/subjects/0/namespace"))
        {
            *subject = json!(self.name);
        }
        self.apply(&objects);
        self.kubeconfig_of("strew-shadow")
    }

    /// Starts `strew run applicationset` as the chart's ServiceAccount, and waits until it is ready.
    pub fn start(&self, flags: &[&str]) -> Controller {
        self.launch(self.controller().args(flags))
    }

    pub fn launch(&self, command: &mut Command) -> Controller {
        let controller = Controller::start(command, self.plane.scratch());
        controller.await_ready();
        controller
    }

    pub fn controller(&self) -> Command {
        let mut command = strew();
        command.args([
            "run",
            "applicationset",
            "--metrics-addr=127.0.0.1:0",
            "--probe-addr=127.0.0.1:0",
            "--webhook-addr=127.0.0.1:0",
        ]);
        command.env("KUBECONFIG", self.kubeconfig());
        command
    }

    /// For the chart's ServiceAccount.
    pub fn kubeconfig(&self) -> PathBuf {
        self.kubeconfig_of("strew")
    }

    pub fn kubeconfig_of(&self, account: &str) -> PathBuf {
        self.plane.kubeconfig(&self.name, &self.token_of(account))
    }

    /// For a new ServiceAccount that may do anything.
    pub fn powerful_kubeconfig(&self, account: &str) -> PathBuf {
        let binding = json!({
            "apiVersion": "rbac.authorization.k8s.io/v1",
            "kind": "ClusterRoleBinding",
            "metadata": {"name": format!("{}-{account}", self.name)},
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "ServiceAccount", "name": account, "namespace": self.name}],
        });
        let own =
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": account}});
        self.apply(&[own, binding]);
        self.kubeconfig_of(account)
    }

    /// Argo CD's own controller does not start without them.
    pub fn install_argo_cd_settings(&self) {
        let secret = argo_secret("argocd-secret", "none", json!({"server.secretkey": "test"}));
        let part_of = "metadata: {labels: {app.kubernetes.io/part-of: argocd}}";
        self.apply(&[config_map("argocd-cm", json!({})), secret].map(|it| with(it, part_of)));
    }

    pub fn token_of(&self, account: &str) -> String {
        let path = format!("{}/{account}/token", self.path("ServiceAccount"));
        let reply = self.plane.expect(Method::POST, &path, &json!({"spec": {}}));
        reply["status"]["token"].as_str().unwrap().to_owned()
    }

    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.plane.kubeconfig(&self.name, ADMIN_TOKEN)
    }

    /// Applies server-side, into this namespace whichever the objects name.
    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        for object in objects {
            self.try_apply(object).unwrap();
        }
    }

    /// Also writes each object's status, which applying leaves out.
    #[track_caller]
    pub fn apply_with_status(&self, objects: &[Value]) {
        for object in objects {
            self.apply(&[crate::with(object.clone(), "status: null")]);
            if let Some(status) = object.get("status") {
                let (kind, path) = (object["kind"].as_str().unwrap(), name_of(object) + "/status");
                self.patch(kind, &path, &json!({"status": status}).to_string());
            }
        }
    }

    pub fn try_apply(&self, object: &Value) -> Result<Value, String> {
        let mut object = object.clone();
        let is_kargo_stage =
            object["kind"] == "Stage" && object["apiVersion"] == crate::kargo::VERSION;
        let collection = self.path(if is_kargo_stage {
            crate::kargo::STAGE
        } else {
            object["kind"].as_str().unwrap()
        });
        object["metadata"]["namespace"] =
            json!(collection.contains("/namespaces/").then_some(&self.name));
        let path = format!("{collection}/{}?fieldManager=test&force=true", name_of(&object));
        match self.plane.request(Method::PATCH, &path, &object) {
            (status, reply) if status.is_success() => Ok(reply),
            (_, refusal) => Err(refusal["message"].to_string()),
        }
    }

    #[track_caller]
    pub fn patch(&self, kind: &str, name: &str, patch: &str) -> Value {
        self.plane.expect(Method::PATCH, &format!("{}/{name}", self.path(kind)), &yaml(patch))
    }

    #[track_caller]
    pub fn delete(&self, kind: &str, name: &str) {
        self.plane.expect(Method::DELETE, &format!("{}/{name}", self.path(kind)), &Value::Null);
    }

    pub fn delete_all(&self, kind: &str) {
        self.plane.request(Method::DELETE, &self.path(kind), &Value::Null);
    }

    /// Has the controller reconcile a set from the start, and waits for its end.
    #[track_caller]
    pub fn refresh(&self, set: &str) {
        self.patch(
            "ApplicationSet",
            set,
            &format!("metadata: {{annotations: {{{REFRESH}: 'true'}}}}"),
        );
        becomes(
            || self.get("ApplicationSet", set)["metadata"]["annotations"][REFRESH].is_null(),
            true,
        );
    }

    /// Null if there is no such object.
    pub fn get(&self, kind: &str, name: &str) -> Value {
        match self.plane.request(Method::GET, &format!("{}/{name}", self.path(kind)), &Value::Null)
        {
            (status, object) if status.is_success() => object,
            _ => Value::Null,
        }
    }

    pub fn list(&self, kind: &str) -> Vec<Value> {
        let list = self.plane.expect(Method::GET, &self.path(kind), &Value::Null);
        list["items"].as_array().unwrap().clone()
    }

    /// The names of the Applications that are not being deleted. No Argo CD is here to finish that.
    pub fn applications(&self) -> Vec<String> {
        let all = self.list("Application");
        all.iter()
            .filter(|each| each["metadata"]["deletionTimestamp"].is_null())
            .map(name_of)
            .collect()
    }

    /// Waits for an Event of this reason, and gives its message.
    #[track_caller]
    pub fn await_event(&self, reason: &str) -> String {
        eventually(|| {
            let event = self.list("Event").into_iter().find(|event| event["reason"] == reason);
            event.and_then(|event| Some(event["message"].as_str()?.to_owned())).ok_or(reason)
        })
    }

    /// Runs a command of strew's as the administrator.
    pub fn strew(&self, arguments: &[&str], input: &[Value]) -> crate::Outcome {
        let mut command = strew();
        command.current_dir("/").env("KUBECONFIG", self.admin_kubeconfig());
        crate::Outcome::of(command.args(arguments).args(["-n", &self.name]), &crate::stream(input))
    }

    /// Runs kubectl here as the administrator. The arguments are split at spaces.
    pub fn kubectl(&self, arguments: &str) {
        let mut kubectl = Command::new(provision("kubernetes", "kubectl"));
        succeed(kubectl.env("KUBECONFIG", self.admin_kubeconfig()).args(arguments.split(' ')));
    }

    /// A set's `ErrorOccurred` condition, or null.
    pub fn verdict(&self, set: &str) -> Value {
        let set = self.get("ApplicationSet", set);
        let mut conditions = set["status"]["conditions"].as_array().into_iter().flatten();
        conditions
            .find(|condition| condition["type"] == "ErrorOccurred")
            .cloned()
            .unwrap_or_default()
    }

    #[track_caller]
    pub fn await_up_to_date(&self, set: &str) {
        self.await_verdict(set, "ApplicationSetUpToDate", "");
    }

    #[track_caller]
    pub fn await_verdict(&self, set: &str, reason: &str, message: &str) {
        eventually(|| match self.verdict(set) {
            found
                if found["reason"] == reason
                    && found["message"].as_str().unwrap().contains(message) =>
            {
                Ok(())
            }
            found => Err(format!("{set} has {found}, not {reason} with {message:?}")),
        });
    }

    /// Has the API server ask a controller about this namespace's objects. Each hook is a
    /// `GROUP/VERSION/PLURAL` and the path to ask at.
    pub fn register_webhooks(
        &self,
        controller: &Controller,
        certificate: &str,
        hooks: &[(&str, String)],
    ) {
        let webhooks = hooks.iter().map(|(resource, path)| {
            let [group, version, plural] = resource.split('/').collect::<Vec<_>>()[..] else { panic!("{resource}") };
            let url = format!("https://{}{path}", controller.address("webhooks"));
            json!({
                "name": format!("{plural}.{group}"), "admissionReviewVersions": ["v1"], "sideEffects": "None",
                "failurePolicy": "Ignore",
                "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(certificate)},
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": self.name}},
                "rules": [{"apiGroups": [group], "apiVersions": [version], "operations": ["*"], "resources": [plural]}],
            })
        });
        let configuration =
            json!({"metadata": {"name": self.name}, "webhooks": webhooks.collect::<Value>()});
        let path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
        self.plane.expect(Method::POST, path, &configuration);
    }

    pub fn path(&self, kind: &str) -> String {
        let group = match kind {
            "Application" | "ApplicationSet" | "AppProject" | "AnalysisRun"
            | "AnalysisTemplate" => "apis/argoproj.io/v1alpha1",
            crate::kargo::STAGE
            | "Warehouse"
            | "Freight"
            | "Promotion"
            | "PromotionTask"
            | "Project"
            | "ProjectConfig"
            | "ClusterConfig" => "apis/kargo.akuity.io/v1alpha1",
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
                "apis/admissionregistration.k8s.io/v1"
            }
            "Role" | "RoleBinding" | "ClusterRole" | "ClusterRoleBinding" => {
                "apis/rbac.authorization.k8s.io/v1"
            }
            "Lease" => "apis/coordination.k8s.io/v1",
            "Deployment" | "ControllerRevision" => "apis/apps/v1",
            "NetworkPolicy" => "apis/networking.k8s.io/v1",
            "Decision" => "apis/example.com/v1",
            "Policy" | "PlacementBinding" => "apis/policy.open-cluster-management.io/v1",
            "PolicySet" | "PolicyAutomation" => "apis/policy.open-cluster-management.io/v1beta1",
            "ManagedCluster" => "apis/cluster.open-cluster-management.io/v1",
            "ManagedClusterSet" | "ManagedClusterSetBinding" => {
                "apis/cluster.open-cluster-management.io/v1beta2"
            }
            "AddOnPlacementScore" => "apis/cluster.open-cluster-management.io/v1alpha1",
            "Placement" | "PlacementDecision" => "apis/cluster.open-cluster-management.io/v1beta1",
            "AnsibleJob" => "apis/tower.ansible.com/v1alpha1",
            "CDPipeline" | "Stage" | "Codebase" | "CodebaseImageStream" | "GitServer" => {
                "apis/v2.edp.epam.com/v1"
            }
            "SecretStore" | "ExternalSecret" => "apis/external-secrets.io/v1beta1",
            _ => "api/v1",
        };
        let kind_name = kind.trim_end_matches(".kargo").to_lowercase();
        let plural = kind_name
            .strip_suffix('y')
            .map_or(format!("{kind_name}s"), |stem| format!("{stem}ies"));
        if (kind.contains("Cluster") && kind != "ManagedClusterSetBinding")
            || kind.contains("Webhook")
            || matches!(kind, "Namespace" | "Project")
        {
            return format!("/{group}/{plural}");
        }
        format!("/{group}/namespaces/{}/{plural}", self.name)
    }
}
