//! The contract's imports, answered natively by the [`FakeHost`] of the running test.

use std::cell::RefCell;

use serde::de::DeserializeOwned;
use strew_recording::{Question, decode};

use super::FakeHost;
use crate::{Error, Result, Selector};

pub use super::effects::{changes, repositories, tools};
pub use super::steps::{network, workspace};

struct Serving {
    host: FakeHost,
    failure: Option<Error>,
    random_bytes: u64,
}

thread_local! {
    static SERVING: RefCell<Option<Serving>> = const { RefCell::new(None) };
}

/// Gives the work's result, and the first read that failed.
pub(super) fn serve<T>(host: &FakeHost, work: impl FnOnce() -> T) -> (T, Option<Error>) {
    let outer =
        SERVING.replace(Some(Serving { host: host.clone(), failure: None, random_bytes: 0 }));
    (work(), SERVING.replace(outer).and_then(|serving| serving.failure))
}

fn serving<T>(look: impl FnOnce(&mut Serving) -> T) -> T {
    SERVING.with_borrow_mut(|serving| {
        look(serving.as_mut().expect("outside strew, call the host within a FakeHost's run"))
    })
}

pub(super) fn current() -> FakeHost {
    serving(|serving| serving.host.clone())
}

/// The answer that was given for a question, or else the one that the fake can work out.
fn answer<T: DeserializeOwned>(
    question: Question,
    work_out: impl FnOnce(&FakeHost) -> Option<T>,
) -> Result<T> {
    serving(|Serving { host, failure, .. }| {
        let unknown = || Error::unavailable(format_args!("the fake host was not given {question}"));
        let answer = match host.answers.get(&question) {
            Some(given) => decode(given.clone())?,
            None => work_out(host).filter(|_| !host.is_recorded).ok_or_else(unknown),
        };
        answer.inspect_err(|error| _ = failure.get_or_insert_with(|| error.clone()))
    })
}

fn given<T: DeserializeOwned>(question: Question) -> Result<T> {
    answer(question, |_| None)
}

pub mod objects {
    use super::*;
    use crate::Value;
    use crate::host::objects::Query;

    pub fn get(query: &Query, name: &str) -> Result<Option<String>> {
        let Query { api_version, kind, namespace } = query.clone();
        answer(Question::Get { api_version, kind, namespace, name: name.into() }, |host| {
            Some(find(host, query, |object| object["metadata"]["name"] == name).pop())
        })
    }

    pub fn list(query: &Query, labels: &Selector) -> Result<Vec<String>> {
        let Query { api_version, kind, namespace } = query.clone();
        let question =
            Question::List { api_version, kind, namespace, selector: labels.to_string() };
        answer(question, |host| {
            let is_selected =
                |object: &Value| labels.matches(|key| object["metadata"]["labels"][key].as_str());
            Some(find(host, query, is_selected))
        })
    }

    fn find(host: &FakeHost, query: &Query, is_wanted: impl Fn(&Value) -> bool) -> Vec<String> {
        let mut found: Vec<_> = (host.objects.iter())
            .filter(|object| {
                object["apiVersion"] == *query.api_version && object["kind"] == *query.kind
            })
            .filter(|object| {
                query.namespace.iter().all(|own| object["metadata"]["namespace"] == **own)
            })
            .filter(|object| is_wanted(object))
            .collect();
        found.sort_by_key(|object| {
            ["namespace", "name"].map(|key| object["metadata"][key].as_str())
        });
        found.into_iter().map(Value::to_string).collect()
    }
}

pub mod clusters {
    use super::*;
    use crate::host::clusters::Cluster;

    pub fn list(labels: &Selector) -> Result<Vec<Cluster>> {
        answer(Question::Clusters { selector: labels.to_string() }, |host| {
            let all = host.clusters.iter();
            Some(all.filter(|cluster| labels.matches(|key| cluster.label(key))).cloned().collect())
        })
    }

    pub fn namespace() -> String {
        serving(|serving| serving.host.fleet_namespace.clone())
    }
}

pub mod batch {
    pub fn begin(_index: u32) {}
}

pub mod candidates {
    use super::*;
    use crate::{Candidate, Target, Value};

    pub fn cluster(_: u32, candidate: &Candidate) -> Result<Option<Target>> {
        let question = Question::ClusterOf { object: identity(&candidate.object()?) };
        let found: Option<Recorded> = answer(question, |host| {
            Some(
                host.target
                    .clone()
                    .map(|it| Recorded { name: it.name, labels: Vec::from_iter(it.labels) }),
            )
        })?;
        Ok(found.map(|it| Target { name: it.name, labels: it.labels.into_iter().collect() }))
    }

    pub fn live(_: u32, candidate: &Candidate) -> Result<Option<String>> {
        let object = identity(&candidate.object()?);
        answer(Question::Live { object: object.clone() }, |host| {
            Some(host.objects.iter().find(|it| identity(it) == object).map(Value::to_string))
        })
    }

    #[derive(serde::Deserialize)]
    struct Recorded {
        name: String,
        labels: Vec<(String, String)>,
    }

    fn identity(object: &Value) -> String {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        strew_recording::identity(
            text("/kind"),
            text("/metadata/namespace"),
            text("/metadata/name"),
        )
    }
}

pub mod git {
    use super::*;
    use crate::host::git::{File, Repository};

    pub fn directories(repository: &Repository) -> Result<Vec<String>> {
        given(about_directories(repository))
    }

    pub fn files(repository: &Repository, pattern: &str) -> Result<Vec<File>> {
        given(about_files(repository, pattern))
    }

    pub fn about_directories(repository: &Repository) -> Question {
        let Repository { url, revision } = repository.clone();
        Question::Directories { url, revision }
    }

    pub fn about_files(repository: &Repository, pattern: &str) -> Question {
        let Repository { url, revision } = repository.clone();
        Question::Files { url, revision, pattern: pattern.into() }
    }
}

pub mod http {
    use super::*;
    use crate::host::http::{Request, Response, Session};

    pub fn open(provider: &str, settings: &str) -> Result<Option<Session>> {
        let question = Question::Open { provider: provider.into(), settings: settings.into() };
        answer(question, |host| {
            host.sessions.get(provider).map(|url| Some(Session { handle: 0, url: url.clone() }))
        })
    }

    pub fn send(requests: &[Request], _session: Option<u32>) -> Vec<Result<Response>> {
        requests.iter().map(|request| given(about(request))).collect()
    }

    pub fn about(request: &Request) -> Question {
        let body = String::from_utf8_lossy(&request.body).into_owned();
        Question::Send { method: request.method.clone(), url: request.url.clone(), body }
    }
}

pub mod dns {
    pub fn resolve(name: &str) -> crate::Result<Vec<String>> {
        super::given(super::Question::Resolve { name: name.into() })
    }
}

pub mod generators {
    use super::*;
    use crate::host::generators::Name;
    use crate::{Dialect, Generated, Row};

    pub fn generate(
        name: &Name,
        spec: &str,
        _: &Dialect,
        known: Option<&Row>,
    ) -> Result<Generated> {
        let (Name::BuiltIn(module) | Name::Custom(module)) = name.clone();
        let inherited = known.map(|row| row.parameters.clone());
        given(Question::Generate { module, spec: spec.into(), inherited })
    }
}

pub mod templates {
    use super::*;
    use crate::{Dialect, Row};

    pub fn render(document: String, _: &Dialect, rows: &[Row]) -> Result<Vec<Result<String>>> {
        given(about(document, rows))
    }

    pub fn about(document: String, rows: &[Row]) -> Question {
        Question::Render { document, rows: rows.iter().map(|row| row.parameters.clone()).collect() }
    }
}

pub mod library {
    use super::*;

    pub fn provides(name: &str) -> Result<bool> {
        answer(Question::Provides { name: name.into() }, |_| Some(false))
    }

    /// As in strew, a function's refusal is an answer, and spoils nothing.
    pub fn call(
        _built_in: Option<&str>,
        name: &str,
        calls: &[Vec<String>],
    ) -> Result<Vec<Result<String>>> {
        let call = |arguments: &Vec<String>| {
            let question = Question::Call { name: name.into(), arguments: arguments.clone() };
            match serving(|serving| serving.host.answers.get(&question).cloned()) {
                Some(known) => decode(known)?,
                None => given(question),
            }
        };
        Ok(calls.iter().map(call).collect())
    }
}

pub mod cipher {
    /// As `strew render` shows a value for which it has no key.
    pub fn protect(_plain: &[u8]) -> crate::Result<String> {
        Ok("$ocm_encrypted:MASKED".to_owned())
    }
}

pub mod clock {
    pub fn now() -> i64 {
        super::serving(|serving| serving.host.nanoseconds)
    }
}

pub mod random {
    pub fn bytes(count: u32) -> Vec<u8> {
        super::serving(|serving| {
            let first = serving.random_bytes;
            serving.random_bytes += u64::from(count);
            (first..serving.random_bytes).map(strew_recording::predictable_byte).collect()
        })
    }
}

pub mod log {
    /// The test harness shows it if the test fails.
    pub fn write(level: crate::host::log::Level, message: &str) {
        eprintln!("{level:?}: {message}");
    }
}
