//! Events, with the annotations that Kargo's interface and notifiers read.

use serde_json::json;
use strew_engine::{Events, Object, StringMap};

use crate::keys;
use crate::model::{Freight, Time, Verification, VerificationPhase, created};

pub struct Event<'a> {
    about: &'a Object,
    details: StringMap,
}

impl<'a> Event<'a> {
    pub fn of_freight(freight: &'a Freight, stage: &str, actor: &str) -> Self {
        Self::new(freight, stage, actor).carrying(freight)
    }

    pub fn of_promotion(
        promotion: &'a Object,
        stage: &str,
        freight: Option<&Freight>,
        actor: &str,
    ) -> Self {
        let event = (Self::new(promotion, stage, actor).with("promotion-name", promotion.name()))
            .with_time("promotion-create-time", created(promotion))
            .with("rollback", promotion.annotation(keys::ROLLBACK).unwrap_or_default());
        freight.into_iter().fold(event, Self::carrying)
    }

    fn new(about: &'a Object, stage: &str, actor: &str) -> Self {
        Self { about, details: StringMap::default() }
            .with("project", about.namespace())
            .with("stage-name", stage)
            .with("actor", actor)
    }

    fn carrying(mut self, freight: &Freight) -> Self {
        for (kind, list) in json!(freight.contents).as_object().into_iter().flatten() {
            self = self.with(&format!("freight-{kind}"), &list.to_string());
        }
        (self.with("freight-name", freight.name()).with("freight-alias", &freight.alias))
            .with_time("freight-create-time", freight.discovered_at)
            .with("freight-warehouse-name", &freight.origin.name)
    }

    pub fn with(mut self, detail: &str, value: &str) -> Self {
        if !value.is_empty() {
            self.details.insert(&format!("event.kargo.akuity.io/{detail}"), value);
        }
        self
    }

    fn with_time(self, detail: &str, time: Option<Time>) -> Self {
        self.with(detail, &time.map(String::from).unwrap_or_default())
    }

    pub fn send(self, events: &Events, reason: &'static str, message: impl Into<String>) {
        events.annotated(self.about, reason, message.into(), &self.details);
    }

    pub fn send_verification(self, events: &Events, verification: &Verification) {
        let message = verification.message.as_str();
        let (reason, message) = match verification.phase {
            VerificationPhase::Successful => {
                ("FreightVerificationSucceeded", "Freight verification succeeded")
            }
            VerificationPhase::Failed => ("FreightVerificationFailed", message),
            VerificationPhase::Error => ("FreightVerificationErrored", message),
            VerificationPhase::Aborted => ("FreightVerificationAborted", message),
            VerificationPhase::Inconclusive => ("FreightVerificationInconclusive", message),
            _ => ("FreightVerificationUnknown", message),
        };
        let run = verification.analysis_run.as_ref().map_or("", |run| &run.name);
        self.with("actor", &verification.actor)
            .with_time("verification-start-time", verification.start_time)
            .with_time("verification-finish-time", verification.finish_time)
            .with("analysis-run-name", run)
            .send(events, reason, message);
    }
}
