//! Turns what a Warehouse has discovered into Freight.

use std::sync::Arc;

use go_kargo::{Artifacts, Chart, Commit, Discovered, Image, Origin};
use serde_json::json;
use strew_engine::{Evaluation, ReconcileError, Write};

use crate::conditions::{ConditionStatus, HEALTHY, READY};
use crate::events::Event;
use crate::lookup::{Lookup, existence};
use crate::model::{Creation, Freight, Warehouse, WarehouseStatus};
use crate::operator::Context;
use crate::{FREIGHT, Result, expressions, keys, names};

const CRITERIA: &str = "FreightCreationCriteriaSatisfied";
const CREATED: &str = "FreightCreated";

/// Why a Warehouse makes no Freight, as its `Healthy` and `Ready` conditions are to say it.
pub(super) struct Obstacle {
    healthy_reason: &'static str,
    ready_reason: &'static str,
    pub(super) message: String,
}

/// Creates Freight of the newest artifacts if it is due, and sets the conditions. A creation that
/// was refused is given back, to be reported once the status is written.
pub fn supply(
    context: &Context,
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    status: &mut WarehouseStatus,
) -> Result<Option<ReconcileError>, ReconcileError> {
    let mut refusal = None;
    let obstacle = match choose(evaluation, warehouse, status) {
        Ok(Some(contents)) => match create(context, warehouse, &contents, status) {
            Err(error @ ReconcileError::Failed(_)) => Some(Obstacle {
                healthy_reason: "FreightBuildFailure",
                ready_reason: "FreightCreationFailure",
                message: refusal.insert(error.because("FreightCreationFailure")).to_string(),
            }),
            other => other.map(|()| None)?,
        },
        other => {
            status.conditions.remove(CREATED);
            other.err()
        }
    };
    let conditions = &mut status.conditions;
    if let Some(Obstacle { healthy_reason, ready_reason, message }) = obstacle {
        conditions.set(READY, ConditionStatus::False, ready_reason, &message);
        conditions.set(HEALTHY, ConditionStatus::False, healthy_reason, &message);
    } else {
        let count = warehouse.spec.subscriptions.len();
        let message = format!("Successfully discovered artifacts from {count} subscriptions");
        conditions.set(READY, ConditionStatus::True, "ArtifactsDiscovered", &message);
        conditions.set(HEALTHY, ConditionStatus::True, "ReconciliationSucceeded", "");
    }
    Ok(refusal)
}

/// The contents of the Freight that is to exist, if the Warehouse's policy and criteria want any.
fn choose(
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    status: &mut WarehouseStatus,
) -> Result<Option<Artifacts>, Obstacle> {
    let WarehouseStatus { conditions, discovered_artifacts: discovered, .. } = status;
    let contents = newest(discovered).inspect_err(|_| conditions.remove(CRITERIA))?;
    if warehouse.spec.freight_creation_policy == Creation::Manual {
        conditions.remove(CRITERIA);
        return Ok(None);
    }
    let is_met = meets_criteria(evaluation, warehouse, discovered)
        .inspect_err(|_| conditions.remove(CRITERIA))?;
    if is_met {
        let message = "Freight creation criteria satisfied";
        conditions.set(CRITERIA, ConditionStatus::True, "CriteriaSatisfied", message);
    } else {
        let message = "Freight creation criteria were not satisfied";
        conditions.set(CRITERIA, ConditionStatus::False, "CriteriaNotSatisfied", message);
    }
    Ok(is_met.then_some(contents))
}

fn meets_criteria(
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    discovered: &Discovered,
) -> Result<bool, Obstacle> {
    match warehouse.spec.freight_creation_criteria.expression.trim() {
        "" => Ok(true),
        expression => expressions::test(
            evaluation,
            expression,
            &[json!({"discovered": discovered}).to_string()],
        )
        .and_then(|mut results| results.pop().unwrap_or(Ok(false)))
        .map_err(|error| Obstacle {
            healthy_reason: "CriteriaEvaluationFailed",
            ready_reason: "CriteriaEvaluationFailed",
            message: format!("Evaluation of Freight creation criteria failed: {}", error.message),
        }),
    }
}

pub(super) fn newest(
    Discovered { git, images, charts, .. }: &Discovered,
) -> Result<Artifacts, Obstacle> {
    let mut all = Artifacts::default();
    for found in git {
        let repo_url = found.repo_url.clone();
        let none = || Obstacle {
            healthy_reason: "NoCommitsDiscovered",
            ready_reason: "MissingCommits",
            message: format!("No commits discovered for Git repository {repo_url:?}"),
        };
        let it = found.commits.first().ok_or_else(none)?.clone();
        all.commits.push(Commit {
            repo_url,
            id: it.id,
            branch: it.branch,
            tag: it.tag,
            message: it.subject,
            author: it.author,
            committer: it.committer,
        });
    }
    for found in images {
        let repo_url = found.repo_url.clone();
        let none = || Obstacle {
            healthy_reason: "NoImageReferencesDiscovered",
            ready_reason: "MissingImageReferences",
            message: format!("No references discovered for image repository {repo_url:?}"),
        };
        let it = found.references.first().ok_or_else(none)?.clone();
        all.images.push(Image {
            repo_url,
            tag: it.tag,
            digest: it.digest,
            annotations: it.annotations,
        });
    }
    for found in charts {
        let (repo_url, name) = (found.repo_url.clone(), found.name.clone());
        let none = || Obstacle {
            healthy_reason: "NoChartVersionsDiscovered",
            ready_reason: "MissingChartVersions",
            message: format!(
                "No versions discovered for chart {name:?} from repository {repo_url:?}"
            ),
        };
        let version = found.versions.first().ok_or_else(none)?.clone();
        all.charts.push(Chart { repo_url, name, version });
    }
    match all == Artifacts::default() {
        true => Err(Obstacle {
            healthy_reason: "MissingArtifacts",
            ready_reason: "MissingArtifacts",
            message: "No artifacts discovered".into(),
        }),
        false => Ok(all),
    }
}

fn create(
    context: &Context,
    warehouse: &Warehouse,
    contents: &Artifacts,
    status: &mut WarehouseStatus,
) -> Result<(), ReconcileError> {
    let (operator, project, origin) =
        (context.operator, warehouse.namespace(), Origin::warehouse(warehouse.name()));
    let reader = operator.services.engine.untracked_reader(context.since());
    let (lookup, name) = (Lookup { reader: &reader, project }, names::freight(&origin, contents));
    if lookup.get(FREIGHT, &name, existence)?.is_some() {
        // To say now that it is old would be a write that tells nothing.
        let is_reported = status.conditions.is_true(CREATED)
            && warehouse.status.observed_generation == warehouse.metadata.generation;
        if is_reported && status.last_freight_id == name {
            return Ok(());
        }
        status.conditions.set(
            CREATED,
            ConditionStatus::False,
            "AlreadyExists",
            "Freight composed of the newest artifacts already exists",
        );
    } else {
        let others = lookup.all(FREIGHT, existence)?;
        let alias = names::alias(|alias| {
            others.iter().any(|other| other.label(keys::ALIAS) == Some(alias))
        });
        let write = Write::Create(Arc::new(Freight::compose(project, &origin, contents, &alias)));
        let freight = Freight::parse(context.write_and_read(&write)?)?;
        Event::of_freight(&freight, "", &operator.settings().actor("warehouse")).send(
            &operator.events,
            "FreightCreated",
            "Freight created from discovered artifacts",
        );
        status.conditions.set(
            CREATED,
            ConditionStatus::True,
            "NewFreight",
            "No Freight composed of the newest artifacts already existed",
        );
    }
    status.last_freight_id = name;
    Ok(())
}
