//! What the hub templates of one replica may read. Refusals are in upstream's words, since they
//! end up in the replica.

mod identity;

use std::collections::HashMap;
use std::sync::Arc;

use go_labels::Selector;
use parking_lot::Mutex;
use strew_engine::{
    ApiError, Kind, Object, Predicate, ReadError, Reader, Source, Store, StringMap,
};
use strew_sandbox::{Error, Query};

pub use self::identity::{Identities, Identity};
use crate::{CLUSTER, CLUSTER_SCOPED, cache};

pub struct Lookups {
    /// Asked only which kinds exist, which is no secret.
    discovery: Arc<Store>,
    identity: Arc<Identity>,
    /// Without a ServiceAccount: the one namespace that may be read, besides the cluster itself.
    confinement: Option<String>,
    cluster: String,
    /// A template that asks twice gets one answer, and is woken once.
    answers: Mutex<HashMap<Source, Vec<Arc<Object>>>>,
}

impl Lookups {
    pub fn new(
        discovery: Arc<Store>,
        identity: Arc<Identity>,
        confinement: Option<String>,
        cluster: &str,
    ) -> Self {
        let cluster = cluster.to_owned();
        Self { discovery, identity, confinement, cluster, answers: Mutex::default() }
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
        let is_namespaced = self.discovery.is_namespaced(&kind).map_err(|error| match error {
            ApiError::NoSuchKind(_) => {
                Error::unavailable("one or more API resources are not installed on the API server")
            }
            ApiError::Path(_) => Error::invalid(error),
            other => Error::unavailable(other),
        })?;
        let is_guess = self.discovery.server().is_none();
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
        self.read(reader, source, is_namespaced, |old, new| {
            old.metadata.resource_version == new.metadata.resource_version
        })
    }

    pub fn cluster_labels(&self, reader: &Reader) -> Result<StringMap, Error> {
        let source = cache::clusters().named(&self.cluster);
        let found =
            self.read(reader, source, false, |old, new| old.metadata.labels == new.metadata.labels);
        let cluster = found?.pop().ok_or_else(|| {
            Error::unavailable(format_args!("there is no ManagedCluster {}", self.cluster))
        })?;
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
