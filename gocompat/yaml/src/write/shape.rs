//! One view of the two kinds of value that can be written.

use go_strconv::format_float_json;
use serde_json::{Number, Value};

use crate::data::{Data, Scalar};
use crate::timestamp::Timestamp;

pub trait Shaped: Sized {
    fn shape(&self) -> Shape<'_, Self>;
}

pub enum Shape<'a, T> {
    Atom(Atom<'a>),
    List(&'a [T]),
    Map(Vec<(Atom<'a>, &'a T)>),
}

#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f64),
    Text(&'a str),
    /// A Go string that is not UTF-8.
    Binary(&'a [u8]),
    Time(&'a Timestamp),
}

impl Shaped for Value {
    fn shape(&self) -> Shape<'_, Self> {
        match self {
            Self::Null => Shape::Atom(Atom::Null),
            Self::Bool(flag) => Shape::Atom(Atom::Bool(*flag)),
            Self::Number(number) => Shape::Atom(reread(number)),
            Self::String(text) => Shape::Atom(Atom::Text(text)),
            Self::Array(items) => Shape::List(items),
            Self::Object(fields) => {
                Shape::Map(fields.iter().map(|(k, v)| (Atom::Text(k), v)).collect())
            }
        }
    }
}

/// A number after Go has printed it as JSON and read it back: whole floats become integers.
fn reread(number: &Number) -> Atom<'static> {
    let float = number.as_f64().unwrap_or(f64::NAN);
    let text =
        format_float_json(float).filter(|_| number.is_f64()).unwrap_or_else(|| number.to_string());
    text.parse()
        .map(Atom::Int)
        .or_else(|_| text.parse().map(Atom::Uint))
        .unwrap_or(Atom::Float(float))
}

impl Shaped for Data {
    fn shape(&self) -> Shape<'_, Self> {
        match self {
            Self::Scalar(scalar) => Shape::Atom(scalar.into()),
            Self::List(items) => Shape::List(items),
            Self::Object(fields) => {
                Shape::Map(fields.iter().map(|(k, v)| (string(k), v)).collect())
            }
            Self::Map(entries) => Shape::Map(entries.iter().map(entry).collect()),
        }
    }
}

/// Go looks each key up again, and cannot find NaN.
fn entry<'a>((key, value): (&'a Scalar, &'a Data)) -> (Atom<'a>, &'a Data) {
    (key.into(), if *key == Scalar::Float(f64::NAN) { &Data::NULL } else { value })
}

impl<'a> From<&'a Scalar> for Atom<'a> {
    fn from(scalar: &'a Scalar) -> Self {
        match scalar {
            Scalar::Null => Self::Null,
            Scalar::Bool(flag) => Self::Bool(*flag),
            Scalar::Int(int) => Self::Int(*int),
            Scalar::Uint(uint) => Self::Uint(*uint),
            Scalar::Float(float) => Self::Float(*float),
            Scalar::String(bytes) => string(bytes),
            Scalar::Time(time) => Self::Time(time),
        }
    }
}

fn string(bytes: &[u8]) -> Atom<'_> {
    str::from_utf8(bytes).map_or(Atom::Binary(bytes), Atom::Text)
}
