use super::Answer;
use super::collections::flatten;
use crate::Value::{self, Float, Int};
use crate::{Error, Result};

pub fn call(name: &str, arguments: &[Value]) -> Answer {
    Ok(Some(match (name, arguments) {
        ("abs", [Int(number)]) => Int(number.wrapping_abs()),
        ("abs", [number]) => Float(number.float()?.abs()),
        ("ceil", [number]) => Float(number.float()?.ceil()),
        ("floor", [number]) => Float(number.float()?.floor()),
        ("round", [number]) => Float(number.float()?.round()),
        ("max", [_, ..]) => extreme(arguments, |best, next| next > best)?,
        ("min", [_, ..]) => extreme(arguments, |best, next| next < best)?,
        ("mean", [_, ..]) => Float(mean(&floats(arguments)?)),
        ("median", [_, ..]) => {
            let mut all = floats(arguments)?;
            all.sort_by(f64::total_cmp);
            let outer = all.len().saturating_sub(1) / 2;
            Float(mean(&all[outer..all.len() - outer]))
        }
        ("bitnot", [number]) => Int(!number.int()?),
        (_, [left, right]) if name.starts_with("bit") => {
            return bits(name, left.int()?, right.int()?);
        }
        _ => return Ok(None),
    }))
}

fn floats(arguments: &[Value]) -> Result<Vec<f64>> {
    flatten(arguments).iter().map(Value::float).collect()
}

fn mean(all: &[f64]) -> f64 {
    all.iter().fold(0.0, |sum, next| sum + next) / all.len().max(1) as f64
}

fn extreme(arguments: &[Value], beats: fn(f64, f64) -> bool) -> Result<Value> {
    let all = floats(arguments)?.into_iter().zip(flatten(arguments));
    let best = all.reduce(|best, next| if beats(best.0, next.0) { next } else { best });
    Ok(best.map(|(_, value)| value).unwrap_or_default())
}

fn bits(name: &str, left: i64, right: i64) -> Answer {
    let shift = || u32::try_from(right.min(64)).map_err(|_| Error::new("negative shift count"));
    Ok(Some(Int(match name {
        "bitand" => left & right,
        "bitor" => left | right,
        "bitxor" => left ^ right,
        "bitnand" => left & !right,
        "bitshl" => left.unbounded_shl(shift()?),
        "bitshr" => left.unbounded_shr(shift()?),
        "bitushr" => left.cast_unsigned().unbounded_shr(shift()?).cast_signed(),
        _ => return Ok(None),
    })))
}
