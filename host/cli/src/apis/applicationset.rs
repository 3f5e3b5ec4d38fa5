//! In place of Argo CD's ApplicationSet controller.

use std::collections::HashSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use clap::Args;
use serde_json::Value;
use strew_applicationset::{APPLICATION_SET, Options, RepoServer, Tuning, Webhook};
use strew_engine::{Key, Kind, Object, RateLimiter, Source, WriteOptions};
use tracing::Level;

use super::render::{RenderContext, Renderer};
use super::run::{Apis, Launch, Tls};
use super::{Api, Kinds, Manager, ParentStatus};
use crate::connect::Overrides;
use crate::logging::{self, Format};
use crate::serve::{Endpoint, Endpoints, Process, ProcessOptions, Profile, Profiler};

pub struct ApplicationSets;

static KINDS: Kinds = Kinds {
    main: APPLICATION_SET,
    parents: &[APPLICATION_SET],
    children: &["Application"],
    gated: &["ApplicationSet"],
    staged: &[APPLICATION_SET],
    deployers: &["Application"],
    templates: &["spec.template", "spec.generators"],
    inputs: &["AppProject", "Secret", "ConfigMap"],
    cluster_scoped: &[],
    extended: &[APPLICATION_SET],
    short_names: &[
        ("Application", &["applications", "app", "apps"]),
        ("ApplicationSet", &["applicationsets", "appset", "appsets"]),
        ("ConfigMap", &["configmaps", "cm"]),
        ("Secret", &["secrets"]),
    ],
    keywords: &["argoproj.io", "argocd"],
};

pub struct Settings {
    pub options: Options,
    pub tuning: Tuning,
    /// Without one, git is read directly.
    pub repo_server: Option<RepoServer>,
}

impl Api for ApplicationSets {
    type Settings = Settings;

    fn name(&self) -> &'static str {
        "applicationset"
    }

    fn kinds(&self) -> &'static Kinds {
        &KINDS
    }

    fn crds(&self) -> Vec<Value> {
        strew_applicationset::crds()
    }

    async fn manager(settings: Settings, process: &Process) -> Result<Arc<dyn Manager>> {
        let mut resolved = settings.options.resolve(&process.namespace, None)?;
        resolved.repo_server = settings.repo_server;
        let (engine, writer) = (process.engine.clone(), process.writer.clone());
        Ok(strew_applicationset::Operator::new(engine, writer, resolved, settings.tuning)?)
    }

    fn shareable_sources(settings: &Settings, process: &Process) -> Vec<Source> {
        vec![settings.tuning.application_source(&process.namespace)]
    }

    fn fleet(&self, namespace: &str) -> Vec<Source> {
        strew_applicationset::fleet(namespace)
    }

    fn summary(&self, child: &Object) -> Option<[String; 2]> {
        strew_applicationset::summary(child)
    }

    fn cluster_of(&self, child: &Object) -> Option<String> {
        strew_applicationset::cluster_of(child)
    }

    fn takes_workloads(&self, child: &Object) -> bool {
        strew_applicationset::takes_workloads(child)
    }

    fn reported(&self, namespace: Option<&str>) -> Vec<Source> {
        vec![Source::new(APPLICATION_SET, namespace)]
    }

    fn parent_status(&self, set: &Object) -> Result<ParentStatus, strew_sandbox::Error> {
        let status: strew_applicationset::Status = set.status()?;
        let error = status.error().filter(|error| Some(*error) != status.hold());
        let [error, held_deletions, freeze] =
            [error, status.hold(), status.freeze()].map(|it| it.map(str::to_owned));
        Ok(ParentStatus { error, held_deletions, freeze, ..ParentStatus::of(set) })
    }

    fn children_keep_history(&self) -> bool {
        true
    }

    fn adopt(&self, child: &mut Object, parent: &Object) {
        if parent.kind.is(&APPLICATION_SET) {
            child.metadata.owner_references = vec![parent.as_controller()];
        }
    }

    fn guess_kind(&self, document: &Value) -> Option<&'static str> {
        document.pointer("/spec/generators").map(|_| "ApplicationSet")
    }

    fn default_namespace(&self, object: &Object) -> Option<&'static str> {
        strew_applicationset::lives_with_argocd(object).then_some("argocd")
    }

    fn infer_namespace<'a>(&self, objects: &'a [Object]) -> Option<&'a str> {
        strew_applicationset::infer_namespace(objects)
    }

    fn export(&self, live: &Object, exported: &mut Object) {
        // A role lists its tokens.
        if live.kind.name == "AppProject" {
            let mut spec: serde_json::Map<_, _> = live.get("spec").unwrap_or_default();
            spec.remove("roles");
            exported.set("spec", &spec);
        }
    }

    fn annotations(&self) -> &'static [(&'static str, &'static str)] {
        &[(strew_applicationset::SKIP_ANNOTATION, "one bad row would fail them all")]
    }

    fn custom_modules(&self, spec: &Value, config_maps: &HashSet<&str>) -> Vec<String> {
        let generators = spec["generators"].as_array().into_iter().flatten();
        let modules = generators.flat_map(|generator| {
            let plugin = generator.pointer("/plugin/configMapRef/name").and_then(Value::as_str);
            // A plugin that has an ordinary ConfigMap is an HTTP service.
            let own = plugin.filter(|name| !config_maps.contains(name));
            let nested =
                ["matrix", "merge"].map(|it| self.custom_modules(&generator[it], config_maps));
            own.map(|name| format!("generator {name}")).into_iter().chain(nested.concat())
        });
        modules.collect()
    }
}

impl Manager for strew_applicationset::Operator {
    fn is_synced(&self) -> bool {
        self.is_ready()
    }

    fn start(self: Arc<Self>) -> io::Result<()> {
        Self::start(self)
    }

    fn webhooks(self: Arc<Self>) -> io::Result<Router> {
        let webhook = Webhook::start(self)?;
        let receive = move |headers: HeaderMap, body: Bytes| async move {
            let reply = tokio::task::spawn_blocking(move || webhook.receive(&headers, &body));
            reply.await.map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)
        };
        let routes = Router::new().route("/api/webhook", post(receive));
        Ok(routes.layer(DefaultBodyLimit::max(Webhook::BODY_LIMIT)))
    }
}

#[derive(Args, Clone)]
#[group(id = "applicationset rendering")]
pub struct RenderOptions {
    #[command(flatten)]
    options: Options,
}

impl RenderOptions {
    pub fn renderer(
        self,
        RenderContext { engine, namespace, .. }: &RenderContext,
    ) -> Result<Renderer> {
        let source = Source::new(Kind::CONFIG_MAP, Some(namespace)).named(Options::CONFIG_MAP);
        let reader = engine.untracked_reader(Instant::now());
        let parameters =
            reader.get(&source, Key::new(namespace, Options::CONFIG_MAP), Object::same_content);
        let parameters = parameters?;
        let (engine, settings) =
            (engine.clone(), Arc::new(self.options.resolve(namespace, parameters.as_deref())?));
        Ok(Box::new(move |set, since| strew_applicationset::render(&engine, &settings, set, since)))
    }
}

#[derive(Args)]
pub struct Flags {
    /// Argo CD's namespace [default: the pod's, or the kubeconfig context's]
    #[arg(short, long, value_name = "NS")]
    namespace: Option<String>,

    /// Where /metrics is served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8080")]
    metrics_addr: String,

    /// Where /healthz and /readyz are served; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    probe_addr: String,

    /// Where git servers' webhooks are taken, at /api/webhook; 0 is nowhere
    #[arg(long, value_name = "ADDRESS", default_value = ":7000")]
    webhook_addr: String,

    /// Profiles are served at /debug/pprof/ while this file says `true`
    #[arg(long, value_name = "FILE", default_value = "/home/argocd/params/profiler.enabled")]
    #[arg(env = "ARGOCD_ENABLE_PROFILER_FILE_PATH")]
    profiler_switch: PathBuf,

    /// Have the API server check each write, and keep none
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_DRY_RUN")]
    dry_run: Option<bool>,

    /// Writes a second; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 50.0, env = "ARGOCD_K8S_CLIENT_QPS")]
    client_qps: f64,

    /// Writes that may be made at once, beyond that rate [default: twice the rate]
    #[arg(long, value_name = "N", env = "ARGOCD_K8S_CLIENT_BURST")]
    client_burst: Option<u32>,

    /// Set when strew is started as argocd-applicationset-controller
    #[arg(long, hide = true)]
    as_upstream: bool,

    /// Write only while holding a Lease, so that there can be several replicas
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_LEADER_ELECTION")]
    enable_leader_election: Option<bool>,

    /// The name of that Lease
    #[arg(long, value_name = "NAME", default_value = strew_applicationset::LEASE)]
    leader_election_id: String,

    /// How each line of the log is written
    #[arg(
        long,
        default_value = "json",
        env = "ARGOCD_APPLICATIONSET_CONTROLLER_LOGFORMAT",
        ignore_case = true
    )]
    logformat: Format,

    /// One of trace, debug, info, warn and error
    #[arg(long, default_value = "info", env = "ARGOCD_APPLICATIONSET_CONTROLLER_LOGLEVEL")]
    loglevel: Level,

    /// Log at the debug level, whatever --loglevel says
    #[arg(long, env = "ARGOCD_APPLICATIONSET_CONTROLLER_DEBUG")]
    debug: Option<bool>,

    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    repo_server: RepoServer,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    tuning: Tuning,
    #[command(flatten)]
    process: ProcessOptions,
}

impl Flags {
    pub fn into_launch(mut self) -> Launch {
        let level = if self.debug == Some(true) { Level::DEBUG } else { self.loglevel };
        logging::install(self.logformat, level);
        self.process.connection.overrides = self.overrides;
        let repo_server =
            Some(self.repo_server).filter(|server| self.as_upstream || server.is_given());
        let settings = Settings { options: self.options, tuning: self.tuning, repo_server };
        let burst = self.client_burst.unwrap_or((2.0 * self.client_qps) as u32);
        Launch {
            process: self.process,
            namespace: self.namespace,
            apis: Apis::only(ApplicationSets.with(settings)),
            writes: WriteOptions {
                rate_limiter: RateLimiter::new(self.client_qps, burst),
                dry_run: self.dry_run == Some(true),
            },
            lease: (self.enable_leader_election == Some(true)).then_some(self.leader_election_id),
            endpoints: Endpoints {
                metrics: Endpoint::plain(self.metrics_addr),
                webhooks: Endpoint::plain(self.webhook_addr),
                profiler: Profiler::Switched(self.profiler_switch),
                ..Endpoints::probes_at(self.probe_addr)
            },
            tls: Tls::Given(Profile::default()),
        }
    }
}
