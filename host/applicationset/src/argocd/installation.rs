//! Hands the renderer of manifests what Argo CD keeps in its namespace.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Engine, Evaluation, Object, OnlyObjects, Reader};
use strew_manifests::{ChartRepository, Error, Installation};
use strew_sandbox::ErrorKind;
use strew_sources::git::{Credentials, Git};

use super::repositories::{self, Repository};
use crate::APPLICATION;

/// Finds the user's own login to a registry, by its host.
pub type RegistryLogins = fn(&str) -> Option<(String, String)>;

pub struct ArgoCd {
    pub engine: Arc<Engine>,
    pub namespace: String,
    pub registry_logins: RegistryLogins,
}

impl ArgoCd {
    pub fn reader(&self) -> Arc<Reader> {
        self.engine.untracked_reader(Instant::now())
    }
}

impl Installation for ArgoCd {
    fn git(&self) -> &Git {
        &self.engine.git
    }

    fn git_credentials(&self, url: &str, project: &str) -> Result<Credentials, Error> {
        let (reader, namespace) = (self.reader(), &self.namespace);
        Repository::find(&reader, namespace, url, project)
            .and_then(|repository| repository.credentials(&self.engine.http, &reader, namespace))
            .map_err(unreadable)
    }

    fn chart_repository(&self, url: &str, project: &str) -> Result<ChartRepository, Error> {
        // A Secret may name a registry with its scheme or without.
        let bare = url.trim_start_matches("oci://");
        let mut found = ChartRepository { url: url.to_owned(), ..ChartRepository::default() };
        for spelling in [url, bare, &format!("oci://{bare}")] {
            let Repository { data, .. } =
                Repository::find(&self.reader(), &self.namespace, spelling, project)
                    .map_err(unreadable)?;
            found.login = found.login.or(data.given("username").zip(data.given("password")));
            for key in ["insecure", "insecureOCIForceHttp"] {
                found.insecure |= data.flag(key).map_err(unreadable)?;
            }
        }
        // A pull request can write a Secret that turns TLS off, so the user's login is then kept back.
        if found.login.is_none() && !found.insecure {
            found.login = found.registry().and_then(self.registry_logins);
        }
        Ok(found)
    }

    fn repository_named(&self, name: &str) -> Result<Option<String>, Error> {
        repositories::url_by_name(&self.reader(), &self.namespace, name).map_err(unreadable)
    }

    fn jsonnet(&self, path: &str, bundle: String) -> Result<String, Error> {
        let caller = Object::blank(APPLICATION, &self.namespace, "");
        let evaluation = Evaluation::new(&self.engine, &self.reader(), &caller, OnlyObjects);
        let results = evaluation.evaluate("jsonnet", path, &[bundle]).map_err(|error| {
            Error::unchecked(error.message, "raise --max-cpu, --max-memory or --max-output")
        })?;
        let output = results.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| {
            if error.kind == ErrorKind::Invalid {
                Error::Invalid(error.message)
            } else {
                unreadable(error)
            }
        })?;
        Ok(output.concat().concat())
    }
}

pub fn unreadable(error: impl Into<strew_sandbox::Error>) -> Error {
    Error::unchecked(
        error.into().message,
        "check Argo CD's Secrets and settings, and the access to them",
    )
}
