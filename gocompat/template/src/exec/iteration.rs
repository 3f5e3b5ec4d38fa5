//! `range`.

use super::{Machine, Operand, Result, Role};
use crate::syntax::Control;
use crate::{Element, List, Value, fmt};

pub struct Loop<'t> {
    control: &'t Control,
    source: Source,
    done: usize,
    /// How many variables there are at the start of each round, the loop's own included.
    variables: usize,
}

enum Source {
    /// The numbers below this one, in its type.
    Count(Value),
    List(List),
    Map(Vec<(Value, Value)>, Element),
}

impl Source {
    /// The key and the element of a round.
    fn get(&self, round: usize) -> Option<(Value, Operand)> {
        match self {
            Self::Count(count) => {
                let number = match count {
                    Value::Int64(_) => Value::Int64(round as i64),
                    Value::Uint8(_) => Value::Uint8(round as u8),
                    Value::Uint64(_) => Value::Uint64(round as u64),
                    _ => Value::Int(round as i64),
                };
                (count.integer()? > round as i128).then(|| (Value::Nil, number.into()))
            }
            Self::List(list) => {
                Some((Value::Int(round as i64), Operand::element(list.get(round)?, list.element())))
            }
            Self::Map(entries, element) => {
                let (key, value) = entries.get(round)?.clone();
                Some((key, Operand::element(value, *element)))
            }
        }
    }
}

impl<'t> Machine<'t> {
    /// Prepares a loop over `value`, unless that is empty.
    pub(super) fn start_loop(
        &mut self,
        control: &'t Control,
        value: Value,
    ) -> Result<Option<Box<Loop<'t>>>> {
        let source = match value {
            Value::Nil => return Ok(None),
            Value::List(list) => Source::List(list),
            Value::Map(map) => {
                self.spend(map.len() / 4)?;
                Source::Map(map.pairs(), map.element())
            }
            _ if value.integer().is_some() && control.pipeline.variables.len() < 2 => {
                Source::Count(value)
            }
            _ => {
                let shown = fmt::to_string(&value).map_err(|limit| self.error(limit))?;
                return Err(self.error(match value.integer() {
                    Some(_) => format!("can't use {shown} to iterate over more than one variable"),
                    None => format!("range can't iterate over {shown}"),
                }));
            }
        };
        let variables = self.variables.len();
        Ok(source.get(0).map(|_| Box::new(Loop { control, source, done: 0, variables })))
    }

    /// Begins the next round, if the current block is a loop that has one.
    pub(super) fn iterate(&mut self) -> Result<bool> {
        let Role::Loop(state) = &mut self.frame.role else { return Ok(false) };
        let Some((key, element)) = state.source.get(state.done) else { return Ok(false) };
        state.done += 1;
        let Control { pipeline, body, .. } = state.control;
        self.variables.truncate(state.variables);
        let bindings = [key.into(), element.clone()];
        let bindings = bindings.into_iter().skip(2 - pipeline.variables.len());
        let first = self.variables.len().saturating_sub(pipeline.variables.len());
        for (index, (name, operand)) in pipeline.variables.iter().zip(bindings).enumerate() {
            if pipeline.assigns {
                *self.variable(name)? = operand;
            } else {
                self.variables[first + index].1 = operand;
            }
        }
        self.frame.dot = element;
        self.frame.nodes = self.template.program.blocks[*body].iter();
        Ok(true)
    }
}
