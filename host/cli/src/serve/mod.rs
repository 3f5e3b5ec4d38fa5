//! A controller's process, and what it serves.

mod listen;
mod probes;
mod process;
mod profile;

pub use self::listen::plain;
pub use self::probes::{metrics, probes};
pub use self::process::Process;
pub use self::profile::heap::Allocator;
pub use self::profile::profiles;
