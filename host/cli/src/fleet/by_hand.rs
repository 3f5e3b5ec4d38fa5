//! Finds the kustomizations that hold parents and that no Application renders. Someone applies
//! those by hand, so each is built as if it were a root.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use strew_applicationset::{Deployer, applied_by_hand};
use strew_engine::Object;
use strew_manifests::Plan;
use strew_sources::git::{self, Checkout};

use super::{Claims, Evaluation, Fleet};
use crate::parallel::in_parallel;
use crate::predict::Sources;

/// Stands for the URL of the directory that a PATH is in, which may have no remote.
pub const OWN_FILES: &str = "the files";

/// The directories that answer git: those that the user named, those of the PATHs, and then the one
/// that the user stands in.
pub fn checkouts(sources: &Sources) -> Result<Vec<Checkout>> {
    let mut roots = Vec::new();
    for path in sources.input.paths.iter().filter(|path| path.as_os_str() != "-") {
        let Ok(real) = path.canonicalize() else { continue };
        let folder = if real.is_dir() { &real } else { real.parent().unwrap_or(&real) };
        if !roots.iter().any(|root| folder.starts_with(root)) {
            roots.extend(git::root_of_checkout(folder).or(real.is_dir().then(|| real.clone())));
        }
    }
    let (mut checkouts, named) = (sources.checkouts()?, sources.repositories.len());
    let remotes = roots.iter().map(|root| git::remotes_of_checkout(root));
    checkouts.splice(named..named, remotes.collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
    let own = |(index, root): (usize, PathBuf)| match index {
        0 => Checkout::new(OWN_FILES.into(), root),
        _ => Checkout::new(format!("{OWN_FILES} {}", index + 1), root),
    };
    checkouts.extend(roots.into_iter().enumerate().map(own));
    Ok(checkouts)
}

impl Evaluation<'_> {
    /// `deployed` holds the paths that real Applications name as their sources.
    pub(super) fn applied_by_hand(
        &self,
        fleet: &Fleet,
        claims: &Claims,
        deployed: &HashSet<PathBuf>,
    ) -> Result<Vec<Arc<Object>>> {
        let namespace = self.sources.input.namespace.as_ref().unwrap_or(&fleet.context.namespace);
        // A generator that may not be run is reported with the command that would run it.
        let is_barred = |folder: &&PathBuf| {
            self.toolbox.options.policy_generator.is_none()
                && self.files.pipelines.iter().any(|it| it.is_generator && it.directory == **folder)
        };
        let all = self.files.kustomizations.iter().filter(|folder| !is_barred(folder));
        let all = all.filter_map(|folder| Some((folder, self.application_for(folder, namespace)?)));
        let (others, candidates): (Vec<_>, Vec<_>) = all.partition(|(folder, application)| {
            claims.is_deployed(folder) || deployed.contains(Path::new(application.name()))
        });
        if candidates.is_empty() {
            return Ok(Vec::new());
        }

        // Most kustomizations are workloads', and what they include from elsewhere is not fetched.
        let surroundings = self.toolbox.local(&fleet.surroundings);
        let deployer =
            Deployer::new(&fleet.context.engine, &fleet.context.namespace, surroundings)?;
        let plan =
            |(_, it): &(&PathBuf, Object)| deployer.read(it).map(|it| deployer.plan(it)).ok();
        let plans = in_parallel("reading", &candidates, plan)?;
        let was_followed =
            |it: &Object| self.earlier.is_some_and(|old| old.outputs.contains_key(&it.key()));
        let holding = candidates.iter().zip(&plans).filter(|((_, application), plan)| {
            was_followed(application)
                || plan.as_ref().is_some_and(|it| it.mentions(&self.toolbox.markers))
        });
        let holding: Vec<_> = holding.map(|(candidate, _)| candidate).collect();
        if holding.is_empty() {
            return Ok(Vec::new());
        }

        let plans_of_others = in_parallel("reading", &others, plan)?;
        let all = candidates.iter().zip(&plans).chain(others.iter().zip(&plans_of_others));
        let included: BTreeSet<_> = all
            .filter_map(|((folder, _), plan)| Some(included_by(folder, plan.as_ref()?)))
            .flatten()
            .collect();
        let outermost =
            holding.into_iter().filter(|(folder, _)| !included.contains(folder.as_path()));
        Ok(outermost.map(|(_, application)| Arc::new(application.clone())).collect())
    }

    fn application_for(&self, folder: &Path, namespace: &str) -> Option<Object> {
        let mut own = self.git.checkouts().iter().filter(|it| it.url().starts_with(OWN_FILES));
        let (url, path) =
            own.find_map(|it| Some((it.url(), folder.strip_prefix(it.directory()).ok()?)))?;
        Some(applied_by_hand(
            url,
            Some(path.to_str()?).filter(|it| !it.is_empty()).unwrap_or("."),
            namespace,
        ))
    }
}

/// The folders of the other kustomizations that the one in `folder` includes.
fn included_by<'a>(folder: &'a Path, plan: &'a Plan) -> impl Iterator<Item = &'a Path> {
    let is_kustomization =
        |file: &&Path| file.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("kustomization"));
    plan.local_paths()
        .filter(is_kustomization)
        .filter_map(Path::parent)
        .filter(move |it| *it != folder)
}
