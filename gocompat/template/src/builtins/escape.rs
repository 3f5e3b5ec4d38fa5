//! `html`, `js` and `urlquery`.

use go_strconv::{unicode, utf8};

use crate::{CallResult, Rest, Value, fmt};

/// Appends the escaped form of a rune that was read from the given bytes.
type Escaper = fn(&mut Vec<u8>, char, &[u8]);

pub fn apply(escape: Escaper, Rest(mut values): Rest<Value>) -> CallResult<Vec<u8>> {
    for value in values.iter_mut().filter(|value| matches!(value, Value::Nil)) {
        *value = "<no value>".into();
    }
    let mut out = Vec::new();
    utf8::pieces(&fmt::sprint(&values)?).for_each(|(rune, bytes)| escape(&mut out, rune, bytes));
    Ok(out)
}

pub fn html(out: &mut Vec<u8>, rune: char, bytes: &[u8]) {
    out.extend_from_slice(match rune {
        '\0' => "\u{fffd}".as_bytes(),
        '"' => b"&#34;",
        '\'' => b"&#39;",
        '&' => b"&amp;",
        '<' => b"&lt;",
        '>' => b"&gt;",
        _ => bytes,
    });
}

pub fn js(out: &mut Vec<u8>, rune: char, bytes: &[u8]) {
    if matches!(rune, '\\' | '\'' | '"') {
        out.push(b'\\');
    }
    if matches!(rune, '<' | '>' | '&' | '=') || rune != '\x7f' && !unicode::is_print(rune) {
        out.extend(format!("\\u{:04X}", u32::from(rune)).bytes());
    } else {
        out.extend_from_slice(bytes);
    }
}

pub fn url_query(out: &mut Vec<u8>, rune: char, bytes: &[u8]) {
    match rune {
        ' ' => out.push(b'+'),
        'a'..='z' | 'A'..='Z' | '0'..='9' | '-' | '_' | '.' | '~' => out.extend_from_slice(bytes),
        _ => bytes.iter().for_each(|byte| out.extend(format!("%{byte:02X}").bytes())),
    }
}
