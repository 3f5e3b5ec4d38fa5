use super::Answer;
use crate::{BUDGET, Result, Value, fail};

pub fn call(name: &str, arguments: &[Value]) -> Answer {
    let Some((Value::Text(text), rest)) = arguments.split_first() else { return Ok(None) };
    let other = || rest.first().map_or(Ok(" "), Value::text);
    // A count below zero is no limit.
    let limit = |place: usize| -> Result<usize> {
        Ok(rest.get(place).map_or(Ok(-1), Value::int)?.try_into().unwrap_or(usize::MAX))
    };
    let place = |found: Option<usize>| found.map_or(Value::Int(-1), Value::from);
    Ok(Some(match (name, rest.len()) {
        ("trim", 0) => text.trim().into(),
        ("trim", 1) => text.trim_matches(&*other()?.chars().collect::<Vec<_>>()).into(),
        ("trimPrefix", 0 | 1) => text.strip_prefix(other()?).unwrap_or(text).into(),
        ("trimSuffix", 0 | 1) => text.strip_suffix(other()?).unwrap_or(text).into(),
        ("upper", 0) => text.chars().map(go_strconv::unicode::to_upper).collect::<String>().into(),
        ("lower", 0) => text.chars().map(go_strconv::unicode::to_lower).collect::<String>().into(),
        ("split", 1 | 2) => split(text, other()?, 0, limit(1)?),
        ("splitAfter", 1 | 2) => split(text, other()?, other()?.len(), limit(1)?),
        ("replace", 2 | 3) => text.replacen(other()?, rest[1].text()?, limit(2)?).into(),
        ("repeat", 1) => match rest[0].int()? {
            count @ 0..=BUDGET if count * (text.len() as i64) < BUDGET => {
                text.repeat(count as usize).into()
            }
            count => return fail(format_args!("cannot repeat it {count} times")),
        },
        ("indexOf", 1) => place(text.find(other()?)),
        ("lastIndexOf", 1) => place(text.rfind(other()?)),
        ("hasPrefix", 1) => text.starts_with(other()?).into(),
        ("hasSuffix", 1) => text.ends_with(other()?).into(),
        _ => return Ok(None),
    }))
}

/// Each piece but the last keeps `kept` bytes of its separator.
fn split(text: &str, separator: &str, kept: usize, limit: usize) -> Value {
    if limit == 0 {
        return Value::Nil;
    }
    let cuts = text.match_indices(separator).map(|(at, _)| at);
    let cuts = cuts.filter(|at| !separator.is_empty() || (1..text.len()).contains(at));
    let (mut pieces, mut start) = (Vec::new(), 0);
    for cut in cuts.take(limit - 1) {
        pieces.push(text[start..cut + kept].into());
        start = cut + separator.len();
    }
    if !(text.is_empty() && separator.is_empty()) {
        pieces.push(text[start..].into());
    }
    Value::List(pieces.into())
}
