//! What the modules that make a replica are shown.

use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Filter, Key, Kind, Object, Reader, Scope};
use strew_sandbox::{Cluster, Error, Query, SecretData, Target};

use crate::cache::{self, everywhere, same_spec};
use crate::cipher::Cipher;
use crate::lookups::Lookups;
use crate::{CLUSTER, POLICY, POLICY_SET};

/// The replica module follows dependencies on PolicySets, in any namespace.
pub struct Dependencies;

pub struct Templates {
    pub lookups: Arc<Lookups>,
    pub cipher: Option<Cipher>,
}

/// What transforms and gates see.
#[derive(Default)]
pub struct Hub {
    /// In a comparison: the replica on the other side, if there is one.
    pub earlier: Option<Object>,
    pub is_recorded: bool,
}

impl Scope for Hub {
    fn clusters(&self, reader: &Reader, labels: Selector) -> Result<Vec<Cluster>, Error> {
        clusters(reader, labels)
    }

    fn cluster_of(&self, reader: &Reader, replica: &Object) -> Result<Option<Target>, Error> {
        let complaint = "a replica's cluster is asked for, but the files hold no ManagedCluster";
        reader.expect(&everywhere(CLUSTER), complaint)?;
        let found = reader.get(
            &cache::clusters(),
            Key::new("", replica.namespace()),
            cache::same_labels,
        )?;
        Ok(found.map(|it| Target { name: it.name().into(), labels: it.metadata.labels.pairs() }))
    }

    /// The cache has only digests of replicas, so this opens a watch of the root's own.
    fn live(&self, reader: &Reader, replica: &Object) -> Result<Option<Object>, Error> {
        if self.is_recorded {
            return Err(Error::denied(
                "a live replica may hold Secrets' values, and is not recorded",
            ));
        }
        let source = everywhere(POLICY).named(replica.name());
        let live = reader.get(&source, replica.key(), Object::same_definition)?;
        Ok(self.earlier.as_ref().or(live.as_deref()).map(Object::definition))
    }
}

fn clusters(reader: &Reader, labels: Selector) -> Result<Vec<Cluster>, Error> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Spec {
        managed_cluster_client_configs: Vec<Endpoint>,
    }
    #[derive(serde::Deserialize)]
    struct Endpoint {
        url: String,
    }
    let source = everywhere(CLUSTER);
    reader.expect(&source, "clusters are selected, but the files hold no ManagedCluster")?;
    let describe = |cluster: &Arc<Object>| {
        let mut cluster = Object::clone(cluster);
        cluster.remove_copies();
        let spec: Spec = cluster.get("spec").map_err(Error::invalid)?;
        let endpoint = spec.managed_cluster_client_configs.into_iter().next();
        Ok(Cluster {
            name: cluster.name().into(),
            server: endpoint.map(|it| it.url).unwrap_or_default(),
            project: String::new(),
            labels: cluster.metadata.labels.pairs(),
            annotations: cluster.metadata.annotations.pairs(),
        })
    };
    reader
        .list(&source, Filter::Labels(labels), Object::same_definition)?
        .iter()
        .map(describe)
        .collect()
}

impl Scope for Dependencies {
    fn clusters(&self, reader: &Reader, labels: Selector) -> Result<Vec<Cluster>, Error> {
        clusters(reader, labels)
    }

    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        _: SecretData,
    ) -> Result<Option<String>, Error> {
        let kind = Kind::new(&query.api_version, &query.kind);
        let Some(namespace) = query.namespace.as_deref().filter(|_| kind == POLICY_SET) else {
            return Err(Error::denied(format_args!("a dependency on a {kind} is not followed")));
        };
        let set = reader.get(&everywhere(POLICY_SET), Key::new(namespace, name), same_spec)?;
        Ok(set.map(|set| set.to_json()))
    }

    fn list(
        &self,
        _: &Reader,
        query: &Query,
        _: Selector,
        _: SecretData,
    ) -> Result<Vec<String>, Error> {
        Err(Error::denied(format_args!("a dependency cannot list {} objects", query.kind)))
    }
}

impl Scope for Templates {
    fn clusters(&self, reader: &Reader, labels: Selector) -> Result<Vec<Cluster>, Error> {
        clusters(reader, labels)
    }

    fn get(
        &self,
        reader: &Reader,
        query: &Query,
        name: &str,
        data: SecretData,
    ) -> Result<Option<String>, Error> {
        let found = self.lookups.find(reader, query, Some(name), Selector::default())?;
        found.first().map(|object| show(object, data)).transpose()
    }

    fn list(
        &self,
        reader: &Reader,
        query: &Query,
        labels: Selector,
        data: SecretData,
    ) -> Result<Vec<String>, Error> {
        let found = self.lookups.find(reader, query, None, labels)?;
        found.iter().map(|object| show(object, data)).collect()
    }

    fn warn(&self, module: &str, message: &str) {
        match module {
            "template" => self.lookups.warn(message.to_owned()),
            _ => tracing::warn!(module, "{message}"),
        }
    }

    fn protect(&self, plain: &[u8]) -> Result<String, Error> {
        let cipher = self.cipher.as_ref();
        cipher.ok_or_else(|| Error::denied("the policy has no encryption key"))?.protect(plain)
    }
}

fn show(object: &Object, data: SecretData) -> Result<String, Error> {
    match data {
        SecretData::Hidden if object.kind.is(&Kind::SECRET) => {
            Err(Error::denied("reading a Secret for a Policy needs the secretData grant"))
        }
        _ => Ok(object.to_json()),
    }
}
