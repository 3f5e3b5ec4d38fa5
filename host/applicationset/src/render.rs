//! What the controller would leave in the cluster for a set, without writing anything.

use std::sync::Arc;
use std::time::Instant;

use strew_engine::{Engine, Metadata, Object, Reader, Rendering};
use strew_sandbox::Error;

use crate::application::ignore::{Ignorer, Tolerated};
use crate::application::live::{self, Reviser};
use crate::argocd::SetScope;
use crate::expand::{Expansion, expand};
use crate::validate::Invalid;
use crate::{APPLICATION, Settings};

/// Sources that were read after `since` are shared with other sets.
pub fn render(
    engine: &Arc<Engine>,
    settings: &Arc<Settings>,
    set: Arc<Object>,
    since: Instant,
) -> Rendering {
    let reader = engine.reader(since, Arc::new(|| {}));
    let mut rendering =
        Rendering { parent: set.clone(), objects: Vec::new(), problems: Vec::new() };
    let expansion =
        expand(engine, settings, &reader, &set, None).map_err(|failure| failure.error().clone());
    if let Err(error) = expansion
        .and_then(|expansion| predict(&expansion, engine, &reader, settings, &mut rendering))
    {
        (rendering.objects, rendering.problems) = (Vec::new(), vec![error]);
    }
    rendering
}

fn predict(
    Expansion { wanted, skipped, handling }: &Expansion,
    engine: &Arc<Engine>,
    reader: &Arc<Reader>,
    settings: &Arc<Settings>,
    Rendering { parent: set, objects, problems }: &mut Rendering,
) -> Result<(), Error> {
    let invalid = Invalid::among(wanted, set, reader, &settings.namespace)?;
    let source = live::source(Some(set.namespace()));
    let any_exist = reader.describes(&source);
    let evaluation = SetScope::evaluation(engine, settings, reader, set, "");
    let tolerated = Tolerated::default();
    let ignorer = Ignorer { rules: handling.ignored(), evaluation, tolerated: &tolerated };
    let (reviser, policy) =
        (Reviser::new(set, handling, settings, ignorer), settings.policy_for(handling.policy()));
    for wanted in
        wanted.iter().filter(|wanted| !invalid.includes(wanted)).map(|wanted| &wanted.object)
    {
        let live = if any_exist {
            reader.get(&source, wanted.key(), live::same_definition)?
        } else {
            None
        };
        let outcome = match live {
            None => Ok(wanted.clone()),
            Some(live) => reviser.revise(wanted, &live).map(|revised| {
                let allowed = policy.update || live.metadata.controller().is_none();
                Arc::new(definition(revised.as_ref().filter(|_| allowed).unwrap_or(&live)))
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

/// An Application without what the cluster has added to it.
fn definition(application: &Object) -> Object {
    let Metadata { name, namespace, labels, annotations, finalizers, .. } =
        application.metadata.clone();
    let metadata =
        Metadata { name, namespace, labels, annotations, finalizers, ..Metadata::default() };
    let mut definition = Object::new(application.kind.clone(), metadata);
    definition.copy_field("spec", application);
    definition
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
