//! Evaluates parents without writing anything. Every command but `run` comes here.

mod pairs;
mod problems;
mod target;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use strew_engine::{
    ApiError, ApiServer, Engine, Filter, Forecast, MODULE_LABEL, Object, Purpose, Recorder,
    Rendering, Source, Store,
};
use strew_policy::Clusters;
use strew_sources::git::{self, Checkout, Git, User};
use tokio::runtime::Runtime;

pub use self::problems::{
    children_of, report_forecasts, report_input, report_nothing, report_problems,
    report_problems_of,
};
pub use self::target::Target;
use crate::apis::{APIS, RenderContext, RenderOptions, parent_kinds};
use crate::arguments::Remembered;
use crate::connect::Connection;
use crate::engine::{EngineOptions, Setting, assignment};
use crate::fleet::OWN_FILES;
use crate::input::{Files, Input, InputOptions};
use crate::parallel::{in_parallel, on_deep_stack};

/// Where the parents, and all that they read, come from.
#[derive(Args, Clone)]
#[command(next_help_heading = "Input")]
pub struct Sources {
    /// Answer a git URL from a local directory
    #[arg(long = "repo", value_name = "URL=DIR", value_parser = assignment::<PathBuf>)]
    pub repositories: Vec<(String, PathBuf)>,

    /// Read whatever the files lack from the cluster, parents too; nothing is written
    #[arg(long)]
    pub live: bool,

    /// Argo CD's namespace [default: that of the files' clusters or projects]
    #[arg(long, value_name = "NS")]
    argocd_namespace: Option<String>,

    #[command(flatten)]
    pub input: InputOptions,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    pub apis: Remembered<RenderOptions>,
    #[command(flatten)]
    pub engine: EngineOptions,

    #[arg(skip)]
    pub clusters: Clusters,
    /// With `--live`, once it has been connected to.
    #[arg(skip)]
    server: Arc<OnceLock<ApiServer>>,
}

impl Sources {
    /// The files that the user named.
    pub fn files(&self) -> Result<Files> {
        ensure!(self.live || !self.input.paths.is_empty(), "name a PATH, or use --live");
        self.input.files(None, None)
    }

    /// With `--live`, the cluster.
    pub fn server(&self) -> Result<Option<&ApiServer>> {
        ensure!(self.live || !self.connection.is_given(), "--kubeconfig and --context need --live");
        if self.live && self.server.get().is_none() {
            self.server.set(connect(&self.connection)?).ok();
        }
        Ok(self.server.get())
    }

    /// Builds the engine of a render, over the objects that it takes from the input. `earlier` has
    /// the forecasts before a change.
    pub fn render_context(
        &self,
        input: &mut Input,
        git: Arc<Git>,
        purpose: Purpose,
        recorder: Option<Arc<Recorder>>,
        earlier: &[Forecast],
    ) -> Result<RenderContext> {
        let namespace = self.namespace_of(&input.objects);
        let modules: Vec<_> =
            input.objects.iter().filter(|it| it.label(MODULE_LABEL).is_some()).cloned().collect();

        let store = Store::of_changed_files(
            std::mem::take(&mut input.objects),
            input.deleted.clone(),
            self.server()?.cloned(),
        );
        let setting = Setting {
            git: Some(git),
            purpose,
            recorder,
            ..Setting::new(store, &namespace, User::Person)
        };
        let engine = self.engine.clone().build(setting)?;
        for module in modules.iter().filter(|module| !engine.store.has_read(module)) {
            tracing::warn!(
                "{module} is not loaded: a module is a ConfigMap in --module-namespace or \
                 --tenant-modules"
            );
        }
        let forecasts =
            on_deep_stack(|| APIS.iter().flat_map(|api| api.forecast(&engine, earlier)).collect())?;
        Ok(RenderContext { engine, namespace, forecasts, clusters: self.clusters.clone() })
    }

    /// Argo CD's namespace: the one that was named, or else the one that some objects suggest.
    pub fn namespace_of(&self, objects: &[Object]) -> String {
        let inferred = || APIS.iter().find_map(|api| api.infer_namespace(objects));
        let namespace = self.argocd_namespace.as_deref().or_else(inferred);
        namespace.or(self.input.namespace.as_deref()).unwrap_or("argocd").to_owned()
    }

    /// The directories that the user named, and then the checkout that they stand in.
    pub fn checkouts(&self) -> Result<Vec<Checkout>> {
        let mut checkouts = Vec::new();
        for (url, directory) in &self.repositories {
            ensure!(
                directory.is_dir(),
                "--repo {}: {} is not a directory",
                git::redact(url),
                directory.display()
            );
            checkouts.push(Checkout::new(url.clone(), directory.clone()));
        }
        checkouts.extend(git::remotes_of_checkout(Path::new("."))?);
        Ok(checkouts)
    }

    /// Reads git as the user, from these directories where they answer.
    pub fn git(&self, checkouts: Vec<Checkout>) -> Result<Arc<Git>> {
        self.engine.limiting.git(checkouts, User::Person)
    }

    /// Reads the files and builds their context. None if they cannot be used, which has been reported.
    pub fn open(
        &self,
        purpose: Purpose,
        recorder: Option<Arc<Recorder>>,
    ) -> Result<Option<(Input, RenderContext)>> {
        let Files { contents, pipelines, .. } = self.files()?;
        let mut input = Input::of(contents, pipelines, self.server()?);
        if !report_input(&input, self.live) {
            return Ok(None);
        }
        let context =
            self.render_context(&mut input, self.git(self.checkouts()?)?, purpose, recorder, &[])?;
        if input.parents.is_empty() && input.broken_parents.is_empty() {
            input.parents = self.live_parents(&context.engine)?;
        }
        Ok(Some((input, context)))
    }

    /// Renders some parents, and then the parents that they make.
    pub fn predict(
        &self,
        context: &RenderContext,
        parents: Vec<Arc<Object>>,
    ) -> Result<Vec<Rendering>> {
        follow_chains(parents, self.apis.value.clone(), context)
    }

    /// Renders these parents as the cluster has them, over nothing but the cluster. Those that it
    /// lacks are left out.
    pub fn predict_deployed(
        &self,
        parents: &[&Arc<Object>],
        namespace: &str,
    ) -> Result<Vec<Rendering>> {
        if parents.is_empty() {
            return Ok(Vec::new());
        }
        let cluster = self.in_namespace(namespace);
        let context = cluster.render_context(
            &mut Input::default(),
            self.git(self.checkouts()?)?,
            Purpose::Make,
            None,
            &[],
        )?;
        let sources: HashSet<_> =
            parents.iter().map(|it| Source::new(it.kind.clone(), Some(it.namespace()))).collect();
        let wanted: HashSet<_> = parents.iter().map(|it| (&it.kind.name, it.key())).collect();
        let mut deployed = list_all(&context.engine, sources.into_iter())?;
        deployed.retain(|it| wanted.contains(&(&it.kind.name, it.key())));
        follow_chains(deployed, self.apis.value.clone(), &context)
    }

    /// The same, with Argo CD's namespace settled.
    pub fn in_namespace(&self, namespace: &str) -> Self {
        Self { argocd_namespace: Some(namespace.into()), ..self.clone() }
    }

    /// Those of the namespace that was named, or of all.
    pub fn live_parents(&self, engine: &Engine) -> Result<Vec<Arc<Object>>> {
        let kinds = parent_kinds();
        let sources = kinds.map(|kind| Source::new(kind.clone(), self.input.namespace.as_deref()));
        list_all(engine, sources)
    }

    /// Says which checkouts have been read, and which of two definitions.
    pub fn remark_on_reads(&self, engine: &Engine, input: &Input) {
        let unnamed = engine.git.checkouts().iter().skip(self.repositories.len());
        let remotes = unnamed.filter(|checkout| !checkout.url().starts_with(OWN_FILES));
        for checkout in remotes.filter(|checkout| checkout.was_used() && checkout.is_working_tree())
        {
            let (url, directory) = (git::redact(checkout.url()), checkout.directory().display());
            tracing::info!(
                "{url} was read from the checkout in {directory}, uncommitted edits included"
            );
        }
        for (object, [earlier, later]) in
            input.contested.iter().filter(|(object, _)| engine.store.has_read(object))
        {
            let (earlier, later) = (&earlier.file.name, &later.file.name);
            tracing::warn!("{object} differs between {earlier} and {later}; the second was used");
        }
    }
}

/// An engine that reads only the cluster, as it is now.
pub fn live_engine(connection: &Connection, namespace: &str) -> Result<Arc<Engine>> {
    let store = Store::of_files(Vec::new(), Some(connect(connection)?));
    EngineOptions::usual()?.build(Setting::new(store, namespace, User::Person))
}

/// The runtime that carries its requests lasts as long as the process.
pub fn connect(connection: &Connection) -> Result<ApiServer> {
    Box::leak(Box::new(Runtime::new()?)).block_on(connection.connect())
}

/// A kind that the cluster lacks has no objects.
pub fn list_all(
    engine: &Engine,
    sources: impl Iterator<Item = Source>,
) -> Result<Vec<Arc<Object>>> {
    let (reader, mut objects) = (engine.untracked_reader(Instant::now()), Vec::new());
    for source in sources {
        if !matches!(engine.store.is_namespaced(&source.kind), Err(ApiError::NoSuchKind(_))) {
            let found = reader.list(&source, Filter::All, Object::same_content);
            objects.extend(found?);
        }
    }
    Ok(objects)
}

pub fn is_parent(object: &Object) -> bool {
    APIS.iter().any(|api| api.kinds().is_parent(&object.kind))
}

fn follow_chains(
    mut parents: Vec<Arc<Object>>,
    apis: RenderOptions,
    context: &RenderContext,
) -> Result<Vec<Rendering>> {
    let (mut renderings, since) = (Vec::new(), Instant::now());
    for (api, prepare) in apis.in_chain_order() {
        let mut own: Vec<_> =
            parents.extract_if(.., |parent| api.kinds().is_parent(&parent.kind)).collect();
        if own.is_empty() {
            continue;
        }
        let render = prepare(context)?;
        own.sort_by_key(|parent| parent.key());
        for rendering in in_parallel("evaluating", &own, |parent| render(parent.clone(), since))? {
            for made in rendering
                .objects
                .iter()
                .filter(|object| is_parent(object) && !api.kinds().is_parent(&object.kind))
            {
                // The files may hold it as it is now.
                parents
                    .retain(|written| !written.kind.is(&made.kind) || written.key() != made.key());
                parents.push(made.clone());
            }
            renderings.push(rendering);
        }
    }
    Ok(renderings)
}

/// Renders one parent, and none that it makes.
pub fn alone(
    parent: Arc<Object>,
    apis: RenderOptions,
    context: &RenderContext,
) -> Result<Rendering> {
    let mut all = apis.in_chain_order().into_iter();
    let (_, prepare) = all
        .find(|(api, _)| api.kinds().is_parent(&parent.kind))
        .ok_or_else(|| anyhow!("{parent} is no parent"))?;
    let render = prepare(context)?;
    on_deep_stack(|| render(parent, Instant::now()))
}
