//! Rust functions that templates can call.

use std::rc::Rc;
use std::{mem, slice};

use crate::exec::Operand;
use crate::{Kind, List, Map, Str, Type, Value};

/// Why a function failed. Any error converts into it with `?`, and a message with `into`.
pub type CallError = Box<dyn std::error::Error + Send + Sync>;

/// The result of a function that can fail.
pub type CallResult<T = Value> = Result<T, CallError>;

/// What Go reports when a function follows a nil pointer.
pub const NIL_DEREFERENCE: &str =
    "runtime error: invalid memory address or nil pointer dereference";

/// A set of functions, as a lookup by name. To add, replace or remove one, answer for that name
/// and pass the other names on to the set you build on.
pub type Functions<'a> = dyn Fn(&str) -> Option<Function> + 'a;

/// A function or method. The executor checks a call's arguments as Go would before making it.
#[derive(Clone)]
pub struct Function {
    pub(crate) parameters: &'static [Type],
    pub(crate) variadic: bool,
    pub(crate) body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    Native(Rc<dyn Fn(Arguments) -> CallResult>),
    /// `and` and `or`, which stop at the first operand of this truth.
    ShortCircuit(bool),
    /// `call`, whose error quotes the text of its operand.
    Call,
    Unusable(&'static str),
}

pub type Arguments<'a> = slice::IterMut<'a, Operand>;

impl Function {
    /// Wraps a function or closure. Its parameters are [`Arg`]s, of which the last may be a
    /// [`Rest`]; it returns anything that converts into a [`Value`], or a [`CallResult`] of that.
    pub fn new<P, F: Signature<P> + 'static>(function: F) -> Self {
        let body = Body::Native(Rc::new(move |arguments| function.call(arguments)));
        Self { parameters: F::PARAMETERS, variadic: F::VARIADIC, body }
    }

    /// A function that takes `parameters` and fails with `reason` before evaluating them, as a Go
    /// method with three results does.
    pub fn unusable(parameters: &'static [Type], reason: &'static str) -> Self {
        Self { parameters, variadic: false, body: Body::Unusable(reason) }
    }

    /// A function that takes anything and always fails with `reason`.
    pub fn failing(reason: String) -> Self {
        Self::new(move |_: Rest<Value>| CallResult::<Value>::Err(reason.as_str().into()))
    }
}

/// A Rust type that stands for a Go parameter type.
pub trait Arg: Sized {
    /// The Go type.
    const TYPE: Type;

    /// Unwraps a value of that type. A number written in the template arrives as [`Value::Int`],
    /// [`Value::Uint64`] or [`Value::Float`], and a nil map, slice or pointer as [`Value::Nil`].
    /// `None` is reported as [`NIL_DEREFERENCE`].
    fn from_value(value: Value) -> Option<Self>;
}

macro_rules! args {
    ($($rust:ty: $go:literal $kind:ident { $($pattern:pat => $result:expr),+ })+) => {$(
        impl Arg for $rust {
            const TYPE: Type = Type { name: $go, kind: Kind::$kind };

            fn from_value(value: Value) -> Option<Self> {
                match value {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }
        }
    )+};
}

args! {
    bool: "bool" Bool { Value::Bool(flag) => flag }
    i64: "int" Int { Value::Int(number) => number }
    u32: "uint32" Uint32 { Value::Uint64(number) => number as u32 }
    f64: "float64" Float64 { Value::Float(number) => number }
    Str: "string" String { Value::String(text) => text }
    List: "[]interface {}" Slice { Value::List(list) => list, Value::Nil => List::nil() }
    Map: "map[string]interface {}" Map { Value::Map(map) => map, Value::Nil => Map::nil() }
}

impl Arg for Value {
    const TYPE: Type = Type::ANY;

    fn from_value(value: Value) -> Option<Self> {
        Some(value)
    }
}

/// The remaining arguments: Go's `...T`.
pub struct Rest<T>(pub Vec<T>);

pub trait Parameter: Sized {
    const TYPE: Type;
    const VARIADIC: bool = false;

    fn take(arguments: &mut Arguments) -> Option<Self>;
}

impl<T: Arg> Parameter for T {
    const TYPE: Type = T::TYPE;

    // One copy for each type, not for each of the hundreds of functions.
    #[inline(never)]
    fn take(arguments: &mut Arguments) -> Option<Self> {
        T::from_value(Operand::take(arguments)?.value)
    }
}

impl Parameter for Operand {
    const TYPE: Type = Type::ANY;

    fn take(arguments: &mut Arguments) -> Option<Self> {
        arguments.next().map(mem::take)
    }
}

impl<T: Parameter> Parameter for Rest<T> {
    const TYPE: Type = T::TYPE;
    const VARIADIC: bool = true;

    #[inline(never)]
    fn take(arguments: &mut Arguments) -> Option<Self> {
        let mut rest = Vec::with_capacity(arguments.len());
        while arguments.len() > 0 {
            rest.push(T::take(arguments)?);
        }
        Some(Self(rest))
    }
}

pub trait Output {
    fn into_result(self) -> CallResult;
}

impl<T: Into<Value>> Output for T {
    fn into_result(self) -> CallResult {
        Ok(self.into())
    }
}

impl<T: Into<Value>> Output for CallResult<T> {
    fn into_result(self) -> CallResult {
        self.map(Into::into)
    }
}

pub trait Signature<P> {
    const PARAMETERS: &'static [Type];
    const VARIADIC: bool;

    fn call(&self, arguments: Arguments) -> CallResult;
}

#[cold]
fn nil_dereference() -> CallError {
    NIL_DEREFERENCE.into()
}

macro_rules! signatures {
    ($(($($parameter:ident)*))+) => {$(
        impl<Function, Return, $($parameter: Parameter),*> Signature<($($parameter,)*)> for Function
        where
            Function: Fn($($parameter),*) -> Return,
            Return: Output,
        {
            const PARAMETERS: &'static [Type] = &[$($parameter::TYPE),*];
            const VARIADIC: bool = false $(|| $parameter::VARIADIC)*;

            fn call(&self, mut _arguments: Arguments) -> CallResult {
                self($($parameter::take(&mut _arguments).ok_or_else(nil_dereference)?),*)
                    .into_result()
            }
        }
    )+};
}

signatures! { () (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) }
