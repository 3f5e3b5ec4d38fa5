//! Random YAML, sound and damaged, and random values to write.

mod damage;
mod document;
mod value;

use go_testkit::{Pick, Rng};
use serde_json::{Value, json};
pub use value::value;

use crate::answer::request;

/// A request for any of the oracle's YAML operations.
pub fn case(rng: &mut Rng) -> Value {
    let mut case = match rng.u8(..12) {
        0..4 => request("yaml.read", &file(rng)),
        4..6 => request("yaml.v3.read", &file(rng)),
        6 => request(rng.pick(&["yaml.v3.json", "yaml.v3.rewrite", "yaml.rewrite"]), &file(rng)),
        7 => request("yaml.documents", &stream(rng)),
        8 => request("yaml.rewrite", value(rng, 3).to_string().as_bytes()),
        9 => request("yaml.v3.rewrite", value(rng, 3).to_string().as_bytes()),
        _ => json!({"op": "yaml.write", "value": value(rng, 4)}),
    };
    if case["op"] == "yaml.v3.rewrite" {
        case["indent"] = rng.pick(&[2, 2, 2, 4, 4, 0, 3, 9, 10]).into();
    }
    case
}

/// One document, as often damaged as not.
pub fn file(rng: &mut Rng) -> Vec<u8> {
    let text = match rng.u8(..10) {
        0 => damage::soup(rng),
        1 => go_yaml::to_string(&value(rng, 3)),
        _ => document::document(rng),
    };
    let text = if rng.bool() { damage::edit(rng, text) } else { text };
    damage::encode(rng, &text)
}

/// Several documents of YAML or JSON.
pub fn stream(rng: &mut Rng) -> Vec<u8> {
    let is_json = rng.one_in(3);
    let mut text = String::from(rng.pick(&["", "", "", "\n", "---\n", "# top\n", " "]));
    for _ in 0..rng.u8(..5) {
        if is_json != rng.one_in(10) {
            let object = json!({"kind": value(rng, 2)});
            text += &if rng.bool() { format!("{object}") } else { format!("{object:#}") };
        } else {
            text += &document::document(rng);
        }
        text += match is_json {
            true => rng.pick(&["\n", "\n", "", " ", "\r\n", "\n---\n"]),
            false => rng.pick(&[
                "\n---\n",
                "\n---\n",
                "---\n",
                "\n--- # c\n",
                "\n---\n---\n",
                "\n---\r\n",
                "\n...\n",
                "\n---",
            ]),
        };
    }
    let text = if rng.one_in(4) { damage::edit(rng, text) } else { text };
    // Two stated differences are left out: lone surrogates, and bad UTF-8 after a byte order mark.
    let text = text.replace("\\ud8", "\\u00");
    let bytes = damage::encode(rng, &text);
    let differs = bytes.starts_with("\u{feff}".as_bytes()) && str::from_utf8(&bytes).is_err();
    if differs { text.into() } else { bytes }
}

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.pick(&words.split(' ').collect::<Vec<_>>())
}

/// Up to `most` pieces, joined.
fn several(rng: &mut Rng, most: usize, mut piece: impl FnMut(&mut Rng) -> String) -> String {
    (0..rng.usize(..=most)).map(|_| piece(rng)).collect()
}
