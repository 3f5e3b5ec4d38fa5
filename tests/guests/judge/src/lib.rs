//! A transform that does whatever a test asks, misbehaving included.

use serde::Deserialize;
use strew_sdk::host::http::Request;
use strew_sdk::host::objects::Query;
use strew_sdk::{Candidate, Parent, Result, Transform, Value, Verdict};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Action {
    Drop,
    Loop,
    Panic,
    /// Puts a value at a JSON pointer.
    Set(String, Value),
    /// Puts the JSON at a URL at a JSON pointer.
    Fetch(String, String),
    /// Denies, naming each cluster and its environment.
    ListClusters,
    /// Denies, quoting the Secret of this name in the parent's namespace.
    QuoteSecret(String),
}

#[derive(Deserialize)]
struct Config {
    r#do: Action,
}

struct Judge(Action, String);

impl Transform for Judge {
    type Config = Config;

    fn new(config: Config, parent: &Parent) -> Result<Self> {
        Ok(Self(config.r#do, parent.namespace.clone()))
    }

    fn transform(&mut self, candidate: &Candidate) -> Result<Verdict> {
        match &self.0 {
            Action::Drop => Ok(Verdict::Drop),
            Action::Loop => loop {
                std::hint::black_box(());
            },
            Action::Panic => panic!("the judge gave up"),
            Action::Set(pointer, value) => set(candidate, pointer, value.clone()),
            Action::Fetch(pointer, url) => {
                set(candidate, pointer, Request::get(url).send()?.json()?)
            }
            Action::ListClusters => {
                let clusters = strew_sdk::host::clusters::list(&Default::default())?;
                let each = clusters
                    .iter()
                    .map(|it| format!("{} is {}", it.name, it.label("env").unwrap_or_default()));
                Ok(Verdict::Deny(Vec::from_iter(each).join(", ")))
            }
            Action::QuoteSecret(name) => {
                let secret = Query::new("v1", "Secret").within(&self.1).get::<Value>(name)?;
                let quote = secret.unwrap_or_default()["data"].to_string();
                strew_sdk::host::log::write(strew_sdk::host::log::Level::Warn, &quote);
                Ok(Verdict::Deny(quote))
            }
        }
    }
}

fn set(candidate: &Candidate, pointer: &str, value: Value) -> Result<Verdict> {
    let mut object: Value = candidate.object()?;
    *object.pointer_mut(pointer).ok_or("there is no such field")? = value;
    Verdict::change(&object)
}

strew_sdk::transform!(Judge);
