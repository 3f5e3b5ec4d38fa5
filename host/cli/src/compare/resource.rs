//! How one manifest differs between the sides.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use strew_manifests::{Manifests, Resource};

use super::fields::{self, Field, Lists};
use super::mask::{Mask, hide_secret_data};

/// A resource before and after, with all that must not be shown taken out.
#[derive(PartialEq)]
pub struct Delta {
    /// They are kept as JSON text, which is several times smaller than a tree.
    states: [Option<String>; 2],
    pub fields: Arc<[Field]>,
    pub images: Vec<[Option<String>; 2]>,
}

/// A resource, and the manifests that it is among.
pub type Rendered<'a> = (&'a Manifests, &'a Resource);

/// Works out deltas. Applications that share a render share these too.
#[derive(Default)]
pub struct Deltas(Mutex<HashMap<Shared, Option<Arc<Delta>>>>);

/// The address of each side's document, which the renderer keeps alive, and the namespace.
type Shared = ([Option<usize>; 2], String);

impl Deltas {
    /// None if nothing differs. `again` gives the later resource from a second render.
    pub fn between(
        &self,
        sides: [Option<Rendered>; 2],
        mask: Option<&Mask>,
        again: impl FnOnce() -> Option<Value>,
    ) -> Option<Arc<Delta>> {
        let mut is_marked_anew = false;
        if let [Some((before, old)), Some((after, new))] = sides {
            is_marked_anew = !before.is_marked_like(after);
            if !is_marked_anew && old.document.json == new.document.json {
                return None;
            }
        }
        let state = |(manifests, resource): Rendered| match is_marked_anew {
            true => manifests.applied(resource),
            false => resource.placed(),
        };
        let new = || Delta::new(sides.map(|side| side.map(state)), mask, again).map(Arc::new);
        if is_marked_anew || mask.is_some() {
            return new();
        }
        let addresses = sides.map(|side| Some(Arc::as_ptr(&side?.1.document).addr()));
        let key = (addresses, sides[0].or(sides[1])?.1.id.namespace.clone());
        let known = self.0.lock().get(&key).cloned();
        let delta = known.unwrap_or_else(new);
        self.0.lock().entry(key).or_insert(delta).clone()
    }
}

impl Delta {
    fn new(
        mut states: [Option<Value>; 2],
        mask: Option<&Mask>,
        again: impl FnOnce() -> Option<Value>,
    ) -> Option<Self> {
        let mut random = Vec::new();
        if let [Some(before), Some(after)] = &states {
            if fields::between(before, after, Lists::ByIndex).is_empty() {
                return None;
            }
            random = again()
                .map(|again| differing_leaves(String::new(), after, &again))
                .unwrap_or_default();
        }
        hide_secret_data(&mut states);
        let open = Mask::of(&[]);
        mask.unwrap_or(&open).apply(&mut states);
        for (state, word) in states.iter_mut().flatten().zip(["(random)", "(random, anew)"]) {
            for pointer in &random {
                state.pointer_mut(pointer).into_iter().for_each(|value| *value = word.into());
            }
        }

        // A mask hides the names by which items would be paired.
        let lists = if mask.is_some() { Lists::ByIndex } else { Lists::ByName };
        let mut fields = match &states {
            [before, Some(after)] => {
                fields::between(before.as_ref().unwrap_or(&json!({})), after, lists)
            }
            [_, None] => Vec::new(),
        };
        let mut images: Vec<_> = fields.iter().filter_map(Field::image).collect();
        images.sort();
        images.dedup();
        fields.retain(|_| states[0].is_some());
        let states = states.map(|state| state.as_ref().map(Value::to_string));
        Some(Self { states, fields: fields.into(), images })
    }

    pub fn states(&self) -> [Option<Value>; 2] {
        self.states.each_ref().map(|state| serde_json::from_str(state.as_ref()?).ok())
    }
}

/// The pointer of each value that two renders of one side both have, and give differently.
fn differing_leaves(pointer: String, one: &Value, other: &Value) -> Vec<String> {
    match (one, other) {
        _ if one == other => Vec::new(),
        (Value::Object(fields), Value::Object(_)) => {
            let both = fields.iter().filter_map(|(key, field)| Some((key, field, other.get(key)?)));
            let step = strew_engine::pointer_step;
            both.flat_map(|(key, one, other)| {
                differing_leaves(pointer.clone() + &step(key), one, other)
            })
            .collect()
        }
        (Value::Array(items), Value::Array(others)) => {
            let both = items.iter().zip(others).enumerate();
            both.flat_map(|(index, (one, other))| {
                differing_leaves(format!("{pointer}/{index}"), one, other)
            })
            .collect()
        }
        _ => vec![pointer],
    }
}
