use std::borrow::Cow;
use std::fmt;

/// A type of object, as its `apiVersion` and `kind` name it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Kind {
    pub api_version: Cow<'static, str>,
    pub name: Cow<'static, str>,
}

impl Kind {
    pub const CONFIG_MAP: Self = Self::known("v1", "ConfigMap");
    pub const SECRET: Self = Self::known("v1", "Secret");

    pub const fn known(api_version: &'static str, name: &'static str) -> Self {
        Self { api_version: Cow::Borrowed(api_version), name: Cow::Borrowed(name) }
    }

    pub fn new(api_version: &str, name: &str) -> Self {
        Self { api_version: api_version.to_owned().into(), name: name.to_owned().into() }
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// Whether it is one of Kubernetes' own kinds that have no namespace, for when there is no
    /// server to ask.
    pub fn is_known_as_cluster_scoped(&self) -> bool {
        const KINDS: [&str; 8] = [
            "ClusterRole",
            "ClusterRoleBinding",
            "CustomResourceDefinition",
            "Namespace",
            "Node",
            "PersistentVolume",
            "PriorityClass",
            "StorageClass",
        ];
        KINDS.contains(&&*self.name)
    }

    /// Whether it is this kind, in any version.
    pub fn is(&self, other: &Self) -> bool {
        self.name == other.name && self.group() == other.group()
    }

    /// As [`Self::is`], but this may be named as a URL names it, such as `placementdecisions`.
    /// Without a server to ask, plurals are guessed as Kubernetes guesses them.
    pub fn names(&self, other: &Self) -> bool {
        let is_plural = || {
            let singular = other.name.to_lowercase();
            let stem = singular.strip_suffix('y').map(|stem| format!("{stem}ie"));
            let stem = stem.unwrap_or_else(|| {
                singular.clone() + if singular.ends_with('s') { "e" } else { "" }
            });
            self.name == stem + "s"
        };
        self.group() == other.group()
            && (self.name == other.name
                || (self.name.starts_with(char::is_lowercase) && is_plural()))
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)
    }
}
