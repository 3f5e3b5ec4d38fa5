//! Named classes and case folding, at Go's Unicode version.

mod tables;

use crate::class::{Class, MAX_RUNE};

/// The class that `\p{name}` stands for, with or without regard to case.
pub fn property(name: &[u8], ignore_case: bool) -> Option<Class> {
    let name: Vec<u8> = name.iter().copied().filter(|byte| !b"_- ".contains(byte)).collect();
    let is = |known: &str| known.as_bytes().eq_ignore_ascii_case(&name);
    let class = if is("Any") {
        Class::new(vec![(0, MAX_RUNE)])
    } else if is("ASCII") {
        Class::ascii(b"\0\x7F")
    } else if is("Assigned") {
        property(b"Cn", false)?.negated()
    } else if let Some((_, mask)) = tables::CATEGORIES.iter().find(|(known, _)| is(known)) {
        select(tables::CATEGORY_RUNS, |index| mask >> index & 1 == 1)
    } else {
        let script = tables::SCRIPTS.iter().position(|known| is(known))?;
        select(tables::SCRIPT_RUNS, |index| usize::from(index) == script)
    };
    // Go has no table of other cases for this one category.
    let folds = ignore_case && !is("LC") && !is("CasedLetter");
    Some(if folds { with_other_cases(&class) } else { class })
}

/// Each run holds its first code point above the low byte, which is the index of its class.
fn select(runs: &[u32], wanted: impl Fn(u8) -> bool) -> Class {
    let ends = runs[1..].iter().map(|next| (next >> 8) - 1).chain([MAX_RUNE]);
    let chosen = runs.iter().zip(ends).filter(|&(&run, _)| wanted(run as u8));
    Class::new(chosen.map(|(run, end)| (run >> 8, end)).collect())
}

/// Adds every other case of each member, by way of the smallest rune of its letter.
pub fn with_other_cases(class: &Class) -> Class {
    let with_smallest = follow_folds(class, |distance| (0, distance));
    follow_folds(&with_smallest, |distance| (distance, 0))
}

/// `direction` says how far below a rune of the table the known and the added rune lie.
fn follow_folds(class: &Class, direction: fn(u32) -> (u32, u32)) -> Class {
    let mut ranges = class.ranges().to_vec();
    for &(first, last, stride, distance) in tables::FOLDS {
        let (known, added) = direction(distance);
        if class.overlaps(first - known, last - known) {
            let runes = (first..=last).step_by(stride).filter(|rune| class.contains(rune - known));
            ranges.extend(runes.map(|rune| (rune - added, rune - added)));
        }
    }
    Class::new(ranges)
}
