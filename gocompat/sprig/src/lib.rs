//! Sprig 3.3.0 for [`go_template`], exact in results and in the text of errors.
//!
//! A set of functions is a lookup by name, so nothing is built until a template uses it. To add,
//! replace or remove a function, answer for its name and pass the rest on:
//!
//! ```
//! # use std::rc::Rc;
//! use go_template::{Error, Function, Options, Template};
//!
//! fn parse(source: &str, host: &Rc<dyn go_sprig::Host>) -> Result<Template, Error> {
//!     Template::parse(source, &Options::default(), &|name| match name {
//!         "region" => Some(Function::new(|| "eu-west")),
//!         "now" => None,
//!         _ => go_sprig::function(name, host),
//!     })
//! }
//! ```

mod argo;
mod convert;
mod crypto;
mod dates;
mod decimal;
mod defaults;
mod dicts;
mod encodings;
mod host;
mod json;
mod lists;
mod math;
mod merge;
mod paths;
mod random;
mod reflection;
mod regex;
mod semver;
mod strings;
mod url;

use std::rc::Rc;

pub use dates::Instant;
use go_template::{Function, Rest, Value};
pub use host::Host;

type Values = Rest<Value>;

/// The functions that would show a template the controller's environment or network.
const WITHHELD: [&str; 3] = ["env", "expandenv", "getHostByName"];

/// The Sprig function of that name. `env`, `expandenv` and `getHostByName` fail when called.
pub fn function(name: &str, host: &Rc<dyn Host>) -> Option<Function> {
    if WITHHELD.contains(&name) {
        let reason = "it is unavailable, as templates may not read the environment or the network";
        return Some(Function::failing(reason.into()));
    }
    strings::function(name)
        .or_else(|| defaults::function(name))
        .or_else(|| dicts::function(name))
        .or_else(|| lists::function(name))
        .or_else(|| convert::function(name))
        .or_else(|| math::function(name))
        .or_else(|| json::function(name))
        .or_else(|| paths::function(name))
        .or_else(|| reflection::function(name))
        .or_else(|| regex::function(name))
        .or_else(|| encodings::function(name))
        .or_else(|| semver::function(name))
        .or_else(|| decimal::function(name))
        .or_else(|| url::function(name))
        .or_else(|| dates::function(name, host))
        .or_else(|| random::function(name, host))
        .or_else(|| crypto::function(name, host))
}

/// The function of that name in an ApplicationSet's template: Sprig's and Argo CD's own. As in
/// Argo CD, a template that names `env`, `expandenv` or `getHostByName` does not parse.
pub fn argo_function(name: &str, host: &Rc<dyn Host>) -> Option<Function> {
    argo::function(name).or_else(|| function(name, host).filter(|_| !WITHHELD.contains(&name)))
}
