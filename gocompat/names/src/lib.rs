//! Names cleaned as Argo CD cleans them.

mod transliterate;

use go_strconv::unicode::to_lower;

const MAX_DNS_NAME: usize = 253;

/// Where a slug is cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    Never,
    /// After the last whole word within this length, or inside the first word if it is longer.
    AtWord(usize),
    /// At this length, counted before repeated dashes are merged.
    Exactly(usize),
}

impl Default for Cut {
    fn default() -> Self {
        Self::AtWord(50)
    }
}

/// Argo CD's `normalize`: lower case, `-` for anything outside `a-z0-9.-`, cut to 253 characters,
/// with no `-` or `.` at either end.
pub fn normalize(name: &str) -> String {
    let replace = |rune| if matches!(rune, 'a'..='z' | '0'..='9' | '.') { rune } else { '-' };
    let name: String = name.chars().take(MAX_DNS_NAME).map(to_lower).map(replace).collect();
    name.trim_matches(['-', '.']).to_owned()
}

/// Argo CD's `slugify`. It normalizes first, so `é` becomes `-`, not `e`.
pub fn slugify(name: &str, cut: Cut) -> String {
    finish(normalize(name).replace('.', "-"), cut)
}

/// The pull request generator's `branch_slug` and `target_branch_slug`, in which `é` becomes `e`.
///
/// Only a program that calls this carries the table of transliterations.
pub fn branch_slug(branch: &str) -> String {
    finish(transliterate::to_ascii(&branch.trim().replace('_', "-")), Cut::default())
}

/// Tidies and cuts ASCII text.
fn finish(mut text: String, cut: Cut) -> String {
    if let Cut::Exactly(length) = cut {
        text.truncate(length);
    }
    let words: Vec<_> =
        text.trim_matches(['-', '_']).split('-').filter(|w| !w.is_empty()).collect();
    let mut slug = words.join("-");
    if let Cut::AtWord(length) = cut
        && slug.len() > length
    {
        slug.truncate(slug[..=length].rfind('-').unwrap_or(length));
    }
    slug
}
