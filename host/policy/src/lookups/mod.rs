//! What the hub templates of one replica may read. Refusals are in upstream's words, since they
//! end up in the replica.

mod identity;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::sync::Arc;

use go_labels::Selector;
use parking_lot::Mutex;
use strew_engine::{
    ApiError, Fact, Key, Kind, Object, Predicate, Read, ReadError, Reader, Source, Store, StringMap,
};
use strew_sandbox::{Error, ErrorKind, Query};

pub use self::identity::{Identities, Identity};
use crate::{CLUSTER, CLUSTER_SCOPED, cache};

/// Marks a Secret that the template module is to fill with stand-in values.
const STAND_IN_ANNOTATION: &str = "strew.dev/stand-in";

const NO_SUCH_KIND: &str = "one or more API resources are not installed on the API server";
/// Nothing can be added to the core group, so even offline any other kind is known to be misspelt.
const CORE_KINDS: &str = "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node \
    PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota \
    Secret Service ServiceAccount";

/// What templates get for a Secret.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Real,
    /// A preview has a stand-in for one that it cannot know.
    RealIfKnown,
    /// Always a stand-in, so that the replica owes nothing to any.
    StandIns,
}

pub struct Lookups {
    /// Asked only which kinds exist, which is no secret.
    discovery: Arc<Store>,
    identity: Arc<Identity>,
    /// Without a ServiceAccount: the one namespace that may be read, besides the cluster itself.
    confinement: Option<String>,
    cluster: String,
    secrets: Secrets,
    /// What has gone wrong without failing a template.
    warnings: Mutex<BTreeSet<String>>,
    /// A template that asks twice gets one answer, and is woken once.
    answers: Mutex<HashMap<Source, Vec<Arc<Object>>>>,
}

impl Lookups {
    pub fn new(
        discovery: Arc<Store>,
        identity: Arc<Identity>,
        confinement: Option<String>,
        cluster: &str,
        secrets: Secrets,
    ) -> Self {
        let cluster = cluster.to_owned();
        let (warnings, answers) = Default::default();
        Self { discovery, identity, confinement, cluster, secrets, warnings, answers }
    }

    /// The object of that name, or without one, those that the selector matches.
    pub fn find(
        &self,
        reader: &Reader,
        query: &Query,
        name: Option<&str>,
        labels: Selector,
    ) -> Result<Vec<Arc<Object>>, Error> {
        let kind = Kind::new(&query.api_version, &query.kind);
        let namespace = match (&self.confinement, &query.namespace) {
            (Some(own), Some(asked)) if own != asked => {
                return Err(Error::denied(format_args!(
                    "the namespace argument is restricted to {own}"
                )));
            }
            (own, asked) => own.as_deref().or(asked.as_deref()),
        };
        let is_guess = self.discovery.server().is_none();
        if is_guess && kind.api_version == "v1" && !CORE_KINDS.split(' ').any(|it| it == kind.name)
        {
            return Err(Error::unavailable(NO_SUCH_KIND));
        }
        let is_namespaced = self.discovery.is_namespaced(&kind).map_err(|error| match error {
            ApiError::NoSuchKind(_) => Error::unavailable(NO_SUCH_KIND),
            ApiError::Path(_) => Error::invalid(error),
            other => Error::unavailable(other),
        })?;
        let is_namespaced = is_namespaced && !(is_guess && CLUSTER_SCOPED.contains(&&*kind.name));
        let is_own_cluster = kind.is(&CLUSTER) && name == Some(&self.cluster);
        if self.confinement.is_some() && !is_namespaced && !is_own_cluster {
            return Err(Error::denied(format_args!(
                "lookup of cluster-scoped resource '{kind}/{}' is not allowed",
                name.unwrap_or_default()
            )));
        }
        let source = Source::new(kind, namespace.filter(|_| is_namespaced)).labelled(labels);
        let source = Source { name: name.map(str::to_owned), ..source };
        if name.is_none() {
            let complaint =
                format_args!("a template listed {source}, of which the files have none");
            reader.expect(&Source::new(source.kind.clone(), None), complaint)?;
        }
        // Templates copy a resourceVersion to restart workloads, so even that counts.
        let found = self.read(reader, source.clone(), is_namespaced, |old, new| {
            old.metadata.resource_version == new.metadata.resource_version
        });
        let mut found = match self.secrets != Secrets::Real && source.kind.names(&Kind::SECRET) {
            true => self.with_stand_ins(reader, &source, found)?,
            false => found?,
        };
        // The API server lists in the order of its keys, where `east-2/` comes before `east/`.
        found.sort_by_cached_key(|object| format!("{}/{}", object.namespace(), object.name()));
        if found.is_empty() {
            // What was asked for may have been made from a Secret.
            let asked: &dyn Display =
                if reader.has_read_secrets() { &source.kind } else { &source };
            self.warn(format!("a lookup of {asked} finds nothing"));
        }
        Ok(found)
    }

    fn with_stand_ins(
        &self,
        reader: &Reader,
        source: &Source,
        found: Result<Vec<Arc<Object>>, Error>,
    ) -> Result<Vec<Arc<Object>>, Error> {
        let asked = source.namespace.as_ref().zip(source.name.as_ref());
        let asked = asked.map(|(namespace, name)| Key::new(namespace, name));
        let was_deleted = |key: &Key| self.discovery.deleted(&Kind::SECRET).contains(key);
        let (key, lack) = match (found, asked) {
            (Ok(found), Some(key))
                if found.is_empty() && reader.is_offline() && !was_deleted(&key) =>
            {
                (key, "is not in the files")
            }
            (Err(error), Some(key)) if error.kind == ErrorKind::Denied => (key, "may not be read"),
            (Ok(found), _) if self.secrets == Secrets::StandIns => {
                return Ok(found.iter().map(|secret| stand_in(&secret.key())).collect());
            }
            (found, _) => return found,
        };
        let named =
            if reader.has_read_secrets() { "a Secret".into() } else { format!("Secret {key}") };
        self.warn(format!("{named} {lack}, so templates get a stand-in for it"));
        Ok(vec![stand_in(&key)])
    }

    pub fn warn(&self, warning: String) {
        self.warnings.lock().insert(warning);
    }

    pub fn take_warnings(&self) -> BTreeSet<String> {
        std::mem::take(&mut self.warnings.lock())
    }

    pub fn cluster_labels(&self, reader: &Reader) -> Result<StringMap, Error> {
        let source = cache::clusters().named(&self.cluster);
        let found = self.read(reader, source, false, cache::same_labels);
        let cluster = found?.pop().ok_or_else(|| {
            Error::unavailable(format_args!("there is no ManagedCluster {}", self.cluster))
        })?;
        let (kind, key) = (CLUSTER, cluster.key());
        reader.note(|| Fact::Read(Read { kind, key, exists: true, child: None }));
        Ok(cluster.metadata.labels.clone())
    }

    pub fn has_read_secret(&self) -> bool {
        let answers = self.answers.lock();
        answers.iter().any(|(source, found)| source.kind == Kind::SECRET && !found.is_empty())
    }

    fn read(
        &self,
        reader: &Reader,
        source: Source,
        is_namespaced: bool,
        predicate: Predicate,
    ) -> Result<Vec<Arc<Object>>, Error> {
        if let Some(known) = self.answers.lock().get(&source) {
            return Ok(known.clone());
        }
        let found = self.identity.read(reader, &source, is_namespaced, predicate);
        let found =
            found.map_err(|error| explain(&source, &error).unwrap_or_else(|| error.into()))?;
        self.answers.lock().insert(source, found.clone());
        Ok(found)
    }
}

fn stand_in(key: &Key) -> Arc<Object> {
    let mut secret = Object::blank(Kind::SECRET, &key.namespace, &key.name);
    secret.metadata.annotations.insert(STAND_IN_ANNOTATION, "true");
    Arc::new(secret)
}

/// The error for a refusal that waiting is unlikely to cure.
fn explain(source: &Source, error: &ReadError) -> Option<Error> {
    match error.api_error()? {
        ApiError::Refused { code: 401 | 403, message } => {
            let Source { kind, namespace, name, labels, .. } = source;
            let [namespace, name] =
                [namespace, name].map(|text| text.as_deref().unwrap_or_default());
            let selector =
                if labels.is_empty() { String::new() } else { format!(", Selector={labels}") };
            Some(Error::denied(format_args!(
                "{message}: ensure the client has the list and watch permissions for the query: \
                 GroupVersion={}, Kind={kind}, Namespace={namespace}, Name={name}{selector}",
                kind.api_version
            )))
        }
        cause @ (ApiError::Refused { code: 400 | 405 | 422, .. } | ApiError::Path(_)) => {
            Some(Error::invalid(cause))
        }
        _ => None,
    }
}
