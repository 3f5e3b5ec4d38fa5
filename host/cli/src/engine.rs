//! The flags that every command which runs modules shares, and the engine that they describe.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, Parser, value_parser};
use strew_engine::{
    DeletionLimits, Engine, Metrics, ModuleFile, ModuleFiles, ModuleSettings, Modules, Purpose,
    Recorder, Shadow, Store, supervisor,
};
use strew_sandbox::{Grants, Limits, Sandbox};
use strew_sources::git::{self, Checkout, Git, User};
use strew_sources::http::Http;
use strew_sources::registry::{ModuleRegistries, PublicKey};

use crate::arguments::{self, Remembered};

#[derive(Parser, Clone)]
#[command(next_help_heading = "Modules", about = None, long_about = None)]
pub struct EngineOptions {
    /// A folder of NAME.wasm files and mounted module ConfigMaps
    #[arg(long, value_name = "DIR", env = "STREW_MODULES_DIR")]
    pub modules_dir: Option<PathBuf>,

    /// Supply a module: a project's folder, or a .wasm file with its .yaml beside it
    #[arg(long = "module", value_name = "NAME=FILE", value_parser = assignment::<PathBuf>)]
    pub modules: Vec<(String, PathBuf)>,

    /// A cosign public key. With any, a ConfigMap's code must be an image that one of them signed
    #[arg(long = "module-key", value_name = "FILE", env = "STREW_MODULE_KEY", value_parser = public_key)]
    pub keys: Vec<PublicKey>,

    /// Registries that modules are pulled from without TLS
    #[arg(long, value_name = "HOSTS", value_delimiter = ',', env = "STREW_PLAIN_HTTP_REGISTRIES")]
    pub plain_http_registries: Vec<String>,

    #[command(flatten)]
    pub trust: Remembered<Trust>,
    #[command(flatten)]
    pub limiting: Limiting,
}

/// Whose modules count.
#[derive(Args, Clone)]
#[command(next_help_heading = "Modules")]
pub struct Trust {
    /// The namespace of the operator's module ConfigMaps [default: strew's own, or Argo CD's]
    #[arg(long, value_name = "NS", env = "STREW_MODULE_NAMESPACE")]
    module_namespace: Option<String>,

    /// Other namespaces whose modules are loaded, for their own parents; * is all
    #[arg(long, value_name = "NAMES", value_delimiter = ',', env = "STREW_TENANT_MODULES")]
    tenant_modules: Vec<String>,

    /// The most that those may be granted, as YAML such as '{clusters: true}'
    #[arg(long, value_name = "YAML", default_value = "{}", env = "STREW_TENANT_GRANTS", value_parser = grants)]
    tenant_grants: Arc<Grants>,

    /// The operator's transforms without which nothing is written
    #[arg(long, value_name = "NAMES", value_delimiter = ',', env = "STREW_REQUIRED_TRANSFORM")]
    required_transform: Vec<String>,
}

/// What modules may use.
#[derive(Args, Clone)]
#[command(next_help_heading = "Modules")]
pub struct Limiting {
    /// Where compiled modules, git mirrors, charts and manifests are kept [default: the user's cache]
    #[arg(long, value_name = "DIR", env = "STREW_CACHE_DIR")]
    cache_dir: Option<PathBuf>,

    /// Memory for one module call
    #[arg(long, value_name = "SIZE", default_value = "256MiB", env = "STREW_MAX_MEMORY")]
    max_memory: ByteSize,

    /// CPU time for one module call
    #[arg(long, value_name = "DURATION", default_value = "10s", env = "STREW_MAX_CPU", value_parser = limit)]
    max_cpu: Duration,

    /// Time for all of one parent's calls and reads
    #[arg(long, value_name = "DURATION", default_value = "120s", env = "STREW_MAX_TIME", value_parser = limit)]
    max_time: Duration,

    /// Time for one run of a promotion step, with the programs that it calls
    #[arg(long, value_name = "DURATION", default_value = "30m", env = "STREW_MAX_STEP_TIME", value_parser = limit)]
    max_step_time: Duration,

    /// What one module call may return, and one read may fetch
    #[arg(long, value_name = "SIZE", default_value = "64MiB", env = "STREW_MAX_OUTPUT")]
    max_output: ByteSize,

    /// How deeply modules may call one another
    #[arg(long, value_name = "N", default_value_t = 16, env = "STREW_MAX_DEPTH")]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(Limits::MAX_DEPTH)))]
    max_depth: u32,

    /// Objects from one parent
    #[arg(long, value_name = "N", default_value_t = 100_000, env = "STREW_MAX_OBJECTS")]
    max_objects: u32,

    /// The size of all of one set's Applications, as JSON
    #[arg(long, value_name = "SIZE", default_value = "256MiB", env = "STREW_MAX_PARENT_SIZE")]
    max_parent_size: ByteSize,

    /// The size of a module, once decompressed
    #[arg(long, value_name = "SIZE", default_value = "64MiB", env = "STREW_MAX_MODULE_SIZE")]
    max_module_size: ByteSize,
}

/// What a command, and no flag, decides about its engine.
pub struct Setting<'a> {
    pub store: Arc<Store>,
    /// Where module ConfigMaps are.
    pub module_store: Arc<Store>,
    /// The operator's, unless a flag names another.
    pub namespace: &'a str,
    pub user: User,
    /// One that other engines share, with all that it has read. Without it, the engine has its own.
    pub git: Option<Arc<Git>>,
    pub purpose: Purpose,
    pub recorder: Option<Arc<Recorder>>,
    pub deletions: DeletionLimits,
    pub http_poll_interval: Duration,
    /// In a shadow: how long a difference must last.
    pub shadow: Option<Duration>,
}

impl<'a> Setting<'a> {
    pub fn new(store: Arc<Store>, namespace: &'a str, user: User) -> Self {
        let (git, recorder, deletions, shadow) = Default::default();
        Self {
            module_store: store.clone(),
            store,
            namespace,
            user,
            git,
            purpose: Purpose::Make,
            http_poll_interval: Duration::ZERO,
            recorder,
            deletions,
            shadow,
        }
    }
}

impl EngineOptions {
    /// As if no flag were given.
    pub fn usual() -> Result<Self> {
        Ok(Self { modules_dir: None, keys: Vec::new(), ..arguments::parse_from(&[])? })
    }

    pub fn build(self, setting: Setting) -> Result<Arc<Engine>> {
        for (name, path) in &self.modules {
            ensure!(
                ModuleFile::at(path).exists(),
                "--module {name}: {} is not a file",
                path.display()
            );
        }
        let Setting {
            store,
            module_store,
            namespace,
            user,
            git,
            purpose,
            recorder,
            deletions,
            http_poll_interval,
            shadow,
        } = setting;
        let (limits, metrics, trust) =
            (self.limiting.limits(), Metrics::default(), self.trust.value);
        let cache = self.limiting.cache()?;
        let git = git.map_or_else(|| self.limiting.git(Vec::new(), user), Ok)?;
        let http = Http::new(limits.output);
        let settings = ModuleSettings {
            built_ins: strew_builtins::MODULES.to_vec(),
            built_in_steps: &strew_builtins::STEPS,
            kinds: crate::apis::matchable_kinds(),
            namespace: trust.module_namespace.unwrap_or_else(|| namespace.to_owned()),
            files: ModuleFiles { directory: self.modules_dir, named: self.modules },
            tenants: trust.tenant_modules,
            ceiling: trust.tenant_grants,
            required: trust.required_transform,
            keys: self.keys,
            registries: ModuleRegistries {
                plain_http: self.plain_http_registries,
                timeout: limits.deadline,
            },
        };
        let sandbox = Sandbox::new(limits, &cache.join("modules"), supervisor::spawn_ticker)
            .context("cannot start the sandbox")?;
        let modules = Modules::new(sandbox, module_store, metrics.clone(), settings)
            .context("cannot read the modules")?;
        let shadow = shadow.map(|grace| Shadow::start(grace, &metrics)).transpose()?;
        Ok(Arc::new(Engine {
            store,
            modules,
            git,
            http: http.into(),
            metrics,
            purpose,
            recorder,
            deletions,
            http_poll_interval,
            shadow,
            awaited: Default::default(),
        }))
    }
}

impl Limiting {
    /// The directory in which things are kept between runs.
    pub fn cache(&self) -> Result<PathBuf> {
        let cache = self.cache_dir.clone().or_else(|| Some(dirs::cache_dir()?.join("strew")));
        Ok(std::path::absolute(cache.context("there is no home directory: give --cache-dir")?)?)
    }

    pub fn git(&self, checkouts: Vec<Checkout>, user: User) -> Result<Arc<Git>> {
        let (cache, size_limit) = (self.cache()?.join("git"), self.limits().output);
        Ok(Arc::new(Git::new(git::Settings { cache, checkouts, user, size_limit })))
    }

    pub fn limits(&self) -> Limits {
        let bytes = |size: ByteSize| usize::try_from(size.as_u64()).unwrap_or(usize::MAX);
        Limits {
            memory: bytes(self.max_memory),
            cpu: self.max_cpu,
            deadline: self.max_time,
            step_deadline: self.max_step_time,
            output: bytes(self.max_output),
            depth: self.max_depth,
            objects: self.max_objects,
            parent_size: bytes(self.max_parent_size),
            module_size: bytes(self.max_module_size),
        }
    }
}

/// `NAME=VALUE`.
pub fn assignment<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    match text.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() => {
            Ok((name.to_owned(), path.into()))
        }
        _ => Err("expected a name, '=' and a value"),
    }
}

pub fn up_to_a_day(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(duration.as_secs() <= 24 * 60 * 60, "expected up to a day");
    Ok(duration)
}

fn limit(text: &str) -> Result<Duration> {
    let duration = up_to_a_day(text)?;
    ensure!(!duration.is_zero(), "expected more than 0, and up to a day");
    Ok(duration)
}

fn public_key(path: &str) -> Result<PublicKey> {
    PublicKey::from_pem(&std::fs::read(path)?)
        .context("expected an ECDSA P-256 public key in PEM, such as cosign.pub")
}

fn grants(yaml: &str) -> Result<Arc<Grants>> {
    Ok(serde_json::from_value(go_yaml::from_slice(yaml.as_bytes())?)?)
}
