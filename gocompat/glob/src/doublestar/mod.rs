//! The files that `doublestar.FilepathGlob` finds under a root.

mod braces;
mod segment;

pub use braces::{MAX_ALTERNATIVES, MAX_EXPANDED_BYTES};
use segment::{Segment, Wildcard};

use crate::BadPattern;
use crate::clean::clean;

/// Whether `pattern` selects the file `name`. To try many names, use [`Doublestar`].
pub fn doublestar_match(pattern: &str, name: &str) -> Result<bool, BadPattern> {
    Ok(Doublestar::parse(pattern)?.matches(name))
}

/// A pattern with `**` and `{a,b}`, as Argo CD's new file globbing reads it.
///
/// Argo CD joins it to the repository's root, so `/a`, `./a` and `b/../a` all mean `a`.
#[derive(Clone, Debug)]
pub struct Doublestar {
    /// The directories before the first wildcard, with a final slash.
    base: String,
    alternatives: Vec<Vec<Wildcard<Segment>>>,
}

impl Doublestar {
    pub fn parse(pattern: &str) -> Result<Self, BadPattern> {
        let Some(pattern) = clean(pattern) else {
            return Ok(Self { base: String::new(), alternatives: Vec::new() });
        };
        let fixed = &pattern[..segment::first_wildcard(&pattern).unwrap_or(pattern.len())];
        let (base, rest) = pattern.split_at(fixed.rfind('/').map_or(0, |slash| slash + 1));
        segment::validate(rest).ok_or(BadPattern::Syntax)?;
        let alternatives = (braces::expand(rest)?.iter())
            .map(|alternative| segments(trim(alternative, rest)).ok_or(BadPattern::Syntax))
            .collect::<Result<_, _>>()?;
        Ok(Self { base: segment::unescape_wildcards(base), alternatives })
    }

    /// Whether the pattern selects the file at `path`.
    pub fn matches(&self, path: &str) -> bool {
        let Some(path) = path.strip_prefix(&self.base) else { return false };
        let accepts = |segment: &Segment, name: &str| segment.matches(name);
        self.alternatives
            .iter()
            .any(|segments| segment::matches(segments, path.split('/'), accepts))
    }
}

/// Drops what Go overlooks in an alternative of `pattern`: a leading `./`, and a final slash after
/// a plain name that braces spelled.
fn trim<'a>(alternative: &'a str, pattern: &str) -> &'a str {
    let is_from_braces = pattern
        .rsplit_once("/{")
        .is_none_or(|(before, group)| group.contains('/') || last_name(before).contains('}'));
    let is_plain = |path: &&str| segment::first_wildcard(last_name(path)).is_none();
    let path = alternative.strip_prefix("./").unwrap_or(alternative);
    path.strip_suffix('/').filter(|path| is_from_braces && is_plain(path)).unwrap_or(path)
}

fn last_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `None` if cutting at braces and slashes has broken a class.
fn segments(pattern: &str) -> Option<Vec<Wildcard<Segment>>> {
    let mut segments = Vec::new();
    let mut is_fixed = true;
    for text in pattern.split('/') {
        is_fixed &= segment::first_wildcard(text).is_none();
        segments.push(match text {
            "**" => Wildcard::Many,
            _ if is_fixed => Wildcard::One(Segment::literal(text)),
            _ => Wildcard::One(Segment::parse(text)?),
        });
    }
    // A final `**` selects what is inside a directory, not a file of the directory's name.
    if let Some(Wildcard::Many) = segments.last() {
        segments.push(Wildcard::One(Segment::parse("*")?));
    }
    Some(segments)
}
