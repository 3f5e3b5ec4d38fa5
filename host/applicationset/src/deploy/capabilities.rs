//! Keeps a cluster's version and kinds in a ConfigMap, so that a snapshot can hold them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use go_labels::Selector;
use strew_engine::{Discovery, Engine, Filter, Kind, Object, Reader, Source};
use strew_manifests::{Capabilities, Destination, Error};

use crate::argocd::installation::unreadable;

const LABEL: &str = "strew.dev/capabilities";

/// The ConfigMap for a cluster, which is given by its name or its server.
pub fn describe_cluster(cluster: &str, discovery: &Discovery, namespace: &str) -> Object {
    let digest = aws_lc_rs::digest::digest(&aws_lc_rs::digest::SHA256, cluster.as_bytes());
    let name = format!("strew-capabilities-{}", hex::encode(&digest.as_ref()[..6]));
    let mut map = Object::blank(Kind::CONFIG_MAP, namespace, &name);
    map.metadata.labels.insert(LABEL, "true");
    let kinds = lines(discovery).join("\n");
    let data = [("cluster", cluster), ("kubeVersion", &discovery.version), ("apiVersions", &kinds)];
    map.set("data", &BTreeMap::from(data));
    map
}

/// What a cluster is assumed to have: Kubernetes' own kinds, these others, and those of the CRDs
/// among the objects.
pub fn capabilities_of<'a>(
    kube_version: Option<String>,
    api_versions: &[String],
    objects: impl Iterator<Item = &'a Object>,
) -> Capabilities {
    let crd = Kind::known("apiextensions.k8s.io/v1", "CustomResourceDefinition");
    let crds = objects.filter(|object| object.kind.is(&crd));
    let defined =
        crds.flat_map(|it| Capabilities::lines_of_crd(&it.get("spec").unwrap_or_default()));
    let defined: Vec<_> = defined.collect();
    let mut assumed = Capabilities::built_in();
    assumed.add(api_versions.iter().chain(&defined).map(String::as_str));
    Capabilities { is_guess: kube_version.is_none(), kube_version, ..assumed }
}

/// The capabilities that are on record, and those of the cluster that the engine reads.
pub fn known(
    engine: &Engine,
    reader: &Reader,
    namespace: &str,
) -> Result<HashMap<String, Arc<Capabilities>>, Error> {
    let source =
        Source::new(Kind::CONFIG_MAP, Some(namespace)).labelled(Selector::equals(LABEL, "true"));
    let mut maps = reader.list(&source, Filter::All, Object::same_content).map_err(unreadable)?;
    if let Some(server) = engine.store.server() {
        let discovery = server
            .discover()
            .map_err(|error| Error::unchecked(error, "check the access to the cluster"))?;
        maps.push(describe_cluster(Destination::LOCAL_SERVER, &discovery, namespace).into());
    }
    let read = |map: &Arc<Object>| {
        let mut data: BTreeMap<String, String> = map.get("data").unwrap_or_default();
        let mut take = |key| {
            data.remove(key).ok_or_else(|| Error::invalid(format_args!("{map} has no {key}")))
        };
        let mut capabilities =
            Capabilities { kube_version: Some(take("kubeVersion")?), ..Default::default() };
        capabilities.add(take("apiVersions")?.lines());
        Ok((take("cluster")?, Arc::new(capabilities)))
    };
    maps.iter().map(read).collect()
}

fn lines(discovery: &Discovery) -> Vec<String> {
    let line = |(kind, is_namespaced): &(Kind, bool)| {
        Capabilities::line(&kind.api_version, &kind.name, *is_namespaced)
    };
    let mut lines: Vec<_> = discovery.kinds.iter().map(line).collect();
    lines.sort();
    lines
}
