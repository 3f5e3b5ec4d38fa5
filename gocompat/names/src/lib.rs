//! Names cleaned as Argo CD cleans them.

use go_strconv::unicode::to_lower;

const MAX_DNS_NAME: usize = 253;

/// Argo CD's `normalize`: lower case, `-` for anything outside `a-z0-9.-`, cut to 253 characters,
/// with no `-` or `.` at either end.
pub fn normalize(name: &str) -> String {
    let replace = |rune| if matches!(rune, 'a'..='z' | '0'..='9' | '.') { rune } else { '-' };
    let name: String = name.chars().take(MAX_DNS_NAME).map(to_lower).map(replace).collect();
    name.trim_matches(['-', '.']).to_owned()
}
