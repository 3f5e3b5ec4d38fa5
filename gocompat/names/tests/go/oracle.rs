//! Requests for the oracle's names, and our answers.

use go_names::{Cut, branch_slug, normalize, slugify};
use go_testkit::{Answer, Json, Pick, Rng, json};

pub fn answer(request: &Json) -> Answer {
    let name = request["name"].as_str().unwrap();
    let length = request["length"].as_u64().unwrap() as usize;
    Ok(json!({
        "branch": branch_slug(name),
        "normalized": normalize(name),
        "atWord": slugify(name, Cut::AtWord(length)),
        "exactly": slugify(name, Cut::Exactly(length)),
    }))
}

pub fn case(rng: &mut Rng) -> Json {
    let pieces = ["a", "Zz", "feature", "42", "-", "--", "_", ".", "/", " ", "&", "@", "'", "İ"];
    let most = rng.pick(&[3, 20, 150]);
    let name: String = (0..rng.usize(..most))
        .map(|_| match rng.u8(..8) {
            0 => rng.char(..'\u{3000}').into(),
            1 => rng.char(..'\u{11000}').into(),
            _ => rng.pick(&pieces).to_owned(),
        })
        .collect();
    json!({"op": "argocd.names", "name": name, "length": rng.u8(1..70)})
}
