//! `*`, `+`, `?` and `{2,5}`.

use super::{Cursor, Parser};
use crate::program::Repeat;
use crate::{Error, Problem};

/// Go's limit on a count, and on the product of nested counts.
const MAX_COPIES: usize = 1000;

impl Parser<'_> {
    /// Applies the repeat that comes next, if one does. Another straight after it is a fault.
    pub(super) fn repeats(&mut self) -> Result<(), Error> {
        let start = self.input;
        let Some(repeat) = self.checked_repeat()? else { return Ok(()) };
        let text = self.input.since(start);
        let body = self.group.last.take().ok_or_else(|| Problem::NothingToRepeat.at(text))?;
        if body.copies * repeat.copies() > MAX_COPIES {
            return Err(Problem::RepeatCount.at(text));
        }
        self.charge((body.code.len() + 2).saturating_mul(repeat.copies()))?;
        self.push_nested(body.repeated(repeat))?;
        match self.checked_repeat()? {
            Some(_) => Err(Problem::NestedRepeat.at(self.input.since(start))),
            None => Ok(()),
        }
    }

    fn checked_repeat(&mut self) -> Result<Option<Repeat>, Error> {
        let mut input = self.input;
        let Some((min, max)) = input.repeat() else { return Ok(None) };
        if !(min..=MAX_COPIES).contains(&max.unwrap_or(min)) {
            return Err(Problem::RepeatCount.at(input.since(self.input)));
        }
        self.input = input;
        Ok(Some(Repeat { min, max, lazy: self.flags.lazy != self.input.eat("?") }))
    }
}

impl Cursor<'_> {
    /// The least and most rounds. A `{` that starts no count is an ordinary rune.
    pub(super) fn repeat(&mut self) -> Option<(usize, Option<usize>)> {
        match self.rest.split_off_first()? {
            b'*' => Some((0, None)),
            b'+' => Some((1, None)),
            b'?' => Some((0, Some(1))),
            b'{' => {
                let min = self.count()?;
                if self.eat(",}") {
                    return Some((min, None));
                }
                let max = if self.eat(",") { self.count()? } else { min };
                self.eat("}").then_some((min, Some(max)))
            }
            _ => None,
        }
    }

    fn count(&mut self) -> Option<usize> {
        if matches!(self.rest, [b'0', b'0'..=b'9', ..]) {
            return None;
        }
        let digits = std::iter::from_fn(|| self.digit(10).map(|digit| digit as usize));
        digits.reduce(|count, digit| count.saturating_mul(10).saturating_add(digit))
    }
}
