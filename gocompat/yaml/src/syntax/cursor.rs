//! A reading position in the text, and the errors raised from it.

use crate::{Dialect, Error, ErrorKind, Position};

/// A place as go-yaml counts it: from 0, with five kinds of line break.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub offset: usize,
    pub line: usize,
    pub column: usize,
}

pub struct Cursor<'a> {
    pub text: &'a str,
    pub mark: Mark,
    pub dialect: Dialect,
    /// The last offset at which a document marker, four characters long, was looked for.
    probed: usize,
}

pub fn is_break(rune: char) -> bool {
    matches!(rune, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

pub fn is_blank(rune: char) -> bool {
    matches!(rune, ' ' | '\t')
}

/// Whether a word ends where `rest` begins.
pub fn ends_word(rest: &str) -> bool {
    rest.chars().next().is_none_or(|rune| is_blank(rune) || is_break(rune))
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, mark: Mark::default(), dialect, probed: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.mark.offset..]
    }

    pub fn since(&self, start: Mark) -> &'a str {
        &self.text[start.offset..self.mark.offset]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn at_word_end(&self) -> bool {
        ends_word(self.rest())
    }

    pub fn at_document_marker(&mut self) -> bool {
        self.probed = self.mark.offset;
        self.mark.column == 0
            && matches!(self.rest().split_at_checked(3), Some(("---" | "...", rest)) if ends_word(rest))
    }

    /// Whether go-yaml would by now have asked for the character at `offset`.
    pub fn has_seen(&self, offset: usize) -> bool {
        offset <= self.mark.offset || self.text[self.probed..offset].chars().nth(3).is_none()
    }

    /// Moves over `count` ASCII characters of one line.
    pub fn advance(&mut self, count: usize) {
        self.mark.offset += count;
        self.mark.column += count;
    }

    pub fn eat(&mut self, ascii: char) -> bool {
        let found = self.peek() == Some(ascii);
        self.advance(found.into());
        found
    }

    /// Moves along the line while `accept` holds; it must refuse line breaks.
    pub fn take_while(&mut self, mut accept: impl FnMut(char) -> bool) -> &'a str {
        self.take_until(|rune, _| !accept(rune))
    }

    /// Moves along the line until `stop` holds for a character and the text after it.
    pub fn take_until(&mut self, mut stop: impl FnMut(char, &str) -> bool) -> &'a str {
        let start = self.mark;
        let mut runes = self.rest().chars();
        while let Some(rune) = runes.next().filter(|&rune| !stop(rune, runes.as_str())) {
            self.mark.offset += rune.len_utf8();
            self.mark.column += 1;
        }
        self.since(start)
    }

    pub fn take_blanks(&mut self) -> &'a str {
        self.take_while(is_blank)
    }

    pub fn take_line(&mut self) -> &'a str {
        self.take_while(|rune| !is_break(rune))
    }

    /// Moves over one line break, and gives what it stands for in a scalar.
    pub fn take_break(&mut self) -> Option<char> {
        let rune = self.peek().filter(|&rune| is_break(rune))?;
        let width = if self.rest().starts_with("\r\n") { 2 } else { rune.len_utf8() };
        self.mark = Mark { offset: self.mark.offset + width, line: self.mark.line + 1, column: 0 };
        Some(if rune < '\u{2028}' { '\n' } else { rune })
    }

    /// Moves past the end of a line that may hold nothing more but a comment.
    pub fn finish_line(&mut self, start: Mark) -> Result<(), Error> {
        self.take_blanks();
        if self.peek() == Some('#') {
            self.take_line();
        }
        let ended = self.take_break().is_some() || self.peek().is_none();
        self.require(ended, start, "did not find expected comment or line break")
    }

    pub fn position(&self, mark: Mark) -> Position {
        Position::after(&self.text[..mark.offset])
    }

    pub fn require(&self, holds: bool, start: Mark, problem: &str) -> Result<(), Error> {
        if holds { Ok(()) } else { Err(self.error(start, problem)) }
    }

    /// A fault here, in the token that began at `start`.
    pub fn error(&self, start: Mark, problem: &str) -> Error {
        self.error_at(self.mark, start, problem)
    }

    /// Like [`Self::error`], for a fault that shows only now but lies at `culprit`.
    pub fn error_at(&self, culprit: Mark, start: Mark, problem: &str) -> Error {
        let line = self.cited_line(start, self.mark).map(|line| line + 1);
        Error::new(ErrorKind::Syntax, problem, self.position(culprit)).citing(line)
    }

    /// A misplaced token in the node that began at `start`. Go counts these lines from 0.
    pub fn grammar_error(&self, start: Mark, token: Mark, problem: &str) -> Error {
        let line = self.cited_line(start, token);
        Error::new(ErrorKind::Syntax, problem, self.position(token)).citing(line)
    }

    fn cited_line(&self, start: Mark, fault: Mark) -> Option<usize> {
        let candidates = match self.dialect {
            Dialect::V2 => [fault.line, start.line],
            Dialect::V3 => [start.line, fault.line],
        };
        candidates.into_iter().find(|&line| line != 0)
    }
}
