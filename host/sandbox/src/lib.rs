//! Runs WebAssembly modules within limits and grants.
//!
//! A [`Sandbox`] compiles a component once into a [`Module`]. Each call to the module gets a fresh
//! instance, whose imports are checked against its [`Grants`] and then answered by a [`Host`].
//! Each version of the contract converts to one model, so the rest of strew knows of no versions.
//! This crate knows nothing of Kubernetes or git: the engine implements that trait.
//!
//! Calls block, and nested calls share the caller's stack, so make them on a thread that has
//! [`THREAD_STACK`] bytes of it and runs no async tasks.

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
mod model;
mod module;
mod outline;
mod requests;
mod step_host;
mod ticker;
mod wasi;
mod wit;

pub use call::Call;
pub use engines::precompile;
pub use grants::{Grants, Permit, SecretData, Tenancy};
pub use host::{GeneratorInput, Host, Usage};
pub use limits::{Limits, THREAD_STACK};
pub use load::{BuiltInModule, LoadError, Sandbox, decompress};
pub use model::{
    Candidate, Cluster, Dialect, DroppedRow, Error, ErrorKind, File, Generated, GeneratorName,
    GeneratorRequest, HttpRequest, HttpResponse, HubOptions, Pairs, Parent, Position, Query,
    Repository, ReviewResult, Row, Session, Target, TemplateRequest, Verdict, gate, step,
};
pub use module::Module;
pub use outline::{Outline, World};
pub use step_host::StepHost;
pub use ticker::Tick;
