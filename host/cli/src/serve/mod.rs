//! A controller's process, and what it serves.

mod admission;
mod listen;
mod probes;
mod process;
mod profile;

pub use self::admission::{Review, admission};
pub use self::listen::{plain, secure};
pub use self::probes::{metrics, probes};
pub use self::process::Process;
pub use self::profile::heap::Allocator;
pub use self::profile::profiles;
