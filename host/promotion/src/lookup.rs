//! Finds Kargo's objects, for the controllers and for admission alike.

use std::sync::Arc;
use std::time::Duration;

use go_kargo::Origin;
use go_labels::{LabelSelector, Selector};
use serde::Deserialize;
use strew_engine::{Filter, Index, Key, Kind, Object, Predicate, Reader, Source};
use strew_sandbox::Error;

use crate::model::{
    Freight, FreightRequest, FreightStatus, Phase, Promotion, SelectionPolicy, Stage,
};
use crate::pattern::Pattern;
use crate::{FREIGHT, PROJECT_CONFIG, PROMOTION, Result, STAGE, WAREHOUSE};

static BY_PROJECT: Index =
    Index { name: "project", values: |object| vec![object.namespace().to_owned()] };

static BY_WAREHOUSE: Index = Index {
    name: "warehouse",
    values: |freight| {
        vec![within(freight.namespace(), &freight.get::<Origin>("origin").unwrap_or_default().name)]
    },
};

static BY_CURRENT_STAGE: Index = Index {
    name: "current stage",
    values: |freight| {
        let status: FreightStatus = freight.get("status").unwrap_or_default();
        status.currently_in.keys().map(|stage| within(freight.namespace(), stage)).collect()
    },
};

static BY_STAGE: Index = Index {
    name: "stage",
    values: |promotion| {
        vec![within(
            promotion.namespace(),
            &promotion.get::<Glimpse>("spec").unwrap_or_default().stage,
        )]
    },
};

/// Of a Promotion's spec or status, what can be read without its steps.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Glimpse {
    stage: String,
    phase: Phase,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectConfig {
    pub promotion_policies: Vec<Policy>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    stage: String,
    stage_selector: Option<StageSelector>,
    auto_promotion_enabled: bool,
}

#[derive(Deserialize)]
struct StageSelector {
    #[serde(default)]
    name: String,
    #[serde(flatten)]
    labels: LabelSelector,
}

/// One Project, as a reader sees it.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub reader: &'a Reader,
    pub project: &'a str,
}

/// A view that only an object's coming and going disturb.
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
        self.reader.get(&everywhere(kind), Key::new(namespace, name), predicate)
    }

    pub fn require(self, kind: Kind, name: &str, predicate: Predicate) -> Result<Arc<Object>> {
        let absent = Error::invalid(format_args!(
            "{} {name:?} not found in namespace {:?}",
            kind.name, self.project
        ));
        self.get(kind, name, predicate)?.ok_or(absent)
    }

    pub fn all(self, kind: Kind, predicate: Predicate) -> Result<Vec<Arc<Object>>> {
        self.reader.list(
            &everywhere(kind),
            Filter::Indexed(&BY_PROJECT, self.project.to_owned()),
            predicate,
        )
    }

    pub fn stages(self) -> Result<Vec<Stage>> {
        self.all(STAGE, Object::same_content)?.into_iter().map(Stage::parse).collect()
    }

    /// The newest first.
    pub fn freight_from(self, warehouse: &str) -> Result<Vec<Freight>> {
        let mut all = self.freight_by(&BY_WAREHOUSE, warehouse)?;
        all.sort_by(|left, right| {
            (&right.discovered_at, right.name()).cmp(&(&left.discovered_at, left.name()))
        });
        Ok(all)
    }

    pub fn freight_in(self, stage: &str) -> Result<Vec<Freight>> {
        self.freight_by(&BY_CURRENT_STAGE, stage)
    }

    fn freight_by(self, index: &'static Index, name: &str) -> Result<Vec<Freight>> {
        let filter = Filter::Indexed(index, within(self.project, name));
        self.reader
            .list(&everywhere(FREIGHT), filter, Object::same_content)?
            .into_iter()
            .map(Freight::parse)
            .collect()
    }

    /// By name. Their progress within a phase wakes nobody.
    pub fn promotions(self, stage: &str) -> Result<Vec<Promotion>> {
        let same_phase = |old: &Object, new: &Object| {
            let phase =
                |promotion: &Object| promotion.get::<Glimpse>("status").unwrap_or_default().phase;
            phase(old) == phase(new)
        };
        let filter = Filter::Indexed(&BY_STAGE, within(self.project, stage));
        self.reader
            .list(&everywhere(PROMOTION), filter, same_phase)?
            .into_iter()
            .map(Promotion::parse)
            .collect()
    }

    /// What a request could bring a Stage, the newest first, and how long each has yet to soak.
    pub fn offers(
        self,
        stage: &Stage,
        request: &FreightRequest,
    ) -> Result<Vec<(Freight, Duration)>> {
        self.require(WAREHOUSE, &request.origin.name, existence)?;
        let mut all = self.freight_from(&request.origin.name)?;
        if let Some(upstream) = followed(request) {
            all.retain(|freight| freight.status.currently_in.contains_key(upstream));
        }
        Ok(all
            .into_iter()
            .filter_map(|freight| stage.wait_for(&freight).map(|wait| (freight, wait)))
            .collect())
    }

    /// What auto-promotion would choose now, and how soon the clock alone may change that.
    pub fn candidate(
        self,
        stage: &Stage,
        request: &FreightRequest,
    ) -> Result<(Option<Freight>, Option<Duration>)> {
        let (ready, soaking): (Vec<_>, Vec<_>) =
            self.offers(stage, request)?.into_iter().partition(|(_, wait)| wait.is_zero());
        // For a moment, Freight that comes and Freight that goes are both in the upstream Stage.
        let is_clear = followed(request).is_none() || ready.len() == 1;
        let newest = ready.into_iter().next().filter(|_| is_clear);
        Ok((newest.map(|(freight, _)| freight), soaking.into_iter().map(|(_, wait)| wait).min()))
    }

    pub fn auto_promotes(self, stage: &Object) -> Result<bool> {
        let config =
            self.get(PROJECT_CONFIG, self.project, |old, new| old.raw("spec") == new.raw("spec"))?;
        let config = config.filter(|config| config.raw("spec").is_some());
        let config: ProjectConfig =
            config.map_or_else(|| Ok(ProjectConfig::default()), |config| config.spec())?;
        for policy in config.promotion_policies {
            if policy
                .selects(stage)
                .map_err(|error| error.context("a promotion policy of the ProjectConfig"))?
            {
                return Ok(policy.auto_promotion_enabled);
            }
        }
        Ok(false)
    }
}

fn followed(request: &FreightRequest) -> Option<&String> {
    let sources = &request.sources;
    sources.stages.first().filter(|_| {
        !sources.direct
            && sources.auto_promotion_options.selection_policy == SelectionPolicy::MatchUpstream
    })
}

impl Policy {
    /// A name or a pattern. An empty one is any.
    pub fn name(&self) -> &str {
        self.stage_selector.as_ref().map_or(&self.stage, |selector| &selector.name)
    }

    fn selects(&self, stage: &Object) -> Result<bool> {
        let labels = self
            .stage_selector
            .as_ref()
            .map(|selector| selector.labels.clone())
            .unwrap_or_default();
        let is_named =
            self.name().is_empty() || Pattern::parse(self.name())?.matches_name(stage.name());
        Ok(is_named
            && Selector::try_from(labels).map_err(Error::invalid)?.matches(|key| stage.label(key)))
    }
}
