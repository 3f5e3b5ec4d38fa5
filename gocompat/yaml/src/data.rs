//! The values that go-yaml puts in an `interface{}`.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::Value;

use crate::timestamp::Timestamp;

/// A document's content, with Go's types.
#[derive(Clone, Debug, PartialEq)]
pub enum Data {
    Scalar(Scalar),
    /// `[]interface{}`
    List(Vec<Data>),
    /// `map[string]interface{}`
    Object(BTreeMap<Vec<u8>, Data>),
    /// `map[interface{}]interface{}`
    Map(BTreeMap<Scalar, Data>),
}

/// A value that can also be a key.
#[derive(Clone, Debug)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    /// Reading gives this only above `i64::MAX`.
    Uint(u64),
    Float(f64),
    /// A Go string: `!!binary` can make it any bytes.
    String(Vec<u8>),
    Time(Timestamp),
}

impl Data {
    pub const NULL: Self = Self::Scalar(Scalar::Null);
}

impl From<&Value> for Data {
    fn from(value: &Value) -> Self {
        Self::Scalar(match value {
            Value::Null => Scalar::Null,
            Value::Bool(flag) => Scalar::Bool(*flag),
            Value::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(int), _) => Scalar::Int(int),
                (_, Some(uint)) => Scalar::Uint(uint),
                _ => number.as_f64().map_or(Scalar::Null, Scalar::Float),
            },
            Value::String(text) => Scalar::String(text.clone().into()),
            Value::Array(items) => return Self::List(items.iter().map(Self::from).collect()),
            Value::Object(fields) => {
                let fields = fields.iter().map(|(key, value)| (key.clone().into(), value.into()));
                return Self::Object(fields.collect());
            }
        })
    }
}

impl Scalar {
    fn type_rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::String(_) => 1,
            Self::Uint(_) => 2,
            Self::Int(_) => 3,
            Self::Float(_) => 4,
            Self::Bool(_) => 5,
            Self::Time(_) => 6,
        }
    }
}

/// The order in which `fmt` prints keys. As in a Go map, the two zeros are one key.
impl Ord for Scalar {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Uint(a), Self::Uint(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => {
                a.partial_cmp(b).unwrap_or_else(|| b.is_nan().cmp(&a.is_nan()))
            }
            (Self::String(a), Self::String(b)) => a.cmp(b),
            (Self::Time(a), Self::Time(b)) => a.cmp(b),
            _ => self.type_rank().cmp(&other.type_rank()),
        }
    }
}

impl PartialOrd for Scalar {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Scalar {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Scalar {}
