//! Runs modules for one parent.

mod host;
mod objects;
mod polled;

use std::sync::Arc;
use std::time::Duration;

use go_labels::Selector;
use strew_sandbox::{
    Call, Cluster, Dialect, Error, Generated, GeneratorInput, GeneratorName, Parent, Row,
    TemplateRequest,
};
use strew_sources::Window;
use strew_sources::git::{File, Globbing, Remote, Submodules};
use strew_sources::http::Service;

use self::host::Evaluating;
use crate::{Engine, Reader};

/// A batch is cut at this many bytes of rows and of documents, as they are before filling.
const BATCH_BYTES: usize = 1 << 20;

/// What a parent's modules may see, as its API decides.
pub trait Scope: Send + Sync {
    fn parent(&self) -> Parent;

    fn clusters(&self, reader: &Reader, selector: Selector) -> Result<Vec<Cluster>, Error>;

    fn git(&self, reader: &Reader, url: &str) -> Result<GitAccess, Error>;

    fn fleet_namespace(&self) -> String {
        self.parent().namespace
    }

    /// The HTTP service that a provider's settings describe, with the parent's credentials for it.
    fn service(
        &self,
        _: &Reader,
        provider: &str,
        _settings: &str,
    ) -> Result<Option<Service>, Error> {
        Err(Error::invalid(format_args!(
            "a {} has no credentials for {provider}",
            self.parent().kind
        )))
    }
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
    pub fn new(engine: Arc<Engine>, reader: Arc<Reader>, scope: impl Scope + 'static) -> Self {
        let deadline = reader.window().deadline;
        let (scope, sessions) = (Box::new(scope), Default::default());
        let host = Arc::new(Evaluating { engine, reader, scope, sessions });
        Self { call: Call::root(host.clone(), deadline), host }
    }

    /// Runs a built-in generator.
    pub fn generate(
        &self,
        name: &str,
        spec: String,
        dialect: &Dialect,
    ) -> Result<Generated, Error> {
        let name = GeneratorName::BuiltIn(name.to_owned());
        let input = GeneratorInput { name, spec, dialect: dialect.clone(), inherited: None };
        self.complete(self.call.host().generate(&self.call, input)?)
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
        self.complete(self.call.host().render(&self.call, request)?)
    }

    /// Runs an expression of a built-in language, such as `jq`, on each of a batch of JSON values.
    pub fn evaluate(
        &self,
        language: &str,
        expression: &str,
        inputs: &[String],
    ) -> Result<Vec<Result<Vec<String>, Error>>, Error> {
        self.complete(self.host.evaluate(&self.call, language, expression, inputs)?)
    }

    /// A module that went on after a failed read has not seen everything, whatever it says.
    fn complete<T>(&self, output: T) -> Result<T, Error> {
        match self.call.failure() {
            Some(failure) => Err(Error { pointer: None, position: None, ..failure.clone() }),
            None => Ok(output),
        }
    }
}
