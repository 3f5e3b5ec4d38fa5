//! Character classes and simple case mappings, at Go's Unicode version.

mod tables;

fn within(flips: &[u32], rune: char) -> bool {
    flips.partition_point(|&flip| flip <= rune.into()) % 2 == 1
}

fn convert(runs: &[(u32, u32, u32, i32)], rune: char) -> char {
    let code = u32::from(rune);
    match runs.get(runs.partition_point(|&(_, last, ..)| last < code)) {
        Some(&(first, _, stride, delta)) if first <= code && (code - first) % stride == 0 => {
            char::from_u32(code.wrapping_add_signed(delta)).unwrap_or(rune)
        }
        _ => rune,
    }
}

/// `unicode.IsPrint`.
pub fn is_print(rune: char) -> bool {
    matches!(rune, ' '..='~') || within(tables::PRINT, rune)
}

/// `unicode.IsLetter`.
pub fn is_letter(rune: char) -> bool {
    if rune.is_ascii() { rune.is_ascii_alphabetic() } else { within(tables::LETTER, rune) }
}

/// `unicode.IsDigit`.
pub fn is_digit(rune: char) -> bool {
    if rune.is_ascii() { rune.is_ascii_digit() } else { within(tables::DIGIT, rune) }
}

/// `unicode.IsNumber`.
pub fn is_number(rune: char) -> bool {
    within(tables::NUMBER, rune)
}

/// `unicode.IsUpper`.
pub fn is_upper(rune: char) -> bool {
    within(tables::UPPER, rune)
}

/// `unicode.IsLower`.
pub fn is_lower(rune: char) -> bool {
    within(tables::LOWER, rune)
}

/// `unicode.IsPunct`.
pub fn is_punct(rune: char) -> bool {
    within(tables::PUNCT, rune)
}

/// `unicode.ToUpper`.
pub fn to_upper(rune: char) -> char {
    if rune.is_ascii() { rune.to_ascii_uppercase() } else { convert(tables::TO_UPPER, rune) }
}

/// `unicode.ToLower`.
pub fn to_lower(rune: char) -> char {
    if rune.is_ascii() { rune.to_ascii_lowercase() } else { convert(tables::TO_LOWER, rune) }
}

/// `unicode.ToTitle`: upper case, but for the Latin digraphs and Georgian.
pub fn to_title(rune: char) -> char {
    match rune {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        '\u{10D0}'..='\u{10FF}' => rune,
        _ => to_upper(rune),
    }
}
