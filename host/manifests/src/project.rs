//! What an AppProject allows its Applications.

use go_glob::{gobwas_match, path_match};
use serde::Deserialize;
use serde_json::Value;
use strew_sources::git::{normalize, redact};

use crate::source::decode;
use crate::{Application, Destination, ResourceId, Result};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Project {
    source_repos: Vec<String>,
    destinations: Vec<Destination>,
    cluster_resource_whitelist: Vec<KindRule>,
    cluster_resource_blacklist: Vec<KindRule>,
    /// Without one, every namespaced kind is allowed.
    namespace_resource_whitelist: Option<Vec<KindRule>>,
    namespace_resource_blacklist: Vec<KindRule>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct KindRule {
    group: String,
    kind: String,
    name: String,
}

/// How a pattern, which may start with `!`, takes a text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Allows,
    Denies,
    Passes,
}

impl Project {
    pub fn new(spec: Value) -> Result<Self> {
        Ok(decode::<Option<Self>>(spec)?.unwrap_or_default())
    }

    /// Adds a repository whose Secret names this project.
    pub fn add_repository(&mut self, url: String) {
        self.source_repos.push(url);
    }

    /// Adds a cluster whose Secret names this project.
    pub fn add_cluster(&mut self, server: String) {
        self.destinations.push(Destination { server, name: String::new(), namespace: "*".into() });
    }

    /// Why it refuses an Application's sources or its destination, if it does.
    pub fn refusal(&self, application: &Application) -> Option<String> {
        let Application { project, destination, sources, .. } = application;
        if let Some(source) = sources.iter().find(|it| !self.allows_repository(&it.repo_url)) {
            let url = redact(&source.repo_url);
            return Some(format!("project {project} does not allow the repository {url}"));
        }
        (!self.allows_destination(destination, &destination.namespace)).then(|| {
            let (cluster, namespace) = (redact(destination.cluster()), &destination.namespace);
            format!("project {project} does not allow the namespace {namespace:?} on {cluster}")
        })
    }

    pub fn allows_resource(&self, resource: &ResourceId, destination: &Destination) -> bool {
        let lists = |rules: &[KindRule]| rules.iter().any(|rule| rule.matches(resource));
        if resource.namespace.is_empty() {
            return lists(&self.cluster_resource_whitelist)
                && !lists(&self.cluster_resource_blacklist);
        }
        self.namespace_resource_whitelist.as_deref().is_none_or(lists)
            && !lists(&self.namespace_resource_blacklist)
            && self.allows_destination(destination, &resource.namespace)
    }

    fn allows_repository(&self, url: &str) -> bool {
        let verdict = |pattern: &String| {
            let pattern = match pattern.strip_prefix('!') {
                Some(denied) => format!("!{}", normalize(denied)),
                None => normalize(pattern),
            };
            Verdict::of(&pattern, &normalize(url), Some('/'))
        };
        Verdict::allow(self.source_repos.iter().map(verdict))
    }

    /// Where only a cluster's name or only its server is known, a rule about the other may be
    /// meant for it, and is taken to be.
    fn allows_destination(&self, cluster: &Destination, namespace: &str) -> bool {
        Verdict::allow(self.destinations.iter().map(|rule| {
            let [name, server] = [(&rule.name, &cluster.name), (&rule.server, &cluster.server)]
                .map(|(pattern, text)| match (pattern.is_empty(), text.is_empty()) {
                    (true, _) => Verdict::Passes,
                    (false, true) => Verdict::Allows,
                    (false, false) => Verdict::of(pattern, text, None),
                });
            use Verdict::*;
            match (name, server, Verdict::of(&rule.namespace, namespace, None)) {
                (Allows, _, Allows) | (_, Allows, Allows) => Allows,
                (Denies, ..) | (_, Denies, Allows) | (_, Allows, Denies) => Denies,
                _ => Passes,
            }
        }))
    }
}

impl Verdict {
    /// A pattern that starts with `!` allows whatever it does not deny.
    fn of(pattern: &str, text: &str, separator: Option<char>) -> Self {
        match pattern.strip_prefix('!') {
            Some(denied) if gobwas_match(denied, text, separator) => Self::Denies,
            Some(_) => Self::Allows,
            None if pattern == "*" || gobwas_match(pattern, text, separator) => Self::Allows,
            None => Self::Passes,
        }
    }

    fn allow(verdicts: impl Iterator<Item = Self>) -> bool {
        let verdicts: Vec<_> = verdicts.collect();
        verdicts.contains(&Self::Allows) && !verdicts.contains(&Self::Denies)
    }
}

impl KindRule {
    fn matches(&self, resource: &ResourceId) -> bool {
        let matches = |pattern, text| path_match(pattern, text) == Ok(true);
        matches(&self.group, &resource.kind.group)
            && matches(&self.kind, &resource.kind.kind)
            && (self.name.is_empty() || matches(&self.name, &resource.name))
    }
}
