//! The patterns of `gobwas/glob`, which Argo CD takes in projects, settings and directory sources.

use std::iter::Peekable;
use std::str::Chars;

/// Braces may nest this deep.
const MAX_DEPTH: usize = 64;

enum Term {
    Literal(char),
    /// `?`
    One,
    /// `*`
    Any,
    /// `**`
    AnyAcrossSeparators,
    Class {
        is_negated: bool,
        ranges: Vec<(char, char)>,
    },
    Alternatives(Vec<Vec<Term>>),
}

/// Whether the pattern matches all of the text. `*` and `?` match anything but the separator, and
/// a malformed pattern matches nothing.
pub fn gobwas_match(pattern: &str, text: &str, separator: Option<char>) -> bool {
    let Some(terms) = sequence(&mut pattern.chars().peekable(), 0) else { return false };
    let text: Vec<_> = text.chars().collect();
    let mut starts = vec![false; text.len() + 1];
    starts[0] = true;
    ends(&terms, &text, separator, starts)[text.len()]
}

/// Reads terms up to the end of the pattern, or of an alternative.
fn sequence(pattern: &mut Peekable<Chars>, depth: usize) -> Option<Vec<Term>> {
    let mut terms = Vec::new();
    while let Some(next) = pattern.next_if(|next| depth == 0 || !matches!(next, ',' | '}')) {
        terms.push(match next {
            '?' => Term::One,
            '*' if pattern.next_if_eq(&'*').is_some() => Term::AnyAcrossSeparators,
            '*' => Term::Any,
            '[' => class(pattern)?,
            '{' if depth == MAX_DEPTH => return None,
            '{' => {
                let mut alternatives = vec![sequence(pattern, depth + 1)?];
                while pattern.next() == Some(',') {
                    alternatives.push(sequence(pattern, depth + 1)?);
                }
                Term::Alternatives(alternatives)
            }
            '\\' => match pattern.next() {
                Some(escaped) => Term::Literal(escaped),
                None => break,
            },
            other => Term::Literal(other),
        });
    }
    Some(terms)
}

/// A class is one range or a list of characters, never both.
fn class(pattern: &mut Peekable<Chars>) -> Option<Term> {
    let is_negated = pattern.next_if_eq(&'!').is_some();
    let mut ranges = Vec::new();
    if pattern.clone().nth(1) == Some('-') {
        let (low, high) = (pattern.next()?, pattern.nth(1)?);
        ranges.extend((low <= high).then_some((low, high)));
    } else {
        while let Some(next) = pattern.next_if(|next| *next != ']') {
            let member = if next == '\\' { pattern.next()? } else { next };
            ranges.push((member, member));
        }
    }
    (pattern.next()? == ']' && !ranges.is_empty()).then_some(Term::Class { is_negated, ranges })
}

/// Given the places in the text at which the terms may start, gives those at which they may end.
fn ends(terms: &[Term], text: &[char], separator: Option<char>, starts: Vec<bool>) -> Vec<bool> {
    terms.iter().fold(starts, |starts, term| {
        let mut reached = vec![false; starts.len()];
        let accepts = |next: char| match term {
            Term::Literal(literal) => next == *literal,
            Term::One | Term::Any => Some(next) != separator,
            Term::AnyAcrossSeparators | Term::Alternatives(_) => true,
            Term::Class { is_negated, ranges } => {
                ranges.iter().any(|&(low, high)| (low..=high).contains(&next)) != *is_negated
            }
        };
        match term {
            Term::Alternatives(alternatives) => {
                for alternative in alternatives {
                    let own = ends(alternative, text, separator, starts.clone());
                    reached.iter_mut().zip(own).for_each(|(any, own)| *any |= own);
                }
            }
            Term::Any | Term::AnyAcrossSeparators => {
                reached = starts;
                (0..text.len()).for_each(|at| reached[at + 1] |= reached[at] && accepts(text[at]));
            }
            _ => (0..text.len()).for_each(|at| reached[at + 1] = starts[at] && accepts(text[at])),
        }
        reached
    })
}
