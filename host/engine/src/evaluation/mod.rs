//! Runs modules for one parent.

mod batch;
mod calls;
mod gates;
mod host;
mod objects;
mod parent;
mod polled;
mod transforms;

use std::sync::Arc;
use std::time::Duration;

use go_labels::Selector;
use strew_sandbox::step::{Outcome, StepRequest};
use strew_sandbox::{
    Call, Candidate, Cluster, Dialect, Error, Generated, GeneratorInput, GeneratorName, Query,
    ReviewResult, Row, SecretData, Target, TemplateRequest, Verdict,
};
use strew_sources::Window;
use strew_sources::git::{File, Globbing, Remote, Submodules};
use strew_sources::http::Service;

pub use self::gates::GateQuery;
use self::host::Evaluating;
pub use self::parent::as_shown;
pub use self::transforms::{Subject, TransformResult};
use crate::{Engine, Fact, Object, Reader, Source};

/// On a parent, names the custom module that fills its templates.
pub const TEMPLATE_ANNOTATION: &str = "strew.dev/template";

/// A batch is cut at this many bytes of rows and of documents, as they are before filling.
const BATCH_BYTES: usize = 1 << 20;

/// What a parent's modules may see, as its API decides.
pub trait Scope: Send + Sync {
    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        data: SecretData,
    ) -> Result<Option<String>, Error> {
        objects::get(reader, query, name, data)
    }

    fn list(
        &self,
        reader: &Reader,
        query: &Query,
        labels: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error> {
        objects::list(reader, query, labels, data)
    }

    fn clusters(&self, _: &Reader, _: Selector) -> Result<Vec<Cluster>, Error> {
        Err(lacks("clusters"))
    }

    /// The cluster that a wanted object is for.
    fn cluster_of(&self, _: &Reader, _wanted: &Object) -> Result<Option<Target>, Error> {
        Ok(None)
    }

    /// What exists under a wanted object's name, without what the cluster has added to it.
    fn live(&self, reader: &Reader, wanted: &Object) -> Result<Option<Object>, Error> {
        let namespace = Some(wanted.namespace()).filter(|name| !name.is_empty());
        let source = Source::new(wanted.kind.clone(), namespace).named(wanted.name());
        let live = reader.get(&source, wanted.key(), Object::same_definition)?;
        Ok(live.map(|live| live.definition()))
    }

    fn protect(&self, _plain: &[u8]) -> Result<String, Error> {
        Err(lacks("encryption key"))
    }

    fn git(&self, _: &Reader, _url: &str) -> Result<GitAccess, Error> {
        Err(lacks("access to git"))
    }

    /// Takes a warning that a module has logged.
    fn warn(&self, module: &str, message: &str) {
        tracing::warn!(module, "{message}");
    }

    /// Where a step has its effects.
    fn step_host(&self) -> Option<&dyn strew_sandbox::StepHost> {
        None
    }

    /// None if it is the parent's own.
    fn fleet_namespace(&self) -> Option<&str> {
        None
    }

    /// The HTTP service that a provider's settings describe, with the parent's credentials for it.
    fn service(
        &self,
        _: &Reader,
        provider: &str,
        _settings: &str,
    ) -> Result<Option<Service>, Error> {
        Err(lacks(&format!("credentials for {provider}")))
    }
}

/// The scope of a parent that brings no fleet, credentials or key.
pub struct OnlyObjects;

impl Scope for OnlyObjects {}

fn lacks(what: &str) -> Error {
    Error::invalid(format_args!("this kind of parent has no {what}"))
}

/// How a parent reads one repository.
pub struct GitAccess {
    pub route: GitRoute,
    /// How often to look for new commits, unless the module says.
    pub interval: Duration,
}

pub enum GitRoute {
    Direct {
        remote: Box<Remote>,
        submodules: Submodules,
        globbing: Globbing,
        /// Whether directories whose names start with a dot are listed.
        hidden_directories: bool,
    },
    Relayed(Box<dyn GitRelay>),
}

/// A server that reads one repository on strew's behalf. Its answers are sorted by path.
pub trait GitRelay: Send {
    fn directories(&mut self, revision: &str, window: Window) -> Result<Vec<String>, Error>;

    fn files(&mut self, revision: &str, pattern: &str, window: Window) -> Result<Vec<File>, Error>;
}

/// The module calls for one parent. They share a deadline and a reader.
pub struct Evaluation {
    call: Call,
    host: Arc<Evaluating>,
}

impl Evaluation {
    pub fn new(
        engine: &Arc<Engine>,
        reader: &Arc<Reader>,
        parent: &Object,
        scope: impl Scope + 'static,
    ) -> Self {
        Self::over(Evaluating::new(engine, reader, Arc::new(scope), as_shown(parent)))
    }

    fn over(host: Evaluating) -> Self {
        let host = Arc::new(host);
        Self { call: Call::root(host.clone(), host.reader.window().deadline), host }
    }

    pub fn reader(&self) -> &Reader {
        &self.host.reader
    }

    /// Runs a built-in generator.
    pub fn generate(
        &self,
        name: &str,
        spec: String,
        dialect: &Dialect,
    ) -> Result<Generated, Error> {
        self.generate_with(GeneratorName::BuiltIn(name.to_owned()), spec, dialect)
    }

    /// Runs a generator that may be a custom one.
    pub fn generate_with(
        &self,
        name: GeneratorName,
        spec: String,
        dialect: &Dialect,
    ) -> Result<Generated, Error> {
        let input = GeneratorInput { name, spec, dialect: dialect.clone(), inherited: None };
        let generated = self.complete(self.host.run_generator(&self.call, input)?)?;
        generated.dropped.iter().for_each(|row| self.reader().note(|| Fact::Dropped(row.clone())));
        Ok(generated)
    }

    /// Cuts rows into batches that one call can fill the document with.
    pub fn batches(document: &str, rows: Vec<Row>) -> impl Iterator<Item = Vec<Row>> + use<> {
        let (document, mut rows) = (document.len(), rows.into_iter());
        std::iter::from_fn(move || {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BATCH_BYTES
                && let Some(row) = rows.next()
            {
                bytes += document + row.parameters.len();
                batch.push(row);
            }
            (!batch.is_empty()).then_some(batch)
        })
    }

    /// Fills a document with each of a batch of rows.
    pub fn render(&self, request: &TemplateRequest) -> Result<Vec<Result<String, Error>>, Error> {
        self.complete(self.host.run_template(&self.call, request)?)
    }

    /// Runs a built-in transform on each of a batch of objects.
    pub fn transform(
        &self,
        name: &str,
        config: &str,
        candidates: &[Candidate],
    ) -> Result<Vec<Result<Verdict, Error>>, Error> {
        let loaded = self.host.built_in(&self.call, name)?;
        let results =
            self.complete(self.host.run_transform(&self.call, &loaded, config, candidates)?)?;
        Ok(results.into_iter().map(|result| Ok(result?.verdict)).collect())
    }

    /// Runs a custom transform, whatever it matches.
    pub fn transform_with(
        &self,
        name: &str,
        candidates: &[Candidate],
    ) -> Result<Vec<Result<ReviewResult, Error>>, Error> {
        let loaded = self.host.named(name)?;
        let config = loaded.manifest.config();
        self.complete(self.host.run_transform(&self.call, &loaded, &config, candidates)?)
    }

    /// Calls a custom module's template function.
    pub fn call_function(&self, name: &str, arguments: &[String]) -> Result<String, Error> {
        self.complete(
            self.host.run_function(&self.call, None, name, &[arguments.to_vec()])?.remove(0)?,
        )
    }

    /// Runs an expression of a built-in language, such as `jq`, on each of a batch of JSON values.
    pub fn evaluate(
        &self,
        language: &str,
        expression: &str,
        inputs: &[String],
    ) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        let loaded = self.host.built_in(&self.call, language)?;
        self.complete(self.host.invoke(&loaded, &(expression, inputs), |module| {
            module.evaluate(&self.call, expression, inputs)
        })?)
    }

    /// Runs a step: a built-in, what the operator has put in its place, or else a custom one.
    /// This is the one kind of call that has effects, through the scope's step host.
    pub fn perform(&self, request: &StepRequest) -> Result<Outcome, Error> {
        let loaded = match self.host.engine.modules.is_built_in_step(&request.uses) {
            true => (self.host.replacement(&self.call, &request.uses)?)
                .map_or_else(|| self.host.engine.modules.built_in("steps"), Ok)?,
            false => self.host.custom_step(&request.uses)?,
        };
        self.complete(
            self.host.invoke(&loaded, request, |module| module.perform(&self.call, request))?,
        )
    }

    /// A module that went on after a failed read has not seen everything, whatever it says.
    fn complete<T>(&self, output: T) -> Result<T, Error> {
        match self.call.failure() {
            Some(failure) => Err(Error { pointer: None, position: None, ..failure.clone() }),
            None => Ok(output),
        }
    }
}
