//! Bounds that turn a runaway template into a quick error.

/// Bytes in one string, and in the output of one execution.
pub const STRING_BYTES: usize = 16 << 20;
/// Items in one list, and values in one comparison, copy or merge.
pub const ITEMS: usize = 1_000_000;
/// Levels of lists and maps in a value that is read, printed, compared, copied or merged.
pub const VALUE_DEPTH: usize = 200;
/// Levels of parentheses in one action.
pub const PARENTHESES: usize = 100;
/// Differently named variables in scope at once.
pub const VARIABLES: usize = 1000;
/// Open blocks, template calls and variables at once.
pub const STACK: usize = 500_000;
/// Steps in one execution: an action, an iteration, an operand, or 64 bytes that a function made.
pub const STEPS: usize = 10_000_000;

/// The limit that a template passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    /// [`STRING_BYTES`].
    #[error("text exceeds the limit of {} MiB", STRING_BYTES >> 20)]
    StringBytes,
    /// [`ITEMS`].
    #[error("value exceeds the limit of {ITEMS} items")]
    Items,
    /// [`VALUE_DEPTH`].
    #[error("value contains itself or exceeds the nesting limit of {VALUE_DEPTH} levels")]
    ValueDepth,
    /// [`PARENTHESES`].
    #[error("expression exceeds the limit of {PARENTHESES} nested parentheses")]
    Parentheses,
    /// [`VARIABLES`].
    #[error("template exceeds the limit of {VARIABLES} variables in scope")]
    Variables,
    /// [`STACK`].
    #[error("recursion exceeds the limit of {STACK} open blocks and variables")]
    Stack,
    /// [`STEPS`].
    #[error("execution exceeds the limit of {STEPS} steps")]
    Steps,
}

/// Checks the length of a string before it is built.
pub fn string_bytes(length: impl TryInto<usize>) -> Result<usize, Limit> {
    length.try_into().ok().filter(|&length| length <= STRING_BYTES).ok_or(Limit::StringBytes)
}

/// Checks the length of a list before it is built.
pub fn items(count: impl TryInto<usize>) -> Result<usize, Limit> {
    count.try_into().ok().filter(|&count| count <= ITEMS).ok_or(Limit::Items)
}

/// The depth of what a list or map at `depth` holds.
pub fn deeper(depth: usize) -> Result<usize, Limit> {
    if depth < VALUE_DEPTH { Ok(depth + 1) } else { Err(Limit::ValueDepth) }
}

/// Counts the values that a recursive walk visits. Values share parts, so a small one can unfold
/// into billions.
#[derive(Debug, Default)]
pub struct Walk {
    visited: usize,
}

impl Walk {
    /// Enters a list or map of `length` items at `depth`, and returns their depth.
    pub fn enter(&mut self, length: usize, depth: usize) -> Result<usize, Limit> {
        self.visited = items(self.visited + length)?;
        deeper(depth)
    }
}
