//! `toYaml` and `fromYaml`, which are go-yaml v3's and do not pass through JSON.

use go_template::{CallResult, Element, List, Map, Str, Value, fmt, limits};
use go_yaml::v3::{self, Data, Scalar};

pub const INDENT: usize = 2;

pub fn write(value: Value) -> CallResult<String> {
    let mut yaml = v3::to_string(&to_data(&value, &mut limits::Walk::default(), 0)?, INDENT);
    yaml.truncate(limits::string_bytes(yaml.strip_suffix('\n').unwrap_or(&yaml).len())?);
    Ok(yaml)
}

pub fn read(yaml: Str) -> CallResult {
    from_data(v3::from_slice(&yaml)?)
}

fn to_data(value: &Value, walk: &mut limits::Walk, depth: usize) -> CallResult<Data> {
    Ok(Data::Scalar(match value {
        Value::Nil => Scalar::Null,
        Value::Bool(flag) => Scalar::Bool(*flag),
        Value::Int(number) | Value::Int64(number) => Scalar::Int(*number),
        Value::Uint8(number) => Scalar::Int((*number).into()),
        Value::Uint64(number) => Scalar::Uint(*number),
        Value::Float(number) => Scalar::Float(*number),
        Value::List(list) => {
            let (depth, items) = (walk.enter(list.len(), depth)?, list.items());
            let items = items.iter().map(|item| to_data(item, walk, depth));
            return items.collect::<CallResult<_>>().map(Data::List);
        }
        Value::Map(map) => {
            let (depth, entries) = (walk.enter(map.len(), depth)?, map.entries());
            let entries =
                entries.iter().map(|(key, item)| Ok((key.to_vec(), to_data(item, walk, depth)?)));
            return entries.collect::<CallResult<_>>().map(Data::Object);
        }
        Value::Object(object) => match object.marshal_json() {
            Some(plain) => return to_data(&plain?, walk, depth),
            None => Scalar::String(fmt::to_string(value)?.to_vec()),
        },
        Value::String(_) | Value::Complex(..) => Scalar::String(fmt::to_string(value)?.to_vec()),
    }))
}

fn from_data(data: Data) -> CallResult {
    Ok(match data {
        Data::Scalar(Scalar::Null) => Value::Nil,
        Data::Scalar(Scalar::Bool(flag)) => flag.into(),
        Data::Scalar(Scalar::Int(number)) => number.into(),
        Data::Scalar(Scalar::Uint(number)) => number.into(),
        Data::Scalar(Scalar::Float(number)) => number.into(),
        Data::Scalar(Scalar::String(text)) => text.into(),
        Data::Scalar(Scalar::Time(_)) => v3::to_string(&data, INDENT).trim_end().into(),
        Data::List(items) => List::new(
            Element::default(),
            items.into_iter().map(from_data).collect::<CallResult<_>>()?,
        )
        .into(),
        Data::Object(entries) => {
            let entries = entries.into_iter().map(|(key, item)| Ok((key, from_data(item)?)));
            entries.collect::<CallResult<Map>>()?.into()
        }
        Data::Map(entries) => {
            let entries = entries.into_iter().map(|(key, item)| {
                Ok((fmt::to_string(&from_data(Data::Scalar(key))?)?, from_data(item)?))
            });
            entries.collect::<CallResult<Map>>()?.into()
        }
    })
}
