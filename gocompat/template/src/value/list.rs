use std::cell::{Cell, Ref, RefCell};
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::{Element, Str, Value, capacity, dismantle};

/// A Go slice: a window on an array that other slices may share.
#[derive(Clone)]
pub struct List {
    array: Rc<Array>,
    start: u32,
    length: u32,
    /// Where a three-index slice cut the capacity off.
    end: u32,
}

struct Array {
    items: RefCell<Vec<Value>>,
    element: Cell<Element>,
    /// How many of the items a new slice may reach.
    capacity: Cell<usize>,
    nil: bool,
}

impl List {
    /// A slice of `items`, which must be of type `element`, with no spare capacity.
    pub fn new(element: Element, items: Vec<Value>) -> Self {
        Self::with_capacity(element, items, 0)
    }

    /// A slice as Go builds it by appending `items` one by one to an empty one.
    pub fn appended(element: Element, items: Vec<Value>) -> Self {
        let capacity = capacity::appended(element, 0, items.len());
        Self::with_capacity(element, items, capacity)
    }

    /// A slice of `items`, followed by zero values up to `capacity`.
    pub fn with_capacity(element: Element, mut items: Vec<Value>, capacity: usize) -> Self {
        let length = items.len() as u32;
        if capacity > items.len() {
            items.resize(capacity, element.zero());
        }
        let capacity = items.len().into();
        let array = Array { items: items.into(), element: element.into(), capacity, nil: false };
        Self { array: array.into(), start: 0, length, end: u32::MAX }
    }

    /// A `[]string`.
    pub fn strings(items: impl IntoIterator<Item: Into<Str>>) -> Self {
        Self::new(Element::String, items.into_iter().map(|s| Value::String(s.into())).collect())
    }

    /// A `[]byte`.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::new(Element::Byte, bytes.iter().copied().map(Value::Uint8).collect())
    }

    /// `[]any(nil)`, which is `null` in JSON.
    pub fn nil() -> Self {
        Self::nil_of(Element::Any)
    }

    /// A nil slice of `element`.
    pub fn nil_of(element: Element) -> Self {
        let (items, capacity) = Default::default();
        let array = Array { items, element: element.into(), capacity, nil: true };
        Self { array: array.into(), start: 0, length: 0, end: 0 }
    }

    /// Whether this is a nil slice.
    pub fn is_nil(&self) -> bool {
        self.array.nil
    }

    /// The type of the items.
    pub fn element(&self) -> Element {
        self.array.element.get()
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// Go's `cap`.
    pub fn capacity(&self) -> usize {
        self.array.capacity.get().min(self.end as usize).saturating_sub(self.start as usize)
    }

    /// The items.
    pub fn items(&self) -> Ref<'_, [Value]> {
        Ref::map(self.array.items.borrow(), |items| &items[self.window()])
    }

    /// The item at `index`.
    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    /// The contents of a `[]byte`.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let byte = |item: &Value| item.integer().unwrap_or(0) as u8;
        (self.element() == Element::Byte).then(|| self.items().iter().map(byte).collect())
    }

    /// `list[low:high:max]`, if the bounds are in order and within the capacity.
    pub fn slice(&self, low: usize, high: usize, max: usize) -> Option<Self> {
        (low <= high && high <= max && max <= self.capacity()).then(|| Self {
            array: self.array.clone(),
            start: self.start + low as u32,
            length: (high - low) as u32,
            end: self.start + max as u32,
        })
    }

    /// Sorts a `[]string` in place, for every slice that shares it.
    pub fn sort_strings(&self) {
        self.array.items.borrow_mut()[self.window()].sort_unstable_by(|a, b| match (a, b) {
            (Value::String(a), Value::String(b)) => a.cmp(b),
            _ => std::cmp::Ordering::Equal,
        });
    }

    fn window(&self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.array, &other.array) && self.window() == other.window()
    }

    pub(super) fn narrow(&self, element: Element) -> bool {
        let fits = self.items().iter().all(|item| element.admits(item));
        if fits {
            self.array.element.set(element);
            self.array.capacity.set(self.window().end);
        }
        fits
    }

    pub(super) fn is_shared(&self) -> bool {
        Rc::strong_count(&self.array) > 1
    }

    pub(super) fn into_unshared(self) -> impl Iterator<Item = Value> {
        Rc::into_inner(self.array).map(|array| array.items.take()).unwrap_or_default().into_iter()
    }
}

impl FromIterator<Value> for List {
    /// A `[]any`.
    fn from_iter<I: IntoIterator<Item = Value>>(items: I) -> Self {
        Self::new(Element::Any, items.into_iter().collect())
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        dismantle(mem::take(self.items.get_mut()).into_iter());
    }
}
