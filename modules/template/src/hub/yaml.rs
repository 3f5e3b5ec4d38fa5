//! `toYaml` and `fromYaml`, which are go-yaml v3's and do not pass through JSON.

use go_sprig::Instant;
use go_template::{CallResult, Element, List, Map, Str, Value, fmt, limits};
use go_time::{Location, RFC3339, Time};
use go_yaml::v3::{self, Data, Scalar};

pub const INDENT: usize = 2;

pub fn write(value: Value) -> CallResult<String> {
    let mut yaml =
        v3::to_string_as_3_0_1(&to_data(&value, &mut limits::Walk::default(), 0)?, INDENT);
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
        Value::Map(map) if map.has_any_keys() => {
            let depth = walk.enter(map.len(), depth)?;
            let entries =
                map.pairs().into_iter().map(|(key, item)| match to_data(&key, walk, depth)? {
                    Data::Scalar(key) => Ok((key, to_data(&item, walk, depth)?)),
                    _ => Err("a map's key is not a scalar".into()),
                });
            return entries.collect::<CallResult<_>>().map(Data::Map);
        }
        _ if let Some(Instant(time)) = value.downcast() => {
            return Ok(v3::from_slice(&time.format(go_time::RFC3339_NANO))?);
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
        Data::Scalar(Scalar::Time(time)) => {
            Instant(Time::parse(RFC3339, time.to_string().as_bytes(), &Location::Local)?).into()
        }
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
            let entry = |(key, item)| Ok((from_data(Data::Scalar(key))?, from_data(item)?));
            Map::with_any_keys(entries.into_iter().map(entry).collect::<CallResult<_>>()?)?.into()
        }
    })
}
