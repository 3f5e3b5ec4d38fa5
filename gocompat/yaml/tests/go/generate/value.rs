use go_testkit::{Pick, Rng};
use serde_json::Value;

use super::{several, word};

const TYPED: &str = "~ null Null NULL nULL true True TRUE tRUE false y Y n N yes Yes YES no No on On \
    OFF off oFF .inf -.Inf +.INF .nan .NaN -.nan 0 -0 +1 007 08 0o17 0O7 0x1F 0X_f -0x8 0b101 -0b1 \
    0b-11 0o+7 1_000 _1 1_ 1. .5 -.5 ._5 .1_0 1e3 1E+3 1e 1.5e-7 1e21 1e20 1e400 -0.0 1.10 0.000001 \
    9223372036854775807 9223372036854775808 -9223372036854775809 18446744073709551616 16777217.0 \
    1:30 190:20:30.15 1:60 -1_0:5. 2024-02-29 2023-02-29 2001-1-2 2001-12-14T21:59:43.10-05:00 \
    2001-12-14t1:2:3Z 2001-12-14T21:59:43 2001-12-14T01:02:03,5+24:60 2001-12-14T24:00:00Z << = \
    1.2.3 0x 1e5f 0x1p4 +inf Infinity";

const PIECES: &[&str] = &[
    "a",
    "b",
    "name",
    "Z",
    "0",
    "1",
    "10",
    "007",
    "é",
    "世界",
    "٣",
    "😀",
    "-",
    "--",
    "...",
    ".",
    "_",
    ":",
    "#",
    "?",
    ",",
    "[",
    "]",
    "{{ .x }}",
    "&",
    "*",
    "!",
    "|",
    ">",
    "'",
    "\"",
    "%",
    "@",
    "`",
    "\\",
    "/",
    "<",
    " ",
    " ",
    " ",
    " ",
    "  ",
    "the quick brown fox ",
    "jumps over the lazy dog",
];

const RARE: &[&str] = &[
    "\n", "\n", "\n", "\n\n", "\n ", " \n", "\t", "\r", "\r\n", "\0", "\x07", "\x1b", "\u{a0}",
    "\u{2028}", "\u{2029}", "\u{feff}", "\u{fffd}",
];

pub fn value(rng: &mut Rng, depth: u8) -> Value {
    match rng.u8(..if depth == 0 { 6 } else { 14 }) {
        0 => number(rng),
        1 => rng.pick(&[None, Some(true), Some(false)]).into(),
        2..6 => string(rng).into(),
        6..9 => (0..rng.u8(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..5)).map(|_| (key(rng), value(rng, depth - 1))).collect(),
    }
}

fn number(rng: &mut Rng) -> Value {
    match rng.u8(..5) {
        0 => (rng.i64(..) >> rng.u8(..64)).into(),
        1 => rng.u64(..).into(),
        2 => f64::from_bits(rng.u64(..)).into(),
        _ => format!("{}e{}", rng.i32(-999..999), rng.i8(-10..22)).parse::<f64>().unwrap().into(),
    }
}

fn key(rng: &mut Rng) -> String {
    match rng.u8(..4) {
        0 => string(rng),
        _ => several(rng, 4, |rng| word(rng, "a a a B é - . _ 0 0 1 2 9 10 ٣ 99999999999").into()),
    }
}

pub fn string(rng: &mut Rng) -> String {
    let (most, rarity) = (rng.pick(&[2, 4, 10, 70]), rng.pick(&[3, 20, 255]));
    match rng.u8(..5) {
        0 => typed(rng),
        _ => several(rng, most, |rng| {
            let pieces = if rng.one_in(rarity) { RARE } else { PIECES };
            rng.pick(pieces).into()
        }),
    }
}

/// Text that is, or nearly is, something other than a string.
pub fn typed(rng: &mut Rng) -> String {
    match rng.u8(..8) {
        0 => several(rng, 5, |rng| word(rng, "0 0 1 7 9 - + . _ e x b o : f").into()),
        1 => {
            let date = word(rng, "2000-2-29 1900-2-29 0000-01-01 2001-13-1 2001-4-31 2001-04-030");
            let clock = word(rng, "1:2:3 23:59:59 0:60:0 0:0:60 1:2:3. 1:2:3.0123456789 1:2");
            let zone = rng.pick(&["", "", "Z", "z", "+00:00", "-01:30", "+25:00", "+1:00", " Z"]);
            [date, rng.pick(&["T", "t", " ", "  "]), clock, zone].concat()
        }
        _ => word(rng, TYPED).into(),
    }
}
