use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Args;
use parking_lot::Mutex;
use strew_engine::{Engine, Kind, Object, Rendering, Store};
use strew_sources::git::{self, Checkout, User};

use crate::apis::{APIS, RenderOptions, Stage};
use crate::connect::Connection;
use crate::diagnostic::Diagnostic;
use crate::engine::{EngineOptions, assignment};
use crate::input::{Input, InputOptions};
use crate::logging;
use crate::output::{self, Child, Format};

/// More faults of one parent than this are counted, not shown.
const PROBLEMS_SHOWN: usize = 5;
/// Parents wait on git as much as they compute.
const THREADS: usize = 8;

#[derive(Args)]
pub struct Render {
    #[arg(short, long, default_value = "yaml")]
    /// How objects are printed
    output: Format,

    /// Answer a git URL from a local directory
    #[arg(long = "repo", value_name = "URL=DIR", value_parser = assignment)]
    repositories: Vec<(String, PathBuf)>,

    /// Read whatever the files lack from the cluster; nothing is written
    #[arg(long)]
    live: bool,

    /// Argo CD's namespace [default: that of the files' clusters or projects]
    #[arg(long, value_name = "NS")]
    argocd_namespace: Option<String>,

    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    apis: RenderOptions,
    #[command(flatten)]
    engine: EngineOptions,
}

impl Render {
    pub fn run(self) -> Result<ExitCode> {
        logging::install_remarks();
        ensure!(self.live || !self.connection.is_given(), "--kubeconfig and --context need --live");
        let mut input = self.input.read()?;
        let parents = input.objects.iter().filter(|object| is_parent(object));
        let parents: Vec<_> = parents.cloned().map(Arc::new).collect();
        if !report_input(&input, !parents.is_empty()) {
            return Ok(ExitCode::from(2));
        }

        let inferred = strew_applicationset::infer_namespace(&input.objects).map(str::to_owned);
        let namespace = self.argocd_namespace.or(inferred).or(self.input.namespace);
        let namespace = namespace.as_deref().unwrap_or("argocd");
        let runtime = self.live.then(tokio::runtime::Runtime::new).transpose()?;
        let api = runtime
            .as_ref()
            .map(|runtime| runtime.block_on(self.connection.connect()))
            .transpose()?;
        let store = Store::of_files(std::mem::take(&mut input.objects), api);
        let named = self.repositories.len();
        let engine =
            self.engine.build(store, namespace, User::Person, checkouts(self.repositories)?)?;
        let renderings = follow_chains(parents, self.apis, &Stage { engine: &engine, namespace })?;
        remark_on_reads(&engine, named, &input);
        let failed = renderings.iter().any(|rendering| !rendering.problems.is_empty());
        let mut children = Vec::new();
        for rendering in renderings {
            report_problems(&rendering, &input);
            let Rendering { parent, objects, .. } = rendering;
            children
                .extend(objects.into_iter().map(|object| Child { object, parent: parent.clone() }));
        }
        let contested = sort_and_dedup(&mut children, &input);
        output::print(|out| self.output.write(&children, out))?;
        // The process is about to end, and freeing a fleet takes a while.
        std::mem::forget(children);
        Ok(ExitCode::from(if input.broken_parents.is_empty() {
            u8::from(failed || contested)
        } else {
            2
        }))
    }
}

/// Reports what is wrong with the files, and says whether there is anything to go on with.
fn report_input(input: &Input, has_parents: bool) -> bool {
    input.broken.iter().chain(&input.broken_parents).for_each(Diagnostic::print);
    let pipelines = input.pipelines.iter().map(|command| format!("{command} | strew render -"));
    if has_parents {
        pipelines.for_each(|pipeline| {
            tracing::info!("to see what that tool makes of its files, run: {pipeline}")
        });
    } else if input.broken.is_empty() && input.broken_parents.is_empty() {
        let nothing =
            Diagnostic::new(format!("the input holds no {}", parent_kinds().join(" or ")));
        pipelines
            .fold(nothing, |nothing, pipeline| nothing.help(format!("run: {pipeline}")))
            .print();
    }
    has_parents && input.broken.is_empty()
}

/// The directories that the user named, and then the checkout that they stand in.
fn checkouts(named: Vec<(String, PathBuf)>) -> Result<Vec<Checkout>> {
    let mut checkouts = Vec::new();
    for (url, directory) in named {
        ensure!(
            directory.is_dir(),
            "--repo {}: {} is not a directory",
            git::redact(&url),
            directory.display()
        );
        checkouts.push(Checkout::new(url, directory));
    }
    checkouts.extend(git::remotes_of_checkout(Path::new(".")));
    Ok(checkouts)
}

fn is_parent(object: &Object) -> bool {
    APIS.iter().any(|api| api.expands(&object.kind))
}

fn parent_kinds() -> Vec<String> {
    APIS.iter().flat_map(|api| api.parents).map(Kind::to_string).collect()
}

/// Renders the parents, and then the parents that they make.
fn follow_chains(
    mut parents: Vec<Arc<Object>>,
    apis: RenderOptions,
    stage: &Stage,
) -> Result<Vec<Rendering>> {
    let (mut renderings, since) = (Vec::new(), Instant::now());
    for (api, prepare) in apis.in_chain_order() {
        let own: Vec<_> = parents.extract_if(.., |parent| api.expands(&parent.kind)).collect();
        if own.is_empty() {
            continue;
        }
        let render = prepare(stage)?;
        for rendering in in_parallel(own, |parent| render(parent, since))? {
            for made in rendering
                .objects
                .iter()
                .filter(|object| is_parent(object) && !api.expands(&object.kind))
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

/// Modules need deep stacks, and block. Results come back sorted by parent.
fn in_parallel(
    parents: Vec<Arc<Object>>,
    render: impl Fn(Arc<Object>) -> Rendering + Sync,
) -> Result<Vec<Rendering>> {
    let threads = THREADS.min(parents.len());
    let (pending, done) = (Mutex::new(parents), Mutex::new(Vec::new()));
    let next = || pending.lock().pop();
    std::thread::scope(|scope| {
        (0..threads).try_for_each(|_| {
            let work = || {
                while let Some(rendering) = next().map(&render) {
                    done.lock().push(rendering);
                }
            };
            std::thread::Builder::new()
                .stack_size(strew_sandbox::THREAD_STACK)
                .spawn_scoped(scope, work)
                .map(drop)
        })
    })?;
    let mut renderings = done.into_inner();
    renderings.sort_by_key(|rendering| rendering.parent.key());
    Ok(renderings)
}

fn remark_on_reads(engine: &Engine, named: usize, input: &Input) {
    for checkout in engine.git.checkouts()[named..].iter().filter(|checkout| checkout.was_used()) {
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

fn report_problems(Rendering { parent, problems, .. }: &Rendering, input: &Input) {
    for problem in problems.iter().take(PROBLEMS_SHOWN) {
        about(
            parent,
            &problem.message,
            problem.pointer.as_deref().unwrap_or_default(),
            problem.position,
            input,
        )
        .print();
    }
    if problems.len() > PROBLEMS_SHOWN {
        Diagnostic::new(format!("{parent}: and {} more", problems.len() - PROBLEMS_SHOWN)).print();
    }
}

/// Only one parent can own an object. Says whether two wanted the same.
fn sort_and_dedup(children: &mut Vec<Child>, input: &Input) -> bool {
    fn identity(child: &Child) -> (&Kind, &str, &str) {
        (&child.object.kind, child.object.namespace(), child.object.name())
    }
    let before = children.len();
    children.sort_by(|left, right| identity(left).cmp(&identity(right)));
    children.dedup_by(|later, first| {
        let clash = identity(later) == identity(first);
        if clash {
            let message = format!(
                "{} is also wanted by {}, and only one can own it",
                later.object, first.parent
            );
            about(&later.parent, &message, "/spec/template/metadata/name", None, input).print();
        }
        clash
    });
    children.len() < before
}

fn about(
    parent: &Object,
    message: &str,
    pointer: &str,
    within: Option<strew_sandbox::Position>,
    input: &Input,
) -> Diagnostic {
    let diagnostic = Diagnostic::new(format!("{parent}: {message}"));
    match input.place_of(parent) {
        Some(place) => diagnostic.at(place, pointer, within),
        None => diagnostic,
    }
}
