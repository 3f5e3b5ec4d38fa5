use go_labels::Selector;

use crate::{
    Call, Cluster, Dialect, Error, File, Generated, GeneratorName, HttpRequest, HttpResponse,
    Query, Repository, Row, SecretData, Session, TemplateRequest,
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

    fn protect(&self, plain: &[u8]) -> Result<String, Error>;

    fn generate(&self, call: &Call, input: GeneratorInput) -> Result<Generated, Error>;

    fn render(
        &self,
        call: &Call,
        request: &TemplateRequest,
    ) -> Result<Vec<Result<String, Error>>, Error>;

    fn call_function(&self, call: &Call, name: &str, arguments: &[String])
    -> Result<String, Error>;
}

/// Which generator to run, and on what.
pub struct GeneratorInput {
    pub name: GeneratorName,
    pub spec: String,
    pub dialect: Dialect,
    pub inherited: Option<Row>,
}
