//! The `merge` generator: its first child's rows, overridden by later children's matching rows.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use strew_parameters::{Child, ParameterSet, is_go};
use strew_sdk::host::log::{self, Level};
use strew_sdk::{Context, Error, Generated, Generator, Map, Result, ResultExt, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    generators: Vec<Child>,
    merge_keys: Vec<String>,
}

struct Merge;

impl Generator for Merge {
    type Spec = Spec;

    fn generate(spec: Spec, context: &Context) -> Result<Generated> {
        if spec.generators.len() < 2 {
            return Err(Error::invalid("a merge needs at least two generators").at("/generators"));
        }
        if spec.merge_keys.is_empty() {
            return Err(Error::invalid("a merge needs at least one key").at("/mergeKeys"));
        }
        let mut merged = Generated::default();
        let mut children = Vec::new();
        for (index, child) in spec.generators.iter().enumerate() {
            let mut child =
                child.generate_inheriting(context).at(format_args!("/generators/{index}"))?;
            merged.dropped.append(&mut child.dropped);
            children.push(child.rows.iter().map(ParameterSet::parse).collect::<Result<Vec<_>>>()?);
        }
        // Reading `a.b` as a path could change a merge that works with it as a plain name.
        let (keys, lookup): (_, Lookup) = match identify(&children, &spec.merge_keys, by_name) {
            Err(_) if is_go(context) => (identify(&children, &spec.merge_keys, by_path)?, by_path),
            keys => (keys?, by_name),
        };
        for key in &spec.merge_keys {
            let mut sets = children.iter().flatten().peekable();
            if sets.peek().is_some() && sets.all(|set| lookup(set, key).is_none()) {
                log::write(
                    Level::Warn,
                    format!("no row has the merge key {key}, so it tells none apart"),
                );
            }
        }

        let mut children = children.into_iter().zip(keys);
        let (mut base, base_keys) = children.next().unwrap_or_default();
        let places: HashMap<&str, usize> = base_keys.iter().map(String::as_str).zip(0..).collect();
        for (set, key) in children.flat_map(|(sets, keys)| sets.into_iter().zip(keys)) {
            let Some(&place) = places.get(key.as_str()) else {
                let reason = format_args!("no row of the merge's first generator has {key}");
                merged.drop_row(set.provenance, reason);
                continue;
            };
            if is_go(context) {
                base[place].overlay(&set);
            } else {
                base[place].parameters.extend(set.parameters);
            }
            base[place].provenance.extend(set.provenance);
        }
        merged.rows = base.iter().map(ParameterSet::to_row).collect::<Result<_>>()?;
        Ok(merged)
    }
}

type Lookup = for<'a> fn(&'a ParameterSet, &str) -> Option<&'a Value>;

fn by_name<'a>(set: &'a ParameterSet, key: &str) -> Option<&'a Value> {
    set.parameters.get(key)
}

fn by_path<'a>(set: &'a ParameterSet, key: &str) -> Option<&'a Value> {
    by_name(set, key).or_else(|| descend(&set.parameters, key))
}

/// Keys may hold dots themselves, as in `metadata.labels.example.com/tier`.
fn descend<'a>(map: &'a Map<String, Value>, path: &str) -> Option<&'a Value> {
    map.get(path).or_else(|| {
        let mut splits = path.match_indices('.').map(|(dot, _)| (&path[..dot], &path[dot + 1..]));
        splits.find_map(|(first, rest)| descend(map.get(first)?.as_object()?, rest))
    })
}

/// Go writes the float 1.0 as it writes the integer 1.
fn as_go_compares(value: &Value) -> Value {
    let is_whole = |float: &f64| value.is_f64() && float.fract() == 0.0 && float.abs() < 1e18;
    value.as_f64().filter(is_whole).map_or_else(|| value.clone(), |whole| (whole as i64).into())
}

/// Each row's values for the keys, as text. They must be unique within a child.
fn identify(
    children: &[Vec<ParameterSet>],
    keys: &[String],
    lookup: Lookup,
) -> Result<Vec<Vec<String>>> {
    let identity = |set| {
        let pairs = keys.iter().map(|key| (key, lookup(set, key).map(as_go_compares)));
        pairs.collect::<Value>().to_string()
    };
    let mut all = Vec::new();
    for (index, sets) in children.iter().enumerate() {
        let identities: Vec<String> = sets.iter().map(identity).collect();
        let mut seen = HashSet::new();
        if let Some(repeated) = identities.iter().find(|&identity| !seen.insert(identity)) {
            let message = format!("the merge keys must tell rows apart, but two have {repeated}");
            return Err(Error::invalid(message).at(format_args!("/generators/{index}")));
        }
        all.push(identities);
    }
    Ok(all)
}

strew_sdk::generator!(Merge);
