//! Reads the Argo CD Applications that a Stage's health depends on.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_kargo::application::{Application, refresh_patch};
use serde_json::json;
use strew_engine::{Key, Object, ReconcileError, Write};

use super::StageReconcile;
use crate::decisions::health::{self, Applications};
use crate::model::{PromotionPhase, parse_application};
use crate::{Result, keys};

impl StageReconcile<'_> {
    pub(super) fn assess_health(&mut self) {
        let default_namespace = &self.context.operator.settings().argocd_namespace;
        let mut applications = Applications { default_namespace, found: BTreeMap::new() };
        for check in health::applications_to_check(&self.status) {
            let key = applications.key_of(check);
            if let Some(application) = self.read_application(&key).transpose() {
                applications.found.insert(key, application);
            }
        }
        health::assess(&mut self.status, &applications);
    }

    /// Lists the last Promotion's Applications in the annotation that Kargo's interface links from.
    pub(super) fn annotate_applications(&self) -> Result<(), ReconcileError> {
        let last = self.status.last_promotion.as_ref().map(|last| &last.status);
        if last.is_some_and(|last| last.phase != PromotionPhase::Succeeded) {
            return Ok(());
        }
        let applications =
            last.iter().flat_map(|last| &last.health_checks).flat_map(|check| &check.config.apps);
        let list: Vec<_> =
            applications.map(|it| json!({"name": it.name, "namespace": it.namespace})).collect();
        self.context.edit(&self.stage.object, |stage| match list.is_empty() {
            true => stage.metadata.annotations.remove(keys::ARGOCD_CONTEXT),
            false => {
                stage.metadata.annotations.insert(keys::ARGOCD_CONTEXT, &json!(list).to_string())
            }
        })
    }

    /// Also asks Argo CD to look again at one whose health is out of date.
    fn read_application(&self, key: &Key) -> Result<Option<Application>> {
        let services = &self.context.operator.services;
        let Some(live) = services.application(&self.context.reader, &key.namespace, &key.name)?
        else {
            return Ok(None);
        };
        let application = parse_application(&live)?;
        if application.has_stale_health() {
            self.ask_for_refresh(live);
        }
        Ok(Some(application))
    }

    fn ask_for_refresh(&self, live: Arc<Object>) {
        let argocd = self.context.operator.services.argocd.as_ref();
        if let Some(writer) = argocd.and_then(|argocd| argocd.writer.as_ref())
            && live.annotation("argocd.argoproj.io/refresh").is_none()
            && let Err(error) =
                self.context.scoped(writer).write(&Write::Patch { live, patch: refresh_patch() })
        {
            tracing::warn!("could not ask Argo CD for a refresh: {error}");
        }
    }
}
