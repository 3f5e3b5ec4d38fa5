//! The unread part of a pattern.

use go_strconv::utf8;

use crate::{Error, Problem};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(rest: &'a [u8]) -> Self {
        Self { rest }
    }

    pub fn is_empty(self) -> bool {
        self.rest.is_empty()
    }

    /// What has been read since `start`.
    pub fn since(self, start: Self) -> &'a [u8] {
        &start.rest[..start.rest.len() - self.rest.len()]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    /// The next rune; at the end, U+FFFD.
    pub fn rune(&mut self) -> Result<char, Error> {
        match utf8::decode(self.rest) {
            Some((char::REPLACEMENT_CHARACTER, 1)) => Err(Problem::Utf8.at(self.rest)),
            Some((rune, width)) => {
                self.rest = &self.rest[width..];
                Ok(rune)
            }
            None => Ok(char::REPLACEMENT_CHARACTER),
        }
    }

    pub fn digit(&mut self, radix: u32) -> Option<u32> {
        let digit = char::from(*self.rest.first()?).to_digit(radix)?;
        self.rest = &self.rest[1..];
        Some(digit)
    }

    /// Takes what precedes `end`, and drops `end` too.
    pub fn take_until(&mut self, end: &str) -> Option<Self> {
        let len = self.rest.windows(end.len()).position(|window| window == end.as_bytes())?;
        let taken = Self::new(&self.rest[..len]);
        self.rest = &self.rest[len + end.len()..];
        Some(taken)
    }

    pub fn take_all(&mut self) -> Self {
        Self::new(std::mem::take(&mut self.rest))
    }

    /// Takes a name that `end` closes. Without `end`, all from `start` on has this `problem`.
    pub fn name(&mut self, end: &str, start: Self, problem: Problem) -> Result<&'a [u8], Error> {
        let name = self.take_until(end);
        let checked = name.unwrap_or(start).rest;
        str::from_utf8(checked)
            .map_err(|error| Problem::Utf8.at(&checked[error.valid_up_to()..]))?;
        name.map(|name| name.rest).ok_or_else(|| problem.at(start.rest))
    }
}
