use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strew_recording::{Recording, decode, encode};

use super::{FakeHost, imports};
use crate::row::parse_spec;
use crate::{
    Context, Dialect, Functions, Generator, Metadata, Parent, Result, Row, Template, Transform,
    calls,
};

/// A file of `strew record`, as a test: each recorded call of a module is made again, and must
/// give what it gave then.
///
/// ```no_run
/// # use strew_sdk::{Context, Generated, Generator, Result, testing::Replay};
/// # struct Shards;
/// # impl Generator for Shards {
/// #     type Spec = ();
/// #     fn generate(_: (), _: &Context) -> Result<Generated> { Ok(Generated::default()) }
/// # }
/// let recording = std::fs::read_to_string("tests/fleet.json").unwrap();
/// Replay::new(&recording, "shards").assert_generator::<Shards>();
/// ```
pub struct Replay {
    host: FakeHost,
    calls: Vec<strew_recording::Call>,
}

#[derive(Deserialize)]
struct RecordedParent {
    #[serde(flatten)]
    parent: Parent,
    #[serde(default)]
    uid: String,
    #[serde(default)]
    labels: Vec<(String, String)>,
    #[serde(default)]
    annotations: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct GeneratorCall {
    parent: RecordedParent,
    spec: String,
    dialect: Dialect,
    inherited: Option<Row>,
    row_limit: usize,
}

#[derive(Deserialize)]
struct TemplateCall {
    dialect: Dialect,
    document: String,
    rows: Vec<Row>,
}

impl RecordedParent {
    fn split(self) -> (Parent, Metadata) {
        let [labels, annotations] = [self.labels, self.annotations].map(FromIterator::from_iter);
        (self.parent, Metadata { uid: self.uid, labels, annotations })
    }
}

impl Replay {
    /// # Panics
    /// If the text is no recording, or holds no call of the module of that name.
    #[track_caller]
    pub fn new(recording: &str, module: &str) -> Self {
        let Recording { exchanges, mut calls, time, namespace, .. } =
            Recording::parse(recording).unwrap_or_else(|cause| panic!("{cause}"));
        calls.retain(|call| call.module == module);
        assert!(!calls.is_empty(), "the recording holds no call of module {module}");
        let host = FakeHost {
            answers: exchanges.into_iter().map(|each| (each.question, each.answer)).collect(),
            is_recorded: true,
            nanoseconds: time,
            fleet_namespace: namespace,
            ..FakeHost::new()
        };
        Self { host, calls }
    }

    /// The recorded world, for tests that expect something else of it.
    pub fn host(&self) -> &FakeHost {
        &self.host
    }

    /// Panics unless the generator gives the recorded rows.
    #[track_caller]
    pub fn assert_generator<G: Generator>(&self) {
        self.assert(|GeneratorCall { parent, spec, dialect, inherited, row_limit }| {
            let (parent, metadata) = parent.split();
            G::generate(
                parse_spec(&spec)?,
                &Context { parent, metadata, dialect, inherited, row_limit },
            )
        });
    }

    /// Panics unless the template module gives the recorded documents.
    #[track_caller]
    pub fn assert_template<T: Template>(&self) {
        self.assert(|call: TemplateCall| {
            calls::render::<T>(&call.document, &call.dialect, call.rows)
        });
    }

    /// Panics unless the transform gives the recorded verdicts. Warnings are not recorded.
    #[track_caller]
    pub fn assert_transform<T: Transform>(&self) {
        self.assert(|(parent, config, candidates): (RecordedParent, String, _)| {
            let results = calls::review::<T>(parent.split(), &config, candidates)?;
            Ok(Vec::from_iter(results.into_iter().map(|it| it.map(|(verdict, _)| verdict))))
        });
    }

    /// Panics unless the functions give the recorded values.
    #[track_caller]
    pub fn assert_functions<F: Functions>(&self) {
        self.assert(|(name, arguments): (String, Vec<_>)| calls::call::<F>(&name, &arguments));
    }

    #[track_caller]
    fn assert<I: DeserializeOwned, O: Serialize>(&self, export: impl Fn(I) -> Result<O>) {
        for call in &self.calls {
            let input = decode(call.input.clone());
            let input = input.unwrap_or_else(|_| panic!("{} is of another kind", call.module));
            let (output, _) = imports::serve(&self.host, || export(input));
            assert_eq!(encode(&output), call.output, "the right side was recorded");
        }
    }
}
