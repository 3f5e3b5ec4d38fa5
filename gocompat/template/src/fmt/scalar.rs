//! Booleans, integers and strings. A method that returns false had no use for the verb.

use go_strconv::{unicode, utf8};

use super::printer::{Printer, Style};
use crate::Value;

impl Printer<'_> {
    pub fn scalar(&mut self, value: &Value, verb: char) -> bool {
        match *value {
            Value::String(ref text) => return self.string(text, verb),
            Value::Bool(flag) if matches!(verb, 't' | 'v') => {
                self.pad(if flag { "true" } else { "false" });
            }
            Value::Float(number) if "vbeEfFgGxX".contains(verb) => self.float(number, verb),
            Value::Complex(real, imaginary) if "vbeEfFgGxX".contains(verb) => {
                self.write("(");
                self.float(real, verb);
                self.styled(Style { plus: true, ..self.style }, |p| p.float(imaginary, verb));
                self.write("i)");
            }
            Value::Uint8(_) | Value::Uint64(_) if self.style.go_syntax && verb == 'v' => {
                let number = value.integer().unwrap_or(0);
                self.styled(Style { sharp: true, ..self.style }, |p| p.integer(number, 'x'));
            }
            _ => match (value.integer(), verb) {
                (Some(number), 'v' | 'd' | 'b' | 'o' | 'O' | 'x' | 'X') => {
                    self.integer(number, verb);
                }
                (Some(number), 'c' | 'q' | 'U') => self.rune(number as u64, verb),
                _ => return false,
            },
        }
        true
    }

    fn styled(&mut self, style: Style, print: impl FnOnce(&mut Self)) {
        let before = std::mem::replace(&mut self.style, style);
        print(self);
        self.style = before;
    }

    pub fn sign(&self, negative: bool) -> &'static str {
        match self.style {
            _ if negative => "-",
            Style { plus: true, .. } => "+",
            Style { space: true, .. } => " ",
            _ => "",
        }
    }

    pub fn integer(&mut self, number: i128, verb: char) {
        let Style { sharp, zero, left, width, precision, .. } = self.style;
        if number == 0 && precision == Some(0) {
            return self.pad_with(b' ', b"");
        }
        let (sign, magnitude) = (self.sign(number < 0), number.unsigned_abs() as u64);
        let (prefix, digits) = match verb {
            'b' => ("0b", format!("{magnitude:b}")),
            'o' | 'O' => ("0", format!("{magnitude:o}")),
            'x' => ("0x", format!("{magnitude:x}")),
            'X' => ("0X", format!("{magnitude:X}")),
            _ => ("", magnitude.to_string()),
        };
        let filled = if zero && !left { width.saturating_sub(sign.len()) } else { 0 };
        let zeros = "0".repeat(precision.unwrap_or(filled).saturating_sub(digits.len()));
        let marked_octal = prefix == "0" && (number == 0 || !zeros.is_empty());
        let prefix = if sharp && !marked_octal { prefix } else { "" };
        let octal = if verb == 'O' { "0o" } else { "" };
        self.pad_with(b' ', [sign, octal, prefix, &zeros, &digits].concat().as_bytes());
    }

    fn rune(&mut self, code: u64, verb: char) {
        let valid = u32::try_from(code).ok().and_then(char::from_u32);
        let rune = valid.unwrap_or(char::REPLACEMENT_CHARACTER);
        match verb {
            'c' => self.pad(rune.encode_utf8(&mut [0; 4])),
            'q' if self.style.plus => self.pad(go_strconv::quote_rune_ascii(rune)),
            'q' => self.pad(go_strconv::quote_rune(rune)),
            _ => {
                let digits = format!("{code:04X}");
                let zeros = self.style.precision.unwrap_or(0).saturating_sub(digits.len());
                let mut text = format!("U+{}{digits}", "0".repeat(zeros));
                if self.style.sharp && valid.is_some_and(unicode::is_print) {
                    text += &format!(" '{rune}'");
                }
                self.pad_with(b' ', text.as_bytes());
            }
        }
    }

    pub fn string(&mut self, text: &[u8], verb: char) -> bool {
        match verb {
            'v' if self.style.go_syntax => self.quoted(text),
            'v' | 's' => self.text(text),
            'q' => self.quoted(text),
            'x' => self.hex(text, "0x", b"0123456789abcdef"),
            'X' => self.hex(text, "0X", b"0123456789ABCDEF"),
            _ => return false,
        }
        true
    }

    pub fn text(&mut self, text: &[u8]) {
        self.pad(self.truncated(text));
    }

    fn truncated<'t>(&self, text: &'t [u8]) -> &'t [u8] {
        let Some(runes) = self.style.precision else { return text };
        &text[..utf8::pieces(text).take(runes).map(|(_, bytes)| bytes.len()).sum()]
    }

    fn quoted(&mut self, text: &[u8]) {
        let text = self.truncated(text);
        if self.style.sharp && go_strconv::can_backquote(text) {
            self.pad([b"`", text, b"`"].concat());
        } else if self.style.plus {
            self.pad(go_strconv::quote_ascii(text));
        } else {
            self.pad(go_strconv::quote(text));
        }
    }

    fn hex(&mut self, bytes: &[u8], prefix: &str, digits: &[u8; 16]) {
        let Style { sharp, space, precision, .. } = self.style;
        let mut text = Vec::new();
        for (index, &byte) in bytes.iter().take(precision.unwrap_or(usize::MAX)).enumerate() {
            if space && index > 0 {
                text.push(b' ');
            }
            if sharp && (space || index == 0) {
                text.extend(prefix.bytes());
            }
            text.extend([byte >> 4, byte & 15].map(|digit| digits[usize::from(digit)]));
        }
        self.pad(text);
    }
}
