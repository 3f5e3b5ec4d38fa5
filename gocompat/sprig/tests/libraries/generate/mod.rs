//! Random requests. Each is a call or a short chain of them, valid about as often as not.

mod dates;
mod regex;
mod semver;
mod texts;

use go_testkit::{Json, Pick, Rng, json};

/// Stands for a byte that is not UTF-8.
const INVALID: char = '¤';

pub fn request(rng: &mut Rng) -> Json {
    let action = match rng.u8(..20) {
        0..7 => regex::call(rng),
        7..12 => dates::call(rng),
        12..15 => semver::call(rng),
        15..17 => texts::url(rng),
        17 => texts::encoding(rng),
        _ => texts::decimal(rng),
    };
    plain(&action)
}

pub fn plain(action: &str) -> Json {
    json!({"op": "template", "template": format!("{{{{ {action} }}}}")})
}

/// A string constant.
pub fn literal(text: &str) -> String {
    go_strconv::quote(text.split(INVALID).map(str::as_bytes).collect::<Vec<_>>().join(&0xFF))
}

/// One of the words in `choices`.
pub fn word<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    rng.pick(&choices.split_whitespace().collect::<Vec<_>>())
}

/// Up to `most` of the words in `choices`, joined, with `␣` for a space and `⏎` for a line feed.
pub fn words(rng: &mut Rng, choices: &str, most: usize) -> String {
    let joined = rng.concatenation(&choices.split_whitespace().collect::<Vec<_>>(), most);
    joined.replace('␣', " ").replace('⏎', "\n")
}

/// Half of the time, replaces a few characters of `text` by a few of `choices`.
pub fn damage(rng: &mut Rng, text: &str, choices: &str) -> String {
    let mut runes: Vec<char> = text.chars().collect();
    while rng.bool() {
        let start = rng.usize(..=runes.len());
        let end = runes.len().min(start + rng.usize(..3));
        drop(runes.splice(start..end, words(rng, choices, 2).chars()));
    }
    runes.into_iter().collect()
}
