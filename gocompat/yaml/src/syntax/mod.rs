//! From bytes to a tree of nodes.
//!
//! go-yaml reads lazily and stops after the first document, so how far each stage looks ahead
//! decides which fault is reported, and whether one is at all. The stages here look as far.

mod block_scalar;
mod cursor;
mod flow_scalar;
mod parser;
mod properties;
mod scanner;
mod source;
mod token;
mod tree;

pub use cursor::is_break;
pub use flow_scalar::NAMED_ESCAPES;
pub use source::Source;
pub use tree::{Content, NodeId, Tree};
