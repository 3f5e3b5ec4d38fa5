use super::lexer::{self, Token};
use super::{Access, Node};
use crate::builtins::ITERATORS;
use crate::{Error, Result, Value};

/// Go's limit on the nodes of a tree, here applied to tokens, of which brackets make more.
const MAX_TOKENS: usize = 30_000;
const MAX_DEPTH: usize = 200;
const COMPARISON: u16 = 20;
const ORDERINGS: [&str; 4] = ["<", ">", "<=", ">="];
const NEGATABLE: [&str; 5] = ["in", "matches", "contains", "startsWith", "endsWith"];

pub fn parse(source: &str) -> Result<Node> {
    let tokens = lexer::tokens(source)?;
    if tokens.len() > MAX_TOKENS {
        return Err(Error(format!("the expression has more than {MAX_TOKENS} tokens")));
    }
    let mut parser = Parser { source, tokens, next: 0, depth: 0, predicates: 0 };
    let node = parser.sequence()?;
    matches!(parser.peek(), Token::End).then_some(node).ok_or_else(|| parser.unexpected())
}

struct Parser<'a> {
    source: &'a str,
    tokens: Vec<(Token<'a>, usize)>,
    next: usize,
    depth: usize,
    /// How many enclose this place. Only inside one is there a `#`.
    predicates: usize,
}

fn precedence(operator: &str) -> Option<u16> {
    Some(match operator {
        "|" => 0,
        "or" | "||" => 10,
        "and" | "&&" => 15,
        "==" | "!=" => COMPARISON,
        _ if ORDERINGS.contains(&operator) || NEGATABLE.contains(&operator) => COMPARISON,
        ".." => 25,
        "+" | "-" => 30,
        "*" | "/" | "%" => 60,
        "**" | "^" => 100,
        "??" => 500,
        _ => return None,
    })
}

impl<'a> Parser<'a> {
    fn sequence(&mut self) -> Result<Node> {
        let mut nodes = vec![self.expression(0)?];
        while self.take(";") && !matches!(self.peek(), Token::End) {
            nodes.push(self.expression(0)?);
        }
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::Sequence(nodes) })
    }

    fn expression(&mut self, least: u16) -> Result<Node> {
        let outer = self.depth;
        self.descend()?;
        let node = match self.operator() {
            "let" if least == 0 => self.declaration(),
            "if" if least == 0 => self.branches(),
            _ if least == 0 => self.operations(0).and_then(|node| self.ternary(node)),
            _ => self.operations(least),
        };
        self.depth = outer;
        node
    }

    fn declaration(&mut self) -> Result<Node> {
        self.expect("let")?;
        let name = self.name()?;
        self.expect("=")?;
        let value = self.expression(0)?;
        self.expect(";")?;
        Ok(Node::Let(name.into(), [value, self.sequence()?].into()))
    }

    fn branches(&mut self) -> Result<Node> {
        self.expect("if")?;
        let (condition, then) = (self.expression(0)?.into(), Some(self.block()?.into()));
        self.expect("else")?;
        let otherwise = if self.operator() == "if" { self.expression(0) } else { self.block() };
        Ok(Node::Choice { condition, then, otherwise: otherwise?.into() })
    }

    fn block(&mut self) -> Result<Node> {
        self.expect("{")?;
        let node = self.sequence()?;
        self.expect("}").map(|()| node)
    }

    fn ternary(&mut self, condition: Node) -> Result<Node> {
        if !self.take("?") {
            return Ok(condition);
        }
        let then =
            (self.operator() != ":").then(|| self.expression(0).map(Box::new)).transpose()?;
        self.expect(":")?;
        Ok(Node::Choice {
            condition: condition.into(),
            then,
            otherwise: self.expression(0)?.into(),
        })
    }

    fn operations(&mut self, least: u16) -> Result<Node> {
        let (mut left, mut previous) = (self.primary()?, "");
        loop {
            let is_negated = self.operator() == "not";
            let operator = self.operator_at(self.next + usize::from(is_negated));
            if is_negated && !NEGATABLE.contains(&operator) {
                return Err(self.unexpected());
            }
            let Some(own) = precedence(operator).filter(|own| *own >= least) else {
                return Ok(left);
            };
            if previous == "??" && !matches!(operator, "??" | "|") {
                return Err(
                    self.error(format_args!("{operator} cannot follow ?? without brackets"))
                );
            }
            self.next += 1 + usize::from(is_negated);
            self.descend()?;
            left = self.operation(left, operator, own)?;
            if is_negated {
                left = Node::Unary("not", left.into());
            }
            previous = operator;
        }
    }

    fn operation(&mut self, left: Node, operator: &'static str, own: u16) -> Result<Node> {
        if operator == "|" {
            let name = self.name()?;
            return self.call(name, vec![left]);
        }
        let right = self.expression(if matches!(operator, "**" | "^") { own } else { own + 1 })?;
        if !ORDERINGS.contains(&operator) {
            return Ok(Node::Binary(operator, [left, right].into()));
        }
        let mut links = vec![(operator, right)];
        while let Some(next) = ORDERINGS.into_iter().find(|next| self.take(next)) {
            links.push((next, self.expression(own + 1)?));
        }
        Ok(Node::Comparisons(left.into(), links))
    }

    fn primary(&mut self) -> Result<Node> {
        if self.predicates > 0 && self.operator() == "." {
            return self.path(Node::Pointer(String::new()));
        }
        let node = match self.advance() {
            Token::Operator(sign @ ("not" | "!")) => Node::Unary(sign, self.expression(50)?.into()),
            Token::Operator(sign @ ("-" | "+")) => Node::Unary(sign, self.expression(90)?.into()),
            Token::Operator("(") => {
                // A bracket ends the reach of a `?.` inside it.
                let inner = Node::Sequence(vec![self.sequence()?]);
                self.expect(")").map(|()| inner)?
            }
            Token::Operator("#") if self.predicates > 0 => {
                let is_named = matches!(self.peek(), Token::Name(_));
                Node::Pointer(if is_named { self.name()?.into() } else { String::new() })
            }
            Token::Operator("::") => self.name().and_then(|name| self.call(name, Vec::new()))?,
            Token::Operator("[") => Node::List(self.until("]", |parser| parser.expression(0))?),
            Token::Operator("{") => Node::Map(self.until("}", Self::entry)?),
            Token::Name("true") => Node::Literal(true.into()),
            Token::Name("false") => Node::Literal(false.into()),
            Token::Name("nil") => Node::Literal(Value::Nil),
            Token::Name(name) if self.operator() == "(" => self.call(name, Vec::new())?,
            Token::Name(name) => Node::Variable(name.into()),
            Token::Number(digits) => Node::Literal(
                number(digits).ok_or_else(|| self.error(format_args!("bad number {digits}")))?,
            ),
            Token::Text(text) => Node::Literal(text),
            Token::Operator(_) | Token::End => {
                self.next -= 1;
                return Err(self.unexpected());
            }
        };
        self.path(node)
    }

    fn entry(&mut self) -> Result<(Node, Node)> {
        let key = match self.peek().clone() {
            Token::Operator("(") => self.expression(0)?,
            Token::Name(key) | Token::Number(key) => self.passing(Node::Literal(key.into())),
            Token::Text(key) => self.passing(Node::Literal(key)),
            _ => return Err(self.unexpected()),
        };
        self.expect(":")?;
        Ok((key, self.expression(0)?))
    }

    fn call(&mut self, name: &str, mut arguments: Vec<Node>) -> Result<Node> {
        let iterates = ITERATORS.contains(&name);
        let mut place = arguments.len();
        self.expect("(")?;
        arguments.extend(self.until(")", |parser| {
            place += 1;
            if iterates && place == 2 { parser.predicate() } else { parser.expression(0) }
        })?);
        Ok(if iterates { Node::Iterate } else { Node::Call }(name.into(), arguments))
    }

    fn predicate(&mut self) -> Result<Node> {
        self.predicates += 1;
        let node = if self.operator() == "{" { self.block() } else { self.expression(0) };
        self.predicates -= 1;
        node
    }

    fn path(&mut self, root: Node) -> Result<Node> {
        let mut steps = Vec::new();
        loop {
            let optional = self.take("?.");
            if self.take("[") {
                steps.push(self.subscript(optional)?);
            } else if optional || self.take(".") {
                steps.push(self.member(optional)?);
            } else {
                return Ok(if steps.is_empty() { root } else { Node::Path(root.into(), steps) });
            }
        }
    }

    fn member(&mut self, optional: bool) -> Result<Access> {
        let name = match *self.peek() {
            Token::Operator(word) if word.starts_with(char::is_alphabetic) => self.passing(word),
            _ => self.name()?,
        };
        if !self.take("(") {
            return Ok(Access::Member { key: Node::Literal(name.into()), optional });
        }
        let arguments = self.until(")", |parser| parser.expression(0))?;
        Ok(Access::Method { name: name.into(), arguments, optional })
    }

    fn subscript(&mut self, optional: bool) -> Result<Access> {
        let from = (self.operator() != ":").then(|| self.expression(0)).transpose()?;
        let access = match (self.take(":"), from) {
            (false, Some(key)) => Access::Member { key, optional },
            (_, from) => Access::Slice(
                from,
                (self.operator() != "]").then(|| self.expression(0)).transpose()?,
            ),
        };
        self.expect("]").map(|()| access)
    }

    /// Items between commas, of which the last may have one too.
    fn until<T>(
        &mut self,
        end: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.take(end) {
            items.push(item(self)?);
            if self.operator() != end {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        let too_deep =
            || self.error(format_args!("the expression nests more than {MAX_DEPTH} deep"));
        (self.depth <= MAX_DEPTH).then_some(()).ok_or_else(too_deep)
    }

    fn peek(&self) -> &Token<'a> {
        self.tokens.get(self.next).map_or(&Token::End, |(token, _)| token)
    }

    fn advance(&mut self) -> Token<'a> {
        self.passing(self.peek().clone())
    }

    fn passing<T>(&mut self, value: T) -> T {
        self.next += 1;
        value
    }

    /// Empty if the next token is none.
    fn operator(&self) -> &'static str {
        self.operator_at(self.next)
    }

    fn operator_at(&self, place: usize) -> &'static str {
        if let Some((Token::Operator(operator), _)) = self.tokens.get(place) {
            operator
        } else {
            ""
        }
    }

    fn take(&mut self, operator: &str) -> bool {
        self.operator() == operator && self.passing(true)
    }

    fn expect(&mut self, operator: &str) -> Result<()> {
        self.take(operator).then_some(()).ok_or_else(|| self.unexpected())
    }

    fn name(&mut self) -> Result<&'a str> {
        if let Token::Name(name) = *self.peek() {
            Ok(self.passing(name))
        } else {
            Err(self.unexpected())
        }
    }

    fn unexpected(&self) -> Error {
        match self.peek() {
            Token::Name(text) | Token::Number(text) | Token::Operator(text) => {
                self.error(format_args!("unexpected {text}"))
            }
            Token::Text(_) => self.error("unexpected string"),
            Token::End => self.error("unexpected end of the expression"),
        }
    }

    fn error(&self, message: impl std::fmt::Display) -> Error {
        let offset = self.tokens.get(self.next).map_or(self.source.len(), |(_, offset)| *offset);
        lexer::located(message, self.source, offset)
    }
}

fn number(digits: &str) -> Option<Value> {
    let digits = digits.replace('_', "").to_lowercase();
    let radix = match digits.get(..2) {
        Some("0x") => 16,
        Some("0o") => 8,
        Some("0b") => 2,
        _ if digits.contains(['.', 'e']) => {
            return go_strconv::parse_float(&digits).ok().map(Value::Float);
        }
        _ => return digits.parse().ok().map(Value::Int),
    };
    i64::from_str_radix(&digits[2..], radix).ok().map(Value::Int)
}
