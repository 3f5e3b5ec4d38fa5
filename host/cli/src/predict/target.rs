use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use strew_engine::{Key, Kind, Object};

use crate::apis::all_kinds;

/// `KIND/NAME` or `KIND/NAMESPACE/NAME`, with the kind as kubectl takes it.
#[derive(Clone)]
pub struct Target {
    pub kind: &'static str,
    pub namespace: Option<String>,
    pub name: String,
}

impl Target {
    /// The kind of a target that is a cluster, by its name, and no object.
    pub const CLUSTER: &str = "Cluster";

    pub fn is(&self, object: &Object) -> bool {
        object.name() == self.name && self.names(&object.kind, &object.key())
    }

    /// The kind may be named as a URL names it.
    pub fn names(&self, kind: &Kind, key: &Key) -> bool {
        kind.names(&Kind::new(&kind.api_version, self.kind))
            && *key.name == self.name
            && self.namespace.iter().all(|namespace| **namespace == *key.namespace)
    }

    /// The one that is meant, if any. `object` gives each candidate's object.
    pub fn among<T>(
        &self,
        all: impl IntoIterator<Item = T>,
        object: impl Fn(&T) -> &Object,
    ) -> Result<Option<T>> {
        let mut found: Vec<_> = all.into_iter().filter(|each| self.is(object(each))).collect();
        if let [first, .., last] = &found[..]
            && object(first).namespace() != object(last).namespace()
        {
            let (kind, example) = (self.kind.to_lowercase(), object(first).key());
            bail!("{self} is in several namespaces: name one, as in {kind}/{example}");
        }
        Ok(found.pop())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_cluster = |kind: &str| {
            matches!(kind.to_lowercase().trim_end_matches('s'), "cluster" | "managedcluster")
        };
        if let Some((_, name)) = text.split_once('/').filter(|(kind, _)| is_cluster(kind)) {
            return Ok(Self { kind: Self::CLUSTER, namespace: None, name: name.to_owned() });
        }
        let (kind, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [kind, name] => (kind, None, name),
            [kind, namespace, name] => (kind, Some(namespace.to_owned()), name),
            _ => return Err("expected KIND/NAME, or KIND/NAMESPACE/NAME".into()),
        };
        let given = kind.split('.').next().unwrap_or_default().to_lowercase();
        let known = || all_kinds().flat_map(|kinds| kinds.short_names).copied();
        let named = known()
            .find(|(kind, others)| kind.to_lowercase() == given || others.contains(&&*given));
        let (kind, _) = named.ok_or_else(|| {
            let kinds: Vec<_> = known().map(|(kind, _)| kind).chain([Self::CLUSTER]).collect();
            format!("the kind must be one of {}", kinds.join(", "))
        })?;
        Ok(Self { kind, namespace, name: name.to_owned() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let namespace = self.namespace.as_ref().map(|name| format!("{name}/")).unwrap_or_default();
        write!(f, "{} {namespace}{}", self.kind, self.name)
    }
}
