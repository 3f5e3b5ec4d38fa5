use std::collections::BTreeMap;
use std::rc::Rc;

use go_expr::{Marshalled, Object, Value};

/// A Go struct: expressions see its fields' Go names, and JSON their others, if they are not empty.
pub struct Record(Vec<(&'static str, &'static str, Value)>);

pub fn record(fields: impl Into<Vec<(&'static str, &'static str, Value)>>) -> Value {
    Value::Object(Rc::new(Record(fields.into())))
}

/// A `map[string]string`, in which a missing key is "".
pub fn strings(entries: &BTreeMap<String, String>) -> Value {
    Value::map_of(
        entries.iter().map(|(key, value)| (key.clone(), value.as_str().into())),
        "".into(),
    )
}

impl Object for Record {
    fn field(&self, name: &str) -> Option<Value> {
        self.0.iter().find(|(own, ..)| *own == name).map(|(.., value)| value.clone())
    }

    fn marshalled(&self) -> Marshalled {
        let is_empty = |value: &Value| {
            value.is_nil()
                || value.text() == Ok("")
                || value.entries().is_ok_and(BTreeMap::is_empty)
        };
        let kept = self.0.iter().filter(|(.., value)| !is_empty(value));
        Marshalled::Fields(kept.map(|(_, name, value)| (*name, value.clone())).collect())
    }
}
