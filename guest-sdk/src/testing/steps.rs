//! What the fake host offers a step: files in memory, and replies that it was given.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::FakeHost;
use crate::step::workspace::Kind;
use crate::step::{Outcome, Step, StepContext};
use crate::{Error, Result, Value};

/// By path. A link holds its target. Clones of a fake share them.
#[derive(Clone, Default)]
pub(super) struct Files(Arc<Mutex<Entries>>);

type Entries = BTreeMap<String, (Kind, Vec<u8>)>;

impl Files {
    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FakeHost {
    /// Puts a file in the workspace.
    pub fn with_file(self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        put(&self.files, path, Kind::File, content.into());
        self
    }

    /// What a file of the workspace now holds.
    pub fn file(&self, path: &str) -> Option<Vec<u8>> {
        let entry = self.files.lock().get(&clean(path)).cloned();
        entry.filter(|(kind, _)| *kind == Kind::File).map(|(_, content)| content)
    }

    /// Runs a step of the Promotion `test.1`, of no Freight, to the Stage `test` of the Project `demo`.
    pub fn perform<S: Step>(&self, config: Value) -> Result<Outcome> {
        let [project, stage, promotion, alias, freight, previous_output] =
            ["demo", "test", "test.1", "step-1", "[]", "null"].map(str::to_owned);
        let (actor, ui_url, target) = Default::default();
        let context = StepContext {
            project,
            stage,
            promotion,
            alias,
            actor,
            ui_url,
            target,
            freight,
            previous_output,
        };
        self.run(|| S::perform(crate::row::parse_spec(&config.to_string())?, &context))
    }
}

fn clean(path: &str) -> String {
    path.split('/')
        .filter(|name| !matches!(*name, "" | "."))
        .map(|name| format!("/{name}"))
        .collect()
}

fn put(files: &Files, path: &str, kind: Kind, content: Vec<u8>) {
    let (path, mut files) = (clean(path), files.lock());
    files.extend(
        path.match_indices('/')
            .map(|(end, _)| (path[..end].to_owned(), (Kind::Directory, Vec::new()))),
    );
    files.insert(path, (kind, content));
}

pub mod workspace {
    use super::*;
    use crate::testing::imports::current;

    pub fn read(path: &str, offset: u64, limit: u32) -> Result<Vec<u8>> {
        let content = current()
            .file(path)
            .ok_or_else(|| Error::unavailable(format_args!("there is no file {path}")))?;
        Ok(content.into_iter().skip(offset as usize).take(limit as usize).collect())
    }

    pub fn write(path: &str, content: &[u8], _mode: Option<u32>) -> Result<()> {
        put(&current().files, path, Kind::File, content.into());
        Ok(())
    }

    pub fn inspect(path: &str) -> Result<Option<Kind>> {
        Ok(current().files.lock().get(&clean(path)).map(|(kind, _)| *kind))
    }

    pub fn list(path: &str) -> Result<Vec<(String, Kind)>> {
        let (files, prefix) = (current().files.lock().clone(), clean(path) + "/");
        let below = files
            .into_iter()
            .filter_map(|(path, (kind, _))| Some((path.strip_prefix(&prefix)?.to_owned(), kind)));
        Ok(below.filter(|(name, _)| !name.contains('/')).collect())
    }

    pub fn make_directory(path: &str) -> Result<()> {
        put(&current().files, path, Kind::Directory, Vec::new());
        Ok(())
    }

    pub fn link(path: &str, target: &str) -> Result<()> {
        put(&current().files, path, Kind::Link, target.into());
        Ok(())
    }

    pub fn copy(source: &str, destination: &str) -> Result<()> {
        write(destination, &read(source, 0, u32::MAX)?, None)
    }

    pub fn remove(path: &str) -> Result<()> {
        let prefix = clean(path) + "/";
        current().files.lock().retain(|own, _| !format!("{own}/").starts_with(&prefix));
        Ok(())
    }
}

pub mod network {
    use crate::host::http::{Request, Response};
    use crate::step::network::Manner;

    pub fn call(request: &Request, manner: &Manner) -> crate::Result<Response> {
        let mut response = request.send()?;
        if let (Some(path), 200..300) = (&manner.save_to, response.status) {
            super::workspace::write(path, &std::mem::take(&mut response.body), None)?;
        }
        Ok(response)
    }

    pub fn pause(_milliseconds: u32) {}
}
