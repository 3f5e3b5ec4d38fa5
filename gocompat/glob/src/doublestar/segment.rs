//! The pattern for one name of a path.

use std::ops::RangeInclusive;
use std::str::Chars;

use crate::path::eat;

#[derive(Clone, Debug)]
pub enum Wildcard<T> {
    One(T),
    /// Any number of anything.
    Many,
}

/// Matches characters against a name's pattern, or names against a path's.
///
/// Only the latest `Many` is ever retried: an earlier one could take nothing that it cannot.
pub fn matches<T, Unit>(
    mut pattern: &[Wildcard<T>],
    mut units: impl Iterator<Item = Unit> + Clone,
    accepts: impl Fn(&T, Unit) -> bool,
) -> bool {
    let mut retry = None;
    loop {
        match pattern {
            [Wildcard::Many, rest @ ..] => (pattern, retry) = (rest, Some((rest, units.clone()))),
            [Wildcard::One(one), rest @ ..]
                if units.next().is_some_and(|unit| accepts(one, unit)) =>
            {
                pattern = rest;
            }
            [] if units.next().is_none() => return true,
            _ => {
                let Some((rest, resume)) = &mut retry else { return false };
                if resume.next().is_none() {
                    return false;
                }
                (pattern, units) = (rest, resume.clone());
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Segment(Vec<Wildcard<Runes>>);

#[derive(Clone, Debug)]
enum Runes {
    Just(char),
    Within(Vec<RangeInclusive<char>>),
    Outside(Vec<RangeInclusive<char>>),
}

const ANY: Wildcard<Runes> = Wildcard::One(Runes::Outside(Vec::new()));

impl Segment {
    pub fn parse(text: &str) -> Option<Self> {
        let mut items = Vec::new();
        let mut runes = text.chars();
        while let Some(rune) = runes.next() {
            items.push(match rune {
                '*' => Wildcard::Many,
                '?' => ANY,
                '[' => Wildcard::One(class(&mut runes)?),
                // A final backslash escaped a slash, which no name holds.
                '\\' => Wildcard::One(Runes::Just(runes.next().unwrap_or('/'))),
                _ => Wildcard::One(Runes::Just(rune)),
            });
        }
        // In Go, three or more final stars do not match nothing.
        if let [.., Wildcard::Many, Wildcard::Many, Wildcard::Many] = items[..] {
            items.push(ANY);
        }
        Some(Self(items))
    }

    /// A name that Go opens without listing its directory.
    pub fn literal(text: &str) -> Self {
        Self(
            unescape_wildcards(text).chars().map(|rune| Wildcard::One(Runes::Just(rune))).collect(),
        )
    }

    pub fn matches(&self, name: &str) -> bool {
        matches(&self.0, name.chars(), |runes, rune| match runes {
            Runes::Just(wanted) => rune == *wanted,
            Runes::Within(ranges) => ranges.iter().any(|range| range.contains(&rune)),
            Runes::Outside(ranges) => !ranges.iter().any(|range| range.contains(&rune)),
        })
    }
}

fn class(runes: &mut Chars) -> Option<Runes> {
    let member =
        |runes: &mut Chars| runes.next().filter(|&rune| rune != '\\').or_else(|| runes.next());
    let negated = eat(runes, '!') || eat(runes, '^');
    let mut ranges = Vec::new();
    while !eat(runes, ']') {
        let low = member(runes)?;
        let is_range = !runes.as_str().starts_with("-]") && eat(runes, '-');
        // A backward range still holds its first character.
        ranges.push(low..=if is_range { member(runes)?.max(low) } else { low });
    }
    (!ranges.is_empty())
        .then_some(if negated { Runes::Outside } else { Runes::Within })
        .map(|of| of(ranges))
}

/// `None` unless classes, braces and escapes are all complete.
pub fn validate(pattern: &str) -> Option<()> {
    let mut runes = pattern.chars();
    let mut depth = 0_usize;
    while let Some(rune) = runes.next() {
        match rune {
            '\\' => _ = runes.next()?,
            '[' => _ = class(&mut runes)?,
            '{' => depth += 1,
            '}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    (depth == 0).then_some(())
}

pub fn first_wildcard(pattern: &str) -> Option<usize> {
    unescaped(pattern).find(|&(_, rune)| matches!(rune, '*' | '?' | '[' | '{')).map(|(at, _)| at)
}

/// The characters that no backslash protects, with their offsets.
pub fn unescaped(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaping = false;
    pattern.char_indices().filter(move |&(_, rune)| {
        let escaped = escaping;
        escaping = !escaped && rune == '\\';
        !escaped
    })
}

/// Drops the backslashes before wildcards, and leaves any others.
pub fn unescape_wildcards(text: &str) -> String {
    let protects = |at: usize| text[at + 1..].starts_with(['*', '?', '[', ']', '{', '}']);
    text.char_indices()
        .filter(|&(at, rune)| rune != '\\' || !protects(at))
        .map(|(_, rune)| rune)
        .collect()
}
