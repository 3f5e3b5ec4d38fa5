//! Reads elements one after another.

use super::{INTEGER, SEQUENCE};

/// Go's `SyntaxError` and `StructuralError`.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("asn1: syntax error: {0}")]
    Syntax(&'static str),
    #[error("asn1: structure error: {0}")]
    Structure(&'static str),
    #[error(
        "asn1: structure error: tags don't match ({} vs {{class:{} tag:{} length:{len} \
         isCompound:{}}}) {{optional:false explicit:false application:false private:false \
         defaultValue:<nil> tag:<nil> stringType:0 timeType:0 set:false omitEmpty:false}} \
         {go_type} @{offset}",
        .wanted & 0x1F, .found >> 6, .found & 0x1F, .found & 0x20 != 0
    )]
    Tag { wanted: u8, found: u8, len: usize, go_type: &'static str, offset: usize },
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    len: usize,
    pub rest: &'a [u8],
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { len: bytes.len(), rest: bytes }
    }

    /// The content of the next element. `go_type` is what Go would read it into.
    pub fn content(&mut self, wanted: u8, go_type: &'static str) -> Result<&'a [u8], Error> {
        let found = *self.rest.split_off_first().ok_or(Error::Syntax("sequence truncated"))?;
        let len = self.length()?;
        if found != wanted {
            let offset = self.len - self.rest.len();
            return Err(Error::Tag { wanted, found, len, go_type, offset });
        }
        self.rest.split_off(..len).ok_or(Error::Syntax("data truncated"))
    }

    pub fn optional(&mut self, tag: u8) -> Result<Option<&'a [u8]>, Error> {
        self.rest.starts_with(&[tag]).then(|| self.content(tag, "")).transpose()
    }

    pub fn sequence(&mut self, go_type: &'static str) -> Result<Self, Error> {
        self.content(SEQUENCE, go_type).map(Self::new)
    }

    /// Big-endian, in two's complement.
    pub fn big_integer(&mut self) -> Result<&'a [u8], Error> {
        self.content(INTEGER, "").and_then(minimal)
    }

    pub fn int(&mut self) -> Result<i64, Error> {
        let bytes = self.content(INTEGER, "int").and_then(minimal)?;
        if bytes.len() > 8 {
            return Err(Error::Structure("integer too large"));
        }
        let sign = -i64::from(bytes[0] >> 7);
        Ok(bytes.iter().fold(sign, |value, &byte| value << 8 | i64::from(byte)))
    }

    fn length(&mut self) -> Result<usize, Error> {
        let mut byte = || {
            let byte = self.rest.split_off_first().ok_or(Error::Syntax("truncated tag or length"));
            byte.map(|&byte| usize::from(byte))
        };
        let count = match byte()? {
            short @ ..0x80 => return Ok(short),
            0x80 => return Err(Error::Syntax("indefinite length found (not DER)")),
            long => long - 0x80,
        };
        let len = (0..count).try_fold(0, |len, _| match (len, byte()?) {
            (0x80_0000.., _) => Err(Error::Structure("length too large")),
            (0, 0) => Err(Error::Structure("superfluous leading zeros in length")),
            (_, low) => Ok(len << 8 | low),
        })?;
        if len < 0x80 { Err(Error::Structure("non-minimal length")) } else { Ok(len) }
    }
}

fn minimal(integer: &[u8]) -> Result<&[u8], Error> {
    match integer {
        [] => Err(Error::Structure("empty integer")),
        [0, ..0x80, ..] | [0xFF, 0x80..=0xFF, ..] => {
            Err(Error::Structure("integer not minimally-encoded"))
        }
        _ => Ok(integer),
    }
}

/// An object identifier as people write it.
pub fn dotted(oid: &[u8]) -> String {
    let value =
        |bytes: &[u8]| bytes.iter().fold(0u64, |arc, byte| arc << 7 | u64::from(byte & 0x7F));
    let mut arcs = oid.split_inclusive(|&byte| byte < 0x80).map(value);
    let first_two = arcs.next().unwrap_or(0);
    let first = (first_two / 40).min(2);
    let arcs = [first, first_two - 40 * first].into_iter().chain(arcs);
    arcs.map(|arc| arc.to_string()).collect::<Vec<_>>().join(".")
}
