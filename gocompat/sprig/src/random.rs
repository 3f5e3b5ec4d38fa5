//! Random texts and numbers, all from the host's secure source.

use std::rc::Rc;

use go_encoding::base64;
use go_strconv::utf8;
use go_template::{CallResult, Function, Str, limits};

use crate::Host;
use crate::encodings::hex;

pub fn function(name: &str, host: &Rc<dyn Host>) -> Option<Function> {
    let host = host.clone();
    let wanted: fn(&u8) -> bool = match name {
        "randAlpha" => u8::is_ascii_alphabetic,
        "randAlphaNum" => u8::is_ascii_alphanumeric,
        "randNumeric" => u8::is_ascii_digit,
        "randAscii" => |byte| matches!(byte, b' '..=b'~'),
        "randBytes" => return Some(Function::new(move |count| bytes(&*host, count))),
        "randInt" => return Some(Function::new(move |min, max| int(&*host, min, max))),
        "shuffle" => return Some(Function::new(move |text: Str| shuffle(&*host, &text))),
        "uuidv4" => return Some(Function::new(move || uuid(&*host))),
        _ => return None,
    };
    Some(Function::new(move |count| text(&*host, count, wanted)))
}

/// Hands out random bytes, and asks the host for about as many at once as will be needed.
struct Source<'a> {
    host: &'a dyn Host,
    batch: usize,
    unused: Vec<u8>,
}

impl<'a> Source<'a> {
    fn new(host: &'a dyn Host, expected: usize) -> Self {
        Self { host, batch: expected.clamp(16, 1 << 16), unused: Vec::new() }
    }

    fn byte(&mut self) -> u8 {
        loop {
            if let Some(byte) = self.unused.pop() {
                return byte;
            }
            self.unused.resize(self.batch, 0);
            self.host.fill_random(&mut self.unused);
        }
    }

    /// Draws again rather than take a remainder, which would favour small numbers.
    fn below(&mut self, bound: u64) -> u64 {
        let mask = bound.next_power_of_two() - 1;
        loop {
            let bytes = mask.count_ones().div_ceil(8);
            let drawn = (0..bytes).fold(0, |drawn, _| drawn << 8 | u64::from(self.byte())) & mask;
            if drawn < bound {
                return drawn;
            }
        }
    }
}

fn text(host: &dyn Host, count: i64, wanted: fn(&u8) -> bool) -> CallResult<Vec<u8>> {
    let count = limits::string_bytes(count.max(0))?;
    let alphabet: Vec<u8> = (0..0x80).filter(wanted).collect();
    let mut source = Source::new(host, 2 * count);
    Ok((0..count).map(|_| alphabet[source.below(alphabet.len() as u64) as usize]).collect())
}

fn bytes(host: &dyn Host, count: i64) -> CallResult<String> {
    if count < 0 {
        return Err("runtime error: makeslice: len out of range".into());
    }
    let mut bytes = vec![0; limits::string_bytes(count)?];
    host.fill_random(&mut bytes);
    Ok(base64::encode(&bytes))
}

fn int(host: &dyn Host, min: i64, max: i64) -> CallResult<i64> {
    match max.wrapping_sub(min) {
        ..=0 => Err("invalid argument to Intn".into()),
        span => Ok(min.wrapping_add_unsigned(Source::new(host, 0).below(span as u64))),
    }
}

fn shuffle(host: &dyn Host, text: &[u8]) -> String {
    let mut runes: Vec<char> = utf8::runes(text).collect();
    let mut source = Source::new(host, 2 * runes.len());
    for last in 1..runes.len() {
        runes.swap(last, source.below(last as u64 + 1) as usize);
    }
    runes.into_iter().collect()
}

fn uuid(host: &dyn Host) -> String {
    let mut bytes = [0; 16];
    host.fill_random(&mut bytes);
    // The version and the variant.
    bytes[6] = bytes[6] & 0x0F | 0x40;
    bytes[8] = bytes[8] & 0x3F | 0x80;
    [0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-")
}
