//! Parsing what is inside an action.

use go_strconv::quote;

use super::lexer::{Token, TokenKind};
use super::parser::{Parser, Result};
use super::{Base, Callee, Command, Number, Pipeline, Term};
use crate::{Limit, builtins, limits};

impl<'a> Parser<'a> {
    /// Reads a pipeline and the delimiter or parenthesis that ends it.
    pub fn pipeline(&mut self, context: &str) -> Result<Pipeline> {
        let offset = self.next.offset;
        let (variables, commands) = Default::default();
        let mut pipeline = Pipeline { offset, variables, assigns: false, commands };
        self.declarations(&mut pipeline, context)?;
        while !self.at_pipeline_end() {
            let offset = self.next.offset;
            let head = self.term()?.ok_or_else(|| self.unexpected(context))?;
            pipeline.commands.push(Command { offset, head, arguments: self.arguments()? });
        }
        let end = self.advance();
        if pipeline.commands.is_empty() {
            return Err(self.error(end, format!("missing value for {context}")));
        }
        if let Some(index) = pipeline.commands[1..].iter().position(|c| is_constant(&c.head)) {
            let message = format!("non executable command in pipeline stage {}", index + 2);
            return Err(self.error(end, message));
        }
        Ok(pipeline)
    }

    /// The lexer balances parentheses, so whichever end comes is the right one.
    fn at_pipeline_end(&self) -> bool {
        self.next.kind == TokenKind::Close || self.next.is(")")
    }

    fn declarations(&mut self, pipeline: &mut Pipeline, context: &str) -> Result {
        while self.next.kind == TokenKind::Variable {
            let (variable, operator) = (self.next, self.second());
            if !(operator.is(":=") || operator.is("=") || operator.is(",")) {
                return self.check_declared(variable, operator);
            }
            self.advance();
            self.advance();
            self.declare(variable)?;
            pipeline.variables.push(variable.text.into());
            pipeline.assigns = operator.is("=");
            if !operator.is(",") {
                break;
            }
            if context != "range" || pipeline.variables.len() > 1 {
                return Err(self.error(operator, format!("too many declarations in {context}")));
            }
            if self.next.kind != TokenKind::Variable && !self.at_pipeline_end() {
                return Err(self.error(self.next, "range can only initialize variables"));
            }
        }
        Ok(())
    }

    fn check_declared(&self, variable: Token, blamed: Token) -> Result {
        if self.is_declared(variable.text) {
            return Ok(());
        }
        Err(self.error(blamed, format!("undefined variable {}", quote(variable.text))))
    }

    /// Reads the rest of a command, with the pipe that ends it.
    fn arguments(&mut self) -> Result<Vec<Term>> {
        let mut arguments = Vec::new();
        while self.next.after_space
            && let Some(argument) = self.term()?
        {
            arguments.push(argument);
        }
        if self.next.is("|") {
            self.advance();
        } else if !self.at_pipeline_end() {
            return Err(self.unexpected("operand"));
        }
        Ok(arguments)
    }

    fn term(&mut self) -> Result<Option<Term>> {
        let first = self.next;
        let base = if first.is("(") { Some(self.parenthesized()?) } else { self.simple_base()? };
        let Some(base) = base else { return Ok(None) };
        let mut term = Term { offset: first.offset, base, fields: Vec::new() };
        if first.kind == TokenKind::Field {
            term.fields.push(first.text[1..].into());
        }
        if self.at_adjoining_field() {
            if is_constant(&term) {
                let message = format!("unexpected . after term {}", quote(first.text));
                return Err(self.error(self.next, message));
            }
            // Go places a chain at its first link, not at its start.
            term.offset = self.next.offset;
            while self.at_adjoining_field() {
                term.fields.push(self.advance().text[1..].into());
            }
        }
        Ok(Some(term))
    }

    fn at_adjoining_field(&self) -> bool {
        self.next.kind == TokenKind::Field && !self.next.after_space
    }

    fn parenthesized(&mut self) -> Result<Base> {
        let open = self.advance();
        if self.parentheses == limits::PARENTHESES {
            return Err(self.error(open, Limit::Parentheses));
        }
        self.parentheses += 1;
        let pipeline = self.pipeline("parenthesized pipeline")?;
        self.parentheses -= 1;
        Ok(Base::Pipeline(pipeline.into()))
    }

    fn simple_base(&mut self) -> Result<Option<Base>> {
        let token = self.next;
        let base = match token.kind {
            TokenKind::Field => Base::Dot,
            _ if token.is(".") => Base::Dot,
            _ if token.is("nil") => Base::Nil,
            TokenKind::Bool => Base::Bool(token.text == "true"),
            TokenKind::Number | TokenKind::Rune => {
                let parse =
                    if token.kind == TokenKind::Rune { Number::rune } else { Number::parse };
                Base::Number(parse(token.text).map_err(|cause| self.error(token, cause))?.into())
            }
            TokenKind::String => {
                Base::String { value: self.unquote(token)?, literal: token.text.into() }
            }
            TokenKind::Variable => {
                self.check_declared(token, token)?;
                Base::Variable(token.text.into())
            }
            TokenKind::Identifier => self.function(token)?,
            _ if self.is_shadowed_keyword(token) => self.function(token)?,
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(base))
    }

    /// `break` and `continue` came late to Go, so a function of that name wins.
    pub fn is_shadowed_keyword(&self, token: Token) -> bool {
        (token.is("break") || token.is("continue")) && (self.functions)(token.text).is_some()
    }

    fn function(&self, token: Token) -> Result<Base> {
        let Token { text: name, offset, .. } = token;
        match (self.functions)(name).or_else(|| builtins::function(name)) {
            Some(function) => {
                Ok(Base::Function(Callee { offset, name: name.into(), function }.into()))
            }
            None => Err(self.error(token, format!("function {} not defined", quote(name)))),
        }
    }
}

fn is_constant(term: &Term) -> bool {
    term.fields.is_empty()
        && !matches!(term.base, Base::Variable(_) | Base::Function(_) | Base::Pipeline(_))
}
