//! Lines of output, and strings wrapped onto them.

use super::Layout;
use super::style::is_printable;
use crate::syntax::{NAMED_ESCAPES, is_break};

pub struct Output {
    text: String,
    line_start: usize,
    /// Where the line's indentation and its `-`, `?` and `:` indicators end.
    margin_end: usize,
    /// An offset and its column, so that wrapping counts each character once.
    counted: (usize, usize),
}

impl Output {
    pub fn new() -> Self {
        Self { text: String::with_capacity(1024), line_start: 0, margin_end: 0, counted: (0, 0) }
    }

    pub fn into_string(self) -> String {
        self.text
    }

    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Moves to column `indent`: of this line if it holds only indicators so far, else of the next.
    pub fn start_line(&mut self, indent: usize) {
        let used = self.text.len() - self.line_start;
        if self.text.len() > self.margin_end || used >= indent.max(1) {
            self.line_break('\n');
        }
        self.margin_end = self.line_start + indent;
        while self.text.len() < self.margin_end {
            self.push("                ");
        }
        self.text.truncate(self.margin_end);
    }

    pub fn indicator(&mut self, indicator: char, indent: usize) {
        self.start_line(indent);
        self.text.push(indicator);
        self.margin_end = self.text.len();
    }

    pub fn plain(&mut self, text: &str, indent: usize, width: usize) {
        if self.text.len() - self.line_start + text.len() <= width {
            return self.push(text);
        }
        let mut written = 0;
        for (at, _) in text.match_indices(' ') {
            self.push(&text[written..at]);
            written = at;
            if starts_inner_gap(text, at)
                && !text[at + 1..].starts_with(' ')
                && self.column() > width
            {
                self.start_line(indent);
                written += 1;
            }
        }
        self.push(&text[written..]);
    }

    pub fn single_quoted(&mut self, text: &str, indent: usize, width: usize) {
        self.push("'");
        self.lines(&text.replace('\'', "''"), indent, width);
        self.push("'");
    }

    pub fn double_quoted(&mut self, text: &str, indent: usize, width: usize) {
        // Go tests for a byte order mark at the start of the string, not at each character.
        let escapes_all = text.starts_with('\u{FEFF}');
        self.push("\"");
        for (at, rune) in text.char_indices() {
            if escapes_all || matches!(rune, '"' | '\\') || !is_printable(rune) || is_break(rune) {
                self.escape(rune);
            } else if rune == ' ' && starts_inner_gap(text, at) && self.column() > width {
                self.start_line(indent);
                if text[at + 1..].starts_with(' ') {
                    self.push("\\");
                }
            } else {
                self.text.push(rune);
            }
        }
        self.push("\"");
    }

    /// The header states the indentation when the text would hide it.
    pub fn literal(&mut self, text: &str, indent: usize, layout: Layout) {
        self.push("|");
        if text.starts_with(|first| first == ' ' || is_break(first)) {
            self.push(&layout.step.to_string());
        }
        match text.strip_suffix(is_break) {
            None => self.push("-"),
            Some(body) if body.is_empty() || body.ends_with(is_break) => self.push("+"),
            Some(_) => {}
        }
        if !(layout.loses_first_break && text.starts_with(is_break)) {
            self.line_break('\n');
        }
        self.lines(text, indent, usize::MAX);
    }

    /// Writes text with its own line breaks, indenting each line that is not empty.
    fn lines(&mut self, text: &str, indent: usize, width: usize) {
        for line in text.split_inclusive(is_break) {
            let content = line.trim_end_matches(is_break);
            if !content.is_empty() && self.text.len() == self.line_start {
                self.start_line(indent);
            }
            self.plain(content, indent, width);
            if let Some(line_end) = line[content.len()..].chars().next() {
                self.line_break(line_end);
            }
        }
    }

    fn escape(&mut self, rune: char) {
        let code = u32::from(rune);
        let named = NAMED_ESCAPES.iter().find(|escape| escape.1 == rune).map(|escape| escape.0);
        self.push("\\");
        match named.or(matches!(rune, '"' | '\\').then_some(rune)) {
            Some(letter) => self.text.push(letter),
            None if code <= 0xFF => self.push(&format!("x{code:02X}")),
            None if code <= 0xFFFF => self.push(&format!("u{code:04X}")),
            None => self.push(&format!("U{code:08X}")),
        }
    }

    fn line_break(&mut self, rune: char) {
        self.text.push(rune);
        self.line_start = self.text.len();
        self.margin_end = self.line_start;
        self.counted = (self.line_start, 0);
    }

    fn column(&mut self) -> usize {
        let (offset, column) = self.counted;
        self.counted = (self.text.len(), column + self.text[offset..].chars().count());
        self.counted.1
    }
}

/// Whether the space at `at` is the first of its run, and at neither end of the text.
fn starts_inner_gap(text: &str, at: usize) -> bool {
    at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ')
}
