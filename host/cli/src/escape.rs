//! Escapes the characters by which a user's text could drive a terminal, or reorder what it shows.

use std::borrow::Cow;

/// A text for one line of a message.
pub fn line(text: &str) -> String {
    escape(text, is_active, |mark| mark.escape_default().to_string()).into_owned()
}

/// A text whose own lines and tabs stay.
pub fn lines(text: &str) -> Cow<'_, str> {
    escape(text, is_active_in_lines, |mark| mark.escape_default().to_string())
}

/// JSON text that reads as the same value.
pub fn json(text: &str) -> Cow<'_, str> {
    escape(text, is_active_in_lines, |mark| format!("\\u{:04x}", u32::from(mark)))
}

/// Whether [`lines`] would change nothing.
pub fn is_inert(text: &str) -> bool {
    !text.contains(is_active_in_lines)
}

fn escape(text: &str, needs_escape: fn(char) -> bool, escaped: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(needs_escape) {
        return text.into();
    }
    text.chars().map(|mark| if needs_escape(mark) { escaped(mark) } else { mark.into() }).collect()
}

/// Whether a character is a control, a line separator or a change of direction.
fn is_active(mark: char) -> bool {
    mark.is_control()
        || matches!(mark, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn is_active_in_lines(mark: char) -> bool {
    is_active(mark) && !matches!(mark, '\n' | '\t')
}
