//! Files of several documents, cut and read as kubectl does it.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::syntax::{Source, Tree};
use crate::{Dialect, Error, ErrorKind, Position, json};

/// One document of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    pub value: Value,
    /// The line of the file on which its content starts, from 1.
    pub line: usize,
}

/// Reads YAML documents between `---` lines, or a stream of JSON values.
///
/// Empty documents are skipped. A broken one gives one error, and reading goes on after it.
pub fn documents(file: &[u8]) -> impl Iterator<Item = Result<Document, Error>> {
    let mut pieces = Pieces::new(file);
    let all = std::iter::from_fn(move || {
        Some(pieces.next()?.and_then(|Piece { body, origin }| {
            let read = match body {
                Body::Yaml(range) => read_yaml(&pieces.text[range]),
                Body::Json(range) => read_json(&pieces.text[range]),
            };
            let Document { value, line } = read.map_err(|error| error.offset_by(origin))?;
            Ok(Document { value, line: line + origin.line - 1 })
        }))
    });
    all.filter(|document| !matches!(document, Ok(Document { value: Value::Null, .. })))
}

fn read_yaml(text: &str) -> Result<Document, Error> {
    // kubectl reads by lines, and ends each with a line feed.
    let mut text = Cow::Borrowed(text);
    if text.contains('\r') || !text.ends_with('\n') {
        text = text.lines().flat_map(|line| [line, "\n"]).collect();
    }
    let source = Source::new(text.as_bytes());
    let tree = source.parse(Dialect::V2)?;
    Ok(Document { value: json::from_tree(&tree)?, line: tree.position(Tree::ROOT).line })
}

fn read_json(text: &str) -> Result<Document, Error> {
    let value = serde_json::from_str(text).map_err(|error| json_error(text, &error))?;
    Ok(Document { value, line: 1 })
}

fn json_error(text: &str, error: &serde_json::Error) -> Error {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let column = line.char_indices().take_while(|&(at, _)| at < error.column()).count().max(1);
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
    let problem = problem.replace("recursion limit exceeded", "exceeded max depth of 127");
    Error::new(
        ErrorKind::Stream,
        format!("json: {problem}"),
        Position { line: error.line(), column },
    )
}

/// The text of one document.
pub struct Piece {
    pub body: Body,
    pub origin: Position,
}

pub enum Body {
    Yaml(Range<usize>),
    Json(Range<usize>),
}

/// Cuts a file into documents.
pub struct Pieces<'a> {
    text: Cow<'a, str>,
    offset: usize,
    position: Position,
    /// How many JSON values were read; `None` once the file is taken for YAML.
    json_values: Option<usize>,
}

impl<'a> Pieces<'a> {
    pub fn new(file: &'a [u8]) -> Self {
        let text = decode(file);
        let json_values = text.trim_start().starts_with('{').then_some(0);
        Self { text, offset: 0, position: Position::START, json_values }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line on which the latest piece ended.
    pub fn last_line(&self) -> usize {
        self.position.line - usize::from(self.position.column == 1)
    }

    fn rest(&self) -> &str {
        &self.text[self.offset..]
    }

    fn advance(&mut self, bytes: usize) -> Range<usize> {
        let range = self.offset..self.offset + bytes;
        self.position = Position::after(&self.text[range.clone()]).offset_by(self.position);
        self.offset = range.end;
        range
    }

    fn next_yaml(&mut self) -> Result<Piece, Error> {
        let origin = self.position;
        let (length, separator) = first_yaml_document(self.rest());
        let (separator_length, stray) = (separator.len(), stray_text(separator).map(str::to_owned));
        let body = Body::Yaml(self.advance(length));
        let separator_position = self.position;
        self.advance(separator_length);
        match stray {
            None => Ok(Piece { body, origin }),
            Some(stray) => {
                let problem = format!("invalid Yaml document separator: {stray}");
                Err(Error::new(ErrorKind::Stream, problem, separator_position))
            }
        }
    }

    fn next_json(&mut self, values_read: usize) -> Option<Result<Piece, Error>> {
        let space = self.rest().find(|rune| !matches!(rune, ' ' | '\t' | '\r' | '\n'))?;
        let mut json = serde_json::Deserializer::from_str(self.rest());
        let error = match <&RawValue>::deserialize(&mut json).map(|value| value.get().len()) {
            Ok(length) => {
                self.json_values = Some(values_read + 1);
                self.advance(space);
                let origin = self.position;
                return Some(Ok(Piece { body: Body::Json(self.advance(length)), origin }));
            }
            Err(error) => error,
        };
        // After at most one value, what looked like JSON may yet be YAML.
        if values_read <= 1
            && let Some(as_yaml) = yaml_start(self.rest())
        {
            self.json_values = None;
            self.advance(as_yaml);
            return Some(self.next_yaml());
        }
        let fault = json_error(self.rest(), &error).offset_by(self.position);
        let first_line = Position::after(&self.rest()[..space]).line;
        self.resume_from(error.line().max(first_line + 1));
        Some(Err(fault))
    }

    /// Moves to the first line that starts an object or a YAML document, from the given one on.
    fn resume_from(&mut self, least_line: usize) {
        let starts_document = |line: &str| line.starts_with('{') || is_separator(line);
        let lines = self.rest().split_inclusive('\n').zip(1..);
        let broken = lines.take_while(|&(line, n)| n < least_line || !starts_document(line));
        self.advance(broken.map(|(line, _)| line.len()).sum());
        self.json_values = self.rest().starts_with('{').then_some(2);
    }
}

impl Iterator for Pieces<'_> {
    type Item = Result<Piece, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.json_values {
            Some(values_read) => self.next_json(values_read),
            None => (!self.rest().is_empty()).then(|| self.next_yaml()),
        }
    }
}

/// Where YAML starts in text that failed as JSON: at its first content, or on its second line.
fn yaml_start(text: &str) -> Option<usize> {
    // kubectl reads four bytes at a time here, and gives up when there are fewer.
    let rest = Some(text.trim_start_matches(|rune: char| rune.is_whitespace() && rune != '\n'));
    let rest = rest.filter(|rest| rest.len() >= 4)?;
    let yaml = rest.strip_prefix('\n').unwrap_or(rest);
    let is_sound = is_separator(yaml) || read_yaml(&yaml[..first_yaml_document(yaml).0]).is_ok();
    is_sound.then_some(text.len() - yaml.len())
}

/// The length of the first document, and the separator line after it, if any.
///
/// A sound separator on the very first line belongs to the document.
fn first_yaml_document(text: &str) -> (usize, &str) {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if is_separator(line) && (length > 0 || stray_text(line).is_some()) {
            return (length, line);
        }
        length += line.len();
    }
    (length, "")
}

fn is_separator(line: &str) -> bool {
    line.starts_with("---")
}

/// What follows the dashes of a separator, unless it is a comment.
fn stray_text(separator: &str) -> Option<&str> {
    Some(separator.get(3..)?.trim()).filter(|text| !text.is_empty() && !text.starts_with('#'))
}

/// Decodes UTF-8, or UTF-16 after its byte order mark, replacing what is invalid.
fn decode(file: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units = pairs.iter().map(|&pair| unit(pair)).chain(odd.iter().map(|_| 0xFFFD));
        char::decode_utf16(units).map(|rune| rune.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    };
    match file {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}
