//! Lists. Each `must` variant is the same function, as Go reports a panic as it does an error.

mod set;

use go_template::{
    CallError, CallResult, Element, Function, List, NIL_DEREFERENCE, Rest, Value, capacity, limits,
};
use set::Set;

use crate::Values;
use crate::convert::{to_int, to_string, to_strings};

pub fn function(name: &str) -> Option<Function> {
    Some(match name {
        "list" | "tuple" => Function::new(|Rest(items): Values| List::new(Element::Any, items)),
        "first" | "mustFirst" => {
            unary("find first on", |items| items.first().cloned().unwrap_or_default())
        }
        "last" | "mustLast" => {
            unary("find last on", |items| items.last().cloned().unwrap_or_default())
        }
        "rest" | "mustRest" => unary("find rest on", |items| remainder(items.split_first())),
        "initial" | "mustInitial" => {
            unary("find initial on", |items| remainder(items.split_last()))
        }
        "reverse" | "mustReverse" => {
            unary("find reverse on", |items| items.iter().rev().cloned().collect::<List>().into())
        }
        "append" | "mustAppend" | "push" | "mustPush" => Function::new(append),
        "prepend" | "mustPrepend" => Function::new(prepend),
        "concat" => Function::new(concat),
        "compact" | "mustCompact" => {
            Function::new(|list| retain(list, "compact on", &mut |item| Ok(item.is_true())))
        }
        "uniq" | "mustUniq" => Function::new(|list| {
            let mut seen = Set::default();
            retain(list, "find uniq on", &mut |item| seen.insert(item))
        }),
        "without" | "mustWithout" => Function::new(without),
        "has" | "mustHas" => Function::new(has),
        "slice" | "mustSlice" => Function::new(slice),
        "chunk" | "mustChunk" => Function::new(chunk),
        "sortAlpha" => Function::new(sort_alpha),
        _ => return None,
    })
}

fn expect_list_or(value: Value, complaint: impl FnOnce(&str) -> String) -> CallResult<List> {
    match value {
        Value::List(list) => Ok(list),
        Value::Nil => Err(NIL_DEREFERENCE.into()),
        other => Err(complaint(other.kind().name()).into()),
    }
}

fn expect_list(value: Value, action: &str) -> CallResult<List> {
    expect_list_or(value, |kind| format!("Cannot {action} type {kind}"))
}

fn unary(action: &'static str, apply: fn(&[Value]) -> Value) -> Function {
    Function::new(move |list| Ok(apply(&expect_list(list, action)?.items())))
}

fn remainder(split: Option<(&Value, &[Value])>) -> Value {
    split.map_or_else(List::nil, |(_, rest)| List::new(Element::Any, rest.into())).into()
}

/// Go's `append(front, back...)`, where `front` has no spare capacity.
fn joined(front: &[Value], back: &[Value]) -> List {
    let capacity = capacity::grown(Element::Any, front.len(), front.len() + back.len());
    List::with_capacity(Element::Any, [front, back].concat(), capacity)
}

fn append(list: Value, item: Value) -> CallResult<List> {
    Ok(joined(&expect_list(list, "push on")?.items(), &[item]))
}

fn prepend(list: Value, item: Value) -> CallResult<List> {
    Ok(joined(&[item], &expect_list(list, "prepend on")?.items()))
}

fn concat(Rest(lists): Values) -> CallResult<List> {
    let mut items = Vec::new();
    for list in lists {
        let list = expect_list_or(list, |kind| format!("Cannot concat type {kind} as list"))?;
        limits::items(items.len() + list.len())?;
        items.extend_from_slice(&list.items());
    }
    Ok(if items.is_empty() { List::nil() } else { List::appended(Element::Any, items) })
}

fn retain(
    list: Value,
    action: &str,
    keep: &mut dyn FnMut(&Value) -> CallResult<bool>,
) -> CallResult<List> {
    let mut kept = Vec::new();
    for item in expect_list(list, action)?.items().iter() {
        if keep(item)? {
            kept.push(item.clone());
        }
    }
    Ok(List::appended(Element::Any, kept))
}

fn without(list: Value, Rest(unwanted): Values) -> CallResult<List> {
    let mut set = Set::default();
    unwanted.iter().try_for_each(|item| set.insert(item).map(drop))?;
    retain(list, "find without on", &mut |item| Ok(!set.contains(item)?))
}

fn has(needle: Value, list: Value) -> CallResult<bool> {
    if matches!(list, Value::Nil) {
        return Ok(false);
    }
    set::includes(&expect_list(list, "find has on")?.items(), &needle)
}

fn slice(list: Value, Rest(bounds): Values) -> CallResult {
    let complaint = |kind: &str| format!("list should be type of slice or array but {kind}");
    let list = expect_list_or(list, complaint)?;
    if list.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |index: usize, default| {
        bounds.get(index).map_or(default, |bound| to_int(bound).try_into().unwrap_or(usize::MAX))
    };
    let part = list.slice(bound(0, 0), bound(1, list.len()), list.capacity());
    Ok(part.ok_or("reflect.Value.Slice: slice index out of bounds")?.into())
}

fn chunk(size: i64, list: Value) -> CallResult<List> {
    let list = expect_list(list, "chunk")?;
    let length = list.len() as i64;
    let size = match size {
        1.. => size.min(length.max(1)) as usize,
        // Sprig's arithmetic lets some negative sizes through.
        ..=-2 if length == 1 => 1,
        ..=-1 if length > 1 && length - 1 + size <= 0 => {
            return Ok(List::new(Element::List, vec![]));
        }
        _ => return Err(CallError::from("runtime error: makeslice: len out of range")),
    };
    let items = list.items();
    let chunks = items.chunks(size).map(|chunk| List::new(Element::Any, chunk.into()).into());
    Ok(List::new(Element::List, chunks.collect()))
}

fn sort_alpha(value: Value) -> CallResult<List> {
    if !matches!(value, Value::List(_)) {
        return Ok(List::strings([to_string(&value)?]));
    }
    to_strings(&value).inspect(List::sort_strings)
}
