use std::collections::BTreeMap;

use go_strconv::utf8;

use crate::{Element, Limit, List, Map, Str, Value, limits};

/// Why text is not JSON. Displays as Go's error does.
#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    /// The text stops inside a value.
    #[error("unexpected end of JSON input")]
    Truncated,
    /// A byte is out of place.
    #[error("invalid character {} {context}", go_strconv::quote_rune(char::from(*byte)))]
    Unexpected {
        /// The byte.
        byte: u8,
        /// What was being read.
        context: String,
    },
    /// The text is well formed, but a number is too large.
    #[error("json: cannot unmarshal number {number} into Go value of type float64")]
    Overflow {
        /// The first such number.
        number: String,
    },
    /// The value nests too deeply or holds too long a list.
    #[error(transparent)]
    Limit(#[from] Limit),
}

type Result<T> = std::result::Result<T, DecodeError>;

/// `json.Unmarshal` into an `any`: every number becomes a `float64`.
pub fn decode(text: &[u8]) -> Result<Value> {
    Decoder { rest: text, kubernetes: false, overflow: None }.strict_document()
}

/// [`decode`], but a number that is too large is nil, as `json.Unmarshal` leaves it for a caller
/// who ignores the error.
pub fn decode_leniently(text: &[u8]) -> Result<Value> {
    Decoder { rest: text, kubernetes: false, overflow: None }.document()
}

/// Decodes as Kubernetes' unstructured objects do: whole numbers that fit become `int64`.
pub fn decode_object(text: &[u8]) -> Result<Value> {
    Decoder { rest: text, kubernetes: true, overflow: None }.strict_document()
}

struct Decoder<'a> {
    rest: &'a [u8],
    kubernetes: bool,
    /// Held back, because Go reports any syntax error first.
    overflow: Option<String>,
}

impl<'a> Decoder<'a> {
    fn document(&mut self) -> Result<Value> {
        let value = self.value(0)?;
        self.peek().map_or(Ok(value), |_| Err(self.unexpected("after top-level value")))
    }

    fn strict_document(mut self) -> Result<Value> {
        let value = self.document()?;
        self.overflow.map_or(Ok(value), |number| Err(DecodeError::Overflow { number }))
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        match self.peek() {
            Some(b'"') => self.string().map(Value::String),
            Some(b'{') => self.map(limits::deeper(depth)?),
            Some(b'[') => self.list(limits::deeper(depth)?),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", true.into()),
            Some(b'f') => self.word("false", false.into()),
            Some(b'n') => self.word("null", Value::Nil),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let mut entries = BTreeMap::new();
        self.sequence(b'}', "after object key:value pair", |decoder| {
            if decoder.peek() != Some(b'"') {
                return Err(decoder.unexpected("looking for beginning of object key string"));
            }
            let key = decoder.string()?;
            if !decoder.token(b':') {
                return Err(decoder.unexpected("after object key"));
            }
            entries.insert(key, decoder.value(depth)?);
            Ok(())
        })?;
        Ok(Map::new(Element::Any, entries).into())
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        self.sequence(b']', "after array element", |decoder| {
            items.push(decoder.value(depth)?);
            Ok(limits::items(items.len()).map(drop)?)
        })?;
        // Objects reach a template as deep copies, which have no spare capacity.
        let build = if self.kubernetes { List::new } else { List::appended };
        Ok(build(Element::Any, items).into())
    }

    fn sequence(
        &mut self,
        close: u8,
        context: &str,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.take(1);
        if self.token(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.token(b',') {
                return if self.token(close) { Ok(()) } else { Err(self.unexpected(context)) };
            }
        }
    }

    fn word(&mut self, word: &str, value: Value) -> Result<Value> {
        match word.bytes().find(|&letter| !self.eat(&[letter])).map(char::from) {
            Some(letter) => Err(self.cut(&format!("in literal {word} (expecting '{letter}')"))),
            None => Ok(value),
        }
    }

    fn number(&mut self) -> Result<Value> {
        let start = self.rest;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.eat(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let text = utf8::lossy(&start[..start.len() - self.rest.len()]);
        if self.kubernetes
            && let Ok(whole) = text.parse()
        {
            return Ok(Value::Int64(whole));
        }
        let number = text.parse().unwrap_or(f64::INFINITY);
        if number.is_infinite() {
            self.overflow.get_or_insert_with(|| text.into());
            return Ok(Value::Nil);
        }
        Ok(number.into())
    }

    fn digits(&mut self, context: &str) -> Result<()> {
        if self.take_while(|byte| byte.is_ascii_digit()).is_empty() {
            return Err(self.cut(context));
        }
        Ok(())
    }

    fn string(&mut self) -> Result<Str> {
        self.take(1);
        let mut text = Vec::new();
        loop {
            let run = utf8::lossy(self.take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')));
            let closed = self.eat(b"\"");
            if closed && text.is_empty() {
                return Ok(run.as_bytes().into());
            }
            text.extend_from_slice(run.as_bytes());
            if closed {
                return Ok(text.into());
            }
            if !self.eat(b"\\") {
                return Err(self.unexpected("in string literal"));
            }
            utf8::push(&mut text, self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char> {
        if !self.eat(b"u") {
            let known = b"\"\\/bfnrt".iter().position(|&letter| self.eat(&[letter]));
            let known = known.ok_or_else(|| self.cut("in string escape code"))?;
            return Ok(b"\"\\/\x08\x0c\n\r\t"[known].into());
        }
        let unit = self.code_unit()?;
        let after = self.rest;
        if (0xD800..0xDC00).contains(&unit) && self.eat(b"\\") && self.eat(b"u") {
            let pair = [unit, self.code_unit()?];
            if let Some(Ok(rune)) = char::decode_utf16(pair).next() {
                return Ok(rune);
            }
        }
        self.rest = after;
        Ok(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Result<u16> {
        (0..4).try_fold(0, |unit, _| {
            let digit = self.rest.first().and_then(|&byte| char::from(byte).to_digit(16));
            let digit = digit.ok_or_else(|| self.cut("in \\u hexadecimal character escape"))?;
            self.take(1);
            Ok(unit << 4 | digit as u16)
        })
    }

    /// The next byte that is not white space.
    fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        self.rest.first().copied()
    }

    fn token(&mut self, byte: u8) -> bool {
        self.peek() == Some(byte) && self.eat(&[byte])
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.rest.first().is_some_and(|byte| any_of.iter().any(|one| one == byte));
        self.take(found.into());
        found
    }

    fn take(&mut self, count: usize) -> &'a [u8] {
        self.rest.split_off(..count).unwrap_or_default()
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        self.take(self.rest.iter().position(|&byte| !wanted(byte)).unwrap_or(self.rest.len()))
    }

    fn unexpected(&self, context: &str) -> DecodeError {
        if self.rest.is_empty() { DecodeError::Truncated } else { self.cut(context) }
    }

    /// An error inside a token, where Go sees the end of the text as a space.
    fn cut(&self, context: &str) -> DecodeError {
        let byte = self.rest.first().copied().unwrap_or(b' ');
        DecodeError::Unexpected { byte, context: context.into() }
    }
}
