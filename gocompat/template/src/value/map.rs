use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use super::{Element, Str, Value, dismantle};
use crate::CallResult;

/// A Go map, nearly always with string keys. Clones share their entries. The default is an empty `map[string]any`.
#[derive(Clone, Default)]
pub struct Map(Rc<Table>);

#[derive(Default)]
struct Table {
    entries: RefCell<BTreeMap<Str, Value>>,
    element: Cell<Element>,
    nil: bool,
    /// For a `map[any]any`: its keys in `fmt`'s order, each with the text that it is filed under.
    keys: Vec<(Value, Str)>,
}

impl Map {
    /// A map of `entries`, whose values must be of type `element`.
    pub fn new(element: Element, entries: BTreeMap<Str, Value>) -> Self {
        Self(Rc::new(Table {
            entries: entries.into(),
            element: element.into(),
            nil: false,
            keys: Vec::new(),
        }))
    }

    /// A `map[any]any`, from its entries in `fmt`'s order. Each is filed under its key as that prints.
    pub fn with_any_keys(entries: Vec<(Value, Value)>) -> CallResult<Self> {
        let mut table = Table::default();
        for (key, value) in entries {
            let printed = Str::from(&crate::fmt::to_string(&key)?[..]);
            if table.entries.get_mut().insert(printed.clone(), value).is_some() {
                return Err(format!("two keys of different types both print as {printed}").into());
            }
            table.keys.push((key, printed));
        }
        Ok(Self(table.into()))
    }

    /// Whether its keys may be of any type.
    pub fn has_any_keys(&self) -> bool {
        !self.0.keys.is_empty()
    }

    /// The entries as `range` gives them.
    pub fn pairs(&self) -> Vec<(Value, Value)> {
        let typed = |(key, printed): &(Value, Str)| Some((key.clone(), self.get(printed)?));
        match self.has_any_keys() {
            true => self.0.keys.iter().filter_map(typed).collect(),
            false => {
                self.entries().iter().map(|(key, it)| (key.clone().into(), it.clone())).collect()
            }
        }
    }

    /// The value of a key of any type, in a map that has such keys.
    pub(crate) fn get_any(&self, key: &Value) -> CallResult<Option<Value>> {
        let printed = crate::fmt::to_string(key)?;
        let is_it = |(own, text): &(Value, Str)| {
            text[..] == printed[..] && own.type_name() == key.type_name()
        };
        Ok(self.get(&printed[..]).filter(|_| self.0.keys.iter().any(is_it)))
    }

    /// `map[string]any(nil)`, which reads as empty, takes no entries and is `null` in JSON.
    pub fn nil() -> Self {
        Self(Rc::new(Table {
            entries: RefCell::default(),
            element: Cell::default(),
            nil: true,
            keys: Vec::new(),
        }))
    }

    /// Whether this is a nil map.
    pub fn is_nil(&self) -> bool {
        self.0.nil
    }

    /// The type of the values.
    pub fn element(&self) -> Element {
        self.0.element.get()
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The entries, in the order of their keys' bytes. Let go of them before changing the map.
    pub fn entries(&self) -> Ref<'_, BTreeMap<Str, Value>> {
        self.0.entries.borrow()
    }

    /// A copy of the entries, for a loop that may change the map.
    pub fn snapshot(&self) -> Vec<(Str, Value)> {
        self.entries().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// The value of `key`.
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.entries().get(key.as_ref()).cloned()
    }

    /// Sets `key` for every holder of the map. Fails if the map is nil or the value is not of its
    /// element type.
    pub fn insert(&self, key: Str, value: Value) -> CallResult<()> {
        if self.is_nil() {
            return Err("assignment to entry in nil map".into());
        }
        if !self.element().admits(&value) {
            let (given, wanted) = (value.type_name(), self.element().name());
            return Err(format!("value of type {given} is not assignable to type {wanted}").into());
        }
        self.0.entries.borrow_mut().insert(key, value);
        Ok(())
    }

    /// Deletes `key` for every holder of the map.
    pub fn remove(&self, key: impl AsRef<[u8]>) {
        self.0.entries.borrow_mut().remove(key.as_ref());
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn narrow(&self, element: Element) -> bool {
        let fits = self.entries().values().all(|value| element.admits(value));
        if fits {
            self.0.element.set(element);
        }
        fits
    }

    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.0) > 1
    }

    pub(super) fn into_unshared(self) -> impl Iterator<Item = Value> {
        Rc::into_inner(self.0).map(|table| table.entries.take()).unwrap_or_default().into_values()
    }
}

impl<K: Into<Str>> FromIterator<(K, Value)> for Map {
    /// A `map[string]any`. The last value of a key wins.
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Self {
        // Collecting would link a sort for each caller's iterator.
        let mut sorted = BTreeMap::new();
        sorted.extend(entries.into_iter().map(|(key, value)| (key.into(), value)));
        Self::new(Element::Any, sorted)
    }
}

impl Drop for Table {
    fn drop(&mut self) {
        dismantle(mem::take(self.entries.get_mut()).into_values());
    }
}
