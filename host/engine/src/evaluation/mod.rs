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
use strew_sources::git::{Globbing, Remote, Submodules};

use self::host::Evaluating;
use crate::{Engine, Reader};

/// A batch is cut at this many bytes of rows and of documents, as they are before filling.
const BATCH_BYTES: usize = 1 << 20;

/// What a parent's modules may see, as its API decides.
pub trait Scope: Send + Sync {
    fn parent(&self) -> Parent;

    fn clusters(&self, reader: &Reader, selector: Selector) -> Result<Vec<Cluster>, Error>;

    fn git(&self, reader: &Reader, url: &str) -> Result<GitAccess, Error>;
}

/// How a parent reads one repository.
pub struct GitAccess {
    pub remote: Remote,
    pub submodules: Submodules,
    pub globbing: Globbing,
    /// Whether directories whose names start with a dot are listed.
    pub hidden_directories: bool,
    /// How often to look for new commits, unless the module says.
    pub interval: Duration,
}

/// The module calls for one parent. They share a deadline and a reader.
pub struct Evaluation {
    call: Call,
}

impl Evaluation {
    pub fn new(engine: Arc<Engine>, reader: Arc<Reader>, scope: impl Scope + 'static) -> Self {
        let deadline = reader.window().deadline;
        let host = Evaluating { engine, reader, scope: Box::new(scope) };
        Self { call: Call::root(Arc::new(host), deadline) }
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

    /// A module that went on after a failed read has not seen everything, whatever it says.
    fn complete<T>(&self, output: T) -> Result<T, Error> {
        match self.call.failure() {
            Some(failure) => Err(Error { pointer: None, position: None, ..failure.clone() }),
            None => Ok(output),
        }
    }
}
