//! Values as `%v` and `encoding/json` write them.

use std::fmt::{self, Display};

use base64::prelude::*;

use super::{Marshalled, Value};
use crate::{Error, Result, fail};

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("<nil>"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => f.write_str(&go_strconv::format_float_v(*number)),
            Self::Text(text) => f.write_str(text),
            Self::Bytes(bytes) => write!(f, "[{}]", spaced(bytes.iter())),
            Self::List(items) => write!(f, "[{}]", spaced(items.iter())),
            Self::Map(map) => {
                let entries = map.entries.iter().map(|(key, value)| format!("{key}:{value}"));
                write!(f, "map[{}]", spaced(entries))
            }
            Self::Time(time) => time.fmt(f),
            Self::Duration(duration) => duration.fmt(f),
            Self::Named(_, name) => f.write_str(name),
            Self::Zone(zone) => f.write_str(zone.iana_name().unwrap_or_default()),
            Self::Object(object) => match object.marshalled() {
                Marshalled::Fields(fields) => {
                    write!(f, "{{{}}}", spaced(fields.iter().map(|(_, value)| value)))
                }
                Marshalled::Text(text) => f.write_str(&text),
                Marshalled::Impossible => f.write_str("func"),
            },
        }
    }
}

fn spaced(items: impl Iterator<Item: Display>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

impl Value {
    /// As `json.Marshal` does.
    pub fn to_json(&self) -> Result<String> {
        self.json(None)
    }

    /// As `json.MarshalIndent` does with two spaces.
    pub fn to_indented_json(&self) -> Result<String> {
        self.json(Some(0))
    }

    fn json(&self, depth: Option<usize>) -> Result<String> {
        let inner = depth.map(|depth| depth + 1);
        let entry = |key: &str, value: &Value| {
            let space = if depth.is_some() { " " } else { "" };
            Ok(format!("{}:{space}{}", string(key), value.json(inner)?))
        };
        Ok(match self {
            Self::Nil => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Int(number) | Self::Named(number, _) => number.to_string(),
            Self::Float(number) => go_strconv::format_float_json(*number)
                .ok_or_else(|| Error(format!("json: unsupported value: {self}")))?,
            Self::Text(text) => string(text),
            Self::Bytes(bytes) => string(&BASE64_STANDARD.encode(bytes)),
            Self::List(items) => {
                enclosed(['[', ']'], depth, items.iter().map(|item| item.json(inner)))?
            }
            Self::Map(map) => enclosed(
                ['{', '}'],
                depth,
                map.entries.iter().map(|(key, value)| entry(key, value)),
            )?,
            Self::Time(time) => {
                string(&String::from_utf8_lossy(&time.to_text().map_err(Error::new)?))
            }
            Self::Duration(duration) => duration.0.to_string(),
            Self::Zone(_) => "{}".into(),
            Self::Object(object) => match object.marshalled() {
                Marshalled::Fields(fields) => enclosed(
                    ['{', '}'],
                    depth,
                    fields.iter().map(|(key, value)| entry(key, value)),
                )?,
                Marshalled::Text(text) => string(&text),
                Marshalled::Impossible => return fail("json: unsupported type: func"),
            },
        })
    }
}

fn enclosed(
    [open, close]: [char; 2],
    depth: Option<usize>,
    items: impl Iterator<Item = Result<String>>,
) -> Result<String> {
    let items = items.collect::<Result<Vec<_>>>()?;
    let depth = depth.filter(|_| !items.is_empty());
    let line =
        |more| depth.map(|depth| format!("\n{}", "  ".repeat(depth + more))).unwrap_or_default();
    Ok(format!("{open}{}{}{}{close}", line(1), items.join(&format!(",{}", line(1))), line(0)))
}

fn string(text: &str) -> String {
    let escape =
        |json: String, letter: char| json.replace(letter, &format!("\\u{:04x}", letter as u32));
    "<>&\u{2028}\u{2029}".chars().fold(serde_json::Value::from(text).to_string(), escape)
}
