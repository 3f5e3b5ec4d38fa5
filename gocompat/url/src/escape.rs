//! Percent escapes, which differ from one part of a URL to the next.

use crate::Problem;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Userinfo,
    Host,
    /// What follows `%25` in an IPv6 address.
    Zone,
    Path,
    Fragment,
}

impl Part {
    pub fn escape(self, text: &[u8]) -> Vec<u8> {
        let mut escaped = Vec::with_capacity(text.len());
        for &byte in text {
            if self.allows(byte) {
                escaped.push(byte);
            } else {
                escaped.extend(format!("%{byte:02X}").as_bytes());
            }
        }
        escaped
    }

    pub fn unescape(self, mut text: &[u8]) -> Result<Vec<u8>, Problem> {
        let mut plain = Vec::with_capacity(text.len());
        while let Some(&byte) = text.first() {
            let written = &text[..if byte == b'%' { text.len().min(3) } else { 1 }];
            text = &text[written.len()..];
            if byte == b'%' {
                let meant = escaped_byte(written).filter(|&meant| self.allows_escaped(meant));
                plain.push(meant.ok_or_else(|| Problem::Escape(written.into()))?);
            } else if matches!(self, Self::Host | Self::Zone) && byte < 0x80 && !self.allows(byte) {
                return Err(Problem::HostCharacter(byte));
            } else {
                plain.push(byte);
            }
        }
        Ok(plain)
    }

    fn allows(self, byte: u8) -> bool {
        let marks: &[u8] = match self {
            Self::Userinfo => b"",
            Self::Host | Self::Zone => b"!'()*:[]<>\"",
            Self::Path => b"/:@",
            Self::Fragment => b"/:@?!()*",
        };
        byte.is_ascii_alphanumeric() || b"-_.~$&+,;=".contains(&byte) || marks.contains(&byte)
    }

    fn allows_escaped(self, byte: u8) -> bool {
        match self {
            Self::Host => byte == b'%' || !byte.is_ascii(),
            Self::Zone => byte == b'%' || byte == b' ' || self.allows(byte),
            _ => true,
        }
    }
}

fn escaped_byte(written: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*written.get(at)?).to_digit(16);
    Some((digit(1)? * 16 + digit(2)?) as u8)
}
