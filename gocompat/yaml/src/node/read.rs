//! The parser drops comments and quotes, so they are read from the text around its nodes.

use super::{Body, Node};
use crate::syntax::{Content, NodeId, Source, Tree};
use crate::{Dialect, Error, Position};

pub fn document(yaml: &str) -> Result<Node, Error> {
    let text = yaml.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let source = Source::new(text.as_bytes());
    let tree = source.parse(Dialect::V3)?;
    let mut reader = Reader { tree: &tree, text: &text, end: 0 };
    let mut root = reader.node(Tree::ROOT, false);
    let rest = &text[reader.end..];
    let is_between_documents = |line: &&str| line.starts_with("---") || line.starts_with("...");
    let rest: Vec<_> = rest
        .split('\n')
        .skip(usize::from(reader.end > 0))
        .take_while(|line| !is_between_documents(line))
        .collect();
    root.comments.below = comment_lines(&rest);
    root.comments.below.pop_if(|line| line.is_empty());
    Ok(root)
}

struct Reader<'a> {
    tree: &'a Tree<'a>,
    text: &'a str,
    /// Of the last scalar or flow collection.
    end: usize,
}

impl Reader<'_> {
    fn node(&mut self, id: NodeId, in_flow: bool) -> Node {
        let start = self.tree[id].start.offset.min(self.text.len());
        let content = &self.tree[id].content;
        let (properties, at) = self.properties(id, start);
        let is_flow =
            self.text[at..].starts_with(['[', '{']) && !matches!(content, Content::Scalar { .. });
        let position = Some(Position {
            line: self.tree[id].start.line + 1,
            column: self.tree[id].start.column + 1,
        });
        let mut node = Node { properties, is_flow, position, ..Node::default() };
        let in_flow = in_flow || is_flow;
        node.body = match content {
            Content::Scalar { text, plain: true } if text.is_empty() => Body::Empty,
            Content::Scalar { text, .. } => self.scalar(text, at, &mut node),
            Content::Alias { name, .. } => {
                self.end = at + 1 + name.len();
                Body::Alias(name.to_string())
            }
            Content::Sequence(items) => Body::List(self.members(
                items,
                in_flow,
                |reader, item| reader.node(*item, in_flow),
                |it| *it,
                |it| it,
            )),
            Content::Mapping(entries) => Body::Map(self.members(
                entries,
                in_flow,
                |reader, (key, value)| (reader.node(*key, in_flow), reader.node(*value, in_flow)),
                |(key, _)| *key,
                |(key, _)| key,
            )),
        };
        if is_flow {
            let from = self.end.max(at);
            self.end = self.text[from..].find([']', '}']).map_or(from, |close| from + close + 1);
        }
        if is_flow || matches!(node.body, Body::Scalar { .. } | Body::Alias(_)) {
            node.comments.beside = node.comments.beside.or_else(|| self.comment_after(self.end));
        }
        node
    }

    /// Reads a collection's members, and gives each the comment lines that stand before it.
    fn members<T, M>(
        &mut self,
        all: &[T],
        in_flow: bool,
        read: impl Fn(&mut Self, &T) -> M,
        first_id: impl Fn(&T) -> NodeId,
        first_node: impl Fn(&mut M) -> &mut Node,
    ) -> Vec<M> {
        let mut members: Vec<M> = Vec::new();
        for each in all {
            let start = self.tree[first_id(each)].start.offset.clamp(self.end, self.text.len());
            let gap: Vec<_> =
                self.text[self.end..start].split('\n').skip(usize::from(self.end > 0)).collect();
            let mut above = if in_flow {
                Vec::new()
            } else {
                comment_lines(&gap[..gap.len().saturating_sub(1)])
            };
            // A comment that is indented further than this member is parted from it too.
            let depth = |line: &str| line.len() - line.trim_start().len();
            if let ([.., comment, own], false) =
                (&gap[..], members.is_empty() || above.iter().any(String::is_empty))
                && !above.is_empty()
                && depth(comment) > depth(own)
                && own.trim().is_empty()
            {
                above.push(String::new());
            }
            // A block that an empty line parts from this member, but not from the last, is the last's.
            if let (Some(last), Some(blank)) =
                (members.last_mut(), above.iter().position(String::is_empty))
                && blank > 0
            {
                first_node(last).comments.below = above.drain(..=blank).collect();
            }
            above.drain(..above.iter().take_while(|line| line.is_empty()).count());
            above.pop_if(|line| line.is_empty() && !members.is_empty());
            self.end = start;
            let mut member = read(self, each);
            first_node(&mut member).comments.above = above;
            members.push(member);
        }
        members
    }

    fn scalar(&mut self, text: &str, at: usize, node: &mut Node) -> Body {
        let source = &self.text[at..];
        let (written, length) = match source.as_bytes().first() {
            Some(&mark @ (b'"' | b'\'')) => {
                let length = quoted_length(source.as_bytes(), mark);
                let is_one_line = !source[..length].contains('\n');
                (
                    if is_one_line { source[..length].into() } else { go_strconv::quote(text) },
                    length,
                )
            }
            Some(b'|' | b'>') => {
                let header = source.split([' ', '\n']).next().unwrap_or_default();
                node.comments.beside = self.comment_after(at + header.len());
                let (lines, length) = block_lines(source, text);
                match header.starts_with('>')
                    && !header.contains(char::is_numeric)
                    && !header.contains('+')
                {
                    true => (folded(header, text), length),
                    false if header.contains(char::is_numeric) || header.contains('+') => {
                        (Node::string(text).written().into(), length)
                    }
                    false => ([&[header], &lines[..]].concat().join("\n"), length),
                }
            }
            _ => {
                let pass = |from: usize, word: &str| {
                    source[from..].find(word).map_or(from, |at| from + at + word.len())
                };
                let written = if text.contains('\n') {
                    Node::string(text).written().into()
                } else {
                    text.into()
                };
                (written, text.split_whitespace().fold(0, pass))
            }
        };
        self.end = at + length;
        Body::Scalar { text: text.into(), written }
    }

    /// The anchor and tag, and where the content starts. Those of a block map's first key are the key's.
    fn properties(&self, id: NodeId, start: usize) -> (String, usize) {
        let limit = match &self.tree[id].content {
            Content::Mapping(entries) => {
                entries.first().map(|(key, _)| self.tree[*key].start.offset)
            }
            _ => None,
        };
        let (mut words, mut at) = (Vec::new(), start);
        while self.text[at..].starts_with(['&', '!']) && limit.is_none_or(|limit| at < limit) {
            let word = self.text[at..].split([' ', '\n']).next().unwrap_or_default();
            words.push(word);
            at = self.text.len() - self.text[at + word.len()..].trim_start().len();
        }
        (words.join(" "), at)
    }

    /// A key's comment stands after its colon.
    fn comment_after(&self, offset: usize) -> Option<String> {
        let line = self.text[offset..].split('\n').next()?.trim_start_matches([' ', '\t', ':']);
        line.starts_with('#').then(|| line.into())
    }
}

/// The comments among lines that hold no content, with one empty line for each run of them.
fn comment_lines(lines: &[&str]) -> Vec<String> {
    let lines = lines
        .iter()
        .map(|line| line.trim_start())
        .filter(|line| line.is_empty() || line.starts_with('#'));
    let mut lines: Vec<_> = lines.map(String::from).collect();
    lines.dedup_by(|next, last| next.is_empty() && last.is_empty());
    lines
}

fn quoted_length(source: &[u8], mark: u8) -> usize {
    let mut at = 1;
    loop {
        at += match &source[at.min(source.len())..] {
            [b'\\', _, ..] if mark == b'"' => 2,
            [b'\'', b'\'', ..] if mark == b'\'' => 2,
            [first, ..] if *first != mark => 1,
            _ => return (at + 1).min(source.len()),
        };
    }
}

/// A block scalar's lines without their indentation, and the length of its source.
fn block_lines<'a>(source: &'a str, text: &str) -> (Vec<&'a str>, usize) {
    let mut lines = source.split('\n');
    let header = lines.next().unwrap_or_default();
    let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let is_blank = |line: &&str| line.trim().is_empty();
    let firsts =
        lines.clone().find(|line| !is_blank(line)).zip(text.lines().find(|line| !is_blank(line)));
    let Some(depth) =
        firsts.map(|(written, read)| indentation(written).saturating_sub(indentation(read)))
    else {
        return (Vec::new(), header.len());
    };
    let mut lines: Vec<_> =
        lines.take_while(|line| is_blank(line) || indentation(line) >= depth).collect();
    while lines.pop_if(|line| is_blank(line)).is_some() {}
    let length = header.len() + lines.iter().map(|line| line.len() + 1).sum::<usize>();
    (lines.into_iter().map(|line| line.get(depth..).unwrap_or_default()).collect(), length)
}

/// go-yaml doubles each line break that folding would otherwise turn into a space, even the last.
fn folded(header: &str, text: &str) -> String {
    let mut written = header.to_owned();
    for line in text.split_inclusive('\n') {
        let content = line.trim_end_matches('\n');
        let is_doubled =
            content != line && !content.is_empty() && !content.starts_with([' ', '\t']);
        written += &format!("\n{content}{}", if is_doubled { "\n" } else { "" });
    }
    written
}
