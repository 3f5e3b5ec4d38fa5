//! The flags that every command which runs modules shares, and the engine that they describe.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use clap::{Args, value_parser};
use strew_engine::{Engine, Metrics, ModuleFiles, Modules, Store};
use strew_sandbox::{Limits, Sandbox};
use strew_sources::git::{self, Checkout, Git, User};
use strew_sources::http::Http;

#[derive(Args)]
#[command(next_help_heading = "Modules")]
pub struct EngineOptions {
    /// A folder of NAME.wasm files and mounted module ConfigMaps
    #[arg(long, value_name = "DIR", env = "STREW_MODULES_DIR")]
    modules_dir: Option<PathBuf>,

    /// Supply a module; its grants are read from the .yaml file beside it
    #[arg(long = "module", value_name = "NAME=FILE", value_parser = assignment)]
    modules: Vec<(String, PathBuf)>,

    /// Where compiled modules and git mirrors are kept [default: the user's cache]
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

    /// The size of a module, once decompressed
    #[arg(long, value_name = "SIZE", default_value = "64MiB", env = "STREW_MAX_MODULE_SIZE")]
    max_module_size: ByteSize,
}

impl EngineOptions {
    /// Module ConfigMaps are read from `namespace`.
    pub fn build(
        self,
        store: Arc<Store>,
        namespace: &str,
        user: User,
        checkouts: Vec<Checkout>,
    ) -> Result<Arc<Engine>> {
        for (name, file) in &self.modules {
            ensure!(file.is_file(), "--module {name}: {} is not a file", file.display());
        }
        let bytes = |size: ByteSize| usize::try_from(size.as_u64()).unwrap_or(usize::MAX);
        let limits = Limits {
            memory: bytes(self.max_memory),
            cpu: self.max_cpu,
            deadline: self.max_time,
            output: bytes(self.max_output),
            depth: self.max_depth,
            objects: self.max_objects,
            module_size: bytes(self.max_module_size),
        };
        let cache = self.cache_dir.or_else(|| Some(dirs::cache_dir()?.join("strew")));
        let cache =
            std::path::absolute(cache.context("there is no home directory: give --cache-dir")?)?;
        let git = Git::new(git::Settings {
            cache: cache.join("git"),
            checkouts,
            user,
            size_limit: limits.output,
        });
        let http = Http::new(limits.output);
        let sandbox =
            Sandbox::new(limits, &cache.join("modules")).context("cannot start the sandbox")?;
        let files = ModuleFiles { directory: self.modules_dir, named: self.modules };
        let modules =
            Modules::new(sandbox, &store, namespace, files).context("cannot read the modules")?;
        Ok(Arc::new(Engine {
            store,
            modules,
            git: git.into(),
            http: http.into(),
            metrics: Metrics::default(),
        }))
    }
}

/// `NAME=PATH`.
pub fn assignment(text: &str) -> Result<(String, PathBuf), &'static str> {
    match text.split_once('=') {
        Some((name, path)) if !name.is_empty() && !path.is_empty() => {
            Ok((name.to_owned(), path.into()))
        }
        _ => Err("expected a name, '=' and a path"),
    }
}

fn limit(text: &str) -> Result<Duration> {
    let duration = humantime::parse_duration(text)?;
    ensure!(!duration.is_zero() && duration.as_secs() <= 24 * 60 * 60, "expected up to a day");
    Ok(duration)
}
