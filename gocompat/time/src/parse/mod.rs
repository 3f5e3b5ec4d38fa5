//! Reads a time in a layout.

mod fields;
mod zone;

use crate::layout::{Chunk, Field, chunks};
use crate::text::{Quoted, eat, take_while};
use crate::{Civil, Location, Time};
use fields::{Fault, Fields};

/// Why a text is no time. It prints as Go's error does.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("parsing time {}{cause}", Quoted(.text))]
pub struct ParseError {
    text: Vec<u8>,
    cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
enum Cause {
    #[error(" as {}: cannot parse {} as {}", Quoted(.layout), Quoted(.found), Quoted(.wanted))]
    Mismatch { layout: Vec<u8>, found: Vec<u8>, wanted: Vec<u8> },
    #[error(": extra text: {}", Quoted(.0))]
    Extra(Vec<u8>),
    #[error(": {0} out of range")]
    Range(&'static str),
    #[error(": day-of-year does not match {0}")]
    YearDay(&'static str),
}

impl Time {
    /// Go's `ParseInLocation`: `location` applies unless the text names another zone.
    pub fn parse(layout: &[u8], text: &[u8], location: &Location) -> Result<Self, ParseError> {
        let time = read(layout, text)
            .and_then(|fields| Ok(fields.zone.apply(date(&fields)?, fields.nanosecond, location)));
        time.map_err(|cause| ParseError { text: text.into(), cause })
    }
}

fn read<'a>(layout: &[u8], mut text: &'a [u8]) -> Result<Fields<'a>, Cause> {
    let mismatch = |found: &[u8], wanted: &[u8]| Cause::Mismatch {
        layout: layout.into(),
        found: found.into(),
        wanted: wanted.into(),
    };
    let mut fields = Fields::default();
    let mut chunks = chunks(layout).peekable();
    while let Some(Chunk { literal, field }) = chunks.next() {
        if !eat_literal(&mut text, literal) {
            return Err(mismatch(text, literal));
        }
        let Some((field, spelling)) = field else { break };
        let next = chunks.peek().and_then(|chunk| chunk.field);
        let fraction_follows = matches!(next, Some((Field::Fraction(_), _)));
        let found = text;
        fields.read(field, &mut text, fraction_follows).map_err(|fault| match fault {
            Fault::Shape => mismatch(found, spelling),
            Fault::Range(what) => Cause::Range(what),
        })?;
    }
    if text.is_empty() { Ok(fields) } else { Err(Cause::Extra(text.into())) }
}

/// A space in the layout stands for any run of spaces, or for the end.
fn eat_literal(text: &mut &[u8], literal: &[u8]) -> bool {
    literal.chunk_by(|a, b| [a, b] == [&b' '; 2]).all(|piece| match piece {
        [b' ', ..] => !take_while(text, |&byte| byte == b' ').is_empty() || text.is_empty(),
        _ => eat(text, piece),
    })
}

fn date(fields: &Fields) -> Result<Civil, Cause> {
    let (year, clock) = (fields.year, fields.clock());
    let Some(day) = fields.year_day else {
        let (month, day) = (fields.month.unwrap_or(1), fields.day.unwrap_or(1));
        let date = Civil { year, month, day, clock };
        return if date.normalized() == date { Ok(date) } else { Err(Cause::Range("day")) };
    };
    let date = Civil { year, month: 1, day, clock }.normalized();
    if date.year != year {
        Err(Cause::Range("day-of-year"))
    } else if fields.month.is_some_and(|month| month != date.month) {
        Err(Cause::YearDay("month"))
    } else if fields.day.is_some_and(|day| day != date.day) {
        Err(Cause::YearDay("day"))
    } else {
        Ok(date)
    }
}
