use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};

use go_labels::Selector;

use crate::{Key, Kind, Object};

/// The objects that one watch delivers. Readers of equal sources share it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Source {
    pub kind: Kind,
    /// None is every namespace, or a kind that has none.
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub labels: Selector,
    pub transform: Option<&'static CacheTransform>,
    pub is_divided: bool,
}

/// Cuts an object down to what its readers need, before it is kept or compared.
pub struct CacheTransform {
    pub name: &'static str,
    /// It may be given what it made of the object before, and skip the parts that are as they were.
    pub apply: fn(&mut Object, Option<&Object>),
}

/// Finds a source's objects by a value other than their name. It is built when it is first used.
pub struct Index {
    pub name: &'static str,
    pub values: fn(&Object) -> Vec<String>,
}

/// Which of a source's objects a read is about.
#[derive(Clone)]
pub enum Filter {
    All,
    Key(Key),
    Labels(Selector),
    Indexed(&'static Index, String),
}

/// Whether two states of an object look the same to a reader. If so, the change does not wake it.
pub type Predicate = fn(&Object, &Object) -> bool;

impl Source {
    pub fn new(kind: Kind, namespace: Option<&str>) -> Self {
        let namespace = namespace.map(str::to_owned);
        Self {
            kind,
            namespace,
            name: None,
            labels: Selector::default(),
            transform: None,
            is_divided: false,
        }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.to_owned()), ..self }
    }

    pub fn labelled(self, labels: Selector) -> Self {
        Self { labels, ..self }
    }

    pub fn transformed(self, transform: &'static CacheTransform) -> Self {
        Self { transform: Some(transform), ..self }
    }

    /// Where there are shards, each sees only the objects that it holds.
    pub fn divided(self) -> Self {
        Self { is_divided: true, ..self }
    }

    pub fn includes(&self, object: &Object) -> bool {
        self.kind.names(&object.kind)
            && self.namespace.as_ref().is_none_or(|namespace| namespace == object.namespace())
            && self.name.as_ref().is_none_or(|name| name == object.name())
            && self.labels.matches(|key| object.metadata.labels.get(key))
    }

    /// Whether a watch of this source delivers every object of the other.
    pub(super) fn covers(&self, other: &Self) -> bool {
        (&self.kind, &self.name, &self.labels) == (&other.kind, &other.name, &other.labels)
            && (self.namespace.is_none() || self.namespace == other.namespace)
    }

    /// Tells it from any other source, in a recording.
    pub(crate) fn identity(&self) -> String {
        let transform =
            self.transform.map(|transform| format!(", as {}", transform.name)).unwrap_or_default();
        format!("{} {self}{transform}", self.kind.api_version)
    }

    pub(crate) fn cut(&self, object: Object) -> Object {
        self.cut_again(object, None)
    }

    /// `held` is the object's state in the cache.
    pub(crate) fn cut_again(&self, mut object: Object, held: Option<&Object>) -> Object {
        if self.is_divided {
            crate::shard::unmark(&mut object);
        }
        if let Some(transform) = self.transform {
            (transform.apply)(&mut object, held);
        }
        object
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{} {name}", self.kind)?,
            None => write!(f, "{} objects", self.kind)?,
        }
        if !self.labels.is_empty() {
            write!(f, " labelled {}", self.labels)?;
        }
        self.namespace.iter().try_for_each(|namespace| write!(f, " in namespace {namespace}"))
    }
}

impl PartialEq for CacheTransform {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for CacheTransform {}

impl Hash for CacheTransform {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// What a change must be about to concern a read. Two that collide cost a needless wake-up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum SubscriptionKey {
    Anything,
    /// The read failed, and waits for the source to come back.
    Recovery,
    Hashed(u64),
}

impl SubscriptionKey {
    pub(super) fn of(subject: impl Hash) -> Self {
        Self::Hashed(BuildHasherDefault::<DefaultHasher>::new().hash_one(subject))
    }
}

impl Filter {
    pub(super) fn subscription_key(&self) -> SubscriptionKey {
        match self {
            Self::All | Self::Labels(_) => SubscriptionKey::Anything,
            Self::Key(key) => SubscriptionKey::of(key),
            Self::Indexed(index, value) => SubscriptionKey::of((index.name, value)),
        }
    }
}
