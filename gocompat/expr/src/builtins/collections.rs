use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Answer;
use crate::operators::{binary, compare, equal};
use crate::{Error, Result, Value, fail};

/// The functions that take a predicate.
pub const ITERATORS: [&str; 15] = [
    "all",
    "none",
    "any",
    "one",
    "filter",
    "map",
    "count",
    "sum",
    "find",
    "findIndex",
    "findLast",
    "findLastIndex",
    "groupBy",
    "sortBy",
    "reduce",
];

pub fn call(name: &str, arguments: &[Value]) -> Answer {
    let key = |key: &String| Value::from(key.as_str());
    Ok(Some(match (name, arguments) {
        ("len", [Value::Text(text)]) => text.chars().count().into(),
        ("len", [Value::Bytes(bytes)]) => bytes.len().into(),
        ("len", [Value::Map(map)]) => map.entries.len().into(),
        ("len", [items]) => items.list()?.len().into(),
        ("first", [items]) => items.fetch(&Value::Int(0)).unwrap_or_default(),
        ("last", [items]) => items.fetch(&Value::Int(-1)).unwrap_or_default(),
        ("get", [Value::Map(map), key]) => {
            map.entries.get(&key.to_string()).cloned().unwrap_or_default()
        }
        ("get", [items, key]) => items.fetch(key).unwrap_or_default(),
        ("take", [items, count]) => {
            let count =
                usize::try_from(count.int()?).map_err(|_| Error::new("the count is negative"))?;
            items.list()?.iter().take(count).cloned().collect()
        }
        ("keys", [map]) => map.entries()?.keys().map(key).collect(),
        ("values", [map]) => map.entries()?.values().cloned().collect(),
        ("toPairs", [map]) => {
            let pair = |(name, value): (_, &Value)| Value::List([key(name), value.clone()].into());
            map.entries()?.iter().map(pair).collect()
        }
        ("fromPairs", [pairs]) => {
            let entry = |pair: &Value| match pair.list()? {
                [key, value] => Ok((key.to_string(), value.clone())),
                _ => fail("a pair has two items"),
            };
            Value::map_of(pairs.list()?.iter().map(entry).collect::<Result<Vec<_>>>()?, Value::Nil)
        }
        ("reverse", [items]) => items.list()?.iter().rev().cloned().collect(),
        ("uniq", [items]) => {
            let mut kept = Vec::new();
            for item in items.list()? {
                if !kept.iter().any(|earlier| equal(earlier, item)) {
                    kept.push(item.clone());
                }
            }
            Value::List(kept.into())
        }
        ("concat", [_, ..]) => Value::List(
            arguments.iter().map(Value::list).collect::<Result<Vec<_>>>()?.concat().into(),
        ),
        ("flatten", [items]) => Value::List(flatten(items.list()?).into()),
        ("join", [items, glue @ ..]) if glue.len() < 2 => {
            let texts = items.list()?.iter().map(Value::text).collect::<Result<Vec<_>>>()?;
            texts.join(glue.first().map_or(Ok(""), Value::text)?).into()
        }
        ("sort", [items, order @ ..]) if order.len() < 2 => {
            sorted(items.list()?, items.list()?, order.first())?
        }
        _ => return Ok(None),
    }))
}

/// `apply` evaluates the predicate for the item at an index, with a value for `#acc`.
pub fn iterate(
    name: &str,
    items: &[Value],
    extra: Option<Value>,
    mut apply: impl FnMut(usize, Value) -> Result<Value>,
) -> Result<Value> {
    let mut places = 0..items.len();
    if name == "reduce" {
        let start = extra.or_else(|| places.next().map(|first| items[first].clone()));
        let start =
            start.ok_or_else(|| Error::new("reduce of an empty array needs a first value"))?;
        return places.try_fold(start, |so_far, place| apply(place, so_far));
    }
    let mut results = places.map(|place| apply(place, Value::Nil).map(|result| (place, result)));
    let mut first = |wanted: bool| {
        let is_wanted = |each: Result<(usize, Value)>| {
            each.and_then(|(place, result)| Ok((result.bool()? == wanted).then_some(place)))
                .transpose()
        };
        match name.contains("Last") {
            true => results.by_ref().rev().find_map(is_wanted).transpose(),
            false => results.find_map(is_wanted).transpose(),
        }
    };
    Ok(match name {
        "all" => first(false)?.is_none().into(),
        "none" => first(true)?.is_none().into(),
        "any" => first(true)?.is_some().into(),
        "find" | "findLast" => first(true)?.map(|place| items[place].clone()).unwrap_or_default(),
        "findIndex" | "findLastIndex" => first(true)?.map(Value::from).unwrap_or_default(),
        "filter" | "count" | "one" => {
            let passed =
                std::iter::from_fn(|| first(true).transpose()).collect::<Result<Vec<_>>>()?;
            match name {
                "count" => passed.len().into(),
                "one" => (passed.len() == 1).into(),
                _ => passed.into_iter().map(|place| items[place].clone()).collect(),
            }
        }
        _ => {
            let keys =
                results.map(|each| each.map(|(_, result)| result)).collect::<Result<Vec<_>>>()?;
            match name {
                "sum" => {
                    keys.iter().try_fold(Value::Int(0), |sum, next| binary("+", &sum, next))?
                }
                "sortBy" => sorted(items, &keys, extra.as_ref())?,
                "groupBy" => grouped(items, &keys),
                _ => Value::List(keys.into()),
            }
        }
    })
}

pub fn flatten(items: &[Value]) -> Vec<Value> {
    items.iter().flat_map(|item| item.list().map_or_else(|_| vec![item.clone()], flatten)).collect()
}

fn grouped(items: &[Value], keys: &[Value]) -> Value {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (item, key) in items.iter().zip(keys) {
        groups.entry(key.to_string()).or_default().push(item.clone());
    }
    Value::map_of(
        groups.into_iter().map(|(key, group)| (key, Value::List(group.into()))),
        Value::Nil,
    )
}

fn sorted(items: &[Value], keys: &[Value], order: Option<&Value>) -> Result<Value> {
    let direct = match order.map_or(Ok("asc"), Value::text)? {
        "asc" => std::convert::identity,
        "desc" => Ordering::reverse,
        other => return fail(format_args!("invalid order {other}, expected asc or desc")),
    };
    for pair in keys.windows(2) {
        compare(&pair[0], &pair[1])?.ok_or_else(|| Error::new("NaN cannot be sorted"))?;
    }
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|left, right| {
        direct(compare(left.0, right.0).ok().flatten().unwrap_or(Ordering::Equal))
    });
    Ok(pairs.into_iter().map(|(_, item)| item.clone()).collect())
}
