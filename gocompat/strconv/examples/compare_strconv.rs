//! Compares random numbers, literals and runes with Go: `compare_strconv [COUNT [FIRST_SEED]]`.

#[path = "../tests/go/answer.rs"]
mod answer;
#[path = "../tests/go/generate.rs"]
mod generate;

use generate::{float, text};
use go_testkit::{Json, Pick, Rng, hex, json};

fn main() -> std::process::ExitCode {
    go_testkit::compare_with_go(request, |request| Some(answer::answer(request)))
}

fn request(rng: &mut Rng) -> Json {
    match rng.u8(..4) {
        0 => {
            let last = rng.pick(&['\u{24f}', '\u{2fff}', '\u{1ffff}', char::MAX]);
            json!({"op": "strconv.rune", "rune": u32::from(rng.char(..=last))})
        }
        1 => {
            let precision = rng.pick(&[-1, -1, -1, 0, 1, 2, 6, 17, 30]);
            json!({"op": "strconv.float", "bits": float(rng).to_bits(), "precision": precision})
        }
        _ => json!({"op": "strconv.text", "text": hex(&text(rng))}),
    }
}
