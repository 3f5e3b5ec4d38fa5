use std::collections::BTreeSet;

use serde::Deserialize;
use strew_sdk::Result;
use strew_sdk::step::tools::{self, Platform};
use strew_sdk::step::{Outcome, StepContext, workspace};

use super::{Resource, is_one_file, write_named};
use crate::Perform;
use crate::config::{Text, given, strings};

/// The built-in kinds that have no namespace, as far as manifests tend to hold them.
const CLUSTER_SCOPED: [&str; 16] = [
    "APIService",
    "CSIDriver",
    "ClusterRole",
    "ClusterRoleBinding",
    "CustomResourceDefinition",
    "FlowSchema",
    "IngressClass",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "RuntimeClass",
    "StorageClass",
    "ValidatingWebhookConfiguration",
];

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Naming {
    #[default]
    Kargo,
    Kustomize,
}

configs! {
    pub struct KustomizeBuild { path: Text, out_path: Text } + { output_format: Naming, plugin: Plugin }
    #[derive(Default)]
    struct Plugin {} + { helm: Helm }
    #[derive(Default)]
    struct Helm {} + { api_versions: Vec<Text>, kube_version: String }
}

impl Perform for KustomizeBuild {
    fn perform(self, _: &StepContext) -> Result<Outcome> {
        let Helm { api_versions, kube_version } = &self.plugin.helm;
        let platform = Platform {
            kube_version: given(kube_version).map(Into::into),
            api_versions: strings(api_versions),
        };
        let manifests = tools::kustomize_build(&self.path, &platform)?;
        match is_one_file(&self.out_path) {
            true => workspace::write(&self.out_path, manifests),
            false => self.write_each(&manifests),
        }?;
        Ok(Outcome::succeeded())
    }
}

impl KustomizeBuild {
    fn write_each(&self, manifests: &str) -> Result<()> {
        workspace::make_directory(&self.out_path)?;
        let documents = manifests
            .split_inclusive("\n---\n")
            .map(|it| it.strip_suffix("\n---\n").map_or(it, |own| &it[..=own.len()]));
        let resources: Vec<_> =
            documents.map(|document| (Resource::of(document), document)).collect();
        let is_namespaced = |resource: &Resource| !CLUSTER_SCOPED.contains(&resource.kind.as_str());
        let namespaced = resources.iter().filter(|(resource, _)| is_namespaced(resource));
        let namespaces: BTreeSet<_> =
            namespaced.map(|(it, _)| given(it.namespace()).unwrap_or("default")).collect();
        resources.iter().try_for_each(|(resource, document)| {
            let (kind, name, (group, version)) =
                (&resource.kind, &resource.metadata.name, resource.group_and_version());
            match self.output_format {
                Naming::Kargo => {
                    write_named(&self.out_path, &[resource.namespace(), kind, name], "-", document)
                }
                Naming::Kustomize => {
                    let namespace = if namespaces.len() > 1 && is_namespaced(resource) {
                        resource.namespace()
                    } else {
                        ""
                    };
                    write_named(
                        &self.out_path,
                        &[namespace, group, version, kind, name],
                        "_",
                        document,
                    )
                }
            }
        })
    }
}
