//! Says what is wrong with an IP address, in the words of Go's `netip`.

use std::fmt;

use crate::cut;

pub enum Version {
    V4,
    V6,
}

/// A complaint, and the rest of the address from where it applies, or nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(&'static str, Vec<u8>);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.1[..] {
            [] => f.write_str(self.0),
            rest => write!(f, "{} (at {})", self.0, go_strconv::quote(rest)),
        }
    }
}

fn require(holds: bool, complaint: &'static str, at: &[u8]) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault(complaint, at.into())) }
}

pub fn check(text: &[u8]) -> Result<Version, Fault> {
    match text.iter().find(|byte| b".:%".contains(byte)) {
        Some(b'.') => check_v4(text).map(|()| Version::V4),
        Some(b':') => check_v6(text).map(|()| Version::V6),
        Some(_) => Err(Fault("missing IPv6 address", Vec::new())),
        None => Err(Fault("unable to parse IP", Vec::new())),
    }
}

fn check_v4(mut rest: &[u8]) -> Result<(), Fault> {
    for field in 1.. {
        let (digits, after) = rest.split_at(rest.iter().take_while(|b| b.is_ascii_digit()).count());
        require(!matches!(digits, [b'0', _, ..]), "IPv4 field has octet with leading zero", b"")?;
        require((digits.len(), digits) <= (3, b"255"), "IPv4 field has value >255", b"")?;
        if after.is_empty() {
            return require(field == 4, "IPv4 address too short", b"");
        }
        require(after[0] == b'.', "unexpected character", after)?;
        let between_fields = !digits.is_empty() && after.len() > 1;
        require(between_fields, "IPv4 field must have at least one digit", after)?;
        require(field < 4, "IPv4 address too long", b"")?;
        rest = &after[1..];
    }
    Ok(())
}

fn check_v6(text: &[u8]) -> Result<(), Fault> {
    let zoned = cut(text, b'%');
    require(!matches!(zoned, Some((_, b""))), "zone must be a non-empty string", b"")?;
    let text = zoned.map_or(text, |(address, _)| address);
    let mut has_gap = text.starts_with(b"::");
    let mut rest = text.strip_prefix(b"::").unwrap_or(text);
    let mut groups = 0;
    while !rest.is_empty() {
        require(groups < 8, "trailing garbage after address", rest)?;
        let len = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        require(len <= 4, "each group must have 4 or less digits", rest)?;
        require(len > 0, "each colon-separated field must have at least one digit", rest)?;
        groups += 1;
        rest = match &rest[len..] {
            [b'.', ..] => {
                check_embedded_v4(rest, groups, has_gap)?;
                groups += 1;
                break;
            }
            [] => break,
            [b':', b':', after @ ..] => {
                require(!has_gap, "multiple :: in address", &rest[len + 1..])?;
                has_gap = true;
                after
            }
            [b':'] => return require(false, "colon must be followed by more characters", b":"),
            [b':', after @ ..] => after,
            other => return require(false, "unexpected character, want colon", other),
        };
    }
    require(groups == 8 || has_gap, "address string too short", b"")?;
    require(groups < 8 || !has_gap, "the :: must expand to at least one field of zeros", b"")
}

/// `group` counts from 1.
fn check_embedded_v4(text: &[u8], group: usize, has_gap: bool) -> Result<(), Fault> {
    let misplaced = "embedded IPv4 address must replace the final 2 fields of the address";
    require(has_gap || group == 7, misplaced, text)?;
    let no_room = "too many hex fields to fit an embedded IPv4 at the end of the address";
    require(group <= 7, no_room, text)?;
    check_v4(text)
}
