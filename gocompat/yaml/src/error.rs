use std::fmt;

/// Why a document could not be read. It displays as Go's message does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    problem: String,
    position: Option<Position>,
    /// The line that Go's message names, which is often the one before the fault.
    cited_line: Option<usize>,
}

/// The step of reading that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The bytes are not printable UTF-8 or UTF-16.
    Encoding,
    /// The text is not YAML.
    Syntax,
    /// A tag, key, alias or merge makes no sense.
    Content,
    /// Nesting or aliasing goes past a limit.
    Limit,
    /// The document holds something that JSON cannot.
    NotJson,
    /// A file cannot be cut into documents: a bad separator, or broken JSON.
    Stream,
}

/// A place in a file. Both numbers start at 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Error {
    /// The step that failed.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Where the fault is. Trust this over the line in Go's message.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// The message without Go's `yaml: line N:` prefix.
    pub fn problem(&self) -> &str {
        &self.0.problem
    }

    pub(crate) fn new(kind: ErrorKind, problem: impl Into<String>, position: Position) -> Self {
        let (problem, position) = (problem.into(), Some(position));
        Self(Box::new(Details { kind, problem, position, cited_line: None }))
    }

    pub(crate) fn too_deep(position: Position) -> Self {
        Self::new(ErrorKind::Limit, format!("exceeded max depth of {}", crate::MAX_DEPTH), position)
    }

    pub(crate) fn citing(mut self, line: Option<usize>) -> Self {
        self.0.cited_line = line;
        self
    }

    /// Moves an error in a piece of a file to the file's own lines and columns.
    pub(crate) fn offset_by(mut self, origin: Position) -> Self {
        self.0.position = self.0.position.map(|position| position.offset_by(origin));
        self.0.cited_line = self.0.cited_line.map(|line| line + origin.line - 1);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kind(), self.0.cited_line) {
            (ErrorKind::NotJson | ErrorKind::Stream, _) => f.write_str(self.problem()),
            (_, Some(line)) => write!(f, "yaml: line {line}: {}", self.problem()),
            (_, None) => write!(f, "yaml: {}", self.problem()),
        }
    }
}

impl std::error::Error for Error {}

impl Position {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// The position just past `text`.
    pub(crate) fn after(text: &str) -> Self {
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        let breaks = text.bytes().filter(|&byte| byte == b'\n').count();
        Self { line: breaks + 1, column: last_line.chars().count() + 1 }
    }

    pub(crate) fn offset_by(self, origin: Self) -> Self {
        let column = if self.line == 1 { self.column + origin.column - 1 } else { self.column };
        Self { line: self.line + origin.line - 1, column }
    }
}
