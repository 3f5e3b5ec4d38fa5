//! Runs WebAssembly modules within limits and grants.
//!
//! A [`Sandbox`] compiles a component once into a [`Module`]. Each call to the module gets a fresh
//! instance, whose imports are checked against its [`Grants`] and then answered by a [`Host`].
//! This crate knows nothing of Kubernetes or git: the engine implements that trait.
//!
//! Calls block, and nested calls share the caller's stack, so make them on a thread that has
//! [`THREAD_STACK`] bytes of it and runs no async tasks.

mod bindings;
mod cache;
mod call;
mod effects;
mod engines;
mod grants;
mod host;
mod imports;
mod instance;
mod limits;
mod load;
mod module;
mod outline;
mod step_host;
mod ticker;
mod wasi;

/// What steps exchange with the host.
pub mod step {
    pub use crate::bindings::network::Manner as RequestOptions;
    pub use crate::bindings::repositories::{
        Author, Checkout, Cloning, Comparison, Head, Integration, Remote, Revision,
    };
    pub use crate::bindings::steps::{Application, Outcome, Status, StepContext, StepRequest};
    pub use crate::bindings::tools::{Platform, Release};
    pub use crate::bindings::workspace::Kind as FileKind;
    pub use crate::step_host::{Repositories, Tools, Workspace};
}

pub use bindings::WIT_VERSION;
pub use bindings::clusters::Cluster;
pub use bindings::generators::Name as GeneratorName;
pub use bindings::git::{File, Repository};
pub use bindings::http::{Request as HttpRequest, Response as HttpResponse, Session};
pub use bindings::objects::Query;
pub use bindings::types::{
    Candidate, Dialect, DroppedRow, Error, ErrorKind, Generated, GeneratorRequest, HubOptions,
    Parent, Position, Row, TemplateRequest, Verdict,
};
pub use call::Call;
pub use grants::{Grants, Permit, SecretData, Tenancy};
pub use host::{GeneratorInput, Host, Usage};
pub use limits::{Limits, THREAD_STACK};
pub use load::{LoadError, Sandbox, decompress};
pub use module::Module;
pub use outline::{Outline, World};
pub use step_host::StepHost;
pub use ticker::Tick;
