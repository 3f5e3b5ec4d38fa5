//! A controller's process, and what it serves.

mod admission;
mod listen;
mod probes;
mod process;
mod profile;
mod tls;

pub use self::admission::admission;
pub use self::listen::{plain, secure};
pub use self::probes::{metrics, metrics_with, probes, under_rbac};
pub use self::process::{Process, ProcessOptions};
pub use self::profile::heap::Allocator;
pub use self::profile::profiles;
pub use self::tls::{Identity, Profile};
