use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Labels or annotations. A sorted list takes a fraction of what a tree does for so few entries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StringMap(Vec<(Box<str>, Box<str>)>);

impl StringMap {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.find(key).ok().map(|place| &*self.0[place].1)
    }

    pub fn insert(&mut self, key: &str, value: &str) {
        match self.find(key) {
            Ok(place) => self.0[place].1 = value.into(),
            Err(place) => self.0.insert(place, (key.into(), value.into())),
        }
    }

    pub fn remove(&mut self, key: &str) {
        self.0.retain(|(name, _)| &**name != key);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (&**key, &**value))
    }

    /// As a module is shown them.
    pub fn pairs(&self) -> Vec<(String, String)> {
        self.iter().map(|(key, value)| (key.into(), value.into())).collect()
    }

    fn find(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(name, _)| (**name).cmp(key))
    }
}

impl Serialize for StringMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Null is taken for empty, as a map and as a value, as the API server takes it.
impl<'de> Deserialize<'de> for StringMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let map = Option::<BTreeMap<Box<str>, Option<Box<str>>>>::deserialize(deserializer)?;
        let map = map.unwrap_or_default();
        let mut entries = Vec::with_capacity(map.len());
        entries.extend(map.into_iter().map(|(key, value)| (key, value.unwrap_or_default())));
        Ok(Self(entries))
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for StringMap {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(entries: I) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}
