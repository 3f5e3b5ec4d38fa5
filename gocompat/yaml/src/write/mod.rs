//! Writing documents in block style.

mod order;
mod shape;
mod style;
mod text;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use go_strconv::{Notation, format_float};
use shape::{Atom, Shape, Shaped};
use style::Style;
use text::Output;

use crate::Dialect;

/// A longer key, in bytes, is written after `?`.
const MAX_IMPLICIT_KEY: usize = 128;

/// v2 wraps at the first space past this column.
const V2_WIDTH: usize = 80;

const BASE64_LINE: usize = 70;

#[derive(Clone, Copy)]
pub struct Layout {
    dialect: Dialect,
    step: usize,
    width: usize,
    /// Whether a literal's first line break, if it starts with one, is taken for its header's.
    loses_first_break: bool,
}

impl Layout {
    pub const V2: Self =
        Self { dialect: Dialect::V2, step: 2, width: V2_WIDTH, loses_first_break: false };

    pub fn v3(indent: usize) -> Self {
        let step = match indent {
            0 => 4,
            2..=9 => indent,
            _ => 2,
        };
        Self { dialect: Dialect::V3, step, width: usize::MAX, loses_first_break: false }
    }

    pub fn v3_0_1(indent: usize) -> Self {
        Self { loses_first_break: true, ..Self::v3(indent) }
    }
}

pub fn document(root: &impl Shaped, layout: Layout) -> String {
    let mut writer = Writer { out: Output::new(), layout };
    writer.node(root, Place::Root);
    writer.out.start_line(0);
    writer.out.into_string()
}

/// YAML's name for an infinity or NaN.
pub fn non_finite(float: f64) -> Option<&'static str> {
    match float {
        f64::INFINITY => Some(".inf"),
        f64::NEG_INFINITY => Some("-.inf"),
        _ => float.is_nan().then_some(".nan"),
    }
}

/// What a node follows, with the column of the collection that holds it.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    Dash(usize),
    /// The start of a line; a colon follows.
    ImplicitKey,
    /// The colon of an implicit key.
    Value(usize),
    /// The `?` or `:` of an explicit entry.
    Explicit(usize),
}

struct Writer {
    out: Output,
    layout: Layout,
}

impl Writer {
    fn node<T: Shaped>(&mut self, node: &T, place: Place) {
        match node.shape() {
            Shape::Atom(atom) => self.atom(atom, place),
            Shape::List([]) => self.word("[]", place),
            Shape::Map(entries) if entries.is_empty() => self.word("{}", place),
            Shape::List(items) => self.list(items, place),
            Shape::Map(entries) => self.map(entries, place),
        }
    }

    fn list(&mut self, items: &[impl Shaped], place: Place) {
        let indent = match place {
            Place::Value(parent) if self.layout.dialect == Dialect::V2 => parent,
            _ => self.indent(place).unwrap_or(0),
        };
        for item in items {
            self.out.indicator('-', indent);
            self.node(item, Place::Dash(indent));
        }
    }

    fn map(&mut self, mut entries: Vec<(Atom, &impl Shaped)>, place: Place) {
        let indent = self.indent(place).unwrap_or(0);
        order::sort(&mut entries, self.layout.dialect);
        for (key, value) in entries {
            if can_be_implicit(key) {
                self.out.start_line(indent);
                self.atom(key, Place::ImplicitKey);
                self.out.push(":");
                self.node(value, Place::Value(indent));
            } else {
                self.out.indicator('?', indent);
                self.atom(key, Place::Explicit(indent));
                self.out.indicator(':', indent);
                self.node(value, Place::Explicit(indent));
            }
        }
    }

    fn atom(&mut self, atom: Atom, place: Place) {
        match atom {
            Atom::Text(text) => self.text(text, Style::of(text, self.layout.dialect), place),
            Atom::Null => self.word("null", place),
            Atom::Bool(flag) => self.word(if flag { "true" } else { "false" }, place),
            Atom::Int(int) => self.word(&int.to_string(), place),
            Atom::Uint(uint) => self.word(&uint.to_string(), place),
            Atom::Time(time) => self.word(&time.to_string(), place),
            Atom::Float(float) => match non_finite(float) {
                Some(name) => self.word(name, place),
                None => self.word(&format_float(float, Notation::General, None), place),
            },
            Atom::Binary(bytes) => self.binary(bytes, place),
        }
    }

    fn binary(&mut self, bytes: &[u8], place: Place) {
        self.word("!!binary", place);
        let encoded = STANDARD.encode(bytes);
        if encoded.len() < BASE64_LINE {
            return self.word(&encoded, Place::Value(0));
        }
        let lines =
            encoded.as_bytes().chunks(BASE64_LINE).flat_map(|line| line.iter().chain(b"\n"));
        let lines: String = lines.map(|&byte| char::from(byte)).collect();
        self.out.push(" ");
        self.out.literal(&lines, self.text_indent(place), self.layout);
    }

    fn text(&mut self, text: &str, style: Style, place: Place) {
        self.word("", place);
        let indent = self.text_indent(place);
        let width = if place == Place::ImplicitKey { usize::MAX } else { self.layout.width };
        match style {
            Style::Plain => self.out.plain(text, indent, width),
            Style::SingleQuoted => self.out.single_quoted(text, indent, width),
            Style::DoubleQuoted => self.out.double_quoted(text, indent, width),
            Style::Literal => self.out.literal(text, indent, self.layout),
        }
    }

    fn word(&mut self, word: &str, place: Place) {
        if !matches!(place, Place::Root | Place::ImplicitKey) {
            self.out.push(" ");
        }
        self.out.push(word);
    }

    /// The column of a node's own lines, if it is inside a collection.
    fn indent(&self, place: Place) -> Option<usize> {
        let step = self.layout.step;
        match place {
            Place::Root | Place::ImplicitKey => None,
            Place::Dash(parent) => Some(parent + 2),
            Place::Value(parent) | Place::Explicit(parent) => Some((parent / step + 1) * step),
        }
    }

    fn text_indent(&self, place: Place) -> usize {
        self.indent(place).unwrap_or(self.layout.step)
    }
}

fn can_be_implicit(key: Atom) -> bool {
    match key {
        Atom::Text(text) => {
            text.len() <= MAX_IMPLICIT_KEY && !text.contains(crate::syntax::is_break)
        }
        Atom::Binary(bytes) => bytes.len().div_ceil(3) * 4 < BASE64_LINE,
        _ => true,
    }
}
