//! Carries out the effects of a Promotion's steps: files, git, tools, HTTP and changes to objects.
//!
//! The work directory has `work`, which is all that steps see, and beside it the repositories' metadata
//! and the programs' home, which they must not reach.

pub mod branches;
mod changes;
mod checkouts;
mod committer;
mod files;
mod git;
mod network;
mod tools;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::Dir;
use strew_engine::Reader;
use strew_sandbox::step::RequestOptions;
use strew_sandbox::{Error, HttpRequest, HttpResponse, Query};

use crate::Result;
use crate::credentials::Keyring;
use crate::services::Services;

/// The host of one attempt at one step.
pub struct StepHost {
    services: Arc<Services>,
    reader: Arc<Reader>,
    project: String,
    stage: String,
    root: PathBuf,
    work: Dir,
    /// The branch that it has integrated, and has yet to push to.
    branch: parking_lot::Mutex<Option<branches::BranchGuard>>,
}

impl StepHost {
    pub fn open(
        services: &Arc<Services>,
        reader: &Arc<Reader>,
        root: &Path,
        project: &str,
        stage: &str,
    ) -> Result<Self> {
        let open = || {
            ["work", "home", "git"]
                .into_iter()
                .try_for_each(|name| std::fs::create_dir_all(root.join(name)))?;
            Ok((
                root.canonicalize()?,
                Dir::open_ambient_dir(root.join("work"), cap_std::ambient_authority())?,
            ))
        };
        let (root, work) = open().map_err(about("the work directory"))?;
        Ok(Self {
            services: services.clone(),
            reader: reader.clone(),
            project: project.to_owned(),
            stage: stage.to_owned(),
            root,
            work,
            branch: Default::default(),
        })
    }

    fn keyring(&self) -> Keyring<'_> {
        Keyring { services: &self.services, reader: &self.reader, project: &self.project }
    }

    /// Makes an error of what a program said, without secrets or the work directory's path.
    fn sanitize(&self, error: impl std::fmt::Display) -> Error {
        let work = format!("{}/", self.root.join("work").display());
        Error::unavailable(self.reader.mask(&error.to_string().replace(&work, "")))
    }
}

impl strew_sandbox::StepHost for StepHost {
    fn call(&self, request: &HttpRequest, options: &RequestOptions) -> Result<HttpResponse> {
        self.send(request, options)
    }

    fn patch(&self, query: &Query, name: &str, patch: &str) -> Result<()> {
        self.change(query, name, patch)
    }
}

fn about(path: &str) -> impl Fn(io::Error) -> Error {
    move |error| Error::unavailable(error).context(path)
}
