//! A step's changes to objects. strew may write far more than any one Project should.

use std::sync::Arc;

use go_kargo::application::refresh_patch;
use serde_json::{Map, Value};
use strew_engine::{ApiError, EventApi, Events, Kind, Object, Write};
use strew_sandbox::{Error, Query};

use super::StepHost;
use crate::model::parse_application;
use crate::{APPLICATION, Result};

impl StepHost {
    pub(super) fn change(&self, query: &Query, name: &str, patch: &str) -> Result<()> {
        let fields: Map<String, Value> = serde_json::from_str(patch)
            .map_err(|_| Error::invalid("a patch must be a JSON object"))?;
        let (is_status, mut patch) =
            (fields.keys().all(|field| field == "status"), Value::Object(fields));
        let (kind, namespace) = (
            Kind::new(&query.api_version, &query.kind),
            query.namespace.as_deref().unwrap_or_default(),
        );
        let (live, writer) = if kind.is(&APPLICATION) {
            let live = self.services.application(&self.reader, namespace, name)?;
            let live = live.ok_or_else(|| {
                Error::unavailable(format_args!("there is no Application {namespace}/{name}"))
            })?;
            let application = parse_application(&live)?;
            if patch != refresh_patch() && !application.authorizes(&self.project, &self.stage) {
                return Err(Error::denied(format_args!(
                    "{application} does not permit mutation by Kargo Stage {} in namespace {}",
                    self.stage, self.project
                )));
            }
            (live, &self.services.argocd()?.writer)
        } else if namespace == self.project {
            (Arc::new(Object::blank(kind, namespace, name)), &self.services.writer)
        } else {
            return Err(Error::denied(format_args!(
                "a step may change objects only in its own Project, {}",
                self.project
            )));
        };
        let Some(writer) = writer else {
            tracing::info!("would patch {live} with {patch}");
            return Ok(());
        };

        let starts_sync = live.kind == APPLICATION && patch["operation"].is_object();
        // Another Application of the same name may not have agreed.
        if let (Some(uid), Value::Null | Value::Object(_)) =
            (&live.metadata.uid, &patch["metadata"])
        {
            patch["metadata"]["uid"] = (**uid).into();
        }
        let write = if is_status {
            Write::PatchStatus { live, patch }
        } else {
            Write::Patch { live, patch }
        };
        let stored = writer.write_and_read(&write);
        if stored.as_ref().is_err_and(ApiError::is_outage) {
            self.reader.note_outage();
        }
        let stored = stored.map_err(|error| match error {
            ApiError::Refused { code: 400 | 422, .. } => Error::invalid(error),
            _ => Error::unavailable(error),
        })?;
        writer.log(format_args!("updated {stored}"));
        if starts_sync {
            Events::start(writer.clone(), EventApi::Core, "strew").normal(
                &stored,
                "OperationStarted",
                format!("Stage {}/{} initiated sync", self.project, self.stage),
            );
        }
        Ok(())
    }
}
