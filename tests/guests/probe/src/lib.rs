//! A generator that does whatever a test asks, misbehaving included.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::Deserialize;
use strew_sdk::host::generators::{self, Name};
use strew_sdk::host::objects::Query;
use strew_sdk::host::{clock, clusters, dns, git, http, library, log, random};
use strew_sdk::{Context, Generated, Generator, Result, Row, Selector, Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Rows(u32),
    CountCalls,
    Loop,
    Eat,
    Panic,
    Trap,
    Overflow,
    Bytes(usize),
    Chatter,
    NotAnObject,
    /// Calls the custom module of this name, for ever.
    Recurse(String),
    ReadForever,
    Get(String, String, String, String),
    Clusters,
    BuiltIn(String, Value),
    Directories(String),
    Http(String),
    Resolve(String),
    /// Opens a session with the credentials of the plugin of this name.
    Open(String),
    /// Calls a function once with each of these arguments.
    CallAll(String, Vec<Value>),
    Metadata,
    /// Gives the time and a random number.
    Chance,
    /// Does something, and returns no rows if that fails.
    Swallow(Box<Action>),
}

#[derive(Deserialize)]
struct Spec {
    r#do: Action,
}

struct Probe;

impl Generator for Probe {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        run(spec.r#do, context)
    }
}

fn run(action: Action, context: &Context) -> Result<Generated> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let seen = match action {
        Action::Rows(count) => {
            return (0..count).map(|n| Row::new(&json!({"id": n.to_string()}))).collect();
        }
        Action::CountCalls => json!(CALLS.fetch_add(1, Ordering::Relaxed) + 1),
        Action::Loop => loop {
            black_box(());
        },
        Action::Eat => loop {
            black_box(Vec::<u8>::with_capacity(16 << 20)).leak();
        },
        Action::Panic => panic!("the probe gave up"),
        Action::Trap => std::process::abort(),
        Action::Overflow => json!(descend(0)),
        Action::Bytes(count) => json!("x".repeat(count)),
        Action::Chatter => {
            (0..1000).for_each(|line| log::write(log::Level::Warn, format_args!("chatter {line}")));
            json!("done")
        }
        Action::NotAnObject => {
            return Ok([Row { parameters: "[1]".into(), ..Row::new(&json!({}))? }]
                .into_iter()
                .collect());
        }
        Action::Recurse(name) => {
            let spec = json!({"do": {"recurse": name}});
            return generators::generate(&Name::Custom(name), &spec, &context.dialect, None);
        }
        Action::ReadForever => loop {
            clusters::list(&Selector::equals("no", "such"))?;
        },
        Action::Get(api_version, kind, namespace, name) => {
            json!(Query::new(&api_version, &kind).within(&namespace).get::<Value>(&name)?)
        }
        Action::Clusters => json!(format!("{:?}", clusters::list(&Selector::default())?)),
        Action::BuiltIn(name, spec) => {
            return generators::generate(&Name::BuiltIn(name), &spec, &context.dialect, None);
        }
        Action::Directories(url) => {
            json!(git::Repository { url, revision: String::new() }.directories()?)
        }
        Action::Http(url) => {
            let mut request = http::Request::get(&url);
            request.headers.push(("Authorization".into(), "Bearer probe".into()));
            request.send()?.json()?
        }
        Action::Resolve(name) => json!(dns::resolve(&name)?),
        Action::Open(name) => {
            json!(http::Session::open("plugin", &json!({"name": name}))?.is_some())
        }
        Action::CallAll(name, arguments) => {
            let calls = Vec::from_iter(arguments.into_iter().map(|argument| [argument]));
            json!(library::call_all(&name, &calls)?.into_iter().collect::<Result<Vec<_>>>()?)
        }
        Action::Metadata => json!(context.metadata),
        Action::Chance => {
            let mut bytes = [0; 8];
            random::fill(&mut bytes);
            json!(format!("{:?} {bytes:?}", clock::now()))
        }
        Action::Swallow(action) => return Ok(run(*action, context).unwrap_or_default()),
    };
    Ok([Row::new(&json!({"id": "0", "seen": seen}))?].into_iter().collect())
}

fn descend(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(descend(depth + 1)) ^ depth }
}

strew_sdk::generator!(Probe);
