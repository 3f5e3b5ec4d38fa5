//! Random text of several kinds.

use go_testkit::{Pick, Rng};

use super::data;

/// One of the pieces that `table` separates with spaces.
pub fn one_of(rng: &mut Rng, table: &'static str) -> &'static str {
    rng.pick(&table.split_whitespace().collect::<Vec<_>>())
}

fn several(rng: &mut Rng, table: &'static str, most: usize) -> String {
    let pieces: Vec<_> = table.split_whitespace().chain([" ", " ", "\n"]).collect();
    rng.concatenation(&pieces, most)
}

const WORDS: &str = "a b ab web Prod HTTP Server x X 1 20 3x - - _ . .. / / , : % < & = + ' \" \\ \
    é É ǅ ǆ ß İ 世界 Ⅷ ² … 😀 \u{fffd} \u{feff} \u{7f} \0";

pub fn words(rng: &mut Rng) -> String {
    let most = rng.pick(&[1, 2, 5, 14]);
    several(rng, WORDS, most) + rng.pick(&["", "", "", "", "", "\t", "\u{a0}", "\u{2028}"])
}

/// A string literal, at times with an invalid byte.
pub fn literal(rng: &mut Rng, text: &str) -> String {
    if rng.one_in(10) && !text.contains('`') {
        return format!("`{text}`");
    }
    let mut literal = go_strconv::quote(text);
    if rng.one_in(12) {
        let inside = literal.rfind(['a', 'X', '1', '-', '"']).unwrap_or(1);
        literal.insert_str(inside, rng.pick(&["\\xff", "\\xc3", "\\xe2\\x80"]));
    }
    literal
}

pub fn numeric(rng: &mut Rng) -> String {
    let pieces = "0 0 1 7 8 25 . . .0 - + e E p _ x 0x 0b 0o f i Inf NaN 9223372036854775807";
    rng.concatenation(&pieces.split(' ').collect::<Vec<_>>(), 4)
}

pub fn json(rng: &mut Rng) -> String {
    const PIECES: &str = r#"{ } [ ] , : " " "a" "a": true fals null - 0 1 .5 e E+ 1e999 \ \n \u
        \ud83d \ude00 \u00e9 \/ é '"#;
    let value = data::value(rng, 2).to_string();
    match rng.u8(..4) {
        0 => several(rng, PIECES, 6),
        1 => splice(rng, &value, PIECES),
        _ => value,
    }
}

/// A format string. It has no `%p`, as Go's addresses change from run to run.
pub fn format(rng: &mut Rng) -> String {
    let mut format = String::new();
    for _ in 0..rng.pick(&[1, 1, 1, 2, 3]) {
        format += rng.pick(&["%", "%", "-%"]);
        format += &rng.concatenation(&["#", "0", "+", "-", " "], 3);
        format += &rng.concatenation(&["1", "8", "14"], 1);
        format += rng.pick(&["", "", "", ".", ".0", ".1", ".3", ".17"]);
        if rng.one_in(6) {
            format += &several(rng, "* .* [1] [2] [0] [9] [ ] [] [x] . 3 99999999", 3);
        }
        format += one_of(rng, "v v v s s d d q x X f g G e E F b o O c U t T w % z é");
    }
    format + rng.pick(&["", "", "", "", "", "", "!", "%"])
}

/// Breaks a template in a place or two.
pub fn damage(rng: &mut Rng, template: &str) -> String {
    const PIECES: &str = r#"{{ }} {{- -}} {{end}} {{else}} {{break}} {{/* */}} ( ) | := = : , . $ $v
        .a " ' ` \ 'a' 1 - + e i nil if else with range end define block template continue é § #"#;
    let once = splice(rng, template, PIECES);
    if rng.bool() { splice(rng, &once, PIECES) } else { once }
}

fn splice(rng: &mut Rng, text: &str, pieces: &'static str) -> String {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.ceil_char_boundary(start + rng.pick(&[0, 0, 0, 1, 2, 5, 1000]));
    [&text[..start], &several(rng, pieces, 3), &text[end..]].concat()
}
