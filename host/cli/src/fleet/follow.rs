//! Evaluates the files, renders the Applications that make more input, and starts again with that.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use strew_applicationset::{applications, as_written};
use strew_engine::{Key, Object, Purpose};
use strew_manifests::{Attempt, Error, Plan};
use strew_sources::git::Git;

use super::claims::LeftOut;
use super::output::{self, Output, Outputs};
use super::{Claims, Fleet, Toolbox, by_identity, deploys, is_by_hand, is_definition, title};
use crate::apis::RenderOptions;
use crate::finding::{Class, Finding, Inputs};
use crate::input::{Contents, Files, Identity, Input, Manifest, identity};
use crate::logging::remarks;
use crate::parallel::in_parallel;
use crate::predict::{Sources, list_all};

/// Applications may render one another this deep.
const MAX_DEPTH: usize = 16;

/// The plan of an Application, and the input that it renders.
type Made = (Plan, Arc<[Contents]>);

/// All that one fleet is made from.
pub struct Evaluation<'a> {
    pub sources: &'a Sources,
    pub toolbox: &'a Toolbox,
    pub files: &'a Files,
    pub git: Arc<Git>,
    pub purpose: Purpose,
    /// The fleet before the change.
    pub earlier: Option<&'a Fleet>,
    pub live: LiveParents,
    /// Whether it leaves out the parents that [`Sources::predict_pairs`] renders.
    pub is_paired: bool,
}

/// With `--live`, when the cluster's own parents are evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LiveParents {
    Never,
    IfFilesHaveNone,
    Always,
}

impl Evaluation<'_> {
    /// Iterates until what is rendered no longer changes. It adds to the claims.
    pub fn follow(&self, claims: &mut Claims) -> Result<Fleet> {
        let mut history = vec![Outputs::new()];
        loop {
            let outputs = &history[history.len() - 1];
            let (fleet, remarks) = remarks::hold(|| self.iterate(outputs, claims));
            let fleet = Fleet { remarks, ..fleet? };
            if !self.is_current(&fleet, claims) {
                // What has been rendered may come of files that turn out not to be deployed.
                history.truncate(1);
                continue;
            }
            let is_new = |(key, output): &(&Key, &Output)| outputs.get(key) != Some(output);
            let gone = outputs.iter().filter(|(key, _)| !fleet.outputs.contains_key(key));
            let moving = fleet.outputs.iter().filter(is_new).chain(gone);
            let moving: Vec<_> = moving.map(|(_, output)| title(&output.application)).collect();
            if moving.is_empty() {
                return Ok(fleet);
            } else if history.contains(&fleet.outputs) {
                bail!("there is a cycle: what {} renders never settles", moving.join(" and "));
            } else if history.len() > MAX_DEPTH {
                bail!(
                    "Applications render one another more than {MAX_DEPTH} deep, down to {}",
                    moving[0]
                );
            }
            history.push(fleet.outputs);
        }
    }

    /// Whether a fleet has left out just those of these files that the claims now say.
    pub fn is_current(&self, fleet: &Fleet, claims: &Claims) -> bool {
        fleet.left_out == claims.left_out(self.files, &self.toolbox.options)
    }

    /// The fleet of the files as they lie, with nothing followed.
    pub fn unfollowed(&self) -> Result<Fleet> {
        self.evaluate(LeftOut::new(), &Claims::default(), &output::Merged::default())
    }

    fn iterate(&self, outputs: &Outputs, claims: &mut Claims) -> Result<Fleet> {
        let rendered = output::merge(outputs);
        let mut fleet =
            self.evaluate(claims.left_out(self.files, &self.toolbox.options), claims, &rendered)?;
        let roots = self.roots_of_applications(&fleet, &rendered);
        let real: Vec<_> = fleet.applications().into_values().cloned().collect();
        let mut deployed = HashSet::new();
        let mut candidates = Vec::new();
        for application in real {
            let Ok(wanted) = fleet.deployer().and_then(|it| it.read(&application)) else {
                candidates.push(application);
                continue;
            };
            if roots.get(&application.key()).is_none_or(|root| !is_by_hand(&root.1)) {
                let paths = wanted.sources.iter().filter_map(|source| go_glob::clean(&source.path));
                deployed.extend(
                    paths.map(|path| PathBuf::from(if path.is_empty() { "." } else { &path })),
                );
            }
            // A name that no Secret gives may be that of Argo CD's own cluster.
            let destination = &wanted.destination;
            if destination.is_local()
                || destination.server.is_empty()
                || self.toolbox.options.names(&application)
            {
                candidates.push(application);
            }
        }
        self.render_makers(&mut fleet, &candidates, &roots, claims)?;
        if self.toolbox.options.roots.is_empty() {
            let by_hand = self.applied_by_hand(&fleet, claims, &deployed)?;
            self.render_makers(&mut fleet, &by_hand, &roots, claims)?;
            let is_relevant = |it: &Arc<Object>| {
                fleet.outputs.contains_key(&it.key())
                    || fleet.findings.iter().any(|found| found.subject == title(it))
            };
            fleet.by_hand = by_hand.into_iter().filter(is_relevant).collect();
        }
        Ok(fleet)
    }

    /// Evaluates the parents of the files that are not left out, and of what has been rendered.
    fn evaluate(
        &self,
        left_out: LeftOut,
        claims: &Claims,
        rendered: &output::Merged,
    ) -> Result<Fleet> {
        let (mut input, undeployed) = self.input(&left_out, claims, rendered)?;
        let definitions = by_identity(input.objects.iter().filter(|it| is_definition(it)));
        // The children that are handed down must not decide it, or the two sides could differ.
        let sources = self.sources.in_namespace(&self.sources.namespace_of(&input.objects));
        let removed = self.earlier.map(|earlier| earlier.hand_down(&mut input)).unwrap_or_default();
        let forecasts = self.earlier.map_or(&[][..], |earlier| &earlier.context.forecasts);
        let context =
            sources.render_context(&mut input, self.git.clone(), self.purpose, None, forecasts)?;

        let options = &self.toolbox.options;
        let is_wanted = |it: &Arc<Object>| {
            !definitions.contains_key(&identity(it))
                && (options.roots.is_empty() || options.names(it))
        };
        let reads_parents = match self.live {
            LiveParents::IfFilesHaveNone => {
                input.parents.is_empty() && input.broken_parents.is_empty()
            }
            other => other == LiveParents::Always,
        };
        if self.sources.live && reads_parents {
            input
                .parents
                .extend(self.sources.live_parents(&context.engine)?.into_iter().filter(is_wanted));
        }
        let (mut standing, mut findings) = (Vec::new(), rendered.conflicts.clone());
        if self.sources.live && (self.purpose == Purpose::Compare || definitions.is_empty()) {
            let source = applications(self.sources.input.namespace.as_deref());
            match list_all(&context.engine, std::iter::once(source)) {
                Ok(live) => {
                    let live = live.iter().filter(|it| it.metadata.uid.is_some() && is_wanted(it));
                    standing.extend(live.map(|application| Arc::new(as_written(application))));
                }
                Err(error) => findings.push(Finding::not_checked(
                    "the cluster's Applications",
                    error,
                    "give the access to list them, or name their namespace with -n",
                    Inputs::Unknown,
                )),
            }
        }
        let is_application = |(object, _): &&(Object, _)| deploys(object);
        findings.extend(input.contested.iter().filter(is_application).map(
            |(object, [unused, used])| {
                let cause = format!("{} defines it differently, and that was used", used.file.name);
                let remedy =
                    "compare one Argo CD at a time, with --root, --exclude or a narrower PATH";
                Finding::not_checked(
                    format_args!("{object} in {}", unused.file.name),
                    cause,
                    remedy,
                    Inputs::Unknown,
                )
            },
        ));

        let makers =
            rendered.makers.iter().map(|(made, maker)| (made.clone(), maker.application.clone()));
        let parents =
            input.parents.iter().filter(|it| !self.is_paired || !RenderOptions::is_paired(it));
        let mut fleet = Fleet {
            renderings: self.sources.predict(&context, parents.cloned().collect())?,
            makers: makers.collect(),
            surroundings: self.toolbox.surroundings(self.files),
            by_hand: Vec::new(),
            deployer: Default::default(),
            outputs: Outputs::new(),
            remarks: Default::default(),
            input,
            context,
            definitions,
            standing,
            undeployed,
            removed,
            findings,
            left_out,
        };
        let pruned: HashSet<_> =
            fleet.renderings.iter().flat_map(|it| &it.pruned).map(|it| identity(it)).collect();
        fleet.standing.retain(|application| !pruned.contains(&identity(application)));
        fleet
            .standing
            .extend(self.earlier.map(|earlier| earlier.survivors(&fleet)).unwrap_or_default());
        Ok(fleet)
    }

    /// Also gives the definitions that are left out, and that nothing renders.
    fn input(
        &self,
        left_out: &LeftOut,
        claims: &Claims,
        rendered: &output::Merged,
    ) -> Result<(Input, Vec<Manifest>)> {
        let (mut all, mut undeployed) = (Vec::new(), Vec::new());
        for (file, contents) in self.files.contents.iter().enumerate() {
            let mut manifests = Vec::new();
            for (index, manifest) in contents.manifests.iter().enumerate() {
                let is_rendered = rendered.makers.contains_key(&identity(&manifest.object));
                match (is_rendered, left_out.contains(&(file, index))) {
                    (true, _) if contents.file.yields() && !is_definition(&manifest.object) => {
                        manifests.push(manifest.clone());
                    }
                    (true, _) => {}
                    (false, true) => {
                        undeployed.extend(deploys(&manifest.object).then(|| manifest.clone()))
                    }
                    (false, false) => manifests.push(manifest.clone()),
                }
            }
            // If a root needs a file that cannot be read, it is the root that fails.
            let folder = contents.file.path.as_deref().and_then(|path| path.parent());
            let mut kept =
                match folder.is_some_and(|it| claims.covers(it)) && !contents.file.is_meant() {
                    true => Contents::holding(contents.file.clone(), Vec::new()),
                    false => contents.clone(),
                };
            kept.manifests = manifests;
            all.push(kept);
        }
        all.extend(rendered.contents.iter().cloned());
        let mut pipelines = self.files.pipelines.clone();
        pipelines.retain(|pipeline| !claims.covers(&pipeline.directory));
        Ok((Input::of(all, pipelines, self.sources.server()?), undeployed))
    }

    /// For each Application, the object in the files from which it descends.
    fn roots_of_applications(
        &self,
        fleet: &Fleet,
        rendered: &output::Merged,
    ) -> HashMap<Key, Identity> {
        let mut roots = HashMap::<Identity, Identity>::new();
        let root_of = |roots: &HashMap<_, _>, object: &Object| {
            let own = identity(object);
            let inherited = roots.get(&own).or(rendered.makers.get(&own).map(|maker| &maker.root));
            inherited.cloned().unwrap_or(own)
        };
        // A parent comes before those that it makes.
        for rendering in &fleet.renderings {
            let root = root_of(&roots, &rendering.parent);
            roots.extend(rendering.objects.iter().map(|child| (identity(child), root.clone())));
        }
        fleet.applications().into_iter().map(|(key, it)| (key, root_of(&roots, it))).collect()
    }

    /// Renders those of the Applications that may make input, and keeps what they do make.
    fn render_makers(
        &self,
        fleet: &mut Fleet,
        applications: &[Arc<Object>],
        roots: &HashMap<Key, Identity>,
        claims: &mut Claims,
    ) -> Result<()> {
        let results = in_parallel("following", applications, |it| self.render_if_maker(fleet, it))?;
        for (application, result) in applications.iter().zip(results) {
            let key = application.key();
            let root = roots.get(&key).cloned().unwrap_or_else(|| identity(application));
            let contents = match result {
                Ok(made) => made.map(|(plan, contents)| {
                    claims.add(&root, plan.local_paths());
                    contents
                }),
                Err(error) => {
                    let error = error.about("what it deploys is not followed");
                    fleet.findings.push(Finding::of(
                        &error,
                        Class::AlreadyFailing,
                        title(application),
                        Inputs::Unknown,
                    ));
                    // Argo CD keeps what an Application has deployed for as long as that fails.
                    self.earlier_output(application).map(|output| output.contents.clone())
                }
            };
            let application = application.clone();
            fleet
                .outputs
                .extend(contents.map(|contents| (key, Output { application, root, contents })));
        }
        Ok(())
    }

    fn render_if_maker(&self, fleet: &Fleet, application: &Object) -> Result<Option<Made>, Error> {
        let was_maker = self.earlier_output(application).is_some();
        let plan = match fleet.plan(application) {
            Ok(plan) if was_maker || plan.mentions(&self.toolbox.markers) => plan,
            Err(error) if was_maker => return Err(error),
            _ => return Ok(None),
        };
        let manifests = self.toolbox.renderer.render(&plan, Attempt::First)?;
        Ok(output::read(application, &manifests).map(|contents| (plan, contents)))
    }

    fn earlier_output(&self, application: &Object) -> Option<&Output> {
        self.earlier?.outputs.get(&application.key())
    }
}
