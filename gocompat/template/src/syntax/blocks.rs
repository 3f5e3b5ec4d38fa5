//! Parsing actions into nested blocks.

use std::mem;

use super::lexer::{Token, TokenKind};
use super::parser::{Parser, Result};
use super::{BlockId, Control, Include, Keyword, Node, Pipeline, Program};
use crate::{Functions, Options, Str};

pub fn parse(source: &str, options: &Options, functions: &Functions) -> Result<Program> {
    let mut builder = Builder {
        parser: Parser::new(source, options, functions),
        program: Program::default(),
        nodes: Vec::new(),
        open: Vec::new(),
        loops: 0,
    };
    loop {
        match builder.parser.next.kind {
            TokenKind::Text => builder.nodes.push(Node::Text(builder.parser.advance().text.into())),
            TokenKind::Open => builder.action()?,
            TokenKind::End => return builder.finish(options.name.into()),
            _ => return Err(builder.parser.unexpected("input")),
        }
    }
}

struct Builder<'a> {
    parser: Parser<'a>,
    program: Program,
    /// The innermost open block.
    nodes: Vec<Node>,
    /// What waits for an `{{end}}`, each with the block that it interrupts.
    open: Vec<(Construct<'a>, Vec<Node>)>,
    /// How many bodies of a `range` are open.
    loops: usize,
}

enum Construct<'a> {
    Control {
        keyword: Keyword,
        pipeline: Pipeline,
        /// Set once `{{else}}` has been read.
        body: Option<BlockId>,
        /// Whether `else if` or `else with` opened it, so that its end is its parent's too.
        chained: bool,
        outer_variables: usize,
    },
    Definition {
        name: Str,
        /// The call that a `block` leaves in its place.
        include: Option<Include>,
        outer_variables: Vec<&'a str>,
        outer_loops: usize,
    },
}

impl<'a> Builder<'a> {
    fn action(&mut self) -> Result {
        self.parser.action_start = Some(self.parser.advance().offset);
        let first = self.parser.next;
        let is_keyword =
            first.kind == TokenKind::Keyword && !self.parser.is_shadowed_keyword(first);
        match if is_keyword { first.text } else { "" } {
            "if" => return self.control(Keyword::If, false),
            "range" => return self.control(Keyword::Range, false),
            "with" => return self.control(Keyword::With, false),
            "else" => self.otherwise()?,
            "end" => self.end()?,
            "break" => self.jump(Node::Break, "{{break}}")?,
            "continue" => self.jump(Node::Continue, "{{continue}}")?,
            "define" if self.open.is_empty() => self.define()?,
            "block" => self.block()?,
            "template" => self.include()?,
            _ => self.nodes.push(Node::Action(self.parser.pipeline("command")?)),
        }
        self.parser.action_start = None;
        Ok(())
    }

    fn control(&mut self, keyword: Keyword, chained: bool) -> Result {
        let outer_variables = self.parser.variables.len();
        let context = self.parser.advance().text;
        let pipeline = self.parser.pipeline(context)?;
        self.loops += usize::from(keyword == Keyword::Range);
        self.begin(Construct::Control { keyword, pipeline, body: None, chained, outer_variables });
        Ok(())
    }

    fn otherwise(&mut self) -> Result {
        self.parser.advance();
        let next = self.parser.next;
        if !next.is("if") && !next.is("with") {
            self.parser.expect(TokenKind::Close, "else")?;
        }
        let block = self.seal();
        let problem = match self.open.last_mut() {
            Some((Construct::Control { keyword, body: body @ None, .. }, _)) => {
                *body = Some(block);
                self.parser.action_start = None;
                match *keyword {
                    Keyword::If if next.is("if") => self.control(Keyword::If, true)?,
                    Keyword::With if next.is("with") => self.control(Keyword::With, true)?,
                    other => self.loops -= usize::from(other == Keyword::Range),
                }
                return Ok(());
            }
            Some((Construct::Control { .. }, _)) => "expected end; found {{else}}",
            Some((Construct::Definition { include: None, .. }, _)) => {
                "unexpected {{else}} in define clause"
            }
            Some(_) => "unexpected {{else}} in block clause",
            None => "unexpected {{else}}",
        };
        Err(self.parser.error(next, problem))
    }

    fn end(&mut self) -> Result {
        self.parser.advance();
        let close = self.parser.expect(TokenKind::Close, "end")?;
        loop {
            let last = self.seal();
            let Some((construct, outer)) = self.open.pop() else {
                return Err(self.parser.error(close, "unexpected {{end}}"));
            };
            self.nodes = outer;
            match construct {
                Construct::Control { keyword, pipeline, body, chained, outer_variables } => {
                    self.parser.variables.truncate(outer_variables);
                    self.loops -= usize::from(keyword == Keyword::Range && body.is_none());
                    let (body, otherwise) = body.map_or((last, None), |body| (body, Some(last)));
                    self.nodes.push(Node::Control(Control { keyword, pipeline, body, otherwise }));
                    if !chained {
                        return Ok(());
                    }
                }
                Construct::Definition { name, include, outer_variables, outer_loops } => {
                    (self.parser.variables, self.loops) = (outer_variables, outer_loops);
                    self.nodes.extend(include.map(Node::Include));
                    return self.register(name, last, close).map(drop);
                }
            }
        }
    }

    fn jump(&mut self, node: Node, action: &str) -> Result {
        self.parser.advance();
        let close = self.parser.expect(TokenKind::Close, action)?;
        if self.loops == 0 {
            return Err(self.parser.error(close, format!("{action} outside {{{{range}}}}")));
        }
        self.nodes.push(node);
        Ok(())
    }

    fn define(&mut self) -> Result {
        self.parser.action_start = None;
        let Include { name, .. } = self.template_name("define clause")?;
        self.parser.expect(TokenKind::Close, "define clause")?;
        self.begin_definition(name, None);
        Ok(())
    }

    fn block(&mut self) -> Result {
        let mut include = self.template_name("block clause")?;
        include.pipeline = Some(self.parser.pipeline("block clause")?);
        self.begin_definition(include.name.clone(), Some(include));
        Ok(())
    }

    fn include(&mut self) -> Result {
        let mut include = self.template_name("template clause")?;
        if self.parser.next.kind == TokenKind::Close {
            self.parser.advance();
        } else {
            include.pipeline = Some(self.parser.pipeline("template clause")?);
        }
        self.nodes.push(Node::Include(include));
        Ok(())
    }

    /// Reads a keyword and the name after it.
    fn template_name(&mut self, context: &str) -> Result<Include> {
        self.parser.advance();
        let token = self.parser.expect(TokenKind::String, context)?;
        Ok(Include { offset: token.offset, name: self.parser.unquote(token)?, pipeline: None })
    }

    fn begin_definition(&mut self, name: Str, include: Option<Include>) {
        let outer_variables = mem::take(&mut self.parser.variables);
        let outer_loops = mem::take(&mut self.loops);
        self.begin(Construct::Definition { name, include, outer_variables, outer_loops });
    }

    fn begin(&mut self, construct: Construct<'a>) {
        self.open.push((construct, mem::take(&mut self.nodes)));
    }

    fn seal(&mut self) -> BlockId {
        self.program.blocks.push(mem::take(&mut self.nodes));
        self.program.blocks.len() - 1
    }

    /// Defines `name` and returns its definition: one that is only white space yields to another.
    fn register(&mut self, name: Str, block: BlockId, end: Token) -> Result<BlockId> {
        let Program { blocks, definitions, .. } = &mut self.program;
        let is_blank = |block: BlockId| {
            blocks[block].iter().all(|node| matches!(node, Node::Text(t) if t.trim().is_empty()))
        };
        match definitions.get(&name) {
            Some(&earlier) if !is_blank(earlier) && is_blank(block) => Ok(earlier),
            Some(&earlier) if !is_blank(earlier) => {
                let message = format!("template: multiple definition of template {name:?}");
                Err(self.parser.error(end, message))
            }
            _ => {
                definitions.insert(name, block);
                Ok(block)
            }
        }
    }

    fn finish(mut self, name: Str) -> Result<Program> {
        if !self.open.is_empty() {
            return Err(self.parser.error(self.parser.next, "unexpected EOF"));
        }
        let block = self.seal();
        self.program.main = self.register(name, block, self.parser.next)?;
        Ok(self.program)
    }
}
