//! Answers the modules of one evaluation, from the world or from a recording.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use go_labels::Selector;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use strew_recording::Question;
use strew_sandbox::{
    Call, Cluster, Error, ErrorKind, File, Generated, GeneratorInput, GeneratorName, Host,
    HttpRequest, HttpResponse, Parent, Query, Repository, SecretData, Session, Target,
    TemplateRequest, Usage,
};
use strew_sources::http::Service;

use super::{Scope, gates, polled};
use crate::modules::Loaded;
use crate::{Engine, Fact, Key, Kind, Object, Purpose, Read, Reader};

pub(super) struct Evaluating {
    pub(super) engine: Arc<Engine>,
    pub(super) reader: Arc<Reader>,
    pub(super) scope: Arc<dyn Scope>,
    pub(super) parent: Parent,
    /// For a gate: the namespace of the Secrets that it may log in with.
    pub(super) login_namespace: Option<String>,
    /// A handle is a place in this list.
    pub(super) sessions: Mutex<Vec<Arc<Service>>>,
    /// The custom module, if any, behind each function that has been asked for.
    pub(super) providers: Mutex<HashMap<String, Option<Arc<Loaded>>>>,
    /// Whether a function was unavailable. A template passes on only the text of such an error.
    pub(super) met_outage: AtomicBool,
}

impl Evaluating {
    pub(super) fn new(
        engine: &Arc<Engine>,
        reader: &Arc<Reader>,
        scope: Arc<dyn Scope>,
        parent: Parent,
    ) -> Self {
        let (engine, reader) = (engine.clone(), reader.clone());
        let (login_namespace, sessions, providers, met_outage) = Default::default();
        Self { engine, reader, scope, parent, login_namespace, sessions, providers, met_outage }
    }

    /// A read of the world.
    fn ask<T: Serialize + DeserializeOwned>(
        &self,
        question: impl FnOnce() -> Question,
        read: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &self.engine.recorder {
            Some(recorder) => recorder.exchange(question(), read),
            None => read(),
        }
    }

    /// A call from one module to another. It is made again in a replay, but a custom module's
    /// native test has only the recording to go by.
    fn relay<T: Serialize>(
        &self,
        call: &Call,
        question: impl FnOnce() -> Question,
        run: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(recorder) = self.engine.recorder.as_ref().filter(|_| call.is_restricted()) else {
            return run();
        };
        let (question, answer) = (question(), run());
        recorder.log(question, &answer);
        answer
    }

    fn note_outage<T>(&self, answer: Result<T, Error>) -> Result<T, Error> {
        let is_outage = answer.as_ref().is_err_and(|error| error.kind == ErrorKind::Unavailable);
        self.met_outage.fetch_or(is_outage, Ordering::Relaxed);
        answer
    }

    /// Gives a template's error the kind of the outage, if any, that lies behind it.
    pub(super) fn with_outage(&self, error: Error) -> Error {
        match self.met_outage.load(Ordering::Relaxed) {
            true => Error { kind: ErrorKind::Unavailable, ..error },
            false => error,
        }
    }

    /// Notes the objects that a module has been shown.
    fn note_shown<'a>(&self, query: &Query, shown: impl IntoIterator<Item = &'a String>) {
        let kind = Kind::new(&query.api_version, &query.kind);
        for json in shown {
            if kind.names(&Kind::SECRET) {
                self.reader.secrets.note(json);
            }
            self.reader.note(|| {
                let key = Object::parse(kind.clone(), json).map_or(Key::new("", ""), |it| it.key());
                Fact::Read(Read { kind: kind.clone(), key, exists: true, child: None })
            });
        }
    }

    /// A name that no object has may have been made from a Secret.
    fn note_absence(&self, query: &Query, name: &str) {
        self.reader.note(|| {
            let name = if self.reader.has_read_secrets() { "(masked)" } else { name };
            let namespace = query.namespace.as_ref().unwrap_or(&self.parent.namespace);
            let (kind, key) =
                (Kind::new(&query.api_version, &query.kind), Key::new(namespace, name));
            Fact::Read(Read { kind, key, exists: false, child: None })
        });
    }
}

impl Host for Evaluating {
    fn get(&self, query: &Query, name: &str, data: SecretData) -> Result<Option<String>, Error> {
        let question = || {
            let Query { api_version, kind, namespace } = query.clone();
            Question::Get { api_version, kind, namespace, name: name.into() }
        };
        let found = self.ask(question, || self.scope.get(&self.reader, query, name, data));
        found.inspect(|found| match found {
            Some(json) => self.note_shown(query, [json]),
            None => self.note_absence(query, name),
        })
    }

    fn list(
        &self,
        query: &Query,
        labels: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error> {
        let question = || {
            let Query { api_version, kind, namespace } = query.clone();
            Question::List { api_version, kind, namespace, selector: labels.to_string() }
        };
        let found =
            self.ask(question, || self.scope.list(&self.reader, query, labels.clone(), data));
        found.inspect(|found| self.note_shown(query, found))
    }

    fn clusters(&self, labels: Selector) -> Result<Vec<Cluster>, Error> {
        self.ask(
            || Question::Clusters { selector: labels.to_string() },
            || self.scope.clusters(&self.reader, labels.clone()),
        )
    }

    fn cluster_of(&self, wanted: &str) -> Result<Option<Target>, Error> {
        let (wanted, object) = identify(wanted)?;
        self.ask(|| Question::ClusterOf { object }, || self.scope.cluster_of(&self.reader, &wanted))
    }

    fn live(&self, wanted: &str) -> Result<Option<String>, Error> {
        let (wanted, object) = identify(wanted)?;
        let read = || {
            if self.engine.purpose != Purpose::Compare && self.reader.is_offline() {
                tracing::info!("a transform reads live objects, and sees only those in the files");
            }
            Ok(self.scope.live(&self.reader, &wanted)?.map(|live| live.to_json()))
        };
        self.ask(|| Question::Live { object }, read)
    }

    fn step_host(&self) -> Option<&dyn strew_sandbox::StepHost> {
        self.scope.step_host()
    }

    fn fleet_namespace(&self) -> String {
        self.scope.fleet_namespace().unwrap_or(&self.parent.namespace).to_owned()
    }

    fn directories(&self, repository: &Repository) -> Result<Vec<String>, Error> {
        let Repository { url, revision } = repository;
        self.ask(
            || Question::Directories { url: url.clone(), revision: revision.clone() },
            || {
                self.reader.approach(url)?;
                polled::directories(
                    &self.engine.git,
                    &self.reader,
                    self.scope.git(&self.reader, url)?,
                    repository,
                )
            },
        )
    }

    fn files(&self, repository: &Repository, pattern: &str) -> Result<Vec<File>, Error> {
        let Repository { url, revision } = repository;
        self.ask(
            || Question::Files {
                url: url.clone(),
                revision: revision.clone(),
                pattern: pattern.into(),
            },
            || {
                self.reader.approach(url)?;
                let access = self.scope.git(&self.reader, url)?;
                polled::files(&self.engine.git, &self.reader, access, repository, pattern)
            },
        )
    }

    fn open(&self, provider: &str, settings: &str) -> Result<Option<Session>, Error> {
        let question = || Question::Open { provider: provider.into(), settings: settings.into() };
        self.ask(question, || {
            let service = match self.login_namespace.as_ref().filter(|_| provider == gates::SECRET)
            {
                Some(namespace) => Some(gates::service(&self.reader, namespace, settings)?),
                None => self.scope.service(&self.reader, provider, settings)?,
            };
            Ok(service.map(|service| {
                let mut sessions = self.sessions.lock();
                let session = Session { handle: sessions.len() as u32, url: service.url.clone() };
                sessions.push(Arc::new(service));
                session
            }))
        })
    }

    fn send(&self, request: &HttpRequest) -> Result<HttpResponse, Error> {
        let HttpRequest { method, url, body, session, .. } = request;
        let question = || {
            let body = String::from_utf8_lossy(body).into_owned();
            Question::Send { method: method.clone(), url: url.clone(), body }
        };
        self.ask(question, || {
            let service = match session {
                None => Arc::default(),
                Some(handle) => (self.sessions.lock().get(*handle as usize).cloned())
                    .ok_or_else(|| Error::invalid("a request names a session that is not open"))?,
            };
            self.reader.approach(url)?;
            polled::send(
                &self.engine.http,
                &self.reader,
                service,
                request,
                self.engine.http_poll_interval,
            )
        })
    }

    fn send_each(
        &self,
        requests: &[HttpRequest],
        send: &(dyn Fn(&HttpRequest) -> Result<HttpResponse, Error> + Sync),
    ) -> Vec<Result<HttpResponse, Error>> {
        strew_sources::concurrently(requests.iter().collect(), send)
    }

    fn resolve(&self, name: &str) -> Result<Vec<String>, Error> {
        self.ask(
            || Question::Resolve { name: name.into() },
            || {
                strew_sources::dns::resolve(name).map_err(|cause| {
                    Error::unavailable(format_args!("cannot resolve {name:?}: {cause}"))
                })
            },
        )
    }

    fn protect(&self, plain: &[u8]) -> Result<String, Error> {
        self.scope.protect(plain)
    }

    fn is_cancelled(&self) -> bool {
        self.reader.cancellation().is_cancelled()
    }

    fn now(&self) -> i64 {
        self.engine.recorder.as_ref().map_or_else(crate::recorder::now, |recorder| recorder.time())
    }

    fn fill_random(&self, bytes: &mut [u8]) -> std::io::Result<()> {
        if self.engine.recorder.is_none() {
            return Ok(getrandom::fill(bytes)?);
        }
        crate::recorder::fill_predictably(bytes);
        Ok(())
    }

    fn mask(&self, text: &str) -> String {
        self.reader.secrets.mask(text)
    }

    fn warn(&self, module: &str, message: &str) {
        self.scope.warn(module, message);
    }

    fn observe(&self, usage: &Usage) {
        self.engine.metrics.count_module_call(usage);
        self.engine.recorder.iter().for_each(|recorder| recorder.log_usage(usage));
    }

    fn generate(&self, call: &Call, input: GeneratorInput) -> Result<Generated, Error> {
        let question = self.engine.recorder.as_ref().map(|_| {
            let (GeneratorName::BuiltIn(module) | GeneratorName::Custom(module)) =
                input.name.clone();
            let inherited = input.inherited.as_ref().map(|row| row.parameters.clone());
            Question::Generate { module, spec: input.spec.clone(), inherited }
        });
        match question {
            Some(question) => self.relay(call, || question, || self.run_generator(call, input)),
            None => self.run_generator(call, input),
        }
    }

    fn render(
        &self,
        call: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let question = || {
            let rows = request.rows.iter().map(|row| row.parameters.clone()).collect();
            Question::Render { document: request.document.clone(), rows }
        };
        self.relay(call, question, || self.run_template(call, request))
    }

    fn provides(&self, call: &Call, name: &str) -> Result<bool, Error> {
        self.note_outage(self.relay(
            call,
            || Question::Provides { name: name.into() },
            || Ok(self.provider(call, name)?.is_some()),
        ))
    }

    fn call_function(
        &self,
        call: &Call,
        built_in: Option<&str>,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let results = self.run_function(call, built_in, name, calls);
        let results = results.unwrap_or_else(|error| vec![Err(error); calls.len()]);
        let relay = |(arguments, result): (&Vec<String>, _)| {
            let question = || Question::Call { name: name.into(), arguments: arguments.clone() };
            self.note_outage(self.relay(call, question, || result))
        };
        Ok(calls.iter().zip(results).map(relay).collect())
    }
}

/// A wanted object, and how a recording names it.
fn identify(json: &str) -> Result<(Object, String), Error> {
    let object = serde_json::from_str(json).and_then(|value| Object::from_value(&value));
    let object = object.map_err(Error::invalid)?;
    let identity = strew_recording::identity(&object.kind.name, object.namespace(), object.name());
    Ok((object, identity))
}
