//! Selects clusters by their labels, their claims and CEL.

use serde::Deserialize;
use strew_sdk::{LabelSelector, Requirement, Selector};

use crate::expression::{Expression, Failure};
use crate::fleet::{Cluster, Fleet};
use crate::prediction::Stop;

/// A `requiredClusterSelector` or a `groupClusterSelector`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WrittenSelector {
    label_selector: LabelSelector,
    claim_selector: LabelSelector,
    cel_selector: CelSelector,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CelSelector {
    cel_expressions: Vec<String>,
}

/// All of its parts must hold.
#[derive(Default)]
pub struct ClusterSelector {
    labels: Selector,
    claims: Selector,
    expressions: Vec<Expression>,
}

/// The first part of a selector that a cluster fails.
pub enum Mismatch<'a> {
    Label(&'a Requirement),
    Claim(&'a Requirement),
    Expression(&'a Expression, Failure),
}

impl ClusterSelector {
    pub fn new(written: &WrittenSelector, fleet: &Fleet) -> Result<Self, Stop> {
        let compile = |source: &String| Expression::compile(source, fleet);
        let selector = Self {
            labels: parse(&written.label_selector).map_err(Stop::Misconfigured)?,
            claims: parse(&written.claim_selector).map_err(Stop::Misconfigured)?,
            expressions: (written.cel_selector.cel_expressions.iter().map(compile))
                .collect::<Result<_, _>>()?,
        };
        if !selector.claims.is_empty() {
            fleet.expect_statuses("claims")?;
        }
        Ok(selector)
    }

    pub fn of_labels(labels: Selector) -> Self {
        Self { labels, ..Self::default() }
    }

    pub fn mismatch(&self, cluster: &Cluster) -> Option<Mismatch<'_>> {
        (self.labels.unmet(|key| cluster.label(key)).map(Mismatch::Label))
            .or_else(|| self.claims.unmet(|name| cluster.claim(name)).map(Mismatch::Claim))
            .or_else(|| {
                let mut expressions = self.expressions.iter();
                expressions.find_map(|it| Some(Mismatch::Expression(it, it.test(cluster).err()?)))
            })
    }

    pub fn matches(&self, cluster: &Cluster) -> bool {
        self.mismatch(cluster).is_none()
    }

    /// Says why a cluster does not match, with what it has instead.
    pub fn explain(&self, cluster: &Cluster) -> String {
        let unmet = |noun: &str, requirement: &Requirement, value: Option<&str>| match value {
            Some(value) => {
                format!("needs the {noun} {requirement}, and it has {}={value}", requirement.key)
            }
            None => format!("needs the {noun} {requirement}, and it has no {}", requirement.key),
        };
        match self.mismatch(cluster) {
            Some(Mismatch::Label(it)) => unmet("label", it, cluster.label(&it.key)),
            Some(Mismatch::Claim(it)) => unmet("claim", it, cluster.claim(&it.key)),
            Some(Mismatch::Expression(it, failure)) => format!("needs `{}`, {failure}", it.source),
            None => "matches it".into(),
        }
    }
}

pub fn parse(written: &LabelSelector) -> Result<Selector, String> {
    let selector = Selector::try_from(written.clone());
    selector.and_then(|it| it.check_values().map(|()| it)).map_err(|cause| cause.to_string())
}
