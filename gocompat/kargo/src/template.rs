//! Strings with `${{ }}` or `${% %}` in them.

use serde_json::Value;

const DELIMITERS: [(&str, &str); 2] = [("${{", "}}"), ("${%", "%}")];

#[derive(Debug, thiserror::Error)]
#[error("unclosed expression: expected {0:?} but reached end of template")]
pub struct Unclosed(&'static str);

/// Fills every string of a document, but no key. `evaluate` gives an expression's value as text.
///
/// An error comes with the path of the string, as in `images[0].tag`.
pub fn fill<E>(
    document: &mut Value,
    evaluate: &mut impl FnMut(Result<&str, Unclosed>) -> Result<String, E>,
) -> Result<(), (String, E)> {
    let within = |step: String| {
        move |(path, error): (String, E)| {
            let joint = if path.is_empty() || path.starts_with('[') { "" } else { "." };
            (format!("{step}{joint}{path}"), error)
        }
    };
    match document {
        Value::String(text) if opening(text).is_some() => {
            *document =
                retyped(interpolate(text, evaluate).map_err(|error| (String::new(), error))?);
            Ok(())
        }
        Value::Array(items) => (items.iter_mut().enumerate()).try_for_each(|(index, item)| {
            fill(item, evaluate).map_err(within(format!("[{index}]")))
        }),
        Value::Object(fields) => fields
            .iter_mut()
            .try_for_each(|(key, value)| fill(value, evaluate).map_err(within(key.clone()))),
        _ => Ok(()),
    }
}

fn opening(text: &str) -> Option<(usize, &'static str, &'static str)> {
    text.match_indices("${").find_map(|(at, _)| {
        let (open, close) =
            DELIMITERS.into_iter().find(|(open, _)| text[at..].starts_with(open))?;
        Some((at, open, close))
    })
}

fn interpolate<E>(
    mut rest: &str,
    evaluate: &mut impl FnMut(Result<&str, Unclosed>) -> Result<String, E>,
) -> Result<String, E> {
    let mut filled = String::new();
    while let Some((at, open, close)) = opening(rest) {
        filled += &rest[..at];
        let parts = rest[at + open.len()..].split_once(close);
        rest = parts.map_or("", |(_, after)| after);
        match parts {
            // Kargo looks no further than an empty pair.
            Some(("", _)) => break,
            _ => {
                filled += &evaluate(parts.map(|(expression, _)| expression).ok_or(Unclosed(close)))?
            }
        }
    }
    Ok(filled + rest)
}

/// Kargo reads the finished string again, so that `1.10` becomes a number unless it is in quotes.
fn retyped(filled: String) -> Value {
    let text = filled.strip_suffix('\n').unwrap_or(&filled);
    if let Some(quoted) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        return format!("{quoted}{}", &filled[text.len()..]).into();
    }
    let number = go_strconv::parse_float(text).ok().and_then(go_strconv::format_float_json);
    let flag = go_strconv::parse_bool(text).map(Value::from);
    serde_json::from_str(number.as_deref().unwrap_or(text)).or(flag).unwrap_or(filled.into())
}
