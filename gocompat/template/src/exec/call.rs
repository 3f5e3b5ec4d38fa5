//! Calling functions and methods.

use super::{Machine, Operand, Result};
use crate::function::Body;
use crate::syntax::{Base, Located, Term};
use crate::{CallError, CallResult, Function, Kind, Type, Value, limits};

/// What a command gives to its first term.
pub struct Inputs<'t> {
    pub written: &'t [Term],
    /// The result of the command before, which becomes the last argument.
    pub piped: Option<Value>,
}

impl Inputs<'_> {
    pub const NONE: Self = Self { written: &[], piped: None };

    pub fn count(&self) -> usize {
        self.written.len() + usize::from(self.piped.is_some())
    }
}

impl<'t> Machine<'t> {
    pub(super) fn call(
        &mut self,
        function: &Function,
        name: &str,
        inputs: Inputs<'t>,
        whole: &'t dyn Located,
    ) -> Result<Operand> {
        self.check_count(function, name, &inputs)?;
        let first = self.arguments.len();
        let result = match &function.body {
            Body::Native(body) => {
                self.push_arguments(function.parameters, inputs)?;
                body(self.arguments[first..].iter_mut())
            }
            Body::ShortCircuit(stop_at) => return self.short_circuit(*stop_at, inputs),
            Body::Call => {
                let written = inputs.written.first();
                self.push_arguments(function.parameters, inputs)?;
                Err(not_callable(&self.arguments[first].value, written))
            }
            Body::Unusable(reason) => return Err(self.error(*reason)),
        };
        self.arguments.truncate(first);
        match result.and_then(within_limits) {
            Ok(value) => {
                self.spend(value.unshared_bytes() / 64)?;
                // Only `any` results are nil where a call's result is used without a pipeline.
                Ok(Operand { boxed: value.is_nil(), value })
            }
            Err(cause) => {
                self.at = Some(whole);
                Err(self.error_with(&format!(": error calling {name}"), cause))
            }
        }
    }

    fn check_count(&self, function: &Function, name: &str, inputs: &Inputs) -> Result {
        let wanted = function.parameters.len() - usize::from(function.variadic);
        let (bound, given) = match inputs.count() {
            given if given == wanted || given > wanted && function.variadic => return Ok(()),
            _ if function.variadic => ("at least ", inputs.written.len()),
            given => ("", given),
        };
        Err(self
            .error(format!("wrong number of args for {name}: want {bound}{wanted} got {given}")))
    }

    fn short_circuit(&mut self, stop_at: bool, inputs: Inputs<'t>) -> Result<Operand> {
        let mut last = Operand::default();
        for term in inputs.written {
            last = self.argument(term, Type::ANY)?;
            if last.value.is_true() == stop_at {
                return Ok(last);
            }
        }
        Ok(inputs.piped.map_or(last, Operand::from))
    }

    fn push_arguments(&mut self, parameters: &[Type], inputs: Inputs<'t>) -> Result {
        let parameter = |index: usize| parameters[index.min(parameters.len() - 1)];
        for (index, term) in inputs.written.iter().enumerate() {
            let argument = self.argument(term, parameter(index))?;
            self.arguments.push(argument);
        }
        if let Some(piped) = inputs.piped {
            let argument = self.check_type(piped.into(), parameter(inputs.written.len()))?;
            self.arguments.push(argument);
        }
        Ok(())
    }

    fn argument(&mut self, term: &'t Term, wanted: Type) -> Result<Operand> {
        match term.base {
            Base::Nil => {}
            Base::Bool(_) | Base::Number(_) | Base::String { .. } if wanted != Type::ANY => {}
            _ => {
                let operand = self.term(term, Inputs::NONE, term)?;
                return self.check_type(operand, wanted);
            }
        }
        self.at = Some(term);
        self.spend(1)?;
        typed_constant(term, wanted).map(Operand::from).map_err(|problem| self.error(problem))
    }

    fn check_type(&self, operand: Operand, wanted: Type) -> Result<Operand> {
        let given = match operand.value {
            _ if wanted.kind == Kind::Interface => return Ok(operand),
            Value::Nil if operand.boxed => operand.type_name(),
            Value::Nil if wanted.kind.can_be_nil() => return Ok(operand),
            Value::Nil => {
                return Err(self.error(format!("invalid value; expected {}", wanted.name)));
            }
            ref value => value.type_name(),
        };
        if given == wanted.name || given.strip_prefix('*') == Some(wanted.name) {
            return Ok(operand);
        }
        Err(self.error(format!("wrong type for value; expected {}; got {given}", wanted.name)))
    }
}

/// A constant as a value of the parameter's type.
fn typed_constant(term: &Term, wanted: Type) -> std::result::Result<Value, String> {
    let number = if let Base::Number(number) = &term.base { Some(number) } else { None };
    let (value, expected) = match (&term.base, wanted.kind) {
        (Base::Nil, kind) if kind.can_be_nil() => return Ok(Value::Nil),
        (Base::Nil, _) => return Err(format!("cannot assign nil to {}", wanted.name)),
        (Base::Bool(flag), Kind::Bool) => return Ok((*flag).into()),
        (Base::String { value, .. }, Kind::String) => return Ok(value.clone().into()),
        (_, Kind::Bool) => (None, "bool"),
        (_, Kind::String) => (None, "string"),
        (_, Kind::Int | Kind::Int64) => (number.and_then(|n| n.int).map(Value::Int), "integer"),
        (_, Kind::Uint8 | Kind::Uint32 | Kind::Uint64) => {
            (number.and_then(|n| n.uint).map(Value::Uint64), "unsigned integer")
        }
        (_, Kind::Float64) => (number.and_then(|n| n.float).map(Value::Float), "float"),
        _ => return Err(format!("can't handle {term} for arg of type {}", wanted.name)),
    };
    value.ok_or_else(|| format!("expected {expected}; found {term}"))
}

fn within_limits(value: Value) -> CallResult {
    match &value {
        Value::String(text) => limits::string_bytes(text.len())?,
        other => limits::items(other.length().unwrap_or(0))?,
    };
    Ok(value)
}

/// No value is a function, so `call` can only say what it was given instead.
fn not_callable(callee: &Value, written: Option<&Term>) -> CallError {
    let type_name = callee.type_name();
    let shown = match (callee, written) {
        (Value::Nil, _) => return "call of nil".into(),
        (_, Some(term)) => term.bare().to_string(),
        (Value::String(text), None) => text.to_string(),
        (_, None) => format!("<{type_name} Value>"),
    };
    format!("non-function {shown} of type {type_name}").into()
}
