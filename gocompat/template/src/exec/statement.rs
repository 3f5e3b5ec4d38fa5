//! Text, actions and control flow.

use std::mem;

use super::{Activation, Frame, Machine, Operand, Result, Role};
use crate::syntax::{BlockId, Control, Include, Keyword, Node, Pipeline};
use crate::{Limit, Value, fmt, limits};

/// Go's own limit on nested template calls.
const TEMPLATE_DEPTH: usize = 100_000;

impl<'t> Machine<'t> {
    pub(super) fn run(&mut self) -> Result {
        loop {
            self.spend(1)?;
            match self.frame.nodes.next() {
                Some(Node::Text(text)) => self.write(text.as_bytes())?,
                Some(Node::Action(pipeline)) => self.action(pipeline)?,
                Some(Node::Control(control)) => self.control(control)?,
                Some(Node::Include(include)) => self.include(include)?,
                Some(Node::Break) => {
                    self.leave_until(|role| matches!(role, Role::Loop(_) | Role::EmptyLoop));
                    self.leave();
                }
                Some(Node::Continue) => {
                    self.leave_until(|role| matches!(role, Role::Loop(_)));
                    self.frame.nodes = Default::default();
                }
                None if self.iterate()? || self.leave() => {}
                None => return Ok(()),
            }
        }
    }

    fn write(&mut self, text: &[u8]) -> Result {
        let length = self.out.len() - self.out_start + text.len();
        limits::string_bytes(length).map_err(|limit| self.error(limit))?;
        self.out.extend_from_slice(text);
        Ok(())
    }

    fn action(&mut self, pipeline: &'t Pipeline) -> Result {
        match self.pipeline(pipeline)? {
            _ if !pipeline.variables.is_empty() => Ok(()),
            Value::Nil => self.write(b"<no value>"),
            Value::String(text) => self.write(&text),
            other => {
                fmt::append(self.out, &other).map_err(|limit| self.error(limit))?;
                self.write(b"")
            }
        }
    }

    fn control(&mut self, control: &'t Control) -> Result {
        let outer_variables = self.variables.len();
        let value = self.pipeline(&control.pipeline)?;
        let mut role = Role::Plain;
        match control.keyword {
            Keyword::Range => match self.start_loop(control, value)? {
                Some(state) => {
                    self.enter(None, Operand::default(), outer_variables, Role::Loop(state));
                    return Ok(());
                }
                None => role = Role::EmptyLoop,
            },
            keyword if value.is_true() => {
                let dot =
                    if keyword == Keyword::With { value.into() } else { self.frame.dot.clone() };
                self.enter(Some(control.body), dot, outer_variables, role);
                return Ok(());
            }
            _ => {}
        }
        if control.otherwise.is_some() {
            self.enter(control.otherwise, self.frame.dot.clone(), outer_variables, role);
        } else {
            self.variables.truncate(outer_variables);
        }
        Ok(())
    }

    fn include(&mut self, include: &'t Include) -> Result {
        self.at = Some(include);
        let Include { name, pipeline, .. } = include;
        let Some(&block) = self.template.program.definitions.get(name) else {
            return Err(self.error(format!("template {name:?} not defined")));
        };
        if self.activation.depth == TEMPLATE_DEPTH {
            return Err(self.error(format!("exceeded maximum template depth ({TEMPLATE_DEPTH})")));
        }
        if self.outer_frames.len() + self.variables.len() > limits::STACK {
            return Err(self.error(Limit::Stack));
        }
        let dot = pipeline.as_ref().map_or(Ok(Value::Nil), |pipeline| self.pipeline(pipeline))?;
        let (hidden_variables, depth) = (self.variables.len(), self.activation.depth + 1);
        let callee = Activation { name, root: dot.clone().into(), hidden_variables, depth };
        let caller = mem::replace(&mut self.activation, callee);
        self.enter(Some(block), dot.into(), hidden_variables, Role::Template { caller });
        Ok(())
    }

    fn enter(
        &mut self,
        block: Option<BlockId>,
        dot: Operand,
        outer_variables: usize,
        role: Role<'t>,
    ) {
        let nodes = block.map(|block| self.template.program.blocks[block].iter());
        let frame = Frame { nodes: nodes.unwrap_or_default(), dot, outer_variables, role };
        self.outer_frames.push(mem::replace(&mut self.frame, frame));
    }

    /// Leaves the current block, unless it is the outermost.
    fn leave(&mut self) -> bool {
        let Some(outer) = self.outer_frames.pop() else { return false };
        let left = mem::replace(&mut self.frame, outer);
        self.variables.truncate(left.outer_variables);
        if let Role::Template { caller } = left.role {
            self.activation = caller;
        }
        true
    }

    fn leave_until(&mut self, found: fn(&Role) -> bool) {
        while !found(&self.frame.role) && self.leave() {}
    }
}
