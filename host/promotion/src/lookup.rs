//! Finds Kargo's objects, for the controllers and for admission alike.

use std::collections::BTreeMap;
use std::sync::Arc;

use go_kargo::{Origin, go_structs};
use jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use strew_engine::{Filter, Index, Key, Kind, Object, Predicate, Reader, Source};
use strew_sandbox::Error;

use crate::decisions::auto_promotion::{self, Offer};
use crate::model::{
    Freight, FreightRequest, Promotion, PromotionPolicy, PromotionStatus, Stage, spec_of,
};
use crate::{FREIGHT, PROJECT_CONFIG, PROMOTION, Result, WAREHOUSE};

// An index reads only the field that it files by. So an object that is malformed elsewhere is still
// found by whoever depends on it, and is an error there. One whose very key is malformed belongs to
// nobody, and is reported on its own.

static BY_PROJECT: Index =
    Index { name: "project", values: |object| vec![object.namespace().to_owned()] };

static BY_WAREHOUSE: Index = Index {
    name: "warehouse",
    values: |freight| {
        let origin = freight.get::<Origin>("origin");
        origin.iter().map(|origin| within(freight.namespace(), &origin.name)).collect()
    },
};

static BY_CURRENT_STAGE: Index = Index {
    name: "current stage",
    values: |freight| {
        let status = freight.status::<CurrentStages>();
        let stages = status.iter().flat_map(|status| status.currently_in.keys());
        stages.map(|stage| within(freight.namespace(), stage)).collect()
    },
};

static BY_STAGE: Index = Index {
    name: "stage",
    values: |promotion| {
        let spec = promotion.spec::<TargetStage>();
        spec.iter().map(|spec| within(promotion.namespace(), &spec.stage)).collect()
    },
};

/// Of Freight's status, only the names of the Stages that it is in.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CurrentStages {
    currently_in: BTreeMap<String, IgnoredAny>,
}

go_structs! {
    /// Of a Promotion's spec, only the name of its Stage.
    pub struct TargetStage { stage: String }
}

/// One Project, as a reader sees it.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub reader: &'a Reader,
    pub project: &'a str,
}

/// A predicate under which only an object's creation and deletion count as changes.
pub fn existence(_: &Object, _: &Object) -> bool {
    true
}

pub fn everywhere(kind: Kind) -> Source {
    Source::new(kind, None)
}

fn within(project: &str, name: &str) -> String {
    format!("{project}/{name}")
}

impl Lookup<'_> {
    pub fn get(self, kind: Kind, name: &str, predicate: Predicate) -> Result<Option<Arc<Object>>> {
        let namespace = if kind.name.starts_with("Cluster") { "" } else { self.project };
        Ok(self.reader.get(&everywhere(kind), Key::new(namespace, name), predicate)?)
    }

    pub fn require(self, kind: Kind, name: &str, predicate: Predicate) -> Result<Arc<Object>> {
        let absent = Error::invalid(format_args!(
            "{} {name:?} not found in namespace {:?}",
            kind.name, self.project
        ));
        self.get(kind, name, predicate)?.ok_or(absent)
    }

    pub fn all(self, kind: Kind, predicate: Predicate) -> Result<Vec<Arc<Object>>> {
        Ok(self.reader.list(
            &everywhere(kind),
            Filter::Indexed(&BY_PROJECT, self.project.to_owned()),
            predicate,
        )?)
    }

    /// A Warehouse's Freight, the newest first. Each piece that is malformed is an error of its own.
    pub fn freight_from(self, warehouse: &str) -> Result<Vec<Result<Freight>>> {
        self.indexed(FREIGHT, &BY_WAREHOUSE, warehouse, Object::same_content)
            .map(Freight::newest_first)
    }

    /// The Freight that is marked as being in a Stage.
    pub fn freight_in(self, stage: &str) -> Result<Vec<Freight>> {
        let found = self.indexed(FREIGHT, &BY_CURRENT_STAGE, stage, Object::same_content)?;
        found.into_iter().map(Freight::parse).collect()
    }

    /// A Stage's Promotions, by name. Their progress within a phase wakes nobody.
    pub fn promotions(self, stage: &str) -> Result<Vec<Promotion>> {
        let same_phase = |old: &Object, new: &Object| {
            let phase = |it: &Object| it.status::<PromotionStatus>().map(|status| status.phase);
            old.raw("spec") == new.raw("spec") && phase(old) == phase(new)
        };
        let found = self.indexed(PROMOTION, &BY_STAGE, stage, same_phase)?;
        found.into_iter().map(Promotion::parse).collect()
    }

    /// What a request could bring a Stage. Its Warehouse must exist.
    pub fn offer(self, stage: &Stage, request: &FreightRequest, now: Timestamp) -> Result<Offer> {
        self.require(WAREHOUSE, &request.origin.name, existence)?;
        Ok(Offer::new(stage, request, self.freight_from(&request.origin.name)?, now))
    }

    /// What the Project's configuration says of a Stage.
    pub fn policy_for(self, stage: &Object) -> Result<PromotionPolicy> {
        let same_spec = |old: &Object, new: &Object| old.raw("spec") == new.raw("spec");
        match self.get(PROJECT_CONFIG, self.project, same_spec)? {
            Some(config) => auto_promotion::policy_for(spec_of(&config)?, stage),
            None => Ok(PromotionPolicy::default()),
        }
    }

    fn indexed(
        self,
        kind: Kind,
        index: &'static Index,
        name: &str,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>> {
        let filter = Filter::Indexed(index, within(self.project, name));
        Ok(self.reader.list(&everywhere(kind), filter, predicate)?)
    }
}
