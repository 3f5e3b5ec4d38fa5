//! The forms in which Go's encoders write a time.

use crate::{Location, RFC3339_NANO, Time};

/// Why a time has no encoding. Go puts the name of the method before these words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MarshalError {
    /// RFC 3339 has four digits for the year.
    #[error("year outside of range [0,9999]")]
    Year,
    /// RFC 3339 has no offset of a day or more.
    #[error("timezone hour outside of range [0,23]")]
    ZoneHour,
    /// The binary form has no room for this offset.
    #[error("unexpected zone offset")]
    ZoneOffset,
}

impl Time {
    /// Go's `MarshalText`; in quotes, it is the JSON form.
    pub fn to_text(&self) -> Result<Vec<u8>, MarshalError> {
        if !(0..=9999).contains(&self.civil().year) {
            return Err(MarshalError::Year);
        }
        if self.location().zone().1.abs() >= 24 * 3600 {
            return Err(MarshalError::ZoneHour);
        }
        Ok(self.format(RFC3339_NANO))
    }

    /// Go's `MarshalBinary`.
    pub fn to_binary(&self) -> Result<Vec<u8>, MarshalError> {
        const UTC: i16 = -1;
        let east = self.location().zone().1;
        let minutes = match i16::try_from(east / 60) {
            _ if *self.location() == Location::Utc => UTC,
            Ok(UTC) | Err(_) => return Err(MarshalError::ZoneOffset),
            Ok(minutes) => minutes,
        };
        let odd_seconds = Some((east % 60) as u8).filter(|&seconds| seconds != 0);
        let mut bytes = vec![if odd_seconds.is_some() { 2 } else { 1 }];
        bytes.extend(self.since_year_1().to_be_bytes());
        bytes.extend((self.nanosecond() as u32).to_be_bytes());
        bytes.extend(minutes.to_be_bytes());
        bytes.extend(odd_seconds);
        Ok(bytes)
    }
}
