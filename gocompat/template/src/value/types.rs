use super::{List, Map, Str, Value};

/// The Go type of a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// The name as `%T` prints it.
    pub name: &'static str,
    /// The kind, which decides what constants the parameter takes and whether it can be nil.
    pub kind: Kind,
}

impl Type {
    /// `any`.
    pub const ANY: Self = Self { name: "interface {}", kind: Kind::Interface };
}

/// `reflect.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Invalid,
    Bool,
    Int,
    Int64,
    Uint8,
    Uint32,
    Uint64,
    Float64,
    Complex128,
    Interface,
    Map,
    Pointer,
    Slice,
    String,
    Struct,
}

impl Kind {
    /// The name that Go prints.
    pub fn name(self) -> &'static str {
        match self {
            Self::Invalid => "invalid",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Int64 => "int64",
            Self::Uint8 => "uint8",
            Self::Uint32 => "uint32",
            Self::Uint64 => "uint64",
            Self::Float64 => "float64",
            Self::Complex128 => "complex128",
            Self::Interface => "interface",
            Self::Map => "map",
            Self::Pointer => "ptr",
            Self::Slice => "slice",
            Self::String => "string",
            Self::Struct => "struct",
        }
    }

    pub(crate) fn can_be_nil(self) -> bool {
        matches!(self, Self::Interface | Self::Map | Self::Pointer | Self::Slice)
    }
}

/// The element type of a list or map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Element {
    /// `any`.
    #[default]
    Any,
    /// `string`.
    String,
    /// `int`.
    Int,
    /// `uint8`.
    Byte,
    /// `[]any`.
    List,
    /// `map[string]any`.
    Map,
}

impl Element {
    /// The type's name.
    pub fn name(self) -> &'static str {
        &self.slice_name()["[]".len()..]
    }

    /// The type's zero value.
    pub fn zero(self) -> Value {
        match self {
            Self::Any => Value::Nil,
            Self::String => Str::default().into(),
            Self::Int => Value::Int(0),
            Self::Byte => Value::Uint8(0),
            Self::List => List::nil().into(),
            Self::Map => Map::nil().into(),
        }
    }

    /// Whether `value` is of this type.
    pub fn admits(self, value: &Value) -> bool {
        self == Self::Any || self.name() == value.type_name()
    }

    pub(super) fn slice_name(self) -> &'static str {
        match self {
            Self::Any => "[]interface {}",
            Self::String => "[]string",
            Self::Int => "[]int",
            Self::Byte => "[]uint8",
            Self::List => "[][]interface {}",
            Self::Map => "[]map[string]interface {}",
        }
    }

    pub(super) fn map_name(self) -> &'static str {
        match self {
            Self::Any => "map[string]interface {}",
            Self::String => "map[string]string",
            Self::Int => "map[string]int",
            Self::Byte => "map[string]uint8",
            Self::List => "map[string][]interface {}",
            Self::Map => "map[string]map[string]interface {}",
        }
    }
}
