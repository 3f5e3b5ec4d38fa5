//! Sources that are a kustomization.

mod gather;
mod remote;

use std::collections::BTreeMap;

use serde_json::Value;
use strew_sources::tools::KustomizeEdit;

use self::gather::Gathering;
use super::Recipe;
use super::source::Planning;
use crate::fetch::relative;
use crate::source::{Kustomize, Replicas};
use crate::{Error, Result};

pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

impl Planning<'_> {
    pub(super) fn kustomize(&mut self) -> Result<Recipe> {
        let mut options = self.source.kustomize.clone().unwrap_or_default();
        let settings = &self.planner.settings;
        if settings.is_known
            && !options.version.is_empty()
            && !settings.has_kustomize(&options.version)
        {
            return Err(Error::invalid(format_args!(
                "argocd-cm has no Kustomize {}",
                options.version
            )));
        }
        if options.ignore_missing_components {
            let exists = |path: String| self.tree.find(&path).is_some();
            options.components.retain(|it| relative(self.folder, it).is_some_and(exists));
        }

        let gathering =
            Gathering::new(self.planner, self.tree, self.folder, &self.application.project);
        match options.patches.is_empty() {
            true => self.inputs.include(gathering.shared()),
            false => gathering.gather(&options.patches, &mut self.inputs),
        }
        for component in &mut options.components {
            gathering.add_resource(component, &mut self.inputs);
        }

        let mut build = settings.build.clone();
        build.policy_generator &= self.inputs.has_generator;
        // Only a chart is told about the cluster, so other kustomizations can share a render.
        build.helm = match build.helm.is_some() && self.inputs.has_chart {
            true => {
                Some(self.capabilities.for_source(&options.kube_version, &options.api_versions)?)
            }
            false => None,
        };
        Ok(Recipe::Kustomize {
            folder: self.tree.place(self.folder),
            edits: self.edits(*options)?,
            build,
        })
    }

    /// In Argo CD's order.
    fn edits(&self, options: Kustomize) -> Result<Vec<KustomizeEdit>> {
        let expanded = |pairs: BTreeMap<String, String>| {
            pairs.into_iter().map(|(key, value)| (key, self.expand(&value))).collect()
        };
        let text = |text: String| Some(text).filter(|it| !it.is_empty());
        let images: Vec<_> = options.images.iter().map(|image| self.expand(image)).collect();
        let replicas = options.replicas.iter().map(count).collect::<Result<Vec<_>>>()?;
        let labels = (!options.common_labels.is_empty()).then(|| KustomizeEdit::Labels {
            labels: expanded(options.common_labels),
            force: options.force_common_labels,
            without_selector: options.label_without_selector,
            include_templates: options.label_include_templates,
        });
        let annotations =
            (!options.common_annotations.is_empty()).then(|| KustomizeEdit::Annotations {
                annotations: match options.common_annotations_envsubst {
                    true => expanded(options.common_annotations),
                    false => options.common_annotations,
                },
                force: options.force_common_annotations,
            });
        let edits = [
            text(options.name_prefix).map(KustomizeEdit::NamePrefix),
            text(options.name_suffix).map(KustomizeEdit::NameSuffix),
            (!images.is_empty()).then_some(KustomizeEdit::Images(images)),
            (!replicas.is_empty()).then_some(KustomizeEdit::Replicas(replicas)),
            labels,
            annotations,
            text(options.namespace).map(KustomizeEdit::Namespace),
            (!options.components.is_empty())
                .then_some(KustomizeEdit::Components(options.components)),
        ];
        Ok(edits.into_iter().flatten().collect())
    }
}

fn count(Replicas { name, count }: &Replicas) -> Result<(String, i64)> {
    let number = match count {
        Value::String(text) => text.parse().ok(),
        other => other.as_i64(),
    };
    let malformed = || Error::invalid(format_args!("the replica count of {name} is not a number"));
    Ok((name.clone(), number.ok_or_else(malformed)?))
}
