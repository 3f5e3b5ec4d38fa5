//! The entries of a report, in order, for each format to write in its own way.

use std::collections::{BTreeMap, BTreeSet};

use super::values::{Told, first_lines, tell};
use crate::apis::all_kinds;
use crate::compare::{
    Action, Change, Comparison, Group, Removal, Subject, by_fields, by_images, by_key,
};
use crate::finding::{Class, Finding, Inputs};

/// How much a format has room for.
#[derive(Clone, Copy)]
pub struct Room {
    /// Distinct values of one field.
    pub ways: usize,
    /// Names in one entry, unless it is of deletions or of findings.
    pub names: usize,
    pub deletions: usize,
    /// Lines of one value or object.
    pub lines: usize,
}

pub struct Entry<'a> {
    pub action: Action,
    /// Such as `delete 3 Applications`.
    pub headline: Vec<Span>,
    /// What follows the headline on its line.
    pub detail: Vec<Span>,
    pub fields: Vec<(&'a str, Told)>,
    /// The lines of an object that is created.
    pub content: Vec<String>,
    pub members: Vec<&'a Change>,
}

/// Findings that have one cause.
pub struct Notice<'a> {
    pub finding: &'a Finding,
    pub subjects: Vec<String>,
    pub cause: &'a str,
}

/// A part of a line.
pub enum Span {
    Own(String),
    /// Users have written it, so it must stay text.
    Quoted(String),
}

impl Room {
    pub const AMPLE: Self = Self { ways: 100, names: 10, deletions: usize::MAX, lines: 40 };
}

/// What would be deleted, then images, then the rest.
pub fn entries(comparison: &Comparison, room: Room) -> Vec<Entry<'_>> {
    let Comparison { changes, parents, resources, .. } = comparison;
    let removals = by_key(with(resources, Action::Delete), |it| (it.removal(), &it.kind));
    let (mut prunes, others): (Vec<_>, Vec<_>) =
        removals.into_iter().partition(|it| it.members[0].is_prune());
    prunes.sort_by_key(|group| danger(group.members[0]).is_none());
    let by_parent = |changes, action| {
        by_key(with(changes, action), |it| (&it.kind, &it.parent, it.takes_workloads))
    };

    let mut entries: Vec<_> = prunes.into_iter().map(removal).collect();
    entries.extend(
        [changes, parents].into_iter().flat_map(|it| by_parent(it, Action::Delete)).map(deletion),
    );
    entries.extend(by_images(resources).into_iter().map(image));
    let changed = [changes, parents, resources].into_iter().flat_map(|it| by_fields(it, room.ways));
    entries.extend(changed.map(|group| change(group, room)));
    entries.extend(others.into_iter().map(removal));
    let created = [changes, parents].into_iter().flat_map(|it| by_parent(it, Action::Create));
    let created = created.chain(by_key(with(resources, Action::Create), |it| (&it.kind, &it.name)));
    entries.extend(created.map(|group| creation(group, room)));
    entries
}

/// The findings, the worst first. A plugin or a missing tool is told once for all its sources.
pub fn notices(comparison: &Comparison) -> Vec<Notice<'_>> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for finding in &comparison.findings {
        let Finding { class, inputs, remedy, .. } = finding;
        alike
            .entry((class, inputs, finding.place_and_reason().1, remedy))
            .or_default()
            .push(finding);
    }
    alike.values().map(|findings| Notice::of(findings)).collect()
}

impl<'a> Notice<'a> {
    fn of(findings: &[&'a Finding]) -> Self {
        let finding = findings[0];
        let has_one_place = findings.iter().all(|other| other.cause == finding.cause);
        let subject = |other: &&Finding| match other.place_and_reason() {
            (Some(place), _) if !has_one_place => format!("{} ({place})", other.subject),
            _ => other.subject.clone(),
        };
        let cause = if has_one_place { &finding.cause } else { finding.place_and_reason().1 };
        Self { finding, subjects: findings.iter().map(subject).collect(), cause }
    }

    /// Such as `not checked, with changes`.
    pub fn label(&self) -> String {
        let label = self.finding.class.label();
        match (self.finding.class, self.finding.inputs) {
            (Class::NotChecked | Class::AlreadyFailing, Inputs::Changed) => {
                format!("{label}, with changes")
            }
            _ => label.to_owned(),
        }
    }

    pub fn names(&self, room: Room) -> Vec<Span> {
        list(self.subjects.iter().map(|subject| vec![quoted(subject)]), room.deletions, ", ")
    }
}

impl Entry<'_> {
    /// Its members. A resource is named once, with all its clusters.
    pub fn names(&self, room: Room) -> Vec<Span> {
        let shown = if self.action == Action::Delete { room.deletions } else { room.names };
        if matches!(self.members[0].subject, Subject::Object { .. }) {
            return list(
                self.members.iter().map(|member| vec![quoted(member.title())]),
                shown,
                ", ",
            );
        }
        let mut clusters = BTreeMap::<_, BTreeSet<_>>::new();
        for member in &self.members {
            clusters.entry(member.title()).or_default().extend(&member.cluster);
        }
        let each = clusters.into_iter().map(|(title, clusters)| {
            let clusters =
                list(clusters.into_iter().map(|cluster| vec![quoted(cluster)]), shown, ", ");
            [quoted(title), own(" on ")].into_iter().chain(clusters).collect()
        });
        list(each, shown, "; ")
    }
}

/// Writes spans one after another, with users' text as `quote` has it.
pub fn join(spans: &[Span], quote: fn(&str) -> String) -> String {
    let text = |span: &Span| match span {
        Span::Own(text) => text.clone(),
        Span::Quoted(text) => quote(text),
    };
    spans.iter().map(text).collect()
}

fn with(changes: &[Change], action: Action) -> impl Iterator<Item = &Change> {
    changes.iter().filter(move |change| change.action == action)
}

fn removal(Group { members, .. }: Group) -> Entry {
    let first = members[0];
    let (verb, how) = match first.removal() {
        Some(Removal::Pruned) | None => ("prune", ""),
        Some(Removal::Cascaded) => ("prune", ", in a deleted Application"),
        Some(Removal::Kept) => ("leave", ", no longer rendered but never pruned"),
        Some(Removal::Abandoned) => {
            ("leave", " behind, as the Application moves to another cluster")
        }
        Some(Removal::Hook) => ("drop", ", a hook that no longer runs"),
    };
    let danger =
        danger(first).filter(|_| first.is_prune()).map(|danger| format!("; DANGER: {danger}"));
    let action = if first.is_prune() { Action::Delete } else { Action::Change };
    entry(action, verb, members, vec![own(how), own(danger.unwrap_or_default())])
}

/// What else goes when a resource of this kind does.
fn danger(resource: &Change) -> Option<&'static str> {
    Some(match &*resource.kind {
        "PersistentVolumeClaim" | "PersistentVolume" => "its data may go with it",
        "Namespace" => "everything in it goes with it",
        "CustomResourceDefinition" => "every object of its kind goes with it",
        "Application" | "ApplicationSet" => "what it deploys may go with it",
        _ => return None,
    })
}

fn deletion(Group { members, .. }: Group) -> Entry {
    let Change { parent, parent_is_removed, takes_workloads, kind, .. } = members[0];
    let deploys = all_kinds().any(|kinds| kinds.deployers.contains(&kind.as_str()));
    let removed = if *parent_is_removed { ", which is removed" } else { "" };
    let workloads = match (takes_workloads, deploys) {
        (true, _) => "; workloads are deleted too",
        (false, true) => "; workloads stay",
        (false, false) => "",
    };
    entry(
        Action::Delete,
        "delete",
        members,
        vec![own(" of "), quoted(parent), own(removed), own(workloads)],
    )
}

fn image<'a>((image, members): (&[Option<String>; 2], Vec<&'a Change>)) -> Entry<'a> {
    let [before, after] =
        image.each_ref().map(|state| state.as_ref().map_or(own("(none)"), quoted));
    let detail = vec![own(" "), before, own(" → "), after];
    Entry { headline: vec![own("image")], ..entry(Action::Change, "", members, detail) }
}

fn change(Group { members, fields, is_example }: Group, room: Room) -> Entry {
    let detail = Vec::from_iter(is_example.then(|| own(", each in its own way, such as")));
    let fields = fields.into_iter().map(|field| (&*field.path, tell(field, room.lines))).collect();
    Entry { fields, ..entry(Action::Change, "change", members, detail) }
}

fn creation(Group { members, .. }: Group, room: Room) -> Entry {
    let first = members[0];
    let [_, content] = first.states();
    let yaml = go_yaml::to_string(&content.unwrap_or_default());
    let added: String = yaml.lines().map(|line| format!("+ {line}\n")).collect();
    let mut content = if room.lines == 0 { Vec::new() } else { first_lines(&added, room.lines) };
    let is_like_first = |other: &&Change| match (&first.subject, &other.subject) {
        (Subject::Resource { delta: one, .. }, Subject::Resource { delta: other, .. }) => {
            one == other
        }
        _ => false,
    };
    if !content.is_empty() && !members[1..].iter().all(is_like_first) {
        content.insert(0, "  the first of them, from which others differ:".into());
    }
    let detail = match first.subject {
        Subject::Object { .. } => vec![own(" of "), quoted(&first.parent)],
        Subject::Resource { .. } => Vec::new(),
    };
    Entry { content, ..entry(Action::Create, "create", members, detail) }
}

fn entry<'a>(action: Action, verb: &str, members: Vec<&'a Change>, detail: Vec<Span>) -> Entry<'a> {
    let (count, kind) = (members.len(), members[0].kind.as_str());
    let noun = match kind.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        _ if count == 1 => kind.to_owned(),
        Some(stem) => format!("{stem}ies"),
        None if kind.ends_with("ss") => format!("{kind}es"),
        None => format!("{}s", kind.trim_end_matches('s')),
    };
    let noun =
        if kind.chars().all(|it| it.is_ascii_alphanumeric()) { own(noun) } else { quoted(noun) };
    let (headline, fields, content) =
        (vec![own(format!("{verb} {count} ")), noun], Vec::new(), Vec::new());
    Entry { action, headline, detail, fields, content, members }
}

/// The first items, and how many more there are.
fn list(
    items: impl ExactSizeIterator<Item = Vec<Span>>,
    shown: usize,
    separator: &str,
) -> Vec<Span> {
    let more = items.len().saturating_sub(shown);
    let separated = items.take(shown).flat_map(|item| std::iter::once(own(separator)).chain(item));
    separated.skip(1).chain((more > 0).then(|| own(format!(" and {more} more")))).collect()
}

fn own(text: impl Into<String>) -> Span {
    Span::Own(text.into())
}

fn quoted(text: impl Into<String>) -> Span {
    Span::Quoted(text.into())
}
