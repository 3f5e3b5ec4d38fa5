//! What the controller would leave in the cluster for a set, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::rollout::MemberState;
use strew_engine::{Change, Engine, Evidence, Metadata, Object, Plan, Reader, Rendering};
use strew_sandbox::Error;

use crate::application::ignore::Tolerated;
use crate::application::live;
use crate::argocd::GatedSet;
use crate::expand::{Expansion, expand};
use crate::plan::Planner;
use crate::rollout::{Steps, check, waves};
use crate::validate::Invalid;
use crate::{APPLICATION, RESOURCES_FINALIZER, Settings};

/// Sources that were read after `since` are shared with other sets.
pub fn render(
    engine: &Arc<Engine>,
    settings: &Arc<Settings>,
    set: Arc<Object>,
    since: Instant,
) -> Rendering {
    let reader = engine.untracked_reader(since);
    let mut rendering = predict(engine, settings, &reader, &set)
        .unwrap_or_else(|error| Rendering { problems: vec![error], ..Rendering::of(set) });
    rendering.absorb(&reader);
    rendering
}

fn predict(
    engine: &Arc<Engine>,
    settings: &Arc<Settings>,
    reader: &Arc<Reader>,
    set: &Arc<Object>,
) -> Result<Rendering, Error> {
    let expansion =
        expand(engine, settings, reader, set, None).map_err(|failure| failure.error().clone())?;
    let invalid = Invalid::among(&expansion.wanted, set, reader, &settings.namespace)?;
    let applications = live::source(Some(set.namespace()));
    let planner = Planner { engine, settings, reader, set, applications };
    let mut rendering = Rendering::of(set.clone());
    let plan = planner.plan(&expansion, &invalid, &Tolerated::default(), Evidence::none())?;
    foresee(&mut rendering, &planner, &expansion, &plan)?;
    rendering.show(engine, plan)?;

    let Rendering { objects, problems, .. } = &mut rendering;
    objects.retain(|object| admissible(&object.metadata).map_err(|it| problems.push(it)).is_ok());
    let of_metadata =
        std::mem::take(problems).into_iter().map(|it| it.at("/spec/template/metadata"));
    problems.extend(of_metadata.chain(expansion.skipped).chain(invalid.0.into_values()));
    Ok(rendering)
}

/// Checks the set's strategy against its steps, and says how the plan would reach them.
fn foresee(
    rendering: &mut Rendering,
    planner: &Planner,
    Expansion { wanted, handling, .. }: &Expansion,
    plan: &Plan,
) -> Result<(), Error> {
    let Planner { engine, settings, reader, set, .. } = *planner;
    // Whether the controller has progressive syncs is often not known here.
    let strategy =
        check(set, handling.steps(), settings.policy_for(handling.policy()).update, wanted)?;
    let steps =
        Steps::new(handling.steps().unwrap_or_default(), wanted.iter().map(|it| &*it.object));
    let staged = strategy.as_ref().map(|it| (it, waves(it, &steps, wanted, |_| MemberState::Old)));
    staged.iter().try_for_each(|(strategy, waves)| strategy.check_approvals(waves))?;
    let is_changed = plan.changes.iter().any(|change| !matches!(change, Change::Keep(_)));
    if is_changed || plan.pruning.as_ref().is_some_and(|pruning| !pruning.prunes.is_empty()) {
        let staged = staged.as_ref().filter(|_| is_changed).map(|(it, waves)| (*it, &waves[..]));
        rendering.foresee(&GatedSet { engine, settings, set, wanted: &|| wanted }, reader, staged);
    }
    Ok(())
}

/// Where an Application goes and where it comes from, in a few words each.
pub fn summary(application: &Object) -> Option<[String; 2]> {
    if application.kind != APPLICATION {
        return None;
    }
    let spec: serde_json::Value = application.get("spec").unwrap_or_default();
    let first = |pointers: &[&str]| pointers.iter().find_map(|at| spec.pointer(at)?.as_str());
    let joined = |left: Option<&str>, mark, right: Option<&str>| {
        left.into_iter().chain(right).collect::<Vec<_>>().join(mark)
    };
    let cluster = first(&["/destination/name", "/destination/server"]);
    let content = first(&["/source/chart", "/source/path", "/sources/0/chart", "/sources/0/path"]);
    let revision = first(&["/source/targetRevision", "/sources/0/targetRevision"]);
    Some([joined(cluster, "/", first(&["/destination/namespace"])), joined(content, "@", revision)])
}

/// The name or the server of an Application's cluster.
pub fn cluster_of(application: &Object) -> Option<String> {
    let target: crate::application::Target =
        application.kind.is(&APPLICATION).then(|| application.get("spec").ok())??;
    let crate::application::Destination { name, server } = target.destination;
    Some(if name.is_empty() { server } else { name }.into())
}

/// Whether deleting an Application has Argo CD delete what it deployed.
pub fn takes_workloads(application: &Object) -> bool {
    let cascades = |finalizer: &String| finalizer.split('/').next() == Some(RESOURCES_FINALIZER);
    application.kind.is(&APPLICATION) && application.metadata.finalizers.iter().any(cascades)
}

/// The API server's own checks, which a template's mistakes most often fail.
fn admissible(metadata: &Metadata) -> Result<(), Error> {
    let refused = |what: String, at| {
        Err(Error::invalid(format_args!("the API server would refuse {:?}: {what}", metadata.name))
            .at(at))
    };
    if !go_labels::is_subdomain(&metadata.name) {
        return refused(
            "a name is at most 253 lower-case letters, digits, '-' and '.'".into(),
            "/name",
        );
    }
    for (key, value) in metadata.labels.iter() {
        if !go_labels::is_label_key(key) || !go_labels::is_label_value(value) {
            return refused(format!("{key}: {value:?} is not a valid label"), "/labels");
        }
    }
    match metadata.annotations.iter().find(|(key, _)| !go_labels::is_label_key(&key.to_lowercase()))
    {
        Some((key, _)) => refused(format!("{key:?} is not a valid annotation key"), "/annotations"),
        None => Ok(()),
    }
}
