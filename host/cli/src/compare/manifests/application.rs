//! Compares one Application's manifests.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use strew_applicationset::takes_workloads;
use strew_engine::{Key, Kind, Object};
use strew_manifests::{Attempt, Error, Manifests, Plan, Resource};
use strew_sources::git::redact;

use super::ownership::Arrival;
use super::pairing::{pair, twin_of};
use super::{Comparing, Depth, Pair};
use crate::compare::{Action, Change, Mask, Removal, Subject, fields};
use crate::finding::{Class, Finding, Inputs};
use crate::fleet::{Fleet, title};

#[derive(Default)]
pub(super) struct Outcome {
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
    /// The resources that are new to it.
    pub arrivals: Vec<Arrival>,
    /// Its cluster's server and name.
    pub cluster: Option<(String, String)>,
}

/// One side of an Application that could be rendered.
struct Version<'a> {
    plan: &'a Plan,
    manifests: Manifests,
}

/// One pair while it is being compared.
struct Work<'a> {
    shared: &'a Comparing<'a>,
    pair: &'a Pair,
    subject: Arc<str>,
    /// The pair's mask, if the Application holds a value that it hides.
    mask: Option<&'a Mask>,
    outcome: Outcome,
}

impl Comparing<'_> {
    pub(super) fn compare(&self, pair: &Pair) -> Outcome {
        let mut objects = pair.states.iter().flatten();
        let Some(subject) = objects.clone().next().map(|it| title(it).into()) else {
            return Outcome::default();
        };
        let mask = pair.mask.as_deref().filter(|mask| objects.any(|it| mask.hides_part_of(it)));
        let mut work = Work { shared: self, pair, subject, mask, outcome: Outcome::default() };
        let plans =
            [0, 1].map(|side| pair.states[side].as_ref().map(|it| self.fleets[side].plan(it)));
        let plans = before_hydration(plans);
        work.compare(
            plans.each_ref().map(|plan| plan.as_ref().map(|it| it.as_ref().map_err(Error::clone))),
        );
        work.outcome
    }

    fn note_inputs(&self, plan: &Plan, have_changed: bool) {
        let mut unread = self.unread.lock();
        if unread.is_empty() {
            return;
        }
        if have_changed {
            // A submodule that has changed is listed as its folder.
            plan.local_paths().flat_map(Path::ancestors).for_each(|path| _ = unread.remove(path));
        }
        let remote =
            plan.remote_sources().map(|source| (source.path.clone(), redact(&source.repo_url)));
        self.remote_paths.lock().extend(remote);
    }
}

type Planned<'a> = Option<Result<&'a Plan, Error>>;

impl Work<'_> {
    fn compare(&mut self, plans: [Planned; 2]) {
        let is_same = match &plans {
            [Some(Ok(old)), Some(Ok(new))] => old.has_same_inputs(new),
            [Some(Err(old)), Some(Err(new))] => old == new,
            _ => false,
        };
        for plan in plans.iter().flatten().flatten() {
            self.shared.note_inputs(plan, !is_same);
            let destination = &plan.application.destination;
            self.outcome.cluster =
                Some((redact(&destination.server), redact(destination.cluster())));
        }
        let applications = plans.each_ref().map(|plan| plan.clone()?.ok());
        let has_new_project = self.has_new_project(applications);
        let [before, after] = plans;
        let obstacle = after.clone().and_then(|plan| plan.map_or_else(Some, Plan::obstacle));
        let is_uncertain = obstacle.is_none() && applications[1].is_some_and(Plan::is_uncertain);

        if self.shared.depth == Depth::Applications {
            self.check_project(applications.map(|plan| Some((plan?, None))));
            let is_named =
                !matches!(&self.pair.states, [Some(old), Some(new)] if fields::are_equal(old, new));
            if !is_same && !is_named {
                let (cause, remedy) =
                    ("its manifests were not rendered", "leave out --manifests=false");
                self.outcome.findings.push(Finding::not_checked(
                    &self.subject,
                    cause,
                    remedy,
                    Inputs::Changed,
                ));
            }
        } else if is_same && (obstacle.is_some() || !(has_new_project || is_uncertain)) {
            self.check_project(applications.map(|plan| Some((plan?, None))));
            // What a malformed Application would read is not known.
            let inputs =
                if applications[1].is_some() { Inputs::Unchanged } else { Inputs::Unknown };
            obstacle.inspect(|error| self.find(error, Class::AlreadyFailing, inputs));
        } else if after.is_some() || self.pair.states[0].as_deref().is_some_and(takes_workloads) {
            let versions = [before, after].map(|plan| plan.map(|plan| self.render(plan?)));
            let manifests = |side: usize| Some(&versions[side].as_ref()?.as_ref().ok()?.manifests);
            self.check_project([0, 1].map(|side| Some((applications[side]?, manifests(side)))));
            let inputs = if is_same && is_uncertain { Inputs::Unknown } else { (!is_same).into() };
            self.compare_versions(versions, inputs);
        }
    }

    fn render<'p>(&self, plan: &'p Plan) -> Result<Version<'p>, Error> {
        Ok(Version { plan, manifests: self.shared.renderer.render(plan, Attempt::First)? })
    }

    /// A side that has no manifests is never taken for one that has none left.
    fn compare_versions(&mut self, versions: [Option<Result<Version, Error>>; 2], inputs: Inputs) {
        match versions {
            [Some(Err(Error::Invalid(_))), Some(Err(error))] | [Some(Err(error)), None] => {
                self.find(&error, Class::AlreadyFailing, inputs);
            }
            [_, Some(Err(error))] => self.find(&error, Class::Failed, inputs),
            [Some(Err(error)), Some(Ok(after))] => {
                self.find(&error.clone().about("before the change"), Class::Mended, inputs);
                if matches!(error, Error::Invalid(_)) {
                    self.compare_resources([None, Some(&after)]);
                }
            }
            [before, after] => {
                let [before, after] = [before, after].map(|version| version?.ok());
                self.compare_resources([before.as_ref(), after.as_ref()]);
            }
        }
    }

    fn compare_resources(&mut self, versions @ [before, after]: [Option<&Version>; 2]) {
        let renderer = self.shared.renderer;
        let again = LazyCell::new(|| {
            let plan = after.map(|it| it.plan).filter(|plan| plan.may_be_random())?;
            renderer.render(plan, Attempt::Second).ok()
        });
        let twin = |resource: &Resource| twin_of(resource, &after?.manifests, again.as_ref()?);
        let placed = versions.map(|version| {
            version.map(|it| (it.plan.application.destination.address(), &it.manifests))
        });
        for (cluster, sides) in pair(placed, |it| twin(it).is_some_and(|twin| twin.id != it.id)) {
            let again = || Some(twin(sides[1]?.1)?.placed());
            let Some((side, resource)) =
                [1, 0].into_iter().find_map(|it| Some((versions[it]?, sides[it]?.1)))
            else {
                continue;
            };
            let (id, action) = (&resource.id, Action::between(&sides));
            if action == Action::Create && !resource.document.is_hook {
                let application = self.subject.clone();
                self.outcome.arrivals.push(Arrival {
                    cluster: cluster.into(),
                    id: id.clone(),
                    application,
                });
            }
            if action != Action::Delete && self.is_followed(resource) {
                continue;
            }
            let Some(delta) = self.shared.deltas.between(sides, self.mask, again) else { continue };
            let removal = (action == Action::Delete)
                .then(|| removal(resource, side.plan, after.map(|it| it.plan)));
            self.outcome.changes.push(Change {
                action,
                kind: id.kind.kind.clone(),
                namespace: id.namespace.clone(),
                name: id.name.clone(),
                parent: self.pair.parent.clone().unwrap_or_else(|| self.subject.to_string()),
                cluster: Some(redact(side.plan.application.destination.cluster())),
                takes_workloads: false,
                parent_is_removed: false,
                held: false,
                fields: delta.fields.clone(),
                subject: Subject::Resource { application: self.subject.clone(), removal, delta },
            });
        }
        let is_new =
            |warning: &&String| before.is_none_or(|it| !it.manifests.warnings.contains(*warning));
        let warnings = after.iter().flat_map(|it| &it.manifests.warnings).filter(is_new);
        self.outcome
            .findings
            .extend(warnings.map(|warning| Finding::warning(&self.subject, warning)));
    }

    /// Whether a resource is a parent, a project or an Application, whose change is told as such.
    fn is_followed(&self, Resource { id, document }: &Resource) -> bool {
        let [before, after] = self.shared.fleets;
        let identity =
            (Kind::new(&document.api_version, &id.kind.kind), Key::new(&id.namespace, &id.name));
        let is_own = |fleet: &Fleet| {
            fleet.makers.get(&identity).is_some_and(|it| *title(it) == *self.subject)
        };
        after.definitions.contains_key(&identity)
            && is_own(after)
            && (is_own(before) || !before.definitions.contains_key(&identity))
    }

    fn has_new_project(&self, plans: [Option<&Plan>; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| self.project(side, plans[side]?));
        old.map(|it| it.raw("spec")) != new.map(|it| it.raw("spec"))
    }

    fn project(&self, side: usize, plan: &Plan) -> Option<&Object> {
        Some(self.shared.fleets[side].deployer().ok()?.project_of(&plan.application)?)
    }

    fn check_project(&mut self, sides: [Option<(&Plan, Option<&Manifests>)>; 2]) {
        let [old, mut new] =
            [0, 1].map(|side| match (sides[side], self.shared.fleets[side].deployer()) {
                (Some((plan, manifests)), Ok(deployer)) => {
                    deployer.refusals(&plan.application, manifests)
                }
                _ => Vec::new(),
            });
        // Files may hold only some of the projects, so only one that has gone is known to be missing.
        if let Some((plan, _)) = sides[1]
            && self.project(0, plan).is_some()
            && self.project(1, plan).is_none()
            && plan.application.project != "default"
        {
            new.push(format!("project {} no longer exists", plan.application.project));
        }
        for refusal in new {
            let is_old = old.contains(&refusal);
            let class = if is_old { Class::AlreadyFailing } else { Class::Failed };
            self.find(&Error::Invalid(refusal), class, (!is_old).into());
        }
    }

    fn find(&mut self, error: &Error, class: Class, inputs: Inputs) {
        let hidden =
            || error.clone().reworded(|_| "(masked, since its parent has read a Secret)".into());
        let error = if self.mask.is_some() { &hidden() } else { error };
        self.outcome.findings.push(Finding::of(error, class, &self.subject, inputs));
    }
}

/// A change to a dry source reaches the cluster once it is hydrated. So where that source differs, it is
/// compared in the place of the hydrated one.
fn before_hydration(plans: [Option<Result<Plan, Error>>; 2]) -> [Option<Result<Plan, Error>>; 2] {
    match plans.each_ref().map(|plan| plan.as_ref()?.as_ref().ok()?.dry()) {
        [old, Some(new)] if old.as_ref().is_none_or(|old| !old.has_same_inputs(&new)) => {
            let [before, _] = plans;
            [old.map(Ok).or(before), Some(Ok(new))]
        }
        _ => plans,
    }
}

/// `before` is the plan that rendered the resource.
fn removal(resource: &Resource, before: &Plan, after: Option<&Plan>) -> Removal {
    let (document, old) = (&*resource.document, &before.application);
    match after.map(|plan| &plan.application) {
        _ if document.is_hook => Removal::Hook,
        None if old.deletes(document) => Removal::Cascaded,
        Some(new) if new.destination.address() != old.destination.address() => Removal::Abandoned,
        Some(new) if new.prunes(document) => Removal::Pruned,
        _ => Removal::Kept,
    }
}
