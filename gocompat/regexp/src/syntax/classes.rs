//! `[a-z]`, `[:alpha:]`, `\d` and `\p{Greek}`.

use super::{Cursor, Parser, escape};
use crate::class::Class;
use crate::{Error, Problem, unicode};

const WORD: &[u8] = b"09AZ__az";

impl<'a> Parser<'a> {
    /// Reads on after the `[` at `start`.
    pub(super) fn bracketed_class(&mut self, start: Cursor<'a>) -> Result<Class, Error> {
        let negated = self.input.eat("^");
        let (mut written, mut named) = (Vec::new(), Vec::new());
        // A `]` that comes first is a member.
        loop {
            let class = self.posix_class()?;
            match class.map_or_else(|| self.escaped_class(), |class| Ok(Some(class)))? {
                Some(class) => {
                    self.charge(class.ranges().len())?;
                    named.extend(class.ranges());
                }
                None => written.push(self.range(start)?),
            }
            if self.input.eat("]") {
                break;
            }
        }
        named.extend(self.cased(Class::new(written)).ranges());
        Ok(negated_if(negated, Class::new(named)))
    }

    fn range(&mut self, class_start: Cursor<'a>) -> Result<(u32, u32), Error> {
        let start = self.input;
        if start.is_empty() {
            return Err(Problem::OpenClass.at(class_start.rest));
        }
        let low = escape::literal(&mut self.input)?;
        let is_range = !matches!(self.input.rest, b"-" | [b'-', b']', ..]) && self.input.eat("-");
        let high = if is_range { escape::literal(&mut self.input)? } else { low };
        if high < low {
            return Err(Problem::ClassRange.at(self.input.since(start)));
        }
        Ok((low, high))
    }

    fn posix_class(&mut self) -> Result<Option<Class>, Error> {
        let mut input = self.input;
        if !input.eat("[:") {
            return Ok(None);
        }
        let Some(mut name) = input.take_until(":]") else {
            return self.charge(input.rest.len()).map(|()| None);
        };
        let negated = name.eat("^");
        let ends: &[u8] = match name.rest {
            b"alnum" => b"09AZaz",
            b"alpha" => b"AZaz",
            b"ascii" => b"\0\x7F",
            b"blank" => b"\t\t  ",
            b"cntrl" => b"\0\x1F\x7F\x7F",
            b"digit" => b"09",
            b"graph" => b"!~",
            b"lower" => b"az",
            b"print" => b" ~",
            b"punct" => b"!/:@[`{~",
            b"space" => b"\t\r  ",
            b"upper" => b"AZ",
            b"word" => WORD,
            b"xdigit" => b"09AFaf",
            _ => return Err(Problem::ClassRange.at(input.since(self.input))),
        };
        self.input = input;
        Ok(Some(negated_if(negated, self.cased(Class::ascii(ends)))))
    }

    pub(super) fn escaped_class(&mut self) -> Result<Option<Class>, Error> {
        let start = self.input;
        let [b'\\', letter, rest @ ..] = start.rest else { return Ok(None) };
        let ends: Option<&[u8]> = match letter.to_ascii_lowercase() {
            b'd' => Some(b"09"),
            b's' => Some(b"\t\n\x0C\r  "),
            b'w' => Some(WORD),
            b'p' => None,
            _ => return Ok(None),
        };
        self.input.rest = rest;
        let class = match ends {
            Some(ends) => self.cased(Class::ascii(ends)),
            None => self.property(start)?,
        };
        Ok(Some(negated_if(letter.is_ascii_uppercase(), class)))
    }

    /// Reads on after the `\p` at `start`.
    fn property(&mut self, start: Cursor<'a>) -> Result<Class, Error> {
        let name_start = self.input;
        let mut name = Cursor::new(match self.input.rune()? {
            '{' => self.input.name("}", start, Problem::ClassRange)?,
            _ => self.input.since(name_start),
        });
        let negated = name.eat("^");
        let class = unicode::property(name.rest, self.flags.ignore_case);
        let class = class.ok_or_else(|| Problem::ClassRange.at(self.input.since(start)))?;
        Ok(negated_if(negated, class))
    }
}

fn negated_if(negated: bool, class: Class) -> Class {
    if negated { class.negated() } else { class }
}
