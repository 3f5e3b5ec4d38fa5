//! Our answer to each of the oracle's glob operations.

use go_glob::{Pathspec, doublestar_match, path_match};
use go_testkit::{Answer, Json};

/// Maps each pattern to the files that it selects, or to its error's text.
pub fn answer(request: &Json) -> Answer {
    let strings = |key| request[key].as_array().unwrap().iter().filter_map(Json::as_str);
    let select = |pattern| -> Result<Json, Box<dyn std::error::Error>> {
        let mut selected = Vec::new();
        for file in strings("files") {
            let is_selected = match request["op"].as_str().unwrap() {
                "glob.path" => path_match(pattern, file)?,
                "glob.doublestar" => doublestar_match(pattern, file)?,
                _ => Pathspec::parse(pattern)?.matches(file),
            };
            selected.extend(is_selected.then_some(file));
        }
        Ok(selected.into())
    };
    let answer = |pattern| select(pattern).unwrap_or_else(|error| error.to_string().into());
    Ok(strings("patterns").map(|pattern| (pattern, answer(pattern))).collect())
}
