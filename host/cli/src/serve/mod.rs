//! A controller's process, and what it serves.

mod admission;
mod listen;
mod probes;
mod process;

pub use self::admission::{Review, admission};
pub use self::listen::{plain, secure};
pub use self::probes::{metrics, probes};
pub use self::process::Process;
