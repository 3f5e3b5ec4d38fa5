//! Go's values, as far as a template can tell them apart.

pub mod capacity;
mod list;
mod map;
mod object;
mod string;
mod types;

use std::any::Any;
use std::rc::Rc;

pub use list::List;
pub use map::Map;
pub use object::Object;
pub use string::Str;
pub use types::{Element, Kind, Type};

use crate::limits::{Limit, Walk};

/// A Go value. Cloning is cheap and, as in Go, a clone of a map or list shares its contents.
#[derive(Clone, Default)]
pub enum Value {
    /// Untyped nil.
    #[default]
    Nil,
    /// `bool`.
    Bool(bool),
    /// `int`.
    Int(i64),
    /// `int64`.
    Int64(i64),
    /// `uint8`, which indexing a string gives.
    Uint8(u8),
    /// `uint64`.
    Uint64(u64),
    /// `float64`.
    Float(f64),
    /// `complex128`.
    Complex(f64, f64),
    /// `string`.
    String(Str),
    /// A slice.
    List(List),
    /// A map with string keys.
    Map(Map),
    /// A value of a named type, such as `time.Time`.
    Object(Rc<dyn Object>),
}

impl Value {
    /// Wraps a value of a named type.
    pub fn object(object: impl Object) -> Self {
        Self::Object(Rc::new(object))
    }

    /// The [`Object`] inside, if it is a `T`.
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        let Self::Object(object) = self else { return None };
        (&**object as &dyn Any).downcast_ref()
    }

    /// The type as `%T` prints it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "<nil>",
            Self::List(list) => list.element().slice_name(),
            Self::Map(map) if map.has_any_keys() => "map[interface {}]interface {}",
            Self::Map(map) => map.element().map_name(),
            Self::Object(object) => object.type_name(),
            basic => basic.kind().name(),
        }
    }

    /// `reflect.ValueOf(value).Kind()`.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Nil => Kind::Invalid,
            Self::Bool(_) => Kind::Bool,
            Self::Int(_) => Kind::Int,
            Self::Int64(_) => Kind::Int64,
            Self::Uint8(_) => Kind::Uint8,
            Self::Uint64(_) => Kind::Uint64,
            Self::Float(_) => Kind::Float64,
            Self::Complex(..) => Kind::Complex128,
            Self::String(_) => Kind::String,
            Self::List(_) => Kind::Slice,
            Self::Map(_) => Kind::Map,
            Self::Object(object) => match object.underlying() {
                Some(number) => number.kind(),
                None if object.type_name().starts_with('*') => Kind::Pointer,
                None => Kind::Struct,
            },
        }
    }

    /// The number, if the value is of any integer kind.
    pub fn integer(&self) -> Option<i128> {
        match *self {
            Self::Int(number) | Self::Int64(number) => Some(number.into()),
            Self::Uint8(number) => Some(number.into()),
            Self::Uint64(number) => Some(number.into()),
            Self::Object(ref object) => object.underlying()?.integer(),
            _ => None,
        }
    }

    /// The length of a string, list or map.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::String(text) => Some(text.len()),
            Self::List(list) => Some(list.len()),
            Self::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// Whether `if` takes the value as true.
    pub fn is_true(&self) -> bool {
        match *self {
            Self::Nil => false,
            Self::Bool(flag) => flag,
            Self::Float(number) => number != 0.0,
            Self::Complex(real, imaginary) => real != 0.0 || imaginary != 0.0,
            _ => self.length() != Some(0) && self.integer() != Some(0),
        }
    }

    /// Whether the value is nil, a nil slice or a nil map.
    pub fn is_nil(&self) -> bool {
        match self {
            Self::List(list) => list.is_nil(),
            Self::Map(map) => map.is_nil(),
            other => matches!(other, Self::Nil),
        }
    }

    /// The value at a JSON pointer.
    pub fn pointer(&self, pointer: &str) -> Option<Self> {
        let mut tokens = pointer.split('/');
        tokens.next().filter(|before| before.is_empty())?;
        tokens.try_fold(self.clone(), |parent, token| match parent {
            Self::List(list) => list.get(token.parse().ok()?),
            Self::Map(map) if token.contains('~') => {
                map.get(token.replace("~1", "/").replace("~0", "~"))
            }
            Self::Map(map) => map.get(token),
            _ => None,
        })
    }

    /// Gives the list or map at a JSON pointer a narrower element type, which JSON cannot express:
    /// [`Element::String`] makes it a `[]string` or a `map[string]string`.
    ///
    /// Returns false, and changes nothing, if no list or map of such elements is there.
    pub fn narrow(&self, pointer: &str, element: Element) -> bool {
        match self.pointer(pointer) {
            Some(Self::List(list)) => list.narrow(element),
            Some(Self::Map(map)) => map.narrow(element),
            _ => false,
        }
    }

    /// `reflect.DeepEqual`.
    pub fn deep_equal(&self, other: &Self) -> Result<bool, Limit> {
        self.equal_at(other, &mut Walk::default(), 0)
    }

    fn equal_at(&self, other: &Self, walk: &mut Walk, depth: usize) -> Result<bool, Limit> {
        if self.type_name() != other.type_name()
            || self.length() != other.length()
            || self.is_nil() != other.is_nil()
        {
            return Ok(false);
        }
        let mut all_equal = |count, pairs: &mut dyn Iterator<Item = (&Self, &Self)>| {
            let depth = walk.enter(count, depth)?;
            for (left, right) in pairs {
                if !left.equal_at(right, walk, depth)? {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        Ok(match (self, other) {
            (Self::List(a), Self::List(b)) => {
                a.is(b) || all_equal(a.len(), &mut a.items().iter().zip(b.items().iter()))?
            }
            (Self::Map(a), Self::Map(b)) if a.is(b) => true,
            (Self::Map(a), Self::Map(b)) => {
                let (a, b) = (a.entries(), b.entries());
                a.keys().eq(b.keys()) && all_equal(a.len(), &mut a.values().zip(b.values()))?
            }
            (Self::Object(a), Self::Object(b)) if self.integer().is_none() => {
                let (a, b) = (a.fields(), b.fields());
                all_equal(a.len(), &mut a.iter().zip(&b).map(|(a, b)| (&a.1, &b.1)))?
            }
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b,
            (Self::Complex(a, i), Self::Complex(b, j)) => a == b && i == j,
            (Self::String(a), Self::String(b)) => a == b,
            _ => self.integer() == other.integer(),
        })
    }

    /// The bytes that this value alone keeps alive, not counting what its items hold.
    pub(crate) fn unshared_bytes(&self) -> usize {
        match self {
            Self::String(text) if !text.is_shared() => text.len(),
            Self::List(list) if !list.is_shared() => list.len() * 16,
            Self::Map(map) if !map.is_shared() => map.len() * 64,
            _ => 0,
        }
    }
}

/// Drops values without recursion: a loop in a template can nest lists a million deep.
fn dismantle(values: impl Iterator<Item = Value>) {
    let nests = |value: &Value| matches!(value, Value::List(_) | Value::Map(_));
    let mut pending: Vec<_> = values.filter(nests).collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::List(list) => pending.extend(list.into_unshared().filter(nests)),
            Value::Map(map) => pending.extend(map.into_unshared().filter(nests)),
            _ => {}
        }
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match crate::fmt::sprintf(b"%#v", std::slice::from_ref(self)) {
            Ok(text) => f.write_str(&String::from_utf8_lossy(&text)),
            Err(limit) => write!(f, "<{limit}>"),
        }
    }
}

macro_rules! conversions {
    ($($source:ty => $variant:ident),+) => {$(
        impl From<$source> for Value {
            fn from(source: $source) -> Self {
                Self::$variant(source.into())
            }
        }
    )+};
}

conversions! {
    bool => Bool, i64 => Int, u64 => Uint64, f64 => Float, List => List, Map => Map,
    Str => String, &str => String, String => String, &[u8] => String, Vec<u8> => String
}
