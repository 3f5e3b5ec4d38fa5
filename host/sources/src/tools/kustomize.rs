//! Kustomize's commands.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde::Serialize;

use super::{Capabilities, Error, Runner, Tool, switches};
use crate::git::Invocation;

/// Where Kustomize looks for the PolicyGenerator, below its folder of plugins.
pub const POLICY_GENERATOR: &str =
    "policy.open-cluster-management.io/v1/policygenerator/PolicyGenerator";

/// The options of `kustomize build`.
#[derive(Clone, Default, Serialize)]
pub struct KustomizeBuild {
    /// With these, it may render Helm charts.
    pub helm: Option<Capabilities>,
    /// Whether a kustomization may load files from outside its folder.
    pub unrestricted: bool,
    /// `legacy` or `none`.
    pub reorder: Option<String>,
    pub managed_by_label: bool,
    /// Whether it may run the PolicyGenerator. It never finds another plugin.
    pub policy_generator: bool,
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
            let guarded = self.write_script(Tool::Helm, "helm", include_str!("guarded-helm.sh"))?;
            arguments.push("--enable-helm".into());
            arguments.push(format!("--helm-command={}", guarded.display()));
            arguments.extend(capabilities.flags("--helm-"));
        }
        if build.policy_generator {
            self.install_generator()?;
            arguments.push("--enable-alpha-plugins".into());
        }
        arguments.push(self.work.join(folder).to_string_lossy().into());
        self.run(Tool::Kustomize, self.work, &arguments, None)
    }

    /// The flag for plugins also lets a kustomization start a container, so `docker` is shadowed.
    fn install_generator(&self) -> Result<(), Error> {
        let tool = Tool::PolicyGenerator;
        let program = self.programs.find(tool).ok_or(Error::Missing(tool))?;
        let refusal = "#!/bin/sh\necho 'strew starts no container' >&2\nexit 1\n";
        self.write_script(tool, "bin/docker", refusal)?;
        let link = self.home.join("plugins").join(POLICY_GENERATOR);
        (link.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| std::os::unix::fs::symlink(program, link))
            .map_err(|cause| Error::Io(tool, cause.into()))
    }

    pub(super) fn admit_only_the_generator(&self, invocation: &mut Invocation) {
        let mut search = self.home.join("bin:").into_os_string();
        search.push(std::env::var_os("PATH").unwrap_or_default());
        invocation.env("PATH", search).env("KUSTOMIZE_PLUGIN_HOME", self.home.join("plugins"));
    }

    /// Gives its path, which is in the home.
    fn write_script(&self, tool: Tool, name: &str, text: &str) -> Result<PathBuf, Error> {
        let path = self.home.join(name);
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&path, text))
            .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o700)))
            .map_err(|cause| Error::Io(tool, cause.into()))?;
        Ok(path)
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
