//! Expanding `{a,b}`.

use crate::BadPattern;

/// How many patterns braces may expand to.
pub const MAX_ALTERNATIVES: usize = 4096;

/// How much text expanding braces may produce.
pub const MAX_EXPANDED_BYTES: usize = 4 << 20;

/// Every pattern that the braces spell. As in Go, a class does not hide a brace or a comma.
pub fn expand(pattern: &str) -> Result<Vec<String>, BadPattern> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    let mut bytes = 0;
    while let Some(pattern) = pending.pop() {
        let Some(cuts) = last_group(&pattern) else {
            done.push(pattern);
            continue;
        };
        let (before, after) = (&pattern[..cuts[0]], &pattern[cuts[cuts.len() - 1] + 1..]);
        // Go never tries an empty last alternative: `a{b,}` is `ab` alone.
        let is_last_empty = cuts[cuts.len() - 2] + 1 == cuts[cuts.len() - 1];
        for bounds in cuts[..cuts.len() - usize::from(is_last_empty)].windows(2) {
            bytes += pattern.len();
            if done.len() + pending.len() == MAX_ALTERNATIVES || bytes > MAX_EXPANDED_BYTES {
                return Err(BadPattern::TooManyAlternatives);
            }
            pending.push([before, &pattern[bounds[0] + 1..bounds[1]], after].concat());
        }
    }
    Ok(done)
}

/// The offsets of the braces and commas of the group that closes last.
fn last_group(pattern: &str) -> Option<Vec<usize>> {
    let (mut open, mut last): (Vec<Vec<usize>>, _) = (Vec::new(), None);
    for (at, rune) in super::segment::unescaped(pattern) {
        match (rune, open.last_mut()) {
            ('{', _) => open.push(vec![at]),
            (',', Some(cuts)) => cuts.push(at),
            ('}', Some(cuts)) => {
                cuts.push(at);
                last = open.pop();
            }
            _ => {}
        }
    }
    last
}
