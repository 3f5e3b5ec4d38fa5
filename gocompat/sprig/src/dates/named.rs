//! The lesser types that a time's methods take and return.

use std::rc::Rc;

use go_template::{Arg, Element, Function, Kind, List, Object, Type, Value};
use go_time::{Location, MONTHS, WEEKDAYS};

use super::constant;

pub enum Named {
    Month(i64),
    Weekday(i64),
}

impl Object for Named {
    fn type_name(&self) -> &'static str {
        match self {
            Self::Month(_) => "time.Month",
            Self::Weekday(_) => "time.Weekday",
        }
    }

    fn underlying(&self) -> Option<Value> {
        let (Self::Month(number) | Self::Weekday(number)) = *self;
        Some(number.into())
    }

    fn method(self: Rc<Self>, name: &str) -> Option<Function> {
        string_method(&*self, name)
    }

    fn string(&self) -> Option<String> {
        Some(String::from(match *self {
            Self::Month(number) => MONTHS[number as usize - 1],
            Self::Weekday(number) => WEEKDAYS[number as usize],
        }))
    }
}

/// A `*time.Location`.
pub struct Zone(pub Location);

impl Object for Zone {
    fn type_name(&self) -> &'static str {
        ZoneArgument::TYPE.name
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        vec![("name", self.0.name().into()), ("offset", self.0.zone().1.into())]
    }

    fn method(self: Rc<Self>, name: &str) -> Option<Function> {
        string_method(&*self, name)
    }

    fn string(&self) -> Option<String> {
        Some(self.0.name().into())
    }
}

fn string_method(object: &dyn Object, name: &str) -> Option<Function> {
    object.string().filter(|_| name == "String").map(|text| constant(text.into()))
}

/// A `*time.Location` argument, which may be nil.
pub struct ZoneArgument(pub Option<Location>);

impl Arg for ZoneArgument {
    const TYPE: Type = Type { name: "*time.Location", kind: Kind::Pointer };

    fn from_value(value: Value) -> Option<Self> {
        Some(Self(value.downcast().map(|Zone(location)| location.clone())))
    }
}

/// A `[]byte` argument; `None` is nil.
pub struct Bytes(Option<Vec<u8>>);

impl Bytes {
    /// Go's `append`.
    pub fn and(self, more: &[u8]) -> List {
        match self.0 {
            None if more.is_empty() => List::nil_of(Element::Byte),
            start => List::bytes(&[&start.unwrap_or_default(), more].concat()),
        }
    }
}

impl Arg for Bytes {
    const TYPE: Type = Type { name: "[]uint8", kind: Kind::Slice };

    fn from_value(value: Value) -> Option<Self> {
        Some(Self(match value {
            Value::List(list) if !list.is_nil() => list.to_bytes(),
            _ => None,
        }))
    }
}
