//! Builds the tree from tokens, by recursive descent.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::cursor::Mark;
use super::scanner::Scanner;
use super::token::Kind::{self, *};
use super::token::Token;
use super::tree::{Content, Node, NodeId, Tree};
use crate::{Dialect, Error, ErrorKind, MAX_DEPTH};

const CORE_PREFIX: &str = "tag:yaml.org,2002:";
const EMPTY: Content = Content::Scalar { text: Cow::Borrowed(""), plain: true };

/// How many bytes `%TAG` prefixes may add to a document's tags.
const MAX_PREFIX_BYTES: usize = crate::MAX_ALIASED_BYTES;

pub fn first_document<'a>(scanner: &mut Scanner<'a>) -> Result<Tree<'a>, Error> {
    let mut parser = Parser {
        scanner,
        nodes: Vec::new(),
        anchors: BTreeMap::new(),
        prefixes: BTreeMap::new(),
        prefix_bytes: 0,
        depth: 0,
    };
    parser.document()?;
    Ok(Tree { nodes: parser.nodes, text: scanner.cursor.text, dialect: scanner.cursor.dialect })
}

struct Parser<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    nodes: Vec<Node<'a>>,
    anchors: BTreeMap<Cow<'a, str>, NodeId>,
    prefixes: BTreeMap<&'a str, Cow<'a, str>>,
    prefix_bytes: usize,
    depth: usize,
}

/// Where a node stands, which decides the collections that it may be.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Flow,
    Block,
    /// In a block mapping, a sequence needs no indentation of its own.
    BlockMapping,
}

impl<'a> Parser<'_, 'a> {
    fn document(&mut self) -> Result<(), Error> {
        match self.scanner.peek()? {
            (StreamEnd, _) => _ = self.push(Mark::default(), EMPTY),
            (VersionDirective | TagDirective | DocumentStart, _) => {
                let start = self.prologue()?;
                let ends = [VersionDirective, TagDirective, DocumentStart, DocumentEnd, StreamEnd];
                self.node_unless(&ends, start, Context::Block)?;
            }
            _ => _ = self.node(Context::Block)?,
        }
        // Go scans the token after the document, but takes any.
        self.scanner.peek().map(drop)
    }

    /// Reads the directives and the `---` after them.
    fn prologue(&mut self) -> Result<Mark, Error> {
        let mut has_version = false;
        loop {
            let Token { kind, start, text, handle } = self.scanner.take()?;
            let problem = match kind {
                DocumentStart => return Ok(start),
                VersionDirective if has_version => "found duplicate %YAML directive",
                VersionDirective if text != "1.1" => "found incompatible YAML document",
                VersionDirective => {
                    has_version = true;
                    continue;
                }
                TagDirective => match self.prefixes.insert(handle, text) {
                    Some(_) => "found duplicate %TAG directive",
                    None => continue,
                },
                _ => "did not find expected <document start>",
            };
            return Err(self.scanner.cursor.grammar_error(start, start, problem));
        }
    }

    fn node(&mut self, context: Context) -> Result<NodeId, Error> {
        let (kind, start) = self.scanner.peek()?;
        if kind == Alias {
            return self.alias();
        }
        let id = self.push(start, EMPTY);
        let has_properties = self.properties(id)?;
        let (kind, at) = self.scanner.peek()?;
        self.nodes[id].content = match kind {
            Plain | Text => {
                Content::Scalar { text: self.scanner.take()?.text, plain: kind == Plain }
            }
            Dash if context == Context::BlockMapping => {
                self.nested(at, Self::unindented_sequence)?
            }
            BlockSequenceStart if context != Context::Flow => {
                self.nested(at, Self::block_sequence)?
            }
            BlockMappingStart if context != Context::Flow => {
                self.nested(at, Self::block_mapping)?
            }
            FlowSequenceStart => self.nested(at, Self::flow_sequence)?,
            FlowMappingStart => self.nested(at, Self::flow_mapping)?,
            _ if has_properties => EMPTY,
            _ => return Err(self.misplaced(start, "did not find expected node content")),
        };
        Ok(id)
    }

    /// A node, or an empty one at `start` if one of `ends` comes first.
    fn node_unless(
        &mut self,
        ends: &[Kind],
        start: Mark,
        context: Context,
    ) -> Result<NodeId, Error> {
        if ends.contains(&self.scanner.peek()?.0) {
            return Ok(self.push(start, EMPTY));
        }
        self.node(context)
    }

    fn alias(&mut self) -> Result<NodeId, Error> {
        let Token { start, text: name, .. } = self.scanner.take()?;
        let Some(&target) = self.anchors.get(&name) else {
            let problem = format!("unknown anchor '{name}' referenced");
            return Err(Error::new(
                ErrorKind::Content,
                problem,
                self.scanner.cursor.position(start),
            ));
        };
        Ok(self.push(start, Content::Alias { name, target }))
    }

    /// Reads a node's anchor and tag, in either order, and tells whether it has any.
    fn properties(&mut self, id: NodeId) -> Result<bool, Error> {
        let (mut anchored, mut tag) = (false, None);
        loop {
            match self.scanner.peek()?.0 {
                Anchor if !anchored => {
                    self.anchors.insert(self.scanner.take()?.text, id);
                    anchored = true;
                }
                Tag if tag.is_none() => tag = Some(self.scanner.take()?),
                _ => break,
            }
        }
        let Some(tag) = tag else { return Ok(anchored) };
        self.nodes[id].tag = Some(self.expand(&tag, self.nodes[id].start)?.into());
        Ok(true)
    }

    fn expand(&mut self, tag: &Token, node: Mark) -> Result<String, Error> {
        let cursor = &self.scanner.cursor;
        let prefix = match (self.prefixes.get(tag.handle), tag.handle) {
            (Some(prefix), _) => prefix,
            (None, "" | "!") => tag.handle,
            (None, "!!") => CORE_PREFIX,
            _ => return Err(cursor.grammar_error(node, tag.start, "found undefined tag handle")),
        };
        self.prefix_bytes += prefix.len();
        if self.prefix_bytes > MAX_PREFIX_BYTES {
            let problem = format!("tag prefixes repeat more than {} MiB", MAX_PREFIX_BYTES >> 20);
            return Err(Error::new(ErrorKind::Limit, problem, cursor.position(tag.start)));
        }
        let full = format!("{prefix}{}", tag.text);
        Ok(match full.strip_prefix(CORE_PREFIX) {
            Some(name) => format!("!!{name}"),
            // v2 does not take a verbatim `!!int` for YAML's own.
            None if cursor.dialect == Dialect::V2 && full.starts_with("!!") => format!("!<{full}>"),
            None => full,
        })
    }

    fn nested(
        &mut self,
        start: Mark,
        parse: fn(&mut Self) -> Result<Content<'a>, Error>,
    ) -> Result<Content<'a>, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::too_deep(self.scanner.cursor.position(start)));
        }
        self.depth += 1;
        let content = parse(self);
        self.depth -= 1;
        content
    }

    fn block_sequence(&mut self) -> Result<Content<'a>, Error> {
        let start = self.scanner.take()?.start;
        let items = self.dashed_items(&[Dash, BlockEnd])?;
        self.expect(BlockEnd, start, "did not find expected '-' indicator")?;
        Ok(items)
    }

    fn unindented_sequence(&mut self) -> Result<Content<'a>, Error> {
        self.dashed_items(&[Dash, Key, Colon, BlockEnd])
    }

    fn dashed_items(&mut self, ends: &[Kind]) -> Result<Content<'a>, Error> {
        let mut items = Vec::new();
        while let Some(dash) = self.accept(Dash)? {
            items.push(self.node_unless(ends, dash, Context::Block)?);
        }
        Ok(Content::Sequence(items))
    }

    fn block_mapping(&mut self) -> Result<Content<'a>, Error> {
        let start = self.scanner.take()?.start;
        let ends = [Key, Colon, BlockEnd];
        let mut entries = Vec::new();
        while let Some(at) = self.accept(Key)? {
            let key = self.node_unless(&ends, at, Context::BlockMapping)?;
            entries.push((key, self.value(key, &ends, Context::BlockMapping)?));
        }
        self.expect(BlockEnd, start, "did not find expected key")?;
        Ok(Content::Mapping(entries))
    }

    /// The value of `key`: empty unless a colon and a node follow.
    fn value(&mut self, key: NodeId, ends: &[Kind], context: Context) -> Result<NodeId, Error> {
        match self.accept(Colon)? {
            Some(colon) => self.node_unless(ends, colon, context),
            None => Ok(self.push(self.nodes[key].start, EMPTY)),
        }
    }

    fn flow_sequence(&mut self) -> Result<Content<'a>, Error> {
        let problem = "did not find expected ',' or ']'";
        let items = self.flow_entries(FlowSequenceEnd, problem, |parser| {
            let Some(start) = parser.accept(Key)? else { return parser.node(Context::Flow) };
            let pair = parser.nested(start, Self::single_pair)?;
            Ok(parser.push(start, pair))
        });
        items.map(Content::Sequence)
    }

    /// The mapping in `[a: b]`.
    fn single_pair(&mut self) -> Result<Content<'a>, Error> {
        let key = match self.scanner.peek()? {
            // Go swallows the token that shows the key to be empty, even a closing bracket.
            (Colon | Comma | FlowSequenceEnd, at) => {
                self.scanner.take().map(|_| self.push(at, EMPTY))
            }
            _ => self.node(Context::Flow),
        }?;
        Ok(Content::Mapping(vec![(
            key,
            self.value(key, &[Comma, FlowSequenceEnd], Context::Flow)?,
        )]))
    }

    fn flow_mapping(&mut self) -> Result<Content<'a>, Error> {
        let problem = "did not find expected ',' or '}'";
        let entries = self.flow_entries(FlowMappingEnd, problem, |parser| {
            if parser.accept(Key)?.is_none() {
                let key = parser.node(Context::Flow)?;
                return Ok((key, parser.push(parser.nodes[key].start, EMPTY)));
            }
            let (_, at) = parser.scanner.peek()?;
            let key = parser.node_unless(&[Colon, Comma, FlowMappingEnd], at, Context::Flow)?;
            Ok((key, parser.value(key, &[Comma, FlowMappingEnd], Context::Flow)?))
        });
        entries.map(Content::Mapping)
    }

    fn flow_entries<T>(
        &mut self,
        end: Kind,
        problem: &str,
        entry: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let start = self.scanner.take()?.start;
        let mut entries = Vec::new();
        while self.accept(end)?.is_none() {
            entries.push(entry(self)?);
            if self.scanner.peek()?.0 != end {
                self.expect(Comma, start, problem)?;
            }
        }
        Ok(entries)
    }

    fn accept(&mut self, kind: Kind) -> Result<Option<Mark>, Error> {
        if self.scanner.peek()?.0 != kind {
            return Ok(None);
        }
        self.scanner.take().map(|token| Some(token.start))
    }

    fn expect(&mut self, kind: Kind, node: Mark, problem: &str) -> Result<(), Error> {
        self.accept(kind)?.map(drop).ok_or_else(|| self.misplaced(node, problem))
    }

    /// The error for the next token.
    fn misplaced(&mut self, node: Mark, problem: &str) -> Error {
        match self.scanner.peek() {
            Ok((_, token)) => self.scanner.cursor.grammar_error(node, token, problem),
            Err(error) => error,
        }
    }

    fn push(&mut self, start: Mark, content: Content<'a>) -> NodeId {
        self.nodes.push(Node { start, tag: None, content });
        self.nodes.len() - 1
    }
}
