//! A controller's process, and what it serves.

mod admission;
mod endpoints;
mod listen;
pub mod openshift;
mod probes;
mod process;
mod profile;
mod receivers;
mod tls;

pub use self::admission::admission;
pub use self::endpoints::{Endpoint, Endpoints, Profiler};
pub use self::process::{Process, ProcessOptions};
pub use self::profile::heap::Allocator;
pub use self::receivers::receivers;
pub use self::tls::{Identity, Profile};
