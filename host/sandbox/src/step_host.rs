use crate::step::{
    Author, CloneOptions, Comparison, FileKind, Head, Integration, KubeCapabilities, Release,
    Remote, RequestOptions,
};
use crate::{Error, HttpRequest, HttpResponse, Query};

type Result<T> = std::result::Result<T, Error>;

/// Where a step has its effects. Each part is an interface of `steps.wit`, which describes it.
/// Grants are checked before any is asked.
pub trait StepHost: Workspace + Repositories + Tools {
    /// It must not follow a redirect: the next origin needs a grant too.
    fn call(&self, request: &HttpRequest, options: &RequestOptions) -> Result<HttpResponse>;
    fn patch(&self, query: &Query, name: &str, patch: &str) -> Result<()>;
}

pub trait Workspace {
    fn read(&self, path: &str, offset: u64, limit: u64) -> Result<Vec<u8>>;
    fn write(&self, path: &str, content: &[u8], mode: Option<u32>) -> Result<()>;
    fn inspect(&self, path: &str) -> Result<Option<FileKind>>;
    fn list(&self, path: &str) -> Result<Vec<(String, FileKind)>>;
    fn make_directory(&self, path: &str) -> Result<()>;
    fn link(&self, path: &str, target: &str) -> Result<()>;
    fn copy(&self, source: &str, destination: &str) -> Result<()>;
    fn remove(&self, path: &str) -> Result<()>;
}

pub trait Repositories {
    fn check_out(&self, options: &CloneOptions) -> Result<()>;
    fn describe(&self, path: &str) -> Result<Head>;
    fn clear(&self, path: &str) -> Result<()>;
    fn commit(&self, path: &str, message: &str, author: Option<Author>) -> Result<bool>;
    fn tag(&self, path: &str, name: &str, message: &str, force: bool) -> Result<()>;
    fn integrate(&self, path: &str, branch: &str) -> Result<Integration>;
    fn follow(&self, path: &str, branch: &str, discard: bool) -> Result<bool>;
    fn push(&self, path: &str, reference: &str, force: bool) -> Result<bool>;
    fn signer(&self, path: &str, commit: &str) -> Result<Option<String>>;
    fn compare(&self, remote: &Remote, branch: &str, other: &str) -> Result<Comparison>;
}

pub trait Tools {
    fn helm_template(&self, release: &Release) -> Result<String>;
    fn helm_dependencies(&self, chart: &str, update: bool) -> Result<()>;
    fn kustomize_build(&self, path: &str, capabilities: &KubeCapabilities) -> Result<String>;
    fn oci_download(
        &self,
        reference: &str,
        media_type: Option<&str>,
        path: &str,
        insecure: bool,
    ) -> Result<()>;
    fn oci_copy(
        &self,
        source: &str,
        destination: &str,
        annotations: &[(String, String)],
        insecure: bool,
    ) -> Result<String>;
}
