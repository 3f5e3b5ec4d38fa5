//! Strings. Lengths and positions count bytes, as in Sprig.

mod case;
mod cut;
mod join;
mod words;

use go_strconv::unicode;
use go_template::{Element, Function, List, Map, Str, Value};
use memchr::memmem;

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "contains" => test(|part, text| memmem::find(text, part).is_some()),
        "hasPrefix" => test(|prefix, text| text.starts_with(prefix)),
        "hasSuffix" => test(|suffix, text| text.ends_with(suffix)),

        "lower" => rewrite(|text| case::map(text, unicode::to_lower)),
        "upper" => rewrite(|text| case::map(text, unicode::to_upper)),
        "title" => rewrite(case::title),
        "untitle" => rewrite(case::untitle),
        "swapcase" => rewrite(case::swap),
        "camelcase" => rewrite(case::pascal),
        "snakecase" => rewrite(|text| words::lower_joined(text, b'_')),
        "kebabcase" => rewrite(|text| words::lower_joined(text, b'-')),

        "trim" => rewrite(|text| cut::trim(text, &char::is_whitespace).into()),
        "trimAll" | "trimall" => shorten(cut::trim_set),
        "trimPrefix" => shorten(|prefix, text| text.strip_prefix(prefix).unwrap_or(text)),
        "trimSuffix" => shorten(|suffix, text| text.strip_suffix(suffix).unwrap_or(text)),
        "trunc" => Function::new(cut::truncate),
        "substr" => Function::new(cut::substring),
        "abbrev" => Function::new(|width, text: Str| cut::abbreviate(&text, 0, width)),
        "abbrevboth" => Function::new(|from, width, text: Str| cut::abbreviate(&text, from, width)),
        "nospace" => rewrite(cut::without_spaces),
        "initials" => rewrite(cut::initials),
        "splitList" => Function::new(|separator: Str, text: Str| {
            Ok(List::strings(cut::split(&text, &separator, -1)?))
        }),
        "split" => Function::new(|separator: Str, text: Str| {
            cut::split(&text, &separator, -1).map(numbered)
        }),
        "splitn" => Function::new(|separator: Str, count, text: Str| {
            cut::split(&text, &separator, count).map(numbered)
        }),

        "join" => Function::new(join::join),
        "cat" => Function::new(|values| join::spaced(values, join::plain)),
        "quote" => Function::new(|values| join::spaced(values, join::double_quoted)),
        "squote" => Function::new(|values| join::spaced(values, join::single_quoted)),
        "repeat" => Function::new(|count, text: Str| join::repeat(&text, count)),
        "replace" => {
            Function::new(|old: Str, new: Str, text: Str| join::replace(&text, &old, &new))
        }
        "indent" => Function::new(|width, text: Str| join::indent(&text, width)),
        "nindent" => {
            Function::new(|width, text: Str| Ok([b"\n", &*join::indent(&text, width)?].concat()))
        }
        "wrap" => Function::new(|width, text: Str| join::wrap(&text, width)),
        "wrapWith" => {
            Function::new(|width, newline: Str, text: Str| join::wrap_with(&text, width, &newline))
        }

        "plural" => Function::new(|one: Str, many, count: i64| if count == 1 { one } else { many }),
        "hello" => Function::new(|| "Hello!"),
        _ => return None,
    })
}

fn test(holds: fn(&[u8], &[u8]) -> bool) -> Function {
    Function::new(move |part: Str, text: Str| holds(&part, &text))
}

fn rewrite(change: fn(&[u8]) -> Vec<u8>) -> Function {
    Function::new(move |text: Str| change(&text))
}

fn shorten(cut: for<'a> fn(&[u8], &'a [u8]) -> &'a [u8]) -> Function {
    Function::new(move |unwanted: Str, text: Str| Str::from(cut(&unwanted, &text)))
}

/// A `map[string]string` with the keys `_0`, `_1` and so on.
fn numbered(parts: Vec<&[u8]>) -> Value {
    let entry = |(index, part): (usize, &[u8])| (format!("_{index}"), part.into());
    let map = Value::from(parts.into_iter().enumerate().map(entry).collect::<Map>());
    map.narrow("", Element::String);
    map
}
