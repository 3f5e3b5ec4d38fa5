//! JSON. The functions without `must` hide Go's errors, but never a limit.

use go_template::json::{self, DecodeError, EncodeError, Layout};
use go_template::{Function, Str, Value};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "toJson" => lenient_encoder(Layout::Compact),
        "toPrettyJson" => lenient_encoder(Layout::Indented),
        "mustToJson" => encoder(Layout::Compact),
        "mustToPrettyJson" => encoder(Layout::Indented),
        "toRawJson" | "mustToRawJson" => encoder(Layout::Raw),
        "mustFromJson" => Function::new(|text: Str| Ok(json::decode(&text)?)),
        "fromJson" => Function::new(|text: Str| match json::decode_leniently(&text) {
            Err(DecodeError::Limit(limit)) => Err(limit.into()),
            decoded => Ok(decoded.unwrap_or_default()),
        }),
        _ => return None,
    })
}

fn encoder(layout: Layout) -> Function {
    Function::new(move |value: Value| Ok(json::encode(&value, layout)?))
}

fn lenient_encoder(layout: Layout) -> Function {
    Function::new(move |value: Value| match json::encode(&value, layout) {
        Err(EncodeError::Limit(limit)) => Err(limit.into()),
        encoded => Ok(encoded.unwrap_or_default()),
    })
}
