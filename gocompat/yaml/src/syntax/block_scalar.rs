//! Literal (`|`) and folded (`>`) scalars.

use super::cursor::{Cursor, Mark, is_blank};
use super::token::{Kind, Token};
use crate::Error;

/// What becomes of the line breaks at the end.
enum Chomping {
    Strip,
    Clip,
    Keep,
}

/// Scans a block scalar inside the collection that stands at column `parent`.
pub fn scan<'a>(cursor: &mut Cursor<'a>, parent: Option<usize>) -> Result<Token<'a>, Error> {
    let start = cursor.mark;
    let folds = cursor.peek() == Some('>');
    cursor.advance(1);
    let (chomping, step) = header(cursor, start)?;

    let parent = parent.unwrap_or(0);
    let stated_indent = step.map(|step| parent + step);
    let mut empty_lines = String::new();
    let deepest = take_empty_lines(cursor, stated_indent, &mut empty_lines, start)?;
    let indent = stated_indent.unwrap_or(deepest.max(parent + 1));

    let mut text = String::new();
    let mut line_end = None;
    let mut previous_folds = false;
    while cursor.mark.column == indent && cursor.peek().is_some() {
        let line = cursor.take_line();
        let line_folds = folds && !line.starts_with(is_blank);
        if !(previous_folds && line_folds && line_end == Some('\n')) {
            text.extend(line_end);
        } else if empty_lines.is_empty() {
            text.push(' ');
        }
        text.extend(empty_lines.drain(..));
        text.push_str(line);
        previous_folds = line_folds;
        line_end = cursor.take_break();
        take_empty_lines(cursor, Some(indent), &mut empty_lines, start)?;
    }
    match chomping {
        Chomping::Strip => {}
        Chomping::Clip => text.extend(line_end),
        Chomping::Keep => text.extend(line_end.into_iter().chain(empty_lines.chars())),
    }
    Ok(Token::with_text(Kind::Text, start, text))
}

fn header(cursor: &mut Cursor, start: Mark) -> Result<(Chomping, Option<usize>), Error> {
    let (mut chomping, mut step) = (None, None);
    loop {
        match cursor.peek() {
            Some('-') if chomping.is_none() => chomping = Some(Chomping::Strip),
            Some('+') if chomping.is_none() => chomping = Some(Chomping::Keep),
            Some('0') if step.is_none() => {
                return Err(cursor.error(start, "found an indentation indicator equal to 0"));
            }
            Some(digit @ '1'..='9') if step.is_none() => step = Some(digit as usize - '0' as usize),
            _ => break,
        }
        cursor.advance(1);
    }
    cursor.finish_line(start)?;
    Ok((chomping.unwrap_or(Chomping::Clip), step))
}

/// Moves to the content of the next line that has any, and gives the deepest indentation passed.
fn take_empty_lines(
    cursor: &mut Cursor,
    indent: Option<usize>,
    breaks: &mut String,
    start: Mark,
) -> Result<usize, Error> {
    let indent = indent.unwrap_or(usize::MAX);
    let mut deepest = 0;
    loop {
        while cursor.mark.column < indent && cursor.eat(' ') {}
        deepest = deepest.max(cursor.mark.column);
        if cursor.mark.column < indent && cursor.peek() == Some('\t') {
            let problem = "found a tab character where an indentation space is expected";
            return Err(cursor.error(start, problem));
        }
        match cursor.take_break() {
            Some(line_end) => breaks.push(line_end),
            None => return Ok(deepest),
        }
    }
}
