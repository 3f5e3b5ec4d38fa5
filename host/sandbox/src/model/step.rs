//! What steps exchange with the host.

pub use crate::step_host::{Repositories, Tools, Workspace};

model! {
    pub struct StepRequest {
        pub uses: String,
        pub config: String,
        pub context: StepContext,
    }

    pub struct StepContext {
        pub project: String,
        pub stage: String,
        pub promotion: String,
        pub alias: String,
        pub actor: String,
        pub ui_url: String,
        pub target: String,
        pub freight: String,
        pub previous_output: String,
    }

    #[derive(Copy)]
    pub enum Status {
        Succeeded,
        Skipped,
        Running,
        Failed,
        Errored,
    }

    /// An Argo CD Application whose health is to be the Stage's.
    pub struct Application {
        pub namespace: String,
        pub name: String,
        pub revisions: Vec<String>,
    }

    pub struct Outcome {
        pub status: Status,
        pub message: String,
        pub output: Option<String>,
        pub poll_seconds: Option<u32>,
        pub applications: Vec<Application>,
    }

    #[derive(Copy)]
    pub enum FileKind {
        File,
        Directory,
        Link,
    }

    pub struct Author {
        pub name: String,
        pub email: String,
        pub signing_key: Option<String>,
    }

    pub struct Remote {
        pub url: String,
        pub insecure: bool,
    }

    pub enum Revision {
        Default,
        Branch(String),
        BranchOrNew(String),
        Fixed(String),
    }

    pub struct Checkout {
        pub path: String,
        pub revision: Revision,
        pub sparse: Vec<String>,
    }

    pub struct CloneOptions {
        pub remote: Remote,
        pub author: Option<Author>,
        pub blobless: bool,
        pub submodules: bool,
        pub checkouts: Vec<Checkout>,
    }

    /// Where a checkout stands.
    pub struct Head {
        pub url: String,
        pub commit: String,
        pub branch: Option<String>,
    }

    /// How a branch of a remote stands to another.
    pub struct Comparison {
        pub commit: String,
        pub message: String,
        pub differs: bool,
    }

    /// What came of taking in a remote's commits.
    #[derive(Copy)]
    pub enum Integration {
        Done,
        Absent,
        Conflict,
        Unsafe,
    }

    /// The cluster that a chart is rendered for.
    pub struct KubeCapabilities {
        pub kube_version: Option<String>,
        pub api_versions: Vec<String>,
    }

    /// A chart, and how to render it.
    pub struct Release {
        pub chart: String,
        pub name: String,
        pub namespace: String,
        pub values_files: Vec<String>,
        pub values: Vec<String>,
        pub literal_values: Vec<String>,
        pub include_crds: bool,
        pub hooks: bool,
        pub tests: bool,
        pub capabilities: KubeCapabilities,
    }

    pub struct RequestOptions {
        pub timeout_milliseconds: u32,
        pub limit: u32,
        pub insecure: bool,
        pub proxy: Option<String>,
        pub credentials_of: Option<String>,
        pub save_to: Option<String>,
    }
}
