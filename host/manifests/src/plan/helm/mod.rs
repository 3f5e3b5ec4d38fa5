//! Sources that are a Helm chart.

mod dependencies;
mod values;

use std::collections::BTreeMap;

use strew_sources::tools::{HelmTemplate, Override, ReleaseName};

use super::Recipe;
use super::source::Planning;
use crate::source::Helm;
use crate::{Error, Result};

impl Planning<'_> {
    pub(super) fn helm(&mut self) -> Result<Recipe> {
        let helm = self.source.helm.clone().unwrap_or_default();
        let application = self.application;
        if !matches!(&*helm.version, "" | "v3" | "v4") {
            return Err(Error::invalid(format_args!("Argo CD has no Helm {}", helm.version)));
        }
        self.inputs.include(self.planner.chart(self.tree, self.folder, &application.project));
        let or =
            |given: &String, usual: &String| if given.is_empty() { usual } else { given }.clone();
        Ok(Recipe::Helm(Box::new(HelmTemplate {
            name: ReleaseName::Template(or(&helm.release_name, &application.name)),
            chart: self.tree.place(self.folder),
            namespace: or(&helm.namespace, &application.destination.namespace),
            values_files: self.values_files(&helm),
            overrides: self.overrides(&helm),
            capabilities: self.capabilities.for_source(&helm.kube_version, &helm.api_versions)?,
            include_crds: !helm.skip_crds,
            hooks: true,
            tests: !helm.skip_tests,
            schema_validation: !helm.skip_schema_validation,
        })))
    }

    /// For one name the last wins. Argo CD gives the names in no order, so they are sorted.
    fn overrides(&mut self, helm: &Helm) -> Vec<(Override, String)> {
        let mut all = BTreeMap::new();
        for parameter in &helm.parameters {
            let how = if parameter.force_string { Override::String } else { Override::Typed };
            all.insert((how, &parameter.name), escape_commas(&self.expand(&parameter.value)));
        }
        for parameter in &helm.file_parameters {
            let place = match parameter.name.contains('=') {
                // Helm would read the rest of the name as the path of any file.
                true => Err(Error::invalid("the name of a file parameter may not hold a '='")),
                false => self.parameter_file(&parameter.path),
            };
            all.extend(
                self.inputs.attempt(place).map(|it| ((Override::File, &parameter.name), it)),
            );
        }
        all.into_iter().map(|((how, name), value)| (how, format!("{name}={value}"))).collect()
    }
}

/// A value in braces is a list, whose commas Helm must see.
fn escape_commas(value: &str) -> String {
    match value.starts_with('{') && value.ends_with('}') {
        true => value.to_owned(),
        false => value.replace("\\,", ",").replace(',', "\\,"),
    }
}
