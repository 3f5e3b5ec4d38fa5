//! `time.Duration` and its methods.

use std::rc::Rc;

use go_template::{Arg, Function, Kind, Object, Type, Value};
use go_time::Duration;

use super::constant;

pub struct Span(pub Duration);

impl Arg for Span {
    const TYPE: Type = Type { name: "time.Duration", kind: Kind::Int64 };

    fn from_value(value: Value) -> Option<Self> {
        Some(Self(Duration(value.integer()?.try_into().ok()?)))
    }
}

impl Object for Span {
    fn type_name(&self) -> &'static str {
        Self::TYPE.name
    }

    fn underlying(&self) -> Option<Value> {
        Some(Value::Int64(self.0.0))
    }

    fn method(self: Rc<Self>, name: &str) -> Option<Function> {
        let duration = self.0;
        let whole = |unit: Duration| Value::Int64(duration.0 / unit.0);
        let rounding = |round: fn(Duration, Duration) -> Duration| {
            Some(Function::new(move |Self(unit)| Value::object(Self(round(duration, unit)))))
        };
        Some(constant(match name {
            "Hours" => duration.in_units(Duration::HOUR).into(),
            "Minutes" => duration.in_units(Duration::MINUTE).into(),
            "Seconds" => duration.in_units(Duration::SECOND).into(),
            "Milliseconds" => whole(Duration::MILLISECOND),
            "Microseconds" => whole(Duration::MICROSECOND),
            "Nanoseconds" => whole(Duration::NANOSECOND),
            "Abs" => Value::object(Self(Duration(duration.0.saturating_abs()))),
            "String" => duration.to_string().into(),
            "Round" => return rounding(Duration::round),
            "Truncate" => return rounding(Duration::truncate),
            _ => return None,
        }))
    }

    fn string(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}
