//! What the controller would leave in the cluster for a set, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Brake, Engine, Metadata, Object, Pruning, Purpose, Reader, Rendering};
use strew_sandbox::Error;

use crate::application::ignore::{Ignorer, Tolerated};
use crate::application::live::{self, Reviser};
use crate::argocd::SetScope;
use crate::expand::{Expansion, expand};
use crate::reconcile::Status;
use crate::validate::Invalid;
use crate::{APPLICATION, APPLICATION_SET, RESOURCES_FINALIZER, Settings};

/// Sources that were read after `since` are shared with other sets.
pub fn render(
    engine: &Arc<Engine>,
    settings: &Arc<Settings>,
    set: Arc<Object>,
    since: Instant,
) -> Rendering {
    let (reader, mut rendering) = (engine.untracked_reader(since), Rendering::of(set.clone()));
    let expansion =
        expand(engine, settings, &reader, &set, None).map_err(|failure| failure.error().clone());
    let predicted = expansion.and_then(|expansion| {
        predict(&expansion, engine, &reader, settings, &mut rendering)?;
        predict_prunes(&expansion, engine, &reader, settings, &mut rendering)
    });
    if let Err(error) = predicted {
        rendering = Rendering { problems: vec![error], ..Rendering::of(set) };
    }
    rendering.absorb(&reader);
    rendering
}

fn predict(
    Expansion { wanted, skipped, handling }: &Expansion,
    engine: &Arc<Engine>,
    reader: &Arc<Reader>,
    settings: &Arc<Settings>,
    Rendering { parent: set, objects, problems, existing, .. }: &mut Rendering,
) -> Result<(), Error> {
    let invalid = Invalid::among(wanted, set, reader, &settings.namespace)?;
    let source = live::source(Some(set.namespace()));
    let (any_exist, compares) = (reader.describes(&source), reader.purpose() == Purpose::Compare);
    let evaluation = SetScope::evaluation(engine, settings, reader, set, "");
    let tolerated = Tolerated::default();
    let ignorer = Ignorer { rules: handling.ignored(), evaluation, tolerated: &tolerated };
    let (reviser, policy) =
        (Reviser::new(set, handling, settings, ignorer), settings.policy_for(handling.policy()));
    // What another set made on the other side of a comparison, it now prunes or contests.
    let is_others = |live: &Arc<Object>| {
        let owner = live.metadata.controller();
        compares && live.metadata.uid.is_none() && owner.is_some_and(|it| *it.name != *set.name())
    };
    for wanted in
        wanted.iter().filter(|wanted| !invalid.includes(wanted)).map(|wanted| &wanted.object)
    {
        let live = any_exist.then(|| reader.get(&source, wanted.key(), live::same_definition));
        let outcome = match live.transpose()?.flatten().filter(|live| !is_others(live)) {
            None => Ok(wanted.clone()),
            Some(live) => reviser.revise(wanted, &live).map(|revised| {
                let adopts = live.metadata.controller().is_none();
                let revised = revised.filter(|_| policy.update || adopts);
                let mut after = live::definition(revised.as_ref().unwrap_or(&live));
                if compares && live.metadata.uid.is_some() {
                    existing.push(Arc::new(live::definition(&live)));
                    after.metadata.owner_references.extend(adopts.then(|| set.as_controller()));
                }
                Arc::new(after)
            }),
        };
        match outcome
            .map_err(Error::invalid)
            .and_then(|object| admissible(&object.metadata).map(|()| object))
        {
            Ok(object) => objects.push(object),
            Err(error) => problems.push(error.at("/spec/template/metadata")),
        }
    }
    problems.extend(skipped.iter().cloned().chain(invalid.0.into_values()));
    Ok(())
}

fn predict_prunes(
    Expansion { wanted, skipped, handling }: &Expansion,
    engine: &Engine,
    reader: &Reader,
    settings: &Settings,
    rendering: &mut Rendering,
) -> Result<(), Error> {
    let (set, policy) = (&rendering.parent, settings.policy_for(handling.policy()));
    if reader.purpose() != Purpose::Compare || !policy.delete || !skipped.is_empty() {
        return Ok(());
    }
    let source = live::source(Some(set.namespace()));
    let children = reader.list(&source, live::owned_by(set), live::same_definition)?;
    let is_wanted =
        |name: &str| wanted.binary_search_by(|each| each.object.name().cmp(name)).is_ok();
    let mut prunes = children.clone();
    prunes.retain(|child| !is_wanted(child.name()) && !child.metadata.is_terminating());

    let status: Status = set.get("status").unwrap_or_default();
    let (threshold, recorded) = (settings.brake, status.hold());
    let pruning =
        Pruning { parent: set, children: &children, prunes: &prunes, threshold, recorded };
    rendering.hindrance = Brake::default().check(engine, &pruning).map(str::to_owned);
    rendering.pruned = prunes.iter().map(|child| Arc::new(live::definition(child))).collect();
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

/// A child as the cluster would hold it, for the other side of a comparison to meet.
pub fn as_written(child: &Object, set: &Object) -> Object {
    let mut written = child.clone();
    if set.kind.is(&APPLICATION_SET) {
        written.metadata.owner_references = vec![set.as_controller()];
    }
    written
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
