//! Running a template. Blocks and template calls live on a stack of frames, not on the call stack.

mod call;
mod expression;
mod iteration;
mod statement;

use std::slice;

use iteration::Loop;

use crate::error::Position;
use crate::syntax::{Located, Node};
use crate::{CallError, Element, Error, Limit, Phase, Str, Template, Value, limits};

type Result<T = ()> = std::result::Result<T, Error>;

/// A value in the midst of evaluation.
#[derive(Clone, Default)]
pub struct Operand {
    pub value: Value,
    /// Whether Go would still hold it in an `any`. That tells a nil entry from a missing one, and
    /// shows in the types that errors name.
    pub boxed: bool,
}

impl Operand {
    pub fn element(value: Value, element: Element) -> Self {
        Self { value, boxed: element == Element::Any }
    }

    pub fn type_name(&self) -> &'static str {
        if self.boxed { "interface {}" } else { self.value.type_name() }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self { value, boxed: false }
    }
}

struct Machine<'t> {
    template: &'t Template,
    out: &'t mut Vec<u8>,
    out_start: usize,
    frame: Frame<'t>,
    outer_frames: Vec<Frame<'t>>,
    activation: Activation<'t>,
    variables: Vec<(&'t str, Operand)>,
    arguments: Vec<Operand>,
    /// The last thing evaluated, which is where Go reports most errors.
    at: Option<&'t dyn Located>,
    steps: usize,
}

/// A block that is being run.
struct Frame<'t> {
    nodes: slice::Iter<'t, Node>,
    dot: Operand,
    /// How many variables outlive the block.
    outer_variables: usize,
    role: Role<'t>,
}

enum Role<'t> {
    Plain,
    Loop(Box<Loop<'t>>),
    /// The `else` of a `range`. A `break` here leaves only this block, not an outer loop.
    EmptyLoop,
    Template {
        caller: Activation<'t>,
    },
}

/// One call of a template.
struct Activation<'t> {
    name: &'t Str,
    /// The value of `$`.
    root: Operand,
    /// How many variables belong to the callers.
    hidden_variables: usize,
    depth: usize,
}

pub fn run(template: &Template, data: &Value, out: &mut Vec<u8>) -> Result {
    let dot = Operand::from(data.clone());
    let nodes = template.program.blocks[template.program.main].iter();
    let mut machine = Machine {
        template,
        out_start: out.len(),
        out,
        activation: Activation {
            name: &template.name,
            root: dot.clone(),
            hidden_variables: 0,
            depth: 0,
        },
        frame: Frame { nodes, dot, outer_variables: 0, role: Role::Plain },
        outer_frames: Vec::new(),
        variables: Vec::new(),
        arguments: Vec::new(),
        at: None,
        steps: 0,
    };
    machine.run()
}

impl<'t> Machine<'t> {
    fn spend(&mut self, steps: usize) -> Result {
        self.steps += steps;
        if self.steps > limits::STEPS { Err(self.error(Limit::Steps)) } else { Ok(()) }
    }

    fn variable(&mut self, name: &str) -> Result<&mut Operand> {
        let visible = &self.variables[self.activation.hidden_variables..];
        let distance = visible.iter().rev().position(|(declared, _)| *declared == name);
        self.spend(distance.unwrap_or(visible.len()) / 8)?;
        match distance {
            Some(distance) => {
                let index = self.variables.len() - 1 - distance;
                Ok(&mut self.variables[index].1)
            }
            None if name == "$" => Ok(&mut self.activation.root),
            None => Err(self.error(format!("undefined variable: {name}"))),
        }
    }

    #[cold]
    fn error(&self, cause: impl Into<CallError>) -> Error {
        self.error_with("", cause.into())
    }

    /// An error at the last thing evaluated, with `context` before its cause.
    #[cold]
    fn error_with(&self, context: &str, cause: CallError) -> Error {
        let Template { name, source, .. } = self.template;
        let position = Position::of(self.at.map_or(0, Located::offset), source);
        let (Position { line, column }, running) = (position, self.activation.name);
        let heading = self.at.map_or_else(
            || name.to_string(),
            |at| format!("{name}:{line}:{column}: executing {running:?} at <{at}>{context}"),
        );
        Error::new(Phase::Execute, position, heading, cause)
    }
}
