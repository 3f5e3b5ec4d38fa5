//! What a module can ask of strew.
//!
//! strew notes every read, and evaluates the parent again when an answer changes. If a read fails,
//! the parent fails too, whatever the module returns, and nothing is deleted.

use crate::bindings::selectors;
use crate::{Condition, Selector};

/// Kubernetes objects. Needs the `objects` grant, and `secretData` to see what a Secret holds.
pub mod objects {
    use serde::de::DeserializeOwned;

    pub use crate::bindings::objects::Query;
    use crate::{Result, Selector, imports};

    impl Query {
        /// Objects of a cluster-scoped kind, or those of every namespace.
        pub fn new(api_version: &str, kind: &str) -> Self {
            Self { api_version: api_version.to_owned(), kind: kind.to_owned(), namespace: None }
        }

        /// Only the objects of one namespace.
        pub fn within(self, namespace: &str) -> Self {
            Self { namespace: Some(namespace.to_owned()), ..self }
        }

        /// The object of that name, if it exists.
        pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
            imports::objects::get(self, name)?.map(|json| parse(&json)).transpose()
        }

        /// The matching objects, sorted by namespace and name.
        pub fn list<T: DeserializeOwned>(&self, selector: &Selector) -> Result<Vec<T>> {
            let objects = imports::objects::list(self, &super::lower(selector))?;
            objects.iter().map(|json| parse(json)).collect()
        }
    }

    fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
        Ok(serde_json::from_str(json)?)
    }
}

/// The fleet, without its credentials. Needs the `clusters` grant.
pub mod clusters {
    pub use crate::bindings::clusters::Cluster;
    use crate::{Result, Selector, imports};

    /// The clusters whose labels match.
    pub fn list(selector: &Selector) -> Result<Vec<Cluster>> {
        imports::clusters::list(&super::lower(selector))
    }

    /// The namespace in which the fleet is described, such as Argo CD's.
    pub fn namespace() -> String {
        imports::clusters::namespace()
    }

    impl Cluster {
        /// The value of one label.
        pub fn label(&self, key: &str) -> Option<&str> {
            self.labels.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
        }
    }
}

/// Git repositories, read with the parent's credentials. Needs the `git` grant.
pub mod git {
    pub use crate::bindings::git::{File, Repository};
    use crate::{Result, imports};

    impl Repository {
        /// Every directory but the root, sorted.
        pub fn directories(&self) -> Result<Vec<String>> {
            imports::git::directories(self)
        }

        /// The files that match a git pathspec, sorted by path.
        pub fn files(&self, pattern: &str) -> Result<Vec<File>> {
            imports::git::files(self, pattern)
        }
    }
}

/// HTTP requests. Needs the `http` grant.
pub mod http {
    use serde::Serialize;
    use serde::de::DeserializeOwned;

    pub use crate::bindings::http::{Request, Response, Session};
    use crate::{Error, Result, imports};

    impl Session {
        /// Logs in with the parent's credentials, which the module never sees. Needs the
        /// `credentials` grant. None if the settings describe no service.
        pub fn open(provider: &str, settings: &impl Serialize) -> Result<Option<Self>> {
            imports::http::open(provider, &serde_json::to_string(settings)?)
        }
    }

    impl Request {
        /// A `GET` with no headers.
        pub fn get(url: &str) -> Self {
            let (headers, body) = Default::default();
            Self { method: "GET".into(), url: url.into(), headers, body, session: None }
        }

        /// A `POST` that only asks, since it may be repeated.
        pub fn post(url: &str, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
            Self { method: "POST".into(), body: body.into(), ..Self::get(url) }
                .header("content-type", content_type)
        }

        /// Adds a header.
        pub fn header(mut self, name: &str, value: &str) -> Self {
            self.headers.push((name.into(), value.into()));
            self
        }

        /// Has it sent with a session's credentials.
        pub fn within(self, session: &Session) -> Self {
            Self { session: Some(session.handle), ..self }
        }

        /// Sends it. strew repeats it later to look for changes, so it must change nothing.
        pub fn send(&self) -> Result<Response> {
            imports::http::send(self)
        }
    }

    impl Response {
        /// The first header of that name, which is in lower case.
        pub fn header(&self, name: &str) -> Option<&str> {
            self.headers.iter().find(|(own, _)| own == name).map(|(_, value)| value.as_str())
        }

        /// The body of a 2xx reply. Any other status is an error.
        pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
            match self.status {
                200..300 => Ok(serde_json::from_slice(&self.body)?),
                status => Err(Error::unavailable(format_args!("the server replied {status}"))),
            }
        }
    }
}

/// Host names. Needs the `dns` grant.
pub mod dns {
    /// The addresses, sorted. A name that does not exist has none.
    pub fn resolve(name: &str) -> crate::Result<Vec<String>> {
        crate::imports::dns::resolve(name)
    }
}

/// Other generators. They run with no more than this module's grants.
pub mod generators {
    use serde::Serialize;

    pub use crate::bindings::generators::Name;
    use crate::{Dialect, Generated, Result, Row, imports};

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

    use crate::bindings::types::TemplateRequest;
    use crate::{Dialect, Result, Row, imports};

    /// Fills every string and key of a document. Gives JSON, or an error, for each row.
    pub fn render(
        document: &impl Serialize,
        dialect: &Dialect,
        rows: &[Row],
    ) -> Result<Vec<Result<String>>> {
        let document = serde_json::to_string(document)?;
        let request = TemplateRequest { dialect: dialect.clone(), document, rows: rows.to_vec() };
        imports::templates::render(&request)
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
        Ok(serde_json::from_str(&imports::library::call(name, &texts(arguments))?)?)
    }

    /// Calls a function of a built-in module, such as `crypto`.
    pub fn call_built_in(module: &str, name: &str, arguments: &[Value]) -> Result<Value> {
        let result = imports::library::call_built_in(module, name, &texts(arguments))?;
        Ok(serde_json::from_str(&result)?)
    }

    fn texts(arguments: &[Value]) -> Vec<String> {
        arguments.iter().map(Value::to_string).collect()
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

    pub use crate::bindings::log::Level;

    /// strew keeps the first 100 lines of a call, and the first 2,000 bytes of each.
    pub fn write(level: Level, message: impl Display) {
        crate::imports::log::write(level, &message.to_string());
    }
}

fn lower(selector: &Selector) -> Vec<selectors::Requirement> {
    let requirements = selector.0.iter().cloned().map(|requirement| selectors::Requirement {
        key: requirement.key,
        condition: match requirement.condition {
            Condition::AnyOf(values) => selectors::Condition::AnyOf(values),
            Condition::NoneOf(values) => selectors::Condition::NoneOf(values),
            Condition::Present => selectors::Condition::Present,
            Condition::Absent => selectors::Condition::Absent,
        },
    });
    requirements.collect()
}
