//! Parentheses, alternatives and flags.

use std::mem::{replace, take};

use super::{Cursor, Parser};
use crate::program::Fragment;
use crate::search::is_word_byte;
use crate::{Error, Problem};

/// An open group takes about as much memory as this many instructions.
const OPEN_GROUP_SIZE: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub ignore_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub lazy: bool,
}

/// A group whose end has not been read yet.
#[derive(Default)]
pub struct Group {
    number: Option<u32>,
    alternatives: Vec<Fragment>,
    sequence: Fragment,
    /// Follows `sequence`, and is kept apart because a repeat may come next.
    pub last: Option<Fragment>,
}

impl Group {
    pub fn push(&mut self, fragment: Fragment) {
        if let Some(previous) = self.last.replace(fragment) {
            self.sequence.append(&previous);
        }
    }

    pub fn start_alternative(&mut self) {
        let finished = self.take_sequence();
        self.alternatives.push(finished);
    }

    pub fn finish(mut self) -> Fragment {
        let body = self.take_sequence().after_alternatives(&self.alternatives);
        match self.number {
            Some(number) => body.captured(number),
            None => body,
        }
    }

    fn take_sequence(&mut self) -> Fragment {
        self.sequence.append(&self.last.take().unwrap_or_default());
        take(&mut self.sequence)
    }
}

impl<'a> Parser<'a> {
    /// Reads on after the `(` at `start`.
    pub(super) fn open_group(&mut self, start: Cursor<'a>) -> Result<(), Error> {
        let name = match self.input.rest {
            [b'?', b'P', b'<', rest @ ..] | [b'?', b'<', rest @ ..] if !rest.is_empty() => {
                self.input.rest = rest;
                let name = self.input.name(">", start, Problem::GroupName)?;
                if name.is_empty() || !name.iter().copied().all(is_word_byte) {
                    return Err(Problem::GroupName.at(self.input.since(start)));
                }
                name
            }
            [b'?', rest @ ..] => {
                self.input.rest = rest;
                return self.set_flags(start);
            }
            _ => &[],
        };
        self.enter(Some(self.names.len() as u32))?;
        self.names.push(name.to_vec());
        Ok(())
    }

    pub(super) fn close_group(&mut self) -> Result<(), Error> {
        let enclosing = self.enclosing.pop();
        let (outer, flags) = enclosing.ok_or_else(|| Problem::UnopenedGroup.at(self.pattern))?;
        self.flags = flags;
        let fragment = replace(&mut self.group, outer).finish();
        self.charge(fragment.code.len())?;
        self.push_nested(fragment)
    }

    fn enter(&mut self, number: Option<u32>) -> Result<(), Error> {
        let outer = replace(&mut self.group, Group { number, ..Group::default() });
        self.enclosing.push((outer, self.flags));
        self.charge(OPEN_GROUP_SIZE)
    }

    /// `(?i-s)` lasts to the end of the current group; `(?i-s:` opens a group of its own.
    fn set_flags(&mut self, start: Cursor) -> Result<(), Error> {
        let mut flags = self.flags;
        let mut value = true;
        loop {
            let dangling_minus = self.input.since(start).ends_with(b"-");
            match self.input.rune()? {
                'i' => flags.ignore_case = value,
                'm' => flags.multiline = value,
                's' => flags.dot_all = value,
                'U' => flags.lazy = value,
                '-' if value => value = false,
                ':' if !dangling_minus => break self.enter(None)?,
                ')' if !dangling_minus => break,
                _ => return Err(Problem::Flags.at(self.input.since(start))),
            }
        }
        self.flags = flags;
        Ok(())
    }
}
