//! Our side of the oracle's `template` operation.

use go_template::{CallResult, Element, Error, Functions, Limit, Options, Template, json};

use crate::{Answer, Json, text};

/// Our answer to `request`, or the limit that it passes.
pub fn answer(request: &Json, functions: &Functions) -> Result<Answer, Limit> {
    match render(request, if request["plain"] == true { &|_| None } else { functions }) {
        Ok(output) => Ok(Ok(text(&output))),
        Err(error) => {
            error.downcast_ref().and_then(Error::limit).map_or(Ok(Err(error.to_string())), Err)
        }
    }
}

fn render(request: &Json, functions: &Functions) -> CallResult<Vec<u8>> {
    let field = |name| request[name].as_str().unwrap_or_default();
    let mut options = Options {
        name: "base",
        left_delimiter: field("left"),
        right_delimiter: field("right"),
        ..Options::default()
    };
    for option in request["options"].as_array().into_iter().flatten() {
        options.set(option.as_str().unwrap_or_default())?;
    }
    let decode = if request["kubernetes"] == true { json::decode_object } else { json::decode };
    let data = decode(request["data"].to_string().as_bytes())?;
    for (pointer, element) in request["narrow"].as_object().into_iter().flatten() {
        let element = if element == "map" { Element::Map } else { Element::String };
        assert!(data.narrow(pointer, element), "{pointer} does not fit {element:?} in {request}");
    }
    let mut output = Vec::new();
    Template::parse(field("template"), &options, functions)?.execute(&data, &mut output)?;
    Ok(output)
}
