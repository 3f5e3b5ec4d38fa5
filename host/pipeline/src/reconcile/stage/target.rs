//! The cluster that a Stage deploys to. It is asked directly, since strew may not watch there.

use std::sync::Arc;

use strew_engine::{ApiError, Key, Kind, Object, ReconcileError, Write, Writer};
use strew_sandbox::Error;

use crate::cluster::kubeconfig::Kubeconfig;
use crate::lookup::{not_found, same_data, same_spec};
use crate::reconcile::context::{Consult, Context};
use crate::spec::Stage;

pub struct Target<'a> {
    pub context: &'a Context<'a>,
    pub stage: &'a Stage,
    writer: Writer,
}

pub enum Presence {
    Present(Box<Object>),
    Absent,
    /// Capsule and OpenShift say this of a namespace that does not exist, too.
    Forbidden(ReconcileError),
}

impl<'a> Target<'a> {
    pub fn of(context: &'a Context, stage: &'a Stage) -> Result<Self, Error> {
        let connect = |name| {
            let key = Key::new(stage.tenant(), name);
            let secret = context.lookup().single(Kind::SECRET, &key, same_data)?;
            let secret = secret.ok_or_else(|| not_found(&Kind::SECRET, &key))?;
            context.reader.approach(name)?;
            Kubeconfig::of(&secret)?.connect(&context.writer())
        };
        let remote = stage.remote_cluster().map(connect).transpose();
        let named =
            |error: Error| error.context(format_args!("cluster {}", stage.spec.cluster_name));
        Ok(Self {
            context,
            stage,
            writer: remote.map_err(named)?.unwrap_or_else(|| context.writer()),
        })
    }

    /// Does a step for the reconcile's Stage, with reads that call for it again if the pipeline is edited.
    pub fn visit(
        context: &Context,
        step: fn(&Target) -> Result<(), ReconcileError>,
    ) -> Result<(), ReconcileError> {
        let stage = context.lookup().stage(context.key)?;
        if stage.object.metadata.is_terminating() {
            return Err(ReconcileError::Waiting);
        }
        context.lookup().pipeline(&stage.pipeline(), |old, new| {
            same_spec(old, new) && old.metadata.annotations == new.metadata.annotations
        })?;
        step(&Target::of(context, &stage)?)
    }

    pub fn find(&self, object: &Object) -> Result<Presence, ReconcileError> {
        match self.writer.get_live(&object.kind, &object.key()) {
            Ok(Some(live)) => Ok(Presence::Present(live.into())),
            Ok(None) => Ok(Presence::Absent),
            Err(error @ ApiError::Refused { code: 403, .. }) => {
                Ok(Presence::Forbidden(self.refused("read", object, error)))
            }
            Err(error) => Err(self.refused("read", object, error)),
        }
    }

    /// Fails unless the object exists. No watch announces its arrival, so that is worth retrying.
    pub fn require(&self, object: &Object) -> Result<(), ReconcileError> {
        match self.find(object)? {
            Presence::Present(_) => Ok(()),
            Presence::Absent => {
                Err(Error::unavailable(format_args!("{object} doesn't exist")).into())
            }
            Presence::Forbidden(error) => Err(error),
        }
    }

    /// Creates the object unless it exists, in which case it is left as it is.
    pub fn ensure(&self, object: Object) -> Result<(), ReconcileError> {
        match self.find(&object)? {
            Presence::Present(_) => Ok(()),
            Presence::Absent | Presence::Forbidden(_) => self.create(object).map(drop),
        }
    }

    /// The object as it was stored, or None if there was one already.
    pub fn create(&self, object: Object) -> Result<Option<Object>, ReconcileError> {
        let object = Arc::new(object);
        match self.writer.write_and_read(&Write::Create(object.clone())) {
            Ok(created) => {
                self.writer
                    .log(format_args!("created {object} on {}", self.stage.spec.cluster_name));
                Ok(Some(Arc::unwrap_or_clone(created)))
            }
            // A quota that two requests updated at once is a conflict too.
            Err(ApiError::Refused { code: 409, .. }) => match self.find(&object)? {
                Presence::Absent => Err(ReconcileError::Conflict),
                Presence::Present(_) | Presence::Forbidden(_) => Ok(None),
            },
            Err(error) => Err(self.refused("create", &object, error)),
        }
    }

    pub fn delete(&self, live: Box<Object>) -> Result<(), ReconcileError> {
        let live = Arc::<Object>::from(live);
        match self.writer.write(&Write::Delete(live.clone())) {
            Ok(()) => {
                self.writer.log(format_args!("deleted {live} on {}", self.stage.spec.cluster_name));
                Ok(())
            }
            Err(error) if error.is_stale_view() => Err(ReconcileError::Conflict),
            Err(error) => Err(self.refused("delete", &live, error)),
        }
    }

    fn refused(&self, verb: &'static str, object: &Object, error: ApiError) -> ReconcileError {
        let refusal = ReconcileError::request(verb, object, error);
        self.stage.remote_cluster().into_iter().fold(refusal, ReconcileError::on_cluster)
    }
}
