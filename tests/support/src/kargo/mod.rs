//! A Kargo Project, and the git server, registry and web server that it draws on.

pub mod cases;
pub mod deliveries;
mod peer;
mod pulls;
pub mod quickstart;
mod world;

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::Method;
use serde_json::{Value, json};

pub use self::peer::start_kargo;
pub use self::world::{PASSWORD, World};
use crate::*;

pub const VERSION: &str = "kargo.akuity.io/v1alpha1";
/// How [`Namespace`] tells Kargo's from KubeRocketCI's.
pub const STAGE: &str = "Stage.kargo";
/// Steps that the validating webhook refuses.
const RESERVED_ALIAS: &str = "[{uses: fail, as: step-1}]";

/// Its namespace also stands for Kargo's own and for Argo CD's.
pub struct Project<'a> {
    pub namespace: Namespace<'a>,
    pub world: &'a World,
    /// Tests that share an API server have a shard each.
    pub shard: String,
    pub scratch: Folder,
    /// The port, the folder and the certificate of its webhooks.
    hooks: OnceLock<(u16, Folder, String)>,
}

/// An object of Kargo's, from its other fields in YAML.
pub fn object(kind: &str, name: &str, fields: &str) -> Value {
    with(json!({"apiVersion": VERSION, "kind": kind, "metadata": {"name": name}}), fields)
}

/// A Stage that takes Freight from the Warehouse `app`.
pub fn stage(name: &str, sources: &str, steps: &str) -> Value {
    let mut stage = object(
        "Stage",
        name,
        &format!(
            "spec: {{requestedFreight: [{{origin: {{kind: Warehouse, name: app}}, sources: {sources}}}]}}"
        ),
    );
    if !steps.is_empty() {
        stage["spec"]["promotionTemplate"] = json!({"spec": {"steps": yaml(steps)}});
    }
    stage
}

/// The chart's objects for a standalone installation, with webhooks that trust a certificate.
pub fn standalone_chart(namespace: &str) -> Vec<Value> {
    static CHART: LazyLock<String> = LazyLock::new(|| {
        let values = "api=promotion,admission.enabled=true,admission.secretName=tls,admission.caBundle=x,sharedResourcesNamespace=the-namespace";
        chart("the-namespace", values).exits(0).stdout.clone()
    });
    documents(&CHART.replace("the-namespace", namespace))
}

impl<'a> Project<'a> {
    pub fn new(world: &'a World) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("project-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Self { shard: name.clone(), ..Self::on(ControlPlane::shared(), world, &name) }
    }

    pub fn on(plane: &'a ControlPlane, world: &'a World, name: &str) -> Self {
        let namespace = Namespace::create(plane, name.into());
        namespace.patch("Namespace", name, "metadata: {labels: {kargo.akuity.io/project: 'true'}}");
        let is_hook = |object: &Value| object["kind"].as_str().unwrap().contains("Webhook");
        namespace.apply(
            &standalone_chart(name)
                .into_iter()
                .filter(|object| !is_hook(object))
                .collect::<Vec<_>>(),
        );
        namespace.apply(&world.credentials());
        Self {
            namespace,
            world,
            shard: String::new(),
            scratch: Folder::with(&[]),
            hooks: OnceLock::new(),
        }
    }

    /// Another Project under the same controller.
    pub fn beside(&self, name: &str) -> Self {
        let namespace = Namespace { name: name.into(), plane: self.namespace.plane };
        Self {
            namespace,
            world: self.world,
            shard: self.shard.clone(),
            scratch: Folder::with(&[]),
            hooks: OnceLock::new(),
        }
    }

    /// What strew and Kargo are both told.
    pub fn configure<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        let tools = ["helm", "kustomize"]
            .map(|program| provision("tools", program).parent().unwrap().display().to_string());
        command.env("PATH", format!("{}:{}", tools.join(":"), path().display()));
        command
            .envs(["KARGO_NAMESPACE", "ARGOCD_NAMESPACE"].map(|name| (name, &self.namespace.name)));
        command
            .envs(["SSL_CERT_FILE", "GIT_SSL_CAINFO"].map(|name| (name, self.world.certificate())));
        command
            .env("SHARD_NAME", &self.shard)
            .env("TMPDIR", self.scratch.path())
            .env("KUBECONFIG", self.namespace.kubeconfig());
        command.envs([
            ("LOG_FORMAT", "JSON"),
            ("ROLLOUTS_INTEGRATION_ENABLED", "true"),
            ("IMAGE_REGISTRY_RATE_LIMIT", "1000"),
        ])
    }

    /// `strew run promotion`, as the chart's ServiceAccount, without webhooks.
    pub fn controller(&self) -> Command {
        let mut command = strew();
        command.args([
            "run",
            "promotion",
            "--metrics-bind-address=127.0.0.1:0",
            "--health-probe-bind-address=127.0.0.1:0",
        ]);
        self.configure(&mut command);
        command
    }

    /// The same, with webhook receivers once it is [standalone](Self::launch).
    pub fn receiving_controller(&self) -> Command {
        let mut command = self.controller();
        command.arg("--receivers-bind-address=127.0.0.1:0");
        command.env("EXTERNAL_WEBHOOK_SERVER_BASE_URL", deliveries::BASE_URL);
        command
    }

    pub fn start(&self) -> Controller {
        self.launch(&mut self.controller())
    }

    /// Standalone. Returns once the API server calls its webhooks.
    pub fn launch(&self, command: &mut Command) -> Controller {
        let (port, folder) = self.webhook_identity();
        command
            .args([
                "--standalone",
                &format!("--webhook-bind-address=127.0.0.1:{port}"),
                "--webhook-cert-path",
            ])
            .arg(folder.path());
        let controller = self.namespace.launch(command);
        self.register_webhooks();
        controller
    }

    pub fn webhook_identity(&self) -> (u16, &Folder) {
        let (port, folder, _) = self.hooks.get_or_init(|| {
            let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
            let certificate = identity.cert.pem();
            (
                free_port(),
                Folder::with(&[
                    ("tls.crt", &certificate),
                    ("tls.key", &identity.signing_key.serialize_pem()),
                ]),
                certificate,
            )
        });
        (*port, folder)
    }

    pub fn register_webhooks(&self) {
        let (port, _, certificate) = self.hooks.get().unwrap();
        for mut configuration in self.webhook_configurations() {
            for hook in configuration["webhooks"].as_array_mut().unwrap() {
                let url = format!(
                    "https://127.0.0.1:{port}{}",
                    hook["clientConfig"]["service"]["path"].as_str().unwrap()
                );
                hook["clientConfig"] =
                    json!({"url": url, "caBundle": BASE64_STANDARD.encode(certificate)});
                if !self.shard.is_empty() {
                    hook["namespaceSelector"] = json!({"matchLabels": {"kubernetes.io/metadata.name": self.namespace.name}});
                }
            }
            self.namespace.apply(&[configuration]);
        }
        becomes(|| self.probe("")["metadata"]["labels"]["kargo.akuity.io/shard"].take(), "probe");
        becomes(|| self.probe(RESERVED_ALIAS).to_string().contains("reserved"), true);
    }

    /// Returns once the API server lets in what the webhooks would refuse.
    pub fn unregister_webhooks(&self) {
        for configuration in self.webhook_configurations() {
            self.namespace
                .delete(configuration["kind"].as_str().unwrap(), &name_of(&configuration));
        }
        becomes(|| self.probe(RESERVED_ALIAS)["kind"].take(), "Stage");
        becomes(|| self.probe("")["metadata"]["labels"].take(), Value::Null);
    }

    fn webhook_configurations(&self) -> impl Iterator<Item = Value> {
        let chart = standalone_chart(&self.namespace.name);
        chart.into_iter().filter(|object| object["webhooks"].is_array())
    }

    /// The API server's answer to a dry run that creates a Stage of these steps.
    fn probe(&self, steps: &str) -> Value {
        let probe = with(stage("probe", "{direct: true}", steps), "spec: {shard: probe}");
        let path = format!("{}?dryRun=All", self.namespace.path(STAGE));
        self.namespace.plane.request(Method::POST, &path, &probe).1
    }

    /// With the world's addresses in place of their names, and in this Project's shard.
    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        objects.iter().for_each(|object| drop(self.try_apply(object).unwrap()));
    }

    pub fn try_apply(&self, object: &Value) -> Result<Value, String> {
        let mut object: Value =
            serde_json::from_str(&self.world.fill(&object.to_string())).unwrap();
        if !self.shard.is_empty()
            && (object["kind"] == "Stage" || object["kind"] == "Warehouse")
            && object["spec"]["shard"].is_null()
        {
            object["spec"]["shard"] = json!(self.shard);
            object["metadata"]["labels"]["kargo.akuity.io/shard"] = json!(self.shard);
        }
        self.namespace.try_apply(&object)
    }

    /// Creates an object, as soon as the webhooks' caches let it in.
    #[track_caller]
    pub fn submit(&self, object: &Value, query: &str) -> Value {
        let path = self.namespace.path(object["kind"].as_str().unwrap()) + query;
        eventually(|| match self.namespace.plane.request(Method::POST, &path, object) {
            (status, stored) if status.is_success() => Ok(stored),
            refusal => Err(refusal),
        })
    }

    /// Subscribes the Warehouse `app` to the image `app`, and gives its first Freight.
    pub fn supply(&self) -> String {
        self.apply(&[object(
            "Warehouse",
            "app",
            "spec: {interval: 1h, subscriptions: [{image: {repoURL: $REGISTRY/app}}]}",
        )]);
        self.await_text("Warehouse", "app", "/status/lastFreightID")
    }

    /// Pushes a tag of the image `app`, and gives the Freight that comes of it.
    pub fn release(&self, tag: &str) -> String {
        let second = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
        let earlier = second();
        self.world.registry.push_image("app", tag, "2024-06-01T00:00:00Z");
        // Freight of the same second is ordered by name, so this might not count as the newest.
        crate::becomes(|| second() > earlier, true);
        self.annotate("Warehouse", "app", "refresh", tag);
        self.await_freight_of(tag)
    }

    fn await_freight_of(&self, tag: &str) -> String {
        eventually(|| {
            self.namespace
                .list("Freight")
                .iter()
                .find(|freight| freight["images"][0]["tag"] == tag)
                .map(name_of)
                .ok_or(tag)
        })
    }

    pub fn annotate(&self, kind: &str, name: &str, key: &str, value: &str) {
        self.namespace.patch(
            kind,
            name,
            &json!({"metadata": {"annotations": {format!("kargo.akuity.io/{key}"): value}}})
                .to_string(),
        );
    }

    pub fn set_status(&self, kind: &str, name: &str, status: Value) {
        let has_subresource = self
            .namespace
            .plane
            .request(
                Method::GET,
                &format!("{}/{name}/status", self.namespace.path(kind)),
                &Value::Null,
            )
            .0
            .is_success();
        self.namespace.patch(
            kind,
            &format!("{name}{}", if has_subresource { "/status" } else { "" }),
            &json!({"status": status}).to_string(),
        );
    }

    /// Runs `strew promote`, and gives the Promotion's name. A webhook's cache may lag behind.
    #[track_caller]
    pub fn promote(&self, stage: &str, freight: &str) -> String {
        eventually(|| match self.namespace.strew(&["promote", stage, freight], &[]) {
            Outcome { code: 0, stdout, .. } => Ok(stdout.trim_end().to_owned()),
            refused => Err(refused.stderr),
        })
    }

    /// Where this Project's controller keeps a Promotion's files.
    pub fn work_dir(&self, promotion: &str) -> PathBuf {
        let uid = self.await_text("Promotion", promotion, "/metadata/uid");
        self.scratch.path().join(format!("strew-promotion-{uid}"))
    }

    /// The status of a Promotion, once it is over.
    #[track_caller]
    pub fn outcome(&self, promotion: &str) -> Value {
        self.await_text("Promotion", promotion, "/status/finishedAt");
        self.namespace.get("Promotion", promotion)["status"].take()
    }

    #[track_caller]
    pub fn await_success(&self, promotion: &str) -> Value {
        let status = self.outcome(promotion);
        assert_eq!(status["phase"], "Succeeded", "{status:#}");
        status
    }

    /// Waits until there is text at a pointer, and gives it.
    #[track_caller]
    pub fn await_text(&self, kind: &str, name: &str, pointer: &str) -> String {
        self.await_words(kind, name, pointer, "")
    }

    #[track_caller]
    pub fn await_words(&self, kind: &str, name: &str, pointer: &str, words: &str) -> String {
        eventually(|| {
            let object = self.namespace.get(kind, name);
            let text =
                object.pointer(pointer).and_then(Value::as_str).filter(|text| text.contains(words));
            text.map(str::to_owned)
                .ok_or_else(|| format!("no {words:?} at {pointer} in {name}: {}", object["status"]))
        })
    }

    /// Waits for a condition to have a reason, and gives its message.
    #[track_caller]
    pub fn await_reason(&self, kind: &str, name: &str, condition: &str, reason: &str) -> String {
        eventually(|| {
            let status = self.namespace.get(kind, name)["status"].take();
            let found = status["conditions"]
                .as_array()
                .into_iter()
                .flatten()
                .find(|it| it["type"] == condition && it["reason"] == reason);
            found
                .map(|it| it["message"].as_str().unwrap().to_owned())
                .ok_or_else(|| format!("{name} is not {reason}: {status}"))
        })
    }

    #[track_caller]
    pub fn await_verified(&self, stage: &str, freight: &str) {
        self.await_text("Freight", freight, &format!("/status/verifiedIn/{stage}/verifiedAt"));
    }

    /// The names of a Stage's Freight from one Warehouse, the latest first.
    pub fn history(&self, stage: &str, warehouse: &str) -> Vec<String> {
        let history = self.namespace.get(STAGE, stage)["status"]["freightHistory"].take();
        history
            .as_array()
            .into_iter()
            .flatten()
            .map(|it| {
                it["items"][format!("Warehouse/{warehouse}")]["name"].as_str().unwrap().to_owned()
            })
            .collect()
    }

    pub fn auto_promote(&self, pattern: &str) {
        let policies = format!(
            "spec: {{promotionPolicies: [{{stageSelector: {{name: '{pattern}'}}, autoPromotionEnabled: true}}]}}"
        );
        self.apply(&[object("ProjectConfig", &self.namespace.name, &policies)]);
    }
}
