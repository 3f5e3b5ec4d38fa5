//! Reading a format string.

use go_strconv::utf8;

use super::printer::{Printer, Style};
use crate::{Limit, Value};

/// Go refuses widths, precisions and indexes much beyond this.
const LARGEST: usize = 1_000_000;

/// `fmt.Sprintf`.
pub fn sprintf(format: &[u8], operands: &[Value]) -> Result<Vec<u8>, Limit> {
    let mut out = Vec::with_capacity(format.len() + 32);
    let mut printer = Printer::new(&mut out);
    let mut format = Format { rest: format, operands, next: 0, indexed: false, bad_index: false };
    while let Some(percent) = format.rest.iter().position(|&byte| byte == b'%') {
        printer.write(&format.rest[..percent]);
        format.rest = &format.rest[percent + 1..];
        format.directive(&mut printer)?;
    }
    printer.write(format.rest);
    if !format.indexed && format.next < operands.len() {
        printer.style = Style::default();
        for (index, extra) in operands[format.next..].iter().enumerate() {
            printer.write(if index == 0 { "%!(EXTRA " } else { ", " });
            printer.typed(extra)?;
        }
        printer.write(")");
    }
    Ok(out)
}

struct Format<'a> {
    rest: &'a [u8],
    operands: &'a [Value],
    next: usize,
    /// Whether any directive chose its operand with `[n]`.
    indexed: bool,
    /// Whether the current one did so wrongly.
    bad_index: bool,
}

impl<'a> Format<'a> {
    fn directive(&mut self, printer: &mut Printer) -> Result<(), Limit> {
        self.bad_index = false;
        let mut style = self.style(printer);
        let Some((verb, width)) = utf8::decode(self.rest) else {
            printer.write("%!(NOVERB)");
            return Ok(());
        };
        self.rest = &self.rest[width..];
        if verb == '%' {
            printer.write("%");
        } else if self.bad_index {
            printer.write(format!("%!{verb}(BADINDEX)"));
        } else if let Some(operand) = self.operand() {
            if matches!(verb, 'v' | 'w') {
                style.go_syntax = std::mem::take(&mut style.sharp);
                style.field_names = std::mem::take(&mut style.plus);
            }
            printer.style = style;
            printer.operand(operand, verb)?;
        } else {
            printer.write(format!("%!{verb}(MISSING)"));
        }
        Ok(())
    }

    /// Reads everything between the percent sign and the verb.
    fn style(&mut self, printer: &mut Printer) -> Style {
        let mut style = self.flags();
        let mut after_index = self.index();
        if self.eat(b'*') {
            after_index = false;
            match self.star() {
                Some(width) => {
                    style.width = width.unsigned_abs();
                    style.left |= width < 0;
                }
                None => printer.write("%!(BADWIDTH)"),
            }
        } else if let Some(width) = number(&mut self.rest) {
            style.width = width;
            self.bad_index |= after_index;
        }
        if self.rest.len() > 1 && self.eat(b'.') {
            self.bad_index |= after_index;
            after_index = self.index();
            if self.eat(b'*') {
                after_index = false;
                style.precision = self.star().and_then(|precision| precision.try_into().ok());
                if style.precision.is_none() {
                    printer.write("%!(BADPREC)");
                }
            } else {
                style.precision = number(&mut self.rest).or(Some(0));
            }
        }
        if !after_index {
            self.index();
        }
        style
    }

    fn flags(&mut self) -> Style {
        let mut style = Style::default();
        loop {
            *match self.rest.first() {
                Some(b'#') => &mut style.sharp,
                Some(b'0') => &mut style.zero,
                Some(b'+') => &mut style.plus,
                Some(b'-') => &mut style.left,
                Some(b' ') => &mut style.space,
                _ => return style,
            } = true;
            self.rest = &self.rest[1..];
        }
    }

    /// Reads `[n]`, and says whether it was there and well formed.
    fn index(&mut self) -> bool {
        if !self.eat(b'[') {
            return false;
        }
        self.indexed = true;
        let close = self.rest.iter().position(|&byte| byte == b']').filter(|_| self.rest.len() > 1);
        let index = close.and_then(|close| {
            let mut digits = &self.rest[..close];
            self.rest = &self.rest[close + 1..];
            number(&mut digits).filter(|_| digits.is_empty())
        });
        match index {
            Some(index @ 1..) if index <= self.operands.len() => self.next = index - 1,
            _ => self.bad_index = true,
        }
        index.is_some()
    }

    fn star(&mut self) -> Option<isize> {
        let number = isize::try_from(self.operand()?.integer()?).ok()?;
        (number.unsigned_abs() <= LARGEST).then_some(number)
    }

    fn operand(&mut self) -> Option<&'a Value> {
        self.operands.get(self.next).inspect(|_| self.next += 1)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }
}

/// Reads digits. Too many of them swallow the rest of `text`.
fn number(text: &mut &[u8]) -> Option<usize> {
    let mut number = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        if number > Some(LARGEST) {
            *text = &[];
            return None;
        }
        number = Some(number.unwrap_or(0) * 10 + usize::from(digit - b'0'));
        *text = rest;
    }
    number
}
