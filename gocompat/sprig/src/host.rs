use std::time::Duration;

use go_template::CallResult;

/// What the functions need from outside.
pub trait Host {
    /// The time since the Unix epoch.
    fn now(&self) -> Duration;

    /// Fills `bytes` with cryptographically secure randomness.
    fn fill_random(&self, bytes: &mut [u8]);

    /// Calls a function whose code or data is too large to load for every render: keys,
    /// certificates, password hashes and time zones. `arguments` is a JSON array, and the result
    /// is JSON.
    fn call(&self, name: &str, arguments: &str) -> CallResult<String>;
}
