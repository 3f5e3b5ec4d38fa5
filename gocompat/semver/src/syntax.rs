//! The shape that versions and the bounds of constraints share.

/// `v?N(.N)?(.N)?(-identifiers)?(+identifiers)?`, split up. Absent parts are empty.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub numbers: [&'a str; 3],
    pub prerelease: &'a str,
    pub metadata: &'a str,
}

impl<'a> Parts<'a> {
    /// Takes as much as possible from the front of `text`, and returns the rest too.
    pub fn take(text: &'a str, in_number: fn(char) -> bool) -> Option<(Self, &'a str)> {
        let (major, mut rest) = take_run(text.strip_prefix('v').unwrap_or(text), in_number)?;
        let mut take_number = || take_after(&mut rest, '.', |text| take_run(text, in_number));
        let numbers = [major, take_number(), take_number()];
        let prerelease = take_after(&mut rest, '-', take_identifiers);
        let metadata = take_after(&mut rest, '+', take_identifiers);
        Some((Self { numbers, prerelease, metadata }, rest))
    }
}

pub(crate) fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(in_identifier)
}

pub(crate) fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn has_leading_zero(digits: &str) -> bool {
    digits.len() > 1 && digits.starts_with('0')
}

fn in_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-'
}

/// Consumes `mark` and what `take` finds behind it, or neither.
fn take_after<'a>(
    rest: &mut &'a str,
    mark: char,
    take: impl FnOnce(&'a str) -> Option<(&'a str, &'a str)>,
) -> &'a str {
    let (taken, after) = rest.strip_prefix(mark).and_then(take).unwrap_or(("", rest));
    *rest = after;
    taken
}

fn take_run(text: &str, belongs: fn(char) -> bool) -> Option<(&str, &str)> {
    let end = text.find(|c| !belongs(c)).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

fn take_identifiers(text: &str) -> Option<(&str, &str)> {
    let (_, mut rest) = take_run(text, in_identifier)?;
    while !take_after(&mut rest, '.', |text| take_run(text, in_identifier)).is_empty() {}
    Some(text.split_at(text.len() - rest.len()))
}
