//! Pipelines, commands and fields.

use go_strconv::quote;

use super::call::Inputs;
use super::{Machine, Operand, Result};
use crate::syntax::{Base, Located, Pipeline, Term};
use crate::{Map, MissingKey, Value};

impl<'t> Machine<'t> {
    pub(super) fn pipeline(&mut self, pipeline: &'t Pipeline) -> Result<Value> {
        self.at = Some(pipeline);
        let mut piped = None;
        for command in &pipeline.commands {
            let inputs = Inputs { written: &command.arguments, piped };
            piped = Some(self.term(&command.head, inputs, command)?.value);
        }
        let value = piped.unwrap_or_default();
        for name in &pipeline.variables {
            if pipeline.assigns {
                *self.variable(name)? = value.clone().into();
            } else {
                self.variables.push((name, value.clone().into()));
            }
        }
        Ok(value)
    }

    /// Evaluates `term`. If it is a function and fails, the error points at `whole`.
    pub(super) fn term(
        &mut self,
        term: &'t Term,
        inputs: Inputs<'t>,
        whole: &'t dyn Located,
    ) -> Result<Operand> {
        self.spend(1 + term.fields.len())?;
        let Some((last, path)) = term.fields.split_last() else {
            return self.base(term, inputs, whole);
        };
        let mut receiver = match &term.base {
            Base::Function(callee) => self.base(term, Inputs::NONE, &**callee)?,
            _ => self.base(term, Inputs::NONE, term)?,
        };
        for name in path {
            receiver = self.field(receiver, name, Inputs::NONE, term)?;
        }
        self.field(receiver, last, inputs, term)
    }

    fn base(
        &mut self,
        term: &'t Term,
        inputs: Inputs<'t>,
        whole: &'t dyn Located,
    ) -> Result<Operand> {
        match &term.base {
            Base::Function(callee) => {
                self.at = Some(&**callee);
                return self.call(&callee.function, &callee.name, inputs, whole);
            }
            Base::Pipeline(_) => {}
            _ => self.at = Some(term),
        }
        if let Base::Variable(name) = &term.base {
            let operand = self.variable(name)?.clone();
            return self.refuse_inputs(term, &inputs).map(|()| operand);
        }
        self.refuse_inputs(term, &inputs)?;
        match &term.base {
            Base::Dot => Ok(self.frame.dot.clone()),
            Base::Pipeline(pipeline) => self.pipeline(pipeline).map(Operand::from),
            _ => self.constant(term).map(Operand::from),
        }
    }

    fn constant(&self, term: &Term) -> Result<Value> {
        match &term.base {
            Base::Bool(flag) => Ok((*flag).into()),
            Base::String { value, .. } => Ok(value.clone().into()),
            Base::Number(number) => {
                number.untyped.clone().ok_or_else(|| self.error(format!("{term} overflows int")))
            }
            _ => Err(self.error("nil is not a command")),
        }
    }

    fn refuse_inputs(&self, term: &Term, inputs: &Inputs) -> Result {
        if inputs.count() == 0 {
            return Ok(());
        }
        Err(self.error(format!("can't give argument to non-function {}", term.bare())))
    }

    fn field(
        &mut self,
        receiver: Operand,
        name: &str,
        inputs: Inputs<'t>,
        term: &'t Term,
    ) -> Result<Operand> {
        let has_inputs = inputs.count() > 0;
        let mut member = None;
        match &receiver.value {
            Value::Map(map) if !has_inputs => return self.entry(map, name),
            Value::Object(object) => {
                if let Some(method) = object.clone().method(name) {
                    return self.call(&method, name, inputs, term);
                }
                member = object.fields().into_iter().find(|(field, _)| *field == name);
            }
            _ => {}
        }
        let owner = receiver.type_name();
        Err(self.error(match (&receiver.value, member) {
            (Value::Nil, _) if receiver.boxed => format!("nil pointer evaluating {owner}.{name}"),
            (Value::Nil, _) if self.template.missing_key == MissingKey::Error => {
                format!("nil data; no entry for key {}", quote(name))
            }
            (Value::Nil, _) => return Ok(Operand::default()),
            (Value::Map(_), _) => format!("{name} is not a method but has arguments"),
            (_, None) => format!("can't evaluate field {name} in type {owner}"),
            _ if !name.starts_with(char::is_uppercase) => {
                format!("{name} is an unexported field of struct type {owner}")
            }
            _ if has_inputs => format!("{name} has arguments but cannot be invoked as function"),
            (_, Some((_, value))) => return Ok(value.into()),
        }))
    }

    fn entry(&self, map: &Map, key: &str) -> Result<Operand> {
        match (map.get(key), self.template.missing_key) {
            (Some(value), _) => Ok(Operand::element(value, map.element())),
            (None, MissingKey::Invalid) => Ok(Operand::default()),
            (None, MissingKey::Zero) => Ok(Operand::element(map.element().zero(), map.element())),
            (None, MissingKey::Error) => {
                Err(self.error(format!("map has no entry for key {}", quote(key))))
            }
        }
    }
}
