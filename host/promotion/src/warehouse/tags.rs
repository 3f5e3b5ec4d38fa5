//! Which tags a subscription wants, and in what order.

use std::cmp::Reverse;

use go_regexp::Regexp;
use go_semver::{Constraints, Version};
use strew_sandbox::Error;

use crate::Result;
use crate::model::CommonFields;

pub struct TagFilter {
    allowed: Vec<Regexp>,
    ignored: Vec<Regexp>,
    /// The versions that pass, if tags have to be versions.
    versions: Option<Versions>,
}

pub struct Versions {
    constraint: Option<Constraints>,
    is_strict: bool,
}

impl TagFilter {
    /// Makes a subscription's filter. With a constraint, even an empty one, only versions pass.
    pub fn new(common: &CommonFields, constraint: Option<&str>) -> Result<Self> {
        for (field, is_set) in [
            ("allowTags", !common.allow_tags.is_empty()),
            ("ignoreTags", !common.ignore_tags.is_empty()),
        ] {
            if is_set {
                return Err(Error::invalid(format_args!(
                    "{field} is no longer supported: use {field}Regexes"
                )));
            }
        }
        let compile = |field, patterns: &[String]| {
            patterns
                .iter()
                .map(Regexp::new)
                .collect::<Result<_, _>>()
                .map_err(|error| Error::invalid(error).context(field))
        };
        Ok(Self {
            allowed: compile("allowTagsRegexes", &common.allow_tags_regexes)?,
            ignored: compile("ignoreTagsRegexes", &common.ignore_tags_regexes)?,
            versions: constraint
                .map(|text| Versions::new(text, common.strict_semvers != Some(false)))
                .transpose()?,
        })
    }

    pub fn admits(&self, tag: &str) -> bool {
        let matches = |patterns: &[Regexp]| patterns.iter().any(|pattern| pattern.is_match(tag));
        !matches(&self.ignored)
            && (self.allowed.is_empty() || matches(&self.allowed))
            && self.versions.iter().all(|versions| versions.admit(tag))
    }

    /// Puts the highest version first, or else the last in the alphabet.
    pub fn sort<T>(&self, items: &mut [T], tag: impl Fn(&T) -> &str) {
        items.sort_by_cached_key(|item| {
            Reverse((
                self.versions.as_ref().and_then(|_| Version::parse(tag(item)).ok()),
                tag(item).to_owned(),
            ))
        });
    }
}

impl From<Versions> for TagFilter {
    fn from(versions: Versions) -> Self {
        Self { allowed: Vec::new(), ignored: Vec::new(), versions: Some(versions) }
    }
}

impl Versions {
    pub fn new(constraint: &str, is_strict: bool) -> Result<Self> {
        let parsed = (!constraint.is_empty()).then(|| Constraints::parse(constraint)).transpose();
        Ok(Self {
            constraint: parsed.map_err(|error| {
                Error::invalid(format_args!("semver constraint {constraint:?}: {error}"))
            })?,
            is_strict,
        })
    }

    fn admit(&self, tag: &str) -> bool {
        (!self.is_strict || Version::parse_strict(tag.strip_prefix('v').unwrap_or(tag)).is_ok())
            && Version::parse(tag).is_ok_and(|version| {
                self.constraint.iter().all(|constraint| constraint.check(&version))
            })
    }
}
