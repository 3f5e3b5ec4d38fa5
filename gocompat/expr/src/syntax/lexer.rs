use crate::{Error, Result, Value, fail};

/// A longer one comes before its prefix.
const SYMBOLS: [&str; 34] = [
    "?.", "??", "..", "**", "==", "!=", "<=", ">=", "&&", "||", "::", "?", ".", "*", "=", "!", "<",
    ">", "|", ":", "+", "-", "/", "%", "^", ",", ";", "#", "(", ")", "[", "]", "{", "}",
];
const WORDS: [&str; 11] = [
    "not",
    "in",
    "or",
    "and",
    "matches",
    "contains",
    "startsWith",
    "endsWith",
    "let",
    "if",
    "else",
];

#[derive(Clone)]
pub enum Token<'a> {
    Name(&'a str),
    Operator(&'static str),
    Number(&'a str),
    Text(Value),
    End,
}

/// Each token, with the offset at which it starts. The last is [`Token::End`].
pub fn tokens(source: &str) -> Result<Vec<(Token<'_>, usize)>> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    loop {
        rest = skip_blanks(rest)?;
        let offset = source.len() - rest.len();
        if rest.is_empty() {
            tokens.push((Token::End, offset));
            return Ok(tokens);
        }
        let (token, length) = token(rest).map_err(|error| located(error, source, offset))?;
        tokens.push((token, offset));
        rest = &rest[length..];
    }
}

pub fn located(message: impl std::fmt::Display, source: &str, offset: usize) -> Error {
    let before = &source[..offset];
    let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
    Error(format!("{message} ({}:{column})", before.split('\n').count()))
}

fn skip_blanks(mut text: &str) -> Result<&str> {
    loop {
        text = text.trim_start();
        if text.starts_with("//") {
            text = text.split_once('\n').map_or("", |(_, rest)| rest);
        } else if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").ok_or_else(|| Error::new("unclosed comment"))?.1;
        } else {
            return Ok(text);
        }
    }
}

fn token(text: &str) -> Result<(Token<'_>, usize)> {
    match text.as_bytes() {
        [mark @ (b'"' | b'\''), ..] => quoted(text, *mark, false),
        [b'b' | b'B', mark @ (b'"' | b'\''), ..] => {
            quoted(&text[1..], *mark, true).map(|(token, length)| (token, length + 1))
        }
        [b'`', ..] => raw(text),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            let length = number_length(text.as_bytes());
            Ok((Token::Number(&text[..length]), length))
        }
        _ => {
            if let Some(symbol) = SYMBOLS.into_iter().find(|symbol| text.starts_with(symbol)) {
                return Ok((Token::Operator(symbol), symbol.len()));
            }
            let is_part = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
            let name = &text[..text.find(|letter| !is_part(letter)).unwrap_or(text.len())];
            if name.is_empty() {
                return fail(format_args!("unrecognized character {:.1}", text));
            }
            let word = WORDS.into_iter().find(|word| *word == name);
            Ok((word.map_or(Token::Name(name), Token::Operator), name.len()))
        }
    }
}

fn number_length(text: &[u8]) -> usize {
    let is_decimal = !matches!(text, [b'0', b'x' | b'X', ..]);
    let mut has_point = false;
    let ends = |&at: &usize| match text[at] {
        b'.' => text.get(at + 1) == Some(&b'.') || std::mem::replace(&mut has_point, true),
        b'+' | b'-' => !(is_decimal && matches!(text[at - 1], b'e' | b'E')),
        other => !other.is_ascii_alphanumeric() && other != b'_',
    };
    (0..text.len()).find(ends).unwrap_or(text.len())
}

fn quoted(text: &str, mark: u8, as_bytes: bool) -> Result<(Token<'_>, usize)> {
    let (mut value, mut rest) = (String::new(), &text.as_bytes()[1..]);
    loop {
        let (letter, after) = match rest {
            [] | [b'\n', ..] => return fail("literal not terminated"),
            [first, after @ ..] if *first == mark => {
                let value = match as_bytes {
                    true => Value::Bytes(value.into_bytes().into()),
                    false => value.into(),
                };
                return Ok((Token::Text(value), text.len() - after.len()));
            }
            _ => go_strconv::unquote_char(rest, mark).ok_or(Error::new("invalid char escape"))?,
        };
        value.push(letter);
        rest = after;
    }
}

/// Two backticks stand for one.
fn raw(text: &str) -> Result<(Token<'_>, usize)> {
    let mut end = 1;
    loop {
        end += text[end..].find('`').ok_or_else(|| Error::new("literal not terminated"))? + 1;
        if !text[end..].starts_with('`') {
            return Ok((Token::Text(text[1..end - 1].replace("``", "`").into()), end));
        }
        end += 1;
    }
}
