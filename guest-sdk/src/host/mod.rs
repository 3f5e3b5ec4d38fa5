//! What a module can ask of strew.
//!
//! strew notes every read, and evaluates the parent again when an answer changes. If a read fails,
//! the parent fails too, whatever the module returns, and nothing is deleted.

pub mod clusters;
pub mod git;
pub mod http;
pub mod objects;

/// Host names. Needs the `dns` grant.
pub mod dns {
    /// The addresses, sorted. A name that does not exist has none.
    pub fn resolve(name: &str) -> crate::Result<Vec<String>> {
        crate::imports::dns::resolve(name)
    }
}

/// Other generators. They run with no more than this module's grants.
pub mod generators {
    use serde::{Deserialize, Serialize};

    use crate::{Dialect, Generated, Result, Row, imports};

    /// Which generator is meant.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub enum Name {
        /// As an ApplicationSet spells it: `list`, `clusters`, `git`.
        BuiltIn(String),
        /// A custom module's name.
        Custom(String),
    }

    /// Runs a generator on a spec.
    pub fn generate(
        name: &Name,
        spec: &impl Serialize,
        dialect: &Dialect,
        inherited: Option<&Row>,
    ) -> Result<Generated> {
        imports::generators::generate(name, &serde_json::to_string(spec)?, dialect, inherited)
    }
}

/// The parent's template module.
pub mod templates {
    use serde::Serialize;

    use crate::{Dialect, Result, Row, imports};

    /// Fills every string and key of a document. Gives JSON, or an error, for each row.
    pub fn render(
        document: &impl Serialize,
        dialect: &Dialect,
        rows: &[Row],
    ) -> Result<Vec<Result<String>>> {
        imports::templates::render(serde_json::to_string(document)?, dialect, rows)
    }
}

/// Template functions that other modules provide.
pub mod library {
    use crate::{Result, Value, imports};

    /// Whether a custom module that serves the parent has a function of this name.
    pub fn provides(name: &str) -> Result<bool> {
        imports::library::provides(name)
    }

    /// Calls a custom module's function.
    pub fn call(name: &str, arguments: &[Value]) -> Result<Value> {
        super::only(call_each(None, name, &[arguments])?)
    }

    /// Calls it once for each list of arguments. That costs one instance of its module, not many.
    pub fn call_all(name: &str, calls: &[impl AsRef<[Value]>]) -> Result<Vec<Result<Value>>> {
        call_each(None, name, calls)
    }

    /// Calls a function of a built-in module, such as `crypto`.
    pub fn call_built_in(module: &str, name: &str, arguments: &[Value]) -> Result<Value> {
        super::only(call_each(Some(module), name, &[arguments])?)
    }

    fn call_each(
        built_in: Option<&str>,
        name: &str,
        calls: &[impl AsRef<[Value]>],
    ) -> Result<Vec<Result<Value>>> {
        let calls = calls.iter().map(|it| it.as_ref().iter().map(Value::to_string).collect());
        let results = imports::library::call(built_in, name, &Vec::from_iter(calls))?;
        Ok(results.into_iter().map(|json| crate::parse::json(json?)).collect())
    }
}

/// The parent's encryption key, which the module never sees. Needs the `credentials` grant.
pub mod cipher {
    /// Encrypts a value so that only the cluster that it is meant for can read it.
    pub fn protect(plain: &[u8]) -> crate::Result<String> {
        crate::imports::cipher::protect(plain)
    }
}

/// The time. Its passing never causes an evaluation.
pub mod clock {
    use std::time::{Duration, SystemTime};

    /// Use this in place of [`SystemTime::now`], which panics in WebAssembly.
    pub fn now() -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_nanos(crate::imports::clock::now().unsigned_abs())
    }
}

/// Cryptographically secure randomness.
pub mod random {
    /// Fills the buffer.
    pub fn fill(buffer: &mut [u8]) {
        for part in buffer.chunks_mut(1 << 20) {
            part.copy_from_slice(&crate::imports::random::bytes(part.len() as u32));
        }
    }
}

/// strew's log.
pub mod log {
    use std::fmt::Display;

    use serde::{Deserialize, Serialize};

    /// How much a line matters.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
    pub enum Level {
        /// It is shown only on request.
        Debug,
        /// It is for the record.
        Info,
        /// Previews show it too.
        Warn,
        /// Something is wrong.
        Error,
    }

    /// strew keeps the first 100 lines of a call, and the first 2,000 bytes of each.
    pub fn write(level: Level, message: impl Display) {
        crate::imports::log::write(level, &message.to_string());
    }
}

/// The result of a batch of one.
fn only<T>(mut results: Vec<crate::Result<T>>) -> crate::Result<T> {
    results.pop().ok_or("the host gave no result")?
}
