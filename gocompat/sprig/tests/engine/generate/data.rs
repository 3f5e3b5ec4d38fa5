//! Random data, with a field of each type.

use go_testkit::{Json, Pick, Rng, json};

use super::text;

pub const KEYS: [&str; 4] = ["a", "b", "c", "d"];

pub fn request(rng: &mut Rng) -> Json {
    let string = |rng: &mut Rng| text::words(rng).into();
    let data = json!({
        "text": string(rng),
        "number": number(rng),
        "flag": rng.bool(),
        "null": null,
        "any": value(rng, 2),
        "list": list(rng, |rng| value(rng, 1)),
        "map": map(rng, |rng| value(rng, 2)),
        "other": map(rng, |rng| value(rng, 2)),
        "labels": map(rng, string),
        "nested": {"a": map(rng, string), "b": map(rng, |rng| value(rng, 1))},
        "segments": list(rng, string),
        "rows": list(rng, |rng| map(rng, |rng| value(rng, 0))),
    });
    let narrow =
        json!({"/labels": "string", "/nested/a": "string", "/segments": "string", "/rows": "map"});
    json!({"op": "template", "data": data, "narrow": narrow, "kubernetes": rng.one_in(4)})
}

pub fn value(rng: &mut Rng, depth: u8) -> Json {
    match rng.u8(..if depth == 0 { 6 } else { 10 }) {
        0 => Json::Null,
        1 => rng.bool().into(),
        2 | 3 => number(rng),
        4 | 5 => text::words(rng).into(),
        6 => list(rng, |rng| value(rng, depth - 1)),
        _ => map(rng, |rng| value(rng, depth - 1)),
    }
}

fn number(rng: &mut Rng) -> Json {
    match rng.u8(..6) {
        0 => (rng.i64(..) >> rng.u32(..64)).into(),
        1 => ((rng.f64() - 0.5) * 10f64.powi(rng.i32(-9..24))).into(),
        2 => (f64::from(rng.i16(..)) / 8.0).into(),
        _ => rng.i8(-2..6).into(),
    }
}

fn list(rng: &mut Rng, item: impl Fn(&mut Rng) -> Json) -> Json {
    (0..rng.u8(..6)).map(|_| item(rng)).collect()
}

fn map(rng: &mut Rng, value: impl Fn(&mut Rng) -> Json) -> Json {
    (0..rng.u8(..4)).map(|_| (rng.pick(&KEYS), value(rng))).collect()
}
