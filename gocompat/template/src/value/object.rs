use std::any::Any;
use std::rc::Rc;

use super::Value;
use crate::{CallResult, Function};

/// A value of a named Go type: a struct, a pointer to one, or an integer such as `time.Month`.
pub trait Object: Any {
    /// The type as `%T` prints it. A leading `*` makes the value a pointer.
    fn type_name(&self) -> &'static str;

    /// The plain integer, if the type is a named integer.
    fn underlying(&self) -> Option<Value> {
        None
    }

    /// A struct's fields in order, unexported ones too. Equality compares these.
    fn fields(&self) -> Vec<(&'static str, Value)> {
        Vec::new()
    }

    /// The method of that name, bound to this value.
    fn method(self: Rc<Self>, _name: &str) -> Option<Function> {
        None
    }

    /// What `String()` returns, if the type has it.
    fn string(&self) -> Option<String> {
        None
    }

    /// What `GoString()` returns, if the type has it.
    fn go_string(&self) -> Option<String> {
        None
    }

    /// The value that `MarshalJSON()` encodes, if the type has it.
    fn marshal_json(&self) -> Option<CallResult> {
        None
    }

    /// What Sprig's `deepCopy` gives, if not the same value: it zeroes the unexported fields of
    /// every struct but `time.Time`.
    fn deep_copy(&self) -> Option<Value> {
        None
    }
}
