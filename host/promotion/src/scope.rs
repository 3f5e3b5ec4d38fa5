use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Evaluation, Filter, Key, Kind, Object, OnlyObjects, Reader, Scope, Source};
use strew_sandbox::{Error, Query, SecretData};

use crate::lookup::Lookup;
use crate::services::Services;
use crate::step_host::StepHost;
use crate::{APPLICATION, KINDS, Result, keys};

/// What a Project's steps and expressions see.
pub struct ProjectScope {
    services: Arc<Services>,
    step_host: Option<StepHost>,
}

impl ProjectScope {
    pub fn evaluation(
        services: &Arc<Services>,
        reader: &Arc<Reader>,
        parent: &Object,
        step_host: Option<StepHost>,
    ) -> Evaluation {
        Evaluation::new(
            &services.engine,
            reader,
            parent,
            Self { services: services.clone(), step_host },
        )
    }

    fn is_shared(&self, query: &Query) -> bool {
        query.namespace.is_some()
            && query.namespace == self.services.settings.shared_resources_namespace
    }
}

impl Scope for ProjectScope {
    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        data: SecretData,
    ) -> Result<Option<String>> {
        let kind = Kind::new(&query.api_version, &query.kind);
        let found = match query.namespace.as_deref() {
            Some(namespace) if kind == APPLICATION => {
                self.services.application(reader, namespace, name)?
            }
            Some(project) if KINDS.contains(&kind) => {
                Lookup { reader, project }.get(kind, name, Object::same_content)?
            }
            // Only the one that is wanted is watched.
            Some(namespace)
                if kind == Kind::CONFIG_MAP
                    || (kind == Kind::SECRET && data == SecretData::Shown) =>
            {
                let is_guarded = kind == Kind::SECRET && self.is_shared(query);
                let found = reader.get(
                    &Source::new(kind, Some(namespace)).named(name),
                    Key::new(namespace, name),
                    Object::same_content,
                )?;
                // The other shared Secrets are for strew to log in with, not for Projects to read.
                found.filter(|secret| {
                    !is_guarded || secret.label(keys::CREDENTIAL_TYPE) == Some("generic")
                })
            }
            _ => return OnlyObjects.get(reader, query, name, data),
        };
        Ok(found.map(|object| object.to_json()))
    }

    fn list(
        &self,
        reader: &Reader,
        query: &Query,
        labels: Selector,
        data: SecretData,
    ) -> Result<Vec<String>> {
        match Kind::new(&query.api_version, &query.kind) {
            kind if kind == APPLICATION => {
                let namespace = query.namespace.as_deref().ok_or_else(|| {
                    Error::invalid("say which namespace's Applications are meant")
                })?;
                Ok(self
                    .services
                    .applications(reader, namespace, Filter::Labels(labels))?
                    .iter()
                    .map(|it| it.to_json())
                    .collect())
            }
            _ if self.is_shared(query) => {
                OnlyObjects.list(reader, query, labels, SecretData::Hidden)
            }
            _ => OnlyObjects.list(reader, query, labels, data),
        }
    }

    fn fleet_namespace(&self) -> Option<&str> {
        Some(&self.services.settings.argocd_namespace)
    }

    fn step_host(&self) -> Option<&dyn strew_sandbox::StepHost> {
        self.step_host.as_ref().map(|step_host| step_host as _)
    }
}
