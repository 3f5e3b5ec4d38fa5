//! The kinds of each API, so that no command has to name one.

use std::collections::BTreeSet;

use strew_engine::{Kind, MatchableKinds};

use super::APIS;

/// One API's kinds, by the part that each plays.
pub struct Kinds {
    /// The kind whose CRD shows that a cluster has the API.
    pub main: Kind,
    /// The kinds that `render` expands.
    pub parents: &'static [Kind],
    /// The kinds that it makes, which a transform can match.
    pub children: &'static [&'static str],
    /// The kinds that ask gates.
    pub gated: &'static [&'static str],
    /// The parents whose changes can go by waves.
    pub staged: &'static [Kind],
    /// Those of its children that deploy workloads.
    pub deployers: &'static [&'static str],
    /// The fields of its parents whose changes show in their children.
    pub templates: &'static [&'static str],
    /// The other kinds without which its results would be wrong, so that a broken one is an error.
    pub inputs: &'static [&'static str],
    /// The kinds that it reads which have no namespace, besides Kubernetes' own.
    pub cluster_scoped: &'static [&'static str],
    /// The kinds in which people can ask for what only strew does.
    pub extended: &'static [Kind],
    /// The kinds that a command can be asked about, each with its other names in kubectl.
    pub short_names: &'static [(&'static str, &'static [&'static str])],
    /// Text that marks a file as this API's, even if the file cannot be parsed.
    pub keywords: &'static [&'static str],
}

impl Kinds {
    /// Whether `render` expands this kind.
    pub fn is_parent(&self, kind: &Kind) -> bool {
        self.parents.iter().any(|parent| parent.is(kind))
    }
}

/// The kinds of every API.
pub fn all_kinds() -> impl Iterator<Item = &'static Kinds> {
    APIS.iter().map(|api| api.kinds())
}

pub fn parent_kinds() -> impl Iterator<Item = &'static Kind> {
    all_kinds().flat_map(|kinds| kinds.parents)
}

/// The parent kind of this name. `Policy` is many projects' word, so the group has to be checked too.
pub fn parent_kind(name: &str) -> Option<&'static Kind> {
    parent_kinds().find(|kind| kind.name == name)
}

/// The kinds that a transform or a gate can match, sorted.
pub fn matchable_kinds() -> MatchableKinds {
    let sorted = |names: fn(&Kinds) -> &'static [&'static str]| {
        BTreeSet::from_iter(all_kinds().flat_map(names).copied()).into_iter().collect()
    };
    MatchableKinds { children: sorted(|it| it.children), gated: sorted(|it| it.gated) }
}

/// Whether a kind has no namespace, for when there is no server to ask.
pub fn is_cluster_scoped(kind: &Kind) -> bool {
    kind.is_known_as_cluster_scoped()
        || all_kinds().any(|kinds| kinds.cluster_scoped.contains(&&*kind.name))
}
