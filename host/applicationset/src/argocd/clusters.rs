use std::sync::Arc;

use go_labels::Selector;
use serde::{Deserialize, Serialize};
use strew_engine::{CacheTransform, Fact, Filter, Index, Informer, Object, Reader, Source};
use strew_sandbox::{Cluster, DroppedRow, Error, Target};

use super::{Data, SECRET_TYPE, secrets, setting};
use crate::application::Destination;

pub const LOCAL_NAME: &str = "in-cluster";
const LOCAL_SERVER: &str = strew_manifests::Destination::LOCAL_SERVER;

/// A cluster's credentials never enter the cache, so rotating them wakes nobody.
static WITHOUT_CREDENTIALS: CacheTransform = CacheTransform {
    name: "cluster",
    apply: |secret, _| {
        secret.remove_copies();
        let data = Data::of(secret);
        let [name, server, project] = ["name", "server", "project"].map(|key| data.text(key));
        secret.retain(|_| false);
        secret.set("cluster", &Identity { name, server, project });
    },
};

static BY_NAME: Index =
    Index { name: "cluster name", values: |secret| vec![Identity::of(secret).name] };
static BY_SERVER: Index =
    Index { name: "cluster server", values: |secret| vec![Identity::of(secret).address()] };

#[derive(Default, Serialize, Deserialize)]
pub struct Identity {
    pub name: String,
    server: String,
    pub project: String,
}

impl Identity {
    fn of(secret: &Object) -> Self {
        secret.get("cluster").unwrap_or_default()
    }

    pub fn address(&self) -> String {
        self.server.trim_end_matches('/').to_owned()
    }
}

pub fn source(namespace: &str) -> Source {
    secrets(namespace, "cluster").transformed(&WITHOUT_CREDENTIALS)
}

/// The Secrets as a file may hold them: with only the keys that tell which cluster is meant.
pub fn exported(namespace: &str) -> Source {
    static TRANSFORM: CacheTransform = CacheTransform {
        name: "exported cluster",
        apply: |secret, _| {
            (WITHOUT_CREDENTIALS.apply)(secret, None);
            let identity = Identity::of(secret);
            secret.retain(|_| false);
            secret.set("stringData", &identity);
        },
    };
    source(namespace).transformed(&TRANSFORM)
}

/// Every cluster that has a Secret.
pub fn identities(reader: &Reader, namespace: &str) -> Result<Vec<Identity>, Error> {
    let secrets = reader.list(&source(namespace), Filter::All, same_identity)?;
    Ok(secrets.iter().map(|secret| Identity::of(secret)).collect())
}

pub fn select(
    reader: &Reader,
    namespace: &str,
    mut selector: Selector,
) -> Result<Vec<Cluster>, Error> {
    let source = source(namespace);
    reader.expect(
        &source,
        format_args!(
            "clusters are selected, but the files hold no {source}, so the fleet looks empty"
        ),
    )?;
    // Argo CD overwrites whatever a selector asks this label to equal.
    selector.0.retain(|each| {
        each.key != SECRET_TYPE
            || !matches!(&each.condition, go_labels::Condition::AnyOf(values) if values.len() == 1)
    });
    let same = |old: &Object, new: &Object| {
        same_identity(old, new)
            && old.metadata.labels == new.metadata.labels
            && old.metadata.annotations == new.metadata.annotations
    };
    reader.note(|| unselected(reader.informer(&source), selector.clone()));
    let secrets = reader.list(&source, Filter::Labels(selector), same)?;
    let clusters = secrets.iter().map(|secret| {
        let Identity { name, server, project } = Identity::of(secret);
        if server.is_empty() {
            reader.doubt(format!("{secret} is a cluster without a server, so nothing is pruned"));
        }
        let (labels, annotations) =
            (secret.metadata.labels.pairs(), secret.metadata.annotations.pairs());
        Cluster { name, server, project, labels, annotations }
    });
    Ok(clusters.collect())
}

/// Says of each cluster that a selector leaves out why it does.
fn unselected(secrets: Arc<Informer>, selector: Selector) -> Fact {
    Fact::Unselected(Arc::new(move |name| {
        let filter = name.map_or(Filter::All, |name| Filter::Indexed(&BY_NAME, name.to_owned()));
        let row = |secret: Arc<Object>| {
            let unmet = selector.unmet(|key| secret.label(key))?;
            let has =
                secret.label(&unmet.key).map_or("no such label".into(), |it| format!("{it:?}"));
            Some(DroppedRow {
                provenance: vec![format!("cluster {}", Identity::of(&secret).name)],
                reason: format!("a cluster selector needs {unmet}, and it has {has}"),
            })
        };
        secrets.peek_where(&filter).into_iter().filter_map(row).collect()
    }))
}

/// The cluster that a destination names, unless that is not exactly one.
pub fn target(
    reader: &Reader,
    namespace: &str,
    destination: &Destination,
) -> Result<Option<Target>, Error> {
    let (source, Destination { name, server }) = (source(namespace), destination);
    reader.expect(
        &source,
        format_args!("an Application's cluster is asked for, but the files hold no {source}"),
    )?;
    let (index, value, local) = match name.is_empty() {
        true => (&BY_SERVER, server.trim_end_matches('/'), LOCAL_SERVER),
        false => (&BY_NAME, &**name, LOCAL_NAME),
    };
    let same = |old: &Object, new: &Object| {
        same_identity(old, new) && old.metadata.labels == new.metadata.labels
    };
    Ok(match &reader.list(&source, Filter::Indexed(index, value.to_owned()), same)?[..] {
        [secret] => {
            Some(Target { name: Identity::of(secret).name, labels: secret.metadata.labels.pairs() })
        }
        [] if value == local => Some(Target { name: LOCAL_NAME.into(), labels: Vec::new() }),
        _ => None,
    })
}

/// Why a destination is not exactly one cluster, if it is not, in Argo CD's words.
pub fn fault(
    reader: &Reader,
    namespace: &str,
    destination: &Destination,
) -> Result<Option<String>, Error> {
    let source = source(namespace);
    let find = |index, value: &str| {
        reader.list(&source, Filter::Indexed(index, value.to_owned()), same_identity)
    };
    let local_enabled = || {
        Ok::<_, Error>(
            setting(reader, namespace, "argocd-cm", "cluster.inClusterEnabled")?.as_deref()
                != Some("false"),
        )
    };
    Ok(match (&*destination.name, &*destination.server) {
        ("", "") => Some("Destination server missing from app spec".to_owned()),
        ("", _) | (_, "") if !reader.describes(&source) => {
            tracing::info!("destinations are not checked, since the files hold no cluster Secret");
            None
        }
        ("", server) => {
            let address = server.trim_end_matches('/');
            let verdict = match address {
                LOCAL_SERVER => (!local_enabled()?).then_some("is disabled"),
                _ => find(&BY_SERVER, address)?.is_empty().then_some("not found"),
            };
            verdict.map(|verdict| {
                format!("error getting cluster by server {server:?}: rpc error: code = NotFound desc = cluster {address:?} {verdict}")
            })
        }
        (name, "") => {
            let mut servers: Vec<_> =
                find(&BY_NAME, name)?.iter().map(|secret| Identity::of(secret).address()).collect();
            if servers.is_empty() && name == LOCAL_NAME {
                servers.push(LOCAL_SERVER.to_owned());
            }
            if servers.iter().any(|server| server == LOCAL_SERVER) && !local_enabled()? {
                servers.retain(|server| server != LOCAL_SERVER);
            }
            match servers.len() {
                0 => Some(format!("there are no clusters with this name: {name}")),
                1 => None,
                count => Some(format!(
                    "there are {count} clusters with the same name: [{}]",
                    servers.join(" ")
                )),
            }
        }
        (name, server) => Some(format!(
            "application destination can't have both name and server defined: {name} {server}"
        )),
    })
}

fn same_identity(old: &Object, new: &Object) -> bool {
    old.raw("cluster") == new.raw("cluster")
}
