//! Answers recorded from Go, and round trips.

mod answer;
mod generate;

use go_strconv::{format_float_v, parse_float, quote, quote_ascii, unquote};
use go_testkit::{Rng, check_cases};

#[test]
fn numbers_literals_and_runes_match_go() {
    check_cases("tests/go/cases.jsonl", answer::answer);
}

#[test]
fn quoted_text_reads_back() {
    let mut rng = Rng::with_seed(1);
    for text in (0..3000).map(|_| generate::text(&mut rng)) {
        assert_eq!(unquote(quote(&text)).as_ref(), Some(&text));
        assert_eq!(unquote(quote_ascii(&text)), Some(text));
    }
}

#[test]
fn printed_floats_read_back() {
    let mut rng = Rng::with_seed(1);
    for float in (0..3000).map(|_| generate::float(&mut rng)).filter(|float| !float.is_nan()) {
        assert_eq!(parse_float(format_float_v(float)).map(f64::to_bits), Ok(float.to_bits()));
    }
}
