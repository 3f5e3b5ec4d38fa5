//! Which of an unchanged root's replicas could read an object that has changed.
//!
//! It goes by the root's text and by what the host lets templates see. It may include a replica that
//! reads no such object, but never leaves out one that does.

use std::collections::HashSet;
use std::sync::LazyLock;

use go_regexp::Regexp;
use strew_engine::{Key, Kind, TEMPLATE_ANNOTATION};
use strew_sandbox::Error;

use super::draft::Draft;
use crate::names::{KEY_SECRET, replica_name};
use crate::root::Root;
use crate::{CLUSTER, POLICY_SET};

/// A word in a template, and the kind that it reads.
const READERS: [(&str, &str); 5] = [
    ("ConfigMap", "ConfigMap"),
    ("Secret", "Secret"),
    ("ClusterClaim", "ClusterClaim"),
    ("NodesWithExactRoles", "Node"),
    ("ManagedClusterLabels", "ManagedCluster"),
];

pub enum Reach {
    Everywhere,
    Only(HashSet<Box<str>>),
}

impl Reach {
    pub fn of(
        Draft { preview, root, reader, .. }: &Draft,
        changed: &[(Kind, Key)],
    ) -> Result<Self, Error> {
        let (policy, modules) = (&root.policy, &preview.engine().modules);
        if policy.annotation(TEMPLATE_ANNOTATION).is_some()
            || modules.may_intervene(reader, policy.namespace())?
        {
            return Ok(Self::Everywhere);
        }
        let (kinds, replica) = (Kinds::read_by(root), replica_name(&policy.key()));
        let has_dependencies = policy.raw("spec").is_some_and(|it| it.contains(&*POLICY_SET.name));
        let is_confined = root.account.is_none();
        let mut clusters = HashSet::new();
        for (kind, Key { namespace, name }) in changed {
            let is_read = kinds.includes(kind);
            if (kind.is(&POLICY_SET) && has_dependencies)
                || (kind.name == "ServiceAccount" && !is_confined)
                || (is_read && (!is_confined || **namespace == *policy.namespace()))
            {
                return Ok(Self::Everywhere);
            } else if kind.is(&CLUSTER) && is_read {
                clusters.insert(name.clone());
            } else if [KEY_SECRET, &replica].contains(&&**name) {
                clusters.insert(namespace.clone());
            }
        }
        Ok(Self::Only(clusters))
    }

    pub fn includes(&self, cluster: &str) -> bool {
        match self {
            Self::Everywhere => true,
            Self::Only(clusters) => clusters.contains(cluster),
        }
    }
}

/// The kinds that a root's hub templates may read.
#[derive(Debug, PartialEq)]
enum Kinds {
    /// Some lookup works out its kind as it runs.
    Any,
    Named(Vec<String>),
}

impl Kinds {
    fn read_by(root: &Root) -> Self {
        let definitions = root.templated.iter().filter(|_| !root.skips_templates);
        Self::in_text(&definitions.map(|it| &*it.json).collect::<String>())
    }

    /// `json` is JSON text, in which a template's quotes are escaped.
    fn in_text(json: &str) -> Self {
        static SPELT_OUT: LazyLock<Regexp> = LazyLock::new(|| {
            Regexp::new(r#"lookup +\\"[\w./-]+\\" +\\"\w+\\""#).expect("the pattern is valid")
        });
        let calls: Vec<_> = SPELT_OUT.find_iter(json.as_bytes()).map(|it| &json[it]).collect();
        if calls.len() + json.matches("lookupClusterClaim").count() < json.matches("lookup").count()
        {
            return Self::Any;
        }
        let looked_up = calls.iter().filter_map(|call| call.rsplit("\\\"").nth(1));
        let others = READERS.iter().filter(|(word, _)| json.contains(word)).map(|(_, kind)| *kind);
        Self::Named(looked_up.chain(others).map(str::to_owned).collect())
    }

    fn includes(&self, kind: &Kind) -> bool {
        match self {
            Self::Any => true,
            Self::Named(names) => {
                names.iter().any(|it| Kind::new(&kind.api_version, it).names(kind))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::POLICY;

    fn kinds(template: &str) -> Kinds {
        Kinds::in_text(&Value::from(template).to_string())
    }

    #[test]
    fn a_lookup_reads_the_kind_that_it_spells_out() {
        let read =
            kinds(r#"{{hub lookup "policy.open-cluster-management.io/v1" "policies" "" $n hub}}"#);
        assert!(read.includes(&POLICY) && !read.includes(&CLUSTER));
        assert!(kinds(r#"{{hub fromConfigMap "" "a" "b" hub}}"#).includes(&Kind::CONFIG_MAP));
    }

    #[test]
    fn a_lookup_whose_kind_is_worked_out_may_read_any() {
        for call in
            [r#""v1" $kind"#, r#""v1" (print "No" "de")"#, r#""v1" "N\x6fde""#, "`v1` `Node`"]
        {
            assert_eq!(
                kinds(&format!(r#"{{{{hub lookup {call} "" "" hub}}}}"#)),
                Kinds::Any,
                "{call}"
            );
        }
    }
}
