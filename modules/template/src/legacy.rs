use strew_sdk::{Error, Map, Result, Row, Value};

use crate::Language;

/// `{{key}}`, looked up among flat parameters. A key that names no string stays as it was written.
pub struct Legacy;

pub enum Piece {
    Literal(String),
    /// What stood between the braces.
    Tag(String),
}

impl Language for Legacy {
    type Text = Vec<Piece>;
    type Data = Map<String, Value>;

    fn parse(&self, source: &str) -> Result<Vec<Piece>> {
        // Unless one line holds a whole tag, braces are only text.
        let has_tag =
            |line: &str| line.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}"));
        if !source.split('\n').any(has_tag) {
            return Ok(vec![Piece::Literal(source.to_owned())]);
        }
        let (mut pieces, mut rest) = (Vec::new(), source);
        while let Some((literal, opened)) = rest.split_once("{{") {
            let unclosed = || {
                Error::invalid(format_args!(
                    "invalid template: a {{{{ in {source:?} is never closed"
                ))
            };
            let (tag, after) = opened.split_once("}}").ok_or_else(unclosed)?;
            pieces.extend([Piece::Literal(literal.to_owned()), Piece::Tag(tag.to_owned())]);
            rest = after;
        }
        pieces.push(Piece::Literal(rest.to_owned()));
        Ok(pieces)
    }

    fn load(row: &Row) -> Result<Self::Data> {
        row.parse()
    }

    fn fill(pieces: &Vec<Piece>, data: &Self::Data, out: &mut Vec<u8>) -> Result<()> {
        for piece in pieces {
            match piece {
                Piece::Literal(text) => out.extend(text.as_bytes()),
                Piece::Tag(tag) => match data.get(tag.trim()) {
                    Some(Value::String(value)) if !tag.trim().is_empty() => {
                        out.extend(value.as_bytes())
                    }
                    _ => out.extend(["{{", tag, "}}"].concat().as_bytes()),
                },
            }
        }
        Ok(())
    }
}
