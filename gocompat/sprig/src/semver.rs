//! Versions, and the methods of `semver.Version`.

use std::cmp::Ordering;
use std::rc::Rc;

use go_semver::{Constraints, Error, Version};
use go_template::{
    Arg, CallResult, Function, Kind, List, NIL_DEREFERENCE, Object, Str, Type, Value,
};

use crate::dates::constant;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "semver" => Function::new(|text: Str| {
            Ok(Value::object(Semver { version: Version::parse(&text.lossy())?, is_pointer: true }))
        }),
        "semverCompare" => Function::new(|constraints: Str, version: Str| {
            Ok(Constraints::parse(&constraints.lossy())?.check(&Version::parse(&version.lossy())?))
        }),
        _ => return None,
    })
}

/// `semver` returns a pointer, but methods such as `IncMinor` return a value, which has fewer.
struct Semver {
    version: Version,
    is_pointer: bool,
}

/// A `*semver.Version` argument, which may be nil.
struct Pointer(Option<Version>);

impl Arg for Pointer {
    const TYPE: Type = Type { name: "*semver.Version", kind: Kind::Pointer };

    fn from_value(value: Value) -> Option<Self> {
        Some(Self(value.downcast::<Semver>().map(|semver| semver.version.clone())))
    }
}

impl Object for Semver {
    fn type_name(&self) -> &'static str {
        if self.is_pointer { Pointer::TYPE.name } else { "semver.Version" }
    }

    fn fields(&self) -> Vec<(&'static str, Value)> {
        let version = &self.version;
        vec![
            ("major", version.major().into()),
            ("minor", version.minor().into()),
            ("patch", version.patch().into()),
            ("pre", version.prerelease().into()),
            ("metadata", version.metadata().into()),
            ("original", version.original().into()),
        ]
    }

    fn method(self: Rc<Self>, name: &str) -> Option<Function> {
        let of_pointer = || pointer_method(&self.version, name).filter(|_| self.is_pointer);
        value_method(&self.version, name).or_else(of_pointer)
    }

    fn string(&self) -> Option<String> {
        Some(self.version.to_string())
    }

    fn marshal_json(&self) -> Option<CallResult> {
        self.string().map(|text| Ok(text.into()))
    }

    fn deep_copy(&self) -> Option<Value> {
        Some(Value::object(Self { version: Version::default(), ..*self }))
    }
}

fn by_value(version: Version) -> Value {
    Value::object(Semver { version, is_pointer: false })
}

fn value_method(version: &Version, name: &str) -> Option<Function> {
    let setter = |set: fn(&Version, &str) -> Result<Version, Error>| {
        let version = version.clone();
        Some(Function::new(move |text: Str| Ok(by_value(set(&version, &text.lossy())?))))
    };
    Some(constant(match name {
        "Major" => version.major().into(),
        "Minor" => version.minor().into(),
        "Patch" => version.patch().into(),
        "Prerelease" => version.prerelease().into(),
        "Metadata" => version.metadata().into(),
        "String" | "Value" => version.to_string().into(),
        "MarshalText" => List::bytes(version.to_string().as_bytes()).into(),
        "MarshalJSON" => List::bytes(format!("\"{version}\"").as_bytes()).into(),
        "IncMajor" => by_value(version.next_major()),
        "IncMinor" => by_value(version.next_minor()),
        "IncPatch" => by_value(version.next_patch()),
        "SetPrerelease" => return setter(Version::with_prerelease),
        "SetMetadata" => return setter(Version::with_metadata),
        _ => return None,
    }))
}

fn pointer_method(version: &Version, name: &str) -> Option<Function> {
    let version = version.clone();
    let report: fn(Ordering) -> Value = match name {
        "Compare" => |order| Value::Int(order as i64),
        "LessThan" => |order| order.is_lt().into(),
        "LessThanEqual" => |order| order.is_le().into(),
        "GreaterThan" => |order| order.is_gt().into(),
        "GreaterThanEqual" => |order| order.is_ge().into(),
        "Equal" => {
            return Some(Function::new(move |Pointer(other)| other.as_ref() == Some(&version)));
        }
        "Original" => return Some(constant(version.original().into())),
        "Scan" | "UnmarshalJSON" | "UnmarshalText" => {
            return Some(Function::failing("a version cannot be changed in place".into()));
        }
        _ => return None,
    };
    Some(Function::new(move |Pointer(other)| {
        Ok(report(version.cmp(&other.ok_or(NIL_DEREFERENCE)?)))
    }))
}
