//! Carries a change over to a document, and leaves its ignored parts as they are.
//!
//! Argo CD sends a merge patch, which replaces a list whole and so loses what is ignored in it.

use serde_json::{Map, Value};

/// The fields by which an item of one of an Application's lists is known.
const IDENTITIES: [&[&str]; 2] = [&["name"], &["repoURL", "chart", "path", "ref"]];

/// A document, and the same without its ignored parts.
#[derive(Clone, Copy)]
pub struct Stripped<'a> {
    pub whole: &'a Value,
    pub bare: &'a Value,
    /// `bare`, without the empty maps and lists that Argo CD takes for absent. Those that mean
    /// something stay, such as `automated: {}`.
    pub normalized: &'a Value,
}

/// The whole of `old`, with the change from its bare form to that of `new`.
pub fn carry(old: Stripped, new: Stripped) -> Value {
    match (old.whole, old.bare, new.bare) {
        _ if old.bare == new.bare => old.whole.clone(),
        (Value::Object(whole), _, Value::Object(wanted)) => {
            let only_ignored = |key: &String| old.normalized.get(key).is_none();
            let kept = whole
                .iter()
                .filter(|(key, _)| only_ignored(key))
                .map(|(key, value)| (key.clone(), value.clone()));
            let changed =
                wanted.keys().map(|key| (key.clone(), carry(old.field(key), new.field(key))));
            kept.chain(changed).collect::<Map<_, _>>().into()
        }
        (Value::Array(_), _, Value::Array(_)) => carry_list(old, new),
        _ => new.bare.clone(),
    }
}

fn carry_list(old: Stripped, new: Stripped) -> Value {
    let ((before, ignored), (after, _)) = (old.items(), new.items());
    let mut unpaired: Vec<_> = before.iter().copied().map(Some).collect();
    let mut counterparts = vec![None; after.len()];
    let is_named = |item: &Stripped| item.bare.get("name").is_some();
    let same_place = |from: usize, to: usize| {
        from == to && before.len() == after.len() && !is_named(&before[from])
    };
    let tests: [&dyn Fn(usize, usize) -> bool; 3] = [
        &|from, to| before[from].bare == after[to].bare,
        &|from, to| same_identity(before[from].bare, after[to].bare),
        &same_place,
    ];
    for test in tests {
        for (to, counterpart) in
            counterparts.iter_mut().enumerate().filter(|(_, found)| found.is_none())
        {
            let from = (0..before.len()).find(|&from| unpaired[from].is_some() && test(from, to));
            *counterpart = from.and_then(|from| unpaired[from].take());
        }
    }
    // A new item is like a new Application: nothing in it is ignored yet.
    let carried = after
        .iter()
        .zip(counterparts)
        .map(|(&new, old)| old.map_or_else(|| new.whole.clone(), |old| carry(old, new)));
    let mut list: Vec<_> = carried.collect();
    for (place, item) in ignored {
        list.insert(place.min(list.len()), item.clone());
    }
    list.into()
}

impl<'a> Stripped<'a> {
    fn field(self, key: &str) -> Self {
        Self { whole: &self.whole[key], bare: &self.bare[key], normalized: &self.normalized[key] }
    }

    /// The items that are left in the bare list, and those that are not, with their places.
    fn items(self) -> (Vec<Self>, Vec<(usize, &'a Value)>) {
        let mut bare = self.bare.as_array().into_iter().flatten().peekable();
        let (mut left, mut ignored) = (Vec::new(), Vec::new());
        for (place, whole) in self.whole.as_array().into_iter().flatten().enumerate() {
            match bare.next_if(|bare| is_part_of(bare, whole)) {
                Some(bare) => {
                    left.push(Self { whole, bare, normalized: &self.normalized[left.len()] })
                }
                None => ignored.push((place, whole)),
            }
        }
        (left, ignored)
    }
}

fn is_part_of(bare: &Value, whole: &Value) -> bool {
    match (bare, whole) {
        (Value::Object(fields), _) => {
            fields.iter().all(|(key, value)| is_part_of(value, &whole[key]))
        }
        (Value::Array(items), Value::Array(all)) => {
            let mut all = all.iter();
            items.iter().all(|item| all.any(|each| is_part_of(item, each)))
        }
        _ => bare == whole,
    }
}

fn same_identity(old: &Value, new: &Value) -> bool {
    let known_by = IDENTITIES.into_iter().find(|fields| old.get(fields[0]).is_some());
    known_by.is_some_and(|fields| fields.iter().all(|field| old.get(field) == new.get(field)))
}
