//! The one seam that a module's reads cross: each is checked against the grants, passed to the
//! host, and remembered if it fails.

use go_labels::{Requirement, Selector};

use crate::grants::Access;
use crate::instance::Instance;
use crate::wit::Each;
use crate::{
    Cluster, Dialect, Error, File, Generated, GeneratorInput, GeneratorName, Host, Query,
    Repository, Row, SecretData, Target, TemplateRequest,
};

type Result<T> = std::result::Result<T, Error>;

const RANDOM_BYTES: u32 = 1 << 20;

impl Instance {
    pub(crate) fn read<T>(
        &self,
        access: Access,
        read: impl FnOnce(&dyn Host) -> Result<T>,
    ) -> Result<T> {
        self.call.read(&self.limits, access, read)
    }

    fn secret_data(&self) -> SecretData {
        match self.call.permit(Access::SecretData) {
            Ok(()) => SecretData::Shown,
            Err(_) => SecretData::Hidden,
        }
    }

    pub(crate) fn get_object(&self, query: Query, name: String) -> Result<Option<String>> {
        self.read(Access::Objects(&query), |host| host.get(&query, &name, self.secret_data()))
    }

    pub(crate) fn list_objects(
        &self,
        query: Query,
        labels: Vec<Requirement>,
    ) -> Result<Vec<String>> {
        self.read(Access::Objects(&query), |host| {
            host.list(&query, Selector(labels), self.secret_data())
        })
    }

    pub(crate) fn list_clusters(&self, labels: Vec<Requirement>) -> Result<Vec<Cluster>> {
        self.read(Access::Clusters, |host| host.clusters(Selector(labels)))
    }

    pub(crate) fn fleet_namespace(&self) -> String {
        self.call.host().fleet_namespace()
    }

    pub(crate) fn git_directories(&self, repository: Repository) -> Result<Vec<String>> {
        self.read(Access::Git(&repository.url), |host| host.directories(&repository))
    }

    pub(crate) fn git_files(&self, repository: Repository, pattern: String) -> Result<Vec<File>> {
        self.read(Access::Git(&repository.url), |host| host.files(&repository, &pattern))
    }

    pub(crate) fn resolve_host(&self, name: String) -> Result<Vec<String>> {
        self.read(Access::Dns, |host| host.resolve(&name))
    }

    pub(crate) fn candidate_cluster(&self, index: u32) -> Result<Option<Target>> {
        self.read(Access::Candidate, |host| host.cluster_of(self.candidate(index)?))
    }

    pub(crate) fn live_object(&self, index: u32) -> Result<Option<String>> {
        self.read(Access::Candidate, |host| host.live(self.candidate(index)?))
    }

    fn candidate(&self, index: u32) -> Result<&str> {
        let lacking = || Error::invalid(format_args!("the module was given no candidate {index}"));
        self.candidates.get(index as usize).map(String::as_str).ok_or_else(lacking)
    }

    pub(crate) fn run_generator(
        &mut self,
        name: GeneratorName,
        spec: String,
        dialect: Dialect,
        inherited: Option<Row>,
    ) -> Result<Generated> {
        let input = GeneratorInput { name, spec, dialect, inherited };
        self.nested(|call| call.note(call.host().generate(call, input)))
    }

    pub(crate) fn run_template(&mut self, request: TemplateRequest) -> Result<Each<String>> {
        self.nested(|call| call.note(call.host().render(call, &request)))
    }

    pub(crate) fn has_function(&mut self, name: String) -> Result<bool> {
        self.nested(|call| call.note(call.host().provides(call, &name)))
    }

    /// A function's refusal of its arguments is an answer, which a template may survive.
    pub(crate) fn call_functions(
        &mut self,
        built_in: Option<String>,
        name: String,
        calls: Vec<Vec<String>>,
    ) -> Result<Each<String>> {
        self.nested(|call| call.host().call_function(call, built_in.as_deref(), &name, &calls))
    }

    pub(crate) fn encrypt(&self, plain: Vec<u8>) -> Result<String> {
        self.read(Access::Credentials, |host| host.protect(&plain))
    }

    pub(crate) fn time(&self) -> i64 {
        self.call.host().now()
    }

    pub(crate) fn random_bytes(&self, count: u32) -> wasmtime::Result<Vec<u8>> {
        wasmtime::ensure!(count <= RANDOM_BYTES, "it asked for more than 1 MiB of random bytes");
        let mut bytes = vec![0; count as usize];
        self.call.host().fill_random(&mut bytes)?;
        Ok(bytes)
    }
}
