use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Told, summary, tell, unified, verb};
use crate::compare::{Change, Comparison, Group};
use crate::escape;

const CONTEXT_LINES: usize = 6;

/// The page builds itself from data, which it only ever sets as text.
pub fn page(comparison: &Comparison) -> String {
    let objects: Vec<_> = comparison.changes.par_iter().map(object).collect();
    let groups: Vec<_> =
        comparison.groups().iter().map(|it| group(it, &comparison.changes)).collect();
    let data = json!({
        "summary": summary(comparison), "notes": comparison.notes, "failed": comparison.failed,
        "objects": objects, "groups": groups,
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

fn object(change: &Change) -> Value {
    let [before, after] =
        change.states().map(|state| state.as_ref().map(go_yaml::to_string).unwrap_or_default());
    json!({
        "action": change.action, "kind": change.kind, "name": change.title(), "parent": change.parent,
        "cluster": change.cluster.as_deref().unwrap_or("(none)"),
        "diff": unified(&before, &after, CONTEXT_LINES),
    })
}

fn group(group: &Group, all: &[Change]) -> Value {
    let fields = group.fields.iter().map(|field| match tell(field) {
        Told::Inline([before, after]) if !group.is_example => {
            format!("{} {before} → {after}", field.path)
        }
        _ => field.path.clone(),
    });
    let detail = match group.fields.is_empty() {
        true => format!("of {}{}", group.first().parent, group.consequence()),
        false => fields.collect::<Vec<_>>().join("; "),
    };
    let members: Vec<_> =
        group.members.iter().filter_map(|member| all.element_offset(member)).collect();
    json!({"action": verb(group), "subject": group.subject(), "detail": detail, "members": members})
}
