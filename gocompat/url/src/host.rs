//! The host and port.

use crate::{Part, Problem, address};

pub fn parse(text: &[u8], scheme: &[u8]) -> Result<Vec<u8>, Problem> {
    match text.iter().rposition(|&byte| byte == b'[') {
        Some(0) => bracketed(&text[1..]),
        Some(_) => Err(Problem::Literal),
        None => {
            // Other schemes may list several hosts, each with a port.
            let mut colons = (0..text.len()).filter(|&at| text[at] == b':');
            let is_web = matches!(scheme, b"http" | b"https");
            let colon = if is_web { colons.next() } else { colons.next_back() };
            check_port(&text[colon.unwrap_or(text.len())..])?;
            Part::Host.unescape(text)
        }
    }
}

fn bracketed(text: &[u8]) -> Result<Vec<u8>, Problem> {
    let close = text.iter().rposition(|&byte| byte == b']').ok_or(Problem::OpenBracket)?;
    let (inside, port) = (&text[..close], &text[close + 1..]);
    check_port(port)?;
    let zone = inside.windows(3).position(|window| window == b"%25").unwrap_or(inside.len());
    let (address, zone) = inside.split_at(zone);
    let address = [Part::Host.unescape(address)?, Part::Zone.unescape(zone)?].concat();
    match address::check(&address) {
        Ok(address::Version::V6) => Ok([b"[", &address[..], b"]", port].concat()),
        Ok(address::Version::V4) => Err(Problem::Literal),
        Err(fault) => Err(Problem::Address(address, fault)),
    }
}

pub fn is_port(text: &[u8]) -> bool {
    text.strip_prefix(b":").is_some_and(|digits| digits.iter().all(u8::is_ascii_digit))
}

fn check_port(text: &[u8]) -> Result<(), Problem> {
    if text.is_empty() || is_port(text) { Ok(()) } else { Err(Problem::Port(text.into())) }
}
