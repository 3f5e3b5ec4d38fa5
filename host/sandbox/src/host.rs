use std::time::Duration;

use go_labels::Selector;

use crate::{
    Call, Cluster, Dialect, Error, File, Generated, GeneratorName, HttpRequest, HttpResponse,
    Query, Repository, Row, SecretData, Session, Target, TemplateRequest,
};

/// The world, as the modules of one evaluation see it. Grants are checked before it is asked.
pub trait Host: Send + Sync {
    fn get(&self, query: &Query, name: &str, data: SecretData) -> Result<Option<String>, Error>;

    fn list(
        &self,
        query: &Query,
        selector: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error>;

    fn clusters(&self, selector: Selector) -> Result<Vec<Cluster>, Error>;

    fn fleet_namespace(&self) -> String;

    fn directories(&self, repository: &Repository) -> Result<Vec<String>, Error>;

    fn files(&self, repository: &Repository, pattern: &str) -> Result<Vec<File>, Error>;

    fn open(&self, provider: &str, settings: &str) -> Result<Option<Session>, Error>;

    /// Makes one request. It must not follow a redirect: the next origin needs a grant too.
    fn send(&self, request: &HttpRequest) -> Result<HttpResponse, Error>;

    /// Has `send` make each of a batch of requests, several at a time.
    fn send_each(
        &self,
        requests: &[HttpRequest],
        send: &(dyn Fn(&HttpRequest) -> Result<HttpResponse, Error> + Sync),
    ) -> Vec<Result<HttpResponse, Error>>;

    /// The cluster that a wanted object is for.
    fn cluster_of(&self, wanted: &str) -> Result<Option<Target>, Error>;

    /// What exists under a wanted object's name.
    fn live(&self, wanted: &str) -> Result<Option<String>, Error>;

    fn resolve(&self, name: &str) -> Result<Vec<String>, Error>;

    fn protect(&self, plain: &[u8]) -> Result<String, Error>;

    /// None unless the module is a step that is being performed.
    fn step_host(&self) -> Option<&dyn crate::StepHost> {
        None
    }

    /// Whether the evaluation's result is no longer wanted, so that its modules are to stop.
    fn is_cancelled(&self) -> bool;

    /// Nanoseconds since the Unix epoch.
    fn now(&self) -> i64;

    fn fill_random(&self, bytes: &mut [u8]) -> std::io::Result<()>;

    /// A custom module's words, without what any module was shown of a Secret.
    fn mask(&self, text: &str) -> String;

    /// Is told each warning that a module logs, once it is masked.
    fn warn(&self, module: &str, message: &str);

    /// Is told of each call when it has ended.
    fn observe(&self, usage: &Usage);

    fn generate(&self, call: &Call, input: GeneratorInput) -> Result<Generated, Error>;

    fn render(
        &self,
        call: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error>;

    fn provides(&self, call: &Call, function: &str) -> Result<bool, Error>;

    /// The function is a custom module's, unless a built-in is named. Gives one result for each
    /// list of arguments.
    fn call_function(
        &self,
        call: &Call,
        built_in: Option<&str>,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String, Error>>, Error>;
}

/// What one call cost.
pub struct Usage<'a> {
    pub module: &'a str,
    pub succeeded: bool,
    pub time: Duration,
    /// In bytes.
    pub memory: usize,
}

/// Which generator to run, and on what.
pub struct GeneratorInput {
    pub name: GeneratorName,
    pub spec: String,
    pub dialect: Dialect,
    pub inherited: Option<Row>,
}
