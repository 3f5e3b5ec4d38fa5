//! Reads offsets and abbreviations, and decides which zone they mean.

use super::fields::{Fault, signed, take, unsigned};
use crate::layout::Offset;
use crate::text::{eat, number, take_digits, take_sign};
use crate::{Civil, Location, Time};

#[derive(Default)]
pub struct Zone<'a> {
    is_utc: bool,
    east: Option<i64>,
    name: &'a [u8],
}

impl<'a> Zone<'a> {
    pub fn read_offset(&mut self, text: &mut &[u8], style: Offset) -> Result<(), Fault> {
        if style.z_for_utc && eat(text, b"Z") {
            self.is_utc = true;
            return Ok(());
        }
        let mut sign = take(text, 1)?;
        let mut parts: [&[u8]; 3] = [b"00"; 3];
        for (index, part) in parts[..style.parts].iter_mut().enumerate() {
            if index > 0 && !eat(text, style.separator.as_bytes()) {
                return Err(Fault::Shape);
            }
            *part = take(text, 2)?;
        }
        // Go reports the last part out of range before it reports one that is no number.
        let values: Vec<i64> = parts.iter().map_while(|part| unsigned(part).ok()).collect();
        let limits = [
            (24, "time zone offset hour"),
            (60, "time zone offset minute"),
            (60, "time zone offset second"),
        ];
        if let Some((_, (_, what))) = values.iter().zip(limits).rfind(|(v, (max, _))| *v > max) {
            return Err(Fault::Range(what));
        }
        let (Some(sign), &[hours, minutes, seconds]) = (take_sign(&mut sign), &values[..]) else {
            return Err(Fault::Shape);
        };
        // One second to the west is Go's mark for no offset.
        self.east = Some(sign * (hours * 3600 + minutes * 60 + seconds)).filter(|&east| east != -1);
        Ok(())
    }

    pub fn read_name(&mut self, text: &mut &'a [u8]) -> Result<(), Fault> {
        if eat(text, b"UTC") {
            self.is_utc = true;
        } else {
            self.name = take(text, name_len(text).ok_or(Fault::Shape)?)?;
        }
        Ok(())
    }

    pub fn apply(&self, civil: Civil, nanosecond: i64, default: &Location) -> Time {
        let time = |location| Time::from_civil(civil, nanosecond, location);
        let name = String::from_utf8_lossy(self.name);
        let fixed = |east| Location::Fixed { name: name.to_string(), offset: east as i32 };
        let (default_name, default_east) = default.zone();
        let fits_default = (name.is_empty() || name == default_name)
            && self.east.is_none_or(|east| east == default_east);
        match self.east {
            _ if self.is_utc => time(Location::Utc),
            _ if fits_default => time(default.clone()),
            Some(east) => time(fixed(east)),
            // An unknown name does not move the instant, not even `GMT+3`.
            None => {
                let hours = self.name.strip_prefix(b"GMT").and_then(|hours| signed(hours).ok());
                time(Location::Utc).at(fixed(hours.unwrap_or(0) * 3600))
            }
        }
    }
}

/// The length of the abbreviation that `text` seems to start with.
fn name_len(text: &[u8]) -> Option<usize> {
    let capitals = text.iter().take(6).take_while(|byte| byte.is_ascii_uppercase()).count();
    match text {
        _ if text.starts_with(b"ChST") || text.starts_with(b"MeST") => Some(4),
        [b'G', b'M', b'T', rest @ ..] => Some(3 + hours_len(rest).unwrap_or(0)),
        [b'+' | b'-', _, _, ..] => hours_len(text),
        _ => match &text[..capitals] {
            [_, _, _] | b"WITA" | [_, _, _, b'T'] | [_, _, _, _, b'T'] => Some(capitals),
            _ => None,
        },
    }
}

fn hours_len(mut text: &[u8]) -> Option<usize> {
    take_sign(&mut text)?;
    let digits = take_digits(&mut text);
    (!digits.is_empty() && number(digits)? < 24).then_some(1 + digits.len())
}
