//! Our side of the oracle's `strconv` operations.

use std::fmt::Display;

use go_strconv::{Notation, unicode, utf8};
use go_testkit::{Answer, Json, from_hex, hex, json};

pub fn answer(request: &Json) -> Answer {
    let number = |name: &str| request[name].as_u64();
    Ok(match request["text"].as_str() {
        Some(text) => of_text(&from_hex(text)),
        None if request["op"] == "strconv.rune" => {
            of_rune(char::from_u32(number("rune").unwrap() as u32).unwrap())
        }
        None => {
            let precision = number("precision").map(|precision| precision as usize);
            of_float(f64::from_bits(number("bits").unwrap()), precision)
        }
    })
}

fn outcome(result: Result<impl Display, impl Display>) -> String {
    result.map_or_else(|error| error.to_string(), |value| value.to_string())
}

fn of_text(text: &[u8]) -> Json {
    let scientific = |float| go_strconv::format_float(float, Notation::Exponent, None);
    json!([
        outcome(go_strconv::parse_bool(text)),
        outcome(go_strconv::atoi(text)),
        outcome(go_strconv::parse_int(text, 0)),
        outcome(go_strconv::parse_uint(text, 16)),
        outcome(go_strconv::parse_float(text).map(scientific)),
        outcome(go_strconv::unquote(text).map(|bytes| hex(&bytes)).ok_or("invalid syntax")),
        go_strconv::quote(text),
        go_strconv::quote_ascii(text),
        go_strconv::can_backquote(text),
        utf8::lossy(text),
    ])
}

fn of_float(float: f64, precision: Option<usize>) -> Json {
    json!([
        go_strconv::format_float(float, Notation::Exponent, precision),
        go_strconv::format_float(float, Notation::Fixed, precision),
        go_strconv::format_float(float, Notation::General, precision),
        go_strconv::format_float32(float as f32, Notation::General, precision),
        go_strconv::format_float_v(float),
        go_strconv::format_float_json(float).unwrap_or_default(),
    ])
}

fn of_rune(rune: char) -> Json {
    let classes = [
        unicode::is_print,
        unicode::is_letter,
        unicode::is_digit,
        unicode::is_number,
        unicode::is_upper,
        unicode::is_lower,
        unicode::is_punct,
    ];
    let cases = [unicode::to_upper, unicode::to_lower, unicode::to_title];
    json!([
        classes.map(|holds| holds(rune)),
        String::from_iter(cases.map(|convert| convert(rune))),
        go_strconv::quote_rune(rune),
        go_strconv::quote_rune_ascii(rune),
    ])
}
