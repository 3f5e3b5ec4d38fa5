//! Helm's commands.

use std::path::Path;

use serde::Serialize;

use super::{Capabilities, Error, Runner, Tool, switches};

/// The options of `helm template`.
#[derive(Clone, Serialize)]
pub struct HelmTemplate {
    pub name: ReleaseName,
    /// The chart's folder.
    pub chart: String,
    pub namespace: String,
    /// Later files win.
    pub values_files: Vec<String>,
    /// Each is `KEY=VALUE`, in Helm's syntax.
    pub overrides: Vec<(Override, String)>,
    pub capabilities: Capabilities,
    pub include_crds: bool,
    pub hooks: bool,
    pub tests: bool,
    pub schema_validation: bool,
}

#[derive(Clone, Serialize)]
pub enum ReleaseName {
    Literal(String),
    /// A Go template that gives the name.
    Template(String),
}

/// The ways to set one value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Override {
    Typed,
    String,
    File,
    Literal,
}

/// A directory that holds Helm's files `repositories` and `registries`.
pub struct HelmLogins<'a> {
    pub directory: &'a Path,
    /// Whether a registry does without TLS.
    pub plain_http: bool,
}

impl Runner<'_> {
    pub fn helm_template(&self, release: &HelmTemplate) -> Result<String, Error> {
        let mut arguments = vec!["template".to_owned()];
        if !release.namespace.is_empty() {
            arguments.push(format!("--namespace={}", release.namespace));
        }
        // The flag takes a list, in CSV.
        let values = |file: &String| format!("--values=\"{}\"", file.replace('"', "\"\""));
        arguments.extend(release.values_files.iter().map(values));
        arguments.extend(release.overrides.iter().map(|(how, it)| format!("{}={it}", how.flag())));
        arguments.extend(switches([
            ("--include-crds", release.include_crds),
            ("--no-hooks", !release.hooks),
            ("--skip-tests", !release.tests),
            ("--skip-schema-validation", !release.schema_validation),
        ]));
        arguments.extend(release.capabilities.flags("--"));
        arguments.extend(match &release.name {
            ReleaseName::Literal(name) => ["--".to_owned(), name.clone()],
            ReleaseName::Template(name) => [format!("--name-template={name}"), "--".to_owned()],
        });
        arguments.push(self.work.join(&release.chart).to_string_lossy().into());
        self.run(Tool::Helm, self.work, &arguments, None)
    }

    /// Runs `helm dependency update`, or else `build`. Only this run, which reads no template and
    /// no kustomization, can see the logins.
    pub fn helm_dependencies(
        &self,
        chart: &Path,
        update: bool,
        logins: &HelmLogins,
    ) -> Result<(), Error> {
        let mut arguments = vec![
            "dependency".to_owned(),
            if update { "update" } else { "build" }.to_owned(),
            format!("--repository-config={}", logins.directory.join("repositories").display()),
            format!("--registry-config={}", logins.directory.join("registries").display()),
        ];
        arguments.extend(switches([("--plain-http", logins.plain_http)]));
        arguments.push(self.work.join(chart).to_string_lossy().into());
        self.run(Tool::Helm, self.work, &arguments, Some(logins.directory)).map(drop)
    }
}

impl Override {
    fn flag(self) -> &'static str {
        match self {
            Self::Typed => "--set",
            Self::String => "--set-string",
            Self::File => "--set-file",
            Self::Literal => "--set-literal",
        }
    }
}
