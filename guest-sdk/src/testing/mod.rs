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

mod effects;
pub(crate) mod imports;
mod replay;
mod steps;

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use strew_recording::{Question, encode};

pub use self::effects::Effect;
pub use self::replay::Replay;
use crate::gate::{Decision, Gate, Phase, Wave};
use crate::host::clusters::Cluster;
use crate::host::git::{File, Repository};
use crate::host::http::{Request, Response};
use crate::row::parse_spec;
use crate::{
    Candidate, Context, Dialect, Error, Expression, Functions, Generated, Generator, Metadata,
    Parent, Result, Row, Target, Template, Transform, Value, Verdict, calls,
};

/// The world as a module sees it in a test. Any read that it has no answer to fails, except that
/// objects and clusters which were not given do not exist.
#[derive(Clone)]
pub struct FakeHost {
    parent: Parent,
    metadata: Metadata,
    /// The cluster that every candidate is for.
    target: Option<Target>,
    /// The URL of each provider.
    sessions: HashMap<String, String>,
    effects: effects::Effects,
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
            metadata: Metadata::default(),
            target: None,
            sessions: HashMap::new(),
            effects: effects::Effects::default(),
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

    /// Gives the parent labels and annotations.
    pub fn with_metadata(mut self, labels: &[(&str, &str)], annotations: &[(&str, &str)]) -> Self {
        [self.metadata.labels, self.metadata.annotations] =
            [labels, annotations].map(crate::parent::map);
        self
    }

    /// Answers [`Review::cluster`](crate::Review::cluster).
    pub fn with_target(self, cluster: Target) -> Self {
        Self { target: Some(cluster), ..self }
    }

    /// Sets the clock.
    pub fn at(self, time: SystemTime) -> Self {
        let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        Self { nanoseconds: since_epoch.as_nanos().try_into().unwrap_or(i64::MAX), ..self }
    }

    /// Adds a Kubernetes object. It is also the live one of a candidate of the same kind and name.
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

    /// Lets the module log in to a provider, whatever the settings.
    pub fn with_session(mut self, provider: &str, url: &str) -> Self {
        self.sessions.insert(provider.into(), url.into());
        self
    }

    /// Answers [`dns::resolve`](crate::host::dns::resolve).
    pub fn with_addresses(self, name: &str, addresses: &[&str]) -> Self {
        self.answering(Question::Resolve { name: name.into() }, addresses)
    }

    /// Answers a call of the parent's template module on this document, with what each row gives.
    pub fn with_template(self, document: &Value, filled: &[(Row, Value)]) -> Self {
        let result = |(row, value): &(Row, Value)| (row.clone(), Ok::<_, Error>(value.to_string()));
        let (rows, results): (Vec<_>, Vec<_>) = filled.iter().map(result).unzip();
        self.answering(imports::templates::about(document.to_string(), &rows), results)
    }

    /// Answers a call of another module's function with these arguments.
    pub fn with_function(self, name: &str, arguments: &[Value], result: &Value) -> Self {
        let arguments = arguments.iter().map(Value::to_string).collect();
        self.answering(Question::Provides { name: name.into() }, true)
            .answering(Question::Call { name: name.into(), arguments }, result.to_string())
    }

    /// Runs a generator, and gives each row's parameters.
    pub fn generate<G: Generator>(&self, spec: Value) -> Result<Vec<Value>> {
        let (parent, dialect) = (self.parent.clone(), Dialect::Go(Vec::new()));
        let context = Context {
            parent,
            metadata: self.metadata.clone(),
            dialect,
            inherited: None,
            row_limit: 100_000,
        };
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
        self.review::<T>(config, object).map(|(verdict, _)| verdict)
    }

    /// The same, with its warnings.
    pub fn review<T: Transform>(
        &self,
        config: Value,
        object: Value,
    ) -> Result<(Verdict, Vec<String>)> {
        let candidates = vec![Candidate { object: object.to_string(), parameters: "{}".into() }];
        let parent = (self.parent.clone(), self.metadata.clone());
        self.run(|| calls::review::<T>(parent, &config.to_string(), candidates)?.remove(0))
    }

    /// Gives the values that an expression yields for one input.
    pub fn evaluate<E: Expression>(&self, expression: &str, input: Value) -> Result<Vec<Value>> {
        let values = self.run(|| calls::evaluate::<E>(expression, &[input.to_string()])?.remove(0));
        values?.iter().map(crate::parse::json).collect()
    }

    /// A wave of all the clusters that is about to start. Change its fields to suit the test.
    pub fn wave(&self, name: &str) -> Wave {
        let target = |it: &Cluster| Target {
            name: it.name.clone(),
            labels: it.labels.iter().cloned().collect(),
        };
        Wave {
            parent: self.parent.clone(),
            metadata: self.metadata.clone(),
            built_in: String::new(),
            phase: Phase::Before,
            revision: "test".into(),
            name: name.into(),
            clusters: self.clusters.iter().map(target).collect(),
            since: SystemTime::UNIX_EPOCH + Duration::from_nanos(self.nanoseconds.unsigned_abs()),
        }
    }

    /// Asks a gate about a wave.
    pub fn check<G: Gate>(&self, config: Value, wave: &Wave) -> Result<Decision> {
        self.run(|| G::check(parse_spec(&config.to_string())?, wave))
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
