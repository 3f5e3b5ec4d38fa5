//! Go's `text/template`, exact in output and in the text of its errors.
//!
//! ```
//! use go_template::{Function, Options, Str, Template, json};
//!
//! let functions = |name: &str| match name {
//!     "shout" => Some(Function::new(|text: Str| text.to_ascii_uppercase())),
//!     _ => None,
//! };
//! let template = Template::parse("{{ .name | shout }}-{{ .n }}", &Options::default(), &functions)?;
//! let mut out = Vec::new();
//! template.execute(&json::decode(br#"{"name": "web", "n": 2}"#)?, &mut out)?;
//! assert_eq!(out, b"WEB-2");
//! # Ok::<(), go_template::CallError>(())
//! ```

mod builtins;
mod error;
mod exec;
pub mod fmt;
mod function;
pub mod json;
pub mod limits;
mod options;
mod syntax;
mod value;

pub use error::{Error, Phase};
pub use function::{Arg, CallError, CallResult, Function, Functions, NIL_DEREFERENCE, Rest};
pub use limits::Limit;
pub use options::{MissingKey, OptionError, Options};
pub use value::{Element, Kind, List, Map, Object, Str, Type, Value, capacity};

/// Whether every Go template has a function of this name.
pub fn is_built_in(name: &str) -> bool {
    builtins::function(name).is_some()
}

/// A parsed template, with the templates it defines.
pub struct Template {
    name: Str,
    source: Box<str>,
    missing_key: MissingKey,
    program: syntax::Program,
}

impl Template {
    /// Parses `source`. Function names are resolved here, once: first in `functions`, then among
    /// Go's built-ins.
    pub fn parse(source: &str, options: &Options, functions: &Functions) -> Result<Self, Error> {
        Ok(Self {
            program: syntax::parse(source, options, functions)?,
            name: options.name.into(),
            source: source.into(),
            missing_key: options.missing_key,
        })
    }

    /// Appends the template's output for `data` to `out`.
    ///
    /// As in Go, what was written before an error stays, and functions such as Sprig's `set`
    /// change the maps in `data` in place.
    pub fn execute(&self, data: &Value, out: &mut Vec<u8>) -> Result<(), Error> {
        exec::run(self, data, out)
    }
}
