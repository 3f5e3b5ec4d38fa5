//! What holds for any pattern. Results are checked against Go through `go-sprig`.

use go_regexp::{Regexp, quote_meta};
use go_testkit::{Pick, Rng};

const PIECES: [&str; 20] = [
    "a", "b", "é", ".", "*", "+", "?", "|", "(", ")", "(?i)", "[", "]", "^", "$", "\\", "{2}", "-",
    r"\b", r"\pL",
];

fn samples() -> impl Iterator<Item = (Regexp, Vec<u8>)> {
    let mut rng = Rng::with_seed(1);
    (0..5000).filter_map(move |_| {
        let mut text = rng.concatenation(&["a", "b", "É", " "], 8).into_bytes();
        text.insert(rng.usize(..=text.len()), rng.u8(..));
        Some((Regexp::new(rng.concatenation(&PIECES, 8)).ok()?, text))
    })
}

#[test]
fn replacing_each_match_by_itself_changes_nothing() {
    for (regexp, text) in samples() {
        assert_eq!(regexp.replace_all(&text, b"$0").unwrap(), text, "{regexp:?}");
    }
}

#[test]
fn splitting_keeps_what_deleting_keeps() {
    for (regexp, text) in samples() {
        let kept = regexp.replace_all_literal(&text, b"").unwrap();
        assert_eq!(regexp.split(&text, usize::MAX).concat(), kept, "{regexp:?}");
    }
}

#[test]
fn quoted_text_matches_all_of_itself() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let text = rng.concatenation(&PIECES, 8).into_bytes();
        let regexp = Regexp::new(quote_meta(&text)).unwrap();
        assert_eq!(regexp.find_iter(&text).next(), Some(0..text.len()));
    }
}
