//! Values as `%#v` prints them, which Go's messages about keys quote.

use go_strconv::{format_float_v, quote};

use crate::data::{Data, Scalar};
use crate::timestamp::Timestamp;

impl Data {
    pub(crate) fn go_type(&self) -> &'static str {
        match self {
            Self::Scalar(_) => "interface {}",
            Self::List(_) => "[]interface {}",
            Self::Object(_) => "map[string]interface {}",
            Self::Map(_) => "map[interface {}]interface {}",
        }
    }

    pub(crate) fn go_syntax(&self) -> String {
        let entry = |key: String, value: &Self| format!("{key}:{}", value.go_syntax());
        let members: Vec<_> = match self {
            Self::Scalar(scalar) => return scalar.go_syntax(),
            Self::List(items) => items.iter().map(Self::go_syntax).collect(),
            Self::Object(fields) => fields.iter().map(|(k, v)| entry(quote(k), v)).collect(),
            Self::Map(entries) => entries.iter().map(|(k, v)| entry(k.go_syntax(), v)).collect(),
        };
        format!("{}{{{}}}", self.go_type(), members.join(", "))
    }
}

impl Scalar {
    pub(crate) fn go_syntax(&self) -> String {
        match self {
            Self::Null => "interface {}(nil)".into(),
            Self::Bool(flag) => flag.to_string(),
            Self::Int(int) => int.to_string(),
            Self::Uint(uint) => format!("{uint:#x}"),
            Self::Float(float) => format_float_v(*float),
            Self::String(text) => quote(text),
            Self::Time(time) => date_call(time),
        }
    }
}

fn date_call(time: &Timestamp) -> String {
    const MONTHS: &str =
        "January February March April May June July August September October November December";
    let Timestamp { year, month, day, hour, minute, second, nanosecond, offset } = *time;
    let month = MONTHS.split(' ').zip(1..).find(|&(_, n)| n == month).map_or("", |(name, _)| name);
    let zone = match offset {
        None => "UTC",
        Some(0) => "Local",
        Some(_) => "Location(\"\")",
    };
    let clock = format!("{hour}, {minute}, {second}, {nanosecond}");
    format!("time.Date({year}, time.{month}, {day}, {clock}, time.{zone})")
}
