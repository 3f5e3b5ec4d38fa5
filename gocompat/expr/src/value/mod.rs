mod print;

use std::collections::BTreeMap;
use std::rc::Rc;

use go_time::{Duration, Time};

use crate::{Error, Result, fail};

#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Rc<str>),
    Bytes(Rc<[u8]>),
    List(Rc<[Value]>),
    Map(Rc<Map>),
    Time(Time),
    Duration(Duration),
    /// A month or a weekday: a number that prints as its name.
    Named(i64, &'static str),
    Zone(jiff::tz::TimeZone),
    Object(Rc<dyn Object>),
}

/// A key of any other type is held as it prints.
#[derive(Clone, Default)]
pub struct Map {
    pub entries: BTreeMap<String, Value>,
    /// What a missing key gives: the zero of the map's Go type.
    pub zero: Value,
}

/// A Go struct or function.
pub trait Object {
    fn field(&self, _name: &str) -> Option<Value> {
        None
    }

    /// A function's own method has no name.
    fn call(&self, _method: &str, _arguments: &[Value]) -> Option<Result<Value>> {
        None
    }

    fn marshalled(&self) -> Marshalled;
}

/// What `encoding/json` makes of an [`Object`].
pub enum Marshalled {
    /// In their order, by their JSON names.
    Fields(Vec<(&'static str, Value)>),
    Text(String),
    Impossible,
}

impl Value {
    /// As the function `type` names it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "bool",
            Self::Int(_) | Self::Named(..) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "string",
            Self::Bytes(_) | Self::List(_) => "array",
            Self::Map(_) => "map",
            Self::Time(_) => "time.Time",
            Self::Duration(_) => "time.Duration",
            Self::Zone(_) => "time.Location",
            Self::Object(_) => "struct",
        }
    }

    /// A map that gives `zero` for a missing key.
    pub fn map_of(entries: impl IntoIterator<Item = (String, Value)>, zero: Value) -> Self {
        Self::Map(Rc::new(Map { entries: entries.into_iter().collect(), zero }))
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    pub fn bool(&self) -> Result<bool> {
        if let Self::Bool(value) = self { Ok(*value) } else { Err(self.is_not("a bool")) }
    }

    pub fn text(&self) -> Result<&str> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.is_not("a string")) }
    }

    pub fn list(&self) -> Result<&[Value]> {
        if let Self::List(items) = self { Ok(items) } else { Err(self.is_not("an array")) }
    }

    pub fn entries(&self) -> Result<&BTreeMap<String, Value>> {
        if let Self::Map(map) = self { Ok(&map.entries) } else { Err(self.is_not("a map")) }
    }

    /// A float is cut, as Go converts it.
    pub fn int(&self) -> Result<i64> {
        match *self {
            Self::Int(number) | Self::Named(number, _) => Ok(number),
            _ => self.float().map(|number| number as i64),
        }
    }

    pub fn float(&self) -> Result<f64> {
        match *self {
            Self::Int(number) | Self::Named(number, _) => Ok(number as f64),
            Self::Float(number) => Ok(number),
            _ => Err(self.is_not("a number")),
        }
    }

    /// `self[key]`, where an index below zero counts from the end.
    pub(crate) fn fetch(&self, key: &Value) -> Result<Value> {
        let place = |length: usize| {
            let index = key.int()?;
            let place = usize::try_from(if index < 0 { index + length as i64 } else { index });
            let place = place.ok().filter(|place| *place < length);
            place.ok_or_else(|| {
                Error(format!("index out of range: {index} (array length is {length})"))
            })
        };
        let unknown = || Error(format!("cannot fetch {key} from {}", self.type_name()));
        match self {
            Self::Map(map) => Ok(map.entries.get(&key.to_string()).unwrap_or(&map.zero).clone()),
            Self::List(items) => Ok(items[place(items.len())?].clone()),
            Self::Bytes(bytes) => Ok(Self::Int(bytes[place(bytes.len())?].into())),
            Self::Text(text) if key.float().is_ok() => {
                Ok(Self::Int(text.as_bytes()[place(text.len())?].into()))
            }
            Self::Object(object) => object.field(key.text()?).ok_or_else(unknown),
            _ => Err(unknown()),
        }
    }

    pub(crate) fn slice(&self, from: Option<i64>, to: Option<i64>) -> Result<Value> {
        let range = |length: usize| {
            let length = length as i64;
            let place =
                |index: i64| (if index < 0 { index + length } else { index }).clamp(0, length);
            let end = place(to.unwrap_or(length));
            place(from.unwrap_or(0)).min(end) as usize..end as usize
        };
        match self {
            Self::List(items) => Ok(Self::List(items[range(items.len())].into())),
            Self::Bytes(bytes) => Ok(Self::Bytes(bytes[range(bytes.len())].into())),
            Self::Text(text) => {
                Ok((*String::from_utf8_lossy(&text.as_bytes()[range(text.len())])).into())
            }
            _ => fail(format_args!("cannot slice {}", self.type_name())),
        }
    }

    fn is_not(&self, wanted: &str) -> Error {
        Error(format!("expected {wanted}, got {}", self.type_name()))
    }
}

/// As `json.Unmarshal` reads it: every number is a float.
impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Nil,
            Json::Bool(value) => value.into(),
            Json::Number(number) => number.as_f64().map_or(Self::Nil, Self::Float),
            Json::String(text) => text.into(),
            Json::Array(items) => items.into_iter().map(Self::from).collect(),
            Json::Object(entries) => {
                Self::map_of(entries.into_iter().map(|(key, value)| (key, value.into())), Self::Nil)
            }
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}
