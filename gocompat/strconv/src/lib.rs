//! Numbers, quoted strings and runes as Go's `strconv`, `unicode` and `unicode/utf8` treat them.
//!
//! A Go string is any sequence of bytes, so text comes in as `impl AsRef<[u8]>`.

mod format;
mod parse;
mod quote;
pub mod unicode;
pub mod utf8;

pub use format::{Notation, format_float, format_float_json, format_float_v, format_float32};
pub use parse::{NumError, NumErrorKind, atoi, parse_bool, parse_float, parse_int, parse_uint};
pub use quote::{
    can_backquote, quote, quote_ascii, quote_rune, quote_rune_ascii, unquote, unquote_char,
};
