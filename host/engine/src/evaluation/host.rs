use std::sync::Arc;
use std::time::{Duration, Instant};

use go_labels::Selector;
use parking_lot::Mutex;
use strew_sandbox::{
    Call, Cluster, Error, File, Generated, GeneratorInput, GeneratorName, GeneratorRequest, Host,
    HttpRequest, HttpResponse, Module, Query, Repository, SecretData, Session, TemplateRequest,
};
use strew_sources::http::Service;

use super::{Scope, polled};
use crate::{Engine, Reader};

/// Answers the modules of one evaluation.
pub(super) struct Evaluating {
    pub(super) engine: Arc<Engine>,
    pub(super) reader: Arc<Reader>,
    pub(super) scope: Box<dyn Scope>,
    /// A handle is a place in this list.
    pub(super) sessions: Mutex<Vec<Arc<Service>>>,
}

impl Evaluating {
    pub(super) fn built_in(&self, name: &str) -> Result<Arc<Module>, Error> {
        self.engine.modules.built_in(name).unwrap_or_else(|| {
            Err(Error::invalid(format_args!("strew has no built-in module {name:?}")))
        })
    }

    pub(super) fn counted<T>(
        &self,
        module: &Module,
        call: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let started = Instant::now();
        let outcome = call();
        self.engine.metrics.count_module_call(module.name(), outcome.is_ok(), started.elapsed());
        outcome
    }
}

impl Host for Evaluating {
    fn get(&self, query: &Query, name: &str, data: SecretData) -> Result<Option<String>, Error> {
        self.scope.get(&self.reader, query, name, data)
    }

    fn list(
        &self,
        query: &Query,
        selector: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error> {
        self.scope.list(&self.reader, query, selector, data)
    }

    fn clusters(&self, selector: Selector) -> Result<Vec<Cluster>, Error> {
        self.scope.clusters(&self.reader, selector)
    }

    fn protect(&self, plain: &[u8]) -> Result<String, Error> {
        self.scope.protect(plain)
    }

    fn fleet_namespace(&self) -> String {
        self.scope.fleet_namespace()
    }

    fn directories(&self, repository: &Repository) -> Result<Vec<String>, Error> {
        let access = self.scope.git(&self.reader, &repository.url)?;
        polled::directories(&self.engine.git, &self.reader, access, &repository.revision)
    }

    fn files(&self, repository: &Repository, pattern: &str) -> Result<Vec<File>, Error> {
        let access = self.scope.git(&self.reader, &repository.url)?;
        polled::files(&self.engine.git, &self.reader, access, &repository.revision, pattern)
    }

    fn open(&self, provider: &str, settings: &str) -> Result<Option<Session>, Error> {
        Ok(self.scope.service(&self.reader, provider, settings)?.map(|service| {
            let mut sessions = self.sessions.lock();
            let session = Session { handle: sessions.len() as u32, url: service.url.clone() };
            sessions.push(Arc::new(service));
            session
        }))
    }

    fn send(&self, request: &HttpRequest) -> Result<HttpResponse, Error> {
        let service = match request.session {
            None => Arc::default(),
            Some(handle) => (self.sessions.lock().get(handle as usize).cloned())
                .ok_or_else(|| Error::invalid("a request names a session that is not open"))?,
        };
        polled::send(&self.engine.http, &self.reader, service, request)
    }

    fn generate(&self, call: &Call, input: GeneratorInput) -> Result<Generated, Error> {
        let GeneratorInput { name, spec, dialect, inherited } = input;
        let module = match &name {
            GeneratorName::BuiltIn(name) => self.built_in(name)?,
            GeneratorName::Custom(name) => self.engine.modules.custom(&self.reader, name)?,
        };
        let row_limit = self.engine.modules.limits().objects;
        let request =
            GeneratorRequest { parent: self.scope.parent(), spec, dialect, inherited, row_limit };

        let earlier_polls = self.reader.polls();
        let generated = self.counted(&module, || module.generate(call, &request))?;
        if let Some(seconds) = generated.refresh_seconds {
            self.reader.pace(earlier_polls, Duration::from_secs(seconds.into()));
        }
        Ok(generated)
    }

    fn render(
        &self,
        call: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error> {
        let module = self.built_in("template")?;
        self.counted(&module, || module.render(call, request))
    }

    fn call_function(
        &self,
        call: &Call,
        name: &str,
        arguments: &[String],
    ) -> Result<String, Error> {
        let module = self.built_in("crypto")?;
        self.counted(&module, || module.call(call, name, arguments))
    }
}
