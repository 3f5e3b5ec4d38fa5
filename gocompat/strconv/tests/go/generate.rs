//! Random floats, and text that is nearly a number or a literal.

use go_testkit::{Pick, Rng};

pub fn float(rng: &mut Rng) -> f64 {
    match rng.u8(..5) {
        0 => f64::from_bits(rng.u64(..)),
        1 => f64::from(rng.i8(..)) * 10f64.powi(rng.i32(-10..24)),
        2 => rng.pick(&[0.0, -0.0, f64::NAN, f64::INFINITY, f64::MIN, 5e-324, 1e21, 1e-6, 0.5]),
        // Few binary digits make ties in decimal.
        _ => (rng.i64(..) >> rng.u32(10..60)) as f64 * 2f64.powi(rng.i32(-30..10)),
    }
}

pub fn text(rng: &mut Rng) -> Vec<u8> {
    let digits = ["0", "1", "7", "8", "f", "00000", "9223372036854775808", "_", "."];
    let escapes = [
        "a", "é", "😀", "\r", "\n", "'", "\"", "`", "\\", "\\n", "\\xff", "\\377", "\\u00e9",
        "\\ud800",
    ];
    let mut text = match rng.u8(..8) {
        0 => rng.concatenation(&["t", "True", "FALSE", "+", "-", "inf", "inity", "NaN", " "], 2),
        1..4 => {
            let mark = rng.pick(&["\"", "\"", "'", "`"]);
            [mark, &rng.concatenation(&escapes, 3), mark].concat()
        }
        _ => [
            rng.pick(&["", "", "-", "+"]),
            rng.pick(&["", "", "", "0x", "0X", "0b", "0o"]),
            &rng.concatenation(&digits, 4),
            rng.pick(&["", "", "", "e", "e5", "E-330", "e400", "p0", "p-1075", "P1_023"]),
        ]
        .concat(),
    }
    .into_bytes();
    if rng.one_in(10) {
        text.insert(rng.usize(..=text.len()), rng.u8(..));
    }
    text
}
