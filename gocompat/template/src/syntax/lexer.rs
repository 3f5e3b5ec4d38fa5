//! Source text to tokens.

use std::fmt;

use go_strconv::{quote, unicode};

use super::number;
use crate::Options;

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Text,
    Open,
    Close,
    Keyword,
    Identifier,
    Field,
    Variable,
    Bool,
    Number,
    Rune,
    String,
    Punctuation,
    End,
    /// The lexer's `problem` says what is wrong.
    Invalid,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub offset: usize,
    pub after_space: bool,
}

impl Token<'_> {
    /// Whether this is the given keyword or punctuation.
    pub fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Keyword | TokenKind::Punctuation) && self.text == text
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            TokenKind::End => f.write_str("EOF"),
            TokenKind::Keyword => write!(f, "<{}>", self.text),
            _ if self.text.len() > 10 => write!(f, "{}...", quote(format!("{:.10}", self.text))),
            _ => f.write_str(&quote(self.text)),
        }
    }
}

#[derive(Clone)]
pub struct Lexer<'a> {
    source: &'a str,
    rest: &'a str,
    left: &'a str,
    right: &'a str,
    /// The number of open parentheses, while inside an action.
    action: Option<usize>,
    pub problem: String,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a str, options: &Options<'a>) -> Self {
        let or = |given: &'a str, default| if given.is_empty() { default } else { given };
        let (left, right) = (or(options.left_delimiter, "{{"), or(options.right_delimiter, "}}"));
        Self { source, rest: source, left, right, action: None, problem: String::new() }
    }

    pub fn next(&mut self) -> Token<'a> {
        let Some(parentheses) = self.action else { return self.outside_action() };
        let before = self.rest.len();
        while self.closer().is_none() && self.rest.starts_with(SPACE) {
            self.skip(1);
        }
        let after_space = self.rest.len() < before;
        let token = match self.closer() {
            Some(_) if parentheses > 0 => self.invalid("unclosed left paren".into()),
            Some(trims) => self.close(trims),
            None => match self.measure(parentheses) {
                Ok((kind, length)) => self.take(kind, length),
                Err(problem) => self.invalid(problem),
            },
        };
        Token { after_space, ..token }
    }

    fn outside_action(&mut self) -> Token<'a> {
        loop {
            let Some((text, action)) = self.rest.split_once(self.left) else {
                let kind = if self.rest.is_empty() { TokenKind::End } else { TokenKind::Text };
                return self.take(kind, self.rest.len());
            };
            let trims = action.strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACE));
            let kept = if trims { text.trim_end_matches(SPACE) } else { text };
            let token = self.take(TokenKind::Text, kept.len());
            self.skip(text.len() - kept.len());
            if !kept.is_empty() {
                return token;
            }
            let open = self.take(TokenKind::Open, self.left.len());
            self.skip(if trims { 2 } else { 0 });
            if !self.rest.starts_with("/*") {
                self.action = Some(0);
                return open;
            }
            if let Err(problem) = self.comment() {
                return self.invalid(problem.into());
            }
        }
    }

    fn comment(&mut self) -> Result<(), &'static str> {
        let start = self.rest;
        (_, self.rest) = start[2..].split_once("*/").ok_or("unclosed comment")?;
        let Some(trims) = self.closer() else {
            self.rest = start;
            return Err("comment ends before closing delimiter");
        };
        self.close(trims);
        Ok(())
    }

    /// If the right delimiter is next, whether it has a trim marker.
    fn closer(&self) -> Option<bool> {
        let marked = self.rest.strip_prefix(SPACE).and_then(|rest| rest.strip_prefix('-'));
        let trims = marked.is_some_and(|rest| rest.starts_with(self.right));
        (trims || self.rest.starts_with(self.right)).then_some(trims)
    }

    fn close(&mut self, trims: bool) -> Token<'a> {
        self.action = None;
        self.skip(if trims { 2 } else { 0 });
        let token = self.take(TokenKind::Close, self.right.len());
        if trims {
            self.rest = self.rest.trim_start_matches(SPACE);
        }
        token
    }

    /// The kind and length of the next token in an action.
    fn measure(&mut self, parentheses: usize) -> Result<(TokenKind, usize), String> {
        let first = self.rest.chars().next().ok_or("unclosed action")?;
        let second = self.rest.as_bytes().get(1);
        Ok(match first {
            '"' => (TokenKind::String, self.quoted().ok_or("unterminated quoted string")?),
            '\'' => (TokenKind::Rune, self.quoted().ok_or("unterminated character constant")?),
            '`' => {
                let inside = self.rest[1..].find('`').ok_or("unterminated raw quoted string")?;
                (TokenKind::String, inside + 2)
            }
            '$' => (TokenKind::Variable, self.name(1)?),
            '.' if second.is_some_and(|byte| !byte.is_ascii_digit()) => match self.name(1)? {
                1 => (TokenKind::Keyword, 1),
                length => (TokenKind::Field, length),
            },
            '.' | '+' | '-' | '0'..='9' => (TokenKind::Number, number::measure(self.rest)?),
            ':' if second == Some(&b'=') => (TokenKind::Punctuation, 2),
            ':' => return Err("expected :=".into()),
            '(' | ')' => {
                let open = parentheses.checked_add_signed(if first == '(' { 1 } else { -1 });
                self.action = Some(open.ok_or("unexpected right paren")?);
                (TokenKind::Punctuation, 1)
            }
            _ if is_word(first) => {
                let length = self.name(0)?;
                (classify(&self.rest[..length]), length)
            }
            ' '..='~' => (TokenKind::Punctuation, 1),
            _ => return Err(format!("unrecognized character in action: {}", describe(first))),
        })
    }

    fn name(&self, sigil: usize) -> Result<usize, String> {
        let mut after = &self.rest[sigil..];
        // A delimiter such as `hub}}` ends a lone dot or dollar sign, but is otherwise read as
        // part of the name.
        if !after.starts_with(self.right) {
            after = after.trim_start_matches(is_word);
        }
        match after.chars().next() {
            Some(next) if !" \t\r\n.,|:()".contains(next) && !after.starts_with(self.right) => {
                Err(format!("bad character {}", describe(next)))
            }
            _ => Ok(self.rest.len() - after.len()),
        }
    }

    fn quoted(&self) -> Option<usize> {
        let mut bytes = self.rest.bytes().take_while(|&byte| byte != b'\n').enumerate();
        let (_, mark) = bytes.next()?;
        loop {
            match bytes.next()? {
                (_, b'\\') => drop(bytes.next()?),
                (index, byte) if byte == mark => return Some(index + 1),
                _ => {}
            }
        }
    }

    fn skip(&mut self, length: usize) {
        self.rest = &self.rest[length..];
    }

    fn take(&mut self, kind: TokenKind, length: usize) -> Token<'a> {
        let (offset, text) = (self.source.len() - self.rest.len(), &self.rest[..length]);
        self.skip(length);
        Token { kind, text, offset, after_space: false }
    }

    fn invalid(&mut self, problem: String) -> Token<'a> {
        self.problem = problem;
        self.action = None;
        self.take(TokenKind::Invalid, self.rest.len())
    }
}

pub fn is_word(rune: char) -> bool {
    rune == '_' || unicode::is_letter(rune) || unicode::is_digit(rune)
}

fn classify(word: &str) -> TokenKind {
    match word {
        "block" | "break" | "continue" | "define" | "else" | "end" | "if" | "nil" | "range"
        | "template" | "with" => TokenKind::Keyword,
        "true" | "false" => TokenKind::Bool,
        _ => TokenKind::Identifier,
    }
}

/// A character as `%#U` prints it.
fn describe(rune: char) -> String {
    let code = format!("U+{:04X}", u32::from(rune));
    if unicode::is_print(rune) { format!("{code} '{rune}'") } else { code }
}
