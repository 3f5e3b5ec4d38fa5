//! The whole comparison, for programs. A field that has been released keeps its meaning.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Value, json};

use crate::compare::{Action, Change, Comparison, Subject, by_images, count};
use crate::finding::{Class, Finding, Inputs};

pub fn report(comparison: &Comparison) -> Value {
    let Comparison {
        changes,
        unchanged,
        parents,
        resources,
        notes,
        failed,
        tools,
        renders,
        roots,
        ..
    } = comparison;
    let each = |changes: &[Change]| changes.par_iter().map(change).collect::<Vec<_>>();
    let findings = |class| comparison.findings.iter().filter(move |it| it.class == class);
    let listed = |class| findings(class).map(finding).collect::<Vec<_>>();
    let warnings = findings(Class::Warning).map(|it| format!("{}: {}", it.subject, it.cause));
    let images = by_images(resources).into_iter().map(|([before, after], members)| {
        let clusters: BTreeSet<_> = members.iter().flat_map(|member| &member.cluster).collect();
        json!({"before": before, "after": after, "resources": members.len(), "clusters": clusters})
    });
    json!({
        "summary": {
            "delete": comparison.deletions(),
            "change": count(changes, Action::Change),
            "create": count(changes, Action::Create),
            "unchanged": unchanged,
        },
        "changes": each(changes),
        "notes": notes,
        "failed": failed,
        "parents": each(parents),
        "resourceSummary": {
            "prune": comparison.prunes(),
            "change": count(resources, Action::Change),
            "create": count(resources, Action::Create),
        },
        "resources": each(resources),
        "images": images.collect::<Vec<_>>(),
        "newFailures": listed(Class::Failed),
        "alreadyFailing": listed(Class::AlreadyFailing),
        "mended": listed(Class::Mended),
        "notChecked": listed(Class::NotChecked),
        "warnings": warnings.chain(comparison.warnings.iter().cloned()).collect::<Vec<_>>(),
        "roots": roots,
        "tools": tools,
        "renders": renders,
        "evaluations": comparison.evaluations,
    })
}

fn change(change: &Change) -> Value {
    let Change { action, kind, namespace, name, cluster, fields, .. } = change;
    let mut data = match &change.subject {
        Subject::Object { .. } => json!(change),
        Subject::Resource { application, removal, .. } => json!({
            "action": action, "kind": kind, "namespace": namespace, "name": name, "cluster": cluster,
            "application": application, "removal": removal, "fields": fields,
        }),
    };
    if *action == Action::Create {
        let [_, content] = change.states();
        data["content"] = content.into();
    }
    data
}

fn finding(Finding { subject, cause, remedy, inputs, .. }: &Finding) -> Value {
    json!({"subject": subject, "cause": cause, "remedy": remedy, "inputsChanged": *inputs == Inputs::Changed})
}
