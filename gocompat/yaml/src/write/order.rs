//! The order of keys: numbers by value, and strings with their digits compared as numbers.

use go_strconv::unicode::{is_digit, is_letter};
use go_strconv::utf8::lossy;

use super::shape::Atom;
use crate::Dialect;

/// A merge sort. The standard library's may panic here, as Go's order has cycles:
/// `10 < 1a < 2 < 10`.
pub fn sort<T: Copy>(entries: &mut [(Atom, T)], dialect: Dialect) {
    if entries.is_sorted_by(|a, b| !precedes(b.0, a.0, dialect)) {
        return;
    }
    let (left, right) = entries.split_at_mut(entries.len() / 2);
    sort(left, dialect);
    sort(right, dialect);
    let mut merged = Vec::with_capacity(left.len() + right.len());
    let mut right = right.iter().copied().peekable();
    for &entry in &*left {
        merged.extend(std::iter::from_fn(|| {
            right.next_if(|other| precedes(other.0, entry.0, dialect))
        }));
        merged.push(entry);
    }
    entries[..merged.len()].copy_from_slice(&merged);
}

fn precedes(a: Atom, b: Atom, dialect: Dialect) -> bool {
    match (a, b) {
        (Atom::Text(a), Atom::Text(b)) => text_precedes(a, b, dialect),
        (Atom::Text(a), Atom::Binary(b)) => text_precedes(a, &lossy(b), dialect),
        (Atom::Binary(a), Atom::Text(_) | Atom::Binary(_)) => {
            precedes(Atom::Text(&lossy(a)), b, dialect)
        }
        (Atom::Int(a), Atom::Int(b)) => a < b,
        (Atom::Uint(a), Atom::Uint(b)) => a < b,
        _ => match (magnitude(a), magnitude(b)) {
            (Some(a), Some(b)) if a != b => a < b,
            _ => kind_rank(a) < kind_rank(b),
        },
    }
}

fn magnitude(atom: Atom) -> Option<f64> {
    match atom {
        Atom::Bool(flag) => Some(flag.into()),
        Atom::Int(int) => Some(int as f64),
        Atom::Uint(uint) => Some(uint as f64),
        Atom::Float(float) => Some(float),
        _ => None,
    }
}

/// The order of `reflect.Kind`.
fn kind_rank(atom: Atom) -> u8 {
    match atom {
        Atom::Bool(_) => 0,
        Atom::Int(_) => 1,
        Atom::Uint(_) => 2,
        Atom::Float(_) => 3,
        Atom::Null => 4,
        Atom::Text(_) | Atom::Binary(_) => 5,
        Atom::Time(_) => 6,
    }
}

fn text_precedes(a: &str, b: &str, dialect: Dialect) -> bool {
    // Most keys first differ in two ASCII letters.
    if let Some((x, y)) = a.bytes().zip(b.bytes()).find(|(x, y)| x != y)
        && x.is_ascii_alphabetic()
        && y.is_ascii_alphabetic()
    {
        return x < y;
    }
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|&((_, x), y)| x != y) else {
        return a.len() < b.len();
    };
    let mut shared_digits = a[..at].chars().rev().take_while(|&rune| is_digit(rune));
    match (is_letter(x), is_letter(y)) {
        (true, true) => x < y,
        (false, false) => {
            // After a significant digit, a zero is no longer a leading one.
            let seed = (x == '0' || y == '0') && shared_digits.any(|digit| digit != '0');
            (leading_number(&a[at..], seed), x) < (leading_number(&b[at..], seed), y)
        }
        (letter_first, _) => {
            letter_first == (dialect == Dialect::V3 && shared_digits.next().is_some())
        }
    }
}

/// The value and length of the digits that `text` starts with, overflowing as Go's `int64` does.
fn leading_number(text: &str, after_one: bool) -> (i64, usize) {
    let digits = text.chars().take_while(|&rune| is_digit(rune));
    digits.fold((after_one.into(), 0), |(value, length), digit| {
        (value.wrapping_mul(10).wrapping_add(digit as i64 - '0' as i64), length + 1)
    })
}
