//! Random requests for the oracle's `template` operation.

mod data;
mod expression;
mod signatures;
mod statement;
mod text;

use go_testkit::{Json, Pick, Rng, json};

struct Generator<'a> {
    rng: &'a mut Rng,
    variables: Vec<&'static str>,
    /// Whether only Go's built-ins are there.
    plain: bool,
    /// The objects to choose from: not those whose address Go might print.
    objects: &'static [&'static str],
}

pub fn request(rng: &mut Rng) -> Json {
    let mut request = data::request(rng);
    let plain = rng.one_in(8);
    let mut generator =
        Generator { rng, variables: vec!["$"], plain, objects: &expression::OBJECTS };
    let mut template = match generator.rng.u8(..10) {
        0..4 => generator.template(),
        4..8 => format!("{{{{ {} }}}}", generator.any_call()),
        8 => format!("{{{{ {} }}}}", generator.printf()),
        _ => {
            let template = generator.template();
            text::damage(rng, &template)
        }
    };
    if rng.one_in(12) {
        let (left, right) = rng.pick(&[("{{hub", "hub}}"), ("<<", ">>"), ("[", "]"), ("é", "|")]);
        template = template.replace("{{", left).replace("}}", right);
        (request["left"], request["right"]) = (left.into(), right.into());
    }
    if rng.one_in(3) {
        let option = rng.pick(&["default", "invalid", "zero", "zero", "error"]);
        request["options"] = json!([format!("missingkey={option}")]);
    }
    request["plain"] = plain.into();
    request["template"] = template.into();
    request
}
