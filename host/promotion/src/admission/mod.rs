//! What Kargo's webhooks fill in and refuse. Single objects are read from the API server, since
//! `kubectl apply` sends one that refers to another before any cache has heard of either.

mod freight;
mod promotion;
mod specs;

use std::sync::Arc;
use std::time::Instant;

use go_labels::Selector;
use serde_json::json;
use strew_engine::{Key, Kind, Object, Reader, Review, Source};
use strew_sandbox::Error;

use crate::model::Request;
use crate::{NAMESPACE, Operator, Result, keys, management};

#[derive(Clone)]
pub struct Admission(pub(crate) Arc<Operator>);

impl Admission {
    /// Gives the object as it is to be stored.
    pub fn mutate(&self, review: &Review) -> Result<Option<Object>> {
        let Some(mut object) = review.object.clone() else { return Ok(None) };
        match &*object.kind.name.clone() {
            "Freight" => self.complete_freight(&mut object, review)?,
            "Promotion" => self.complete_promotion(&mut object, review)?,
            "Stage" => {
                specs::mirror_shard(&mut object)?;
                [keys::REVERIFY, keys::ABORT]
                    .into_iter()
                    .for_each(|key| self.sign_request(&mut object, key, review));
            }
            _ => {
                specs::mirror_shard(&mut object)?;
                specs::complete_subscriptions(&mut object)?;
            }
        }
        Ok(Some(object))
    }

    pub fn validate(&self, review: &Review) -> Result<()> {
        let Some(subject) = review.object.as_ref().or(review.old.as_ref()) else { return Ok(()) };
        if review.old.is_none() && !subject.namespace().is_empty() {
            self.check_project(subject.namespace())?;
        }
        match (&*subject.kind.name, &review.object) {
            ("Freight", _) => self.check_freight(review),
            ("Promotion", _) => self.check_promotion(subject, review),
            ("Project", Some(project)) if review.old.is_none() && !review.dry_run => {
                management::claim_namespace(&self.0.writer, project.name())
            }
            // Whatever was let in can have its finalizer removed.
            (_, Some(new)) if review.old.iter().all(|old| old.raw("spec") != new.raw("spec")) => {
                specs::check(new, self.0.settings())
            }
            _ => Ok(()),
        }
    }

    /// Refuses a user's change to a copy of a shared Secret or ConfigMap.
    pub fn guard_replica(&self, review: &Review) -> Result<()> {
        let is_trusted = self.is_control_plane(review)
            || is_garbage_collector(review)
            || review.is_by_member_of("system:masters");
        refuse_unless(
            is_trusted,
            "replicated resources are managed by Kargo and cannot be created, modified, or deleted by end users",
        )
    }

    fn check_project(&self, name: &str) -> Result<()> {
        let is_project = self
            .live(NAMESPACE, "", name)?
            .is_some_and(|namespace| namespace.label(keys::PROJECT) == Some("true"));
        refuse_unless(is_project, format_args!("namespace {name:?} is not a project"))
    }

    /// Puts a new request in an annotation down to whoever made it, whatever it claims.
    fn sign_request(&self, object: &mut Object, key: &str, review: &Review) {
        let gist = |request: &Request| {
            (
                request.id.clone(),
                request.action.clone(),
                request.actor.clone(),
                request.control_plane,
            )
        };
        let earlier = review.old.as_ref().and_then(|old| Request::on(old, key));
        if let Some(mut request) = Request::on(object, key)
            .filter(|request| earlier.as_ref().map(gist) != Some(gist(request)))
        {
            request.control_plane = self.is_control_plane(review);
            if !request.control_plane {
                request.actor = actor(review);
            }
            object.metadata.annotations.insert(key, &json!(request).to_string());
        }
    }

    fn is_control_plane(&self, review: &Review) -> bool {
        self.0.settings().is_control_plane(review.username())
    }

    fn live(&self, kind: Kind, namespace: &str, name: &str) -> Result<Option<Arc<Object>>> {
        match name {
            "" => Ok(None),
            _ => Ok(self
                .0
                .writer
                .get_live(&kind, &Key::new(namespace, name))
                .map_err(Error::unavailable)?
                .map(Arc::new)),
        }
    }

    fn live_with(
        &self,
        kind: Kind,
        namespace: &str,
        label: &str,
        value: &str,
    ) -> Result<Vec<Object>> {
        self.0
            .writer
            .list_live(&Source::new(kind, Some(namespace)).labelled(Selector::equals(label, value)))
            .map_err(Error::unavailable)
    }

    fn reader(&self) -> Arc<Reader> {
        self.0.services.engine.untracked_reader(Instant::now())
    }
}

fn actor(review: &Review) -> String {
    format!("kubernetes:{}", review.username())
}

/// Whether the user is Kubernetes itself, clearing away what a deleted owner or namespace had.
fn is_garbage_collector(review: &Review) -> bool {
    let account = review.username().strip_prefix("system:serviceaccount:kube-system:");
    review.username() == "system:kube-controller-manager"
        || matches!(account, Some("generic-garbage-collector" | "namespace-controller"))
}

fn refuse_unless(is_fine: bool, fault: impl std::fmt::Display) -> Result<()> {
    is_fine.then_some(()).ok_or_else(|| Error::invalid(fault))
}
