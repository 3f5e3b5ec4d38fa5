//! The files under a path that are not read, each with its reason.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    ChartTemplate,
    Patch,
    GeneratorInput,
    Encrypted,
    /// It is YAML or JSON, and holds no object.
    Unrelated,
    OtherEnding,
    Hidden,
    Ignored,
    Excluded,
    NotCheckedOut,
    /// It leads to nothing, or to a folder outside the checkout.
    Link,
}

/// A folder that is skipped whole counts once.
#[derive(Default)]
pub struct Skipped(BTreeMap<Reason, BTreeSet<String>>);

impl Reason {
    /// Its noun, for one and for several.
    fn nouns(self) -> [&'static str; 2] {
        match self {
            Self::ChartTemplate => ["chart template", "chart templates"],
            Self::Patch => ["Kustomize patch", "Kustomize patches"],
            Self::GeneratorInput => ["generator input", "generator inputs"],
            Self::Encrypted => ["encrypted file", "encrypted files"],
            Self::Unrelated => ["unrelated file", "unrelated files"],
            Self::OtherEnding => ["file of another type", "files of other types"],
            Self::Hidden => ["hidden path", "hidden paths"],
            Self::Ignored => ["path that git ignores", "paths that git ignores"],
            Self::Excluded => ["excluded path", "excluded paths"],
            Self::NotCheckedOut => ["file not checked out", "files not checked out"],
            Self::Link => ["link that leads elsewhere", "links that lead elsewhere"],
        }
    }
}

impl Skipped {
    pub fn add(&mut self, reason: Reason, path: impl AsRef<Path>) {
        self.0.entry(reason).or_default().insert(path.as_ref().display().to_string());
    }

    /// Logs one line of counts.
    pub fn summarize(&self) {
        let count = |(reason, paths): (&Reason, &BTreeSet<_>)| {
            format!("{} {}", paths.len(), reason.nouns()[usize::from(paths.len() > 1)])
        };
        if !self.0.is_empty() {
            let counts = Vec::from_iter(self.0.iter().map(count)).join(", ");
            tracing::info!("skipped {counts} (--list-skipped)");
        }
    }

    /// Logs a line for each path.
    pub fn list(&self) {
        for (reason, paths) in &self.0 {
            paths.iter().for_each(|path| tracing::info!("skipped {path}: {}", reason.nouns()[0]));
        }
    }
}
