//! From text to a tree.

mod lexer;
mod parser;

use crate::Value;

pub use parser::parse;

#[derive(Clone)]
pub enum Node {
    Literal(Value),
    Variable(String),
    /// `#`, `#index` or `#acc`, without the `#`.
    Pointer(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
    Unary(&'static str, Box<Node>),
    Binary(&'static str, Box<[Node; 2]>),
    /// `a < b <= c`
    Comparisons(Box<Node>, Vec<(&'static str, Node)>),
    /// Without a second branch, the condition is its own value, as in `a ?: b`.
    Choice {
        condition: Box<Node>,
        then: Option<Box<Node>>,
        otherwise: Box<Node>,
    },
    Let(String, Box<[Node; 2]>),
    Sequence(Vec<Node>),
    Call(String, Vec<Node>),
    /// A call whose second argument is evaluated for each item of its first.
    Iterate(String, Vec<Node>),
    Path(Box<Node>, Vec<Access>),
}

/// One step of a path. An optional one ends the whole path at a nil.
#[derive(Clone)]
pub enum Access {
    Member { key: Node, optional: bool },
    Method { name: String, arguments: Vec<Node>, optional: bool },
    Slice(Option<Node>, Option<Node>),
}
