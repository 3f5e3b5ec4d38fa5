//! Go's `path.Match`.

use std::ops::RangeInclusive;
use std::str::Chars;

use go_strconv::utf8;

use crate::BadPattern;

enum Item {
    Rune(char),
    Any,
    Class { negated: bool, ranges: Vec<RangeInclusive<char>> },
}

/// Whether `pattern` matches all of `name`. `*` and `?` stop at `/`; `[^a-z]` negates, `[!a]` does not.
pub fn path_match(pattern: &str, name: &str) -> Result<bool, BadPattern> {
    let runs = runs_between_stars(pattern).ok_or(BadPattern::Syntax)?;
    let mut rest = name.as_bytes();
    for (index, run) in runs.iter().enumerate() {
        let is_last = index + 1 == runs.len();
        // A star takes the fewest bytes that let the next run match, and never gives any back.
        let reach = if index == 0 { 0 } else { rest.iter().take_while(|&&b| b != b'/').count() };
        let mut tails = (0..=reach).filter_map(|skipped| strip(run, &rest[skipped..]));
        match tails.find(|tail| !is_last || tail.is_empty()) {
            Some(tail) => rest = tail,
            None => return Ok(false),
        }
    }
    Ok(true)
}

fn strip<'a>(run: &[Item], name: &'a [u8]) -> Option<&'a [u8]> {
    run.iter().try_fold(name, |name, item| {
        let (rune, width) = utf8::decode(name)?;
        let accepted = match item {
            Item::Rune(wanted) => rune == *wanted && width == wanted.len_utf8(),
            Item::Any => rune != '/',
            Item::Class { negated, ranges } => ranges.iter().any(|r| r.contains(&rune)) != *negated,
        };
        accepted.then(|| &name[width..])
    })
}

fn runs_between_stars(pattern: &str) -> Option<Vec<Vec<Item>>> {
    let (mut runs, mut run) = (Vec::new(), Vec::new());
    let mut runes = pattern.chars();
    while let Some(rune) = runes.next() {
        match rune {
            '*' => runs.push(std::mem::take(&mut run)),
            '?' => run.push(Item::Any),
            '[' => run.push(class(&mut runes)?),
            '\\' => run.push(Item::Rune(runes.next()?)),
            _ => run.push(Item::Rune(rune)),
        }
    }
    runs.push(run);
    Some(runs)
}

fn class(runes: &mut Chars) -> Option<Item> {
    let member = |runes: &mut Chars| match runes.next()? {
        '-' | ']' => None,
        '\\' => runes.next(),
        rune => Some(rune),
    };
    let negated = eat(runes, '^');
    let mut ranges = Vec::new();
    while ranges.is_empty() || !eat(runes, ']') {
        let low = member(runes)?;
        ranges.push(low..=if eat(runes, '-') { member(runes)? } else { low });
    }
    Some(Item::Class { negated, ranges })
}

pub fn eat(runes: &mut Chars, wanted: char) -> bool {
    runes.as_str().starts_with(wanted) && runes.next().is_some()
}
