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

/// Why there is no Freight: the reasons of `Healthy` and of `Ready`, and their message.
struct Failure([&'static str; 2], String);

/// Gives the failure, if there is one that is worth another try soon.
pub fn supply(
    context: &Context,
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    status: &mut WarehouseStatus,
) -> Result<Option<ReconcileError>, ReconcileError> {
    let mut refusal = None;
    let failure = match choose(evaluation, warehouse, status) {
        Ok(Some(contents)) => match create(context, warehouse, &contents, status) {
            Err(error @ ReconcileError::Failed(_)) => {
                let message = refusal.insert(error.because("FreightCreationFailure")).to_string();
                Some(Failure(["FreightBuildFailure", "FreightCreationFailure"], message))
            }
            other => other.map(|()| None)?,
        },
        other => {
            status.conditions.remove(CREATED);
            other.err()
        }
    };
    let (condition_status, [healthy, ready], messages) = match failure {
        Some(Failure(reasons, message)) => {
            (ConditionStatus::False, reasons, [message.clone(), message])
        }
        None => {
            let message = format!(
                "Successfully discovered artifacts from {} subscriptions",
                warehouse.spec.subscriptions.len()
            );
            (
                ConditionStatus::True,
                ["ReconciliationSucceeded", "ArtifactsDiscovered"],
                [String::new(), message],
            )
        }
    };
    status.conditions.set(READY, condition_status, ready, &messages[1]);
    status.conditions.set(HEALTHY, condition_status, healthy, &messages[0]);
    Ok(refusal)
}

fn choose(
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    status: &mut WarehouseStatus,
) -> Result<Option<Artifacts>, Failure> {
    let verdict = newest(&status.discovered_artifacts).and_then(|contents| {
        let is_automatic = warehouse.spec.freight_creation_policy == Creation::Automatic;
        is_automatic
            .then(|| {
                Ok((meets_criteria(evaluation, warehouse, &status.discovered_artifacts)?, contents))
            })
            .transpose()
    });
    match verdict {
        Ok(Some((true, _))) => status.conditions.set(
            CRITERIA,
            ConditionStatus::True,
            "CriteriaSatisfied",
            "Freight creation criteria satisfied",
        ),
        Ok(Some((false, _))) => status.conditions.set(
            CRITERIA,
            ConditionStatus::False,
            "CriteriaNotSatisfied",
            "Freight creation criteria were not satisfied",
        ),
        _ => status.conditions.remove(CRITERIA),
    }
    Ok(verdict?.and_then(|(is_met, contents)| is_met.then_some(contents)))
}

fn meets_criteria(
    evaluation: &Evaluation,
    warehouse: &Warehouse,
    discovered: &Discovered,
) -> Result<bool, Failure> {
    match warehouse.spec.freight_creation_criteria.expression.trim() {
        "" => Ok(true),
        expression => expressions::test(
            evaluation,
            expression,
            &[json!({"discovered": discovered}).to_string()],
        )
        .and_then(|mut verdicts| verdicts.pop().unwrap_or(Ok(false)))
        .map_err(|error| {
            Failure(
                ["CriteriaEvaluationFailed"; 2],
                format!("Evaluation of Freight creation criteria failed: {}", error.message),
            )
        }),
    }
}

fn newest(Discovered { git, images, charts, .. }: &Discovered) -> Result<Artifacts, Failure> {
    let mut all = Artifacts::default();
    for found in git {
        let repo_url = found.repo_url.clone();
        let none = || {
            Failure(
                ["NoCommitsDiscovered", "MissingCommits"],
                format!("No commits discovered for Git repository {repo_url:?}"),
            )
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
        let none = || {
            Failure(
                ["NoImageReferencesDiscovered", "MissingImageReferences"],
                format!("No references discovered for image repository {repo_url:?}"),
            )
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
        let none = || {
            Failure(
                ["NoChartVersionsDiscovered", "MissingChartVersions"],
                format!("No versions discovered for chart {name:?} from repository {repo_url:?}"),
            )
        };
        let version = found.versions.first().ok_or_else(none)?.clone();
        all.charts.push(Chart { repo_url, name, version });
    }
    match all == Artifacts::default() {
        true => Err(Failure(["MissingArtifacts"; 2], "No artifacts discovered".into())),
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
        let is_told = status.conditions.is_true(CREATED)
            && warehouse.status.observed_generation == warehouse.metadata.generation;
        if is_told && status.last_freight_id == name {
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
