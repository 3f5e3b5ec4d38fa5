//! The parsed form of a template. Its parts display as Go quotes them in errors.

mod blocks;
mod lexer;
mod number;
mod parser;
mod pipeline;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

pub use blocks::parse;
pub use number::Number;

use crate::{Function, Str};

/// Blocks refer to each other by index, so nesting needs no recursion, not even to drop them.
#[derive(Default)]
pub struct Program {
    pub blocks: Vec<Vec<Node>>,
    pub definitions: BTreeMap<Str, BlockId>,
    pub main: BlockId,
}

pub type BlockId = usize;

pub enum Node {
    Text(Box<str>),
    Action(Pipeline),
    Control(Control),
    Break,
    Continue,
    Include(Include),
}

pub struct Control {
    pub keyword: Keyword,
    pub pipeline: Pipeline,
    pub body: BlockId,
    pub otherwise: Option<BlockId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    If,
    Range,
    With,
}

/// `{{template "name" pipeline}}`.
pub struct Include {
    pub offset: usize,
    pub name: Str,
    pub pipeline: Option<Pipeline>,
}

pub struct Pipeline {
    pub offset: usize,
    pub variables: Vec<Name>,
    /// Whether the variables are assigned with `=`, not declared with `:=`.
    pub assigns: bool,
    pub commands: Vec<Command>,
}

pub struct Command {
    pub offset: usize,
    pub head: Term,
    pub arguments: Vec<Term>,
}

/// An operand: something to start from, and the fields or methods taken from it.
pub struct Term {
    pub offset: usize,
    pub base: Base,
    pub fields: Vec<Name>,
}

pub enum Base {
    Dot,
    Nil,
    Bool(bool),
    Number(Box<Number>),
    String { value: Str, literal: Box<str> },
    Variable(Name),
    Function(Box<Callee>),
    Pipeline(Box<Pipeline>),
}

pub struct Callee {
    pub offset: usize,
    pub name: Name,
    pub function: Function,
}

pub type Name = Box<str>;

/// A part of the template that an error can point at.
pub trait Located: Display {
    fn offset(&self) -> usize;
}

macro_rules! located {
    ($($part:ty),+) => {$(
        impl Located for $part {
            fn offset(&self) -> usize {
                self.offset
            }
        }
    )+};
}

located!(Include, Pipeline, Command, Term, Callee);

impl Term {
    /// The term as Go prints it alone: a pipeline without its parentheses.
    pub fn bare(&self) -> &dyn Located {
        match &self.base {
            Base::Pipeline(pipeline) if self.fields.is_empty() => &**pipeline,
            _ => self,
        }
    }
}

impl Display for Include {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{{{{template {:?}", self.name)?;
        self.pipeline.iter().try_for_each(|pipeline| write!(f, " {pipeline}"))?;
        f.write_str("}}")
    }
}

impl Display for Pipeline {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if !self.variables.is_empty() {
            write!(f, "{} {} ", self.variables.join(", "), if self.assigns { "=" } else { ":=" })?;
        }
        self.commands.iter().enumerate().try_for_each(|(index, command)| {
            write!(f, "{}{command}", if index == 0 { "" } else { " | " })
        })
    }
}

impl Display for Command {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.head.fmt(f)?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.base {
            Base::Dot => f.write_str(if self.fields.is_empty() { "." } else { "" }),
            Base::Nil => f.write_str("nil"),
            Base::Bool(flag) => flag.fmt(f),
            Base::Number(number) => f.write_str(&number.literal),
            Base::String { literal: text, .. } | Base::Variable(text) => f.write_str(text),
            Base::Function(callee) => callee.fmt(f),
            Base::Pipeline(pipeline) => write!(f, "({pipeline})"),
        }?;
        self.fields.iter().try_for_each(|field| write!(f, ".{field}"))
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
