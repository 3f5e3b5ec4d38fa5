//! The parser's state, and its reading of tokens.

use super::lexer::{Lexer, Token, TokenKind};
use crate::error::Position;
use crate::{CallError, Error, Functions, Limit, Options, Phase, Str, limits};

pub type Result<T = ()> = std::result::Result<T, Error>;

pub struct Parser<'a> {
    name: &'a str,
    source: &'a str,
    lexer: Lexer<'a>,
    pub functions: &'a Functions<'a>,
    pub next: Token<'a>,
    /// Where the action began that a lexical error on a later line refers back to.
    pub action_start: Option<usize>,
    pub variables: Vec<&'a str>,
    pub parentheses: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, options: &Options<'a>, functions: &'a Functions<'a>) -> Self {
        let mut lexer = Lexer::new(source, options);
        Self {
            name: options.name,
            source,
            next: lexer.next(),
            lexer,
            functions,
            action_start: None,
            variables: Vec::new(),
            parentheses: 0,
        }
    }

    pub fn advance(&mut self) -> Token<'a> {
        std::mem::replace(&mut self.next, self.lexer.next())
    }

    /// The token after the next.
    pub fn second(&self) -> Token<'a> {
        self.lexer.clone().next()
    }

    pub fn expect(&mut self, kind: TokenKind, context: &str) -> Result<Token<'a>> {
        if self.next.kind == kind { Ok(self.advance()) } else { Err(self.unexpected(context)) }
    }

    pub fn unquote(&self, token: Token) -> Result<Str> {
        let text = go_strconv::unquote(token.text);
        text.map(Str::from).ok_or_else(|| self.error(token, "invalid syntax"))
    }

    pub fn is_declared(&self, variable: &str) -> bool {
        variable == "$" || self.variables.contains(&variable)
    }

    pub fn declare(&mut self, variable: Token<'a>) -> Result {
        if !self.is_declared(variable.text) {
            self.variables.push(variable.text);
        }
        if self.variables.len() > limits::VARIABLES {
            return Err(self.error(variable, Limit::Variables));
        }
        Ok(())
    }

    /// The error for a next token that does not belong in `context`.
    pub fn unexpected(&self, context: &str) -> Error {
        if self.next.kind != TokenKind::Invalid {
            return self.error(self.next, format!("unexpected {} in {context}", self.next));
        }
        let mut message = self.lexer.problem.clone();
        let line = |offset| Position::of(offset, self.source).line;
        let started = self.action_start.map(line).filter(|&start| start != line(self.next.offset));
        if let Some(line) = started {
            let place = if message.ends_with(" action") { "" } else { " in action" };
            message += &format!("{place} started at {}:{line}", self.name);
        }
        self.error(self.next, message)
    }

    /// Go gives the line of the last token that it has read, so the choice of `token` follows that.
    pub fn error(&self, token: Token, cause: impl Into<CallError>) -> Error {
        let position = Position::of(token.offset, self.source);
        let heading = format!("{}:{}", self.name, position.line);
        Error::new(Phase::Parse, position, heading, cause.into())
    }
}
