use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::outline::{Entry, Notice, Room, entries, join, notices};
use super::values::{Told, unified};
use super::{summary, tools};
use crate::compare::{Action, Change, Comparison, Subject};
use crate::escape;
use crate::finding::Class;

const CONTEXT_LINES: usize = 6;
/// Each object's diff is a click away, so an entry needs no lines of its own.
const ROOM: Room = Room { lines: 0, ..Room::AMPLE };

/// The page builds itself from data, which it only ever sets as text.
pub fn page(comparison: &Comparison) -> String {
    let mut all: Vec<_> = comparison.all().collect();
    all.sort_by_key(|change| (!change.is_prune(), change.action));
    let index_of: HashMap<_, _> =
        all.iter().enumerate().map(|(index, it)| (address(it), index)).collect();
    // Resources that are alike on many clusters have one diff between them.
    let (mut distinct, mut diff_of) = (Vec::new(), HashMap::new());
    let objects = all.iter().map(|change| {
        let shared = match &change.subject {
            Subject::Resource { delta, .. } => Arc::as_ptr(delta).addr(),
            Subject::Object { .. } => address(change),
        };
        let diff = *diff_of.entry(shared).or_insert_with(|| {
            distinct.push(*change);
            distinct.len() - 1
        });
        object(change, diff, comparison)
    });
    let objects: Vec<_> = objects.collect();
    let diffs: Vec<_> = distinct.into_par_iter().map(diff).collect();
    let groups: Vec<_> = entries(comparison, ROOM).iter().map(|it| group(it, &index_of)).collect();
    let remarks = [("note", &comparison.notes), ("warning", &comparison.warnings)];
    let remarks = remarks.into_iter().flat_map(|(label, texts)| {
        texts.iter().map(
            move |text| json!({"tone": "change", "label": label, "subjects": text, "detail": ""}),
        )
    });
    let notices: Vec<_> = notices(comparison).iter().map(notice).chain(remarks).collect();
    let data = json!({
        "summary": summary(comparison), "tools": tools(comparison).unwrap_or_default(),
        "notices": notices, "objects": objects, "diffs": diffs, "groups": groups,
    });
    let parts = [
        ("/*STYLE*/", include_str!("page/style.css").to_owned()),
        ("/*SCRIPT*/", include_str!("page/script.js").to_owned()),
        // Last, so that nothing in it is taken for a placeholder. No `<` can end its element.
        ("/*DATA*/", escape::json(&data.to_string()).replace('<', "\\u003c")),
    ];
    parts.iter().fold(include_str!("page/index.html").to_owned(), |page, (mark, part)| {
        page.replacen(mark, part, 1)
    })
}

fn address(change: &Change) -> usize {
    std::ptr::from_ref(change).addr()
}

fn object(change: &Change, diff: usize, comparison: &Comparison) -> Value {
    let (verb, action) = match change.action {
        Action::Delete if change.is_prune() => ("prune", Action::Delete),
        Action::Delete if change.removal().is_some() => ("leave", Action::Change),
        Action::Delete => ("delete", Action::Delete),
        Action::Change => ("change", Action::Change),
        Action::Create => ("create", Action::Create),
    };
    let application = match &change.subject {
        Subject::Resource { application, .. } => application,
        Subject::Object { .. } => "",
    };
    let cluster = change.cluster.as_ref().map(|it| comparison.cluster_names.get(it).unwrap_or(it));
    json!({
        "action": action, "verb": verb, "kind": change.kind, "name": change.title(), "parent": change.parent,
        "application": application, "cluster": cluster.map_or("(none)", String::as_str), "diff": diff,
    })
}

fn diff(change: &Change) -> String {
    let [before, after] =
        change.states().map(|state| state.as_ref().map(go_yaml::to_string).unwrap_or_default());
    unified(&before, &after, CONTEXT_LINES)
}

fn group(entry: &Entry, index_of: &HashMap<usize, usize>) -> Value {
    let fields = entry.fields.iter().map(|(path, told)| match told {
        Told::Inline([before, after]) => format!(" {path} {before} → {after}"),
        Told::Lines(_) => format!(" {path}"),
    });
    let mut detail = join(&entry.detail, str::to_owned) + &fields.collect::<Vec<_>>().join(";");
    let first = entry.members[0];
    let has_one_name = entry.members.iter().all(|member| member.name == first.name);
    if matches!(first.subject, Subject::Resource { .. })
        && first.action != Action::Change
        && has_one_name
    {
        detail = format!(" {}{detail}", first.name);
    }
    let members: Vec<_> = entry.members.iter().map(|member| index_of[&address(member)]).collect();
    json!({"action": entry.action, "headline": join(&entry.headline, str::to_owned), "detail": detail, "members": members})
}

fn notice(notice: &Notice) -> Value {
    let finding = notice.finding;
    let remedy = finding.remedy.as_ref().map(|remedy| format!("\nto check it: {remedy}"));
    json!({
        "tone": if finding.class == Class::Failed { "delete" } else { "change" },
        "label": notice.label(),
        "subjects": join(&notice.names(ROOM), str::to_owned),
        "detail": notice.cause.to_owned() + &remedy.unwrap_or_default(),
    })
}
