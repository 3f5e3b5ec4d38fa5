//! What is done to the YAML before it is parsed as a template. Users' policies depend on exactly
//! what upstream's patterns match and miss.

use go_regexp::Regexp;
use strew_sdk::{Error, Result};

use super::functions::EXTRA_INDENT;

/// A value that starts with an action and yields more than a string, with what quotes it.
const TYPED_VALUE: &str = concat!(
    r":\s+(?:[|>]-?\s+)?'?\s*",
    r"(\{\{hub-?(?:.*\|\s*(?:toInt|toBool|toLiteral)|.*(?:copyConfigMapData|copySecretData)).*hub\}\})",
    r"\s*'?",
);
const TYPED_FUNCTIONS: [&str; 5] =
    ["toInt", "toBool", "toLiteral", "copyConfigMapData", "copySecretData"];
const AUTOINDENTED: &str = r#" *['"]?\{\{hub.*\| *autoindent *-?hub\}\}"#;

pub fn prepare(yaml: &str) -> Result<String> {
    let mut source = yaml.to_owned();
    // Most documents need neither, and compiling a pattern costs more than all the rest.
    if TYPED_FUNCTIONS.iter().any(|name| source.contains(name)) {
        let unquoted = compile(TYPED_VALUE)?.replace_all(source.as_bytes(), b": $1");
        source = String::from_utf8(unquoted.map_err(Error::invalid)?).map_err(Error::invalid)?;
    }
    if source.contains("autoindent") {
        source = fix_indents(&source, &compile(AUTOINDENTED)?);
    }
    Ok(source)
}

/// Turns each final `autoindent` into the `indent` that lines up with its action.
fn fix_indents(source: &str, autoindented: &Regexp) -> String {
    let (mut fixed, mut done) = (String::new(), 0);
    for found in autoindented.find_iter(source.as_bytes()) {
        let action = &source[found.clone()];
        let spaces = action.len() - action.trim_start_matches(' ').len();
        fixed += &source[done..found.start];
        fixed +=
            &action.replacen("autoindent", &format!("indent {}", spaces as i64 - EXTRA_INDENT), 1);
        done = found.end;
    }
    fixed + &source[done..]
}

fn compile(pattern: &str) -> Result<Regexp> {
    Regexp::new(pattern).map_err(Error::invalid)
}
