//! Finding the words in `HTTPServer2Go`, as xstrings 1.5.0 does for snake and kebab case.

use std::ops::Range;

use go_strconv::{unicode, utf8};

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Connector,
    Punctuation,
    /// `HTTP`.
    Capitals,
    /// `Server`.
    Capitalized,
    Letters,
    Number,
    Other,
}

pub fn is_connector(rune: char) -> bool {
    matches!(rune, '-' | '_') || rune.is_whitespace()
}

fn classify(rune: char) -> Class {
    match rune {
        _ if is_connector(rune) => Class::Connector,
        _ if unicode::is_punct(rune) => Class::Punctuation,
        _ if unicode::is_upper(rune) => Class::Capitals,
        '\u{3400}'..='\u{4D85}' | '\u{4E00}'..='\u{9FCC}' | '\u{20000}'..='\u{2B81D}' => {
            Class::Other
        }
        _ if unicode::is_letter(rune) => Class::Letters,
        _ if unicode::is_number(rune) => Class::Number,
        _ => Class::Other,
    }
}

/// The words, which cover all of `text`. An invalid byte goes with the next rune, or the last.
fn words(text: &[u8]) -> Vec<(Class, Range<usize>)> {
    let mut words: Vec<(Class, Range<usize>)> = Vec::new();
    let ends = utf8::pieces(text).scan(0, |end, (rune, bytes)| {
        *end += bytes.len();
        Some((rune, *end))
    });
    let mut runes = ends.filter(|&(rune, _)| rune != char::REPLACEMENT_CHARACTER).peekable();
    while let Some((rune, end)) = runes.next() {
        let next = runes.peek().map(|&(next, _)| classify(next));
        let end = if next.is_some() { end } else { text.len() };
        let class = match classify(rune) {
            Class::Capitals if next == Some(Class::Letters) => Class::Capitalized,
            class => class,
        };
        let continues = |word: Class| match word {
            Class::Punctuation => unicode::is_punct(rune),
            Class::Capitalized => class == Class::Letters,
            _ => class == word,
        };
        match words.last_mut() {
            Some((word, range)) if continues(*word) => range.end = end,
            last => {
                let start = last.map_or(0, |(_, range)| range.end);
                words.push((class, start..end));
            }
        }
    }
    if words.is_empty() { vec![(Class::Other, 0..text.len())] } else { words }
}

pub fn lower_joined(text: &[u8], connector: u8) -> Vec<u8> {
    let words = words(text);
    let class_at = |index: usize| words.get(index).map(|&(class, _)| class);
    let mut out = Vec::with_capacity(text.len());
    // A number holds on to the letters and numbers after it: `2xx`.
    let mut after_number = false;
    for (index, (class, range)) in words.iter().cloned().enumerate() {
        let separate = match (index.checked_sub(1).and_then(class_at), class) {
            (None | Some(Class::Connector | Class::Punctuation), _) => false,
            (_, Class::Connector | Class::Punctuation) => false,
            (_, Class::Letters | Class::Number) if after_number => false,
            (_, Class::Number) => class_at(index + 1) == Some(Class::Letters),
            _ => true,
        };
        after_number = class == Class::Number || after_number && class == Class::Letters;
        out.extend(separate.then_some(connector));
        if matches!(class, Class::Connector | Class::Capitals | Class::Capitalized) {
            out.extend(super::case::map(&text[range], |rune| match classify(rune) {
                Class::Connector => connector.into(),
                Class::Capitals => unicode::to_lower(rune),
                _ => rune,
            }));
        } else {
            out.extend_from_slice(&text[range]);
        }
    }
    out
}
