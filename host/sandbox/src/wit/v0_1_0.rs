//! `strew:module@0.1.0`, which has steps in it too.

use go_labels::{Condition, Requirement};
use strew_convert::{Convert, records, variants};
use wasmtime::component::{HasSelf, Linker};

use self::strew::module::*;
use super::{Each, Exports, Guest, Package, Returned};
use crate::instance::Instance;
use crate::{Pairs, World, model, step};

wasmtime::component::bindgen!({
    path: "../../wit/0.1.0",
    world: "provided",
    imports: { "strew:module/log": trappable, "strew:module/random": trappable },
});

type Result<T, E = types::Error> = std::result::Result<T, E>;

pub(super) const PACKAGE: Package = Package {
    name: "strew:module",
    version: "0.1.0",
    worlds: &[
        (World::Generator, "generate"),
        (World::Template, "render"),
        (World::Transform, "judge"),
        (World::Expression, "evaluate"),
        (World::Functions, "provide"),
        (World::Step, "perform"),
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
        let model::GeneratorRequest { parent, spec, dialect, inherited, row_limit } = request;
        let (parent, dialect, inherited) =
            (parent.convert(), dialect.convert(), inherited.convert());
        let request = types::GeneratorRequest { parent, spec, dialect, inherited, row_limit };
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
            .call("judge", (parent, config, candidates))
            .map(<Result<Vec<Result<types::Verdict>>>>::convert)
    }

    fn most_calls(&self) -> usize {
        1
    }

    fn call(&self, guest: Guest, name: &str, calls: &[Vec<String>]) -> Returned<Each<String>> {
        let result: Result<String> = guest.call("call", (name, calls.concat()))?;
        Ok(Ok(vec![result.convert()]))
    }

    fn run(&self, guest: Guest, request: step::StepRequest) -> Returned<step::Outcome> {
        let request: steps::StepRequest = request.convert();
        guest.call("perform", (request,)).map(<Result<steps::Outcome>>::convert)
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
    cipher {
        fn protect(plain: Vec<u8>) -> Result<String> = encrypt;
    }
    clock {
        fn now() -> i64 = time;
    }
    http {
        fn open(provider: String, settings: String) -> Result<Option<http::Session>> = open_session;
        fn send(request: http::Request) -> Result<http::Response> = send_request;
    }
    steps {}
    workspace {
        fn read(path: String, offset: u64, limit: u32) -> Result<Vec<u8>> = read_file;
        fn write(path: String, content: Vec<u8>, mode: Option<u32>) -> Result<()> = write_file;
        fn inspect(path: String) -> Result<Option<workspace::Kind>> = inspect_file;
        fn list(path: String) -> Result<Vec<(String, workspace::Kind)>> = list_files;
        fn make_directory(path: String) -> Result<()> = create_directory;
        fn link(path: String, target: String) -> Result<()> = link_file;
        fn copy(source: String, destination: String) -> Result<()> = copy_file;
        fn remove(path: String) -> Result<()> = remove_file;
    }
    repositories {
        fn clone(options: repositories::Cloning) -> Result<()> = git_clone;
        fn describe(path: String) -> Result<repositories::Head> = git_describe;
        fn clear(path: String) -> Result<()> = git_clear;
        fn commit(path: String, message: String, author: Option<repositories::Author>) -> Result<bool> = git_commit;
        fn tag(path: String, name: String, message: String, force: bool) -> Result<()> = git_tag;
        fn integrate(path: String, branch: String) -> Result<repositories::Integration> = git_integrate;
        fn follow(path: String, branch: String, discard: bool) -> Result<bool> = git_reset;
        fn push(path: String, reference: String, force: bool) -> Result<bool> = git_push;
        fn signer(path: String, commit: String) -> Result<Option<String>> = git_signer;
        fn compare(
            remote: repositories::Remote, branch: String, other: String
        ) -> Result<repositories::Comparison> = git_compare;
    }
    tools {
        fn helm_template(release: tools::Release) -> Result<String> = run_helm_template;
        fn helm_dependencies(chart: String, update: bool) -> Result<()> = run_helm_dependencies;
        fn kustomize_build(path: String, cluster: tools::Platform) -> Result<String> = run_kustomize;
        fn oci_download(
            reference: String, media_type: Option<String>, path: String, insecure: bool
        ) -> Result<()> = download_artifact;
        fn oci_copy(
            source: String, destination: String, annotations: Pairs, insecure: bool
        ) -> Result<String> = copy_artifact;
    }
    network {
        fn call(request: http::Request, options: network::Manner) -> Result<http::Response> = send_once;
        fn pause(milliseconds: u32) -> () = wait;
    }
    changes {
        fn patch(query: objects::Query, name: String, patch: String) -> Result<()> = patch_object;
    }
}

impl library::Host for Instance {
    fn provides(&mut self, name: String) -> Result<bool> {
        self.has_function(name).convert()
    }

    fn call(&mut self, name: String, arguments: Vec<String>) -> Result<String> {
        self.call_functions(None, name, vec![arguments]).and_then(only).convert()
    }

    fn call_built_in(
        &mut self,
        module: String,
        name: String,
        arguments: Vec<String>,
    ) -> Result<String> {
        self.call_functions(Some(module), name, vec![arguments]).and_then(only).convert()
    }
}

fn only(results: Each<String>) -> Result<String, model::Error> {
    results.into_iter().collect()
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
    http::Session = model::Session { handle, url }
    http::Request = model::HttpRequest { method, url, headers, body, session }
    steps::StepRequest = step::StepRequest { uses, config, context }
    steps::StepContext = step::StepContext {
        project, stage, promotion, alias, actor, ui_url, target, freight, previous_output
    }
    steps::Application = step::Application { namespace, name, revisions }
    steps::Outcome = step::Outcome { status, message, output, poll_seconds, applications }
    repositories::Author = step::Author { name, email, signing_key }
    repositories::Remote = step::Remote { url, insecure }
    repositories::Checkout = step::Checkout { path, revision, sparse }
    repositories::Cloning = step::CloneOptions { remote, author, blobless, submodules, checkouts }
    repositories::Head = step::Head { url, commit, branch }
    repositories::Comparison = step::Comparison { commit, message, differs }
    tools::Platform = step::KubeCapabilities { kube_version, api_versions }
    tools::Release = step::Release {
        chart, name, namespace, values_files, values, literal_values, include_crds, hooks, tests,
        platform = capabilities
    }
    network::Manner = step::RequestOptions {
        timeout_milliseconds, limit, insecure, proxy, as_repository = credentials_of, save_to
    }
}

variants! {
    types::ErrorKind = model::ErrorKind { Invalid, Unavailable, Denied }
    types::Dialect = model::Dialect { Legacy, Go(options), Hub(options) }
    types::Verdict = model::Verdict { Keep, Change(json), Drop, Deny(reason) }
    generators::Name = model::GeneratorName { BuiltIn(name), Custom(name) }
    log::Level = model::LogLevel { Debug, Info, Warn, Error }
    steps::Status = step::Status { Succeeded, Skipped, Running, Failed, Errored }
    workspace::Kind = step::FileKind { File, Directory, Link }
    repositories::Revision = step::Revision { Default, Branch(name), BranchOrNew(name), Fixed(name) }
    repositories::Integration = step::Integration { Done, Absent, Conflict, Unsafe }
}

impl Convert<types::Parent> for model::Parent {
    fn convert(self) -> types::Parent {
        let Self { api_version, kind, namespace, name, .. } = self;
        types::Parent { api_version, kind, namespace, name }
    }
}

impl Convert<model::ReviewResult> for types::Verdict {
    fn convert(self) -> model::ReviewResult {
        model::ReviewResult { verdict: self.convert(), warnings: Vec::new() }
    }
}

impl Convert<Requirement> for selectors::Requirement {
    fn convert(self) -> Requirement {
        let condition = match self.condition {
            selectors::Condition::AnyOf(values) => Condition::AnyOf(values),
            selectors::Condition::NoneOf(values) => Condition::NoneOf(values),
            selectors::Condition::Present => Condition::Present,
            selectors::Condition::Absent => Condition::Absent,
        };
        Requirement { key: self.key, condition }
    }
}
