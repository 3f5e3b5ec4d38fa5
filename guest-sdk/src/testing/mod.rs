//! Runs a module natively, with a fake in strew's place.
//!
//! ```
//! use strew_sdk::host::clusters;
//! use strew_sdk::testing::FakeHost;
//! use strew_sdk::{Context, Generated, Generator, LabelSelector, Result, Row, json};
//!
//! struct Names;
//!
//! impl Generator for Names {
//!     type Spec = LabelSelector;
//!
//!     fn generate(labels: LabelSelector, _: &Context) -> Result<Generated> {
//!         let clusters = clusters::list(&labels.try_into()?)?;
//!         clusters.iter().map(|cluster| Row::new(&json!({"name": cluster.name}))).collect()
//!     }
//! }
//!
//! let host = FakeHost::new().with_cluster("a", &[("env", "dev")]).with_cluster("b", &[]);
//! let rows = host.generate::<Names>(json!({"matchLabels": {"env": "dev"}}));
//! assert_eq!(rows, Ok(vec![json!({"name": "a"})]));
//! ```
//!
//! The fake checks no grants and no limits; `strew module run` does.

pub(crate) mod imports;
mod replay;
mod steps;

use std::collections::HashMap;
use std::time::SystemTime;

use serde::Serialize;
use strew_recording::{Question, encode};

pub use self::replay::Replay;
use crate::host::clusters::Cluster;
use crate::host::git::{File, Repository};
use crate::host::http::{Request, Response};
use crate::row::parse_spec;
use crate::{
    Candidate, Context, Dialect, Error, Functions, Generated, Generator, Parent, Result, Row,
    Template, Transform, Value, Verdict,
};

/// The world as a module sees it in a test. Any read that it has no answer to fails, except that
/// objects and clusters which were not given do not exist.
#[derive(Clone)]
pub struct FakeHost {
    parent: Parent,
    fleet_namespace: String,
    objects: Vec<Value>,
    clusters: Vec<Cluster>,
    answers: HashMap<Question, Value>,
    /// Whether even objects and clusters are known only from `answers`.
    is_recorded: bool,
    nanoseconds: i64,
    files: steps::Files,
}

impl Default for FakeHost {
    fn default() -> Self {
        Self::new()
    }
}

impl FakeHost {
    /// An empty world, in 1970. The parent is the ApplicationSet `argocd/test`.
    pub fn new() -> Self {
        let [api_version, kind, namespace, name] =
            ["argoproj.io/v1alpha1", "ApplicationSet", "argocd", "test"].map(str::to_owned);
        Self {
            fleet_namespace: namespace.clone(),
            parent: Parent { api_version, kind, namespace, name },
            objects: Vec::new(),
            clusters: Vec::new(),
            answers: HashMap::new(),
            is_recorded: false,
            nanoseconds: 0,
            files: steps::Files::default(),
        }
    }

    /// Has the module act for another parent.
    pub fn with_parent(self, parent: Parent) -> Self {
        Self { parent, ..self }
    }

    /// Sets the clock.
    pub fn at(self, time: SystemTime) -> Self {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self { nanoseconds: since_epoch.as_nanos().try_into().unwrap_or(i64::MAX), ..self }
    }

    /// Adds a Kubernetes object.
    pub fn with_object(mut self, object: Value) -> Self {
        self.objects.push(object);
        self
    }

    /// Adds a cluster, whose server is `https://NAME.example.com`.
    pub fn with_cluster(mut self, name: &str, labels: &[(&str, &str)]) -> Self {
        self.clusters.push(Cluster {
            name: name.into(),
            server: format!("https://{name}.example.com"),
            project: String::new(),
            labels: labels.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
            annotations: Vec::new(),
        });
        self
    }

    /// Answers [`Repository::directories`].
    pub fn with_directories(self, repository: &Repository, paths: &[&str]) -> Self {
        self.answering(imports::git::about_directories(repository), paths)
    }

    /// Answers [`Repository::files`] for one pattern, with paths and their contents.
    pub fn with_files(
        self,
        repository: &Repository,
        pattern: &str,
        files: &[(&str, &str)],
    ) -> Self {
        let file = |&(path, text): &(&str, &str)| File { path: path.into(), content: text.into() };
        let files: Vec<_> = files.iter().map(file).collect();
        self.answering(imports::git::about_files(repository, pattern), files)
    }

    /// Answers a request, whatever its headers.
    pub fn with_reply(self, request: &Request, status: u16, body: impl Into<Vec<u8>>) -> Self {
        let response = Response { status, headers: Vec::new(), body: body.into() };
        self.answering(imports::http::about(request), response)
    }

    /// Answers a call of another generator on this spec.
    pub fn with_generator(self, name: &str, spec: &Value, rows: Generated) -> Self {
        let (module, spec) = (name.to_owned(), spec.to_string());
        self.answering(Question::Generate { module, spec, inherited: None }, rows)
    }

    /// Runs a generator, and gives each row's parameters.
    pub fn generate<G: Generator>(&self, spec: Value) -> Result<Vec<Value>> {
        let (parent, dialect) = (self.parent.clone(), Dialect::Go(Vec::new()));
        let context = Context { parent, dialect, inherited: None, row_limit: 100_000 };
        let generated = self.run(|| G::generate(parse_spec(&spec.to_string())?, &context))?;
        generated.rows.iter().map(Row::parse).collect()
    }

    /// Has a template module fill a document with one row.
    pub fn render<T: Template>(&self, document: Value, row: Value) -> Result<Value> {
        let filled = self.run(|| {
            T::parse(&document.to_string(), &Dialect::Go(Vec::new()))?.render(&Row::new(&row)?)
        });
        Ok(serde_json::from_str(&filled?)?)
    }

    /// Has a transform judge one object.
    pub fn transform<T: Transform>(&self, config: Value, object: Value) -> Result<Verdict> {
        let candidate = Candidate { object: object.to_string(), parameters: "{}".into() };
        self.run(|| T::new(parse_spec(&config.to_string())?, &self.parent)?.transform(&candidate))
    }

    /// Calls a template function.
    pub fn call<F: Functions>(
        &self,
        name: &str,
        arguments: impl Into<Vec<Value>>,
    ) -> Result<Value> {
        if !F::NAMES.contains(&name) {
            return Err(Error::invalid(format_args!("function {name:?} is not among the NAMES")));
        }
        self.run(|| F::call(name, arguments.into()))
    }

    /// Runs any code that calls the host. As in strew, a read that fails spoils the result.
    pub fn run<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (outcome, failure) = imports::serve(self, work);
        outcome.and_then(|value| failure.map_or(Ok(value), Err))
    }

    fn answering(mut self, question: Question, answer: impl Serialize) -> Self {
        self.answers.insert(question, encode(&Ok::<_, Error>(answer)));
        self
    }
}
