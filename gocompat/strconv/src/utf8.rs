//! Bytes read as Go reads them: each invalid byte is one U+FFFD.

/// The first rune and its width in bytes, or `None` if `text` is empty.
pub fn decode(text: &[u8]) -> Option<(char, usize)> {
    let width = match *text.first()? {
        byte @ ..0x80 => return Some((byte.into(), 1)),
        0x80..0xE0 => 2,
        0xE0..0xF0 => 3,
        _ => 4,
    };
    let rune = text.get(..width).and_then(|bytes| str::from_utf8(bytes).ok()?.chars().next());
    Some(rune.map_or((char::REPLACEMENT_CHARACTER, 1), |rune| (rune, width)))
}

/// Each rune with the bytes it was read from.
pub fn pieces(mut text: &[u8]) -> impl Iterator<Item = (char, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (rune, width) = decode(text)?;
        Some((rune, text.split_off(..width)?))
    })
}

/// The runes that `for _, r := range text` yields.
pub fn runes(text: &[u8]) -> impl Iterator<Item = char> + Clone {
    pieces(text).map(|(rune, _)| rune)
}

/// Appends the encoding of `rune`.
pub fn push(out: &mut Vec<u8>, rune: char) {
    out.extend_from_slice(rune.encode_utf8(&mut [0; 4]).as_bytes());
}

/// `string([]rune(text))`. Unlike [`String::from_utf8_lossy`] it replaces every invalid byte.
pub fn lossy(text: &[u8]) -> std::borrow::Cow<'_, str> {
    str::from_utf8(text).map_or_else(|_| runes(text).collect::<String>().into(), Into::into)
}
