//! `strew:module@0.2.0`.

use go_labels::{Condition, Requirement};
use strew_convert::{Convert, records, variants};
use wasmtime::component::{HasSelf, Linker, Resource};

use self::strew::module::*;
use super::{Each, Exports, Guest, Package, Returned};
use crate::instance::Instance;
use crate::{Session, World, gate, model};

// The steps' package builds on this one, so one invocation generates both.
wasmtime::component::bindgen!({
    path: ["../../wit/0.2.0", "../../wit/steps/0.2.0"],
    world: "strew:steps/provided@0.2.0",
    imports: {
        "strew:module/batch": trappable,
        "strew:module/http.send": trappable,
        "strew:module/log": trappable,
        "strew:module/random": trappable,
    },
    with: { "strew:module/http.session": crate::Session },
});

pub(super) type Result<T, E = types::Error> = std::result::Result<T, E>;

pub(super) const PACKAGE: Package = Package {
    name: "strew:module",
    version: "0.2.0",
    worlds: &[
        (World::Generator, "generate"),
        (World::Template, "render"),
        (World::Transform, "review"),
        (World::Expression, "evaluate"),
        (World::Functions, "provide"),
        (World::Gate, "check"),
    ],
    exports: &Version,
};

pub(super) fn add_to_linker(linker: &mut Linker<Instance>) -> wasmtime::Result<()> {
    Provided::add_to_linker::<_, HasSelf<_>>(linker, |instance| instance)
}

struct Version;

impl Exports for Version {
    fn generate(
        &self,
        guest: Guest,
        request: model::GeneratorRequest,
    ) -> Returned<model::Generated> {
        let request: types::GeneratorRequest = request.convert();
        guest.call("generate", (request,)).map(<Result<types::Generated>>::convert)
    }

    fn render(&self, guest: Guest, request: model::TemplateRequest) -> Returned<Each<String>> {
        let request: types::TemplateRequest = request.convert();
        guest.call("render", (request,)).map(<Result<Vec<Result<String>>>>::convert)
    }

    fn evaluate(
        &self,
        guest: Guest,
        expression: &str,
        inputs: &[String],
    ) -> Returned<Each<Vec<String>>> {
        guest
            .call("evaluate", (expression, inputs))
            .map(<Result<Vec<Result<Vec<String>>>>>::convert)
    }

    fn review(
        &self,
        guest: Guest,
        parent: model::Parent,
        config: &str,
        candidates: Vec<model::Candidate>,
    ) -> Returned<Each<model::ReviewResult>> {
        let (parent, candidates): (types::Parent, Vec<types::Candidate>) =
            (parent, candidates).convert();
        guest
            .call("review", (parent, config, candidates))
            .map(<Result<Vec<Result<types::ReviewResult>>>>::convert)
    }

    fn call(&self, guest: Guest, name: &str, calls: &[Vec<String>]) -> Returned<Each<String>> {
        guest.call("call", (name, calls)).map(|results: Vec<Result<String>>| Ok(results.convert()))
    }

    fn check(&self, guest: Guest, request: gate::GateRequest) -> Returned<gate::GateDecision> {
        let request: types::GateRequest = request.convert();
        guest.call("check", (request,)).map(<Result<types::GateDecision>>::convert)
    }
}

forward! {
    types {}
    selectors {}
    objects {
        fn get(query: objects::Query, name: String) -> Result<Option<String>> = get_object;
        fn list(query: objects::Query, selector: selectors::Selector) -> Result<Vec<String>> = list_objects;
    }
    clusters {
        fn list(selector: selectors::Selector) -> Result<Vec<clusters::Cluster>> = list_clusters;
        fn namespace() -> String = fleet_namespace;
    }
    git {
        fn directories(repository: git::Repository) -> Result<Vec<String>> = git_directories;
        fn files(repository: git::Repository, pattern: String) -> Result<Vec<git::File>> = git_files;
    }
    dns {
        fn resolve(name: String) -> Result<Vec<String>> = resolve_host;
    }
    generators {
        fn generate(
            name: generators::Name, spec: String, dialect: types::Dialect, inherited: Option<types::Row>
        ) -> Result<types::Generated> = run_generator;
    }
    templates {
        fn render(request: types::TemplateRequest) -> Result<Vec<Result<String>>> = run_template;
    }
    encryption {
        fn protect(plain: Vec<u8>) -> Result<String> = encrypt;
    }
    clock {
        fn now() -> i64 = time;
    }
    template_functions {
        fn exists(name: String) -> Result<bool> = has_function;
        fn call(
            built_in: Option<String>, name: String, calls: Vec<Vec<String>>
        ) -> Result<Vec<Result<String>>> = call_functions;
    }
    candidates {
        fn cluster(index: u32) -> Result<Option<types::Target>> = candidate_cluster;
        fn live(index: u32) -> Result<Option<String>> = live_object;
    }
}

/// A resource stands for its place among the instance's sessions. A guest cannot make one up.
impl http::Host for Instance {
    fn open(&mut self, provider: String, settings: String) -> Result<Option<Resource<Session>>> {
        let session = self.open_session(provider, settings).map_err(Convert::convert)?;
        Ok(session.map(|session| {
            self.sessions.push(session);
            Resource::new_own(self.sessions.len() as u32 - 1)
        }))
    }

    fn send(
        &mut self,
        requests: Vec<http::Request>,
        session: Option<Resource<Session>>,
    ) -> wasmtime::Result<Vec<Result<http::Response>>> {
        let session = session.map(|session| self.sessions[session.rep() as usize].handle);
        let within = |request: http::Request| model::HttpRequest { session, ..request.convert() };
        Ok(self.send_requests(requests.into_iter().map(within).collect())?.convert())
    }
}

impl http::HostSession for Instance {
    fn url(&mut self, session: Resource<Session>) -> String {
        self.sessions[session.rep() as usize].url.clone()
    }

    fn drop(&mut self, _: Resource<Session>) -> wasmtime::Result<()> {
        Ok(())
    }
}

impl batch::Host for Instance {
    fn begin(&mut self, index: u32) -> wasmtime::Result<()> {
        self.begin_item(index)
    }
}

impl random::Host for Instance {
    fn bytes(&mut self, count: u32) -> wasmtime::Result<Vec<u8>> {
        self.random_bytes(count)
    }
}

impl log::Host for Instance {
    fn write(&mut self, level: log::Level, message: String) -> wasmtime::Result<()> {
        self.log(level.convert(), &message);
        Ok(())
    }

    fn abort(&mut self, message: String) -> wasmtime::Result<()> {
        Err(self.aborted(message))
    }
}

records! {
    types::Error = model::Error { kind, message, pointer, position }
    types::Position = model::Position { line, column }
    types::Row = model::Row { parameters, typed, provenance }
    types::HubOptions = model::HubOptions { encrypts, has_default_namespace, denied_functions }
    types::Candidate = model::Candidate { object, parameters }
    types::DroppedRow = model::DroppedRow { provenance, reason }
    types::Generated = model::Generated { rows, dropped, refresh_seconds }
    types::TemplateRequest = model::TemplateRequest { dialect, document, rows }
    objects::Query = model::Query { api_version, kind, namespace }
    clusters::Cluster = model::Cluster { name, server, project, labels, annotations }
    git::Repository = model::Repository { url, revision }
    git::File = model::File { path, content }
    http::Response = model::HttpResponse { status, headers, body }
    types::Parent = model::Parent { api_version, kind, namespace, name, uid, labels, annotations }
    types::GeneratorRequest = model::GeneratorRequest { parent, spec, dialect, inherited, row_limit }
    types::ReviewResult = model::ReviewResult { verdict, warnings }
    types::Target = model::Target { name, labels }
    types::GateRequest = gate::GateRequest {
        parent, built_in, config, phase, revision, wave, clusters, since
    }
    types::GateDecision = gate::GateDecision { state, reason, recheck_seconds }
}

variants! {
    types::ErrorKind = model::ErrorKind { Invalid, Unavailable, Denied }
    types::Dialect = model::Dialect { Legacy, Go(options), Hub(options) }
    types::Verdict = model::Verdict { Keep, Change(json), Drop, Deny(reason) }
    generators::Name = model::GeneratorName { BuiltIn(name), Custom(name) }
    log::Level = model::LogLevel { Debug, Info, Warn, Error }
    types::GatePhase = gate::GatePhase { Before, During }
    types::GateState = gate::GateState { Open, Wait, Fail }
}

impl Convert<model::HttpRequest> for http::Request {
    fn convert(self) -> model::HttpRequest {
        let Self { method, url, headers, body } = self;
        model::HttpRequest { method, url, headers, body, session: None }
    }
}

impl Convert<Requirement> for selectors::Requirement {
    fn convert(self) -> Requirement {
        let condition = match self.operator {
            selectors::Operator::In(values) => Condition::AnyOf(values),
            selectors::Operator::NotIn(values) => Condition::NoneOf(values),
            selectors::Operator::Exists => Condition::Present,
            selectors::Operator::DoesNotExist => Condition::Absent,
        };
        Requirement { key: self.key, condition }
    }
}
