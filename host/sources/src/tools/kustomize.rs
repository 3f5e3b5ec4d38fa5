//! Kustomize's commands.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde::Serialize;

use super::{Capabilities, Error, Runner, Tool, switches};

/// The options of `kustomize build`. None of them lets it run a plugin.
#[derive(Clone, Default, Serialize)]
pub struct KustomizeBuild {
    /// With these, it may render Helm charts.
    pub helm: Option<Capabilities>,
    /// Whether a kustomization may load files from outside its folder.
    pub unrestricted: bool,
    /// `legacy` or `none`.
    pub reorder: Option<String>,
    pub managed_by_label: bool,
}

/// One run of `kustomize edit`.
#[derive(Clone, Serialize)]
pub enum KustomizeEdit {
    NamePrefix(String),
    NameSuffix(String),
    Namespace(String),
    Images(Vec<String>),
    Replicas(Vec<(String, i64)>),
    Labels { labels: Pairs, force: bool, without_selector: bool, include_templates: bool },
    Annotations { annotations: Pairs, force: bool },
    Components(Vec<String>),
}

type Pairs = BTreeMap<String, String>;

impl Runner<'_> {
    pub fn kustomize_build(&self, folder: &str, build: &KustomizeBuild) -> Result<String, Error> {
        let mut arguments = vec!["build".to_owned()];
        arguments.extend(switches([
            ("--load-restrictor=LoadRestrictionsNone", build.unrestricted),
            ("--enable-managedby-label", build.managed_by_label),
        ]));
        arguments.extend(build.reorder.iter().map(|order| format!("--reorder={order}")));
        if let Some(capabilities) = &build.helm {
            let guarded = self.home.join("helm");
            fs::write(&guarded, include_str!("guarded-helm.sh"))
                .and_then(|()| fs::set_permissions(&guarded, Permissions::from_mode(0o700)))
                .map_err(|cause| Error::Io(Tool::Helm, cause.into()))?;
            arguments.push("--enable-helm".into());
            arguments.push(format!("--helm-command={}", guarded.display()));
            arguments.extend(capabilities.flags("--helm-"));
        }
        arguments.push(self.work.join(folder).to_string_lossy().into());
        self.run(Tool::Kustomize, self.work, &arguments, None)
    }

    pub fn kustomize_edit(&self, folder: &str, edit: &KustomizeEdit) -> Result<(), Error> {
        use KustomizeEdit::*;
        let joined = |pairs: &Pairs| pairs.iter().map(|(key, it)| format!("{key}:{it}")).collect();
        let mut flags = Vec::new();
        let ([verb, noun], operands): (_, Vec<String>) = match edit {
            NamePrefix(prefix) => (["set", "nameprefix"], vec![prefix.clone()]),
            NameSuffix(suffix) => (["set", "namesuffix"], vec![suffix.clone()]),
            Namespace(namespace) => (["set", "namespace"], vec![namespace.clone()]),
            Images(images) => (["set", "image"], images.clone()),
            Components(paths) => (["add", "component"], paths.clone()),
            Replicas(counts) => {
                let counts = counts.iter().map(|(name, count)| format!("{name}={count}"));
                (["set", "replicas"], counts.collect())
            }
            Labels { labels, force, without_selector, include_templates } => {
                flags.extend(switches([
                    ("--force", *force),
                    ("--without-selector", *without_selector),
                    ("--include-templates", *include_templates),
                ]));
                (["add", "label"], joined(labels))
            }
            Annotations { annotations, force } => {
                flags.extend(switches([("--force", *force)]));
                (["add", "annotation"], joined(annotations))
            }
        };
        let command = ["edit", verb, noun].map(str::to_owned).into();
        let arguments = [command, flags, vec!["--".to_owned()], operands].concat();
        self.run(Tool::Kustomize, &self.work.join(folder), &arguments, None).map(drop)
    }
}
