//! The functions of a hub template: Sprig's, with these added or in their place.

use std::rc::Rc;

use go_template::{CallResult, Function, Str, Value, limits};
use strew_sdk::HubOptions;
use strew_sdk::host::{cipher, dns};

use super::secrets::Secrets;
use super::{lookup, yaml};
use crate::go::Strew;

/// `indent` counts from where a definition's fields stand in a typical Policy file.
pub const EXTRA_INDENT: i64 = 8;
const DENIED: &str = "use of denylisted template function";

pub struct Library {
    pub options: HubOptions,
    pub secrets: Secrets,
    /// The template that calls them.
    pub source: String,
    sprig_host: Rc<dyn go_sprig::Host>,
}

impl Library {
    pub fn new(options: HubOptions, source: String) -> Self {
        Self { options, secrets: Secrets::default(), source, sprig_host: Rc::new(Strew) }
    }

    pub fn without_secrets(&self, message: &str) -> String {
        self.secrets.redact(message, &self.source)
    }

    pub fn function(self: &Rc<Self>, name: &str) -> Option<Function> {
        Some(match name {
            "env" | "expandenv" => Function::failing(format!(
                "{DENIED}: function '{name}' is considered a security risk"
            )),
            _ if self.options.denied_functions.iter().any(|denied| denied == name) => {
                Function::failing(format!("{DENIED}: function '{name}' is not allowed"))
            }
            "protect" if self.options.encrypts => Function::new(|text: Str| protect(&text)),
            "protect" => refusing("the protect template function is not enabled in this mode"),
            "autoindent" => {
                refusing("an unexpected error occurred where autoindent could not be processed")
            }
            "getHostByName" => Function::new(host_address),
            "indent" => Function::new(indent),
            "toInt" | "int" => Function::new(|value| to_int(&value)),
            "int64" => Function::new(|value| Value::Int64(to_int(&value))),
            "toBool" => Function::new(|text: Str| go_strconv::parse_bool(text).unwrap_or(false)),
            "toLiteral" => Function::new(to_literal),
            "toYaml" | "toYAML" => Function::new(yaml::write),
            "fromYaml" | "fromYAML" => Function::new(yaml::read),
            _ => {
                return lookup::function(name, self)
                    .or_else(|| go_sprig::function(sprig_name(name), &self.sprig_host))
                    .or_else(|| crate::custom::function(name));
            }
        })
    }
}

pub fn protect(text: &[u8]) -> CallResult<String> {
    Ok(cipher::protect(text).map_err(|error| error.message)?)
}

/// Sprig picks an address at random, which would rewrite the replica at each evaluation.
fn host_address(name: Str) -> CallResult<String> {
    let addresses = dns::resolve(&name.lossy()).map_err(|error| error.message)?;
    Ok(addresses.into_iter().next().ok_or("invalid argument to Intn")?)
}

fn sprig_name(name: &str) -> &str {
    match name {
        "base64enc" => "b64enc",
        "base64dec" => "b64dec",
        "fromJSON" => "fromJson",
        "mustFromJSON" => "mustFromJson",
        "toJSON" => "toJson",
        "mustToJSON" => "mustToJson",
        "toRawJSON" => "toRawJson",
        "mustToRawJSON" => "mustToRawJson",
        other => other,
    }
}

fn refusing(reason: &'static str) -> Function {
    Function::new(move |_: Str| CallResult::<Value>::Err(reason.into()))
}

/// The first line stays where the action stands.
fn indent(spaces: i64, text: Str) -> CallResult<String> {
    let width = usize::try_from(spaces.wrapping_add(EXTRA_INDENT))
        .map_err(|_| "strings: negative Repeat count")?;
    let text = text.lossy();
    limits::string_bytes(
        width.saturating_mul(text.split('\n').count()).saturating_add(text.len()),
    )?;
    Ok(text.replace('\n', &format!("\n{}", " ".repeat(width))).trim().to_owned())
}

/// As the propagator's version of `cast` does it, which cuts off any fraction of a string.
fn to_int(value: &Value) -> i64 {
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    match value {
        Value::String(text) => {
            let text = text.lossy();
            let whole = text.split_once('.').filter(|(whole, fraction)| {
                is_digits(whole.strip_prefix(['-', '+']).unwrap_or(whole)) && is_digits(fraction)
            });
            go_strconv::parse_int(whole.map_or(&*text, |(whole, _)| whole), 0).unwrap_or(0)
        }
        Value::Float(number) => *number as i64,
        Value::Bool(flag) => (*flag).into(),
        other => other.integer().unwrap_or(0) as i64,
    }
}

fn to_literal(text: Str) -> CallResult<Str> {
    if text.contains(&b'\n') {
        return Err(
            "new lines are not allowed in the string passed to the toLiteral function".into()
        );
    }
    Ok(text)
}
