use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Engine, Evaluation, GitAccess, GitRoute, Key, Object, Reader, Scope};
use strew_sandbox::{Cluster, Error, Target};
use strew_sources::git::{Credentials, Remote};
use strew_sources::http::Service;

use super::repositories::Repository;
use super::{clusters, plugins, projects, providers};
use crate::Settings;
use crate::application::live;
use crate::set::REFRESH_ANNOTATION;

/// What the modules of one set may see.
pub struct SetScope {
    pub(super) engine: Arc<Engine>,
    pub(super) settings: Arc<Settings>,
    pub(super) set: Key,
    /// Empty if the template's project is itself a template, so that it can vouch for nothing.
    project: String,
    refreshing: bool,
}

impl SetScope {
    pub fn evaluation(
        engine: &Arc<Engine>,
        settings: &Arc<Settings>,
        reader: &Arc<Reader>,
        set: &Object,
        project: &str,
    ) -> Evaluation {
        let scope = Self {
            engine: engine.clone(),
            settings: settings.clone(),
            set: set.key(),
            project: project.to_owned(),
            refreshing: set.metadata.annotations.get(REFRESH_ANNOTATION).is_some(),
        };
        Evaluation::new(engine, reader, &without_refresh(set), scope)
    }
}

/// A set's metadata as its modules see it. A refresh comes and goes, and must decide nothing.
pub fn without_refresh(set: &Object) -> Object {
    let mut shown = Object::new(set.kind.clone(), set.metadata.clone());
    shown.metadata.annotations.remove(REFRESH_ANNOTATION);
    shown
}

impl Scope for SetScope {
    fn cluster_of(&self, reader: &Reader, wanted: &Object) -> Result<Option<Target>, Error> {
        let crate::application::Target { destination, .. } = wanted.spec()?;
        clusters::target(reader, &self.settings.namespace, &destination)
    }

    fn live(&self, reader: &Reader, wanted: &Object) -> Result<Option<Object>, Error> {
        let source = live::source(Some(wanted.namespace()));
        let found = reader.get(&source, wanted.key(), live::same_definition)?;
        Ok(found.as_deref().map(live::definition))
    }

    fn clusters(&self, reader: &Reader, selector: Selector) -> Result<Vec<Cluster>, Error> {
        clusters::select(reader, &self.settings.namespace, selector)
    }

    fn git(&self, reader: &Reader, url: &str) -> Result<GitAccess, Error> {
        let (Engine { git, http, .. }, settings) = (&*self.engine, &*self.settings);
        let namespace = &settings.namespace;
        let integrity = projects::integrity(reader, namespace, &self.project)?;
        let repository = || Repository::find(reader, namespace, url, &self.project);
        let direct = |credentials| GitRoute::Direct {
            remote: Box::new(Remote { url: url.to_owned(), credentials }),
            submodules: settings.submodules,
            globbing: settings.globbing,
            hidden_directories: settings.hidden_directories,
        };
        let route = match &settings.repo_server {
            _ if git.is_local(url) => direct(Credentials::default()),
            Some(server) => GitRoute::Relayed(server.relay(
                http,
                settings,
                &repository()?,
                integrity,
                self.refreshing,
            )?),
            None => direct(Credentials {
                signers: integrity.unwrap_or_default().signers(reader, namespace, url)?,
                ..repository()?.credentials(http, reader, namespace)?
            }),
        };
        Ok(GitAccess { route, interval: settings.git_interval })
    }

    fn fleet_namespace(&self) -> Option<&str> {
        Some(&self.settings.namespace)
    }

    fn service(
        &self,
        reader: &Reader,
        provider: &str,
        settings: &str,
    ) -> Result<Option<Service>, Error> {
        match provider {
            "plugin" => plugins::service(
                reader,
                &self.settings.namespace,
                &serde_json::from_str(settings).map_err(Error::invalid)?,
            ),
            _ => providers::service(
                self,
                reader,
                provider,
                &serde_json::from_str(settings).map_err(Error::invalid)?,
            )
            .map(Some),
        }
    }
}
