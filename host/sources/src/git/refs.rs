use std::collections::BTreeMap;

use go_semver::{Constraints, Version};

/// A repository's references, by full name, and the objects that they name.
#[derive(Default)]
pub struct Refs(pub BTreeMap<String, String>);

/// What a revision turned out to mean.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Resolved<'a> {
    Reference {
        name: &'a str,
        object: &'a str,
    },
    /// A commit's hash, or the start of one.
    Hash(&'a str),
}

impl Refs {
    /// Reads lines of `OBJECT<tab>NAME`.
    pub(super) fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
        let pairs = pairs.filter(|(_, name)| !name.ends_with("^{}"));
        Self(pairs.map(|(object, name)| (name.to_owned(), object.to_owned())).collect())
    }

    /// A version range means the highest tag in it, and a branch beats a tag of the same name.
    pub(super) fn resolve<'a>(&'a self, revision: &'a str) -> Option<Resolved<'a>> {
        let name = self.highest_tag_in(revision).unwrap_or(revision);
        let mut candidates = ["", "refs/heads/", "refs/tags/", "refs/"].into_iter();
        match candidates.find_map(|prefix| self.0.get_key_value(&format!("{prefix}{name}"))) {
            Some((name, object)) => Some(Resolved::Reference { name, object }),
            None => (revision.len() >= 7 && is_hex(revision)).then_some(Resolved::Hash(revision)),
        }
    }

    /// One of its objects' hashes. It is empty if there are none.
    pub(super) fn any_hash(&self) -> &str {
        self.0.values().next().map_or("", String::as_str)
    }

    pub(super) fn tags(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter_map(|name| name.strip_prefix("refs/tags/"))
    }

    fn highest_tag_in(&self, range: &str) -> Option<&str> {
        if Version::parse(range).is_ok() {
            return None;
        }
        let range = Constraints::parse(range).ok()?;
        let versions = self.tags().filter_map(|tag| Some((Version::parse(tag).ok()?, tag)));
        let allowed = versions.filter(|(version, _)| range.check(version));
        allowed.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, tag)| tag)
    }
}

pub(super) fn is_full_hash(revision: &str) -> bool {
    matches!(revision.len(), 40 | 64) && is_hex(revision)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
