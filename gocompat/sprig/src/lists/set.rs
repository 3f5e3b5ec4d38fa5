//! A set under `reflect.DeepEqual`, so that `uniq` need not compare every pair.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use go_template::{CallResult, Value};

/// How many of the values inside a list or map count towards its hash.
const HASHED_VALUES: usize = 128;

#[derive(Default)]
pub struct Set(BTreeMap<u64, Vec<Value>>);

impl Set {
    pub fn contains(&self, value: &Value) -> CallResult<bool> {
        self.0.get(&hash(value)).map_or(Ok(false), |bucket| includes(bucket, value))
    }

    /// Adds `value`, and says whether it was new.
    pub fn insert(&mut self, value: &Value) -> CallResult<bool> {
        // NaN equals nothing, so each one would lengthen its bucket in vain.
        if !value.deep_equal(value)? {
            return Ok(true);
        }
        let bucket = self.0.entry(hash(value)).or_default();
        let new = !includes(bucket, value)?;
        bucket.extend(new.then(|| value.clone()));
        Ok(new)
    }
}

pub fn includes(items: &[Value], needle: &Value) -> CallResult<bool> {
    for item in items {
        if needle.deep_equal(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn hash(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher, &mut { HASHED_VALUES });
    hasher.finish()
}

/// Returns `None` once the allowance is spent.
fn feed(value: &Value, hasher: &mut DefaultHasher, allowance: &mut usize) -> Option<()> {
    *allowance = allowance.checked_sub(1)?;
    match value {
        Value::String(text) => text.hash(hasher),
        // Adding zero makes one value of both zeros.
        Value::Float(number) => (number + 0.0).to_bits().hash(hasher),
        Value::List(list) => list.items().iter().try_for_each(|v| feed(v, hasher, allowance))?,
        Value::Map(map) => map.entries().iter().try_for_each(|(key, value)| {
            key.hash(hasher);
            feed(value, hasher, allowance)
        })?,
        Value::Object(object) => object.string().hash(hasher),
        other => other.integer().hash(hasher),
    }
    Some(())
}
