//! Prints Applications' manifests, or writes them to folders.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use strew_engine::Object;
use strew_manifests::{Attempt, Manifests, Renderer, Resource, ResourceId};
use strew_sources::git::redact;

use crate::escape;
use crate::finding::{Class, Finding, Inputs};
use crate::fleet::{Fleet, is_called, nearest, title};
use crate::output::{self, Format};
use crate::parallel::in_parallel;

/// So many Applications' text is held at once.
const CHUNK: usize = 64;
/// What is encoded in a file's name.
const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

struct Rendered {
    name: String,
    /// Its name with its namespace, if that is not Argo CD's.
    instance: String,
    cluster: String,
    manifests: Manifests,
}

/// Gives what stood in the way of each Application that is left out.
pub fn write(
    fleet: &Fleet,
    renderer: &Renderer,
    names: &[String],
    format: Format,
    directory: Option<&Path>,
) -> Result<Vec<Finding>> {
    if let Some(directory) = directory {
        let is_empty = fs::read_dir(directory).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_empty,
            "--out-dir {} is not empty, so old manifests would pass for new",
            directory.display()
        );
    }
    let render = |application: &&Arc<Object>| {
        let rendered = fleet.plan(application).and_then(|plan| {
            let manifests = renderer.render(&plan, Attempt::First)?;
            manifests
                .warnings
                .iter()
                .for_each(|warning| tracing::warn!("{application}: {warning}"));
            let cluster = redact(plan.application.destination.cluster());
            Ok(Rendered {
                name: title(application),
                instance: plan.application.instance,
                cluster,
                manifests,
            })
        });
        rendered.map_err(|error| {
            Finding::of(&error, Class::Failed, title(application), Inputs::Changed)
        })
    };
    let (mut all, mut failures) = (Vec::new(), Vec::new());
    for result in in_parallel("rendering", &chosen(fleet, names)?, render)? {
        result.map_or_else(|failure| failures.push(failure), |rendered| all.push(rendered));
    }
    match directory {
        Some(directory) => in_parallel("writing", &all, |it| it.save(directory))?
            .into_iter()
            .collect::<Result<()>>()?,
        None => print(&all, format)?,
    }
    Ok(failures)
}

fn chosen<'a>(fleet: &'a Fleet, names: &[String]) -> Result<Vec<&'a Arc<Object>>> {
    let mut all: Vec<_> = fleet.applications().into_values().collect();
    if let Some(name) = names.iter().find(|name| !all.iter().any(|it| is_called(it, name))) {
        let hint = nearest(name, all.iter().map(|it| it.name()))
            .map(|it| format!("; the nearest is {it}"));
        bail!("there is no Application {name}{}", hint.unwrap_or_default());
    }
    all.retain(|application| {
        names.is_empty() || names.iter().any(|name| is_called(application, name))
    });
    Ok(all)
}

fn print(all: &[Rendered], format: Format) -> Result<()> {
    let resources = || {
        all.iter().flat_map(|it| it.manifests.resources.iter().map(move |resource| (it, resource)))
    };
    output::print(|out| match format {
        Format::Yaml => all.chunks(CHUNK).try_for_each(|chunk| {
            let texts: Vec<_> = chunk.par_iter().map(Rendered::yaml).collect();
            texts.iter().try_for_each(|text| out.write_all(text.as_bytes()))
        }),
        Format::Json => {
            let resources: Vec<_> = resources().collect();
            output::json_list(&resources, |(it, resource)| Ok(it.manifests.applied(resource)), out)
        }
        Format::Name => resources().try_for_each(|(_, Resource { id, .. })| {
            writeln!(
                out,
                "{}",
                escape::line(&output::qualified_name(&id.kind.group, &id.kind.kind, &id.name))
            )
        }),
        Format::Table => {
            let row = |(it, Resource { id, .. }): (&Rendered, &Resource)| {
                [&it.cluster, &it.instance, &id.kind.kind, &id.namespace, &id.name]
                    .map(String::clone)
            };
            output::columns(
                ["CLUSTER", "APPLICATION", "KIND", "NAMESPACE", "NAME"],
                resources().map(row),
                out,
            )
        }
    })
}

impl Rendered {
    fn yaml(&self) -> String {
        let comment = escape::line(&format!("# {} on {}", self.name, self.cluster));
        let each = self
            .manifests
            .resources
            .iter()
            .map(|it| format!("---\n{comment}\n{}", self.document(it)));
        each.collect()
    }

    fn document(&self, resource: &Resource) -> String {
        output::yaml_document(&self.manifests.applied(resource))
    }

    /// Manifests hold Secrets, so only their owner can enter the folders.
    fn save(&self, directory: &Path) -> Result<()> {
        let folder = directory.join(file_name(&self.cluster)).join(file_name(&self.instance));
        let failed = || format!("cannot write to {}", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(failed)?;
        for resource in &self.manifests.resources {
            let ResourceId { kind, namespace, name } = &resource.id;
            let kind = [&*kind.kind.to_lowercase(), &kind.group].join(".");
            let parts = [kind.trim_end_matches('.'), namespace, name]
                .into_iter()
                .filter(|it| !it.is_empty());
            let name = file_name(&parts.collect::<Vec<_>>().join("_"));
            fs::write(folder.join(format!("{name}.yaml")), self.document(resource))
                .with_context(failed)?;
        }
        Ok(())
    }
}

/// One step of a path, whatever the text holds.
fn file_name(text: &str) -> String {
    let name = utf8_percent_encode(text, UNSAFE).to_string();
    if name.chars().all(|it| it == '.') { format!("_{name}") } else { name }
}
